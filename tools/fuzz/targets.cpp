#include "tools/fuzz/targets.h"

#include <algorithm>
#include <array>

#include "engine/classad/ad_file.h"
#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"
#include "engine/config/load.h"
#include "engine/history/read_logs.h"
#include "engine/pool/project/project_file.h"
#include "engine/repository/readers.h"
#include "engine/schedd/jobs.h"
#include "explain/job/journey.h"
#include "lint/example.h"
#include "lint/report/json_report.h"
#include "lint/report/text_report.h"
#include "rules/all_rules.h"

namespace condor_policy::fuzz {
namespace {

// No escape sequence of the input may reach a terminal.
bool staysText(std::string_view report) { return report.find('\x1b') == std::string_view::npos; }

bool staysText(const std::vector<Diagnostic>& diagnostics) {
  return std::all_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& one) { return staysText(render(one)); });
}

// The input as the only file there is.
struct OneFile {
  OneFile(const std::string& name, std::string_view input)
      : files({{name, std::string(input)}}), sources(files) {}

  MemoryFileSystem files;
  Sources sources;
};

bool readConfigNamed(const std::string& name, std::string_view input) {
  OneFile world(name, input);
  const Result<config::Config> config =
      config::load({.rootFile = name, .roots = {"."}, .render = repository::rendererFor()}, world.sources);
  if (!config) return staysText(render(config.error()));
  std::vector<Diagnostic> shown;
  for (const config::SyntaxError& error : config->errors()) shown.push_back({error.message, error.span});
  for (const config::Mention& mention : config->mentions()) shown.push_back({mention.name, mention.span});
  for (const std::string& knob : config->assignedNames()) {
    const config::Expansion value = config->expand(knob);
    shown.push_back({knob, value.spanOf({0, value.text.str().size()})});
  }
  return staysText(shown);
}

bool readConfig(std::string_view input) { return readConfigNamed("condor_config", input); }

bool readTemplate(std::string_view input) {
  return readConfigNamed("a.conf.j2", input) && readConfigNamed("a.conf.erb", input) &&
         readConfigNamed("a.conf.template", input);
}

// Form feeds part the input into the texts of these files.
bool deploy(const std::vector<std::string>& names, std::string_view input) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (const std::string_view text : split(input, '\f')) {
    if (texts.size() < names.size()) texts.emplace_back(names[texts.size()], text);
  }
  const MemoryFileSystem files(texts);
  Sources sources(files);
  const Result<repository::Tree> tree = repository::Tree::list({"."}, sources);
  std::vector<Diagnostic> shown;
  for (const repository::Deployment& machine :
       tree ? repository::readDeployments(*tree, repository::Data::map({})) : repository::Deployments()) {
    shown.push_back({machine.reason, {}, machine.unseen});
    for (const repository::Installation& file : machine.files) {
      if (file.text) shown.push_back({file.destination, file.text->text.span()});
    }
  }
  return staysText(shown);
}

bool readJinja(std::string_view input) { return readConfigNamed("a.conf.j2", input); }

bool readAnsible(std::string_view input) {
  return deploy({"site.yml", "roles/condor/tasks/main.yml", "roles/condor/templates/c.j2",
                 "group_vars/all.yml", "hosts"},
                input);
}

bool readCloudInit(std::string_view input) { return deploy({"user-data.yaml"}, input); }

bool readTerraform(std::string_view input) {
  return deploy({"condor.tf", "a.tftpl", "terraform.tfvars"}, input) &&
         readConfigNamed("a.conf.tftpl", input);
}

bool readShell(std::string_view input) {
  return deploy({"condor.sh", "lib", "a.spec", "Makefile"}, input) && readConfigNamed("a.conf.in", input);
}

bool readDocker(std::string_view input) {
  return deploy({"Dockerfile", "run.sh", "compose.yaml", ".env"}, input);
}

bool readHelm(std::string_view input) {
  return deploy({"templates/condor.yaml", "values.yaml", "Chart.yaml"}, input) &&
         readConfigNamed("a.conf.gotmpl", input);
}

bool readErb(std::string_view input) {
  return readConfigNamed("a.conf.erb", input) && readConfigNamed("a.conf.epp", input);
}

bool readPuppet(std::string_view input) {
  return deploy({"manifests/site.pp", "modules/condor/manifests/init.pp", "modules/condor/templates/a.erb",
                 "hiera.yaml", "data/common.yaml", "data/a.yaml"},
                input);
}

bool readChef(std::string_view input) {
  return deploy(
      {"condor/recipes/default.rb", "condor/attributes/default.rb", "condor/templates/a.erb", "roles/a.rb"},
      input);
}

bool readExpression(std::string_view input) {
  const Result<classad::Expr, classad::ParseError> expr = classad::parse(input);
  if (!expr) return expr.error().range.end <= input.size();
  static const classad::Ad kSlot =
      classad::Ad::fromText("Cpus = 4\nName = \"slot1@node1\"\nA = B + 1\nB = TARGET.A\nL = {1, \"x\"}");
  const classad::Trace trace =
      classad::trace(*expr, kSlot, &kSlot, {.now = 1'700'000'000, .seed = 1, .stepBudget = 20'000});
  classad::decidingTerms(trace);
  classad::unparse(trace.value());
  classad::unparse(*expr, classad::Style::New);
  return classad::parse(classad::unparse(*expr)) || input.size() >= classad::kMaxNesting;
}

bool readAdFile(std::string_view input) {
  OneFile world("slots.ads", input);
  const Result<classad::AdFile> file = classad::readAds(world.sources, "slots.ads");
  if (!file) return staysText(render(file.error()));
  for (const classad::Ad& ad : file->ads) classad::toLongForm(ad);
  return staysText(file->warnings) && staysText(classad::unreadableAttributes(*file));
}

bool readSubmitFile(std::string_view input) {
  OneFile world("job.sub", input);
  const Result<schedd::Submission> submission =
      schedd::submit(**world.sources.open("job.sub"), world.sources);
  return submission ? staysText(submission->notes) : staysText(render(submission.error()));
}

// The input is a transform, a route, a list of old routes and a user map at once.
bool runTransform(std::string_view input) {
  std::string config =
      "DAEMON_LIST = MASTER SCHEDD JOB_ROUTER\nJOB_TRANSFORM_NAMES = T T\nJOB_ROUTER_ROUTE_NAMES = R *\n"
      "JOB_ROUTER_SOURCE_JOB_CONSTRAINT = true\nSCHEDD_CLASSAD_USER_MAP_NAMES = M\n";
  for (const char* knob :
       {"JOB_TRANSFORM_T", "JOB_ROUTER_ROUTE_R", "JOB_ROUTER_ENTRIES", "CLASSAD_USER_MAPDATA_M"})
    config += cat(knob, " @=fuzz\n", input, "\n@fuzz\n");
  const pool::Pool pool = pool::Pool::fromTexts({{"ap", config}}, CondorVersion{23, 0});
  explanation::Journeys journeys(pool, pool.daemonOrDefaults(pool::DaemonKind::Schedd), startd::kDefaultNow);
  journeys.add({{schedd::plainJob()}}, false);
  lint::Rules aboutTransforms = rules::allRules();
  std::erase_if(aboutTransforms, [](const lint::Rule* rule) { return rule->group != &lint::kTransforms; });
  return staysText(explanation::renderText(journeys, {})) &&
         Json::parse(explanation::toJson(journeys, {}).dump()) &&
         staysText(lint::renderText(pool, lint::run(pool, {aboutTransforms}), {}));
}

bool readLog(std::string_view input) {
  const OneFile world("job.log", input);
  const Result<history::Logs> read = history::readLogs(world.files, {"job.log"}, {});
  return read ? staysText(read->warnings) : staysText(render(read.error()));
}

bool readProjectFile(std::string_view input) {
  OneFile world(".condor-policy.yaml", input);
  const Result<project::Project> read = project::readProject(".condor-policy.yaml", world.sources);
  return read || staysText(render(read.error()));
}

bool lintPool(std::string_view input) {
  const pool::Pool pool = lint::Example::parse(input).load();
  const lint::LintOutcome outcome = lint::run(pool, {rules::allRules()});
  return staysText(lint::renderText(pool, outcome, {})) && Json::parse(lint::toJson(pool, outcome).dump());
}

constexpr std::array<Target, 19> kTargets = {{{"config", readConfig},
                                              {"template", readTemplate},
                                              {"jinja", readJinja},
                                              {"ansible", readAnsible},
                                              {"cloud-init", readCloudInit},
                                              {"terraform", readTerraform},
                                              {"shell", readShell},
                                              {"docker", readDocker},
                                              {"helm", readHelm},
                                              {"erb", readErb},
                                              {"puppet", readPuppet},
                                              {"chef", readChef},
                                              {"classad", readExpression},
                                              {"ads", readAdFile},
                                              {"submit", readSubmitFile},
                                              {"transform", runTransform},
                                              {"logs", readLog},
                                              {"project", readProjectFile},
                                              {"lint", lintPool}}};

}  // namespace

std::span<const Target> allTargets() { return kTargets; }

}  // namespace condor_policy::fuzz
