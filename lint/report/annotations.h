// Findings as CI systems take them: one for each place, with all its words in one text.
#pragma once

#include <string>
#include <vector>

#include "lint/runner.h"

namespace condor_policy::lint {

struct Annotation {
  const Report* report;
  Place place;
  // Unlike that of any other annotation of the run, and the same after lines have moved.
  std::string fingerprint;
};

std::vector<Annotation> annotationsOf(const Outcome& outcome);

// The message, then a line for each related place, each example, the hosts and the fix. It is printable.
std::string fullText(const Report& report);

// Counts characters from 1, where a Position counts bytes.
std::size_t characterColumn(const SourceFile& file, std::size_t offset);

// Workflow commands for GitHub Actions.
std::string renderGitHub(const Outcome& outcome);
// GitLab's Code Quality report.
std::string renderGitLab(const Outcome& outcome);

}  // namespace condor_policy::lint
