#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/negotiator/matchmaker.h"

namespace condor_policy::negotiator {

// What lasts from cycle to cycle: the accounts, the slots as the collector has them, and what is known of
// which jobs they match. A cycle then costs only as much as has changed.
//
//   negotiator.reopen(now);
//   negotiator.advertise(changedSlot);
//   Negotiation(negotiator, submitters, options).run();
class NegotiatorState {
 public:
  // Of equal slots the first given wins, or with a seed any one, the same in each cycle.
  NegotiatorState(const Policy& policy, const std::vector<classad::Ad>& slots, Priorities priorities,
                  const classad::Context& context, std::optional<std::uint64_t> seed = {})
      : policy_(policy),
        context_(context),
        priorities_(std::move(priorities)),
        accountant_(policy, priorities_),
        matchmaker_(policy, slots, accountant_, context, seed) {}

  // Before each cycle but the first. The usage that the last one left has gone on until now. Its matches are
  // then forgotten, since the slots show those that became claims.
  void reopen(std::int64_t now) {
    accountant_.age(now - *std::exchange(context_.now, now));
    accountant_.forgetMatches();
    matchmaker_.reopen(now);
  }
  // A new slot, or a new ad for one of that name.
  void advertise(const classad::Ad& slot) { matchmaker_.advertise(slot); }
  void invalidate(const std::string& slot) { matchmaker_.invalidate(slot); }

  const Policy& policy() const { return policy_; }
  const classad::Context& context() const { return context_; }
  Accountant& accountant() { return accountant_; }
  Matchmaker& matchmaker() { return matchmaker_; }

 private:
  const Policy& policy_;
  classad::Context context_;
  Priorities priorities_;
  Accountant accountant_;
  Matchmaker matchmaker_;
};

}  // namespace condor_policy::negotiator
