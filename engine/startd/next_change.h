// When a policy may next change its value, so that time can jump there.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "engine/classad/evaluate.h"

namespace condor_policy::startd {

struct TimedPolicy {
  std::span<const classad::Expr> tests;
  // MY and TARGET as they are now. The latter may be null.
  const classad::Ad& my;
  const classad::Ad* target = nullptr;
  // For a slot, whose timers and clock run: its ad at a later time. Otherwise only time() moves.
  std::function<classad::Ad(const classad::Context&)> slotAt = {};
};

// The first second after `context.now`, and no later than `horizon`, at which one of the tests may have
// another value. It can be too early, but is not too late as long as the two sides of a comparison cross only
// once. With %, formatTime() and the like of a moving value they need not, and the answer is the next second.
std::optional<std::int64_t> nextChange(const TimedPolicy& policy, const classad::Context& context,
                                       std::int64_t horizon);

// The attributes that advance() changes in any slot, and in one with a job.
std::span<const classad::Name> slotClocks();
std::span<const classad::Name> jobTimers();

}  // namespace condor_policy::startd
