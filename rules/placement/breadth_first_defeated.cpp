#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "rules/placement/two_machines.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

bool rankReads(const pool::Knob& rank, std::string_view attribute) {
  if (!rank.isWritten() || !rank.isSet()) return false;
  const std::vector<std::string> names = classad::referencedNames(rank.expr());
  return NameSet(names.begin(), names.end()).contains(attribute);
}

// Leftovers that are turned off, other than for the sake of a consumption policy.
const pool::Knob* findLeftoversOff(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const pool::Knob* found = nullptr;
  for (const pool::DaemonKind reader : {pool::DaemonKind::Schedd, pool::DaemonKind::Startd}) {
    for (const pool::Daemon* daemon : context.pool().daemonsWith(negotiator.host(), reader)) {
      const pool::Knob& leftovers = daemon->knob("CLAIM_PARTITIONABLE_LEFTOVERS");
      if (found == nullptr && leftovers.isWritten() && leftovers.boolean() == false) found = &leftovers;
      if (reader != pool::DaemonKind::Startd) continue;
      for (const prove::SampleSlot& kind : context.shared<SampleSlots>(*daemon)) {
        if (kind.configured().has("ConsumptionCpus")) return nullptr;
      }
    }
  }
  return found;
}

void reportDepthFirst(lint::RuleContext& context, const pool::Daemon& negotiator, const Note& wish) {
  const pool::Knob& depthFirst = negotiator.knob("NEGOTIATOR_DEPTH_FIRST");
  context.add({
      .message = "jobs pile up on one machine instead of spreading: with NEGOTIATOR_DEPTH_FIRST, the "
                 "negotiator matches one machine for as many jobs as fit there",
      .primary = depthFirst.valueSpan(),
      .related = {wish},
      .fix = assign(negotiator, depthFirst, "False",
                    "set NEGOTIATOR_DEPTH_FIRST = False, with NEGOTIATOR_PRE_JOB_RANK = Cpus"),
      .restsOn = {&depthFirst},
  });
}

void reportRank(lint::RuleContext& context, const prove::Negotiator& manager, const TwoMachines& machines,
                const Note& wish) {
  const pool::Knob& rank = manager.preJobRank();
  const bool packs = machines.decidingKey == negotiator::kPreJobRank;
  const auto score = [](const negotiator::SlotVerdict& slot) {
    return cat(negotiator::numberIn(slot.slot, "Cpus").value_or(0), " free cores scores ",
               scoreInWords(slot.keys.values[negotiator::kPreJobRank]));
  };
  context.add({
      .message = cat("jobs that arrive one by one pile up on one machine instead of spreading: ",
                     rank.isDefault() ? "the built-in " : "", "NEGOTIATOR_PRE_JOB_RANK ",
                     packs ? "prefers the fuller machine" : "cannot tell a full machine from an empty one"),
      .primary = rank.valueSpan(),
      .knob = rank.name(),
      .related = {wish},
      .evidence = {cat("a machine with ", score(machines.first), ", and one with ", score(machines.second),
                       packs ? " and gets the job" : "")},
      .fix = assign(manager.daemon(), rank, "Cpus",
                    cat("set NEGOTIATOR_PRE_JOB_RANK = Cpus", onHost(context, manager.daemon()),
                        ", so that each job goes to the machine with most free cores")),
      .restsOn = {&rank},
  });
}

void checkBreadthFirst(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  const pool::Knob& rank = manager.preJobRank();
  const pool::Knob* const leftovers = findLeftoversOff(context, negotiator);
  if (leftovers == nullptr && !rankReads(rank, "SlotID") && !rankReads(rank, "Cpus")) return;
  const prove::SampleSlot* const kind = findPartitionable(context, negotiator);
  if (kind == nullptr) return;
  const std::optional<prove::Occupied> used = kind->occupy(kind->idle(), kind->plainJob());
  if (!used || !used->parent) return;
  const std::optional<TwoMachines> machines = compareMachines(manager, *kind, kind->idle(), *used->parent);
  if (!machines) return;

  Note wish;
  if (machines->firstWins && machines->decidingKey == negotiator::kPreJobRank && rankReads(rank, "Cpus")) {
    wish = {rank.valueSpan(), "this asks for the emptiest machine"};
  } else if (rankReads(rank, "SlotID")) {
    wish = {{},
            "ranking on SlotID spreads jobs only over static slots: every machine's partitionable slot has "
            "the same"};
  } else if (leftovers != nullptr) {
    wish = {leftovers->valueSpan(), "this changes only how soon jobs start, not where"};
  } else {
    return;
  }
  if (manager.policy().depthFirst) {
    reportDepthFirst(context, negotiator, wish);
  } else if (!machines->firstWins) {
    reportRank(context, manager, *machines, wish);
  }
}

}  // namespace

extern const lint::Rule kBreadthFirstDefeated{
    .name = "breadth-first-defeated",
    .group = &lint::kPlacement,
    .summary = "The pool is set up to spread jobs over machines, but packs them.",
    .why = R"(With NEGOTIATOR_DEPTH_FIRST off, the negotiator gives each partitionable slot one job per
cycle. A large batch therefore spreads whatever the rank, but jobs that arrive one per cycle all go to the
best-ranked machine. The built-in NEGOTIATOR_PRE_JOB_RANK prefers the fuller one. The old recipe of
ranking on SlotID does not help, since every machine's partitionable slot has SlotID 1.

With NEGOTIATOR_DEPTH_FIRST on, one machine is matched for as many jobs as fit there.
CLAIM_PARTITIONABLE_LEFTOVERS otherwise changes only the speed: it lets the schedd start further jobs on
the matched machines without waiting for a cycle, and may stay on.)",
    .exceptions = R"(It needs a sign that spreading is wanted: leftovers turned off, or a pre-job rank
that reads SlotID or rises with Cpus. Leftovers that are off for the sake of CONSUMPTION_POLICY are no
such sign.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteOwner) * (100 - SlotID)
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_PRE_JOB_RANK = Cpus
# host: worker
use ROLE : Execute
use FEATURE : PartitionableSlot
)",
    .upstream =
        "condor_negotiator.V6/matchmaker.cpp, `negotiate`; condor_startd.V6/command.cpp, `request_claim`",
    .needs = pool::DaemonKind::Startd,
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkBreadthFirst,
};

}  // namespace condor_policy::rules
