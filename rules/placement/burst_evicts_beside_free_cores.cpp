#include "engine/negotiator/ads.h"
#include "engine/simulate/simulation.h"
#include "engine/source/parallel.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// One cycle for two like jobs, with a full machine and an empty one. Nothing unless the first job takes the
// empty machine, and the second evicts although it would fit there too.
std::optional<std::string> showBurst(const lint::RuleContext& context, const prove::Contest& contest) {
  const prove::SampleSlot& sample = *contest.sample;
  simulate::Snapshot snapshot{.slots = contest.fullMachine({}),
                              .priorities = contest.priorities,
                              .now = startd::kDefaultNow + contest.age};
  const classad::Ad empty = onAnotherMachine(contest.idle, sample);
  snapshot.slots.push_back(empty);
  const std::optional<prove::Occupied> first = sample.occupy(empty, contest.waiting);
  if (!first || !first->parent || !sample.occupy(*first->parent, contest.waiting)) return std::nullopt;
  const classad::Ad job = contest.waiting.with("JobStatus", classad::Value::integer(1));
  for (const std::int64_t proc : {0, 1})
    snapshot.jobs.push_back(job.with("ProcId", classad::Value::integer(proc)));

  const Result<simulate::Simulation> cycle = simulate::run(context.pool(), snapshot);
  if (!cycle || cycle->matches.size() != 2 || cycle->evictions.empty()) return std::nullopt;
  const negotiator::Match& taken = cycle->matches.front();
  if (taken.kind != negotiator::MatchKind::Idle || taken.uncertain || cycle->matches.back().uncertain)
    return std::nullopt;
  return cat(
      "of two like jobs in one cycle, the first takes ", taken.slot, " and leaves ",
      counted(static_cast<std::size_t>(negotiator::integerIn(*first->parent, "Cpus").value_or(0)), "core"),
      " free there; then ", contest.describe());
}

void checkBurstEvicts(lint::RuleContext& context, const pool::Daemon& negotiator) {
  // The simulation is of the pool's first negotiator.
  if (&negotiator != &context.pool().daemonOrDefaults(pool::DaemonKind::Negotiator)) return;
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  if (manager.policy().depthFirst) return;
  std::set<std::pair<negotiator::MatchKind, std::string>> tried;
  std::vector<const prove::Contest*> contests;
  for (const prove::Contest* contest : contestsUnder(context, negotiator)) {
    const prove::SampleSlot& sample = *contest->sample;
    if (!contest->cause().isWritten() || contest->isParallel || !sample.isPartitionable() ||
        sample.kind().hasConsumptionPolicy || !sample.plan().known())
      continue;
    if (tried.emplace(contest->how, sample.fingerprint()).second && isShortRetirement(sample.retirement()))
      contests.push_back(contest);
  }
  std::vector<std::optional<std::string>> examples(contests.size());
  const std::size_t first = findFirstTask(contests.size(), [&](std::size_t index) {
    examples[index] = showBurst(context, *contests[index]);
    return examples[index].has_value();
  });
  if (first == contests.size()) return;
  const prove::Contest* const contest = contests[first];
  const pool::Knob& depthFirst = negotiator.knob("NEGOTIATOR_DEPTH_FIRST");
  context.add({
      .message = "a burst of jobs evicts running ones beside free cores: a partitionable slot is matched "
                 "only once in a cycle",
      .primary = contest->cause().valueSpan(),
      .evidence = {*examples[first]},
      .fix = lint::Fix::advice(cat("set NEGOTIATOR_DEPTH_FIRST = True", onHost(context, negotiator))),
      .restsOn = {&contest->cause(), &depthFirst, &manager.preemptionSwitch(),
                  &contest->sample->knob("MaxJobRetirementTime")},
  });
}

}  // namespace

extern const lint::Rule kBurstEvictsBesideFreeCores{
    .name = "burst-evicts-beside-free-cores",
    .group = &lint::kPlacement,
    .severity = Severity::Note,
    .summary =
        "Several jobs that arrive together evict others, although a partitionable slot has room for them.",
    .why =
        R"(The negotiator gives each partitionable slot to one job in a cycle, and leaves the rest of it to the schedd.
For the next job in the same cycle that slot is gone, so the job takes a busy slot if it may preempt there. No order of
slots helps, since the idle one is no longer among them.

With NEGOTIATOR_DEPTH_FIRST the negotiator counts on the schedd to fill the slot with like jobs, and does not match
those. With a consumption policy it carves the slot itself, for one job after another.)",
    .exceptions =
        R"(It is silent if the negotiator cannot preempt, if jobs have an hour or more of retirement, or if even
a single job evicts, which busy-slot-outranks-idle reports.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)
# host: worker
use ROLE : Execute
RANK = (Owner == "alice")
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)
NEGOTIATOR_DEPTH_FIRST = True
# host: worker
use ROLE : Execute
RANK = (Owner == "alice")
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `negotiate`",
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkBurstEvicts,
};

}  // namespace condor_policy::rules
