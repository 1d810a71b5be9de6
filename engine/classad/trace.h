#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/evaluate.h"

namespace condor_policy::classad {

// Past this many steps an evaluation goes on unrecorded.
inline constexpr std::size_t kMaxTraceSteps = 200'000;

// One node, as it was evaluated.
struct Step {
  Expr expr;
  Value value;
  // Whose text the node is part of: this attribute of that ad, or, if the name is empty, the expression that
  // was given. expr.range() is a range of that text. A node that is in no ad's text, as from eval() or an
  // item of a list, has the owner of the node that used it, and `inOwnerText` false if its range does not
  // apply.
  std::string owner;
  Side ownerSide = Side::My;
  bool inOwnerText = true;
  // For a reference that found an attribute of one of the two ads, which; its last child is the definition.
  std::optional<Side> foundIn;
  // Why the value is UNDEFINED, ERROR or Unknown, if that starts here: "division by zero".
  std::string cause;
  // Indexes into Trace::steps, in the order of evaluation. What a short circuit skipped is absent.
  std::vector<std::size_t> children;
};

struct Trace {
  // Parents come before their children; the first is the whole expression.
  std::vector<Step> steps;
  // False if kMaxTraceSteps cut it short.
  bool complete = true;

  const Step& root() const { return steps.front(); }
  const Value& value() const { return root().value; }
};

Trace trace(const Expr& expr, const Ad& my = {}, const Ad* target = nullptr, const Context& context = {});

enum class Reason {
  False,      // a term that is false: the conjunct that failed, or each disjunct
  True,       // a term that is true: the disjunct that held, or each conjunct
  Missing,    // a reference to an attribute that no ad has
  Undefined,  // any other origin of UNDEFINED
  Error,      // the origin of an ERROR
  Unknown,    // the origin of an Unknown
  Addend,     // a term of a sum that is not zero
  Value,      // any other term that gave the result
};

// An attribute that a term reads. With no side, it is missing.
struct Input {
  std::string name;
  std::optional<Side> side;
  Value value;
};

struct DecidingTerm {
  Reason reason;
  // Index into Trace::steps.
  std::size_t step;
  // An Addend that is subtracted.
  bool negated = false;
  // inputsOf() the step.
  std::vector<Input> inputs = {};
};

// The smallest terms that account for a step's value, in the order of evaluation. It goes down through
// parentheses, attributes that hold expressions, !, &&, ||, and the condition and chosen branch of ?: and
// ifThenElse; for UNDEFINED, ERROR and Unknown, all the way to the origin. Under a ! the term keeps its own
// value. A sum with no term other than zero has none.
std::vector<DecidingTerm> decidingTerms(const Trace& trace, std::size_t step = 0);

// The attributes that a step came to rest on, each once: those that are missing, and those whose definition
// reads no other.
std::vector<Input> inputsOf(const Trace& trace, std::size_t step);

// `Experiment is "Alert"`, `Owner is not defined`.
std::string describe(const Input& input);

}  // namespace condor_policy::classad
