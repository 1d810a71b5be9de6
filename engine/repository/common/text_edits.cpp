#include "engine/repository/common/text_edits.h"

#include <algorithm>

#include "engine/classad/pattern.h"
#include "engine/repository/common/output.h"

namespace condor_policy::repository {
namespace {

constexpr std::size_t kMaxMatchWork = 100'000;

}  // namespace

TracedText madeAt(std::string_view text, const Span& span) {
  return {text, {.span = span, .provider = config::Provider::File}};
}

TracedText sliceFrom(const TracedText& text, std::size_t begin) {
  return text.slice({std::min(begin, text.size()), text.size()});
}

TracedText joinTexts(const std::vector<TracedText>& texts, std::string_view separator) {
  TracedText joined;
  for (const TracedText& text : texts) {
    if (&text != texts.data())
      joined.append(madeAt(separator, joined.spanOf({joined.size(), joined.size()})));
    joined.append(text);
    if (joined.size() > kMaxRenderedBytes) return holeFor(text.span());
  }
  return joined;
}

TracedText concatenated(TracedText text, const TracedText& more) {
  text.append(more);
  return text;
}

std::vector<TracedText> linesOf(const TracedText& text) {
  std::vector<TracedText> lines;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.str().find('\n', begin), text.size() - 1) + 1;
    lines.push_back(text.slice({begin, end}));
    begin = end;
  }
  return lines;
}

TracedText withPlainLineEnds(const TracedText& text) {
  TracedText plain;
  std::size_t begin = 0;
  for (std::size_t end = 0; (end = text.str().find("\r\n", begin)) != std::string::npos; begin = end + 1)
    plain.append(text, {begin, end});
  plain.append(text, {begin, text.size()});
  return plain;
}

TracedText withEscapes(const TracedText& text) {
  static constexpr std::string_view kLetters = "ntr\\'\"";
  static constexpr std::string_view kMeanings = "\n\t\r\\'\"";
  TracedText result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.str().find('\\', at)) < text.size() - 1 && !text.empty(); at += 2) {
    const std::size_t letter = kLetters.find(text.str()[at + 1]);
    if (letter == std::string_view::npos) continue;
    result.append(text, {copied, at});
    result.append(madeAt(kMeanings.substr(letter, 1), text.spanOf({at, at + 2})));
    copied = at + 2;
  }
  result.append(text, {copied, text.size()});
  return result;
}

TracedText printedAt(const TracedText& value, const Span& tag, const Span& variable) {
  Output out;
  out.print(value, tag, variable);
  return out.failure() ? holeFor(tag) : out.asText();
}

TracedText withReplaced(const TracedText& text, std::string_view part, const TracedText& replacement,
                        std::size_t most) {
  TracedText result;
  std::size_t begin = 0;
  for (std::size_t at = 0;
       !part.empty() && most-- > 0 && (at = text.str().find(part, begin)) != std::string::npos;) {
    result.append(text, {begin, at});
    result.append(replacement);
    begin = at + part.size();
    if (result.size() > kMaxRenderedBytes || result.segments().size() > kMaxRenderSteps)
      return holeFor(text.span());
  }
  result.append(text, {begin, text.size()});
  return result;
}

std::optional<std::vector<MatchGroups>> findMatches(std::string_view text, std::string_view pattern,
                                                    std::string_view options, std::size_t most,
                                                    bool skipsAdjoining) {
  using Outcome = classad::PatternOutcome;
  static const classad::PatternCache kCache;
  const auto compiled = kCache.compiled(pattern, options);
  if (compiled->problem()) return std::nullopt;
  std::vector<MatchGroups> all;
  for (std::size_t from = 0, work = 0; from <= text.size() && all.size() < most;) {
    classad::PatternMatch match = compiled->match(text, from, false, kMaxMatchWork);
    if (match.outcome == Outcome::NotFound) break;
    work += match.work + 1;
    if (match.outcome != Outcome::Found || work > kMaxMatchWork) return std::nullopt;
    const config::Range whole = match.groups.front();
    if (whole.begin < from) return std::nullopt;
    from = std::max(whole.end, whole.begin + 1);
    if (!skipsAdjoining || all.empty() || whole.end != all.back().front().end)
      all.push_back(std::move(match.groups));
  }
  return all;
}

std::optional<bool> hasMatch(std::string_view text, std::string_view pattern, std::string_view options) {
  const auto matches = findMatches(text, pattern, options, 1);
  return matches ? std::optional(!matches->empty()) : std::nullopt;
}

std::optional<TracedText> withMatchesReplaced(const TracedText& text, std::string_view pattern,
                                              std::string_view options, const MatchReplacer& replace,
                                              std::size_t most) {
  const auto matches = findMatches(text.str(), pattern, options, most, true);
  if (!matches) return std::nullopt;
  TracedText result;
  std::size_t copied = 0;
  for (const MatchGroups& groups : *matches) {
    if (result.size() > kMaxRenderedBytes) return std::nullopt;
    result.append(text, {copied, groups.front().begin});
    result.append(replace(groups));
    copied = groups.front().end;
  }
  result.append(text, {copied, text.size()});
  return result;
}

}  // namespace condor_policy::repository
