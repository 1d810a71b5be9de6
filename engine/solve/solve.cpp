#include "engine/solve/solve.h"

#include <numeric>
#include <utility>

#include "engine/solve/hints.h"
#include "engine/solve/proof.h"
#include "engine/solve/search.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {
namespace {

// The share of the search's limit that is spent before a proof is tried.
constexpr std::size_t kGlanceDivisor = 16;

std::optional<Answer> bySearch(World& world, const Hints& hints, std::size_t evaluations) {
  SearchResult result = search(world, hints, evaluations);
  if (result.witness) return Answer{.witness = std::move(result.witness)};
  if (!result.exhausted) return std::nullopt;
  std::vector<VariableId> variables(world.variables().size());
  std::iota(variables.begin(), variables.end(), 0);
  return Answer{.isProved = true, .assumptions = world.assumptions(variables, true)};
}

Answer askAbout(const PairedAds& scene, std::vector<Condition> conditions) {
  Question question = questionAbout(scene);
  question.conditions = std::move(conditions);
  return ask(question);
}

}  // namespace

Answer ask(const Question& question) {
  const Options& options = question.options;
  World world(question);
  const Hints hints = findHints(world);
  if (auto answer = bySearch(world, hints, options.searchLimit / kGlanceDivisor)) return std::move(*answer);
  if (!world.limitMet().empty()) return {.reason = world.limitMet()};
  Encoder encoder(world);
  const Formula goal = encoder.encode(allOf(world.goals()));
  // Constants and ranges alone may show it.
  if (goal.isFalse()) return {.isProved = true, .assumptions = world.assumptions(encoder.variables(), false)};
  if (auto answer = bySearch(world, hints, options.searchLimit)) return std::move(*answer);
  if (!world.limitMet().empty()) return {.reason = world.limitMet()};
  if (options.proofLimit == 0) return {.reason = "the search found no example"};
  return askZ3(world, hints, encoder, goal);
}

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

}  // namespace condor_policy::solve
