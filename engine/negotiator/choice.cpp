#include "engine/negotiator/choice.h"

#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/matchmaker.h"

namespace condor_policy::negotiator {
namespace {

bool bearsOnOneChoice(const std::string& knob) {
  return knob == "NEGOTIATOR_CONSIDER_PREEMPTION" || knob == "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION" ||
         knob == "ALLOW_PSLOT_PREEMPTION";
}

}  // namespace

std::string_view stopName(Stop stop) {
  switch (stop) {
    case Stop::None: break;
    case Stop::SlotConstraint: return "slot-constraint";
    case Stop::RolledUp: return "rolled-up";
    case Stop::OtherSchedd: return "other-schedd";
    case Stop::Consumption: return "consumption-policy";
    case Stop::JobRequirements: return "job-requirements";
    case Stop::SlotRequirements: return "slot-requirements";
    case Stop::Taken: return "taken";
    case Stop::PreemptionOff: return "preemption-off";
    case Stop::Retirement: return "retirement";
    case Stop::Rival: return "not-a-rival";
    case Stop::PreemptionRequirements: return "preemption-requirements";
    case Stop::LowerRank: return "lower-rank";
    case Stop::Share: return "share";
    case Stop::ConcurrencyLimit: return "concurrency-limit";
  }
  return "none";
}

std::optional<Key> decidingKey(const SortKeys& a, const SortKeys& b) {
  for (const Key key : {kPreJobRank, kJobRank, kPostJobRank, kKind, kPreemptionRank}) {
    if (a.values[key] != b.values[key] || a.unknown[key] || b.unknown[key]) return key;
  }
  return std::nullopt;
}

Choice chooseSlot(const Policy& policy, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                  const Priorities& priorities, std::optional<std::int64_t> now) {
  Matchmaker matchmaker(policy, slots, priorities, {.now = now, .version = policy.version});
  matchmaker.divideQuotas();
  const AccountId account = matchmaker.accountant().accountOf(submitterOf(job));
  Choice choice = matchmaker.choice(matchmaker.review(job, account, true), true);
  choice.uncertain |= std::ranges::any_of(policy.unknownKnobs, bearsOnOneChoice);
  return choice;
}

}  // namespace condor_policy::negotiator
