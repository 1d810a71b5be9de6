#include "lint/statement_index.h"

namespace condor_policy::lint {

StatementIndex::StatementIndex(const pool::Host& host) {
  for (const config::Statement& statement : host.config().statements()) {
    if (statement.provider == config::Provider::Template || !statement.span) continue;
    byStart_.try_emplace({statement.span.file, statement.span.begin}, &statement);
  }
}

const config::Statement* StatementIndex::holding(const Span& span) const {
  auto found = byStart_.upper_bound({span.file, span.begin});
  if (found == byStart_.begin()) return nullptr;
  const config::Statement* const before = (--found)->second;
  return before->span.file == span.file && span.begin <= before->span.end ? before : nullptr;
}

const config::Statement* StatementIndex::following(const Span& span) const {
  const auto found = byStart_.lower_bound({span.file, span.begin});
  return found != byStart_.end() && found->first.first == span.file ? found->second : nullptr;
}

Span placeOfRole(const pool::Host& host) {
  for (const config::Statement* assignment : host.config().assignmentsTo("DAEMON_LIST")) {
    if (assignment->written().span) return assignment->written().span;
  }
  for (const config::Statement& statement : host.config().statements()) {
    if (statement.span) return statement.span;
  }
  return {};
}

std::vector<const SourceFile*> submitFilesOf(const pool::Pool& pool) {
  std::vector<const SourceFile*> files;
  for (const std::string& path : pool.layout().submitFiles) {
    if (const Result<const SourceFile*> file = pool.sources().open(path)) files.push_back(*file);
  }
  return files;
}

}  // namespace condor_policy::lint
