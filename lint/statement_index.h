#pragma once

#include <map>
#include <utility>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

// Finds the statement that the administrator wrote at a place in a host's files.
class StatementIndex {
 public:
  explicit StatementIndex(const pool::Host& host);

  const config::Statement* holding(const Span& span) const;
  // The first that starts at or after the span, in its file.
  const config::Statement* following(const Span& span) const;

 private:
  std::map<std::pair<const SourceFile*, std::size_t>, const config::Statement*> byStart_;
};

// The line that gives a host its role, else its first statement: where a finding about a default sits.
Span placeOfRole(const pool::Host& host);

// Those of the layout that can be read.
std::vector<const SourceFile*> submitFilesOf(const pool::Pool& pool);

}  // namespace condor_policy::lint
