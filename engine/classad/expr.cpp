#include "engine/classad/expr.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/classad/functions.h"
#include "engine/classad/pattern.h"

namespace condor_policy::classad {
namespace {

// HTCondor keeps an ad's attributes by length, and then alphabetically.
bool comesBefore(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : compareIgnoreCase(a, b) < 0;
}

// Unlike a braced list, this moves its elements.
template <typename... Exprs>
std::vector<Expr> childrenOf(Exprs&... exprs) {
  std::vector<Expr> children;
  children.reserve(sizeof...(exprs));
  (children.push_back(std::move(exprs)), ...);
  return children;
}

}  // namespace

// The nodes that die with this one are emptied here, so that a long chain does not unwind recursively.
Expr::ExprNode::~ExprNode() {
  while (!children.empty()) {
    const Expr last = std::move(children.back());
    children.pop_back();
    // Holding the grandchildren before the child lets go of them leaves the child untouched, which matters
    // if another thread has only just released it.
    if (last.node_.use_count() == 1) {
      children.insert(children.end(), last.node_->children.begin(), last.node_->children.end());
    }
  }
}

Expr::Expr(Kind kind, Range range, std::vector<Expr> children, std::string_view name)
    : node_(std::make_shared<ExprNode>()) {
  node_->kind = kind;
  node_->range = range;
  node_->hasUnknown = kind == Kind::Unknown || std::ranges::any_of(children, &Expr::hasUnknown);
  node_->children = std::move(children);
  node_->name = name;
  node_->hash = Name(name).hash();
}

Expr Expr::literal(Value value, Range range) {
  if (value.isUnknown()) return unknown(range);
  if (value.type() == Type::List || value.type() == Type::Record) return value.asCompound();
  Expr expr(Kind::Literal, range);
  expr.node_->literal =
      value.isBorrowedString() ? Value::string(std::string(value.asString())) : std::move(value);
  return expr;
}

Expr Expr::unknown(Range range) { return Expr(Kind::Unknown, range); }

Expr Expr::attribute(std::string_view name, Scope scope, Range range, std::string_view qualifier) {
  Expr expr(Kind::Attribute, range, {}, name);
  expr.node_->scope = scope;
  if (scope == Scope::My || scope == Scope::Target) {
    const std::string_view usual = scope == Scope::My ? "MY" : "TARGET";
    expr.node_->qualifier = qualifier.empty() ? usual : qualifier;
  }
  return expr;
}

Expr Expr::select(Expr base, std::string_view name, Range range) {
  return Expr(Kind::Select, range, childrenOf(base), name);
}

Expr Expr::unary(Op op, Expr operand, Range range) {
  Expr expr(Kind::Unary, range, childrenOf(operand));
  expr.node_->op = op;
  return expr;
}

Expr Expr::binary(Op op, Expr left, Expr right, Range range) {
  Expr expr(Kind::Binary, range, childrenOf(left, right));
  expr.node_->op = op;
  return expr;
}

Expr Expr::conditional(Expr condition, Expr ifTrue, Expr ifFalse, Range range) {
  return Expr(Kind::Conditional, range, childrenOf(condition, ifTrue, ifFalse));
}

Expr Expr::parentheses(Expr inner, Range range) { return Expr(Kind::Parentheses, range, childrenOf(inner)); }

Expr Expr::call(std::string_view name, std::vector<Expr> arguments, Range range) {
  Expr expr(Kind::Call, range, std::move(arguments), name);
  const Function* function = findFunction(name);
  expr.node_->function = function;
  if (function != nullptr && function->patternArgument)
    expr.node_->patterns = std::make_shared<PatternCache>();
  return expr;
}

Expr Expr::list(std::vector<Expr> items, Range range) { return Expr(Kind::List, range, std::move(items)); }

Expr Expr::record(std::vector<Expr> members, Range range) {
  std::ranges::stable_sort(members, comesBefore, &Expr::name);
  std::vector<Expr> distinct;
  for (Expr& next : members) {
    if (!distinct.empty() && distinct.back().key() == next.key()) {
      distinct.back() = member(distinct.back().name(), next.child(0), next.range());
    } else {
      distinct.push_back(std::move(next));
    }
  }
  return Expr(Kind::Record, range, std::move(distinct));
}

Expr Expr::member(std::string_view name, Expr value, Range range) {
  return Expr(Kind::Member, range, childrenOf(value), name);
}

int Expr::precedence() const {
  if (kind() == Kind::Conditional) return kConditionalPrecedence;
  return kind() == Kind::Select ? kPostfixPrecedence : classad::precedence(op());
}

const Expr* Expr::findMember(Name name) const {
  constexpr std::size_t kFewMembers = 8;
  std::span<const Expr> members = children();
  if (members.size() > kFewMembers) {
    const auto found = std::ranges::lower_bound(members, name.text(), comesBefore, &Expr::name);
    members = {found, found == members.end() ? found : std::next(found)};
  }
  for (const Expr& next : members) {
    if (next.key() == name) return &next.child(0);
  }
  return nullptr;
}

Expr Expr::withChildren(std::vector<Expr> children) const {
  if (children.empty()) return *this;
  Expr expr(kind(), range(), std::move(children), name());
  expr.node_->op = op();
  expr.node_->function = function();
  expr.node_->patterns = node_->patterns;
  return expr;
}

}  // namespace condor_policy::classad
