#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace condor_policy::history {

inline constexpr std::int64_t kSecondsPerDay = 86'400;

// A reading of some host's wall clock. Logs seldom name their zone and may lack the year or the whole date,
// so times are compared only through secondsBetween(). A stamp that does name its zone is moved into ours.
struct LogTime {
  std::int16_t year = 0;  // 0 if the log has none
  std::int8_t month = 0;  // 0 if the log has no date
  std::int8_t day = 0;
  std::int32_t second = 0;  // of the day
  // The date was all numbers, as in 05/03/26, in a log whose format the site may choose.
  bool orderInDoubt = false;

  static LogTime of(int year, int month, int day, int second);
  static LogTime fromEpoch(std::int64_t seconds);
  // Taking the clock to be in our zone; nothing without a year.
  std::optional<std::int64_t> toEpoch() const;
  LogTime plus(std::int64_t seconds) const;

  // "2026-12-25 17:14:09", "12/25 17:14:09" or "17:14:09".
  std::string text() const;
  std::string timeOfDay() const;

  friend bool operator==(const LogTime&, const LogTime&) = default;
};

// `to` minus `from`. A missing year or date, or a doubtful order, is read so as to bring them closest.
std::int64_t secondsBetween(const LogTime& from, const LogTime& to);
// For two times of one clock that are known to be in order. It allows for our zone's daylight saving.
std::int64_t secondsElapsed(const LogTime& start, const LogTime& end);

}  // namespace condor_policy::history
