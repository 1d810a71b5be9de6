#include "engine/negotiator/ads.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// The contest's waiting job at twice its size, on a machine full of jobs that it could evict one by one.
std::optional<std::string> showLargeJobWaiting(const prove::Contest& contest) {
  const std::vector<classad::Ad> slots = contest.fullMachine({.jobs = 2});
  if (slots.empty()) return std::nullopt;
  const std::int64_t each = negotiator::integerIn(slots.front(), "Cpus").value_or(1);
  prove::Contest large = contest;
  large.waiting = contest.waiting.with("RequestCpus", classad::Value::integer(2 * each));
  const negotiator::Choice asItIs = large.choose(slots);
  if (asItIs.uncertain || asItIs.winner() != nullptr) return std::nullopt;

  large.policy.pslotPreemption = true;
  if (large.policy.comparesPriorities() && !large.isByRank()) {
    // Older negotiators show PREEMPTION_REQUIREMENTS the parent here, so it may need a form of its own.
    large.policy.pslotPreemptionRequirements = classad::Expr::literal(classad::Value::boolean(true));
  }
  if (!prove::evicts(large.choose(slots))) return std::nullopt;
  return cat(contest.describe(), ". If it asks for ", 2 * each, " cores and the machine is full of ", each,
             "-core jobs, it evicts none and stays idle");
}

void checkPslotPreemption(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  if (manager.policy().pslotPreemption) return;
  const pool::Knob& allowed = negotiator.knob("ALLOW_PSLOT_PREEMPTION");
  for (const prove::Contest* contest : contestsUnder(context, negotiator)) {
    if (!contest->cause().isWritten() || !contest->sample->isPartitionable() ||
        !contest->sample->plan().known())
      continue;
    // The knob would not help: parallel-pslot-preemption says so.
    if (contest->isParallel && scheddVersion(context, *contest) < kParallelJobsMergeSlots) continue;
    const std::optional<std::string> example = showLargeJobWaiting(*contest);
    if (!example) continue;

    lint::Finding finding{
        .message =
            "a job that needs the room of several running jobs can evict none of them: "
            "ALLOW_PSLOT_PREEMPTION is off",
        .primary = contest->isByRank() ? allowed.valueSpan() : writtenPlace(allowed, contest->cause()),
        .knob = allowed.name(),
        .evidence = {*example},
        .fix = assign(negotiator, allowed, "True",
                      cat("set ALLOW_PSLOT_PREEMPTION = True", onHost(context, negotiator),
                          ", so that the negotiator may join dynamic slots")),
        .restsOn = {&allowed, &contest->cause(), &manager.preemptionSwitch()},
        .isAboutMissing = allowed.isDefault(),
    };
    if (finding.primary != contest->cause().valueSpan()) finding.related.push_back(contest->causeNote());
    context.add(std::move(finding));
    return;
  }
}

}  // namespace

extern const lint::Rule kPslotPreemptionDisabled{
    .name = "pslot-preemption-disabled",
    .group = &lint::kPreemption,
    .summary = "On partitionable slots, preemption works only for jobs that fit in one victim's slot.",
    .why = R"(The negotiator matches dynamic slots one at a time. A job that is larger than each of them
preempts nothing, however much RANK or PREEMPTION_REQUIREMENTS favours it, so large jobs starve behind
small ones.

ALLOW_PSLOT_PREEMPTION lets the negotiator join several dynamic slots. Only the negotiator reads it:
setting it on a worker does nothing.)",
    .exceptions = R"(Suppress it if all jobs are the same size. For parallel jobs the knob is not enough:
see `parallel-pslot-preemption`.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .good = R"(# host: cm
use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
ALLOW_PSLOT_PREEMPTION = True
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `pslotMultiMatch`",
    .since = CondorVersion{8, 2},
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkPslotPreemption,
};

}  // namespace condor_policy::rules
