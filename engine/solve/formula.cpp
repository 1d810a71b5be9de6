#include "engine/solve/formula.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace condor_policy::solve {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64, "long double must hold a 64-bit integer");

constexpr Exact kInfinity = std::numeric_limits<Exact>::infinity();
constexpr Exact kExactBelow = 0x1p64L;

bool isSmallWhole(Exact number) { return std::abs(number) < kExactBelow && number == std::floor(number); }

// The bounds of a sum or a product of two numbers, which was itself rounded unless all three are small.
Bounds around(Exact result, Exact a, Exact b) {
  if (a == 0 || b == 0 || (isSmallWhole(a) && isSmallWhole(b) && isSmallWhole(result)))
    return {result, result};
  return {std::nextafter(result, -kInfinity), std::nextafter(result, kInfinity)};
}

Bounds hull(Bounds a, Bounds b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

template <typename Plain>
void appendBytes(std::string& key, Plain plain) {
  key.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

const Graph::Node& nodeOf(Formula formula) { return formula.graph()[formula.id()]; }
Formula operandOf(Formula formula, std::size_t index) {
  return {formula.graph(), nodeOf(formula).operands[index]};
}

bool areOpposite(Formula a, Formula b) {
  const auto negates = [](Formula first, Formula second) {
    return nodeOf(first).operation == Operation::Not && operandOf(first, 0).isSameNode(second);
  };
  return negates(a, b) || negates(b, a);
}

Formula numberOfSort(Graph& graph, FormulaSort sort, Exact value) {
  return sort == FormulaSort::Int && value == std::floor(value) ? graph.integer(value) : graph.real(value);
}

FormulaSort commonSort(Formula a, Formula b) { return a.sort() == b.sort() ? a.sort() : FormulaSort::Real; }

bool choosesAConstant(Formula formula) {
  return nodeOf(formula).operation == Operation::Ite && operandOf(formula, 1).isConstant() &&
         operandOf(formula, 2).isConstant();
}

// `(c ? 1 : 0) op 5` is `c ? 1 op 5 : 0 op 5`, which folds.
std::optional<Formula> distributed(Formula (*operation)(Formula, Formula), Formula a, Formula b) {
  if (choosesAConstant(a) && b.isConstant()) {
    return ite(operandOf(a, 0), operation(operandOf(a, 1), b), operation(operandOf(a, 2), b));
  }
  if (a.isConstant() && choosesAConstant(b)) {
    return ite(operandOf(b, 0), operation(a, operandOf(b, 1)), operation(a, operandOf(b, 2)));
  }
  return std::nullopt;
}

Formula symmetric(Operation operation, Formula a, Formula b) {
  return a.graph().intern(
      {operation, FormulaSort::Bool, {std::min(a.id(), b.id()), std::max(a.id(), b.id())}});
}

}  // namespace

Bounds unbounded() { return {-kInfinity, kInfinity}; }

Bounds boundsOfProduct(Bounds a, Bounds b) {
  Bounds all{kInfinity, -kInfinity};
  for (const Exact x : {a.least, a.most}) {
    for (const Exact y : {b.least, b.most}) all = hull(all, around(x == 0 || y == 0 ? 0 : x * y, x, y));
  }
  return all;
}

FormulaSort Formula::sort() const { return nodeOf(*this).sort; }
Bounds Formula::bounds() const { return nodeOf(*this).bounds; }
bool Formula::isWhole() const { return nodeOf(*this).whole; }
bool Formula::isConstant() const { return nodeOf(*this).operation == Operation::Constant; }

Formula Graph::intern(Node node) {
  if (node.operation != Operation::Constant && node.bounds.least == node.bounds.most) {
    return numberOfSort(*this, node.sort, node.bounds.least);
  }
  std::string key{static_cast<char>(node.operation), static_cast<char>(node.sort)};
  int exponent = 0;
  const Exact fraction = std::frexp(node.value, &exponent);
  appendBytes(key, static_cast<std::uint64_t>(std::abs(fraction) * kExactBelow));
  appendBytes(key, exponent * 2 + (fraction < 0 ? 1 : 0));
  appendBytes(key, node.operands.size());
  for (const std::uint32_t operand : node.operands) appendBytes(key, operand);
  const auto [place, isNew] = ids_.try_emplace(key + node.name, nodes_.size());
  if (isNew) nodes_.push_back(std::move(node));
  return {*this, place->second};
}

Formula Graph::truth(bool value) {
  const Exact number = value ? 1 : 0;
  return intern({Operation::Constant, FormulaSort::Bool, {}, number, {}, {number, number}});
}

Formula Graph::integer(Exact value) {
  return intern({Operation::Constant, FormulaSort::Int, {}, value, {}, {value, value}});
}

Formula Graph::real(Exact value) {
  return intern(
      {Operation::Constant, FormulaSort::Real, {}, value, {}, {value, value}, value == std::floor(value)});
}

Formula Graph::apply(std::string name, const std::vector<Formula>& arguments, FormulaSort sort,
                     Bounds bounds) {
  Node node{
      Operation::Apply, sort, {}, 0, std::move(name), sort == FormulaSort::Bool ? Bounds{0, 1} : bounds};
  node.whole = sort != FormulaSort::Real;
  for (const Formula argument : arguments) node.operands.push_back(argument.id());
  return intern(std::move(node));
}

void Graph::assume(Formula fact) {
  if (!fact.isTrue()) facts_.push_back(fact);
}

Formula operator!(Formula a) {
  if (a.isConstant()) return a.graph().truth(a.isFalse());
  if (nodeOf(a).operation == Operation::Not) return operandOf(a, 0);
  return a.graph().intern({Operation::Not, FormulaSort::Bool, {a.id()}});
}

Formula operator&&(Formula a, Formula b) {
  if (a.isFalse() || b.isTrue() || a.isSameNode(b)) return a;
  if (b.isFalse() || a.isTrue()) return b;
  return areOpposite(a, b) ? a.graph().truth(false) : symmetric(Operation::And, a, b);
}

Formula operator||(Formula a, Formula b) {
  const Formula notA = !a;
  return !(notA && !b);
}

Formula implies(Formula a, Formula b) { return !(a && !b); }

Formula ite(Formula condition, Formula a, Formula b) {
  if (condition.isTrue() || a.isSameNode(b)) return a;
  if (condition.isFalse()) return b;
  if (a.sort() == FormulaSort::Bool) {
    if (a.isConstant()) return a.isTrue() ? condition || b : !condition && b;
    if (b.isConstant()) return b.isTrue() ? implies(condition, a) : condition && a;
  }
  return a.graph().intern({.operation = Operation::Ite,
                           .sort = commonSort(a, b),
                           .operands = {condition.id(), a.id(), b.id()},
                           .bounds = hull(a.bounds(), b.bounds()),
                           .whole = a.isWhole() && b.isWhole()});
}

Formula equal(Formula a, Formula b) {
  if (a.isSameNode(b)) return a.graph().truth(true);
  if (a.sort() == FormulaSort::Bool) return ite(a, b, !b);
  if (a.bounds().most < b.bounds().least || b.bounds().most < a.bounds().least) return a.graph().truth(false);
  if (a.isConstant() && b.isConstant()) return a.graph().truth(true);
  if (const auto folded = distributed(equal, a, b)) return *folded;
  return symmetric(Operation::Equal, a, b);
}

Formula operator<=(Formula a, Formula b) {
  if (a.bounds().most <= b.bounds().least || a.isSameNode(b)) return a.graph().truth(true);
  if (a.bounds().least > b.bounds().most) return a.graph().truth(false);
  if (const auto folded = distributed(operator<=, a, b)) return *folded;
  return a.graph().intern({Operation::AtMost, FormulaSort::Bool, {a.id(), b.id()}});
}

Formula equal(Formula a, Exact b) { return equal(a, numberOfSort(a.graph(), a.sort(), b)); }
Formula operator<=(Formula a, Exact b) { return a <= numberOfSort(a.graph(), a.sort(), b); }
Formula operator>=(Formula a, Exact b) { return numberOfSort(a.graph(), a.sort(), b) <= a; }

Formula between(Formula a, Bounds bounds) {
  const Formula notBelow = a >= bounds.least;
  return notBelow && a <= bounds.most;
}

Formula operator+(Formula a, Formula b) {
  if (b.isFalse() && b.sort() == a.sort()) return a;
  if (a.isFalse() && b.sort() == a.sort()) return b;
  if (const auto folded = distributed(operator+, a, b)) return *folded;
  const Bounds x = a.bounds();
  const Bounds y = b.bounds();
  return a.graph().intern({.operation = Operation::Add,
                           .sort = commonSort(a, b),
                           .operands = {std::min(a.id(), b.id()), std::max(a.id(), b.id())},
                           .bounds = {around(x.least + y.least, x.least, y.least).least,
                                      around(x.most + y.most, x.most, y.most).most},
                           .whole = a.isWhole() && b.isWhole()});
}

Formula operator*(Formula a, Exact factor) {
  if (factor == 1) return a;
  if (choosesAConstant(a)) {
    const Formula first = operandOf(a, 1) * factor;
    return ite(operandOf(a, 0), first, operandOf(a, 2) * factor);
  }
  const bool wholeFactor = factor == std::floor(factor);
  return a.graph().intern({.operation = Operation::Scale,
                           .sort = wholeFactor ? a.sort() : FormulaSort::Real,
                           .operands = {a.id()},
                           .value = factor,
                           .bounds = boundsOfProduct(a.bounds(), {factor, factor}),
                           .whole = wholeFactor && a.isWhole()});
}

Formula magnitude(Formula a) {
  const Formula positive = a >= 0;
  return ite(positive, a, -a);
}

}  // namespace condor_policy::solve
