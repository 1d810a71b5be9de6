#include "rules/slots/slot_layout.h"

namespace condor_policy::rules {
namespace {

void checkSlotTypes(lint::RuleContext& context, const pool::Daemon& startd) {
  using Kind = startd::PlanProblemKind;
  for (const startd::PlanProblem& problem : context.shared<SlotLayout>(startd).plan.problems) {
    if (problem.kind == Kind::BadType || problem.kind == Kind::MisreadType) context.add(findingOf(problem));
  }
}

}  // namespace

extern const lint::Rule kBadSlotType{
    .name = "bad-slot-type",
    .group = &lint::kSlots,
    .severity = Severity::Error,
    .summary = "A SLOT_TYPE_n that the startd refuses or misreads.",
    .why = R"(The startd refuses a bare number, an amount of a resource that the machine does not have,
and, before 25.4, a size of disk or swap and spaces around an equals sign. Before 24.2, or with
SLOT_CONFIG_FAILURE_MODE = ABORT, it then exits. From 24.2 it runs on with no slot of that type.

From 25.4, a list that has a comma is parted only at commas. Two items with only a space between them are
read as one, so `cpus=16 disk=50%` becomes 16% of the cores. In a value of several lines, only line ends
part the items.)",
    .exceptions = R"(A share or 0 of a resource that the machine lacks is accepted. GPUs are never
reported, since the startd may detect them. A type with no slots is not read.)",
    .bad = R"(use ROLE : Execute
SLOT_TYPE_1 = cores=4, memory=8192
NUM_SLOTS_TYPE_1 = 2
)",
    .good = R"(use ROLE : Execute
SLOT_TYPE_1 = cpus=4, memory=8192
NUM_SLOTS_TYPE_1 = 2
)",
    .upstream = "slot_builder.cpp: CpuAttributes::buildSlotRequest, parse_share_value",
    .daemon = pool::DaemonKind::Startd,
    .check = checkSlotTypes,
};

}  // namespace condor_policy::rules
