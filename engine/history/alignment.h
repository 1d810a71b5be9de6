#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/history/run.h"

namespace condor_policy::history {

struct Alignment {
  // Added to the daemon's times, it gives the runs'. Nothing if they have no run in common.
  std::optional<std::int64_t> offset;
  std::vector<const RunSighting*> unplaced;
};

// Gives each run its view from one daemon's log. Slot names are reused and clocks differ, so it first finds
// the one offset under which most starts and ends agree.
Alignment align(const std::vector<Run*>& runs, const std::vector<const RunSighting*>& sightings);

// Makes the sighting one of the run's views, and fills in what the run lacks from it.
void attach(Run& run, const RunSighting& sighting, std::int64_t offset);

}  // namespace condor_policy::history
