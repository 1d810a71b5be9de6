#include "engine/config/statement.h"

#include "engine/source/text.h"

namespace condor_policy::config {

bool liesWithin(const Branch* inner, const Branch* outer) {
  while (inner != nullptr && inner != outer) inner = inner->parent;
  return inner == outer;
}

bool excludeEachOther(const Branch* one, const Branch* other) {
  for (; one != nullptr; one = one->parent) {
    for (const Branch* arm = other; arm != nullptr; arm = arm->parent) {
      if (arm->firstArm == one->firstArm) return arm != one;
    }
  }
  return false;
}

Premise UnreadFile::premise() const {
  return {PremiseKind::UnreadFile, name,
          reason == UnreadReason::SiteTemplate ? cat("'", name, "' is filled in by a template: ", why)
                                               : cat(name, " was not read: ", why),
          span};
}

const Statement& Statement::written() const {
  const Statement* outermost = this;
  while (outermost->use != nullptr) outermost = outermost->use;
  return *outermost;
}

}  // namespace condor_policy::config
