#include "engine/classad/long_chain.h"

#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"

namespace condor_policy::classad {

bool hasOverlongChain(const Expr& expr) {
  return hasNode(expr, [](const Expr& node) {
    int length = 0;
    for (const Expr* link = &node; link->kind() == Kind::Binary; link = &link->child(0)) ++length;
    return length > kMaxReferenceDepth;
  });
}

}  // namespace condor_policy::classad
