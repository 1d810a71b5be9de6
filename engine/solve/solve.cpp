#include "engine/solve/solve.h"

#include <utility>

#include "engine/solve/hints.h"
#include "engine/solve/polish.h"
#include "engine/solve/search.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

Answer ask(const Question& question) {
  World world(question);
  const Hints hints(world);
  SearchResult result = search(world, hints, question.options.searchLimit);
  if (result.exhausted) return {.verdict = Verdict::Impossible, .method = Method::Search};
  if (result.found) {
    if (auto witness = makeWitness(world, hints, std::move(*result.found))) {
      return {.verdict = Verdict::Found, .witness = std::move(witness), .method = Method::Search};
    }
  }
  return {.reason = "the search found no example"};
}

}  // namespace condor_policy::solve
