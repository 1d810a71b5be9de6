#include "engine/classad/long_chain.h"

#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"

namespace condor_policy::classad {

bool hasOverlongChain(const Expr& expr) {
  bool isFound = false;
  walk(expr, [&isFound](const Expr& node) {
    int length = 0;
    for (const Expr* link = &node; !isFound && link->kind() == Kind::Binary; link = &link->child(0))
      isFound = ++length > kMaxReferenceDepth;
    return !isFound;
  });
  return isFound;
}

}  // namespace condor_policy::classad
