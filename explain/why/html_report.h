#pragma once

#include <string>

#include "explain/why/answer.h"
#include "explain/why/tally.h"

namespace condor_policy::why {

// Lost hours over time by cause, and the costliest of each breakdown, or all of the one that `by` names.
std::string renderTallyPage(const LossTally& tally, std::string_view by);

// `notes` is plain text for the foot of the page.
std::string renderAnswerPage(const history::Logs& all, const WhyAnswer& answer, const std::string& notes);

}  // namespace condor_policy::why
