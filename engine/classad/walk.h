#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/classad/expr.h"

// Walks of an expression tree. None recurses, so a chain of any length is safe.
namespace condor_policy::classad {

// Every node, parents first and then left to right.
void forEachNode(const Expr& root, const std::function<void(const Expr&)>& visit);
// Likewise, but the children of a node for which `enter` returns false are passed over.
void walk(const Expr& root, const std::function<bool(const Expr&)>& enter);
bool hasNode(const Expr& root, const std::function<bool(const Expr&)>& test);

const Expr& stripParentheses(const Expr& expr);

// The operands of a chain of one operator, left to right and without their parentheses:
// (a && (b)) && (c || d) gives a, b, c || d for Op::And. Anything else is a chain of one.
std::vector<Expr> flatten(const Expr& expr, Op op);
// The reverse of flatten(). With no terms, the Expr is empty.
Expr chain(Op op, const std::vector<Expr>& terms);

// The terms of a chain of + and -:  a - (b - c) gives a, negated b, c.
struct SumTerm {
  Expr expr;
  bool negated = false;
};
std::vector<SumTerm> sumTerms(const Expr& expr);

// The Attribute nodes, in the order of the text, repeats included. Left out are the names that an enclosing
// [record] defines, and a MY or TARGET that stands alone.
std::vector<Expr> references(const Expr& expr);
// The names of those references, each once whatever its case and scope.
std::vector<std::string> referencedNames(const Expr& expr);

// A copy in which each node for which `replace` returns an Expr is replaced by it; an empty Expr keeps the
// node and goes on to its children. Untouched subtrees are shared.
Expr rewrite(const Expr& root, const std::function<Expr(const Expr&)>& replace);

// Whether two trees say the same, apart from parentheses, spacing and the case of names. A tree with an
// Unknown node is the same as no other.
bool sameExpression(const Expr& a, const Expr& b);

}  // namespace condor_policy::classad
