#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lint/baseline.h"
#include "lint/rule.h"

namespace condor_policy::lint {

// Rules that could not look, for want of a host that runs a daemon.
struct Skipped {
  pool::DaemonKind missing;
  Rules rules;
};

struct LintOutcome {
  // Errors, then findings about behaviour, then the rest.
  std::vector<Report> reports;
  std::vector<Skipped> skipped;
  // How many findings were set aside by comments, and by a baseline.
  std::size_t suppressed = 0;
  std::size_t baselined = 0;
  // Entries of the baseline that match no finding any more, and those that this run did not look for.
  std::size_t mended = 0;
  std::vector<Baseline::AcceptedFinding> notLookedAt = {};

  std::size_t count(Severity severity) const;
  bool hasSkipped(const Rule& rule) const;
};

struct RunOptions {
  Rules rules;
  // By rule, in place of the severity that the rule gives.
  std::map<const Rule*, Severity> severities = {};
  // The rules that are turned off. A comment may still name them.
  Rules unselected = {};
  std::optional<Baseline> baseline = {};
  // If any are named, the rules about behaviour look at no others.
  std::vector<std::string> hostsAskedAbout = {};
  // Once it is set, no further rule is started, and the outcome is of no use.
  const std::atomic<bool>* abandoned = nullptr;
};

// Among findings about behaviour of one severity, the order is that of the rules.
LintOutcome run(const pool::Pool& pool, const RunOptions& options);

}  // namespace condor_policy::lint
