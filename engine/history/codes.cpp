#include "engine/history/codes.h"

#include <array>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr bool kBeforeTheStart = true;

struct CodeName {
  int number;
  std::string_view name;
  bool beforeTheStart = false;
};

// As of 25.13.
constexpr std::array kCodeNames = {
    CodeName{1, "UserRequest"},
    CodeName{2, "GlobusGramError"},
    CodeName{3, "JobPolicy"},
    CodeName{4, "CorruptedCredential"},
    CodeName{5, "JobPolicyUndefined"},
    CodeName{6, "FailedToCreateProcess", kBeforeTheStart},
    CodeName{7, "UnableToOpenOutput", kBeforeTheStart},
    CodeName{8, "UnableToOpenInput", kBeforeTheStart},
    CodeName{9, "UnableToOpenOutputStream"},
    CodeName{10, "UnableToOpenInputStream"},
    CodeName{11, "InvalidTransferAck"},
    CodeName{12, "TransferOutputError"},
    CodeName{13, "TransferInputError", kBeforeTheStart},
    CodeName{14, "IwdError", kBeforeTheStart},
    CodeName{15, "SubmittedOnHold", kBeforeTheStart},
    CodeName{16, "SpoolingInput", kBeforeTheStart},
    CodeName{17, "JobShadowMismatch", kBeforeTheStart},
    CodeName{18, "InvalidTransferGoAhead"},
    CodeName{19, "HookPrepareJobFailure", kBeforeTheStart},
    CodeName{20, "MissedDeferredExecutionTime", kBeforeTheStart},
    CodeName{21, "StartdHeldJob"},
    CodeName{22, "UnableToInitUserLog", kBeforeTheStart},
    CodeName{23, "FailedToAccessUserAccount", kBeforeTheStart},
    CodeName{24, "NoCompatibleShadow", kBeforeTheStart},
    CodeName{25, "InvalidCronSettings", kBeforeTheStart},
    CodeName{26, "SystemPolicy"},
    CodeName{27, "SystemPolicyUndefined"},
    CodeName{28, "GlexecChownSandboxToUser"},
    CodeName{29, "PrivsepChownSandboxToUser"},
    CodeName{30, "GlexecChownSandboxToCondor"},
    CodeName{31, "PrivsepChownSandboxToCondor"},
    CodeName{32, "MaxTransferInputSizeExceeded", kBeforeTheStart},
    CodeName{33, "MaxTransferOutputSizeExceeded"},
    CodeName{34, "JobOutOfResources"},
    CodeName{35, "InvalidDockerImage", kBeforeTheStart},
    CodeName{36, "FailedToCheckpoint"},
    CodeName{37, "EC2UserError"},
    CodeName{38, "EC2InternalError"},
    CodeName{39, "EC2AdminError"},
    CodeName{40, "EC2ConnectionProblem"},
    CodeName{41, "EC2ServerError"},
    CodeName{42, "EC2InstancePotentiallyLostError"},
    CodeName{43, "PreScriptFailed", kBeforeTheStart},
    CodeName{44, "PostScriptFailed"},
    CodeName{45, "SingularityTestFailed", kBeforeTheStart},
    CodeName{46, "JobDurationExceeded"},
    CodeName{47, "JobExecuteExceeded"},
    CodeName{48, "HookShadowPrepareJobFailure", kBeforeTheStart},
    CodeName{49, "CannotSwitchPrimaryGroup", kBeforeTheStart},
    CodeName{1000, "JobPolicyVacate"},
    CodeName{1001, "SystemPolicyVacate"},
    CodeName{1002, "ShadowException"},
    CodeName{1003, "JobNotStarted", kBeforeTheStart},
    CodeName{1004, "UserVacateJob"},
    CodeName{1005, "JobShouldRequeue"},
    CodeName{1006, "FailedToActivateClaim", kBeforeTheStart},
    CodeName{1007, "StarterError"},
    CodeName{1008, "ReconnectFailed"},
    CodeName{1009, "ClaimDeactivated"},
    CodeName{1010, "StartdVacateCommand"},
    CodeName{1011, "StartdPreemptExpression"},
    CodeName{1012, "StartdException"},
    CodeName{1013, "StartdShutdown"},
    CodeName{1014, "StartdDraining"},
    CodeName{1015, "StartdCoalesce"},
    CodeName{1016, "StartdHibernate"},
    CodeName{1017, "StartdReleaseCommand"},
    CodeName{1018, "StartdPreemptingClaimRank"},
    CodeName{1019, "StartdPreemptingClaimUserPrio"},
    CodeName{1020, "VMError"},
    CodeName{1021, "ContainerError"},
    CodeName{1022, "ScheddVacate"},
    CodeName{1023, "JobRemoved"},
    CodeName{1024, "ScratchDirError", kBeforeTheStart},
    CodeName{1025, "SuccessfulCheckpoint"},
    CodeName{1026, "ActivationRefusedBadRequest", kBeforeTheStart},
    CodeName{1027, "ActivationRefusedNoMatch", kBeforeTheStart},
    CodeName{1028, "ActivationRefusedStillCleaning", kBeforeTheStart},
    CodeName{1029, "ActivationRefusedWorklifeExpired", kBeforeTheStart},
    CodeName{1030, "ActivationRefusedPreempted", kBeforeTheStart},
    CodeName{1031, "ActivationRefusedBroken", kBeforeTheStart},
    CodeName{1032, "ActivationRefusedNotIdle", kBeforeTheStart},
    CodeName{1033, "ActivationRefusedUnclaimed", kBeforeTheStart},
    CodeName{1034, "ActivationRefusedClaimNotFound", kBeforeTheStart},
    CodeName{1035, "ActivationRefusedOldClaim", kBeforeTheStart},
    CodeName{1036, "ActivationRefusedUnhealthy", kBeforeTheStart},
    CodeName{1037, "StartdRehoming"},
};

const CodeName* findCode(int number) { return firstWith(kCodeNames, &CodeName::number, number); }

}  // namespace

std::string_view nameOfCode(int number) { return findCode(number) != nullptr ? findCode(number)->name : ""; }

int codeNamed(std::string_view name) {
  if (equalsIgnoreCase(name, "VacateBase")) return code::kJobPolicyVacate;  // the first name of that number
  for (const CodeName& one : kCodeNames) {
    if (equalsIgnoreCase(one.name, name)) return one.number;
  }
  return 0;
}

bool comesBeforeTheStart(int number) {
  return findCode(number) != nullptr && findCode(number)->beforeTheStart;
}

}  // namespace condor_policy::history
