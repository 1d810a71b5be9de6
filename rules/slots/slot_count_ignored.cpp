#include "rules/slots/slot_layout.h"

namespace condor_policy::rules {
namespace {

void checkSlotCounts(lint::RuleContext& context, const pool::Daemon& startd) {
  using Kind = startd::PlanProblemKind;
  for (const startd::PlanProblem& problem : context.shared<SlotLayout>(startd).plan.problems) {
    if (problem.kind == Kind::CountIgnored || problem.kind == Kind::TypeWithoutCount)
      context.add(findingOf(problem));
  }
}

}  // namespace

extern const lint::Rule kSlotCountIgnored{
    .name = "slot-count-ignored",
    .group = &lint::kSlots,
    .summary = "A NUM_SLOTS or a slot type that the startd passes over.",
    .why = R"(A slot type gets as many slots as its NUM_SLOTS_TYPE_n says, which by default is none. Once
any type has a count, the startd does not read NUM_SLOTS. The StaticSlots and PartitionableSlot templates
set a count too.

Types above MAX_SLOT_TYPES, which by default is 10, are not read at all.)",
    .exceptions = R"(NUM_SLOTS equals the total of the counts, as in the usual recipe for one
partitionable slot. A type is switched off with a count of 0.)",
    .bad = R"(use ROLE : Execute
NUM_SLOTS = 8
SLOT_TYPE_1 = cpus=2
NUM_SLOTS_TYPE_1 = 2
)",
    .good = R"(use ROLE : Execute
SLOT_TYPE_1 = cpus=2
NUM_SLOTS_TYPE_1 = 8
)",
    .upstream = "slot_builder.cpp: countTypes",
    .daemon = pool::DaemonKind::Startd,
    .check = checkSlotCounts,
};

}  // namespace condor_policy::rules
