// A negotiator, with the trees that the matchmaker evaluates for it.
#pragma once

#include <optional>

#include "engine/negotiator/read_policy.h"
#include "engine/negotiator/slot_tests.h"
#include "engine/solve/solve.h"

namespace condor_policy::prove {

class Negotiator {
 public:
  explicit Negotiator(const pool::Daemon& daemon) : Negotiator(daemon, negotiator::readPolicy(daemon)) {}
  // To ask "what if".
  Negotiator(const pool::Daemon& daemon, negotiator::Policy policy);

  const pool::Daemon& daemon() const { return daemon_; }
  const negotiator::Policy& policy() const { return policy_; }
  const negotiator::SlotTests& tests() const { return tests_; }
  // No host that was given runs it, and an execute host's own files stand in for its config.
  bool isAssumed() const { return daemon_.presence() == pool::Presence::Absent; }

  const pool::Knob& preemptionSwitch() const { return daemon_.knob("NEGOTIATOR_CONSIDER_PREEMPTION"); }
  const pool::Knob& requirements() const { return daemon_.knob("PREEMPTION_REQUIREMENTS"); }
  const pool::Knob& preJobRank() const { return daemon_.knob("NEGOTIATOR_PRE_JOB_RANK"); }
  // Neither holds if the switch is unknown.
  bool preemptionIsOn() const { return switch_ == true; }
  bool preemptionIsOff() const { return switch_ == false; }

  // Any claimed slot, and any job that wants it.
  solve::PairedAds anyClaim() const;
  // Whether PREEMPTION_REQUIREMENTS can be true there.
  const solve::Answer& requirementsCanHold() const;

 private:
  const pool::Daemon& daemon_;
  negotiator::Policy policy_;
  negotiator::SlotTests tests_;
  std::optional<bool> switch_;
  mutable std::optional<solve::Answer> requirementsCanHold_;
};

}  // namespace condor_policy::prove
