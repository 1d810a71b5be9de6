#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/history/codes.h"
#include "engine/history/run.h"

namespace condor_policy::eviction {

namespace code = history::code;
using history::EventType;
using history::JobEvent;
using history::JobHistory;
using history::Run;
using history::Sign;
using history::SignKind;

enum class StopCause : std::uint8_t {
  RankPreemption,
  PriorityPreemption,
  StartdPreempt,
  StartdHold,
  Drain,
  AdminVacate,
  StartdShutdown,
  UserVacate,
  CondorNow,
  JobPolicy,
  SystemPolicy,
  UserHold,
  UserRemove,
  LostContact,
  ScheddShutdown,
};

using Causes = std::vector<StopCause>;

// "rank-preemption".
std::string_view causeName(StopCause cause);
// A clause for a list of possibilities: "the machine preferred another job (its RANK setting)".
std::string_view describe(StopCause cause);

// The negotiator gave the slot to another job.
inline bool isPreemption(StopCause cause) {
  return cause == StopCause::RankPreemption || cause == StopCause::PriorityPreemption;
}

// The causes for which HTCondor writes a code, from 24.3 on. None if it stands for a failure, not an
// eviction.
Causes causesOfCode(int number);

}  // namespace condor_policy::eviction
