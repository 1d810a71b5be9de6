#pragma once

#include <string_view>

// HTCondor's codes for holds (below 1000) and for other ends of a run.
namespace condor_policy::history {

namespace code {
inline constexpr int kUserRequest = 1;
inline constexpr int kJobPolicy = 3;
inline constexpr int kJobPolicyUndefined = 5;
inline constexpr int kTransferOutput = 12;
inline constexpr int kTransferInput = 13;
inline constexpr int kSubmittedOnHold = 15;
inline constexpr int kSpoolingInput = 16;
inline constexpr int kStartdHeldJob = 21;
inline constexpr int kSystemPolicy = 26;
inline constexpr int kSystemPolicyUndefined = 27;
inline constexpr int kOutOfResources = 34;
inline constexpr int kJobDurationExceeded = 46;
inline constexpr int kJobExecuteExceeded = 47;
inline constexpr int kJobPolicyVacate = 1000;
inline constexpr int kShadowException = 1002;
inline constexpr int kUserVacate = 1004;
inline constexpr int kUnspecified = 1005;
inline constexpr int kStarterError = 1007;
inline constexpr int kClaimDeactivated = 1009;
inline constexpr int kStartdException = 1012;
inline constexpr int kHibernate = 1016;
inline constexpr int kPriorityUser = 1019;
inline constexpr int kScheddVacate = 1022;
inline constexpr int kJobRemoved = 1023;
inline constexpr int kCheckpointed = 1025;
inline constexpr int kRehoming = 1037;

// Subcodes of kOutOfResources.
inline constexpr int kMemory = 102;
inline constexpr int kDisk = 104;
}  // namespace code

// The name under which NumVacatesByReason and NumHoldsByReason count a code; "" for one that we do not know.
std::string_view nameOfCode(int number);
// 0 for a name that we do not know.
int codeNamed(std::string_view name);
// The job's program had not begun, so NumJobStarts does not count the attempt.
bool comesBeforeTheStart(int number);
// The hold is one that condor_submit itself asks for.
inline bool isPartOfSubmitting(int number) {
  return number == code::kSubmittedOnHold || number == code::kSpoolingInput;
}
inline bool isOfUndefinedPolicy(int number) {
  return number == code::kJobPolicyUndefined || number == code::kSystemPolicyUndefined;
}

}  // namespace condor_policy::history
