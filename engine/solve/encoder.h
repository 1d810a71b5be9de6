#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/solve/opaque.h"
#include "engine/solve/symbolic.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

struct EncodedAttribute {
  Formula absent;
  // UNDEFINED if it is absent.
  Symbolic value;
};

// Translates a question into formulas that every real example satisfies. What is not modelled may have any
// value, so a solution may be no example, but "no solution" is a proof.
class Encoder {
 public:
  explicit Encoder(World& world);

  Formula encode(const Condition& condition);
  Symbolic valueOf(const Term& term);

  Symbols& symbols() { return symbols_; }
  OpaqueCalls& opaque() { return opaque_; }
  // The variables that the conditions so far have read.
  const std::map<VariableId, EncodedAttribute>& unknowns() const { return unknowns_; }
  std::vector<VariableId> variables() const;
  // The first node that was given any value at all, such as a hole or eval().
  const classad::Expr& firstUnmodelled() const { return firstUnmodelled_; }
  // A limit on size was met, so every further term may have any value.
  bool isFull() const { return full_; }

 private:
  struct Standpoint {
    AdId my;
    std::optional<AdId> target;
  };
  // A value as a rank.
  struct Number {
    Formula value;
    Formula isNan;
  };
  // An attribute of an ad, and the ad that is its TARGET.
  using Definition = std::tuple<AdId, std::optional<AdId>, std::string>;

  Number numberOf(const Quantity& quantity);
  Symbolic valueOf(const classad::Expr& expr, Standpoint place);
  Symbolic translate(const classad::Expr& expr, Standpoint place);
  Symbolic chain(const classad::Expr& expr, Standpoint place);
  Symbolic conditional(const classad::Expr& expr, Standpoint place);
  Symbolic compound(const classad::Expr& expr);
  Symbolic reference(const classad::Expr& expr, Standpoint place);
  // The attribute of the place's own ad.
  EncodedAttribute lookUp(const classad::Expr& reference, Standpoint place);
  Symbolic derived(std::size_t index);
  const EncodedAttribute& unknown(VariableId variable);
  Symbolic clock();
  Symbolic unmodelled(const classad::Expr& expr);

  // In encoder_calls.cpp.
  Symbolic call(const classad::Expr& expr, Standpoint place);
  std::optional<Symbolic> compareEach(const classad::Expr& expr, Standpoint place);
  Symbolic memberOf(const classad::Expr& link, const Symbolic& record, const Symbolic& name);
  std::optional<Symbolic> listCall(const classad::Expr& expr, Standpoint place);
  std::vector<Symbolic> valuesOfChildren(const classad::Expr& expr, Standpoint place);
  std::optional<std::vector<Symbolic>> itemsOf(const classad::Expr& list, Standpoint place);
  Symbolic pureCall(const classad::Expr& expr, const std::vector<Symbolic>& arguments);

  World& world_;
  Symbols symbols_;
  OpaqueCalls opaque_;
  std::map<VariableId, EncodedAttribute> unknowns_;
  std::map<Definition, Symbolic> definitions_;
  std::set<Definition> underWay_;
  std::vector<std::optional<Symbolic>> derived_;
  // How many derivations the term in hand may use.
  std::size_t derivationsMade_;
  // Counts the values that may differ from one reading to the next.
  std::size_t unrepeatable_ = 0;
  std::size_t steps_ = 0;
  int depth_ = 0;
  // A limit was met, so the term in hand may have any value.
  bool abandoned_ = false;
  bool full_ = false;
  // It may meet a cycle, which makes all of it ERROR and not just a part.
  bool mayAbort_ = false;
  classad::Expr firstUnmodelled_;
};

}  // namespace condor_policy::solve
