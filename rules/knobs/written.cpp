#include "rules/knobs/written.h"

#include <algorithm>
#include <set>

#include "rules/knobs/continuation.h"

namespace condor_policy::rules {

std::vector<const config::Config*> readingsOf(const pool::Host& host) {
  const auto& statements = host.config().statements();
  const bool mayDiffer = std::any_of(statements.begin(), statements.end(), [](const config::Statement& one) {
    return isByAdministrator(&one) &&
           (one.kind == config::Statement::Kind::If || one.kind == config::Statement::Kind::Include ||
            containsIgnoreCase(one.name, "LOCAL_CONFIG_"));
  });
  if (!mayDiffer) return {&host.config()};
  std::vector<const config::Config*> readings;
  for (const pool::Daemon* daemon : host.daemons()) readings.push_back(&daemon->config());
  return readings;
}

bool isByAdministrator(const config::Statement* statement) {
  return statement != nullptr &&
         (statement->provider == config::Provider::File || statement->provider == config::Provider::Override);
}

bool isMisread(const config::Statement& statement) {
  if (statement.kind != config::Statement::Kind::Assignment || statement.words.hasHole()) return false;
  if (!statement.words.empty() || equalsIgnoreCase(statement.name, "use")) return true;
  const std::string_view value = statement.value.str();
  return statement.op != "@=" && statement.valueSpan.begin == statement.opSpan.end &&
         (value.starts_with('=') || value.starts_with("?=") || value.starts_with("!="));
}

std::string_view withoutPrefix(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string quoteValue(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string line = join(splitAny(text, " \t\r\n"), " ");
  if (line.size() > kLongest) {
    std::size_t end = kLongest - 3;
    while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xC0U) == 0x80U) --end;  // inside a character
    line.replace(end, std::string::npos, "...");
  }
  return cat("'", line, "'");
}

const config::Statement* WrittenStatements::Entry::next() const {
  if (statement->position + 1 >= config->statements().size() || !statement->span) return nullptr;
  const config::Statement& after = config->statements()[statement->position + 1];
  const SourceFile& file = *statement->span.file;
  const bool isAdjacent =
      after.span.file == &file && after.span.position().line == file.position(statement->span.end).line + 1;
  return isAdjacent ? &after : nullptr;
}

WrittenStatements::WrittenStatements(lint::RuleContext& /*context*/, const pool::Host& host) {
  std::set<std::pair<const SourceFile*, std::size_t>> seen;
  for (const config::Config* config : readingsOf(host)) {
    std::set<const config::Statement*> refused;
    for (const config::SyntaxError& error : config->errors()) refused.insert(error.statement);
    for (const config::Statement& statement : config->statements()) {
      const bool isReached = statement.taken != config::Taken::No || refused.contains(&statement);
      if (isReached && isByAdministrator(&statement) &&
          seen.emplace(statement.span.file, statement.span.begin).second) {
        const bool followsUnfinished =
            !all.empty() && all.back().next() == &statement &&
            (isUnfinished(*all.back().statement) || endingComment(*all.back().statement) != nullptr);
        all.push_back({&statement, config, followsUnfinished});
      }
    }
  }
}

}  // namespace condor_policy::rules
