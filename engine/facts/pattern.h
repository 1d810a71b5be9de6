// Matches names against the tables' patterns, exactly or allowing for a few slips.
// Private to engine/facts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/facts/table.h"

namespace condor_policy::facts {

// The words that a placeholder may stand for, beside those in the table of placeholders.
// A placeholder in neither stands for any name, and <n> for a number.
using Vocabulary = std::map<std::string_view, std::vector<std::string_view>>;

// How many of each letter a text has: a cheap way to tell that two texts are far apart.
class LetterCounts {
 public:
  LetterCounts() = default;
  explicit LetterCounts(std::string_view text) { add(text); }

  void add(std::string_view text);
  // Whether at most `slips` of these letters are missing from `other`.
  [[nodiscard]] bool fitsIn(const LetterCounts& other, std::size_t slips) const;

 private:
  std::array<std::uint32_t, 3> atLeast_{};  // Bit i of element k: letter i occurs more than k times.
};

struct NameMatch {
  std::vector<std::string> parts;  // One for each placeholder.
  std::string corrected;           // The name as it should have been spelt.
  std::size_t slips = 0;
  std::size_t fixedLength = 0;  // Of `corrected`, how much is not a free name or a number.
  bool startsFree = false;
};

// A row's name, such as "SLOT_TYPE_<n>_PARTITIONABLE", taken apart.
class NamePattern {
 public:
  explicit NamePattern(Row row);

  [[nodiscard]] const Row& row() const { return row_; }
  [[nodiscard]] const LetterCounts& letters() const { return letters_; }
  [[nodiscard]] std::vector<std::string_view> placeholders() const;

  // The match with the fewest slips, if one has no more than `mostSlips`.
  [[nodiscard]] std::optional<NameMatch> match(std::string_view name, const Vocabulary& vocabulary,
                                               std::size_t mostSlips) const;

 private:
  struct Piece {
    std::string_view text;
    std::vector<std::string_view> choices;
  };
  class Matcher;

  Row row_;
  std::vector<Piece> pieces_;
  LetterCounts letters_;
};

// The rows of a table whose names have placeholders.
std::vector<NamePattern> patternsOf(std::string_view table);

// No real name comes near this length, and matching a longer one could take long.
constexpr std::size_t kLongestName = 256;

}  // namespace condor_policy::facts
