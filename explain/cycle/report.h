#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/cycle/summary.h"

namespace condor_policy::cycle {

// The verdict, then a table for each list that is not empty, cut to `mostRows`.
std::string renderText(const Summary& summary, std::size_t mostRows = SIZE_MAX, Palette palette = {});

// As docs/schemas/simulate.json describes it.
Json toJson(const Summary& summary);

}  // namespace condor_policy::cycle
