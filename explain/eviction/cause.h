#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace condor_policy::eviction {

enum class Cause : std::uint8_t {
  RankPreemption,
  PriorityPreemption,
  StartdPreempt,
  StartdHold,
  Drain,
  AdminVacate,
  StartdShutdown,
  UserVacate,
  CondorNow,
  JobPolicy,
  SystemPolicy,
  UserHold,
  UserRemove,
  LostContact,
  ScheddShutdown,
};

using Causes = std::vector<Cause>;

// "rank-preemption".
std::string_view causeName(Cause cause);
// A clause for a list of possibilities: "the machine preferred another job (its RANK setting)".
std::string_view describe(Cause cause);

bool includes(const Causes& causes, Cause cause);
// The negotiator gave the slot to another job.
inline bool isPreemption(Cause cause) {
  return cause == Cause::RankPreemption || cause == Cause::PriorityPreemption;
}

// HTCondor's codes for holds and evictions.
namespace code {
inline constexpr int kUserRequest = 1;
inline constexpr int kJobPolicy = 3;
inline constexpr int kJobPolicyUndefined = 5;
inline constexpr int kStartdHeldJob = 21;
inline constexpr int kSystemPolicy = 26;
inline constexpr int kSystemPolicyUndefined = 27;
inline constexpr int kOutOfResources = 34;
inline constexpr int kJobDurationExceeded = 46;
inline constexpr int kJobExecuteExceeded = 47;
inline constexpr int kJobPolicyVacate = 1000;
inline constexpr int kUnspecified = 1005;
inline constexpr int kClaimDeactivated = 1009;
inline constexpr int kClaimReleased = 1017;
inline constexpr int kPriorityUser = 1019;
inline constexpr int kScheddVacate = 1022;
inline constexpr int kJobRemoved = 1023;
inline constexpr int kCheckpointed = 1025;
}  // namespace code

// The causes for which HTCondor writes a code. None if it stands for a failure, not an eviction.
Causes causesOfCode(int number);
// The code that NumVacatesByReason counts under a name; 0 if it has no causes.
int codeNamed(std::string_view name);

}  // namespace condor_policy::eviction
