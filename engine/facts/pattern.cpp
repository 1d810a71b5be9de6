#include "engine/facts/pattern.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy::facts {

void LetterCounts::add(std::string_view text) {
  for (const char c : text) {
    if (!isLetter(c)) continue;
    const std::uint32_t bit = 1U << (toLower(c) - 'a');
    atLeast_[2] |= atLeast_[1] & bit;
    atLeast_[1] |= atLeast_[0] & bit;
    atLeast_[0] |= bit;
  }
}

bool LetterCounts::fitsIn(const LetterCounts& other, std::size_t slips) const {
  std::size_t missing = 0;
  for (std::size_t i = 0; i < atLeast_.size() && missing <= slips; ++i) {
    missing += std::popcount(atLeast_[i] & ~other.atLeast_[i]);
  }
  return missing <= slips;
}

// A backtracking search through the pieces of one pattern.
class NamePattern::Matcher {
 public:
  Matcher(const std::vector<Piece>& pieces, const Vocabulary& vocabulary, std::size_t mostSlips)
      : pieces_(pieces), vocabulary_(vocabulary), mostSlips_(mostSlips) {}

  std::optional<NameMatch> run(std::string_view name) {
    matchFrom(0, name, 0);
    return std::move(best_);
  }

 private:
  // What one piece took: as it was written, and as it should have been.
  struct TakenPiece {
    std::string_view written;
    std::string_view correct;
    bool isFixed = false;
  };

  void matchFrom(std::size_t index, std::string_view rest, std::size_t slips) {
    if (index == pieces_.size()) {
      if (rest.empty()) keepIfBest(slips);
      return;
    }
    const Piece& piece = pieces_[index];
    if (!piece.text.starts_with('<')) {
      matchWord(index, piece.text, rest, slips);
    } else if (isFree(index)) {
      const std::size_t shortest = index + 1 == pieces_.size() ? std::max<std::size_t>(rest.size(), 1) : 1;
      for (std::size_t size = shortest; size <= rest.size(); ++size) take(index, rest, size, slips);
    } else if (piece.text == "<n>") {
      const std::size_t size = std::find_if_not(rest.begin(), rest.end(), isDigit) - rest.begin();
      if (size > 0) take(index, rest, size, slips);
    } else {
      const auto given = vocabulary_.find(piece.text);
      for (const std::string_view word : given == vocabulary_.end() ? piece.choices : given->second) {
        matchWord(index, word, rest, slips);
      }
    }
  }

  void take(std::size_t index, std::string_view rest, std::size_t size, std::size_t slips) {
    steps_.push_back({rest.substr(0, size), rest.substr(0, size), false});
    matchFrom(index + 1, rest.substr(size), slips);
    steps_.pop_back();
  }

  void matchWord(std::size_t index, std::string_view word, std::string_view rest, std::size_t slips) {
    const std::size_t spare = mostSlips_ - slips;
    if (!LetterCounts(word).fitsIn(LetterCounts(rest.substr(0, word.size() + spare)), spare)) return;
    const std::size_t longest = std::min(rest.size(), word.size() + spare);
    for (std::size_t size = word.size() > spare ? word.size() - spare : 1; size <= longest; ++size) {
      const std::string_view written = rest.substr(0, size);
      const bool isExact = equalsIgnoreCase(written, word);
      if (!isExact && (spare == 0 || !keepsBoundaries(index, word, written))) continue;
      const std::size_t cost = isExact ? 0 : editDistance(written, word, spare);
      // A short word, such as the subsystem HAD, is one slip from too much else.
      if (cost > spare || (cost > 0 && cost * kLettersForSlip > word.size())) continue;
      steps_.push_back({written, isExact ? written : word, true});
      matchFrom(index + 1, rest.substr(size), slips + cost);
      steps_.pop_back();
    }
  }

  // A free name would absorb a slip beside it, reading GROUP_QUOTAS as GROUP_QUOTA_S.
  [[nodiscard]] bool keepsBoundaries(std::size_t index, std::string_view word,
                                     std::string_view written) const {
    const bool freeBefore = index > 0 && isFree(index - 1);
    const bool freeAfter = index + 1 < pieces_.size() && isFree(index + 1);
    return (!freeBefore || toLower(word.front()) == toLower(written.front())) &&
           (!freeAfter || toLower(word.back()) == toLower(written.back()));
  }

  [[nodiscard]] bool isFree(std::size_t index) const {
    const Piece& piece = pieces_[index];
    return piece.text.starts_with('<') && piece.text != "<n>" && piece.choices.empty() &&
           !vocabulary_.contains(piece.text);
  }

  void keepIfBest(std::size_t slips) {
    NameMatch match{.slips = slips, .startsFree = isFree(0)};
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (pieces_[i].text.starts_with('<')) match.parts.emplace_back(steps_[i].written);
      match.corrected += steps_[i].correct;
      match.fixedLength += steps_[i].isFixed ? steps_[i].correct.size() : 0;
    }
    if (!best_ || slips < best_->slips || (slips == best_->slips && match.fixedLength > best_->fixedLength)) {
      best_ = std::move(match);
    }
  }

  static constexpr std::size_t kLettersForSlip = 4;

  const std::vector<Piece>& pieces_;
  const Vocabulary& vocabulary_;
  std::size_t mostSlips_;
  std::vector<TakenPiece> steps_;
  std::optional<NameMatch> best_;
};

NamePattern::NamePattern(Row row) : row_(row) {
  for (std::string_view rest = row.name(); !rest.empty();) {
    const bool isPlaceholder = rest.starts_with('<');
    Piece piece{rest.substr(0, isPlaceholder ? rest.find('>') + 1 : rest.find('<'))};
    if (!isPlaceholder) {
      letters_.add(piece.text);
    } else if (const std::optional<Row> choices = findRow(data::placeholders, piece.text, {})) {
      piece.choices = split(choices->column(2), ',');
    }
    rest.remove_prefix(piece.text.size());
    pieces_.push_back(std::move(piece));
  }
}

std::vector<std::string_view> NamePattern::placeholders() const {
  std::vector<std::string_view> names;
  for (const Piece& piece : pieces_) {
    if (piece.text.starts_with('<')) names.push_back(piece.text);
  }
  return names;
}

std::optional<NameMatch> NamePattern::match(std::string_view name, const Vocabulary& vocabulary,
                                            std::size_t mostSlips) const {
  return Matcher(pieces_, vocabulary, mostSlips).run(name);
}

std::vector<NamePattern> patternsOf(std::string_view table) {
  std::vector<NamePattern> patterns;
  for (const Row& row : allRows(table)) {
    if (row.name().find('<') != std::string_view::npos) patterns.emplace_back(row);
  }
  return patterns;
}

}  // namespace condor_policy::facts
