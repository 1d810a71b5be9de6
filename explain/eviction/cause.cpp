#include "explain/eviction/cause.h"

#include <algorithm>
#include <array>

#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

struct CauseWords {
  std::string_view name;
  std::string_view clause;
};

// In the order of the enumeration.
constexpr std::array kCauseWords = {
    CauseWords{"rank-preemption", "the machine preferred another job (its RANK setting)"},
    CauseWords{"priority-preemption", "the pool gave the slot to another user, to share itself fairly"},
    CauseWords{"startd-preempt", "the machine's own rule for stopping jobs (PREEMPT) became true"},
    CauseWords{"startd-hold", "the machine stopped the job and put it on hold (WANT_HOLD)"},
    CauseWords{"drain", "the machine was being emptied of jobs (condor_drain or condor_defrag)"},
    CauseWords{"admin-vacate", "an administrator cleared the machine (condor_vacate)"},
    CauseWords{"startd-shutdown", "HTCondor was shut down or restarted on the machine"},
    CauseWords{"user-vacate", "the job's owner or an administrator ran condor_vacate_job"},
    CauseWords{"condor-now", "the job's owner gave its slot to another of their jobs (condor_now)"},
    CauseWords{"job-policy", "a rule in the job's own submit file became true"},
    CauseWords{"system-policy", "a rule of the submit machine (SYSTEM_PERIODIC_...) became true"},
    CauseWords{"user-hold", "someone ran condor_hold"},
    CauseWords{"user-remove", "someone ran condor_rm"},
    CauseWords{"lost-contact", "the submit machine lost contact with the job"},
    CauseWords{"schedd-shutdown", "HTCondor was shut down on the submit machine"},
};

struct CodeMeaning {
  int number;
  std::string_view name;
  Cause cause;
};

// A code is listed once for each cause that it may have.
constexpr std::array kCodeMeanings = {
    CodeMeaning{1, "UserRequest", Cause::UserHold},
    CodeMeaning{3, "JobPolicy", Cause::JobPolicy},
    CodeMeaning{5, "JobPolicyUndefined", Cause::JobPolicy},
    CodeMeaning{21, "StartdHeldJob", Cause::StartdHold},
    CodeMeaning{26, "SystemPolicy", Cause::SystemPolicy},
    CodeMeaning{27, "SystemPolicyUndefined", Cause::SystemPolicy},
    CodeMeaning{34, "JobOutOfResources", Cause::StartdHold},
    CodeMeaning{46, "JobDurationExceeded", Cause::JobPolicy},
    CodeMeaning{47, "JobExecuteExceeded", Cause::JobPolicy},
    CodeMeaning{1000, "JobPolicyVacate", Cause::JobPolicy},
    CodeMeaning{1001, "SystemPolicyVacate", Cause::SystemPolicy},
    CodeMeaning{1004, "UserVacateJob", Cause::UserVacate},
    CodeMeaning{1005, "JobShouldRequeue", Cause::RankPreemption},
    CodeMeaning{1005, "JobShouldRequeue", Cause::PriorityPreemption},
    CodeMeaning{1008, "ReconnectFailed", Cause::LostContact},
    CodeMeaning{1009, "ClaimDeactivated", Cause::UserVacate},
    CodeMeaning{1009, "ClaimDeactivated", Cause::JobPolicy},
    CodeMeaning{1009, "ClaimDeactivated", Cause::SystemPolicy},
    CodeMeaning{1009, "ClaimDeactivated", Cause::ScheddShutdown},
    CodeMeaning{1010, "StartdVacateCommand", Cause::AdminVacate},
    CodeMeaning{1011, "StartdPreemptExpression", Cause::StartdPreempt},
    CodeMeaning{1012, "StartdException", Cause::StartdShutdown},
    CodeMeaning{1013, "StartdShutdown", Cause::StartdShutdown},
    CodeMeaning{1014, "StartdDraining", Cause::Drain},
    CodeMeaning{1015, "StartdCoalesce", Cause::CondorNow},
    CodeMeaning{1016, "StartdHibernate", Cause::StartdShutdown},
    CodeMeaning{1017, "StartdReleaseCommand", Cause::UserVacate},
    CodeMeaning{1017, "StartdReleaseCommand", Cause::ScheddShutdown},
    CodeMeaning{1018, "StartdPreemptingClaimRank", Cause::RankPreemption},
    CodeMeaning{1019, "StartdPreemptingClaimUserPrio", Cause::RankPreemption},
    CodeMeaning{1019, "StartdPreemptingClaimUserPrio", Cause::PriorityPreemption},
    CodeMeaning{1022, "ScheddVacate", Cause::UserVacate},
    CodeMeaning{1022, "ScheddVacate", Cause::CondorNow},
    CodeMeaning{1023, "JobRemoved", Cause::UserRemove},
};

}  // namespace

std::string_view causeName(Cause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).name; }

std::string_view describe(Cause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).clause; }

bool includes(const Causes& causes, Cause cause) {
  return std::find(causes.begin(), causes.end(), cause) != causes.end();
}

Causes causesOfCode(int number) {
  Causes causes;
  for (const CodeMeaning& meaning : kCodeMeanings) {
    if (meaning.number == number) causes.push_back(meaning.cause);
  }
  return causes;
}

int codeNamed(std::string_view name) {
  if (equalsIgnoreCase(name, "VacateBase")) return code::kJobPolicyVacate;  // the first name of that number
  for (const CodeMeaning& meaning : kCodeMeanings) {
    if (equalsIgnoreCase(meaning.name, name)) return meaning.number;
  }
  return 0;
}

}  // namespace condor_policy::eviction
