#include <algorithm>

#include "cli/command.h"
#include "cli/pool_options.h"
#include "engine/config/left_out.h"
#include "engine/config/load.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "explain/knob/refusal.h"
#include "explain/knob/report.h"

namespace condor_policy::cli {
namespace {

struct KnobReport {
  std::vector<explain::KnobAnswer> answers;
  std::vector<explain::ConfigRefusal> refusals;
};

std::string subsystemAskedFor(const Invocation& invocation) {
  return invocation.value("--subsystem").value_or("TOOL");
}

Result<KnobReport> askLikeHtcondor(const Invocation& invocation) {
  if (invocation.has("--config") || invocation.has("--host"))
    return Diagnostic{"--root-config names one host's whole configuration; leave out --config and --host"};
  const config::LoadOptions options{.rootFile = *invocation.value("--root-config"),
                                    .overrides = invocation.values("--set"),
                                    .version = invocation.version(),
                                    .subsystem = subsystemAskedFor(invocation),
                                    .localName = invocation.value("--local-name").value_or(""),
                                    .mode = config::Mode::Exact,
                                    .environment = config::processEnvironment()};
  if (options.rootFile.empty()) return Diagnostic{"--root-config needs the name of a file"};
  const Result<config::Config> config = config::load(options, invocation.sources());
  if (!config) return config.error();
  const std::vector<explain::KnobViewer> viewers = {{"", *config}};
  KnobReport report{.refusals = explain::refusalsOf(viewers)};
  if (!report.refusals.empty()) return report;
  for (const std::string& name : invocation.operands())
    report.answers.push_back(explain::answerKnob(name, viewers));
  return report;
}

Result<KnobReport> askPool(const Invocation& invocation) {
  const Result<pool::Pool> pool = loadPool(invocation, {.required = true});
  if (!pool) return pool.error();
  std::vector<explain::KnobViewer> chosen;
  if (invocation.has("--subsystem") || invocation.has("--local-name")) {
    for (const pool::Host* host : pool->hosts()) {
      chosen.push_back({host->name(), host->readAs(subsystemAskedFor(invocation),
                                                   invocation.value("--local-name").value_or(""))});
    }
  }
  KnobReport report;
  std::vector<explain::KnobViewer> everyone;
  for (const std::string& name : invocation.operands()) {
    const std::vector<explain::KnobViewer> viewers =
        chosen.empty() ? explain::viewersOfKnob(*pool, name) : chosen;
    if (viewers.empty()) return Diagnostic{"the paths given hold no HTCondor configuration"};
    addAll(everyone, viewers);
    report.answers.push_back(explain::answerKnob(name, viewers));
  }
  report.refusals = explain::refusalsOf(everyone);
  return report;
}

config::LeftOut leftOutOf(const KnobReport& report) {
  config::LeftOut leftOut;
  for (const explain::KnobAnswer& answer : report.answers) {
    for (const explain::KnobReading& reading : answer.readings) {
      for (const explain::KnobViewer& viewer : reading.viewers) leftOut.add(viewer.config);
    }
  }
  return leftOut;
}

// They may quote other lines, such as a command that was not run.
void hideSecretsInNotes(KnobReport& report) {
  for (explain::KnobAnswer& answer : report.answers) {
    for (explain::KnobReading& reading : answer.readings) {
      for (Note& note : reading.notes) note.message = hideSecrets(note.message);
    }
  }
}

// The user has named the knob, so its value is shown even if it is a secret.
std::string renderNamedKnob(const explain::KnobAnswer& answer) {
  const SecretsShown shown;
  return explain::renderKnob(answer, Invocation::palette());
}

void printKnobsAsJson(const KnobReport& report) {
  const auto fileJson = [](const config::UnreadFile* file) { return config::toJson(*file); };
  const Json errors = hideSecretsInJson(Json::array(report.refusals, explain::configRefusalToJson));
  const Json unread = hideSecretsInJson(Json::array(leftOutOf(report).all(), fileJson));
  const SecretsShown shown;
  Json values = Json::object();
  for (const explain::KnobAnswer& answer : report.answers)
    values.set(answer.name, explain::knobToJson(answer));
  Invocation::printReport(Json::object({{"values", values}, {"errors", errors}, {"unread", unread}}));
}

void printKnobs(const KnobReport& report) {
  for (const explain::ConfigRefusal& refusal : report.refusals) Invocation::warn(refusal.diagnostic);
  for (const explain::KnobAnswer& answer : report.answers) {
    if (&answer != &report.answers.front()) Invocation::print("\n");
    Invocation::print(renderNamedKnob(answer));
    for (const explain::KnobReading& reading : answer.readings) {
      for (const Diagnostic& error : reading.errors) Invocation::warn(error);
    }
  }
  if (const std::string leftOut = leftOutOf(report).render(); !leftOut.empty())
    Invocation::print("\n" + leftOut);
}

Result<ExitStatus> runConfig(Invocation& invocation) {
  for (const std::string& name : invocation.operands()) {
    if (hasText(name, "/") && invocation.sources().fileSystem().kind(name) != PathKind::Missing)
      return Diagnostic{cat("'", name, "' is a path, not a knob; write --config ", name)};
  }
  Result<KnobReport> report =
      invocation.has("--root-config") ? askLikeHtcondor(invocation) : askPool(invocation);
  if (!report) return report.error();
  hideSecretsInNotes(*report);
  if (invocation.wantsJson()) {
    printKnobsAsJson(*report);
  } else {
    printKnobs(*report);
  }
  const bool failed = std::ranges::any_of(report->answers, &explain::KnobAnswer::failed);
  return failed || !report->refusals.empty() ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace

Command configCommand() {
  const std::vector<Option> options = {
      {"--root-config", "FILE", "read this root file exactly as condor_config_val does, refusals included"},
      {"--subsystem", "NAME", "read as this daemon, such as STARTD (default: those that use the knob)"},
      {"--local-name", "NAME", "read as the daemon started with this -local-name"},
  };
  return {
      .name = "config",
      .summary = "Show a knob's value and where it came from",
      .operands = {"KNOB", "the knobs to look up", 1},
      .options = options + poolOptions() + whatIfOptions(),
      .examples = {"condor-policy config --config . START RANK",
                   "condor-policy config --root-config /etc/condor/condor_config --subsystem STARTD START"},
      .run = runConfig};
}

}  // namespace condor_policy::cli
