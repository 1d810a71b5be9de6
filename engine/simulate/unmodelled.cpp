#include "engine/simulate/unmodelled.h"

#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"
#include "engine/facts/defaults.h"
#include "engine/source/text.h"

namespace condor_policy::simulate {
namespace {

bool hasEffect(const pool::Knob& knob, const facts::Bearing& bearing) {
  const auto isTelling = [&bearing](std::string_view word) { return facts::isListedIn(bearing.words, word); };
  if (!bearing.words.empty() && std::ranges::none_of(splitAny(knob.text(), " \t\r\n\"[];="), isTelling))
    return false;
  const bool isConstant =
      knob.isKnown() && knob.parseError() == nullptr && classad::references(knob.expr()).empty();
  const std::optional<double> number = isConstant ? classad::evaluate(knob.expr()).toNumber() : std::nullopt;
  switch (bearing.when) {
    case facts::Bearing::When::NotFalse: return number != 0.0;
    case facts::Bearing::When::NotTrue: return number.value_or(0) == 0;
    case facts::Bearing::When::NotPositive: return number && *number <= 0;
    case facts::Bearing::When::Set: break;
  }
  return true;
}

// A dump of a daemon's config lists the defaults too.
bool hasItsDefault(const pool::Daemon& daemon, const pool::Knob& knob) {
  const auto builtIn = facts::findDefault(knob.name(), daemon.version());
  return builtIn && (builtIn->value == knob.text() || builtIn->value == trim(knob.valueSpan().text()));
}

}  // namespace

Diagnostic UnmodelledKnob::warning() const {
  return {cat(knob->name(), " is not modelled, and the answer ignores it"),
          knob->nameSpan(),
          {},
          Severity::Warning};
}

std::vector<UnmodelledKnob> unmodelledKnobs(const pool::Daemon& daemon, std::uint8_t effects) {
  std::vector<UnmodelledKnob> found;
  NameSet seen;
  for (const std::string& assigned : daemon.config().assignedNames()) {
    // Whether a prefix is this daemon's shows in the value.
    const std::string name(withoutPrefix(assigned));
    if (!seen.insert(name).second) continue;
    for (const facts::Bearing& bearing : facts::bearingsOf(name, daemon.subsystem(), daemon.version())) {
      if ((bearing.effects & effects) == 0) continue;
      const pool::Knob& knob = daemon.knob(name);
      if (!knob.isSet() || knob.isDefault() || hasItsDefault(daemon, knob) || !hasEffect(knob, bearing))
        continue;
      found.push_back({&knob, bearing});
      break;
    }
  }
  return found;
}

}  // namespace condor_policy::simulate
