#include "lint/report/patch.h"

#include <algorithm>
#include <vector>

#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy::lint {
namespace {

using Lines = std::vector<std::string_view>;

struct PatchLine {
  char mark;
  std::string_view text;
  // How many lines of each side come before it.
  std::size_t oldIndex;
  std::size_t newIndex;
};

Lines linesWithEnds(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// How many lines to drop and to add to reach the nearest pair that agree. Fixes are few and small, so this
// finds what a search for the shortest diff would, and a correct one in any case.
std::pair<std::size_t, std::size_t> nextAgreement(const Lines& before, std::size_t i, const Lines& after,
                                                  std::size_t j) {
  constexpr std::size_t kFurthest = 2000;
  for (std::size_t distance = 1; distance < kFurthest && i + j + distance < before.size() + after.size();
       ++distance) {
    for (std::size_t dropped = 0; dropped <= distance && i + dropped < before.size(); ++dropped) {
      const std::size_t added = distance - dropped;
      if (j + added < after.size() && before[i + dropped] == after[j + added]) return {dropped, added};
    }
  }
  return {before.size() - i, after.size() - j};
}

std::vector<PatchLine> align(const Lines& before, const Lines& after) {
  std::vector<PatchLine> lines;
  for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    if (i < before.size() && j < after.size() && before[i] == after[j]) {
      lines.push_back({' ', before[i], i, j});
      ++i;
      ++j;
      continue;
    }
    const auto [dropped, added] = nextAgreement(before, i, after, j);
    for (const std::size_t end = i + dropped; i < end; ++i) lines.push_back({'-', before[i], i, j});
    for (const std::size_t end = j + added; j < end; ++j) lines.push_back({'+', after[j], i, j});
  }
  return lines;
}

std::string renderHunk(const std::vector<PatchLine>& lines, std::size_t begin, std::size_t end) {
  std::string body;
  std::size_t oldCount = 0;
  std::size_t newCount = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const PatchLine& line = lines[i];
    body += cat(line.mark, line.text, line.text.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    oldCount += line.mark != '+' ? 1 : 0;
    newCount += line.mark != '-' ? 1 : 0;
  }
  const auto range = [](std::size_t index, std::size_t count) {
    return cat(index + (count > 0 ? 1 : 0), ",", count);
  };
  return cat("@@ -", range(lines[begin].oldIndex, oldCount), " +", range(lines[begin].newIndex, newCount),
             " @@\n", body);
}

std::vector<bool> contextWithSecrets(const std::vector<PatchLine>& lines, std::string_view before) {
  const std::vector<std::string_view> secrets = secretsInFile(before);
  std::vector<bool> marked(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i].text;
    marked[i] = lines[i].mark == ' ' && std::ranges::any_of(secrets, [line](std::string_view secret) {
                  return secret.begin() < line.end() && line.begin() < secret.end();
                });
  }
  return marked;
}

}  // namespace

std::string unifiedDiff(std::string_view name, std::string_view before, std::string_view after) {
  constexpr std::size_t kContext = 3;
  const std::vector<PatchLine> lines = align(linesWithEnds(before), linesWithEnds(after));
  // A tab tells `patch` where a name with spaces ends.
  const char* const nameEnd = hasText(name, " ") ? "\t\n" : "\n";
  std::string text = cat("--- ", name, nameEnd, "+++ ", name, nameEnd);
  const std::vector<bool> isSecret = contextWithSecrets(lines, before);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].mark == ' ') continue;
    const std::size_t first = i;
    for (std::size_t next = i + 1; next < lines.size() && next <= i + 2 * kContext + 1 && !isSecret[next];
         ++next) {
      if (lines[next].mark != ' ') i = next;
    }
    // `patch` takes a hunk with less context on one side to be at that end of the file, so both sides shrink.
    const auto meetsSecret = [&](std::size_t distance) {
      return (distance <= first && isSecret[first - distance]) ||
             (i + distance < lines.size() && isSecret[i + distance]);
    };
    std::size_t context = 0;
    while (context < kContext && !meetsSecret(context + 1)) ++context;
    text += renderHunk(lines, first - std::min(first, context), std::min(i + context + 1, lines.size()));
  }
  return text;
}

}  // namespace condor_policy::lint
