#include "engine/config/branch_stack.h"

namespace condor_policy::config {

void BranchStack::open(const Branch& arm) {
  levels_.push_back({.parent = current()});
  nextArm(arm);
}

void BranchStack::nextArm(Branch arm) {
  IfLevel& level = levels_.back();
  const Taken own = level.decided ? Taken::No : arm.taken;
  level.decided |= own == Taken::Yes;
  level.sawUnknown |= own == Taken::Unknown;
  level.sawElse |= arm.opener != nullptr && arm.opener->kind == StatementKind::Else;

  const Taken around = takenIn(level.parent);
  arm.parent = level.parent;
  arm.conditionUnknown = own != Taken::No && level.sawUnknown;
  arm.taken =
      own == Taken::No || around == Taken::No ? Taken::No : (level.sawUnknown ? Taken::Unknown : around);
  arm.testsVersion |= level.arm != nullptr && level.arm->testsVersion;
  Branch& stored = store_.emplace_back(arm);
  stored.firstArm = level.arm != nullptr ? level.arm->firstArm : &stored;
  level.arm = &stored;
}

}  // namespace condor_policy::config
