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

// Writes what happens into a Simulation.
class CycleRecorder : public PoolObserver {
 public:
  explicit CycleRecorder(Simulation& record) : record_(record) {}

  void matched(const negotiator::Match& match) override { record_.matches.push_back(match); }
  void evictionDecided(const Eviction& eviction) override {
    record_.evictions.push_back(eviction);
    record_.evictions.back().match -= forgotten_;
  }
  void evictionDropped(std::size_t match) override {
    std::erase_if(record_.evictions,
                  [&](const Eviction& eviction) { return eviction.match + forgotten_ == match; });
  }
  void slotGiven(std::size_t job, const classad::Ad& slot, bool fromLeftovers) override {
    record_.starts.push_back({std::max<std::size_t>(record_.cycles, 1), job, negotiator::nameOf(slot),
                              negotiator::machineOf(slot), fromLeftovers});
  }
  void slotLeft(std::size_t job, const classad::Ad& slot) override {
    const std::string name = negotiator::nameOf(slot);
    std::erase_if(record_.starts,
                  [&](const Start& earlier) { return earlier.job == job && earlier.slot == name; });
  }

  void forgetMatches() {
    forgotten_ += record_.matches.size();
    record_.matches.clear();
    record_.starts.clear();
  }

 private:
  Simulation& record_;
  std::size_t forgotten_ = 0;
};

// Cycles at one instant, with no preemption and no other job in the queue, until they place no more.
void placeFirst(const std::vector<std::size_t>& jobs, Simulator& simulator, Simulation& record) {
  negotiator::Policy peaceful = record.policy;
  peaceful.considerPreemption = false;
  for (const std::size_t job : jobs) simulator.release(job);
  std::size_t started = 0;
  do {
    started = record.starts.size();
    simulator.restartNegotiator(peaceful, peaceful.interval);
    simulator.negotiate({});
    simulator.runThrough(simulator.now());
  } while (record.starts.size() > started);
  simulator.restartNegotiator(record.policy, peaceful.interval);

  const std::vector<std::size_t> waiting = simulator.waitingJobs();
  const auto leftOut =
      allThat(jobs, [&](std::size_t job) { return std::ranges::binary_search(waiting, job); });
  if (leftOut.empty()) return;
  for (const std::size_t job : leftOut) simulator.withdraw(job);
  record.warnings.push_back(warningThat(cat(leftOut.size(), " of the ", counted(jobs.size(), "job"),
                                            " to be placed first found no free slot, and ",
                                            leftOut.size() == 1 ? "is" : "are", " left out")));
}

// `arriving` are the idle jobs.
void runCycles(const std::vector<std::size_t>& arriving, const SimulationOptions& options,
               Simulator& simulator, Simulation& record) {
  std::size_t arrived = 0;
  std::optional<std::size_t> watched = options.watchedJob;
  do {
    if (record.cycles++ > 0) {
      // A trace has a verdict for each slot in the order given, which a negotiator has only when it is new.
      if (watched) simulator.restartNegotiator(record.policy, record.policy.interval);
      simulator.runThrough(simulator.now() + record.policy.interval);
    }
    if (options.onCycle) options.onCycle(record.cycles);
    const std::size_t batch = std::min(options.arrivals.value_or(arriving.size()), arriving.size() - arrived);
    for (const std::size_t end = arrived + batch; arrived < end; ++arrived)
      simulator.release(arriving[arrived]);
    CycleResult cycle = simulator.negotiate(
        {.cycle = record.cycles, .watchedJob = watched, .explainsIdle = record.cycles >= options.cycles});
    record.submittersTied |= cycle.submittersTied;
    record.groups = std::move(cycle.groups);
    if (!watched) continue;
    record.trace = std::move(cycle.trace);
    if (!simulator.wantsSlots(*watched)) watched.reset();
  } while (record.cycles < options.cycles && (arrived < arriving.size() || !simulator.waitingJobs().empty()));
}

bool isForOneJob(const Snapshot& snapshot, const SimulationOptions& options) {
  return options.cycles == 1 && std::ranges::count_if(snapshot.jobs, [](const classad::Ad& job) {
                                  return negotiator::isIdle(job) && negotiator::needsSlot(job);
                                }) <= 1;
}

}  // namespace

std::optional<negotiator::MatchKind> Simulation::outcomeOf(std::size_t job) const {
  using enum negotiator::IdleReason;
  const negotiator::IdleJob* waiting = firstWith(idle, &negotiator::IdleJob::job, job);
  if (waiting != nullptr && waiting->reason != AwaitingRetirement && waiting->reason != Evicted)
    return std::nullopt;
  for (const negotiator::Match& match : matches) {
    if (match.job == job && match.kind != negotiator::MatchKind::Idle) return match.kind;
  }
  const bool wasPlaced = hasItem(matches, job, &negotiator::Match::job) || hasItem(starts, job, &Start::job);
  return wasPlaced ? std::optional(negotiator::MatchKind::Idle) : std::nullopt;
}

Result<Simulation> withPoliciesOf(const pool::Pool& pool) {
  Simulation record{
      .policy = negotiator::readPolicy(pool),
      .scheddPolicy = negotiator::readScheddPolicy(pool.daemonOrDefaults(pool::DaemonKind::Schedd))};
  if (record.policy.faults.empty()) return record;
  Diagnostic fault = record.policy.faults.front();
  fault.notes.push_back({{}, "the negotiator would exit on this, so there would be no cycle"});
  return fault;
}

Result<Simulation> run(const pool::Pool& pool, const Snapshot& snapshot, const SimulationOptions& options) {
  Result<Simulation> result = withPoliciesOf(pool);
  if (!result) return result;
  Simulation& record = *result;
  Startds startds(pool);
  Result<StartingSlots> starting = startingSlots(pool, snapshot, startds);
  if (!starting) return starting.error();
  record.assumptions = std::move(starting->assumptions);
  record.warnings = std::move(starting->warnings);

  CycleRecorder recorder(record);
  Simulator simulator({.policy = record.policy,
                       .scheddPolicy = record.scheddPolicy,
                       .now = snapshot.now,
                       .priorities = snapshot.priorities,
                       .isForOneJob = isForOneJob(snapshot, options)},
                      starting->slots, startds, recorder);
  simulator.addRecordedJobs(snapshot.jobs, starting->slots);
  if (!snapshot.placedFirst.empty()) placeFirst(snapshot.placedFirst, simulator, record);
  recorder.forgetMatches();
  record.slotsBefore = simulator.slots();

  std::vector<std::pair<negotiator::JobId, std::size_t>> byId;
  for (const std::size_t job : simulator.waitingJobs())
    byId.emplace_back(negotiator::idOf(snapshot.jobs[job]), job);
  std::ranges::sort(byId);
  const std::vector<std::size_t> arriving = mapEach(byId, [](const auto& entry) { return entry.second; });
  record.waitingJobs = arriving.size();
  runCycles(arriving, options, simulator, record);

  record.idle = simulator.idleJobs();
  record.slotsAfter = simulator.slots();
  addPolicyCaveats(pool, snapshot, record);
  return result;
}

}  // namespace condor_policy::simulate
