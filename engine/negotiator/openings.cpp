#include "engine/negotiator/openings.h"

#include <optional>

#include "engine/classad/walk.h"

namespace condor_policy::negotiator {
namespace {

constexpr int kMostNamesFollowed = 4;

// The number that a literal is, or that one of the slot's attributes is written as.
std::optional<double> writtenNumber(const classad::Expr& term, const classad::Ad& slot) {
  if (term.kind() == classad::Kind::Literal) return term.literal().toNumber();
  classad::Ad::Definition definition;
  if (term.kind() != classad::Kind::Attribute || term.scope() == classad::Scope::Target ||
      !slot.lookUp(term.key(), definition))
    return std::nullopt;
  if (definition.expr == nullptr) return definition.plain.toNumber();
  return definition.expr->kind() == classad::Kind::Literal ? definition.expr->literal().toNumber()
                                                           : std::nullopt;
}

bool hasFalseTerm(const classad::Expr& test, const classad::Ad& slot, int namesFollowed) {
  const classad::Expr* rest = &classad::stripParentheses(test);
  for (; rest->op() == classad::Op::And; rest = &classad::stripParentheses(rest->child(0))) {
    if (hasFalseTerm(rest->child(1), slot, namesFollowed)) return true;
  }
  if (rest->op() == classad::Op::Greater) {
    const std::optional<double> left = writtenNumber(rest->child(0), slot);
    const std::optional<double> right = left ? writtenNumber(rest->child(1), slot) : std::nullopt;
    return right && *left <= *right;
  }
  if (const std::optional<double> value = writtenNumber(*rest, slot)) return *value == 0;
  if (rest->kind() != classad::Kind::Attribute || rest->scope() == classad::Scope::Target ||
      namesFollowed == kMostNamesFollowed)
    return false;
  const classad::Expr named = slot.find(rest->key());
  return named && hasFalseTerm(named, slot, namesFollowed + 1);
}

}  // namespace

bool refusesEveryJob(const classad::Ad& slot) {
  static const classad::Expr kRequirements = classad::Expr::attribute("Requirements", classad::Scope::My);
  return hasFalseTerm(kRequirements, slot, 0);
}

bool mayPreferAnotherJob(const classad::Ad& claimedSlot) {
  static const classad::Expr kRank = classad::Expr::attribute("Rank", classad::Scope::My);
  static const classad::Expr kCurrentRank = classad::Expr::attribute("CurrentRank", classad::Scope::My);
  const std::optional<double> rank = writtenNumber(kRank, claimedSlot);
  const std::optional<double> current = writtenNumber(kCurrentRank, claimedSlot);
  return !rank || !current || *rank > *current;
}

bool mayPreemptByPriority(const Policy& policy) {
  if (!policy.preemptionRequirements) return true;
  const classad::Expr& test = classad::stripParentheses(policy.preemptionRequirements);
  return test.kind() != classad::Kind::Literal || !test.literal().isFalse();
}

bool mayBePreempted(const Policy& policy, const classad::Ad& claimedSlot) {
  return policy.considerPreemption &&
         (policy.pslotPreemption || mayPreemptByPriority(policy) || mayPreferAnotherJob(claimedSlot));
}

}  // namespace condor_policy::negotiator
