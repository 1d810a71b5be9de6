// How Python prints, compares and combines values. What it would refuse is Unknown, as is what rests on
// something unknown.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/repository/common/values.h"

namespace condor_policy::repository::jinja {

// The most values in one list or map, counting those within them.
inline constexpr std::size_t kMaxJinjaValues = 100'000;

// Unknown or Undefined: nothing can be worked out from it.
inline bool isOpaque(const Data& value) {
  return value.is(DataKind::Unknown) || value.is(DataKind::Undefined);
}
inline bool isWhole(const Data& value) { return value.is(DataKind::Integer) || value.is(DataKind::Boolean); }
inline bool isNumeric(const Data& value) { return isWhole(value) || value.is(DataKind::Real); }
inline std::int64_t wholeOf(const Data& value) { return value.asBoolean() ? 1 : value.asInteger(); }
inline double realOf(const Data& value) { return value.asBoolean() ? 1 : value.asReal(); }
// Known text in which each byte is a character.
bool isAscii(const Data& value);
Data truncated(double number);

Truth truthOf(const Data& value);
// Ansible's `bool`.
Truth switchOf(const Data& value);
// str(). Each part of it knows the variable that it came from.
TracedText printed(const Data& value);
// repr(), or JSON.
std::string spelt(const Data& value, bool asJson = false);

Truth areEqual(const Data& left, const Data& right);
// Negative, zero or positive.
std::optional<int> orderOf(const Data& left, const Data& right);
Truth holds(const Data& container, const Data& item);
// `sign` is a comparison, "in", or "not" for `not in`.
Truth compare(std::string_view sign, const Data& left, const Data& right);
Data arithmetic(std::string_view sign, const Data& left, const Data& right);
// 'pattern' % values
Data formatted(const Data& pattern, const Data& values);

// What a loop over it gives.
std::optional<Data::Items> itemsOf(const Data& value);
Data memberOf(const Data& owner, const Data& key);
Data sliceOf(const Data& owner, const Data& start, const Data& stop, const Data& step);

// A measure of the work that a value takes to copy or compare, or nothing if it is past the limits.
std::optional<std::size_t> weightOf(const Data& value);

}  // namespace condor_policy::repository::jinja
