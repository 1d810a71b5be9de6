#include "engine/facts/submit_commands.h"

#include "engine/facts/table.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::facts {

std::optional<std::string> whySubmitCommandIsUnread(std::string_view command, CondorVersion version) {
  const std::vector<Row> rows = rowsNamed(data::submit_commands, command);
  if (rows.empty() || rows.front().holdsIn(version)) return std::nullopt;
  const std::vector<ReleaseSpan> spans = rows.front().releases();
  for (const ReleaseSpan& span : spans) {
    if (span.first > version) return cat("it came in HTCondor ", span.first.value_or(version).text());
  }
  return cat("it was removed in HTCondor ", spans.back().end.value_or(version).text());
}

std::vector<std::string> allSubmitCommands() {
  return mapEach(allRows(data::submit_commands), [](const Row& row) { return std::string(row.name()); });
}

}  // namespace condor_policy::facts
