// The two ways to get an Explanation. It points into the pool's Sources.
//
//   const Explanation answer = explainSlot(pool, job, {slot}, 0, {.priorities = priorities, .now = now});
//   print(answer.verdict + "\n" + renderSteps(answer.steps, palette));
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/schedd/jobs.h"
#include "engine/simulate/simulation.h"
#include "explain/match/explanation.h"

namespace condor_policy::explanation {

struct Circumstances {
  negotiator::Priorities priorities = {};
  std::optional<std::int64_t> now = {};
  // The daemons whose config is used and cited. By default, the pool's negotiator and each slot's own host.
  const pool::Daemon* negotiator = nullptr;
  const pool::Daemon* startd = nullptr;
  // The job on the slot, whose own retirement and vacate times count.
  classad::Ad runningJob = {};
};

// Whether the job would take slots[slot], and why, were it alone in the queue and within its share. The other
// slots compete for it; a partitionable slot needs its dynamic ones among them. There are no remedies.
Explanation explainSlot(const pool::Pool& pool, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                        std::size_t slot, const Circumstances& circumstances = {});

struct JobQuestion {
  // The index of an idle job in the snapshot.
  std::size_t job = 0;
  // To answer for one slot: its name, with or without the domain.
  std::optional<std::string> slot = {};
  // If the job comes from a submit file, to cite its lines.
  const schedd::SubmittedJob* submitted = nullptr;
  // Each remedy that is tried costs another cycle.
  bool wantsRemedies = true;
  // Is given the answer without its remedies, perhaps on another thread while those are tried.
  std::function<void(const Explanation&)> meanwhile = {};
};

// What becomes of the job in `cycle`, which is simulate(pool, snapshot, {.watchedJob = question.job}). It is
// an error if there is no such slot.
Result<Explanation> explainJob(const pool::Pool& pool, const simulate::Snapshot& snapshot,
                               const simulate::Simulation& cycle, const JobQuestion& question);

}  // namespace condor_policy::explanation
