#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/numbers.h"
#include "engine/classad/times.h"

namespace condor_policy::classad {
namespace {

Value callTime(Call& call) { return call.evaluator().clock(); }

Value callCurrentTime(Call& call) {
  const Value now = callTime(call);
  return now.isUnknown() ? now : Value::absoluteTime(localTime(now.asInteger()));
}

Value callTimeZoneOffset(Call& call) {
  const Value now = callTime(call);
  return now.isUnknown() ? now : Value::relativeTime(localTime(now.asInteger()).offset);
}

Value callDayTime(Call& call) {
  Value now = callTime(call);
  if (now.isUnknown()) return now;
  const std::tm calendar = calendarOf(localTime(now.asInteger()));
  return Value::relativeTime(calendar.tm_hour * 3600 + calendar.tm_min * 60 + calendar.tm_sec);
}

// A field of a date in local time, if `Field` is not null; so many `Unit`s of an interval, if that is not 0.
template <int std::tm::*Field, int Base, int Unit = 0, int Cycle = 0>
Value callTimeField(Call& call) {
  const Value time = call.argument(0);
  if constexpr (Field != nullptr) {
    if (time.type() == Type::AbsoluteTime) {
      return Value::integer(calendarOf(localTime(time.asAbsoluteTime().seconds)).*Field + Base);
    }
  }
  if constexpr (Unit != 0) {
    if (time.type() == Type::RelativeTime) {
      std::int64_t units = wholeSeconds(time) / Unit;
      if constexpr (Cycle != 0) units %= Cycle;
      return Value::integer(units);
    }
  }
  return Value::error();
}

// HTCondor keeps 32 bits of a number that it takes for a time.
std::optional<int> secondsOfNumber(const Value& value) {
  if (value.type() == Type::Integer) return static_cast<int>(value.asInteger());
  if (value.type() == Type::Real) return truncated<int>(value.asReal());
  return std::nullopt;
}

std::optional<std::int64_t> secondsOfNumberOrInterval(const Value& value) {
  if (value.type() == Type::RelativeTime) return wholeSeconds(value);
  return secondsOfNumber(value);
}

// Only the parser reads the text of a time. Here a string stays as it is, and for relTime() it is 0.
Value callAbsTime(Call& call) {
  if (call.count() == 0) return callCurrentTime(call);
  const std::vector<Value> given = call.arguments();
  const std::optional<std::int64_t> offset = secondsOfNumberOrInterval(given.back());
  if (given.size() == 2 && !offset) return Value::error();
  if (isString(given[0]) || given[0].type() == Type::AbsoluteTime) return given[0];
  const std::optional<std::int64_t> seconds = secondsOfNumberOrInterval(given[0]);
  if (!seconds) return undefinedOrError(given[0]);
  if (given.size() == 1) return Value::absoluteTime(localTime(*seconds));
  if (*offset == -1 && given[0].type() == Type::Integer)
    return call.evaluator().abort("the offset may not be -1");
  return Value::absoluteTime({*seconds, static_cast<int>(*offset)});
}

Value callRelTime(Call& call) {
  const Value value = call.argument(0);
  switch (value.type()) {
    case Type::Integer: return Value::relativeTime(*secondsOfNumber(value));
    case Type::Real:
    case Type::RelativeTime: return Value::relativeTime(value.asReal());
    case Type::AbsoluteTime: return Value::relativeTime(static_cast<double>(value.asAbsoluteTime().seconds));
    case Type::String: return Value::relativeTime(0);
    default: return undefinedOrError(value);
  }
}

std::optional<AbsoluteTime> momentOf(const Value& value) {
  if (value.type() == Type::AbsoluteTime) return value.asAbsoluteTime();
  if (value.type() == Type::Integer) return localTime(value.asInteger());
  if (value.type() == Type::Real) return localTime(truncated<int>(value.asReal()));
  return std::nullopt;
}

Expr timePart(std::string_view name, Value value) {
  return Expr::member(name, Expr::literal(std::move(value)));
}
Expr timePart(std::string_view name, int value) { return timePart(name, Value::integer(value)); }

Expr partsOfMoment(AbsoluteTime time) {
  const std::tm calendar = calendarOf(time);
  return Expr::record({timePart("Type", Value::string("AbsoluteTime")),
                       timePart("Year", calendar.tm_year + 1900), timePart("Month", calendar.tm_mon + 1),
                       timePart("Day", calendar.tm_mday), timePart("Hours", calendar.tm_hour),
                       timePart("Minutes", calendar.tm_min), timePart("Seconds", calendar.tm_sec),
                       timePart("Offset", time.offset)});
}

// The sign goes on the first part that is not zero.
Expr partsOfInterval(double interval) {
  const double size = std::fabs(interval);
  IntervalParts parts = splitInterval(truncated<int>(size));
  double seconds = parts.seconds + (size - std::floor(size));
  bool needsSign = interval < 0;
  for (int* part : {&parts.days, &parts.hours, &parts.minutes}) {
    if (*part > 0 && std::exchange(needsSign, false)) *part = -*part;
  }
  if (needsSign) seconds = -seconds;
  return Expr::record({timePart("Type", Value::string("RelativeTime")), timePart("Days", parts.days),
                       timePart("Hours", parts.hours), timePart("Minutes", parts.minutes),
                       timePart("Seconds", Value::real(seconds))});
}

Value callSplitTime(Call& call) {
  const Value time = call.argument(0);
  const std::optional<AbsoluteTime> moment = momentOf(time);
  if (!moment && time.type() != Type::RelativeTime) return undefinedOrError(time);
  const Expr& parts = call.evaluator().keep(moment ? partsOfMoment(*moment) : partsOfInterval(time.asReal()));
  const OwnerChange elsewhere(call.evaluator().recorder());
  return call.evaluator().evaluate(parts, call.place());
}

// An ad such as splitTime() gives. Its fields go to strftime as they are, in or out of range.
std::tm calendarOfParts(Call& call, const Environment& parts) {
  const auto field = [&](Name name, int base) {
    Evaluator& evaluator = call.evaluator();
    const Value value =
        call.seen(evaluator.recover(evaluator.follow(evaluator.lookUpHere(parts, name), name)));
    return value.type() == Type::Integer ? static_cast<int>(wrappingSubtract(value.asInteger(), base)) : 0;
  };
  std::tm calendar{};
  calendar.tm_year = field("Year", 1900);
  calendar.tm_mon = field("Month", 1);
  calendar.tm_mday = field("Day", 0);
  std::tm normal = calendar;
  timegm(&normal);
  calendar.tm_wday = normal.tm_wday;
  calendar.tm_yday = normal.tm_yday;
  calendar.tm_hour = field("Hours", 0);
  calendar.tm_min = field("Minutes", 0);
  calendar.tm_sec = field("Seconds", 0);
  return calendar;
}

Value callFormatTime(Call& call) {
  const Value time = call.count() == 0 ? call.seen(callTime(call)) : call.argument(0);
  const std::optional<AbsoluteTime> moment = momentOf(time);
  if (!moment && time.type() != Type::Record) return Value::error();
  std::tm calendar = moment ? calendarOf(*moment) : calendarOfParts(call, *time.environment());
  calendar.tm_zone = nullptr;
  const Value format = call.count() == 2 ? call.argument(1) : Value::borrowedString("%c");
  if (!isString(format)) return Value::error();
  std::array<char, 1023> text{};
  const std::size_t size = std::strftime(text.data(), text.size(), format.toString()->c_str(), &calendar);
  return Value::string(std::string(text.data(), size));
}

Value callInterval(Call& call) {
  const std::optional<std::int64_t> total = convertToInteger(call.argument(0));
  if (!total) return Value::error();
  const auto [days, hours, minutes, seconds] = splitInterval(static_cast<int>(*total));
  if (days != 0) {
    return Value::string(
        printed("%d+%02d:%02d:%02d", days, std::abs(hours), std::abs(minutes), std::abs(seconds)));
  }
  if (hours != 0) return Value::string(printed("%d:%02d:%02d", hours, std::abs(minutes), std::abs(seconds)));
  return Value::string(minutes != 0 ? printed("%d:%02d", minutes, std::abs(seconds)) : cat(seconds));
}

}  // namespace

std::vector<Function> timeFunctions() {
  return {
      {"time", 0, 0, Type::Integer, callTime},
      {"currentTime", 0, 0, Type::AbsoluteTime, callCurrentTime},
      {"timeZoneOffset", 0, 0, Type::RelativeTime, callTimeZoneOffset},
      {"dayTime", 0, 0, Type::RelativeTime, callDayTime},
      {"getYear", 1, 1, Type::Integer, callTimeField<&std::tm::tm_year, 1900>},
      {"getMonth", 1, 1, Type::Integer, callTimeField<&std::tm::tm_mon, 1>},
      {"getDayOfYear", 1, 1, Type::Integer, callTimeField<&std::tm::tm_yday, 0>},
      {"getDayOfMonth", 1, 1, Type::Integer, callTimeField<&std::tm::tm_mday, 0>},
      {"getDayOfWeek", 1, 1, Type::Integer, callTimeField<&std::tm::tm_wday, 0>},
      {"getDays", 1, 1, Type::Integer, callTimeField<nullptr, 0, 86400>},
      {"getHours", 1, 1, Type::Integer, callTimeField<&std::tm::tm_hour, 0, 3600, 24>},
      {"getMinutes", 1, 1, Type::Integer, callTimeField<&std::tm::tm_min, 0, 60, 60>},
      {"getSeconds", 1, 1, Type::Integer, callTimeField<&std::tm::tm_sec, 0, 1, 60>},
      {"absTime", 0, 2, Type::AbsoluteTime, callAbsTime},
      {"relTime", 1, 1, Type::RelativeTime, callRelTime},
      {"splitTime", 1, 1, Type::Record, callSplitTime},
      {"formatTime", 0, 2, Type::String, callFormatTime},
      {"interval", 1, 1, Type::String, callInterval},
  };
}

}  // namespace condor_policy::classad
