#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/history/run.h"

// The steps by which historiesOf() joins the records of a job, in their order.
namespace condor_policy::history {

// The runs that a job's events tell of, oldest first, with a history for each submission. An event that is in
// several logs counts once.
std::vector<JobHistory> historiesFromEvents(const Logs& all, JobKey job, const std::vector<JobEvent>& events);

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

// Adds what the ads that the shadow writes at the end of each run (condor_history -epochs) say and the logs
// do not. They may come in any order.
void completeFromEpochs(JobHistory& history, std::vector<const JobAd*> epochs);

// The same for the history's ad. It has the details of the last run alone, and a count of the earlier ones.
void completeFromAd(JobHistory& history);

// Finds each run's last checkpoint, and shares among the runs that have no times of their own what the job's
// ad says was never committed. Run::unsavedSeconds() then has the result.
void workOutUnsavedTime(JobHistory& history);

}  // namespace condor_policy::history
