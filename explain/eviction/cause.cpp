#include "explain/eviction/cause.h"

#include <algorithm>
#include <array>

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
    CauseWords{"system-policy", "a rule of the submit host (SYSTEM_PERIODIC_...) became true"},
    CauseWords{"user-hold", "someone ran condor_hold"},
    CauseWords{"user-remove", "someone ran condor_rm"},
    CauseWords{"lost-contact", "the submit host lost contact with the job"},
    CauseWords{"schedd-shutdown", "HTCondor was shut down on the submit host"},
};

struct CodeMeaning {
  int number;
  StopCause cause;
};

// A code is listed once for each cause that it may have.
constexpr std::array kCodeMeanings = {
    CodeMeaning{1, StopCause::UserHold},
    CodeMeaning{3, StopCause::JobPolicy},
    CodeMeaning{5, StopCause::JobPolicy},
    CodeMeaning{21, StopCause::StartdHold},
    CodeMeaning{26, StopCause::SystemPolicy},
    CodeMeaning{27, StopCause::SystemPolicy},
    CodeMeaning{34, StopCause::StartdHold},
    CodeMeaning{46, StopCause::JobPolicy},
    CodeMeaning{47, StopCause::JobPolicy},
    CodeMeaning{1000, StopCause::JobPolicy},
    CodeMeaning{1001, StopCause::SystemPolicy},
    CodeMeaning{1004, StopCause::UserVacate},
    CodeMeaning{1004, StopCause::CondorNow},
    CodeMeaning{1005, StopCause::RankPreemption},
    CodeMeaning{1005, StopCause::PriorityPreemption},
    CodeMeaning{1008, StopCause::LostContact},
    CodeMeaning{1009, StopCause::UserVacate},
    CodeMeaning{1009, StopCause::JobPolicy},
    CodeMeaning{1009, StopCause::SystemPolicy},
    CodeMeaning{1009, StopCause::ScheddShutdown},
    CodeMeaning{1010, StopCause::AdminVacate},
    CodeMeaning{1011, StopCause::StartdPreempt},
    CodeMeaning{1012, StopCause::LostContact},
    CodeMeaning{1013, StopCause::StartdShutdown},
    CodeMeaning{1014, StopCause::Drain},
    CodeMeaning{1015, StopCause::CondorNow},
    CodeMeaning{1016, StopCause::StartdShutdown},
    CodeMeaning{1017, StopCause::UserVacate},
    CodeMeaning{1017, StopCause::ScheddShutdown},
    CodeMeaning{1018, StopCause::RankPreemption},
    CodeMeaning{1019, StopCause::RankPreemption},
    CodeMeaning{1019, StopCause::PriorityPreemption},
    CodeMeaning{1022, StopCause::UserVacate},
    CodeMeaning{1022, StopCause::CondorNow},
    CodeMeaning{1023, StopCause::UserRemove},
    CodeMeaning{1037, StopCause::AdminVacate},
};

}  // namespace

std::string_view causeName(StopCause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).name; }

std::string_view describe(StopCause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).clause; }

bool includes(const Causes& causes, StopCause cause) {
  return std::find(causes.begin(), causes.end(), cause) != causes.end();
}

Causes causesOfCode(int number) {
  Causes causes;
  for (const CodeMeaning& meaning : kCodeMeanings) {
    if (meaning.number == number) causes.push_back(meaning.cause);
  }
  return causes;
}

}  // namespace condor_policy::eviction
