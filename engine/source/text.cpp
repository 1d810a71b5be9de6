#include "engine/source/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/source/byte_set.h"

namespace condor_policy {
namespace {

template <typename Number>
std::optional<Number> parseWhole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::size_t findIgnoreCase(std::string_view text, std::string_view part) {
  return llvm::StringRef(text).find_insensitive(part);
}

}  // namespace

std::string toLower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = toLower(c);
  return result;
}

std::string toUpper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = toUpper(c);
  return result;
}

int compareIgnoreCase(std::string_view a, std::string_view b) {
  const std::size_t common = std::min(a.size(), b.size());
  for (std::size_t i = 0; i < common; ++i) {
    if (a[i] == b[i]) continue;
    const int difference =
        static_cast<unsigned char>(toLower(a[i])) - static_cast<unsigned char>(toLower(b[i]));
    if (difference != 0) return difference;
  }
  return static_cast<int>(a.size() > common) - static_cast<int>(b.size() > common);
}

bool startsWithIgnoreCase(std::string_view text, std::string_view prefix) {
  return equalsIgnoreCase(text.substr(0, prefix.size()), prefix);
}

bool endsWithIgnoreCase(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equalsIgnoreCase(text.substr(text.size() - suffix.size()), suffix);
}

bool containsIgnoreCase(std::string_view text, std::string_view part) {
  return findIgnoreCase(text, part) != std::string_view::npos;
}

bool matchesWildcard(std::string_view text, std::string_view pattern) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return equalsIgnoreCase(text, pattern);
  if (!startsWithIgnoreCase(text, pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  for (; (star = pattern.find('*')) != std::string_view::npos; pattern.remove_prefix(star + 1)) {
    const std::size_t at = findIgnoreCase(text, pattern.substr(0, star));
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + star);
  }
  return endsWithIgnoreCase(text, pattern);
}

std::size_t HashIgnoreCase::operator()(std::string_view text) const {
  std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(toLower(c))) * 0x100000001B3U;
  return hash;
}

bool matchesAnyWildcard(std::string_view text, const std::vector<std::string>& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [text](const std::string& pattern) { return matchesWildcard(text, pattern); });
}

bool isWordOf(std::string_view word, std::string_view words) {
  if (word.empty() || hasText(word, " ")) return false;
  for (std::size_t at = 0; (at = words.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

std::string_view textBefore(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

std::string_view textAfter(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

std::string replaceAll(std::string_view text, std::string_view old, std::string_view replacement) {
  std::string result;
  for (std::size_t at = 0; !old.empty() && (at = text.find(old)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

std::string withCapital(std::string text) {
  if (!text.empty()) text.front() = toUpper(text.front());
  return text;
}

std::size_t characterStart(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return at;
}

std::string shortenedTo(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  return cat(text.substr(0, std::min(text.rfind(' ', most), most)), " ...");
}

std::string percentEncode(std::string_view text, const std::function<bool(char)>& needsEncoding) {
  std::string encoded;
  for (const char c : text) encoded += needsEncoding(c) ? "%" + llvm::toHex(llvm::StringRef(&c, 1)) : cat(c);
  return encoded;
}

std::string digest(std::string_view text) {
  return llvm::toHex(llvm::MD5::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true);
}

std::string_view trimLeft(std::string_view text) {
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view trimRight(std::string_view text) {
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view trim(std::string_view text) { return trimRight(trimLeft(text)); }

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> splitAny(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  const ByteSet isSeparator(separators);
  const auto* begin = std::find_if_not(text.begin(), text.end(), isSeparator);
  while (begin != text.end()) {
    const auto* const end = std::find_if(begin, text.end(), isSeparator);
    parts.emplace_back(begin, end);
    begin = std::find_if_not(end, text.end(), isSeparator);
  }
  return parts;
}

std::vector<std::string_view> splitTrimmed(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts = splitAny(text, separators);
  for (std::string_view& part : parts) part = trim(part);
  std::erase(parts, std::string_view());
  return parts;
}

std::optional<std::int64_t> parseInteger(std::string_view text) { return parseWhole<std::int64_t>(text); }

std::optional<double> parseReal(std::string_view text) { return parseWhole<double>(text); }

std::string formatNumber(double number) {
  if (number == std::trunc(number) && std::abs(number) < 1e15) return std::to_string(std::llround(number));
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

std::string formatDuration(std::int64_t seconds) {
  constexpr std::int64_t kMinute = 60;
  constexpr std::int64_t kHour = 60 * kMinute;
  constexpr std::int64_t kDay = 24 * kHour;
  const auto rest = [](std::int64_t amount, std::string_view unit) {
    return amount > 0 ? cat(" ", amount, unit) : std::string();
  };
  if (seconds >= kDay) return counted(seconds / kDay, "day") + rest(seconds % kDay / kHour, " h");
  if (seconds >= kHour) return cat(seconds / kHour, " h", rest(seconds % kHour / kMinute, " min"));
  if (seconds >= kMinute) return cat(seconds / kMinute, " min", rest(seconds % kMinute, " s"));
  return cat(seconds, " s");
}

std::string counted(std::size_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return cat("1 ", noun);
  return plural.empty() ? cat(count, " ", noun, "s") : cat(count, " ", plural);
}

std::string listInWords(const std::vector<std::string>& items, std::string_view conjunction,
                        std::size_t most) {
  if (items.size() <= 1) return items.empty() ? std::string() : items.front();
  const std::size_t leading = std::min(items.size() - 1, most);
  const std::size_t remaining = items.size() - leading;
  const std::vector<std::string> first(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(leading));
  return cat(join(first, ", "), " ", conjunction, " ",
             remaining == 1 ? items.back() : cat(remaining, " more"));
}

std::size_t editDistance(std::string_view a, std::string_view b, std::size_t limit) {
  if (a.size() > b.size() + limit || b.size() > a.size() + limit) return limit + 1;
  // Three rows of the usual table, used in turn.
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> rows(3 * width);
  std::iota(rows.data(), rows.data() + width, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::size_t* const row = &rows[i % 3 * width];
    const std::size_t* const above = &rows[(i + 2) % 3 * width];
    const std::size_t* const twoAbove = &rows[(i + 1) % 3 * width];
    row[0] = i;
    for (std::size_t j = 1; j < width; ++j) {
      const bool same = toLower(a[i - 1]) == toLower(b[j - 1]);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same ? 0 : 1)});
      if (i > 1 && j > 1 && toLower(a[i - 1]) == toLower(b[j - 2]) &&
          toLower(a[i - 2]) == toLower(b[j - 1])) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
    if (*std::min_element(row, row + width) > limit) return limit + 1;
  }
  return std::min(rows[a.size() % 3 * width + b.size()], limit + 1);
}

std::optional<std::string> closestName(std::string_view name, const std::vector<std::string>& candidates) {
  const std::size_t limit = name.size() < 8 ? 1 : 2;
  std::size_t least = limit + 1;
  std::optional<std::string> closest;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = editDistance(name, candidate, limit);
    if (distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string didYouMean(std::string_view name, const std::vector<std::string>& candidates) {
  const std::optional<std::string> closest = closestName(name, candidates);
  return closest ? cat("; did you mean '", *closest, "'?") : "";
}

}  // namespace condor_policy
