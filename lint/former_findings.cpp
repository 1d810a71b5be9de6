#include "lint/former_findings.h"

#include <algorithm>
#include <array>
#include <vector>

#include "engine/source/text.h"
#include "lint/rule.h"

namespace condor_policy::lint {
namespace {

struct FormerRule {
  std::string_view now;
  std::string_view name;
  std::string_view group;
};

// A knob is unknown, or taken for a typo, until the tables reach the release that reads it.
constexpr std::array kFormerRules = std::to_array<FormerRule>({
    {"knob-too-new", "unused-setting", "knobs"},
    {"knob-too-new", "knob-typo", "knobs"},
    {"bare-carriage-return", "expression-syntax", "expressions"},
    {"bare-carriage-return", "syntax-error", "syntax"},
});

// A template's statement ends with the last text that it prints, which depends on how many of its variables
// are known. So it may once have run on to a later tag, or to the end of its line.
std::vector<Span> extentsOf(const Span& statement) {
  constexpr std::size_t kLongestTail = 2000;
  std::vector<Span> extents = {statement};
  if (!statement) return extents;
  const std::string_view tail = statement.file->text().substr(statement.end, kLongestTail);
  for (std::size_t length = 1; length <= tail.size(); ++length) {
    const std::string_view more = tail.substr(0, length);
    const std::string_view next = tail.substr(length, 2);
    const bool endsLine = more.ends_with('\n') || next.empty();
    if (endsLine || more.ends_with('}') || more.ends_with("%>") || next.starts_with('{') || next == "<%")
      extents.push_back({statement.file, statement.begin, statement.end + length});
    if (endsLine && !trimRight(more).ends_with('\\')) break;
  }
  return extents;
}

// Jinja drops the line end after a block tag, so lines that were once read apart may now be one statement.
std::vector<Span> linesJoinedIn(const Span& statement) {
  std::vector<Span> parts = {statement};
  if (!statement) return parts;
  const std::string_view text = statement.text();
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
    if (!trimRight(text.substr(0, end)).ends_with("%}")) continue;
    // It ended before the line's tags, or at one of them.
    const std::size_t firstTag = std::min(text.find("{%", start), end);
    parts.push_back({statement.file, statement.begin + start, statement.begin + firstTag});
    start = end + 1;
  }
  if (start > 0) parts.push_back({statement.file, statement.begin + start, statement.end});
  return parts;
}

}  // namespace

bool namesFormerRule(const Rule& rule, std::string_view word) {
  return std::ranges::any_of(kFormerRules, [&](const FormerRule& former) {
    return former.now == rule.name &&
           (equalsIgnoreCase(word, former.name) || equalsIgnoreCase(word, former.group));
  });
}

std::string fingerprintIn(const Baseline& baseline, const Rule& rule, const Span& statement) {
  std::vector<std::string_view> names = {rule.name};
  for (const FormerRule& former : kFormerRules) {
    if (former.now == rule.name) names.push_back(former.name);
  }
  for (const Span& part : linesJoinedIn(statement)) {
    for (const Span& extent : extentsOf(part)) {
      for (const std::string_view name : names) {
        if (std::string stored = fingerprint(name, extent); baseline.has(stored)) return stored;
      }
    }
  }
  return fingerprint(rule, statement);
}

}  // namespace condor_policy::lint
