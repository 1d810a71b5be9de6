#include "engine/solve/proof.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/solve/polish.h"
#include "engine/solve/search.h"

namespace condor_policy::solve {
namespace {

// How many solutions may fail on the evaluator before we give up.
constexpr int kMostRefinements = 12;
constexpr int kMostWishesDropped = 80;
constexpr std::size_t kEvaluationsPerSolution = 100;
constexpr std::size_t kLongestQuotedTerm = 100;
constexpr Exact kLargeNumber = 0x1p31L;

// Leaves the solver at a solution that grants as many of the wishes as it easily can, the first ones first.
void grant(Z3Solver& solver, std::vector<Formula> wishes) {
  std::erase_if(wishes, [](Formula wish) { return wish.isConstant(); });
  for (int dropped = 0; dropped < kMostWishesDropped && !wishes.empty(); ++dropped) {
    if (solver.check(wishes) != Satisfiable::No) return;
    const std::vector<std::size_t> conflict = solver.conflict();
    if (conflict.empty()) return;
    wishes.erase(wishes.begin() +
                 static_cast<std::ptrdiff_t>(*std::max_element(conflict.begin(), conflict.end())));
  }
}

}  // namespace

ProofAttempt::ProofAttempt(World& world, const Hints& hints) : world_(world), hints_(hints), encoder_(world) {
  goal_ = encoder_.encode(allOf(world.goals()));
}

std::optional<Answer> ProofAttempt::byFolding() const {
  return goal_.isFalse() ? std::optional(impossible(Method::Ranges)) : std::nullopt;
}

Answer ProofAttempt::impossible(Method method) const {
  std::vector<VariableId> variables;
  for (const auto& [variable, unknown] : encoder_.unknowns()) variables.push_back(variable);
  return {.verdict = Solvability::Impossible,
          .assumptions = world_.assumptions(variables, method == Method::Z3),
          .method = method};
}

Answer ProofAttempt::unknown(bool limitReached) {
  classad::Expr term = encoder_.firstUnmodelled();
  if (!term && !limitReached) term = encoder_.opaque().culprit();
  if (!term && !limitReached) term = encoder_.symbols().arithmetic().culprit();
  if (!term) return {.reason = "the solver reached its limit"};
  if (term.kind() == classad::Kind::Unknown)
    return {.reason = "part of the text is not known", .unmodelled = term};
  std::string text = classad::unparse(term);
  if (text.size() > kLongestQuotedTerm) text = text.substr(0, text.rfind(' ', kLongestQuotedTerm)) + " ...";
  return {.reason = text + " could not be modelled", .unmodelled = term};
}

Formula ProofAttempt::isModest(VariableId variable, Exact limit) {
  const Symbolic& value = encoder_.unknowns().at(variable).value;
  return implies(value.is[kInteger], between(value.integer, {-limit, limit})) &&
         implies(value.is[kReal], between(value.real, {-limit, limit}));
}

Formula ProofAttempt::isOrdinary(VariableId variable) {
  Symbols& symbols = encoder_.symbols();
  const Encoder::Unknown& unknown = encoder_.unknowns().at(variable);
  if (world_.variables()[variable].domain.optional) return unknown.absent;
  const AttributeValue setting = world_.ordinary(variable, {});
  return setting ? areSame(unknown.value, symbols.constant(*setting)) : symbols.graph().truth(true);
}

// What makes a solution likely to survive the evaluator and to look real, the most wanted first.
std::vector<Formula> ProofAttempt::wishes() {
  Symbols& symbols = encoder_.symbols();
  std::vector<std::vector<Formula>> tiers(5);
  tiers[0] = symbols.arithmetic().exactness();
  tiers[0].insert(tiers[0].begin(), !symbols.arithmetic().overflows());
  for (const auto& [variable, unknown] : encoder_.unknowns()) {
    const Domain& domain = world_.variables()[variable].domain;
    const Symbolic& value = unknown.value;
    tiers[1].push_back(unknown.absent || value.isNumber() || value.is[kString]);
    if (domain.date) {
      const Exact now = world_.timeIn({});
      tiers[2].push_back(implies(value.is[kInteger], between(value.integer, {now - 60 * 86400, now})));
    } else if (variable != kClock) {
      tiers[1].push_back(isModest(variable, kLargeNumber));
      const Exact typical = domain.typical.value_or(classad::Value()).toNumber().value_or(0);
      tiers[2].push_back(implies(
          value.is[kInteger], value.integer >= (typical > 0 ? std::max(1.0L, std::floor(typical / 8)) : 0)));
      tiers[2].push_back(isModest(variable, typical > 0 ? typical * 128 : 1e6));
    }
    if (domain.type == facts::AttributeType::Unknown) tiers[3].push_back(!value.is[kReal]);
    tiers[3].push_back(implies(value.is[kString], equal(value.capitals, 0)));
    tiers[variable == kClock ? 1 : 4].push_back(isOrdinary(variable));
  }
  std::vector<Formula> all;
  for (const std::vector<Formula>& tier : tiers) all.insert(all.end(), tier.begin(), tier.end());
  return all;
}

Assignment ProofAttempt::assignmentIn(const Model& model, Symbols::Invented& invented) {
  Assignment assignment;
  for (const auto& [variable, unknown] : encoder_.unknowns()) {
    const TextShape shape = world_.variables()[variable].domain.shape;
    AttributeValue& setting = assignment[variable];
    if (model(unknown.absent) == 0)
      setting = encoder_.symbols().valueIn(model, unknown.value, shape, invented);
  }
  return assignment;
}

Answer ProofAttempt::byZ3() {
  if (encoder_.isFull()) return {.reason = "the policy is larger than the solver's limit"};
  Symbols& symbols = encoder_.symbols();
  Graph& graph = symbols.graph();
  const Options& options = world_.question().options;
  graph.assume(goal_);
  // Encoding a law may add others.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t index = 0; index < world_.laws().size(); ++index) {
    graph.assume(encoder_.encode(world_.laws()[index].condition));
  }
  symbols.arithmetic().relateRoundings();
  const std::vector<Formula> wanted = wishes();
  Formula allModest = graph.truth(true);
  for (const auto& [variable, unknown] : encoder_.unknowns()) {
    if (variable == kClock || world_.variables()[variable].domain.date) continue;
    allModest = allModest && isModest(variable, kLargeNumber);
  }
  const Formula realistic = allModest || !symbols.arithmetic().overflows();

  Z3Solver solver(graph, options.proofLimit);
  const Model model = [&solver](Formula formula) { return solver.valueOf(formula); };
  for (int round = 0; round < kMostRefinements; ++round) {
    encoder_.opaque().tabulate();
    symbols.updateStringFacts();
    const Satisfiable result =
        solver.check(options.ignoreOverflow ? std::vector{realistic} : std::vector<Formula>{});
    if (result == Satisfiable::GaveUp) return unknown(true);
    if (result == Satisfiable::No) {
      Answer answer = impossible(Method::Z3);
      if (options.ignoreOverflow && !solver.conflict().empty()) answer.assumptions.emplace_back(kNoOverflow);
      return answer;
    }
    grant(solver, wanted);
    Symbols::Invented invented;
    SearchResult found = search(world_, hints_, kEvaluationsPerSolution, assignmentIn(model, invented));
    if (auto witness = found.found ? makeWitness(world_, hints_, std::move(*found.found)) : std::nullopt) {
      return {.verdict = Solvability::Found, .witness = std::move(witness), .method = Method::Z3};
    }
    const bool learnt = symbols.arithmetic().refine(model);
    if (!encoder_.opaque().refine(model, invented) && !learnt) break;
  }
  return unknown(false);
}

}  // namespace condor_policy::solve
