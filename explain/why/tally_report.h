#pragma once

#include <string>
#include <vector>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/why/tally.h"

// A tally as text, JSON and CSV. `by` names one of kBreakdowns, or is empty for all.
namespace condor_policy::why {

std::string renderTally(const LossTally& tally, std::string_view by, Palette palette = {});
Json tallyJson(const LossTally& tally);
// With no breakdown, a row for each loss.
std::string renderTallyCsv(const LossTally& tally, std::string_view by);

// The cells of a table of the largest sums, under their headings.
std::vector<std::vector<std::string>> rowsOfSums(const LossTally& tally, const std::vector<LossSum>& sums,
                                                 std::string firstHeading, std::size_t most);

}  // namespace condor_policy::why
