#include "engine/pool/project/project_file.h"

#include <doctest/doctest.h>

#include "engine/pool/project/project_layout.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/text.h"

namespace condor_policy::project {
namespace {

// A project of format version 1 with every key. Later releases must still read it, whole.
constexpr std::string_view kVersionOne = R"(version: 1
condor_version: 24.0
hosts:
  cm: cm.conf
  "gpu nodes":
    files: [common.conf, gpu]
    daemons: [startd]
    machines: ["gpu*", big1]
    hardware: {cpus: 64, memory: 256G, gpus: 4}
    condor_version: 23.0.28
    template_values: {cores: 64}
    alone: true
exclude: old
rules:
  security: off
  knob-typo: error
baseline: accepted.json
knobs: ["SITE_*"]
attributes: Experiment, Tier
template_values:
  cores: 8
  domain: exämple.org
promises:
  spread: idle-first
  four days:
    property: never-evicted
    job: >
      Owner == "a" &&
      RequestCpus < 2
    within: 4d
)";

struct Repository {
  explicit Repository(std::string_view text)
      : files({{"site/.condor-policy.yaml", std::string(text)},
               {"site/cm.conf", "use ROLE : CentralManager\n"},
               {"site/common.conf", "CONDOR_HOST = cm\n"},
               {"site/gpu/10-policy", "WANT_SUSPEND = False\n"},
               {"site/old/cm.conf", "use ROLE : CentralManager\n"},
               {"secret", "CONDOR_HOST = x\n"}}) {}

  MemoryFileSystem files;
  Sources sources{files};
};

std::string refusalOf(std::string_view text) {
  Repository repository(text);
  const Result<Project> project = findProject({"site"}, repository.sources);
  const Result<pool::Layout> layout = project ? layoutOf(*project, repository.sources) : project.error();
  return layout ? "accepted" : cat(layout.error().span.position().line, ": ", layout.error().message);
}

void checkVersionOne(std::string_view text) {
  Repository repository(text);
  const Result<Project> project = findProject({"site"}, repository.sources);
  REQUIRE_MESSAGE(project, project.error().message);
  CHECK(project->baseline == "site/accepted.json");
  REQUIRE(project->rules.size() == 2);
  CHECK(!project->rules[0].severity);
  CHECK(project->rules[1].severity == Severity::Error);

  const Result<pool::Layout> layout = layoutOf(*project, repository.sources);
  REQUIRE(layout);
  CHECK(layout->version == CondorVersion::parse("24.0"));
  CHECK(join(layout->siteKnobs, "|") == "SITE_*");
  CHECK(join(layout->siteAttributes, "|") == "Experiment|Tier");
  CHECK(join(layout->configsNearby, "|") == "site/cm.conf|site/common.conf|site/gpu/10-policy");
  REQUIRE(layout->hosts.size() == 2);
  const pool::HostLayout& gpu = layout->hosts[1];
  CHECK(gpu.name == "gpu nodes");
  CHECK(join(gpu.paths, "|") == "site/common.conf|site/gpu/10-policy");
  CHECK(gpu.suggestedDaemons == std::vector{pool::DaemonKind::Startd});
  CHECK(join(gpu.machines, "|") == "gpu*|big1");
  CHECK(gpu.hardware.memoryMiB == 256 * 1024);
  CHECK(gpu.machineSpec == "cpus=64,memory=256G,gpus=4");
  CHECK(gpu.version == CondorVersion{23, 0, 28});
  CHECK(gpu.alone);
  CHECK(project->hosts[1].values["cores"].asInteger() == 64);
  CHECK(project->guidance.values["domain"].str() == "exämple.org");
  REQUIRE(layout->promises.size() == 2);
  CHECK(join(layout->promises[0].words, "|") == "idle-first");
  const std::string words = join(layout->promises[1].words, "|");
  CHECK(join(splitAny(words, " \r\n"), " ") ==
        "never-evicted|--job|Owner == \"a\" && RequestCpus < 2|--within|4d");
}

}  // namespace

TEST_CASE("a project file of version 1 is read whole, however it was saved") {
  checkVersionOne(kVersionOne);
  checkVersionOne(cat("\xEF\xBB\xBF", join(split(trim(kVersionOne), '\n'), "\r\n")));
  checkVersionOne(cat("---\n\n", kVersionOne, "\n\n"));
}

TEST_CASE("a faulty project file is refused with its line and the cause") {
  CHECK(refusalOf("") == "accepted");
  CHECK(refusalOf("# only a comment") == "accepted");
  CHECK(refusalOf("condor-version: 24.0") ==
        "1: unknown key 'condor-version'; did you mean 'condor_version'?");
  CHECK(refusalOf("hosts:\n  cm:\n    file: cm.conf") == "3: unknown key 'file'; did you mean 'files'?");
  CHECK(refusalOf("hosts:\n  cm:\n") == "2: the host 'cm' has no files");
  CHECK(refusalOf("hosts:\n  cm: cn.conf") == "2: site/cn.conf does not exist");
  CHECK(refusalOf("hosts: [cm]") == "1: 'hosts' takes lines of the form 'name: value'");
  CHECK(refusalOf("knobs: [A]\nknobs: [B]") == "2: 'knobs' is given twice");
  CHECK(refusalOf("new: 1\nversion: 2") == "2: this release reads project files of version 1, not 2");
  CHECK(refusalOf("condor_version: latest").starts_with("1: 'latest' is not an HTCondor release"));
  CHECK(refusalOf("rules:\n  a: warn").starts_with("2: 'warn' is not one of off, note, warning or error"));
  CHECK(refusalOf("knobs:\n  - *_SITE").find("put it in quotes") != std::string::npos);
  CHECK(refusalOf("promises:\n  p:\n    job: !IsTest && Big") ==
        "3: a value that starts with '!' must be in quotes");
  CHECK(refusalOf("knobs: [A").starts_with("1: this is not valid YAML"));
  CHECK(refusalOf("knobs: " + std::string(5000, '[')).starts_with("1: this is nested past the limit"));
}

TEST_CASE("a project file names nothing outside its folder") {
  CHECK(refusalOf("hosts:\n  x: ../secret") ==
        "2: ../secret is outside the project file's folder, and is not read");
  CHECK(refusalOf("baseline: /etc/none") ==
        "1: /etc/none is outside the project file's folder, and is not read");
}

TEST_CASE("any text survives as a YAML scalar") {
  Sources sources;
  for (const std::string text : {"plain/a-1.conf", "a: b # c", "*x", "-", "q\"\\", "naïve", "two\nlines"}) {
    const SourceFile& file = *sources.add("test", "key: " + repository::yamlScalar(text), Origin::File);
    const auto documents = repository::parseYaml(repository::textOf(file));
    REQUIRE(documents);
    CHECK(documents->front()["key"].str() == text);
  }
}

}  // namespace condor_policy::project
