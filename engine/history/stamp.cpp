#include "engine/history/stamp.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <ctime>

#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr std::size_t kLongestStamp = 96;
constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                          "May",       "June",     "July",     "August",
                                                          "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> kDayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                       "Friday", "Saturday", "Sunday"};

// From 1, or 0 if the word is none of the names, whole or in three letters.
template <std::size_t N>
int numberOfName(const std::array<std::string_view, N>& names, std::string_view word) {
  for (std::size_t i = 0; i < N; ++i) {
    if (word == names[i] || word == names[i].substr(0, 3)) return static_cast<int>(i) + 1;
  }
  return 0;
}

std::optional<LogTime> makeTime(int year, int month, int day, int second, std::optional<int> zone) {
  const auto date = std::chrono::year(year == 0 ? 2000 : year) / std::min(month, 13) / std::min(day, 32);
  if ((month != 0 || day != 0) && !date.ok()) return std::nullopt;
  if (zone && year != 0 && month != 0) {
    const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
    return LogTime::fromEpoch(days * kSecondsPerDay + second - *zone);
  }
  return LogTime::of(year, month, day, second);
}

class StampParser {
 public:
  explicit StampParser(std::string_view text) : text_(text.substr(0, kLongestStamp)) {}

  std::optional<Stamp> parse() {
    skipAny("[( ");
    if (digitsAhead() == 10) return finish(LogTime::fromEpoch(takeNumber(10)));
    takeDate();
    if (!takeTime()) return std::nullopt;
    takeDateAfterTime();
    return finish(assemble());
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool peekAny(std::string_view characters, std::size_t ahead = 0) const {
    return characters.find(peek(ahead)) != std::string_view::npos;
  }
  void skipAny(std::string_view characters) {
    while (peekAny(characters)) ++at_;
  }
  std::size_t digitsAhead(std::size_t from = 0) const {
    std::size_t count = 0;
    while (isDigit(peek(from + count))) ++count;
    return count;
  }
  std::string_view wordAhead(std::size_t from = 0) const {
    std::size_t count = 0;
    while (isLetter(peek(from + count))) ++count;
    return count == 0 ? std::string_view() : text_.substr(at_ + from, count);
  }
  std::int64_t takeNumber(std::size_t digits) {
    std::int64_t number = 0;
    for (; digits > 0; --digits) number = number * 10 + (text_[at_++] - '0');
    return number;
  }
  int takeSmall(std::size_t digits) { return static_cast<int>(takeNumber(digits)); }
  std::size_t dateParts() const { return numbers_.size() + (namedMonth_ != 0 ? 1 : 0); }

  bool takeDatePart() {
    const std::size_t digits = digitsAhead();
    if (digits == 0) {
      const std::string_view word = wordAhead();
      const int month = numberOfName(kMonthNames, word);
      if (month == 0 && numberOfName(kDayNames, word) == 0) return false;
      if (month != 0) namedMonth_ = month;
      at_ += word.size();
    } else if (dateParts() == 0 && (digits == 6 || digits == 8 || digits == 12 || digits == 14)) {
      numbers_ = {takeSmall(digits % 6 == 0 ? 2 : 4), takeSmall(2), takeSmall(2)};
    } else if (dateParts() < 3 && (digits == 4 || (digits <= 2 && peek(digits) != ':'))) {
      numbers_.push_back(takeSmall(digits));
    } else {
      return false;
    }
    return true;
  }

  // Returns where the last part ends.
  std::size_t takeDate() {
    std::size_t end = at_;
    while (takeDatePart()) {
      end = at_;
      skipAny(" /-.,_:@|");
    }
    return end;
  }

  bool takeTime() {
    if (peek() == 'T') ++at_;
    const std::size_t digits = digitsAhead();
    const bool packed = digits == 6;
    if (!packed && (digits == 0 || digits > 2 || !peekAny(dateParts() < 3 ? ":" : ":.-_h", digits)))
      return false;
    int hour = takeSmall(packed ? 2 : digits);
    const auto takeSixtieths = [&]() -> std::optional<int> {
      if (packed) return takeSmall(2);
      if (!peekAny(":.-_hm") || digitsAhead(1) != 2) return std::nullopt;
      ++at_;
      return takeSmall(2);
    };
    const std::optional<int> minute = takeSixtieths();
    const int second = takeSixtieths().value_or(0);
    if (!minute || hour > 23 || *minute > 59 || second > 60) return false;
    skipFraction();
    const std::size_t gap = peek() == ' ' ? 1 : 0;
    if (const std::string_view half = wordAhead(gap);
        equalsIgnoreCase(half, "AM") || equalsIgnoreCase(half, "PM")) {
      hour = hour % 12 + (toLower(half[0]) == 'p' ? 12 : 0);
      at_ += gap + 2;
    }
    second_ = hour * 3600 + *minute * 60 + std::min(second, 59);
    takeZone();
    return true;
  }

  void skipFraction() {
    if (peekAny(".,") && digitsAhead(1) > 0) at_ += 1 + digitsAhead(1);
  }

  void takeZone() {
    const std::size_t gap = peek() == ' ' ? 1 : 0;
    const std::string_view name = wordAhead(gap);
    const bool withColon = digitsAhead(gap + 1) == 2 && peek(gap + 3) == ':' && digitsAhead(gap + 4) == 2;
    if (peekAny("+-", gap) && (withColon || digitsAhead(gap + 1) == 4)) {
      const int sign = peek(gap) == '-' ? -1 : 1;
      at_ += gap + 1;
      const int hours = takeSmall(2);
      at_ += withColon ? 1 : 0;
      zone_ = sign * (hours * 3600 + takeSmall(2) * 60);
    } else if (name == "Z" || name == "UTC" || name == "GMT") {
      zone_ = 0;
      at_ += gap + name.size();
    } else if ((name.size() == 3 || name.size() == 4) && name.back() == 'T' && toUpper(name) == name &&
               peekAny(" ].", gap + name.size())) {
      at_ += gap + name.size();  // such as CST, which names several zones
    }
  }

  void takeDateAfterTime() {
    if (peek() != ' ') return;
    if (namedMonth_ != 0 && dateParts() == 2 && digitsAhead(1) == 4) {
      ++at_;
      takeDatePart();
    } else if (dateParts() == 0) {
      const std::size_t timeEnd = at_++;
      const std::size_t dateEnd = takeDate();
      at_ = dateParts() >= 2 ? dateEnd : timeEnd;
      if (at_ != timeEnd) return;
      numbers_.clear();
      namedMonth_ = 0;
    }
  }

  std::optional<LogTime> assemble() const {
    const auto fullYear = [](int year) { return year > 99 ? year : year + (year < 70 ? 2000 : 1900); };
    const std::vector<int>& n = numbers_;
    if (dateParts() == 0) return makeTime(0, 0, 0, second_, zone_);
    if (dateParts() == 1) return std::nullopt;
    if (namedMonth_ != 0) {
      if (n.size() == 1) return makeTime(0, namedMonth_, n[0], second_, zone_);
      return n[0] > 31 ? makeTime(fullYear(n[0]), namedMonth_, n[1], second_, zone_)
                       : makeTime(fullYear(n[1]), namedMonth_, n[0], second_, zone_);
    }
    if (n.size() == 3 && n[0] > 31) return makeTime(fullYear(n[0]), n[1], n[2], second_, zone_);
    const int year = n.size() == 3 ? fullYear(n[2]) : 0;
    std::optional<LogTime> time = makeTime(year, n[0], n[1], second_, zone_);
    if (!time) time = makeTime(year, n[1], n[0], second_, zone_);
    if (time) time->orderInDoubt = !zone_;
    return time;
  }

  std::optional<Stamp> finish(const std::optional<LogTime>& time) {
    if (!time) return std::nullopt;
    skipAny("]):|,");
    if (peek() == ' ' && peek(1) == '.' && isDigit(peek(2))) ++at_;
    skipFraction();  // D_SUB_SECOND follows the whole format
    if (peek() == ' ' && peekAny("-|", 1) && peek(2) == ' ') at_ += 2;
    return Stamp{*time, at_};
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<int> numbers_;
  int namedMonth_ = 0;
  int second_ = 0;
  std::optional<int> zone_;
};

std::optional<Stamp> parseWithFormat(std::string_view line, const std::string& format) {
  const std::string text(line.substr(0, kLongestStamp));
  std::tm parts{};
  parts.tm_year = -1900;
  const char* end = strptime(text.c_str(), format.c_str(), &parts);
  if (end == nullptr || end == text.c_str()) return std::nullopt;
  if (*end == '.' && isDigit(end[1])) end += 1 + std::strspn(end + 1, "0123456789");
  const bool hasZone = format.find("%z") != std::string::npos;
  const std::optional<LogTime> time =
      makeTime(parts.tm_year + 1900, parts.tm_mday == 0 ? 0 : parts.tm_mon + 1, parts.tm_mday,
               parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec,
               hasZone ? std::optional(static_cast<int>(parts.tm_gmtoff)) : std::nullopt);
  if (!time) return std::nullopt;
  return Stamp{*time, static_cast<std::size_t>(end - text.c_str())};
}

}  // namespace

std::optional<Stamp> parseStamp(std::string_view text) { return StampParser(text).parse(); }

StampReader::StampReader(const std::vector<std::string>& formats) {
  for (std::string_view format : formats) {
    // The daemons drop the quotes that protect a closing space.
    if (format.starts_with('"')) format = format.substr(1, format.find('"', 1) - 1);
    if (!trim(format).empty()) formats_.emplace_back(trimRight(format));
  }
}

std::optional<Stamp> StampReader::parse(std::string_view line) const {
  std::optional<Stamp> general = parseStamp(line);
  // Another host may write another format, of which this one matches only the start.
  for (const std::string& format : formats_) {
    const std::optional<Stamp> stamp = parseWithFormat(line, format);
    if (stamp && (!general || stamp->length >= general->length)) return stamp;
  }
  return general;
}

std::size_t StampReader::measure(std::string_view line) {
  const std::size_t size = last_.size();
  if (size != 0 && line.size() > size && line[size] == ' ') {
    if (line.starts_with(last_)) return size;
    const auto alike = [](char a, char b) { return a == b || (isDigit(a) && isDigit(b)); };
    if (std::equal(last_.begin(), last_.end(), line.begin(), alike)) {
      line.copy(last_.data(), size);
      return size;
    }
  }
  const std::optional<Stamp> stamp = parse(line);
  if (!stamp) return 0;
  last_ = line.substr(0, stamp->length);
  return stamp->length;
}

std::optional<LogTime> StampReader::time() const {
  const std::optional<Stamp> stamp = parse(last_);
  return stamp ? std::optional(stamp->time) : std::nullopt;
}

}  // namespace condor_policy::history
