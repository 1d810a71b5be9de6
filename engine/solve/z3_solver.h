#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/solve/formula.h"

namespace condor_policy::solve {

enum class Satisfiable : std::uint8_t { Yes, No, GaveUp };

// Z3, on one graph's facts. Each has a context of its own, so answers do not depend on earlier questions.
class Z3Solver {
 public:
  // `limit` is Z3's count of work, for all checks together.
  Z3Solver(const Graph& graph, unsigned limit);
  ~Z3Solver();

  // Whether the graph's facts, as they now are, and the assumptions can all hold.
  Satisfiable check(const std::vector<Formula>& assumptions = {});
  // After No: the places of some assumptions that cannot hold together.
  std::vector<std::size_t> conflict() const;
  // In the solution of the last check that said Yes.
  Exact valueOf(Formula formula);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace condor_policy::solve
