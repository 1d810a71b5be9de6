#pragma once

#include <cstdint>
#include <limits>
#include <set>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/solve/formula.h"

namespace condor_policy::solve {

inline constexpr Bounds kInt64Bounds = {-0x1p63L, 0x1p63L - 1};
inline constexpr Exact kLargestDouble = std::numeric_limits<double>::max();

enum class Precision : std::uint8_t { Double, Single };

// A processor's arithmetic in linear formulas. What is not linear, a rounding or a product of two unknowns,
// is a function of which only some facts are stated: enough for most proofs, and more as solutions show the
// need.
class Arithmetic {
 public:
  explicit Arithmetic(Graph& graph) : graph_(graph) {}

  // Into 64 bits.
  Formula wrapped(Formula exact);
  // To the nearest floating-point number. Beyond the largest there is, the result means nothing.
  Formula rounded(Formula exact, Precision precision = Precision::Double);
  Formula product(Formula a, Formula b);
  // These two mean nothing if the divisor is 0. The first drops the fraction, as C does.
  Formula wholeQuotient(Formula a, Formula b);
  Formula quotient(Formula a, Formula b);
  Formula floor(Formula real);

  // A value that a double holds exactly, so that rounding cannot cross it.
  void addLandmark(Formula value);
  void noteOverflow(Formula when) { overflows_.push_back(when); }
  // The expression whose translation follows, to blame if a product spoils an answer.
  void setOrigin(const classad::Expr& origin) { origin_ = origin; }

  // States how the roundings so far are ordered.
  void relateRoundings();
  // States what a solution got wrong. False if it got nothing wrong.
  bool refine(const Model& model);
  // The last product that a solution got wrong, if any.
  const classad::Expr& culprit() const { return culprit_; }

  Formula overflows() const;
  // For each rounding, that it changes nothing.
  std::vector<Formula> exactness() const;

 private:
  struct Rounded {
    Formula exact;
    Formula result;
    Precision precision;
  };
  struct Product {
    Formula a;
    Formula b;
    Formula result;
    classad::Expr origin;
  };

  bool isNew(Formula formula) { return !formula.isConstant() && defined_.insert(formula.id()).second; }
  void keepOrder(const Rounded& rounding, Formula exact, Formula result);
  void addTangent(const Product& product, Exact a, Exact b);

  Graph& graph_;
  std::set<std::uint32_t> defined_;
  std::vector<Rounded> roundings_;
  std::vector<Product> products_;
  std::vector<Formula> landmarks_;
  std::vector<Formula> overflows_;
  classad::Expr origin_;
  classad::Expr culprit_;
};

}  // namespace condor_policy::solve
