// Ansible's filters and tests for regular expressions.
#include "engine/classad/pattern.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/filters.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

using Matches = std::vector<MatchGroups>;

// The first argument is the pattern, and those from `flags` on are ignorecase and multiline.
std::optional<Matches> matchesIn(const FilterCall& call, std::size_t flags, std::size_t most) {
  constexpr std::size_t kMostWork = 100'000;
  const classad::Pattern pattern(call.text(0),
                                 cat(call.flag(flags) ? "i" : "", call.flag(flags + 1) ? "m" : ""));
  if (pattern.problem()) return std::nullopt;
  Matches matches;
  const std::string& text = call.subject.str();
  bool wasEmpty = false;
  for (std::size_t from = 0; from <= text.size() && matches.size() < most;) {
    classad::PatternMatch found = pattern.match(text, from, wasEmpty, kMostWork);
    if (!call.context.budget().spend(1 + found.work / 16)) return std::nullopt;
    if (found.outcome == classad::PatternOutcome::Found) {
      if (found.groups.front().begin < from || found.groups.front().begin > found.groups.front().end)
        return std::nullopt;
      from = found.groups.front().end;
      wasEmpty = found.groups.front().begin == from;
      matches.push_back(std::move(found.groups));
    } else if (found.outcome != classad::PatternOutcome::NotFound) {
      return std::nullopt;
    } else if (std::exchange(wasEmpty, false)) {
      ++from;
    } else {
      break;
    }
  }
  return matches;
}

std::string_view groupOf(const std::string& text, const MatchGroups& groups, std::size_t number) {
  return number < groups.size() && groups[number].begin <= text.size() ? groups[number].of(text)
                                                                       : std::string_view();
}

Data patternReplaced(const FilterCall& call) {
  const std::optional<Matches> matches =
      matchesIn(call, 2, call.whole(4, 0) > 0 ? call.whole(4, 0) : SIZE_MAX);
  if (!matches) return {};
  const std::string& text = call.subject.str();
  const std::string replacement = call.text(1);
  std::string result;
  std::size_t from = 0;
  for (const MatchGroups& groups : *matches) {
    if (!call.context.budget().spend(replacement.size() / 16)) return {};
    result.append(text, from, groups.front().begin - from);
    from = groups.front().end;
    for (std::string_view rest = replacement; !rest.empty();) {
      const char letter = rest.size() > 1 && rest.front() == '\\' ? rest[1] : '\0';
      std::size_t length = 2;
      if (letter >= '1' && letter <= '9' && (rest.size() == 2 || !isDigit(rest[2]))) {
        result += groupOf(text, groups, letter - '0');
      } else if (rest.starts_with("\\g<") && rest.size() > 4 && isDigit(rest[3]) && rest[4] == '>') {
        result += groupOf(text, groups, rest[3] - '0');
        length = 5;
      } else if (letter == 'n' || letter == 't' || letter == '\\') {
        result += letter == 'n' ? '\n' : letter == 't' ? '\t' : '\\';
      } else if (isLetter(letter) || isDigit(letter)) {
        return {};
      } else {
        result += rest.front();
        length = 1;
      }
      if (result.size() > kMaxRenderedBytes) return {};
      rest.remove_prefix(length);
    }
  }
  return Data::text(result.append(text, from));
}

Data firstMatch(const FilterCall& call) {
  const std::optional<Matches> matches = matchesIn(call, 2, 1);
  if (!matches) return {};
  if (matches->empty()) return Data::null();
  const std::string group = call.text(1, "\\0");
  if (group.size() != 2 || !isDigit(group[1])) return {};
  const Data found = Data::text(groupOf(call.subject.str(), matches->front(), group[1] - '0'));
  return call.has(1) ? Data::list({found}) : found;
}

template <bool kAtStart>
Data isMatch(const FilterCall& call) {
  const std::optional<Matches> matches = matchesIn(call, 1, 1);
  return matches ? Data::boolean(!matches->empty() && (!kAtStart || matches->front().front().begin == 0))
                 : Data();
}

}  // namespace

std::vector<JinjaFilter> patternFilters() {
  return {
      {"regex_replace", "pattern replacement ignorecase multiline count", Need::Text, patternReplaced},
      {"regex_search", "pattern group ignorecase multiline", Need::Text, firstMatch},
      {"?match", "pattern ignorecase multiline", Need::Text, isMatch<true>},
      {"?search ?regex", "pattern ignorecase multiline", Need::Text, isMatch<false>},
  };
}

}  // namespace condor_policy::repository::jinja
