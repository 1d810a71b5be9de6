#include "explain/eviction/cause.h"

#include "engine/source/collections.h"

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

struct CauseCodes {
  StopCause cause;
  std::vector<int> codes;
};

// A code is listed under each cause that it may have.
const std::vector<CauseCodes> kCauseCodes = {
    {StopCause::RankPreemption, {1005, 1018, 1019}},
    {StopCause::PriorityPreemption, {1005, 1019}},
    {StopCause::StartdPreempt, {1011}},
    {StopCause::StartdHold, {21, 34}},
    {StopCause::Drain, {1014}},
    {StopCause::AdminVacate, {1010, 1037}},
    {StopCause::StartdShutdown, {1013, 1016}},
    {StopCause::UserVacate, {1004, 1009, 1017, 1022}},
    {StopCause::CondorNow, {1004, 1015, 1022}},
    {StopCause::JobPolicy, {3, 5, 46, 47, 1000, 1009}},
    {StopCause::SystemPolicy, {26, 27, 1001, 1009}},
    {StopCause::UserHold, {1}},
    {StopCause::UserRemove, {1023}},
    {StopCause::LostContact, {1008, 1012}},
    {StopCause::ScheddShutdown, {1009, 1017}},
};

}  // namespace

std::string_view causeName(StopCause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).name; }

std::string_view describe(StopCause cause) { return kCauseWords.at(static_cast<std::size_t>(cause)).clause; }

Causes causesOfCode(int number) {
  Causes causes;
  for (const auto& [cause, codes] : kCauseCodes) {
    if (hasItem(codes, number)) causes.push_back(cause);
  }
  return causes;
}

}  // namespace condor_policy::eviction
