// Work on text that keeps the places and holes of what it leaves alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/repository/common/data.h"

namespace condor_policy::repository {

// Text that was worked out from what stands at `span`.
TracedText madeAt(std::string_view text, const Span& span = {});
TracedText sliceFrom(const TracedText& text, std::size_t begin);
TracedText joinTexts(const std::vector<TracedText>& texts, std::string_view separator);
TracedText concatenated(TracedText text, const TracedText& more);
// Each with its line end.
std::vector<TracedText> linesOf(const TracedText& text);
// With LF for CRLF.
TracedText withPlainLineEnds(const TracedText& text);
// The text with \n, \t and the like carried out, as printf and `echo -e` do.
TracedText withEscapes(const TracedText& text);
// The value as Output::print places it.
TracedText printedAt(const TracedText& value, const Span& tag, const Span& variable = {});

// A hole if the result would pass kMaxRenderedBytes.
TracedText withReplaced(const TracedText& text, std::string_view part, const TracedText& replacement,
                        std::size_t most = SIZE_MAX);

// A regular expression in Perl's syntax. Each gives nothing if it does not compile or takes too much work.
std::optional<bool> hasMatch(std::string_view text, std::string_view pattern, std::string_view options = {});
// The whole match, and then each group.
using MatchGroups = std::vector<config::Range>;
// With `skipsAdjoining`, an empty match straight after another does not count.
std::optional<std::vector<MatchGroups>> findMatches(std::string_view text, std::string_view pattern,
                                                    std::string_view options, std::size_t most,
                                                    bool skipsAdjoining = false);
using MatchReplacer = std::function<TracedText(const MatchGroups&)>;
std::optional<TracedText> withMatchesReplaced(const TracedText& text, std::string_view pattern,
                                              std::string_view options, const MatchReplacer& replace,
                                              std::size_t most = SIZE_MAX);

}  // namespace condor_policy::repository
