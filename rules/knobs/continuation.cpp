#include "rules/knobs/continuation.h"

namespace condor_policy::rules {

bool isUnfinished(const config::Statement& assignment) {
  if (assignment.kind != config::StatementKind::Assignment || assignment.op == "@=") return false;
  const std::string text = maskStrings(trim(assignment.value.str()));
  if (text.ends_with("&&") || text.ends_with("||")) return true;
  const auto count = [&text](char c) { return std::ranges::count(text, c); };
  return !assignment.value.hasHole() && (count('(') > count(')') || count('[') > count(']'));
}

const config::PhysicalLine* endingComment(const config::Statement& statement) {
  const bool has = !statement.lines.empty() && statement.op != "@=" &&
                   statement.lines.back().role == config::PhysicalLine::Role::EndingComment;
  return has ? &statement.lines.back() : nullptr;
}

lint::Fix addBackslash(const config::Statement& statement) {
  const Span& last = statement.lines.back().span;
  return lint::Fix::replace({last.file, last.end, last.end}, " \\",
                            cat("end line ", last.position().line, " with a backslash"));
}

std::string maskStrings(std::string_view text) {
  std::string masked(text);
  std::size_t open = std::string::npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '"' || (open != std::string::npos && text[at - 1] == '\\')) continue;
    if (open != std::string::npos) masked.replace(open, at - open + 1, at - open + 1, '_');
    open = open == std::string::npos ? at : std::string::npos;
  }
  return masked;
}

}  // namespace condor_policy::rules
