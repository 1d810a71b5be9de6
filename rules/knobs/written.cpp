#include "rules/knobs/written.h"

#include "engine/source/collections.h"
#include "rules/knobs/continuation.h"

namespace condor_policy::rules {

std::vector<const config::Config*> readingsOf(const pool::Host& host) {
  const bool mayDiffer = std::ranges::any_of(host.config().statements(), [](const config::Statement& one) {
    return isByAdministrator(&one) &&
           (one.kind == config::StatementKind::If || one.kind == config::StatementKind::Include ||
            containsIgnoreCase(one.name, "LOCAL_CONFIG_"));
  });
  if (!mayDiffer) return {&host.config()};
  return mapEach(host.daemons(), [](const pool::Daemon* daemon) { return &daemon->config(); });
}

bool isByAdministrator(const config::Statement* statement) {
  return statement != nullptr &&
         (statement->provider == config::Provider::File || statement->provider == config::Provider::Override);
}

bool isMisread(const config::Statement& statement) {
  if (statement.kind != config::StatementKind::Assignment || statement.words.hasHole()) return false;
  if (!statement.words.empty() || equalsIgnoreCase(statement.name, "use")) return true;
  const std::string_view value = statement.value.str();
  return statement.op != "@=" && statement.valueSpan.begin == statement.opSpan.end &&
         (value.starts_with('=') || value.starts_with("?=") || value.starts_with("!="));
}

bool isRefused(const config::Statement* statement, const config::Config& config) {
  return hasItem(config.errors(), statement, &config::SyntaxError::statement);
}

NameSet namesThatOthersExpand(const config::Config& config) {
  NameSet names;
  for (const config::Mention& mention : config.mentions()) {
    if (!equalsIgnoreCase(mention.name, mention.statement->name)) names.insert(mention.name);
  }
  return names;
}

std::vector<std::string_view> wordsIn(std::string_view text) {
  std::vector<std::string_view> words;
  for (const auto* begin = text.begin(); begin != text.end();) {
    const auto* const end = std::find_if_not(begin, text.end(), isWordCharacter);
    if (end != begin) words.emplace_back(begin, end);
    begin = std::find_if(end, text.end(), isWordCharacter);
  }
  return words;
}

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

const config::Statement* WrittenStatement::next() const {
  if (statement->position + 1 >= config->statements().size() || !statement->span) return nullptr;
  const config::Statement& after = config->statements()[statement->position + 1];
  const SourceFile& file = *statement->span.file;
  const bool isAdjacent =
      after.span.file == &file && after.span.position().line == file.position(statement->span.end).line + 1;
  return isAdjacent ? &after : nullptr;
}

WrittenStatements::WrittenStatements(const pool::Host& host) {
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
