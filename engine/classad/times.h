#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "engine/classad/value.h"

// The texts of times. "Local" is the time zone of this process, as it is for a daemon.
namespace condor_policy::classad {

// With the local offset at that moment.
AbsoluteTime localTime(std::int64_t seconds);
// The date and time on a clock at the time's own offset.
std::tm calendarOf(AbsoluteTime time);

// "2024-03-01T12:30:00+01:00", with any separators or none, and cut short anywhere after the year.
std::optional<AbsoluteTime> parseAbsoluteTime(std::string_view text);
// "-1+02:03:04.5" or "1d 2h 3m 4s", with any parts left out.
std::optional<double> parseRelativeTime(std::string_view text);

std::string formatAbsoluteTime(AbsoluteTime time);
std::string formatRelativeTime(double seconds);

// Whole seconds as days, hours, minutes and seconds, each with the sign of the whole.
struct IntervalParts {
  int days;
  int hours;
  int minutes;
  int seconds;
};
constexpr IntervalParts splitInterval(int seconds) {
  return {seconds / 86400, seconds % 86400 / 3600, seconds % 3600 / 60, seconds % 60};
}

}  // namespace condor_policy::classad
