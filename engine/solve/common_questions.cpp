#include <utility>

#include "engine/solve/solve.h"

namespace condor_policy::solve {
namespace {

Answer askAbout(const PairedAds& scene, std::vector<Condition> conditions) {
  Question question = questionAbout(scene);
  question.conditions = std::move(conditions);
  return ask(question);
}

}  // namespace

Question questionAbout(const PairedAds& scene) {
  Question question{scene.options};
  question.add(scene.my);
  if (scene.target) question.add(*scene.target);
  return question;
}

Term termIn(const PairedAds& scene, classad::Expr expr) {
  return {std::move(expr), kMy, scene.target ? std::optional(kTarget) : std::nullopt};
}

Answer canBe(Outcome outcome, const classad::Expr& expr, const PairedAds& scene) {
  return askAbout(scene, {is(outcome, termIn(scene, expr))});
}

Answer canBeTrue(const classad::Expr& expr, const PairedAds& scene) {
  return canBe(Outcome::True, expr, scene);
}

Answer canBothBeTrue(const classad::Expr& a, const classad::Expr& b, const PairedAds& scene) {
  return askAbout(scene, {isTrue(termIn(scene, a)), isTrue(termIn(scene, b))});
}

Answer canBeTrueWithout(const classad::Expr& a, const classad::Expr& b, const PairedAds& scene) {
  return askAbout(scene, {isTrue(termIn(scene, a)), notTrue(termIn(scene, b))});
}

bool alwaysTrue(const classad::Expr& expr, const PairedAds& scene) {
  return canBe(Outcome::NotTrue, expr, scene).impossible();
}

bool alwaysFalse(const classad::Expr& expr, const PairedAds& scene) {
  return askAbout(scene, {negated(is(Outcome::False, termIn(scene, expr)))}).impossible();
}

bool neverTrue(const classad::Expr& expr, const PairedAds& scene) {
  return canBeTrue(expr, scene).impossible();
}

Answer twoJobsRankDifferently(const classad::Expr& rank, const PairedAds& scene) {
  const Subject job = scene.target.value_or(anyJob());
  Question question{scene.options, {scene.my, job, job}};
  question.require(above({{rank, kMy, kTarget}}, {{rank, kMy, kLowerRanked}}));
  return ask(question);
}

Condition differ(Term a, Term b, Use use) {
  if (use == Use::Truth) return anyOf({allOf({isTrue(a), notTrue(b)}), allOf({notTrue(a), isTrue(b)})});
  Condition otherValues = negated(sameValue(a, b));
  if (use == Use::Value) return otherValues;
  // Two NaNs are not tied, but they are the same.
  return allOf({otherValues, negated(tied({std::move(a)}, {std::move(b)}))});
}

Answer canDiffer(const classad::Expr& a, const classad::Expr& b, Use use, const PairedAds& scene) {
  return askAbout(scene, {differ(termIn(scene, a), termIn(scene, b), use)});
}

bool equivalent(const classad::Expr& a, const classad::Expr& b, Use use, const PairedAds& scene) {
  return canDiffer(a, b, use, scene).impossible();
}

}  // namespace condor_policy::solve
