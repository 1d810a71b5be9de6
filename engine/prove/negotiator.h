#pragma once

#include "engine/negotiator/read_policy.h"
#include "engine/negotiator/slot_tests.h"

namespace condor_policy::prove {

// A negotiator, with the trees that the matchmaker evaluates for it.
struct Negotiator {
  explicit Negotiator(const pool::Daemon& running)
      : daemon(&running), policy(negotiator::readPolicy(running)), tests(negotiator::slotTests(policy)) {}

  const pool::Daemon* daemon;
  negotiator::Policy policy;
  negotiator::SlotTests tests;
};

}  // namespace condor_policy::prove
