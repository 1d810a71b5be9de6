// When the daemons write each attribute of a slot or a job. This is the one table of it, and
// docs/promises.md says what a proof makes of each kind. Names are matched without regard to case.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

enum class SlotLife : std::uint8_t {
  Custom,      // Only the config or a cron job gives a slot such a name.
  Steady,      // It stays while the slot exists. The config can replace it.
  Probed,      // The same, but the startd withdraws it when a job of its kind fails.
  Measured,    // The startd keeps it up to date, over any value in the config. A claim does not change it.
  OfState,     // The same, but a claim changes it.
  OfClaim,     // Every claimed slot has it, and no other.
  OfClaimant,  // A claimed slot may have it, and no other.
  OfRun,       // Only a slot that has started a job may have it.
  OfPendingClaim,  // Only a slot that another claim waits for has it.
  OfDrain,         // Only a slot that is being drained has it.
  OfParent,        // Only a partitionable slot has it.
  OfChild,         // Only a dynamic slot has it.
  OfHistory,       // It counts a slot's past, so a new dynamic slot lacks it.
  OfCollector,     // It is added on the way to the negotiator, so the startd's own ad lacks it.
  Unlisted,        // It is HTCondor's, and may be written at any time.
};

// `resources` are the site's own machine resources.
SlotLife slotLifeOf(std::string_view name, CondorVersion version,
                    const std::vector<std::string>& resources = {});

// The startd writes it over whatever STARTD_ATTRS gives, in every slot or in a claimed one.
bool isAlwaysWritten(SlotLife life);
bool isWrittenByClaim(SlotLife life);

// A slot that runs a job has these from the startd's own samples, and not from the job.
inline constexpr std::string_view kSampledByStartd = "ImageSize CpusUsage";

// Only the negotiator's copy of a job has these.
inline constexpr std::string_view kAddedToRequests =
    "SubmitterUserPrio SubmittorPrio SubmitterUserResourcesInUse SubmitterGroup SubmitterGroupQuota "
    "SubmitterGroupResourcesInUse SubmitterNegotiatingGroup SubmitterAutoregroup";

enum class JobLife : std::uint8_t {
  Submitted,       // It stays as it came into the queue.
  WrittenAtStart,  // The schedd or the shadow writes it between a match and the start.
  Written,         // A daemon may write it while the job runs or waits.
};

JobLife jobLifeOf(std::string_view name, CondorVersion version,
                  const std::vector<std::string>& resources = {});

}  // namespace condor_policy::facts
