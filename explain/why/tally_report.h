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

// The largest sums of one breakdown.
struct LossTable {
  std::string_view breakdown;
  std::vector<LossSum> sums;
  std::size_t leftOut = 0;
  // The headings, and then the cells of each sum.
  std::vector<std::vector<std::string>> rows = {};
};

std::vector<LossTable> tablesOf(const LossTally& tally, std::string_view by);

}  // namespace condor_policy::why
