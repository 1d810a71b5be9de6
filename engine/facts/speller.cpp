#include "engine/facts/speller.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

// The longer a name, the more slips can be put down to typing rather than to meaning something else.
std::size_t slipsAllowed(std::size_t length) {
  constexpr std::size_t kLengthForOne = 5;
  constexpr std::size_t kLengthForTwo = 14;
  if (length < kLengthForOne) return 0;
  return length < kLengthForTwo ? 1 : 2;
}

// A name too short for any slip still shows one if it has the real name's letters alone: RANKK, RNAK.
bool isJumbleOf(std::string_view name, std::string_view real) {
  constexpr std::size_t kShortestJumble = 4;
  const auto hasLettersOf = [](std::string_view one, std::string_view other) {
    return toLower(other).find_first_not_of(toLower(one)) == std::string::npos;
  };
  return real.size() == kShortestJumble && name.size() >= real.size() && editDistance(name, real, 1) == 1 &&
         hasLettersOf(name, real) && hasLettersOf(real, name);
}

// Any site macro may end in something like _LIMIT, so a short suffix is no evidence.
constexpr std::size_t kShortestTellingSuffix = 10;

std::string withoutUnderscores(std::string_view name) {
  std::string squeezed(name);
  std::erase(squeezed, '_');
  return squeezed;
}

std::string lettersOf(std::string_view name) {
  std::string letters(name);
  std::erase_if(letters, [](char c) { return !isLetter(c); });
  return letters;
}

// START_2 and COLLECTOR2_ARGS are a site's own variants of a name, not slips.
bool isNumberedVariant(std::string_view name, std::string_view real) {
  return std::ranges::count_if(name, isDigit) > std::ranges::count_if(real, isDigit) &&
         equalsIgnoreCase(lettersOf(name), lettersOf(real));
}

}  // namespace

Speller::Speller(std::string_view table, const std::vector<NamePattern>& patterns) : patterns_(patterns) {
  for (const Row& row : allRows(table)) {
    if (row.name().find('<') != std::string_view::npos) continue;
    words_.push_back({row, withoutUnderscores(row.name()), LetterCounts(row.name())});
  }
}

std::optional<Suggestion> Speller::nearest(std::string_view name, const Vocabulary& vocabulary,
                                           const std::function<bool(const Row&)>& isWanted) const {
  if (name.size() > kLongestName) return std::nullopt;
  std::optional<Suggestion> best;
  std::pair<std::size_t, std::size_t> bestCost;
  bool isVariant = false;
  const auto offer = [&](std::string_view candidate, std::size_t slips) {
    isVariant = isVariant || isNumberedVariant(name, candidate);
    const std::pair cost(slips, editDistance(name, candidate, kLongestName));
    if (cost.second == 0 || (best && bestCost <= cost)) return;
    best = Suggestion{std::string(candidate), static_cast<unsigned>(cost.second)};
    bestCost = cost;
  };

  const std::string squeezed = withoutUnderscores(name);
  const LetterCounts letters(name);
  for (const Word& word : words_) {
    const std::size_t allowed = isJumbleOf(squeezed, word.squeezed) ? 1 : slipsAllowed(word.squeezed.size());
    if (!word.letters.fitsIn(letters, allowed) || !letters.fitsIn(word.letters, allowed)) continue;
    const std::size_t slips = editDistance(squeezed, word.squeezed, allowed);
    if (slips <= allowed && isWanted(word.row)) offer(word.row.name(), slips);
  }

  const std::size_t mostSlips = slipsAllowed(name.size());
  for (const NamePattern& pattern : patterns_) {
    if (!pattern.letters().fitsIn(letters, mostSlips) || !isWanted(pattern.row())) continue;
    const std::optional<NameMatch> match = pattern.match(name, vocabulary, mostSlips);
    if (match && match->slips <= slipsAllowed(match->fixedLength) &&
        (!match->startsFree || match->fixedLength >= kShortestTellingSuffix)) {
      offer(match->corrected, match->slips);
    }
  }
  return isVariant ? std::nullopt : best;
}

}  // namespace condor_policy::facts
