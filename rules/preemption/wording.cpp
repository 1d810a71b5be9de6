#include "rules/preemption/wording.h"

#include <limits>

#include "engine/classad/walk.h"
#include "lint/statement_index.h"

namespace condor_policy::rules {

Span writtenPlace(const pool::Knob& knob, const pool::Knob& otherwise) {
  const bool takesOther = !knob.isWritten() && (otherwise.isWritten() || knob.isDefault());
  return (takesOther ? otherwise : knob).valueSpan();
}

lint::Fix assign(const pool::Daemon& reader, const pool::Knob& knob, std::string_view value,
                 std::string description) {
  if (knob.isWritten()) {
    if (knob.statement()->op == "@=") return lint::Fix::advice(std::move(description));
    const Span old = knob.valueSpan();
    return lint::Fix::replace(old, cat(old.text().empty() ? " " : "", value), std::move(description));
  }
  const Span after =
      knob.isFromTemplate() ? knob.statement()->written().span : lint::placeOfRole(reader.host());
  return lint::Fix::insertLineAfter(after, cat(knob.name(), " = ", value), std::move(description));
}

std::string onHost(const lint::RuleContext& context, const pool::Daemon& daemon) {
  return context.pool().hosts().size() > 1 ? " on " + daemon.host().name() : "";
}

std::string describePolicyExample(const solve::Witness& witness) {
  return witness.choices.empty() && !witness.clockMatters ? "any job" : witness.describe();
}

bool isLongRetirement(const startd::EvictionTimes& times) {
  return !times.cannotTell && times.retirementLeft >= prove::kHour && times.signalAfter > 0;
}

bool isShortRetirement(const startd::EvictionTimes& times) {
  return !times.cannotTell && !isLongRetirement(times);
}

std::optional<bool> constantTruth(const pool::Knob& knob) {
  return knob.isSet() && !classad::references(knob.expr()).empty() ? std::nullopt : knob.boolean();
}

std::string scoreInWords(double key) {
  return key == std::numeric_limits<double>::lowest() ? "undefined" : formatNumber(key);
}

std::string lengthInWords(std::int64_t seconds) {
  constexpr std::int64_t kYear = std::int64_t{365} * 24 * 3600;
  return seconds >= 2 * kYear ? cat(seconds / kYear, " years") : formatDuration(seconds);
}

}  // namespace condor_policy::rules
