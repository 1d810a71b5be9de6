#include "engine/simulate/defrag.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <tuple>

#include "engine/negotiator/ads.h"
#include "engine/source/chance.h"

namespace condor_policy::simulate {
namespace {

constexpr std::int64_t kSecondsInAnHour = 3600;
constexpr std::int64_t kHoursInADay = 24;

std::int64_t machinesDue(const DefragPolicy& policy, bool isFirstPoll, std::int64_t now) {
  const auto hasBegun = [&](std::int64_t period) {
    return !isFirstPoll && now / period != (now - policy.interval) / period;
  };
  return policy.eachPoll + (hasBegun(kSecondsInAnHour) ? policy.eachHour : 0) +
         (hasBegun(kHoursInADay * kSecondsInAnHour) ? policy.eachDay : 0);
}

bool hasReached(const std::set<std::string>& machines, std::int64_t limit) {
  return limit >= 0 && static_cast<std::int64_t>(machines.size()) >= limit;
}

}  // namespace

std::optional<DefragPolicy> readDefragPolicy(const pool::Daemon& defrag) {
  const std::int64_t interval = defrag.knob("DEFRAG_INTERVAL").integer().value_or(0);
  const double perHour = std::min(defrag.knob("DEFRAG_DRAINING_MACHINES_PER_HOUR").number().value_or(0), 1e9);
  // With polls more than an hour apart, the daemon takes the rate to be 0.
  if (interval <= 0 || interval > kSecondsInAnHour || !(perHour > 0)) return std::nullopt;

  // So that a rate which is a whole number but for rounding counts as one.
  constexpr double kSlack = 1e-5;
  const double pollsPerHour = static_cast<double>(kSecondsInAnHour) / static_cast<double>(interval);
  const double eachPoll = std::floor(perHour / pollsPerHour + kSlack);
  const double restPerHour = perHour - eachPoll * pollsPerHour;
  const double eachHour = std::max(0.0, std::floor(restPerHour + kSlack));
  const double eachDay = std::max(0.0, std::round((restPerHour - eachHour) * kHoursInADay));
  const std::string& schedule = defrag.knob("DEFRAG_DRAINING_SCHEDULE").text();
  const classad::Expr& start = defrag.knob("DEFRAG_DRAINING_START_EXPR").expr();
  return DefragPolicy{.interval = interval,
                      .eachPoll = static_cast<std::int64_t>(eachPoll),
                      .eachHour = static_cast<std::int64_t>(eachHour),
                      .eachDay = static_cast<std::int64_t>(eachDay),
                      .mostDraining = defrag.knob("DEFRAG_MAX_CONCURRENT_DRAINING").integer().value_or(-1),
                      .mostWhole = defrag.knob("DEFRAG_MAX_WHOLE_MACHINES").integer().value_or(-1),
                      .requirements = defrag.knob("DEFRAG_REQUIREMENTS").expr(),
                      .isWhole = defrag.knob("DEFRAG_WHOLE_MACHINE_EXPR").expr(),
                      .cancels = defrag.knob("DEFRAG_CANCEL_REQUIREMENTS").expr(),
                      .rank = defrag.knob("DEFRAG_RANK").expr(),
                      .start = start ? start : classad::Expr::literal(classad::Value::boolean(false)),
                      .schedule = equalsIgnoreCase(schedule, "fast")    ? DrainSchedule::Fast
                                  : equalsIgnoreCase(schedule, "quick") ? DrainSchedule::Quick
                                                                        : DrainSchedule::Graceful};
}

DefragOrders pollDefrag(const DefragPolicy& policy, const std::vector<classad::Ad>& slots,
                        const std::function<classad::Ad(std::size_t)>& withCosts, bool isFirstPoll,
                        const classad::Context& context, std::uint64_t seed) {
  const auto holds = [&context](const classad::Expr& test, const classad::Ad& slot) {
    return test && classad::evaluate(test, slot, nullptr, context).isTrue();
  };
  DefragOrders orders;
  std::set<std::string> draining;
  std::set<std::string> whole;
  std::set<std::string> cancelled;
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const classad::Ad& slot = slots[at];
    if (negotiator::isTrueIn(slot, "Offline")) continue;
    const std::string machine = negotiator::machineOf(slot);
    if (holds(policy.isWhole, slot)) whole.insert(machine);
    if (!negotiator::isTrueIn(slot, "Draining")) {
      others.push_back(at);
      continue;
    }
    draining.insert(machine);
    if (holds(policy.cancels, slot) && cancelled.insert(machine).second) orders.cancel.push_back(at);
  }
  // The limits are tested once, so one poll may go past them.
  const std::int64_t now = context.now.value_or(0);
  const std::int64_t due = machinesDue(policy, isFirstPoll, now);
  if (due == 0 || hasReached(draining, policy.mostDraining) || hasReached(whole, policy.mostWhole))
    return orders;

  std::vector<std::tuple<double, std::uint64_t, std::size_t>> bestFirst;
  for (const std::size_t at : others) {
    if (whole.contains(negotiator::machineOf(slots[at]))) continue;
    const classad::Ad slot = withCosts(at);
    if (policy.requirements && !holds(policy.requirements, slot)) continue;
    const double rank =
        policy.rank ? classad::evaluate(policy.rank, {}, &slot, context).toNumber().value_or(0) : 0;
    bestFirst.emplace_back(std::isnan(rank) ? 0 : -rank, drawFor(drawFor(seed, now), at), at);
  }
  std::ranges::sort(bestFirst);
  for (const auto& [rank, luck, at] : bestFirst) {
    if (static_cast<std::int64_t>(orders.drain.size()) == due) break;
    if (draining.insert(negotiator::machineOf(slots[at])).second) orders.drain.push_back(at);
  }
  return orders;
}

}  // namespace condor_policy::simulate
