#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/solve/symbolic.h"

namespace condor_policy::solve {

// An expression of functions that are not modelled, over attributes _0, _1 and so on.
struct Recipe {
  classad::Expr shape;
  std::vector<Symbolic> inputs;
  // The case of the inputs' letters changes at most the case of the result's.
  bool caseBlind = true;
};

// Whether a call's result depends on the values of its arguments and on nothing else.
bool isPure(const classad::Expr& call);

// Calls that are not modelled. Each is an unknown function of its inputs, so nothing false can be proved of
// it, and the evaluator supplies its results for particular inputs.
class OpaqueCalls {
 public:
  OpaqueCalls(Symbols& symbols, const classad::Context& context) : symbols_(symbols), context_(context) {}

  // A pure call, a subscript or a bitwise operator, with the values of its children.
  Symbolic apply(const classad::Expr& node, const std::vector<Symbolic>& children);
  // The same for constants; nothing if the evaluator cannot tell.
  std::optional<classad::Value> evaluate(const classad::Expr& node,
                                         const std::vector<classad::Value>& children) const;

  // States the result of each call of one input for each string constant.
  void tabulate();
  // States the results that a solution got wrong. False if it got none wrong.
  bool refine(const Model& model, Symbols::Invented& invented);
  // The last call that a solution got wrong, if any.
  const classad::Expr& culprit() const { return culprit_; }

 private:
  struct OpaqueCall {
    classad::Expr origin;
    Symbolic result;
    std::size_t stringsDone = 0;
  };

  Recipe recipeFor(const classad::Expr& node, const std::vector<Symbolic>& children) const;
  void addFacts(const classad::Expr& node, const std::vector<Symbolic>& children, const Symbolic& result);
  // The fact that these inputs give the result that they do.
  Formula resultFor(const OpaqueCall& call, const std::vector<classad::Value>& inputs);
  Formula matchesNoCase(const OpaqueCall& call, const classad::Value& input);

  Symbols& symbols_;
  classad::Context context_;
  std::vector<OpaqueCall> calls_;
  std::map<std::string, std::size_t> known_;
  std::size_t tabulated_ = 0;
  classad::Expr culprit_;
};

}  // namespace condor_policy::solve
