#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/simulate/simulation.h"

namespace condor_policy::simulate {

enum class RunEnding : std::uint8_t {
  Completed,
  RankPreemption,
  PriorityPreemption,
  StartdPreempt,
  StartdHold,
  Drain,
  JobPolicy,
  SystemPolicy,
  UserRemove,
  CutOff,  // The simulation stopped.
};

struct EndedRun {
  std::size_t job = 0;
  // From when its program began.
  std::int64_t from = 0;
  std::int64_t to = 0;
  // The part of that time whose work was not kept.
  std::int64_t lostSeconds = 0;
  RunEnding ending = RunEnding::Completed;
};

// Is told what happens in a Simulator.
class PoolObserver {
 public:
  virtual ~PoolObserver() = default;

  virtual void matched(const negotiator::Match& /*match*/) {}
  // Without a Timing only. A match is known by how many came before it.
  virtual void evictionDecided(const Eviction& /*eviction*/) {}
  virtual void evictionDropped(std::size_t /*match*/) {}
  virtual void slotGiven(std::size_t /*job*/, const classad::Ad& /*slot*/, bool /*fromLeftovers*/) {}
  virtual void slotLeft(std::size_t /*job*/, const classad::Ad& /*slot*/) {}

  // With a Timing only.
  virtual void runEnded(const EndedRun& /*run*/) {}
  virtual void jobHeld(std::size_t /*job*/) {}
  virtual void jobLeft(std::size_t /*job*/, std::int64_t /*time*/, bool /*completed*/) {}
  // The slot's policy for its job is Unknown, and is taken to let the job run.
  virtual void policyUnknown(const classad::Ad& /*slot*/) {}
};

}  // namespace condor_policy::simulate
