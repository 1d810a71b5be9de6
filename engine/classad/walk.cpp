#include "engine/classad/walk.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

namespace condor_policy::classad {
namespace {

void pushChildren(const Expr& expr, std::vector<const Expr*>& pending) {
  for (std::size_t i = expr.children().size(); i > 0; --i) pending.push_back(&expr.child(i - 1));
}

bool sameNode(const Expr& a, const Expr& b) {
  return a.kind() == b.kind() && a.op() == b.op() && a.scope() == b.scope() && a.key() == b.key() &&
         a.literal() == b.literal() && a.children().size() == b.children().size();
}

void collectReferences(const Expr& root, std::vector<const Expr*>& records, std::vector<Expr>& found) {
  const auto isLocal = [&](const Expr& reference) {
    return (reference.scope() == Scope::Bare || reference.scope() == Scope::My) &&
           std::ranges::any_of(
               records, [&](const Expr* record) { return record->findMember(reference.key()) != nullptr; });
  };
  walk(root, [&](const Expr& node) {
    if (node.kind() == Kind::Record) {
      std::vector<Expr> members(node.children().begin(), node.children().end());
      std::ranges::stable_sort(members, {}, [](const Expr& member) { return member.range().begin; });
      records.push_back(&node);
      for (const Expr& member : members) collectReferences(member, records, found);
      records.pop_back();
      return false;
    }
    if (node.kind() != Kind::Attribute || isLocal(node)) return true;
    if (node.scope() != Scope::Bare || !(node.isAttribute("MY") || node.isAttribute("TARGET"))) {
      found.push_back(node);
    }
    return true;
  });
}

}  // namespace

bool hasNode(const Expr& root, const std::function<bool(const Expr&)>& test) {
  bool found = false;
  walk(root, [&](const Expr& node) { return !(found = found || test(node)); });
  return found;
}

void forEachNode(const Expr& root, const std::function<void(const Expr&)>& visit) {
  walk(root, [&](const Expr& node) {
    visit(node);
    return true;
  });
}

void walk(const Expr& root, const std::function<bool(const Expr&)>& enter) {
  if (!root) return;
  std::vector<const Expr*> pending = {&root};
  while (!pending.empty()) {
    const Expr& node = *pending.back();
    pending.pop_back();
    if (enter(node)) pushChildren(node, pending);
  }
}

const Expr& stripParentheses(const Expr& expr) {
  const Expr* inner = &expr;
  while (*inner && inner->kind() == Kind::Parentheses) inner = &inner->child(0);
  return *inner;
}

std::vector<Expr> flatten(const Expr& expr, Op op) {
  std::vector<Expr> terms;
  walk(expr, [&](const Expr& node) {
    if (node.kind() == Kind::Parentheses || (node.kind() == Kind::Binary && node.op() == op)) return true;
    terms.push_back(node);
    return false;
  });
  return terms;
}

Expr chain(Op op, const std::vector<Expr>& terms) {
  Expr result;
  for (const Expr& term : terms) result = result ? Expr::binary(op, std::move(result), term) : term;
  return result;
}

std::vector<SumTerm> sumTerms(const Expr& expr) {
  std::vector<SumTerm> terms;
  std::vector<SumTerm> pending = {{expr}};
  while (!pending.empty()) {
    const SumTerm next = std::move(pending.back());
    pending.pop_back();
    const Expr& node = stripParentheses(next.expr);
    if (node.op() == Op::Add || node.op() == Op::Subtract) {
      pending.push_back({node.child(1), next.negated != (node.op() == Op::Subtract)});
      pending.push_back({node.child(0), next.negated});
    } else {
      terms.push_back({node, next.negated});
    }
  }
  return terms;
}

std::vector<Expr> references(const Expr& expr) {
  std::vector<const Expr*> records;
  std::vector<Expr> found;
  collectReferences(expr, records, found);
  return found;
}

std::vector<std::string> referencedNames(const Expr& expr) {
  std::vector<std::string> names;
  std::unordered_set<std::string_view, HashIgnoreCase, EqualIgnoreCase> seen;
  for (const Expr& reference : references(expr)) {
    if (seen.insert(reference.name()).second) names.emplace_back(reference.name());
  }
  return names;
}

Expr rewrite(const Expr& root, const std::function<Expr(const Expr&)>& replace) {
  struct Open {
    const Expr* node;
    std::vector<Expr> children;
  };
  if (Expr replacement = replace(root)) return replacement;
  std::vector<Open> open = {{&root, {}}};
  while (true) {
    Open& top = open.back();
    const std::span<const Expr> before = top.node->children();
    if (top.children.size() < before.size()) {
      const Expr& child = before[top.children.size()];
      if (Expr replacement = replace(child)) {
        top.children.push_back(std::move(replacement));
      } else {
        open.push_back({&child, {}});
      }
      continue;
    }
    const bool untouched = std::ranges::equal(before, top.children, {}, &Expr::identity, &Expr::identity);
    Expr done = untouched ? *top.node : top.node->withChildren(std::move(top.children));
    open.pop_back();
    if (open.empty()) return done;
    open.back().children.push_back(std::move(done));
  }
}

bool sameExpression(const Expr& a, const Expr& b) {
  if (!a || !b) return !a && !b;
  if (a.hasUnknown() || b.hasUnknown()) return false;
  std::vector<const Expr*> left = {&a};
  std::vector<const Expr*> right = {&b};
  while (!left.empty()) {
    const Expr& first = stripParentheses(*left.back());
    const Expr& second = stripParentheses(*right.back());
    left.pop_back();
    right.pop_back();
    if (first.identity() == second.identity()) continue;
    if (!sameNode(first, second)) return false;
    pushChildren(first, left);
    pushChildren(second, right);
  }
  return true;
}

}  // namespace condor_policy::classad
