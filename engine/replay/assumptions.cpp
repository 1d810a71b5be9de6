#include "engine/replay/assumptions.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/classad/walk.h"
#include "engine/facts/knobs.h"
#include "engine/facts/policy.h"
#include "engine/history/codes.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/references.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/policy_caveats.h"
#include "engine/simulate/unmodelled.h"
#include "engine/source/collections.h"
#include "engine/startd/cut_down.h"

namespace condor_policy::replay {
namespace {

using simulate::warningThat;

constexpr std::size_t kJobsSampled = 200;
constexpr std::string_view kMeasuredOnMachine =
    "*LoadAvg KeyboardIdle ConsoleIdle CpuBusyTime CpuIsBusy Slot*_*";
constexpr std::string_view kMeasuredOfJob =
    "MemoryUsage ResidentSetSize ProportionalSetSizeKb ImageSize DiskUsage CpusUsage Remote*Cpu GPUs*Usage";
// They do not bear on one cycle or on a proof, but do on a week.
constexpr std::string_view kIgnoredOverTime =
    "JOB_START_* JOB_STOP_* MAX_JOBS_* MAX_RUNNING_* MAX_CONCURRENT_*LOADS NEGOTIATOR_MAX_TIME_* "
    "*MATERIALIZE* "
    "CGROUP_*LIMIT* STARTD_ENFORCE_DISK_LIMITS IS_OWNER HIBERNATE STARTUP_LIMIT_* JOB_DEFAULT_* APPEND_* "
    "SUBMIT_ATTRS SUBMIT_EXPRS CLAIM_RECYCLING_CONSIDER_LIMITS SYSTEM_ON_VACATE_COOL_DOWN START_*_UNIVERSE";

void warnOnce(const Diagnostic& warning, std::vector<Diagnostic>& warnings) {
  if (!hasItem(warnings, warning.message, &Diagnostic::message)) warnings.push_back(warning);
}

void noteJobs(const Workload& workload, std::vector<std::string>& assumptions) {
  const WorkloadCensus& census = workload.census;
  const auto note = [&assumptions](std::size_t jobs, std::string_view kind, std::string_view clause) {
    if (jobs > 0)
      assumptions.push_back(
          cat(jobs == 1 ? "the job " : cat("each of the ", jobs, " jobs "), kind, ' ', clause));
  };
  note(census.neverCompleted, "that never completed",
       "is removed after a run as long as its last, or if it had none, when it was in the history");
  note(census.stillRunning, "still running when the history ends", "runs for as long as it had by then");
  note(census.ofDags, "of a DAG", "is submitted when it was, although it waited for other jobs");
  note(census.checkpointing, "with checkpoints",
       "saves its work at even intervals, or when it is asked to vacate");
  note(census.onceHeld, "that had been on hold", "is held only if the policy holds it");
  note(census.parallel, "of the parallel universe", "is placed as a job of its own");
  note(census.withoutAds, "known only from a log",
       "accepts any slot that is large enough, has no group, and belongs to 'unknown' unless a log names its "
       "owner (give the output of condor_history -long)");
  note(census.withoutRequirements, "whose ad has no Requirements", "accepts any slot that is large enough");
}

void noteMachines(const Workload& workload, const simulate::LoadedSnapshot& loaded, const PolicyRuns& present,
                  std::vector<std::string>& assumptions) {
  std::set<std::string> machines;
  for (const classad::Ad& slot : present.setting.slotsBefore)
    machines.insert(toLower(negotiator::machineOf(slot)));
  std::string clause = cat("the pool has ", counted(machines.size(), "machine"), " with ", present.cores,
                           present.cores == 1 ? " core" : " cores", " all the time, and no jobs but these");
  std::vector<std::string> gone;
  std::ranges::set_difference(workload.machines, machines, std::back_inserter(gone));
  if (loaded.snapshot.machines && workload.machines.size() > machines.size()) {
    clause +=
        cat(", although they ran on ", workload.machines.size(), " machines (give --slots or --machine)");
  } else if (!loaded.snapshot.machines && !gone.empty()) {
    clause += cat(", although some ran on ", counted(gone.size(), "other machine"), " (",
                  listInWords(gone, "and", 3), ')');
  }
  assumptions.push_back(std::move(clause));
}

// A slot's ad lacks PREEMPT, SUSPEND and CLAIM_WORKLIFE.
void noteUnconfiguredMachines(const simulate::LoadedSnapshot& loaded, std::vector<std::string>& assumptions) {
  std::set<std::string> machines;
  for (const classad::Ad& slot : loaded.snapshot.slots) machines.insert(negotiator::machineOf(slot));
  std::erase_if(machines,
                [&loaded](const std::string& name) { return loaded.pool.hostOfMachine(name) != nullptr; });
  if (machines.empty()) return;
  assumptions.push_back(cat("PREEMPT, SUSPEND and CLAIM_WORKLIFE are the built-in ones on ",
                            listInWords({machines.begin(), machines.end()}, "and", 3),
                            ", for which no config was given"));
}

// The names that the policies of the startds and the schedd may read.
NameSet namesInPolicy(const pool::Pool& pool, const std::vector<classad::Ad>& slots) {
  NameSet names;
  const auto addNamesIn = [&names](const classad::Expr& expr) {
    if (!expr) return;
    for (std::string& name : classad::referencedNames(expr)) names.insert(std::move(name));
  };
  simulate::Startds startds(pool);
  std::set<const startd::ClaimRules*> seen;
  for (const classad::Ad& slot : slots) {
    const startd::ClaimRules& rules = startds.claimRules(slot);
    if (!seen.insert(&rules).second) continue;
    const classad::Ad own = startd::withPolicy(rules, slot);
    for (const std::string& name :
         negotiator::withOwnReferences(own, {"Requirements", "Rank", "PREEMPT", "PREEMPT_VANILLA", "SUSPEND",
                                             "SUSPEND_VANILLA", "MaxJobRetirementTime"}))
      addNamesIn(own.find(name));
  }
  const pool::Daemon& schedd = pool.daemonOrDefaults(pool::DaemonKind::Schedd);
  for (const std::string& knob : schedd.config().assignedNames()) {
    if (startsWithIgnoreCase(knob, "SYSTEM_PERIODIC_") && !endsWithIgnoreCase(knob, "_REASON"))
      addNamesIn(schedd.knob(knob).expr());
  }
  return names;
}

void noteMeasurements(const NameSet& names, std::vector<std::string>& assumptions) {
  const auto note = [&](std::string_view patterns, std::string_view ofOne, std::string_view ofSeveral) {
    const auto read =
        allThat(names, [&](const std::string& name) { return facts::isListedIn(patterns, name); });
    if (!read.empty())
      assumptions.push_back(cat(listInWords(read, "and", 5), read.size() == 1 ? ofOne : ofSeveral));
  };
  note(kMeasuredOnMachine, ", which only a live machine knows, is that of a machine that nobody touches",
       ", which only a live machine knows, are those of a machine that nobody touches");
  note(kMeasuredOfJob, " of a running job is from its start what it was at its end",
       " of a running job are from its start what they were at its end");
}

void noteUnmodelled(const pool::Pool& pool, std::vector<Diagnostic>& warnings) {
  for (const pool::DaemonKind kind : {pool::DaemonKind::Startd, pool::DaemonKind::Schedd}) {
    for (const pool::Daemon* daemon : pool.daemons(kind)) {
      for (const auto& ignored : simulate::unmodelledKnobs(*daemon, facts::kEndsJobs | facts::kAdmitsJobs))
        warnOnce(ignored.warning(), warnings);
    }
  }
}

void noteIgnoredChanges(const pool::Pool& present, const pool::Pool& proposed,
                        std::vector<Diagnostic>& warnings) {
  for (const pool::Host* after : proposed.hosts()) {
    const pool::Host* before = present.findHost(after->name());
    if (before == nullptr) continue;
    for (const pool::Host* side : {after, before}) {
      for (const std::string& name : side->config().assignedNames()) {
        if (!facts::isListedIn(kIgnoredOverTime, name) ||
            before->knob(name).text() == after->knob(name).text())
          continue;
        std::erase_if(warnings, [&name](const Diagnostic& general) {
          return startsWithIgnoreCase(general.message, cat(name, " is not modelled"));
        });
        warnOnce(warningThat(cat("the proposal changes ", name, ", which a replay does not model"),
                             side->knob(name).nameSpan()),
                 warnings);
      }
    }
  }
}

// "No effect" would be a misleading answer to a slip of the keyboard.
void noteMisspeltKnobs(const pool::Pool& present, const pool::Pool& proposed,
                       std::vector<Diagnostic>& warnings) {
  for (const pool::Override& change : proposed.layout().overrides) {
    const std::optional<facts::Suggestion> meant = facts::nearestKnob(change.knob, proposed.version());
    const auto hasIt = [&change](const pool::Host* host) { return host->knob(change.knob).isSet(); };
    if (!meant || std::ranges::any_of(present.hosts(), hasIt)) continue;
    warnOnce(warningThat(cat(change.knob, " is not a knob; did you mean ", meant->name, '?')), warnings);
  }
}

void notePolicy(const pool::Pool& pool, const PolicyRuns& policy, const std::vector<classad::Ad>& jobs,
                std::int64_t start, simulate::Caveats& caveats) {
  for (const std::string& assumption : policy.setting.assumptions) addOnce(caveats.assumptions, assumption);
  for (const Diagnostic& warning : policy.setting.warnings) warnOnce(warning, caveats.warnings);
  for (const Diagnostic& warning : startd::findMissedAttributes(policy.setting.slotsBefore, jobs, start))
    warnOnce(warning, caveats.warnings);
  noteUnmodelled(pool, caveats.warnings);
  if (const std::string& machine = policy.typicalRun().unknownOn; !machine.empty()) {
    warnOnce(warningThat(cat("the files do not settle what the policy of ", machine,
                             " does with a running job, so it lets the job run")),
             caveats.warnings);
  }
}

// Whether a limit that a host had is gone or different.
bool changesLimit(const pool::Pool& present, const pool::Pool& proposed, pool::DaemonKind kind,
                  std::string_view patterns) {
  const std::vector<const pool::Daemon*> after = proposed.daemons(kind);
  for (const pool::Daemon* before : present.daemons(kind)) {
    for (const std::string& assigned : before->config().assignedNames()) {
      const std::string name(withoutPrefix(assigned));
      if (!facts::isListedIn(patterns, name) || facts::isListedIn("*_REASON *_SUBCODE", name) ||
          !before->knob(name).isSet())
        continue;
      const auto differs = [&](const pool::Daemon* other) {
        const bool isItsHost = other->host().name() == before->host().name() ||
                               proposed.findHost(before->host().name()) == nullptr;
        return isItsHost && other->knob(name).text() != before->knob(name).text();
      };
      if (std::ranges::any_of(after, differs)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::size_t> countEndedByChangedPolicy(const Workload& workload, const pool::Pool& present,
                                                   const pool::Pool& proposed) {
  using enum pool::DaemonKind;
  const bool removal = changesLimit(present, proposed, Schedd, "SYSTEM_PERIODIC_REMOVE*");
  const bool hold = changesLimit(present, proposed, Schedd, "SYSTEM_PERIODIC_HOLD*");
  const bool startdHold = changesLimit(present, proposed, Startd, "*WANT_HOLD *PREEMPT *PREEMPT_VANILLA");
  std::vector<std::size_t> counts(workload.users.size());
  for (const PastJob& job : workload.jobs) {
    if (job.outcome.completed || job.plan.ending == simulate::RunEnding::CutOff) continue;
    std::optional<std::int64_t> code = negotiator::integerIn(job.plan.usage, "HoldReasonCode");
    if (!code) code = negotiator::integerIn(job.plan.usage, "LastHoldReasonCode");
    if ((removal && job.plan.ending == simulate::RunEnding::SystemPolicy) ||
        (hold && code == history::code::kSystemPolicy) ||
        (startdHold && code == history::code::kStartdHeldJob))
      ++counts[job.user];
  }
  return counts;
}

std::vector<classad::Ad> sampleOfJobs(const Workload& workload) {
  std::vector<classad::Ad> sample;
  for (std::size_t at = 0; at < workload.jobs.size(); at += workload.jobs.size() / kJobsSampled + 1)
    sample.push_back(schedd::asSubmitted(workload.jobs[at].plan.usage));
  return sample;
}

simulate::Caveats caveatsOfReplay(const Workload& workload, const simulate::LoadedSnapshot& loaded,
                                  const pool::Pool* proposed, const ReplayOptions& options,
                                  const Hindsight& hindsight) {
  simulate::Caveats caveats{.warnings = workload.warnings};
  addAll(caveats.warnings, loaded.caveats.warnings);
  std::vector<std::string>& assumptions = caveats.assumptions;
  assumptions.emplace_back("each job is submitted when it was, and takes as long on any machine");
  noteMachines(workload, loaded, hindsight.present, assumptions);
  noteUnconfiguredMachines(loaded, assumptions);
  if (loaded.snapshot.priorities.empty() && workload.users.size() > 1)
    assumptions.emplace_back("nobody has earlier usage or a priority factor of their own (give --userprio)");
  noteJobs(workload, assumptions);

  const std::vector<classad::Ad> jobs = sampleOfJobs(workload);
  NameSet names = namesInPolicy(loaded.pool, hindsight.present.setting.slotsBefore);
  notePolicy(loaded.pool, hindsight.present, jobs, workload.start(), caveats);
  std::size_t evictions = hindsight.present.typicalRun().figures.totals.evictions;
  if (proposed != nullptr) {
    names.merge(namesInPolicy(*proposed, hindsight.proposed->setting.slotsBefore));
    notePolicy(*proposed, *hindsight.proposed, jobs, workload.start(), caveats);
    noteMisspeltKnobs(loaded.pool, *proposed, caveats.warnings);
    noteIgnoredChanges(loaded.pool, *proposed, caveats.warnings);
    evictions += hindsight.proposed->typicalRun().figures.totals.evictions;
  }
  noteMeasurements(names, assumptions);
  if (evictions > 0 && options.exitTime == 0)
    assumptions.emplace_back("a job exits as soon as it is asked to vacate (see --exit-time)");
  assumptions.push_back(cat("a claim's next job starts ",
                            std::round(workload.reuseDelay.value_or(simulate::kUsualReuseDelay) * 10) / 10,
                            " s after the last", workload.reuseDelay ? ", as in the history" : ""));
  return caveats;
}

}  // namespace condor_policy::replay
