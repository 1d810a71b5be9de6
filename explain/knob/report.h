// A knob's answer as text and as JSON (docs/schemas/config.json).
#pragma once

#include <string>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/knob/answer.h"

namespace condor_policy::explain {

// Without the errors, which go to standard error.
std::string renderKnob(const KnobAnswer& answer, Palette palette = {});
Json knobToJson(const KnobAnswer& answer);

}  // namespace condor_policy::explain
