#pragma once

#include <optional>

#include "engine/classad/expr.h"
#include "engine/solve/answer.h"
#include "engine/solve/question.h"

// Finds ads that make expressions come out a certain way, or proves that there are none. See docs/solver.md.
//
//   if (neverTrue(start, {anySlot(slot), anyJob()})) ...
//   const Answer answer = canBeTrue(preempt, {thisSlot(slot, {"KeyboardIdle"}), thisJob(plainJob)});
//   if (answer.found()) note(answer.witness->describe());
//
// Answers are deterministic, and any number of threads may ask at once.
namespace condor_policy::solve {

Answer ask(const Question& question);

// The ads of a question about one pairing. A schedd's policy has a job and no target.
struct PairedAds {
  Subject my = anySlot();
  std::optional<Subject> target = {};
  Options options = {};
};

// Their places in the witness.
inline constexpr AdId kMy = 0;
inline constexpr AdId kTarget = 1;

// A question about the scene's ads with no conditions yet, and an expression as a term of it.
Question questionAbout(const PairedAds& scene);
Term termIn(const PairedAds& scene, classad::Expr expr);

Answer canBe(Outcome outcome, const classad::Expr& expr, const PairedAds& scene);
Answer canBeTrue(const classad::Expr& expr, const PairedAds& scene);
Answer canBothBeTrue(const classad::Expr& a, const classad::Expr& b, const PairedAds& scene);
// The first true while the second is not.
Answer canBeTrueWithout(const classad::Expr& a, const classad::Expr& b, const PairedAds& scene);

// These say whether it was proved, so false means "no, or not known".
bool alwaysTrue(const classad::Expr& expr, const PairedAds& scene);
// False or 0, and never UNDEFINED or ERROR. For "the daemon never acts on it", use neverTrue().
bool alwaysFalse(const classad::Expr& expr, const PairedAds& scene);
bool neverTrue(const classad::Expr& expr, const PairedAds& scene);

}  // namespace condor_policy::solve
