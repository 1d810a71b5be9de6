#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/solve/answer.h"
#include "engine/solve/encoder.h"
#include "engine/solve/hints.h"
#include "engine/solve/z3_solver.h"

namespace condor_policy::solve {

// A question as formulas, and the two ways to settle those.
class ProofAttempt {
 public:
  ProofAttempt(World& world, const Hints& hints);

  // Impossible, if constants and ranges alone show it.
  std::optional<Answer> byFolding() const;
  Answer byZ3();

 private:
  Answer impossible(Method method) const;
  Answer unknown(bool limitReached);
  Formula isModest(VariableId variable, Exact limit);
  Formula isOrdinary(VariableId variable);
  std::vector<Formula> wishes();
  Assignment assignmentIn(const Model& model, Symbols::Invented& invented);

  World& world_;
  const Hints& hints_;
  Encoder encoder_;
  Formula goal_;
};

}  // namespace condor_policy::solve
