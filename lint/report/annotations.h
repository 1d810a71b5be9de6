// Findings as CI systems take them: one for each place, with all its words in one text.
#pragma once

#include <string>
#include <vector>

#include "lint/repository_paths.h"
#include "lint/runner.h"

namespace condor_policy::lint {

struct Annotation {
  const Report* report;
  FindingPlace place;
  // Unlike that of any other annotation of the run, and the same after lines have moved.
  std::string fingerprint;
  // The message, then a line for each related place, each example, the hosts and the fix. It is printable.
  std::string text;
};

std::vector<Annotation> annotationsOf(const LintOutcome& outcome, const RepositoryPaths& paths);

// A file that was not read, or an optional one that is absent.
struct FileNotice {
  // "not-read" or "absent"
  std::string_view kind;
  // It is printable.
  std::string message;
  // The line that asks for the file, or with no line the file itself.
  std::string path;
  std::size_t line = 0;
};

std::vector<FileNotice> fileNoticesOf(const pool::Pool& pool, const RepositoryPaths& paths);

// Counts characters from 1, where a Position counts bytes.
std::size_t characterColumn(const SourceFile& file, std::size_t offset);

// Workflow commands for GitHub Actions.
std::string renderGitHub(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths);
// GitLab's Code Quality report.
std::string renderGitLab(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths);

}  // namespace condor_policy::lint
