// Small questions about knobs and their text, which rules and the judge of fixes both ask.
#pragma once

#include <algorithm>

#include "engine/classad/walk.h"
#include "engine/facts/knobs.h"
#include "engine/pool/host.h"

namespace condor_policy::lint {

// Whether that release acts on the knob.
inline bool isKnobRead(std::string_view name, CondorVersion version) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(name, version);
  return known && known->isRead();
}

inline bool isConstantType(facts::KnobType type) {
  return type == facts::KnobType::Boolean || type == facts::KnobType::Integer ||
         type == facts::KnobType::Real;
}

// The startd falls back on the plain knob where the one for vanilla jobs is not set.
inline const pool::Knob& knobInForce(const pool::Daemon& daemon, std::string_view name) {
  const pool::Knob& knob = daemon.knob(name);
  const bool fallsBack = !knob.isSet() && endsWithIgnoreCase(name, "_VANILLA");
  return fallsBack ? daemon.knob(name.substr(0, name.rfind('_'))) : knob;
}

// Whether a macro's value is part of the knob's.
inline bool usesMacro(const pool::Knob& knob, std::string_view macro) {
  return std::ranges::any_of(knob.expansion().references, [macro](const config::Reference& one) {
    return equalsIgnoreCase(one.name, macro);
  });
}

// Equal as text, or as expressions apart from spacing, parentheses and the case of names.
inline bool isSameValue(std::string_view one, std::string_view other, CondorVersion version) {
  if (splitAny(one) == splitAny(other)) return true;
  const auto first = classad::parse(one, {.version = version});
  const auto second = classad::parse(other, {.version = version});
  return first && second && classad::sameExpression(*first, *second);
}

// Where a view into the text lies in it.
inline classad::Range rangeOf(std::string_view part, std::string_view text) {
  const auto begin = static_cast<std::size_t>(part.data() - text.data());
  return {begin, begin + part.size()};
}

}  // namespace condor_policy::lint
