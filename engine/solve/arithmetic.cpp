#include "engine/solve/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

// Each pair of roundings, or of a rounding and a landmark, costs two facts.
constexpr std::size_t kMostRelatedRoundings = 24;
constexpr std::size_t kMostLandmarks = 16;
// More than any rounding near zero can be off by.
constexpr Exact kUnderflowError = 0x1p-100L;

Exact nearest(Exact number, Precision precision) {
  if (precision == Precision::Single) {
    return std::abs(number) <= std::numeric_limits<float>::max() ? static_cast<float>(number) : number;
  }
  return std::abs(number) <= kLargestDouble ? static_cast<double>(number) : number;
}

Exact neighbour(Exact number, Exact direction, Precision precision) {
  if (precision == Precision::Single) return std::nexttowardf(static_cast<float>(number), direction);
  return std::nexttoward(static_cast<double>(number), direction);
}

Bounds boundsOfQuotient(Formula a, Formula b) {
  const Exact divisor = b.bounds().least;
  if (!b.isConstant() || divisor == 0) return unbounded();
  const Exact inverse = 1 / divisor;
  return boundsOfProduct(a.bounds(), {std::nextafter(inverse, -kLargestDouble * 0x1p100L),
                                      std::nextafter(inverse, kLargestDouble * 0x1p100L)});
}

}  // namespace

Formula Arithmetic::wrapped(Formula exact) {
  const Formula fits = between(exact, kInt64Bounds);
  if (fits.isTrue()) return exact;
  const Formula result = graph_.apply("wrapped", {exact}, FormulaSort::Int, kInt64Bounds);
  if (isNew(result)) {
    // A sum wraps at most once, and Z3 finds three cases far easier than an unknown multiple of 2^64.
    const Formula none = graph_.integer(0);
    const Formula turns = exact.bounds().within(0x1.4p64L)
                              ? ite(exact > kInt64Bounds.most, graph_.integer(1),
                                    ite(exact < kInt64Bounds.least, graph_.integer(-1), none))
                              : graph_.variable(FormulaSort::Int);
    graph_.assume(equal(result, exact - turns * 0x1p64L));
    graph_.assume(implies(fits, equal(turns, 0)));
    noteOverflow(!fits);
  }
  return result;
}

Formula Arithmetic::rounded(Formula exact, Precision precision) {
  const Exact steps = precision == Precision::Single ? 0x1p24L : 0x1p53L;
  const Bounds bounds = exact.bounds();
  if (exact.isWhole() && bounds.within(steps)) return exact;
  const Formula result =
      graph_.apply(precision == Precision::Single ? "float" : "double", {exact}, FormulaSort::Real,
                   {nearest(bounds.least, precision), nearest(bounds.most, precision)});
  if (isNew(result)) {
    roundings_.push_back({exact, result, precision});
    const Formula error = magnitude(exact) * (1 / steps) + graph_.real(kUnderflowError);
    graph_.assume(result <= exact + error);
    graph_.assume(exact <= result + error);
    keepOrder(roundings_.back(), graph_.real(0), graph_.real(0));
    if (exact.isWhole()) graph_.assume(implies(between(exact, {-steps, steps}), equal(result, exact)));
  }
  return result;
}

Formula Arithmetic::product(Formula a, Formula b) {
  if (a.isConstant()) return b * a.bounds().least;
  if (b.isConstant()) return a * b.bounds().least;
  if (b.isWhole() && b.bounds().least == 0 && b.bounds().most == 1) std::swap(a, b);
  const FormulaSort sort = a.sort() == FormulaSort::Int ? b.sort() : FormulaSort::Real;
  if (a.isWhole() && a.bounds().least == 0 && a.bounds().most == 1) return ite(equal(a, 1), b, b * 0);
  if (b.id() < a.id()) std::swap(a, b);
  const Formula result = graph_.apply("product", {a, b}, sort, boundsOfProduct(a.bounds(), b.bounds()));
  if (isNew(result)) {
    products_.push_back({a, b, result, origin_});
    addTangent(products_.back(), 0, 0);
    addTangent(products_.back(), 1, 1);
  }
  return result;
}

Formula Arithmetic::wholeQuotient(Formula a, Formula b) {
  const Bounds dividend = a.bounds();
  const Exact largest = std::max(-dividend.least, dividend.most);
  Bounds bounds = {dividend.least >= 0 && b.bounds().least >= 0 ? 0 : -largest, largest};
  if (b.isConstant() && !b.isFalse()) {
    const Bounds exact = boundsOfQuotient(a, b);
    bounds = {std::trunc(exact.least), std::trunc(exact.most)};
  }
  const Formula result = graph_.apply("wholeQuotient", {a, b}, FormulaSort::Int, bounds);
  if (isNew(result)) {
    const Formula remainder = a - product(result, b);
    const Formula size = magnitude(b);
    const Formula above = remainder >= 0 && remainder < size;
    const Formula below = remainder <= 0 && -remainder < size;
    graph_.assume(equal(b, 0) || ite(a >= 0, above, below));
  }
  return result;
}

Formula Arithmetic::quotient(Formula a, Formula b) {
  Bounds bounds = boundsOfQuotient(a, b);
  if (!b.isConstant() && b.isWhole()) {
    const Exact largest = std::max(-a.bounds().least, a.bounds().most);
    bounds = {-largest, largest};
  }
  const Formula result = graph_.apply("quotient", {a, b}, FormulaSort::Real, bounds);
  if (isNew(result)) {
    const Formula undone = equal(product(result, b), a);
    graph_.assume(equal(b, 0) || undone);
  }
  return result;
}

Formula Arithmetic::floor(Formula real) {
  if (real.sort() == FormulaSort::Int) return real;
  const Formula result = graph_.apply("floor", {real}, FormulaSort::Int,
                                      {std::floor(real.bounds().least), std::floor(real.bounds().most)});
  if (isNew(result)) {
    graph_.assume(result <= real);
    graph_.assume(real < result + graph_.integer(1));
  }
  return result;
}

void Arithmetic::addLandmark(Formula value) {
  if (landmarks_.size() < kMostLandmarks && !hasItem(landmarks_, value.id(), &Formula::id))
    landmarks_.push_back(value);
}

// Rounding never changes the order of two numbers.
void Arithmetic::keepOrder(const Rounded& rounding, Formula exact, Formula result) {
  const Formula notAbove = rounding.exact <= exact;
  graph_.assume(implies(notAbove, rounding.result <= result));
  const Formula notBelow = exact <= rounding.exact;
  graph_.assume(implies(notBelow, result <= rounding.result));
}

void Arithmetic::relateRoundings() {
  // The last ones are the outermost, which comparisons see.
  const std::size_t first = roundings_.size() - std::min(roundings_.size(), kMostRelatedRoundings);
  for (std::size_t index = first; index < roundings_.size(); ++index) {
    const Rounded& rounding = roundings_[index];
    for (std::size_t other = first; other < index; ++other) {
      if (roundings_[other].precision != rounding.precision) continue;
      keepOrder(rounding, roundings_[other].exact, roundings_[other].result);
    }
    if (rounding.precision == Precision::Single) continue;
    for (const Formula landmark : landmarks_) keepOrder(rounding, landmark, landmark);
  }
}

// (x - a)(y - b) is the product less a linear term, and its sign is plain.
void Arithmetic::addTangent(const Product& product, Exact a, Exact b) {
  const Formula corner = graph_.real(a) * b;
  const Formula rest = product.result - product.a * b - product.b * a + corner;
  const Formula onAxis = equal(product.a, a) || equal(product.b, b);
  const Formula sameSide = equal(product.a > a, product.b > b);
  graph_.assume(ite(onAxis, equal(rest, 0), ite(sameSide, rest > 0, rest < 0)));
}

bool Arithmetic::refine(const Model& model) {
  const std::size_t before = graph_.facts().size();
  for (const Product& product : products_) {
    const Exact a = model(product.a);
    const Exact b = model(product.b);
    if (!std::isfinite(a * b) || std::abs(a * b - model(product.result)) <= std::abs(a * b) * 0x1p-60L)
      continue;
    addTangent(product, a, b);
    culprit_ = product.origin;
  }
  for (const Rounded& rounding : roundings_) {
    const Exact right = nearest(model(rounding.exact), rounding.precision);
    if (right == model(rounding.result) || right == 0 || !(std::abs(right) < 0x1p100L)) continue;
    // All between the midpoints to its neighbours rounds to it.
    const Exact low = (right + neighbour(right, -0x1p101L, rounding.precision)) / 2;
    const Exact high = (right + neighbour(right, 0x1p101L, rounding.precision)) / 2;
    graph_.assume(implies(rounding.exact > low, rounding.result >= right));
    graph_.assume(implies(rounding.exact < high, rounding.result <= right));
  }
  return graph_.facts().size() > before;
}

Formula Arithmetic::overflows() const {
  Formula any = graph_.truth(false);
  for (const Formula each : overflows_) any = any || each;
  return any;
}

std::vector<Formula> Arithmetic::exactness() const {
  return mapEach(roundings_, [](const Rounded& rounding) { return equal(rounding.result, rounding.exact); });
}

}  // namespace condor_policy::solve
