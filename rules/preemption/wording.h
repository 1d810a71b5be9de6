// Places, examples and fixes, as the rules about behaviour word them.
#pragma once

#include "engine/prove/sample_slot.h"
#include "engine/solve/answer.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// The knob's value if the administrator wrote it, or else the other's; a `use` line only if neither was
// written.
Span writtenPlace(const pool::Knob& knob, const pool::Knob& otherwise);

// "NAME = VALUE" as the winning assignment, by replacing the value or adding a line.
lint::Fix assign(const pool::Daemon& reader, const pool::Knob& knob, std::string_view value,
                 std::string description);

// " on cm", or nothing in a pool of one host.
std::string onHost(const lint::RuleContext& context, const pool::Daemon& daemon);

// The example of a question about one slot and its job; "any job" if nothing about them matters.
std::string describePolicyExample(const solve::Witness& witness);

// The truth of a policy knob that reads no attribute. Knob::boolean() would evaluate any other with no ads.
std::optional<bool> constantTruth(const pool::Knob& knob);

// An hour or more, and more than the time to vacate, which is taken out of it.
bool isLongRetirement(const startd::EvictionTimes& times);
// Known not to be long.
bool isShortRetirement(const startd::EvictionTimes& times);

// One of the negotiator's sort keys.
std::string scoreInWords(double key);

// A duration, with years for the "for ever" that some templates grant.
std::string lengthInWords(std::int64_t seconds);

}  // namespace condor_policy::rules
