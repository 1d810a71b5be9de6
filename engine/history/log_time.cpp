#include "engine/history/log_time.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr int kLeapYear = 2000;
constexpr int kCommonYear = 2002;

std::int64_t wallSeconds(const LogTime& time, int year) {
  const std::chrono::sys_days date = std::chrono::year(year) / time.month / time.day;
  return date.time_since_epoch().count() * kSecondsPerDay + time.second;
}

int standInYear(const LogTime& time) { return time.month == 2 && time.day == 29 ? kLeapYear : kCommonYear; }

std::int64_t nearerZero(std::int64_t a, std::int64_t b) { return std::abs(b) < std::abs(a) ? b : a; }

std::int64_t differenceAsWritten(const LogTime& from, const LogTime& to) {
  if (from.month == 0 || to.month == 0) {
    const std::int64_t seconds = to.second - from.second;
    return nearerZero(seconds, seconds + (seconds < 0 ? kSecondsPerDay : -kSecondsPerDay));
  }
  if (from.year != 0 && to.year != 0) return wallSeconds(to, to.year) - wallSeconds(from, from.year);
  if (to.year != 0) return -differenceAsWritten(to, from);
  const int year = from.year != 0 ? from.year : std::min(standInYear(from), standInYear(to));
  std::int64_t best = INT64_MAX;
  for (const int other : {year, year + 1, year - 1}) {
    best = nearerZero(best, wallSeconds(to, other) - wallSeconds(from, year));
  }
  return best;
}

// The date as month/day/year, day/month/year and year/month/day.
std::vector<LogTime> readingsOf(const LogTime& time) {
  std::vector<LogTime> readings = {time};
  if (!time.orderInDoubt) return readings;
  const auto add = [&](int year, int month, int day) {
    if ((std::chrono::year(year == 0 ? kLeapYear : year) / month / day).ok())
      readings.push_back(LogTime::of(year, month, day, time.second));
  };
  add(time.year, time.day, time.month);
  if (time.year != 0) add(2000 + time.day, time.month, time.year % 100);
  return readings;
}

std::string twoDigits(int number) { return cat(number < 10 ? "0" : "", number); }

}  // namespace

LogTime LogTime::of(int year, int month, int day, int second) {
  return {static_cast<std::int16_t>(year), static_cast<std::int8_t>(month), static_cast<std::int8_t>(day),
          second};
}

LogTime LogTime::fromEpoch(std::int64_t seconds) {
  constexpr std::int64_t kYear9999 = 253'370'764'800;
  const std::time_t instant = std::clamp<std::int64_t>(seconds, 0, kYear9999);
  std::tm parts{};
  localtime_r(&instant, &parts);
  return of(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
            parts.tm_hour * 3600 + parts.tm_min * 60 + parts.tm_sec);
}

std::optional<std::int64_t> LogTime::toEpoch() const {
  if (year == 0) return std::nullopt;
  std::tm parts{.tm_sec = second % 60,
                .tm_min = second / 60 % 60,
                .tm_hour = second / 3600,
                .tm_mday = static_cast<unsigned char>(day),
                .tm_mon = month - 1,
                .tm_year = year - 1900,
                .tm_isdst = -1};
  return std::mktime(&parts);
}

LogTime LogTime::plus(std::int64_t seconds) const {
  const std::int64_t total = second + seconds;
  const std::int64_t days = total / kSecondsPerDay - (total % kSecondsPerDay < 0 ? 1 : 0);
  LogTime later = *this;
  later.second = static_cast<std::int32_t>(total - days * kSecondsPerDay);
  if (month == 0) return later;
  const std::chrono::sys_days start = std::chrono::year(year != 0 ? year : standInYear(*this)) / month / day;
  const std::chrono::year_month_day date = start + std::chrono::days(days);
  if (year != 0) later.year = static_cast<std::int16_t>(static_cast<int>(date.year()));
  later.month = static_cast<std::int8_t>(static_cast<unsigned>(date.month()));
  later.day = static_cast<std::int8_t>(static_cast<unsigned>(date.day()));
  return later;
}

std::string LogTime::timeOfDay() const {
  return cat(twoDigits(second / 3600), ':', twoDigits(second / 60 % 60), ':', twoDigits(second % 60));
}

std::string LogTime::text() const {
  if (month == 0) return timeOfDay();
  if (year == 0) return cat(twoDigits(month), '/', twoDigits(day), ' ', timeOfDay());
  return cat(year, '-', twoDigits(month), '-', twoDigits(day), ' ', timeOfDay());
}

std::int64_t secondsBetween(const LogTime& from, const LogTime& to) {
  std::int64_t best = differenceAsWritten(from, to);
  if (std::abs(best) <= 2 * kSecondsPerDay || !(from.orderInDoubt || to.orderInDoubt)) return best;
  // Another order is believed only if it brings the two within days, as chance seldom does.
  for (const LogTime& a : readingsOf(from)) {
    for (const LogTime& b : readingsOf(to)) {
      const std::int64_t seconds = differenceAsWritten(a, b);
      if (std::abs(seconds) <= 2 * kSecondsPerDay) best = nearerZero(best, seconds);
    }
  }
  return best;
}

std::int64_t secondsElapsed(const LogTime& start, const LogTime& end) {
  const std::int64_t onTheWall = secondsBetween(start, end);
  const std::optional<std::int64_t> from = start.toEpoch();
  const std::optional<std::int64_t> to = end.toEpoch();
  if (from && to && std::abs(*to - *from - onTheWall) == 3600) return std::max<std::int64_t>(*to - *from, 0);
  if (onTheWall < -3600 && start.month == 0) return onTheWall + kSecondsPerDay;
  return std::max<std::int64_t>(onTheWall, 0);
}

}  // namespace condor_policy::history
