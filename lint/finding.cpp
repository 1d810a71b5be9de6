#include "lint/finding.h"

#include <utility>

namespace condor_policy::lint {

Fix Fix::advice(std::string description) { return {std::move(description)}; }

Fix Fix::replace(Span span, std::string replacement, Safety safety, std::string description) {
  return {std::move(description), {{span, std::move(replacement)}}, safety};
}

Fix Fix::replace(Span span, std::string replacement, std::string description) {
  if (description.empty()) description = "write " + replacement;
  return replace(span, std::move(replacement), Safety::ChangesBehaviour, std::move(description));
}

Fix Fix::rewrite(Span span, std::string_view old, std::string replacement, std::string description) {
  Fix fix = replace(span, std::move(replacement), std::move(description));
  if (span.text() != old) fix.edits.clear();
  return fix;
}

Fix Fix::insertLineAfter(Span statement, const std::string& line, std::string description) {
  if (description.empty()) description = "add " + line;
  if (!statement) return advice(std::move(description));
  const std::size_t end = statement.file->lineAt(statement.end).end;
  // HTCondor does not trim a last line that has no line end, so ours gets one.
  const bool endsFile = end == statement.file->text().size();
  const std::string_view first = statement.file->lineAt(statement.begin).text();
  const std::string_view indent = first.substr(0, first.find_first_not_of(" \t"));
  std::string text;
  for (const std::string_view part : split(line, '\n')) text += cat('\n', indent, part);
  return replace({statement.file, end, end}, text + (endsFile ? "\n" : ""), std::move(description));
}

Fix Fix::removeLines(Span statement, Safety safety, std::string description) {
  if (!statement) return advice(std::move(description));
  const std::string_view text = statement.file->text();
  const std::size_t lineEnd = text.find('\n', statement.end);
  const std::size_t end = lineEnd == std::string_view::npos ? text.size() : lineEnd + 1;
  return replace({statement.file, statement.file->lineAt(statement.begin).begin, end}, "", safety,
                 std::move(description));
}

}  // namespace condor_policy::lint
