#include "engine/simulate/inputs/snapshot_jobs.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/ads.h"
#include "engine/schedd/admission.h"
#include "engine/simulate/policy_caveats.h"

namespace condor_policy::simulate {
namespace {

using classad::Ad;
using pool::DaemonKind;

// What the slots say of their surroundings: from the ads, or else from the execute hosts' config.
std::optional<std::string> statedBySlots(const LoadedSnapshot& scenario, const char* attribute,
                                         const char* knobName) {
  for (const Ad& slot : scenario.snapshot.slots) {
    if (std::optional<std::string> text = negotiator::stringIn(slot, attribute)) return text;
  }
  for (const pool::Daemon* startd : scenario.pool.daemons(DaemonKind::Startd)) {
    const pool::Knob& knob = startd->knob(knobName);
    if (knob.isDefault() || !knob.isSet() || !knob.isKnown()) continue;
    return knob.text().starts_with('"') ? classad::evaluate(knob.expr()).toString() : knob.text();
  }
  return std::nullopt;
}

// A new job is taken to come from the pool's own submit host, after every job that is known.
schedd::SubmitContext poolSubmitter(const std::vector<JobFile>& files, const LoadedSnapshot& scenario) {
  constexpr std::int64_t kLastCluster = INT32_MAX;
  schedd::SubmitContext submitter{.schedd = *schedd::chooseSchedd(scenario.pool),
                                  .now = scenario.snapshot.now};
  submitter.domain = statedBySlots(scenario, "UidDomain", "UID_DOMAIN").value_or(submitter.domain);
  submitter.fileSystemDomain = statedBySlots(scenario, "FileSystemDomain", "FILESYSTEM_DOMAIN");
  std::int64_t last = 0;
  for (const Ad& slot : scenario.snapshot.slots) {
    const std::string id = negotiator::stringIn(slot, "JobId").value_or("");
    last = std::max(last, parseInteger(textBefore(id, ".")).value_or(0));
  }
  for (const JobFile& file : files) {
    for (const Ad& job : file.ads) last = std::max(last, negotiator::idOf(job).cluster);
    if (file.ads.empty()) continue;
    if (std::string schedd = negotiator::scheddOf(file.ads.front()); !schedd.empty())
      submitter.scheddName = std::move(schedd);
    const std::string user = negotiator::stringIn(file.ads.front(), "User").value_or("");
    if (const std::size_t at = user.rfind('@'); at != std::string::npos)
      submitter.domain = user.substr(at + 1);
  }
  if (const auto dedicated = statedBySlots(scenario, "DedicatedScheduler", "DedicatedScheduler")) {
    submitter.scheddName = dedicated->substr(dedicated->find('@') + 1);
  }
  submitter.cluster = std::min(last, kLastCluster) + 1;
  return submitter;
}

void enqueue(Ad job, bool placedFirst, Snapshot& snapshot) {
  if (placedFirst && negotiator::isRunning(job)) job = job.with("JobStatus", classad::Value::integer(1));
  if (placedFirst && negotiator::isIdle(job)) snapshot.placedFirst.push_back(snapshot.jobs.size());
  snapshot.jobs.push_back(std::move(job));
}

// False if the schedd keeps the job from the negotiator. Otherwise it may add a test of its own to the job's.
bool passesSchedd(Ad& job, bool isFromSubmitFile, const schedd::SubmitHost& host, LoadedSnapshot& scenario) {
  if (negotiator::integerIn(job, "JobStatus").value_or(1) != 1 || !schedd::mayMeetGate(host, job))
    return true;
  const schedd::Passage passage = schedd::passGates(host, job, scenario.snapshot.now);
  if (passage.slotTest && job.has("Requirements"))
    job = job.with("Requirements",
                   classad::Expr::binary(classad::Op::And, job.find("Requirements"), passage.slotTest));
  if (!passage.closed && !passage.runsOnSubmitHost) return true;
  scenario.kept.push_back({job, {}, passage, isFromSubmitFile, scenario.snapshot.jobs.size()});
  return false;
}

void warnOfKeptJobs(LoadedSnapshot& scenario) {
  std::map<std::string, std::vector<const schedd::KeptJob*>> byCause;
  for (const schedd::KeptJob& job : scenario.kept) {
    if (job.refusal) byCause[job.refusal->knob].push_back(&job);
    if (job.passage.closed && !job.passage.runsOnSubmitHost)
      byCause[job.passage.closed->name].push_back(&job);
  }
  for (const auto& [name, jobs] : byCause) {
    const Diagnostic cause = jobs.front()->cause().value_or(Diagnostic());
    scenario.caveats.warnings.push_back(warningThat(
        cat("the schedd ", jobs.front()->refusal ? "refuses" : "asks for no slot for", " job ",
            negotiator::idOf(jobs.front()->ad).text(),
            jobs.size() > 1 ? cat(" and ", counted(jobs.size() - 1, "other")) : "", ": ", cause.message),
        cause.span));
  }
}

}  // namespace

std::string ownerOfSubmitFile(const SourceFile& file) {
  // Standard input has a name in brackets.
  if (file.name().starts_with('<')) return "user";
  std::string owner(textBefore(fileName(file.name()), "."));
  std::erase_if(owner, [](char c) { return !isWordCharacter(c) && c != '-'; });
  return std::ranges::any_of(owner, isWordCharacter) ? owner : "user";
}

std::optional<Diagnostic> addJobs(const std::vector<JobFile>& files, LoadedSnapshot& scenario) {
  std::optional<schedd::SubmitContext> submitter;
  const schedd::SubmitHost host(scenario.pool, **schedd::chooseSchedd(scenario.pool));
  // Among several submit hosts, we cannot tell whose queue a recorded job is in.
  const pool::Pool none = pool::Pool::fromTexts({}, scenario.pool.version());
  const schedd::SubmitHost anyHost(none, none.daemonOrDefaults(DaemonKind::Schedd));
  const schedd::SubmitHost& holder = scenario.pool.daemons(DaemonKind::Schedd).size() > 1 ? anyHost : host;
  std::vector<std::string> owners;
  std::vector<Diagnostic>& warnings = scenario.caveats.warnings;
  for (const JobFile& file : files) {
    for (Ad job : file.ads) {
      if (passesSchedd(job, false, holder, scenario))
        enqueue(std::move(job), file.placedFirst, scenario.snapshot);
    }
    if (file.submitFile == nullptr) continue;
    if (!submitter) submitter = poolSubmitter(files, scenario);
    submitter->owner = ownerOfSubmitFile(*file.submitFile);
    Result<schedd::Submission> made = schedd::submit(*file.submitFile, scenario.pool.sources(), *submitter);
    if (!made) return made.error();
    submitter->cluster = made->nextCluster;
    const std::optional<schedd::SubmitRefusal> refusal = schedd::admit(host, *made, submitter->now);
    if (!made->jobs.empty() && !made->jobs.front().spanOf("Owner")) {
      owners.push_back(cat(fileName(file.submitFile->name()), owners.empty() ? " is submitted" : "", " by '",
                           submitter->owner, "'"));
    }
    for (schedd::SubmittedJob& job : made->jobs) {
      if (refusal)
        scenario.kept.push_back({job.ad, refusal, {}, !file.placedFirst, scenario.snapshot.jobs.size()});
      if (refusal || !passesSchedd(job.ad, !file.placedFirst, host, scenario)) continue;
      enqueue(job.ad, file.placedFirst, scenario.snapshot);
      scenario.submitted.emplace(scenario.snapshot.jobs.size() - 1, std::move(job));
    }
    for (Diagnostic& note : made->notes) {
      const auto isSame = [&note](const Diagnostic& other) {
        return other.span == note.span && other.message == note.message;
      };
      if (std::ranges::none_of(warnings, isSame)) warnings.push_back(std::move(note));
    }
  }
  warnOfKeptJobs(scenario);
  if (!owners.empty()) {
    scenario.caveats.assumptions.push_back(listInWords(owners, "and", 4) +
                                           " (set +Owner to name another user)");
  }
  return std::nullopt;
}

}  // namespace condor_policy::simulate
