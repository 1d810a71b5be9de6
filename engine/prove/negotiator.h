#pragma once

#include "engine/match/read_policy.h"
#include "engine/match/slot_tests.h"

namespace condor_policy::prove {

// A negotiator, with the trees that the matchmaker evaluates for it.
struct Negotiator {
  explicit Negotiator(const pool::Daemon& running)
      : daemon(&running), policy(match::readPolicy(running)), tests(match::slotTests(policy)) {}

  const pool::Daemon* daemon;
  match::Policy policy;
  match::SlotTests tests;
};

}  // namespace condor_policy::prove
