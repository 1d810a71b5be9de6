#include "engine/solve/solve.h"

#include <numeric>
#include <utility>

#include "engine/solve/hints.h"
#include "engine/solve/polish.h"
#include "engine/solve/proof.h"
#include "engine/solve/search.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {
namespace {

// The share of the search's limit that is spent before a proof is tried.
constexpr std::size_t kGlanceDivisor = 16;

std::optional<Answer> bySearch(World& world, const Hints& hints, std::size_t evaluations) {
  SearchResult result = search(world, hints, evaluations);
  if (result.exhausted) {
    std::vector<VariableId> variables(world.variables().size());
    std::iota(variables.begin(), variables.end(), 0);
    return Answer{.verdict = Solvability::Impossible,
                  .assumptions = world.assumptions(variables, true),
                  .method = Method::Search};
  }
  auto witness = result.found ? makeWitness(world, hints, std::move(*result.found)) : std::nullopt;
  if (!witness) return std::nullopt;
  return Answer{.verdict = Solvability::Found, .witness = std::move(witness), .method = Method::Search};
}

}  // namespace

Answer ask(const Question& question) {
  const Options& options = question.options;
  World world(question);
  const Hints hints(world);
  if (auto answer = bySearch(world, hints, options.searchLimit / kGlanceDivisor)) return std::move(*answer);
  if (!world.limitMet().empty()) return {.reason = world.limitMet()};
  ProofAttempt proof(world, hints);
  if (auto answer = proof.byFolding()) return std::move(*answer);
  if (auto answer = bySearch(world, hints, options.searchLimit)) return std::move(*answer);
  if (!world.limitMet().empty()) return {.reason = world.limitMet()};
  return options.proofLimit > 0 ? proof.byZ3() : Answer{.reason = "the search found no example"};
}

}  // namespace condor_policy::solve
