// condor_defrag: which machines it drains, and which drains it cancels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/pool/host.h"

namespace condor_policy::simulate {

enum class DrainSchedule : std::uint8_t {
  Graceful,  // Jobs get their retirement, and time to vacate.
  Quick,     // They get only the latter.
  Fast,
};

struct DefragPolicy {
  std::int64_t interval = 0;
  // The rate is met by so many at each poll, and so many more at the first of each hour and of each day.
  std::int64_t eachPoll = 0;
  std::int64_t eachHour = 0;
  std::int64_t eachDay = 0;
  // Negative for no limit.
  std::int64_t mostDraining = -1;
  std::int64_t mostWhole = -1;
  classad::Expr requirements;
  classad::Expr isWhole;
  classad::Expr cancels;
  classad::Expr rank;
  // START while a machine drains.
  classad::Expr start;
  DrainSchedule schedule = DrainSchedule::Graceful;
};

// Nothing if it would never drain a machine.
std::optional<DefragPolicy> readDefragPolicy(const pool::Daemon& defrag);

// Indexes into the slots, one for each machine.
struct DefragOrders {
  std::vector<std::size_t> cancel;
  std::vector<std::size_t> drain;
};

// One poll of the pool's partitionable slots. `withCosts` gives a slot's ad with the startd's estimates of
// what draining would cost, and is asked only for candidates.
DefragOrders pollDefrag(const DefragPolicy& policy, const std::vector<classad::Ad>& slots,
                        const std::function<classad::Ad(std::size_t)>& withCosts, bool isFirstPoll,
                        const classad::Context& context, std::uint64_t seed);

}  // namespace condor_policy::simulate
