#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/facts/attributes.h"
#include "engine/solve/question.h"

namespace condor_policy::solve {

// What an ad says of one attribute: a value, or nothing if it lacks it.
using AttributeValue = std::optional<classad::Value>;

// Wednesday 7 January 2026, noon UTC.
inline constexpr std::int64_t kOrdinaryTime = 1'767'787'200;

enum class TextShape : std::uint8_t {
  Any,
  BareName,  // a string with no @
  Address,   // a string with an @
  PastDate,  // not later than the clock
};

bool hasShape(std::string_view text, TextShape shape);

// The settings that a free attribute can have.
struct Domain {
  std::string name;
  bool standard = false;
  // The question gives its range.
  bool limited = false;
  // It may be absent or UNDEFINED.
  bool optional = true;
  // Unknown allows any value.
  facts::AttributeType type = facts::AttributeType::Unknown;
  TextShape shape = TextShape::Any;
  bool date = false;
  // It has limits, and is a number of seconds.
  bool duration = false;
  // For an Integer or a Real.
  double least = 0;
  double most = 0;
  // If not empty, there are no others.
  std::vector<classad::Value> values = {};
  // A value that it often has when it is present, if we know of one.
  AttributeValue typical = {};

  bool contains(const AttributeValue& setting) const;
  // Every setting, if there are only a few.
  std::optional<std::vector<AttributeValue>> enumerate() const;
  AttributeValue ordinary(std::int64_t now) const;
  // "ClockDay is an integer from 0 to 6".
  std::string describe() const;
};

Domain clockDomain();

// Nothing if the attribute is not free in that subject.
std::optional<Domain> domainOf(const Subject& subject, std::string_view name, const Options& options);

bool isNamedFree(const Subject& subject, std::string_view name);
// Whether the subject leaves it to the solver, should it be a standard attribute of its kind.
bool isLeftOpen(const Subject& subject, std::string_view name);

}  // namespace condor_policy::solve
