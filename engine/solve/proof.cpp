#include "engine/solve/proof.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/solve/search.h"
#include "engine/solve/z3_solver.h"
#include "engine/source/collections.h"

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
    wishes.erase(wishes.begin() + static_cast<std::ptrdiff_t>(std::ranges::max(conflict)));
  }
}

Answer notSettled(Encoder& encoder, bool limitReached) {
  classad::Expr term = encoder.firstUnmodelled();
  if (!term && !limitReached) term = encoder.opaque().culprit();
  if (!term && !limitReached) term = encoder.symbols().arithmetic().culprit();
  if (!term) return {.reason = "the solver reached its limit"};
  if (term.kind() == classad::Kind::Unknown)
    return {.reason = "part of the text is not known", .unmodelled = term};
  std::string text = classad::unparse(term);
  if (text.size() > kLongestQuotedTerm) text = text.substr(0, text.rfind(' ', kLongestQuotedTerm)) + " ...";
  return {.reason = text + " could not be modelled", .unmodelled = term};
}

Formula isModest(const Symbolic& value, Exact limit) {
  return implies(value.is[kInteger], between(value.integer, {-limit, limit})) &&
         implies(value.is[kReal], between(value.real, {-limit, limit}));
}

Formula isOrdinary(const EncodedAttribute& unknown, const Domain& domain, std::int64_t now,
                   Symbols& symbols) {
  if (domain.optional) return unknown.absent;
  const AttributeValue setting = domain.ordinary(now);
  return setting ? areSame(unknown.value, symbols.constant(*setting)) : symbols.graph().truth(true);
}

// What makes a solution likely to survive the evaluator and to look real, the most wanted first.
std::vector<Formula> wishesFor(const World& world, Encoder& encoder) {
  Symbols& symbols = encoder.symbols();
  std::vector<std::vector<Formula>> tiers(5);
  tiers[0] = symbols.arithmetic().exactness();
  tiers[0].insert(tiers[0].begin(), !symbols.arithmetic().overflows());
  for (const auto& [variable, unknown] : encoder.unknowns()) {
    const Domain& domain = world.variables()[variable].domain;
    const Symbolic& value = unknown.value;
    tiers[1].push_back(unknown.absent || value.isNumber() || value.is[kString]);
    if (domain.date) {
      const Exact now = world.timeIn({});
      tiers[2].push_back(implies(value.is[kInteger], between(value.integer, {now - 60 * 86400, now})));
    } else if (variable != kClock) {
      tiers[1].push_back(isModest(value, kLargeNumber));
      const Exact typical = domain.typical.value_or(classad::Value()).toNumber().value_or(0);
      tiers[2].push_back(implies(
          value.is[kInteger], value.integer >= (typical > 0 ? std::max(1.0L, std::floor(typical / 8)) : 0)));
      tiers[2].push_back(isModest(value, typical > 0 ? typical * 128 : 1e6));
    }
    if (domain.type == facts::AttributeType::Unknown) tiers[3].push_back(!value.is[kReal]);
    tiers[3].push_back(implies(value.is[kString], equal(value.capitals, 0)));
    tiers[variable == kClock ? 1 : 4].push_back(isOrdinary(unknown, domain, world.timeIn({}), symbols));
  }
  std::vector<Formula> all;
  for (const std::vector<Formula>& tier : tiers) addAll(all, tier);
  return all;
}

Assignment assignmentIn(const Model& model, const World& world, Encoder& encoder,
                        Symbols::Invented& invented) {
  Assignment assignment;
  for (const auto& [variable, unknown] : encoder.unknowns()) {
    const TextShape shape = world.variables()[variable].domain.shape;
    AttributeValue& setting = assignment[variable];
    if (model(unknown.absent) == 0)
      setting = encoder.symbols().valueIn(model, unknown.value, shape, invented);
  }
  return assignment;
}

}  // namespace

Answer askZ3(World& world, const Hints& hints, Encoder& encoder, Formula goal) {
  if (encoder.isFull()) return {.reason = "the policy is larger than the solver's limit"};
  Symbols& symbols = encoder.symbols();
  Graph& graph = symbols.graph();
  const Options& options = world.question().options;
  graph.assume(goal);
  // Encoding a law may add others.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t index = 0; index < world.laws().size(); ++index) {
    graph.assume(encoder.encode(world.laws()[index].condition));
  }
  symbols.arithmetic().relateRoundings();
  const std::vector<Formula> wanted = wishesFor(world, encoder);
  Formula allModest = graph.truth(true);
  for (const auto& [variable, unknown] : encoder.unknowns()) {
    if (variable == kClock || world.variables()[variable].domain.date) continue;
    allModest = allModest && isModest(unknown.value, kLargeNumber);
  }
  const Formula realistic = allModest || !symbols.arithmetic().overflows();

  Z3Solver solver(graph, options.proofLimit);
  const Model model = [&solver](Formula formula) { return solver.valueOf(formula); };
  for (int round = 0; round < kMostRefinements; ++round) {
    encoder.opaque().tabulate();
    symbols.updateStringFacts();
    const Satisfiable result =
        solver.check(options.ignoreOverflow ? std::vector{realistic} : std::vector<Formula>{});
    if (result == Satisfiable::GaveUp) return notSettled(encoder, true);
    if (result == Satisfiable::No) {
      Answer answer{.isProved = true, .assumptions = world.assumptions(encoder.variables(), true)};
      if (options.ignoreOverflow && !solver.conflict().empty()) answer.assumptions.emplace_back(kNoOverflow);
      return answer;
    }
    grant(solver, wanted);
    Symbols::Invented invented;
    const Assignment solution = assignmentIn(model, world, encoder, invented);
    SearchResult found = search(world, hints, kEvaluationsPerSolution, solution);
    if (found.witness) return {.witness = std::move(found.witness)};
    const bool learnt = symbols.arithmetic().refine(model);
    if (!encoder.opaque().refine(model, invented) && !learnt) break;
  }
  return notSettled(encoder, false);
}

}  // namespace condor_policy::solve
