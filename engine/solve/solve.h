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
// In twoJobsRankDifferently(), kTarget is the job that is ranked higher.
inline constexpr AdId kLowerRanked = 2;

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

// One slot, and two jobs like the scene's target (any jobs, if it has none), of which the slot ranks the
// first above the second. What is not a number counts as 0.
Answer twoJobsRankDifferently(const classad::Expr& rank, const PairedAds& scene);

// What a daemon takes from an expression's value.
enum class Use : std::uint8_t {
  Truth,   // whether it is true: START, PREEMPT
  Number,  // a number, or else 0: RANK
  Value,   // all of it
};

// The two terms come out differently for that use.
Condition differ(Term a, Term b, Use use);
Answer canDiffer(const classad::Expr& a, const classad::Expr& b, Use use, const PairedAds& scene);
bool equivalent(const classad::Expr& a, const classad::Expr& b, Use use, const PairedAds& scene);

}  // namespace condor_policy::solve
