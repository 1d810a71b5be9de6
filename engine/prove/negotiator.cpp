#include "engine/prove/negotiator.h"

#include <utility>

#include "engine/source/collections.h"

namespace condor_policy::prove {

Negotiator::Negotiator(const pool::Daemon& daemon, negotiator::Policy policy)
    : daemon_(daemon), policy_(std::move(policy)), tests_(negotiator::slotTests(policy_)) {
  if (!hasItem(policy_.unknownKnobs, preemptionSwitch().name())) switch_ = policy_.considerPreemption;
}

solve::PairedAds Negotiator::anyClaim() const {
  solve::Subject slot = solve::anySlot(classad::AdBuilder().setString("State", "Claimed").build());
  slot.name = "claimed slot";
  slot.lacking = solve::Lacking::Anything;
  return {
      std::move(slot),
      solve::anyJob(),
      {.version = daemon_.version(), .userMaps = daemon_.knob("NEGOTIATOR_CLASSAD_USER_MAP_NAMES").list()}};
}

const solve::Answer& Negotiator::requirementsCanHold() const {
  if (!requirementsCanHold_) {
    // Releases with no built-in value took one from the shipped example file, which we may not have been
    // given.
    const bool isUnstated = !requirements().expansion().setting.defined();
    requirementsCanHold_ =
        isUnstated ? solve::Answer() : solve::canBeTrue(tests_.preemptionRequirements, anyClaim());
  }
  return *requirementsCanHold_;
}

}  // namespace condor_policy::prove
