#include "engine/simulate/timing.h"

#include <algorithm>
#include <string_view>

namespace condor_policy::simulate {
namespace {

// `fallback` is the one in the daemon's code.
std::int64_t secondsIn(const pool::Daemon& daemon, std::string_view knob, std::int64_t fallback) {
  return std::clamp<std::int64_t>(daemon.knob(knob).integer().value_or(fallback), 0, INT32_MAX);
}

std::optional<std::int64_t> unlessZero(std::int64_t seconds) {
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

}  // namespace

Timing readTiming(const pool::Pool& pool, const Habits& habits) {
  const pool::Daemon& negotiator = pool.daemonOrDefaults(pool::DaemonKind::Negotiator);
  const pool::Daemon& schedd = pool.daemonOrDefaults(pool::DaemonKind::Schedd);
  const std::vector<const pool::Daemon*> defrags = pool.daemons(pool::DaemonKind::Defrag);
  const std::int64_t cycleDelay =
      std::max({std::int64_t{1}, secondsIn(negotiator, "NEGOTIATOR_CYCLE_DELAY", 20),
                secondsIn(negotiator, "NEGOTIATOR_MIN_INTERVAL", 0)});
  const std::int64_t scheddDelay = secondsIn(schedd, "SCHEDD_MIN_INTERVAL", 5);
  return {
      .habits = habits,
      .cycleDelay = cycleDelay,
      .cycleInterval = std::max(cycleDelay, secondsIn(negotiator, "NEGOTIATOR_INTERVAL", 60)),
      .scheddDelay = scheddDelay,
      .scheddInterval = std::max({std::int64_t{1}, scheddDelay, secondsIn(schedd, "SCHEDD_INTERVAL", 300)}),
      .scheddAsksForCycles = schedd.knob("SCHEDD_SEND_RESCHEDULE").boolean().value_or(true),
      .claimTimeout = unlessZero(secondsIn(schedd, "REQUEST_CLAIM_TIMEOUT", 1800)),
      .unusedClaimTimeout = unlessZero(secondsIn(schedd, "UNUSED_CLAIM_TIMEOUT", 600)),
      .periodicInterval = unlessZero(secondsIn(schedd, "PERIODIC_EXPR_INTERVAL", 60)),
      .periodic = schedd::PeriodicPolicy(schedd),
      .defrag = defrags.empty() ? std::nullopt : readDefragPolicy(*defrags.front())};
}

}  // namespace condor_policy::simulate
