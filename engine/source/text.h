#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// HTCondor's names are ASCII and blind to case, so nothing here depends on the locale.
namespace condor_policy {

constexpr bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool isWordCharacter(char c) { return isLetter(c) || isDigit(c) || c == '_'; }
constexpr char toLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char toUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

std::string toLower(std::string_view text);
std::string toUpper(std::string_view text);

// Orders as strcasecmp does.
int compareIgnoreCase(std::string_view a, std::string_view b);
inline bool equalsIgnoreCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && compareIgnoreCase(a, b) == 0;
}
bool startsWithIgnoreCase(std::string_view text, std::string_view prefix);
bool endsWithIgnoreCase(std::string_view text, std::string_view suffix);
bool containsIgnoreCase(std::string_view text, std::string_view part);
inline bool hasText(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
// Whether a list with single spaces between its words has this word, in the same case.
bool isWordOf(std::string_view word, std::string_view words);
// '*' stands for any run of characters.
bool matchesWildcard(std::string_view text, std::string_view pattern);
bool matchesAnyWildcard(std::string_view text, const std::vector<std::string>& patterns);

// For containers keyed by a name; all take string_view look-ups.
struct LessIgnoreCase {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const { return compareIgnoreCase(a, b) < 0; }
};
using NameSet = std::set<std::string, LessIgnoreCase>;
struct EqualIgnoreCase {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const { return equalsIgnoreCase(a, b); }
};
struct HashIgnoreCase {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const;
};

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// These return views into their argument.
std::string_view trimLeft(std::string_view text);
std::string_view trimRight(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
// What precedes the first `mark`; the whole text if there is none.
std::string_view textBefore(std::string_view text, std::string_view mark);
// What follows the first `mark`; empty if there is none.
std::string_view textAfter(std::string_view text, std::string_view mark);
// What follows the last dot: "RANK" for "STARTD.RANK", for "MY.RANK" and for "RANK".
inline std::string_view withoutPrefix(std::string_view name) { return name.substr(name.rfind('.') + 1); }
// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
// Drops empty parts. The default separators are those of a list in a config file.
std::vector<std::string_view> splitAny(std::string_view text, std::string_view separators = ", \t\r\n");
// Likewise, with each part trimmed first.
std::vector<std::string_view> splitTrimmed(std::string_view text, std::string_view separators);
// The pieces of a temporary string would be gone before a loop over them began.
void split(std::same_as<std::string> auto&& text, char separator) = delete;
void splitAny(std::same_as<std::string> auto&& text, std::string_view separators = {}) = delete;
void splitTrimmed(std::same_as<std::string> auto&& text, std::string_view separators) = delete;

// From left to right. An empty `old` stands nowhere.
std::string replaceAll(std::string_view text, std::string_view old, std::string_view replacement);
std::string withCapital(std::string text);
// Moves back to the start of a UTF-8 character, so that a cut splits none.
std::size_t characterStart(std::string_view text, std::size_t at);
// Past `most` bytes: the words that fit, and " ...".
std::string shortenedTo(std::string_view text, std::size_t most);

// With "%XX" for each byte that passes the test.
std::string percentEncode(std::string_view text, const std::function<bool(char)>& needsEncoding);

// 32 hexadecimal digits that are the same for the same text on every machine and in every release.
std::string digest(std::string_view text);

// The whole text as a decimal number, or nothing.
std::optional<std::int64_t> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

// The fewest digits that give the number back, with no exponent or ".0" for an ordinary whole number.
std::string formatNumber(double number);
// The two largest units: "45 s", "10 min", "2 h 5 min", "4 days 3 h".
std::string formatDuration(std::int64_t seconds);
// "1 slot", "3 slots"; `plural` is for nouns that do not just take an s.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = {});

// Joins strings, characters and numbers.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    static_assert(!std::is_enum_v<Part>, "it would be taken for a character");
    if constexpr (std::is_floating_point_v<Part>) {
      text += formatNumber(part);
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <typename Strings>
std::string join(const Strings& strings, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& string : strings) {
    text.append(before).append(string);
    before = separator;
  }
  return text;
}

// "a, b and c"; past `most` items, "a, b and 7 more".
std::string listInWords(const std::vector<std::string>& items, std::string_view conjunction = "and",
                        std::size_t most = SIZE_MAX);

// Edits between two names, ignoring case and counting a swap of neighbours as one; `limit + 1` if there are
// more.
std::size_t editDistance(std::string_view a, std::string_view b, std::size_t limit);
// The candidate that the name is most likely a misspelling of, if any is near enough for its length.
std::optional<std::string> closestName(std::string_view name, const std::vector<std::string>& candidates);
// "; did you mean 'x'?" for the closest name, or "".
std::string didYouMean(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace condor_policy
