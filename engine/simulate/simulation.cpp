#include "engine/simulate/simulation.h"

#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/read_policy.h"
#include "engine/simulate/policy_caveats.h"
#include "engine/simulate/simulator.h"
#include "engine/simulate/starting_slots.h"

namespace condor_policy::simulate {
namespace {

// Cycles at one instant, with no preemption and no other job in the queue, until they place no more.
void placeFirst(const std::vector<std::size_t>& jobs, Simulator& simulator, Simulation& record) {
  negotiator::Policy peaceful = record.policy;
  peaceful.considerPreemption = false;
  for (const std::size_t job : jobs) simulator.release(job);
  std::size_t started = 0;
  do {
    started = record.starts.size();
    simulator.runCycle(peaceful, {});
  } while (record.starts.size() > started);

  const std::vector<std::size_t> waiting = simulator.waitingJobs();
  std::size_t leftOut = 0;
  for (const std::size_t job : jobs) {
    if (!std::binary_search(waiting.begin(), waiting.end(), job)) continue;
    simulator.withdraw(job);
    ++leftOut;
  }
  if (leftOut > 0) {
    record.warnings.push_back({.message = cat(leftOut, " of the ", counted(jobs.size(), "job"),
                                              " to be placed first found no free slot, and ",
                                              leftOut == 1 ? "is" : "are", " left out"),
                               .severity = Severity::Warning});
  }
  record.matches.clear();
  record.starts.clear();
  record.submittersTied = false;
}

}  // namespace

std::optional<negotiator::MatchKind> Simulation::outcomeOf(std::size_t job) const {
  const auto isJob = [job](const auto& event) { return event.job == job; };
  const auto waiting = std::find_if(idle.begin(), idle.end(), isJob);
  const bool hadItsSlots = waiting == idle.end() ||
                           waiting->reason == negotiator::IdleReason::AwaitingRetirement ||
                           waiting->reason == negotiator::IdleReason::Evicted;
  if (!hadItsSlots) return std::nullopt;
  for (const negotiator::Match& match : matches) {
    if (match.job == job && match.kind != negotiator::MatchKind::Idle) return match.kind;
  }
  const bool wasPlaced =
      std::any_of(matches.begin(), matches.end(), isJob) || std::any_of(starts.begin(), starts.end(), isJob);
  return wasPlaced ? std::optional(negotiator::MatchKind::Idle) : std::nullopt;
}

Result<Simulation> run(const pool::Pool& pool, const Snapshot& snapshot, const SimulationOptions& options) {
  Simulation record{
      .policy = negotiator::readPolicy(pool),
      .scheddPolicy = negotiator::readScheddPolicy(pool.daemonOrDefaults(pool::DaemonKind::Schedd))};
  if (!record.policy.faults.empty()) {
    Diagnostic fault = record.policy.faults.front();
    fault.notes.push_back({{}, "the negotiator would exit on this, so there would be no cycle"});
    return fault;
  }
  Startds startds(pool);
  Result<StartingSlots> starting = startingSlots(pool, snapshot, startds);
  if (!starting) return starting.error();
  record.assumptions = std::move(starting->assumptions);
  record.warnings = std::move(starting->warnings);

  Simulator simulator(snapshot, starting->slots, startds, record);
  if (!snapshot.placedFirst.empty()) placeFirst(snapshot.placedFirst, simulator, record);
  record.slotsBefore = simulator.slots();

  std::vector<std::pair<negotiator::JobId, std::size_t>> arriving;
  for (const std::size_t job : simulator.waitingJobs())
    arriving.emplace_back(negotiator::idOf(snapshot.jobs[job]), job);
  std::sort(arriving.begin(), arriving.end());
  record.waitingJobs = arriving.size();

  std::size_t arrived = 0;
  do {
    if (record.cycles > 0) simulator.wait();
    ++record.cycles;
    if (options.onCycle) options.onCycle(record.cycles);
    const std::size_t batch = std::min(options.arrivals.value_or(arriving.size()), arriving.size() - arrived);
    for (const std::size_t end = arrived + batch; arrived < end; ++arrived)
      simulator.release(arriving[arrived].second);
    simulator.runCycle(record.policy, {.cycle = record.cycles,
                                       .watchedJob = options.watchedJob,
                                       .explainsIdle = record.cycles >= options.cycles});
  } while (record.cycles < options.cycles && !simulator.waitingJobs().empty());

  record.idle = simulator.idleJobs();
  record.slotsAfter = simulator.slots();
  addPolicyCaveats(pool, snapshot, record);
  return record;
}

}  // namespace condor_policy::simulate
