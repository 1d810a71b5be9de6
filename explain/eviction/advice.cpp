#include "explain/eviction/advice.h"

#include <algorithm>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

constexpr const char* kCheckpointAdvice =
    "An evicted job goes back in the queue and starts again from the beginning. To lose less, have it save "
    "its progress (checkpoint_exit_code in the submit file) or split it into shorter jobs.";
constexpr const char* kRetirementAdvice =
    "To let running jobs finish first, set MaxJobRetirementTime on the machine to the longest run to "
    "protect, in seconds, plus MachineMaxVacateTime (600 unless set). The newcomer then waits.";
constexpr const char* kNoPreemptionAdvice =
    "To stop every eviction in favour of another job, set NEGOTIATOR_CONSIDER_PREEMPTION = False on the "
    "central manager.";

std::string avoidMachine(const Run& run) {
  const std::string command = requirementsAvoiding(run.machine());
  return command.empty() ? "" : "To keep it off this machine, submit with: " + command;
}

// What gets the job going again, if this is what stops it now.
std::string nextStep(const JobStory& story, const Setback& setback) {
  const std::string job = story.history.job.text();
  if (&setback != &story.setbacks.back()) return {};
  if (story.state == JobState::Removed) return "A removed job must be submitted again.";
  const std::optional<hold::Diagnosis>& found = story.verdictOf(setback).diagnosis;
  if (story.state != JobState::Held || !found || found->kind == "spooling") return {};
  if (found->megabytes > 0) {
    const bool memory = found->command == "request_memory";
    return cat("For the job in the queue: condor_qedit ", job, memory ? " RequestMemory " : " RequestDisk ",
               memory ? found->megabytes : found->megabytes * 1024, "; condor_release ", job);
  }
  return cat("A held job waits for condor_release ", job, ".",
             found->command.empty() || found->fix.empty()
                 ? ""
                 : " A change to the submit file reaches only the jobs that you submit afterwards.");
}

Advice adviseOnPilot(const RunVerdict& verdict) {
  if (verdict.pilotEnd == PilotEnd::OnTime) {
    return {{"A pilot lasts for a fixed time. Tell the pool how long the job needs, as its documentation "
             "says, so that it starts only where there is time.",
             kCheckpointAdvice},
            {"The pilots' START can compare GLIDEIN_ToDie - time() with the time that a job asks for."}};
  }
  return {{"The slot was a pilot's (glidein), which its site may stop at any time.", kCheckpointAdvice},
          {"The site's batch system has the pilot's own log."}};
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
  if (std::ranges::any_of(verdict.settings, readsMemory))
    advice.owner = {"Raise request_memory above what the job uses, or it will be evicted again."};
  return advice;
}

Advice adviseOnCause(const Run& run, const RunVerdict& verdict, StopCause cause) {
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
    case StopCause::SystemPolicy:
    case StopCause::UserHold:
    case StopCause::UserRemove: return {};
    case StopCause::Drain:
      return {
          {kCheckpointAdvice},
          {"A graceful drain waits only for MaxJobRetirementTime, which is 0 unless set; a quick or fast one "
           "does not wait at all.",
           verdict.byDefrag ? "DEFRAG_REQUIREMENTS chooses the machines that condor_defrag may empty, and "
                              "DEFRAG_DRAINING_MACHINES_PER_HOUR how often."
                            : ""}};
    case StopCause::AdminVacate:
      if (verdict.code == code::kRehoming) return {{kCheckpointAdvice}, {}};
      return {{kCheckpointAdvice},
              {"condor_off -peaceful -startd empties a machine by letting its jobs finish."}};
    case StopCause::StartdShutdown:
    case StopCause::ScheddShutdown:
      if (verdict.code == code::kHibernate)
        return {{kCheckpointAdvice}, {"Make HIBERNATE false while a slot is claimed."}};
      return {{kCheckpointAdvice},
              {"With -peaceful, condor_off and condor_restart let running jobs finish."}};
    case StopCause::UserVacate:
    case StopCause::CondorNow:
      return {
          {"If you did not run the command, look for a script of yours that does, or ask an administrator."},
          {}};
    case StopCause::LostContact:
      if (verdict.code == code::kStartdException)
        return {{kCheckpointAdvice},
                {"The last lines of the machine's StartLog before that time have the fatal error."}};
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
    if (!item.empty()) addOnce(to, item);
  }
}

}  // namespace

void Advice::merge(const Advice& other) {
  addNew(owner, other.owner);
  addNew(administrator, other.administrator);
}

std::string requirementsAvoiding(std::string_view machine) {
  return history::isPlainName(machine) && !isDigit(machine[0])
             ? cat("requirements = Machine != \"", machine, '"')
             : "";
}

Advice adviseOn(const JobStory& story, const Setback& setback) {
  const RunVerdict& verdict = story.verdictOf(setback);
  Advice advice;
  if (verdict.diagnosis) advice.merge({{verdict.diagnosis->fix}, {verdict.diagnosis->forAdministrator}});
  if (story.isEviction(setback)) {
    const Run& run = story.history.runs[*setback.run];
    if (verdict.pilotEnd != PilotEnd::None) {
      advice.merge(adviseOnPilot(verdict));
    } else if (verdict.cause()) {
      advice.merge(adviseOnCause(run, verdict, *verdict.cause()));
    } else if (verdict.mustBePreemption()) {
      advice.merge({{kCheckpointAdvice}, {kRetirementAdvice, kNoPreemptionAdvice}});
    } else if (!setback.held && !setback.removed) {
      advice.merge({{kCheckpointAdvice}, {}});
    }
    if (run.lastCheckpoint || story.history.adHas("SuccessCheckpointExitCode"))
      std::erase(advice.owner, kCheckpointAdvice);
  }
  advice.merge({{nextStep(story, setback)}, {}});
  return advice;
}

}  // namespace condor_policy::eviction
