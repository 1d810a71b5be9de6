// Runs the cycle again with a change, and keeps the change as a remedy if it does what is wanted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "explain/match/job_change.h"

namespace condor_policy::explanation {

// The cycle that is explained.
struct Original {
  const simulate::Snapshot& snapshot;
  const simulate::Simulation& cycle;
  std::size_t job;
};

enum class Goal : std::uint8_t {
  EvictNobody,
  Start,
  Match,  // it starts, or at least has only to wait its turn
};

// Each "try" returns whether the change worked. A side effect is a sentence.
class Replays {
 public:
  Replays(const Scene& scene, const Original& original, Goal goal)
      : scene_(scene), original_(original), goal_(goal) {}

  // On the host of the negotiator or of the schedd, or on that of every startd.
  bool tryOn(pool::DaemonKind kind, std::vector<pool::Override> settings, std::string sideEffect = {});
  // For settings that change the slots themselves, which are then made anew with the running jobs on them.
  bool tryLayout(std::vector<pool::Override> settings, std::string sideEffect);
  bool tryJob(const JobChange& change, Goal goal);
  bool tryWithoutCeiling(const std::string& submitter);

  // Whether the job started in the last replay.
  bool lastStarts() const { return lastStarts_; }
  const std::vector<Remedy>& remedies() const { return remedies_; }

 private:
  bool trySettings(std::string_view where, std::vector<pool::Override> settings, std::string sideEffect,
                   const simulate::Snapshot& snapshot);
  bool replay(const pool::Pool& pool, const simulate::Snapshot& snapshot, Remedy remedy, Goal goal);

  const Scene& scene_;
  const Original& original_;
  Goal goal_;
  std::size_t cycles_ = 1;
  bool lastStarts_ = false;
  std::vector<Remedy> remedies_;
};

}  // namespace condor_policy::explanation
