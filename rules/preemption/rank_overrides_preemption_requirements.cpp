#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

bool forbidsPreemption(const prove::Negotiator& manager) {
  const pool::Knob& requirements = manager.requirements();
  return requirements.isWritten() && manager.requirementsCanHold().impossible() &&
         solve::alwaysFalse(requirements.expr(), manager.anyClaim());
}

void checkRankOverrides(lint::RuleContext& context, const prove::Contest& contest) {
  const prove::Negotiator& manager = *contest.negotiator;
  if (!contest.isByRank() || manager.isAssumed() || !forbidsPreemption(manager)) return;
  if (!isShortRetirement(contest.sample->retirement())) return;
  const pool::Knob& rank = contest.cause();
  const pool::Knob& requirements = manager.requirements();
  context.add({
      .message =
          "running jobs are evicted for jobs that RANK prefers, although PREEMPTION_REQUIREMENTS is false",
      .primary = rank.valueSpan(),
      .related = {{requirements.valueSpan(),
                   "the negotiator does not consult this when RANK prefers the new job"}},
      .evidence = {contest.describe()},
      .fix = assign(manager.daemon(), manager.preemptionSwitch(), "False",
                    cat("set NEGOTIATOR_CONSIDER_PREEMPTION = False", onHost(context, manager.daemon()),
                        "; RANK then only steers where jobs start")),
      .restsOn = {&rank, &requirements, &manager.preemptionSwitch(),
                  &contest.sample->knob("MaxJobRetirementTime")},
  });
}

}  // namespace

extern const lint::Rule kRankOverridesPreemptionRequirements{
    .name = "rank-overrides-preemption-requirements",
    .group = &lint::kPreemption,
    .summary = "A worker's RANK evicts jobs in a pool whose PREEMPTION_REQUIREMENTS is false.",
    .why = R"(PREEMPTION_REQUIREMENTS governs only preemption by user priority. A job that a slot's RANK
puts strictly above the running one takes the slot without that test, and PREEMPT plays no part either.

There are three ways out. `NEGOTIATOR_CONSIDER_PREEMPTION = False` on the central manager ends all
preemption by the negotiator, and RANK still steers placement. A long MaxJobRetirementTime protects each
job for that long. Or drop RANK, and steer with NEGOTIATOR_PRE_JOB_RANK.)",
    .exceptions = R"(It is silent if RANK is the same for all jobs that the slot takes, or if jobs have an
hour or more of retirement. Suppress it where a machine's owners are meant to evict its guests.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = False
# host: worker
use ROLE : Execute
RANK = (Owner == "alice")
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_CONSIDER_PREEMPTION = False
# host: worker
use ROLE : Execute
RANK = (Owner == "alice")
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm`",
    .needs = pool::DaemonKind::Negotiator,
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<Contests, checkRankOverrides>,
};

}  // namespace condor_policy::rules
