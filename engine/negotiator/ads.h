#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/startd/ad_values.h"

// What the daemons read from a slot's or a job's own ad.
namespace condor_policy::negotiator {

using startd::integerIn;
using startd::numberIn;
using startd::stringIn;
inline bool isTrueIn(const classad::Ad& ad, classad::Name name) { return startd::valueIn(ad, name).isTrue(); }

struct JobId {
  std::int64_t cluster = 0;
  std::int64_t proc = 0;

  // "12.0"
  std::string text() const;
  friend std::strong_ordering operator<=>(const JobId&, const JobId&) = default;
};

JobId idOf(const classad::Ad& job);
// The name under which the job is accounted: its AccountingGroup or else its owner, '@', and its domain.
std::string submitterOf(const classad::Ad& job);
// From GlobalJobId; empty if the job has none.
std::string scheddOf(const classad::Ad& job);
bool isIdle(const classad::Ad& job);
bool isRunning(const classad::Ad& job);
// Whether the dedicated scheduler places it.
bool isParallel(const classad::Ad& job);
// Whether it runs on a slot at all, unlike a grid, scheduler or local job.
bool needsSlot(const classad::Ad& job);

std::string nameOf(const classad::Ad& slot);
// Its Machine, or else the end of its name.
std::string machineOf(const classad::Ad& slot);
bool isPartitionable(const classad::Ad& slot);
bool isDynamic(const classad::Ad& slot);
// The submitter that the accountant charges for the slot, if it is claimed.
std::optional<std::string> claimantOf(const classad::Ad& slot);
// Whether a job is running, suspended or being evicted there.
bool hasJob(const classad::Ad& slot);
// claimantOf(), if hasJob().
std::optional<std::string> submitterOfJobOn(const classad::Ad& slot);

}  // namespace condor_policy::negotiator
