#include "engine/prove/folded_start.h"

#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/source/text.h"

namespace condor_policy::prove {
namespace {

using classad::Expr;
using classad::Op;

// With the slot's own attributes written in, as long as the budget of them lasts.
Expr withAttributesOf(const classad::Ad& slot, const Expr& expr, int& budget) {
  return classad::rewrite(expr, [&](const Expr& node) {
    const bool mayBeOwn = node.kind() == classad::Kind::Attribute && node.scope() != classad::Scope::Target;
    const Expr own = mayBeOwn ? slot.find(node.name()) : Expr();
    return own && --budget > 0 ? Expr::parentheses(withAttributesOf(slot, own, budget)) : Expr();
  });
}

bool isFixed(const Expr& expr) {
  return !classad::hasNode(expr, [](const Expr& node) {
    return node.kind() == classad::Kind::Attribute || node.kind() == classad::Kind::Unknown;
  });
}

bool isJunction(const Expr& node) { return node.op() == Op::And || node.op() == Op::Or; }

// The fixed operand goes to the left, where the other can no longer spare it from being evaluated.
bool bringsErrorForward(const Expr& node) {
  if (!isJunction(node) || !isFixed(node.child(1)) || isFixed(node.child(0))) return false;
  const classad::Value value = classad::evaluate(node.child(1));
  return !value.toNumber() && !value.isUndefined() && !value.isUnknown();
}

// "X && true" becomes X, which need not be a boolean.
bool losesConversion(const Expr& node) {
  if (isJunction(node) || node.op() == Op::Not || node.kind() == classad::Kind::Parentheses) return false;
  const bool testsFirst = node.kind() == classad::Kind::Conditional || node.isCall("ifThenElse");
  return std::ranges::any_of(
      node.children().subspan(testsFirst && !node.children().empty() ? 1 : 0), [](const Expr& child) {
        const Expr& junction = classad::stripParentheses(child);
        if (!isJunction(junction) || isFixed(junction.child(0)) == isFixed(junction.child(1))) return false;
        const Expr& kept = classad::stripParentheses(junction.child(isFixed(junction.child(0)) ? 1 : 0));
        return kept.kind() == classad::Kind::Attribute;
      });
}

// "X * 0.1 * 3" becomes "(0.1 * 3) * X", which is rounded otherwise.
bool regroupsReals(const Expr& node) {
  if ((node.op() != Op::Add && node.op() != Op::Multiply) || node.child(0).op() != node.op()) return false;
  const std::vector<Expr> operands = classad::flatten(node, node.op());
  const auto isFixedReal = [](const Expr& one) {
    return isFixed(one) && classad::evaluate(one).type() == classad::Type::Real;
  };
  return std::ranges::count_if(operands, isFixed) > 1 && std::ranges::any_of(operands, isFixedReal) &&
         !isFixed(node);
}

}  // namespace

std::optional<std::string> doubtAboutFolding(const classad::Ad& slot) {
  constexpr int kMostAttributes = 200;
  constexpr std::size_t kMostShown = 80;
  int budget = kMostAttributes;
  const Expr start = withAttributesOf(slot, Expr::attribute("Start"), budget);
  std::optional<std::string> doubt;
  classad::walk(start, [&](const Expr& node) {
    if (!doubt && (bringsErrorForward(node) || losesConversion(node) || regroupsReals(node) ||
                   node.isAttribute("UnoptimizedRequirements")))
      doubt = cat("the negotiator rearranges `", shortenedTo(classad::unparse(node), kMostShown),
                  "` in START, which may change its value and is not modelled");
    return !doubt;
  });
  return doubt;
}

}  // namespace condor_policy::prove
