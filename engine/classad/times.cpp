#include "engine/classad/times.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "engine/classad/numbers.h"
#include "engine/source/text.h"

namespace condor_policy::classad {
namespace {

int leadingInteger(std::string_view text) {
  return static_cast<int>(std::strtol(std::string(text).c_str(), nullptr, 10));
}

// Removes a closing Z, +hhmm or +hh:mm.
std::optional<int> takeOffset(std::string& text) {
  const std::size_t end = trimRight(text).size();
  if (end > 1 && toUpper(text[end - 1]) == 'Z') {
    text.erase(end - 1, 1);
    return 0;
  }
  const auto signAt = [&](std::size_t fromEnd) {
    return text.size() > fromEnd &&
           (text[text.size() - fromEnd] == '+' || text[text.size() - fromEnd] == '-');
  };
  if (!signAt(5) && signAt(6) && text[text.size() - 3] == ':') text.erase(text.size() - 3, 1);
  if (!signAt(5)) return std::nullopt;
  const std::string zone = text.substr(text.size() - 5);
  if (!std::ranges::all_of(zone.substr(1), isDigit)) return std::nullopt;
  text.resize(text.size() - 5);
  const int hoursAndMinutes = leadingInteger(zone);
  return hoursAndMinutes / 100 * 3600 + hoursAndMinutes % 100 * 60;
}

// The next field of a date, which starts at a digit and is taken only if `width` characters remain.
std::optional<int> takeField(std::string_view& text, std::size_t width) {
  while (!text.empty() && !isDigit(text.front())) text.remove_prefix(1);
  if (text.size() < width) return std::nullopt;
  const int field = leadingInteger(text.substr(0, width));
  text.remove_prefix(width);
  return field;
}

void dropTrailingDigits(std::string_view& text) {
  while (!text.empty() && isDigit(text.back())) text.remove_suffix(1);
}

// The number before one of `marks` at the end of the text, or 0.
int takeLastUnit(std::string_view& text, std::string_view marks) {
  text = trimRight(text);
  if (text.empty() || marks.find(toLower(text.back())) == std::string_view::npos) return 0;
  const std::string_view before = trimRight(text.substr(0, text.size() - 1));
  text = before;
  dropTrailingDigits(text);
  const std::int64_t number = parseInteger(before.substr(text.size())).value_or(0);
  return number <= INT32_MAX ? static_cast<int>(number) : 0;
}

double takeLastSeconds(std::string_view& text) {
  text = trimRight(text);
  if (text.empty() || (toLower(text.back()) != 's' && !isDigit(text.back()))) return 0;
  if (!isDigit(text.back())) text = trimRight(text.substr(0, text.size() - 1));
  const std::string_view before = text;
  dropTrailingDigits(text);
  if (text.ends_with('.')) {
    text.remove_suffix(1);
    dropTrailingDigits(text);
  }
  return std::strtod(std::string(before.substr(text.size())).c_str(), nullptr);
}

}  // namespace

AbsoluteTime localTime(std::int64_t seconds) {
  const auto clock = static_cast<std::time_t>(seconds);
  std::tm calendar{};
  localtime_r(&clock, &calendar);
  return {seconds, static_cast<int>(calendar.tm_gmtoff)};
}

std::tm calendarOf(AbsoluteTime time) {
  const auto clock = static_cast<std::time_t>(wrappingAdd(time.seconds, time.offset));
  std::tm calendar{};
  gmtime_r(&clock, &calendar);
  return calendar;
}

std::optional<AbsoluteTime> parseAbsoluteTime(std::string_view text) {
  std::string withoutOffset(text);
  const std::optional<int> statedOffset = takeOffset(withoutOffset);
  std::string_view rest = withoutOffset;
  const std::optional<int> year = takeField(rest, 4);
  if (!year) return std::nullopt;
  std::tm calendar{};
  calendar.tm_year = *year - 1900;
  calendar.tm_mon = takeField(rest, 2).value_or(1) - 1;
  for (int* field : {&calendar.tm_mday, &calendar.tm_hour, &calendar.tm_min, &calendar.tm_sec}) {
    *field = takeField(rest, 2).value_or(0);
  }
  if (takeField(rest, 1)) return std::nullopt;

  std::tm local = calendar;
  const std::time_t moment = std::mktime(&local);
  if (moment == -1) return std::nullopt;
  const int offset = statedOffset.value_or(localTime(moment).offset);
  return AbsoluteTime{timegm(&calendar) - offset, offset};
}

std::optional<double> parseRelativeTime(std::string_view text) {
  const double seconds = takeLastSeconds(text);
  std::int64_t whole = std::int64_t{60} * takeLastUnit(text, "m:");
  whole += std::int64_t{3600} * takeLastUnit(text, "h:");
  whole += std::int64_t{86400} * takeLastUnit(text, "d+");
  const std::string_view sign = trim(text);
  if (!sign.empty() && sign != "-") return std::nullopt;
  return (sign.empty() ? 1 : -1) * (static_cast<int>(whole) + seconds);
}

std::string formatAbsoluteTime(AbsoluteTime time) {
  const std::tm calendar = calendarOf(time);
  std::array<char, 64> date{};
  std::strftime(date.data(), date.size(), "%Y-%m-%dT%H:%M:%S", &calendar);
  const long minutes = std::labs(time.offset) / 60;
  return date.data() + printed("%c%02ld:%02ld", time.offset > 0 ? '+' : '-', minutes / 60, minutes % 60);
}

std::string formatRelativeTime(double seconds) {
  std::string text = seconds < 0 ? "-" : "";
  seconds = std::fabs(seconds);
  const IntervalParts parts = splitInterval(truncated<int>(seconds));
  if (parts.days != 0) text += cat(parts.days, '+');
  if (parts.days != 0 || parts.hours != 0) text += printed("%02d:", parts.hours);
  if (parts.days != 0 || parts.hours != 0 || parts.minutes != 0) text += printed("%02d:", parts.minutes);
  return text + printed("%02g", parts.seconds + (seconds - std::floor(seconds)));
}

}  // namespace condor_policy::classad
