#pragma once

#include <vector>

#include "lint/finding.h"

namespace condor_policy::lint {

struct Comparison {
  std::vector<const Report*> gained;
  std::vector<const Report*> lost;
};

// The findings that only one of two runs has. A finding outlasts a moved line, and an edit to its line or a
// change of its message, but not both; one that changes severity is lost and gained.
Comparison compareReports(const std::vector<Report>& before, const std::vector<Report>& after);

}  // namespace condor_policy::lint
