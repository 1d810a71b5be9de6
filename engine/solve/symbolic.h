#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/solve/arithmetic.h"
#include "engine/solve/domain.h"
#include "engine/solve/formula.h"

namespace condor_policy::solve {

// The types of a value, with the two kinds of time as one.
enum Tag : std::uint8_t { kUndefined, kError, kBoolean, kInteger, kReal, kString, kList, kRecord, kTime };
inline constexpr std::size_t kTagCount = 9;
Tag tagOf(classad::Type type);

// Stands for infinity in Symbolic::real, so that it compares properly.
inline constexpr Exact kBeyondDoubles = 0x1p1024L;

struct Recipe;

// A ClassAd value as formulas. Exactly one tag holds, and only the members for that tag mean anything.
struct Symbolic {
  std::array<Formula, kTagCount> is;
  Formula truth;
  Formula integer;
  Formula real;
  Formula isNan;
  Formula isInfinite;
  // A string is a number for its letters in lower case, and a mask of those that are capitals.
  Formula word;
  Formula capitals;
  // Lists, ads and times with equal tokens are the same; those with different ones may be.
  Formula token;

  // If it is always the same.
  std::optional<classad::Value> constant = {};
  // If it is the result of a function that is not modelled.
  std::shared_ptr<const Recipe> recipe = {};

  Formula isNumber() const;
  // As Value's.
  Formula isTrue() const;
  Formula isFalse() const;
  // Of a boolean or an integer.
  Formula asInteger() const;
};

Symbolic choose(Formula condition, const Symbolic& a, const Symbolic& b);
// The same type and value, as ConditionForm::Same has it.
Formula areSame(const Symbolic& a, const Symbolic& b);
Formula areSameStrings(const Symbolic& a, const Symbolic& b);
bool areConstants(const std::vector<Symbolic>& values);

// Makes symbolic values in one graph, and reads them back from its solutions.
class Symbols {
 public:
  Graph& graph() { return graph_; }
  Arithmetic& arithmetic() { return arithmetic_; }

  // Not Unknown. A list or an ad must not refer to attributes.
  Symbolic constant(const classad::Value& value);
  Symbolic undefined() { return constant({}); }
  Symbolic error() { return constant(classad::Value::error()); }
  Symbolic boolean(Formula truth);
  Symbolic integer(Formula number);
  Symbolic real(Formula number);
  // Any value with one of these tags, or with any tag if none is given. Equal names and arguments give equal
  // values. With `wordArguments`, only the capitals depend on `arguments`, and all else on those.
  Symbolic anyValue(const std::string& name, const std::vector<Formula>& arguments,
                    std::vector<Tag> tags = {}, const std::vector<Formula>* wordArguments = nullptr);
  // Adds numbers that are equal only for equal values.
  void identify(const Symbolic& value, bool withCapitals, std::vector<Formula>& arguments);

  // A number as the double that HTCondor makes of it.
  Formula asReal(const Symbolic& value);

  // The strings that have been made constants, oldest first.
  const std::vector<std::string>& strings() const { return strings_; }
  // Says of a string that its capitals are among its letters, and that it has that shape. The facts are
  // stated by updateStringFacts(), for the constants known by then.
  void watch(const Symbolic& value, TextShape shape);
  void updateStringFacts();

  // `invented` keeps the names made up for words that are no constant's.
  using Invented = std::map<Exact, std::string>;
  classad::Value valueIn(const Model& model, const Symbolic& value, TextShape shape,
                         Invented& invented) const;

 private:
  struct Watched {
    Formula word;
    Formula capitals;
    TextShape shape;
    std::size_t wordsDone = 0;
  };

  Symbolic blank(Tag tag);
  void setString(Symbolic& value, std::string_view text);
  std::string stringIn(const Model& model, const Symbolic& value, TextShape shape, Invented& invented) const;

  Graph graph_;
  Arithmetic arithmetic_{graph_};
  std::vector<std::string> strings_;
  std::map<std::string, Exact, std::less<>> capitalsOf_;
  std::vector<std::string> words_;
  std::map<std::string, std::size_t> wordNumbers_;
  std::vector<classad::Value> tokens_;
  std::vector<Watched> watched_;
};

// What HTCondor's operators make of symbolic values: the counterpart of classad::applyOperator(). Nothing for
// those that are not modelled, which are the bitwise ones and the subscript.
std::optional<Symbolic> applySymbolic(Symbols& symbols, classad::Op op, const Symbolic& operand);
std::optional<Symbolic> applySymbolic(Symbols& symbols, classad::Op op, const Symbolic& left,
                                      const Symbolic& right);

}  // namespace condor_policy::solve
