#include "explain/eviction/advice.h"

#include <algorithm>

#include "engine/source/text.h"
#include "explain/eviction/missing.h"

namespace condor_policy::eviction {
namespace {

constexpr const char* kCheckpointAdvice =
    "An evicted job goes back in the queue and starts again from the beginning. To lose less, have it save "
    "its "
    "progress (checkpoint_exit_code in the submit file) or split it into shorter jobs.";
constexpr const char* kRetirementAdvice =
    "To let running jobs finish first, set MaxJobRetirementTime on the machine to the longest run to "
    "protect, "
    "in seconds, plus MachineMaxVacateTime (600 unless set). The newcomer then waits.";
constexpr const char* kNoPreemptionAdvice =
    "To stop every eviction in favour of another job, set NEGOTIATOR_CONSIDER_PREEMPTION = False on the "
    "central manager.";

std::string avoidMachine(const Run& run) {
  if (!isPlainName(run.machine()) || isDigit(run.machine()[0])) return {};
  return cat("To keep it off this machine, submit with: requirements = Machine != \"", run.machine(), '"');
}

Advice adviseOnPolicy(const JobStory& story, const Run& run, const RunVerdict& verdict) {
  const std::string job = story.history.job.text();
  const std::string knob = verdict.knob.empty() ? "the rule" : verdict.knob;
  std::string next;
  if (run.find(history::EventType::Aborted) != nullptr) next = " A removed job must be submitted again.";
  if (run.find(history::EventType::Held) != nullptr)
    next = cat(" A held job waits for condor_release ", job, ".");
  if (verdict.cause() == StopCause::JobPolicy) {
    return {{cat("Change ", knob, " in the submit file, or for a job in the queue with condor_qedit.", next)},
            {}};
  }
  const bool byMachine = verdict.cause() == StopCause::StartdHold;
  const bool forMemory = containsIgnoreCase(verdict.reason, "memory");
  return {
      {cat(forMemory ? "Raise request_memory above what the job uses (for a job in the queue: condor_qedit " +
                           job + " RequestMemory MB)"
                     : "Put right what the reason names",
           ", or the same will happen again.", next)},
      {verdict.knob.empty() && byMachine
           ? "The machine enforces what the job asked for; CGROUP_MEMORY_LIMIT_POLICY sets how strictly."
           : cat("If such jobs should be allowed, change ", knob, " on the ",
                 byMachine ? "execute" : "submit", " machine and run condor_reconfig.")}};
}

Advice adviseOnPreemptRule(const Run& run, const RunVerdict& verdict) {
  const auto readsMemory = [](const CitedSetting& setting) {
    return containsIgnoreCase(setting.clause, "MemoryUsage");
  };
  Advice advice = {{kCheckpointAdvice, avoidMachine(run)},
                   {cat(verdict.knob,
                        " evicts whenever it is true, whether or not another job is waiting. Change "
                        "it if this job should have been left to run; to evict only in favour of "
                        "certain jobs, use RANK instead.")}};
  if (std::any_of(verdict.settings.begin(), verdict.settings.end(), readsMemory)) {
    advice.owner = {"Raise request_memory above what the job uses, or it will be evicted again."};
  }
  return advice;
}

Advice adviseOnCause(const JobStory& story, const Run& run, const RunVerdict& verdict, StopCause cause) {
  switch (cause) {
    case StopCause::RankPreemption:
      return {
          {kCheckpointAdvice, avoidMachine(run)},
          {"RANK evicts as well as chooses: a job that it scores higher may replace a running one, whatever "
           "the users' priorities, PREEMPTION_REQUIREMENTS and PREEMPT say.",
           kRetirementAdvice, kNoPreemptionAdvice}};
    case StopCause::PriorityPreemption:
      return {
          {kCheckpointAdvice, "condor_userprio shows your priority. It recovers while you run fewer jobs."},
          {"PREEMPTION_REQUIREMENTS on the central manager says when this may happen; False stops it.",
           kRetirementAdvice}};
    case StopCause::StartdPreempt: return adviseOnPreemptRule(run, verdict);
    case StopCause::StartdHold:
    case StopCause::JobPolicy:
    case StopCause::SystemPolicy: return adviseOnPolicy(story, run, verdict);
    case StopCause::Drain:
      return {
          {kCheckpointAdvice},
          {"A graceful drain waits only for MaxJobRetirementTime, which is 0 unless set; a quick or fast one "
           "does not wait at all.",
           verdict.byDefrag ? "DEFRAG_REQUIREMENTS chooses the machines that condor_defrag may empty, and "
                              "DEFRAG_DRAINING_MACHINES_PER_HOUR how often."
                            : ""}};
    case StopCause::AdminVacate:
      return {{kCheckpointAdvice},
              {"condor_off -peaceful -startd empties a machine by letting its jobs finish."}};
    case StopCause::StartdShutdown:
    case StopCause::ScheddShutdown:
      return {{kCheckpointAdvice},
              {"With -peaceful, condor_off and condor_restart let running jobs finish."}};
    case StopCause::UserVacate:
    case StopCause::CondorNow:
      return {
          {"If you did not run the command, look for a script of yours that does, or ask an administrator."},
          {}};
    case StopCause::UserHold:
      return {{cat("A held job waits for condor_release ", story.history.job.text(),
                   ", and then starts again from the beginning.")},
              {}};
    case StopCause::UserRemove: return {{"A removed job must be submitted again."}, {}};
    case StopCause::LostContact:
      return {
          {kCheckpointAdvice,
           "A longer job_lease_duration in the submit file rides out a longer network outage, though not a "
           "crash of the machine."},
          {"Look at the machine's MasterLog, StarterLog and system log for that time: a crash, a reboot, the "
           "kernel's out-of-memory killer or the network."}};
  }
  return {};
}

void addNew(std::vector<std::string>& to, const std::vector<std::string>& from) {
  for (const std::string& item : from) {
    if (!item.empty() && std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
  }
}

}  // namespace

void Advice::merge(const Advice& other) {
  addNew(owner, other.owner);
  addNew(administrator, other.administrator);
}

Advice adviseOn(const JobStory& story, std::size_t run) {
  const Run& evicted = story.history.runs[run];
  const RunVerdict& verdict = story.verdicts[run];
  Advice advice;
  if (verdict.cause()) {
    advice.merge(adviseOnCause(story, evicted, verdict, *verdict.cause()));
  } else if (std::all_of(verdict.possible.begin(), verdict.possible.end(), isPreemption)) {
    advice = {{kCheckpointAdvice}, {kRetirementAdvice, kNoPreemptionAdvice}};
  } else if (evicted.find(history::EventType::Held) == nullptr &&
             evicted.find(history::EventType::Aborted) == nullptr) {
    advice.owner = {kCheckpointAdvice};
  }
  return advice;
}

}  // namespace condor_policy::eviction
