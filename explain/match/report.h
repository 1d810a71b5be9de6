#pragma once

#include <string>
#include <vector>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/match/explanation.h"

namespace condor_policy::explanation {

// The verdict, the steps, the remedies and the assumptions.
std::string renderText(const Explanation& answer, Palette palette = {});
// A numbered list.
std::string renderSteps(const std::vector<ReasoningStep>& steps, Palette palette = {});

// docs/schemas/explain.json describes both.
Json toJson(const Explanation& answer);
Json toJson(const ReasoningStep& step);

}  // namespace condor_policy::explanation
