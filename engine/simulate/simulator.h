#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/negotiator/autoclusters.h"
#include "engine/negotiator/dedicated.h"
#include "engine/negotiator/negotiation.h"
#include "engine/simulate/event_queue.h"
#include "engine/simulate/observer.h"
#include "engine/simulate/slot_table.h"
#include "engine/simulate/submitter_table.h"
#include "engine/simulate/timing.h"

namespace condor_policy::simulate {

// What a job does once it has its slots. All times are seconds.
struct JobPlan {
  // How long it must run, and what then ends it. With none, it runs until something else does.
  std::optional<std::int64_t> work = {};
  RunEnding ending = RunEnding::Completed;
  // Before each run, to fetch its input.
  std::int64_t setup = 0;
  // It saves its work each time that it has done so much more, if that is not 0, and perhaps when asked to
  // go.
  std::int64_t checkpointInterval = 0;
  bool savesWhenEvicted = false;
  // When its owner removes it, whatever it is doing.
  std::optional<std::int64_t> removedAt = {};
  // An ad that says what it uses while it runs.
  classad::Ad usage = {};
};

struct SimulatorSetup {
  // These three must outlive the simulator.
  const negotiator::Policy& policy;
  const negotiator::ScheddPolicy& scheddPolicy;
  // Without one, nothing happens but the cycles that the caller runs and the evictions that they cause: no
  // policy is polled, and a victim goes when it gets its signal.
  const Timing* timing = nullptr;
  std::int64_t now = 0;
  negotiator::Priorities priorities = {};
  // Only one job will ever be negotiated for, in one cycle.
  bool isForOneJob = false;
};

// What a cycle leaves besides its matches.
struct CycleResult {
  std::size_t matches = 0;
  bool submittersTied = false;
  std::vector<negotiator::GroupStanding> groups = {};
  std::optional<negotiator::JobTrace> trace = {};
};

// A pool over time. It holds the clock and the events that are due, plays the schedds, and drives the
// negotiator, the startds and condor_defrag. A job is known by how many were added before it.
class Simulator {
 public:
  Simulator(const SimulatorSetup& setup, const std::vector<classad::Ad>& slots, Startds& startds,
            PoolObserver& observer);
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // The jobs of a snapshot, and the slots that the simulator was made with. Call it first, if at all. An idle
  // job is in no queue until it is released.
  void addRecordedJobs(const std::vector<classad::Ad>& jobs, const std::vector<classad::Ad>& slots);
  void release(std::size_t job);
  // Takes an idle job out of its queue for good.
  void withdraw(std::size_t job);
  // With a Timing: lets time pass, and adds and releases a job before all else that is due in that second.
  void submit(std::int64_t time, const classad::Ad& job, JobPlan plan);

  std::int64_t now() const { return *context_.now; }
  // Everything that is due up to and including this second.
  void runThrough(std::int64_t time);
  // With a Timing: until the queue is empty, or the jobs in it are getting nowhere. Their runs are then cut
  // off, and idleJobs() says why the others wait.
  void runToEnd();
  CycleResult negotiate(const negotiator::CycleOptions& options);
  // The next cycle is by a new negotiator, with the priorities that this one would have after so long.
  void restartNegotiator(const negotiator::Policy& policy, std::int64_t seconds);

  // The jobs that want a slot that they have not got, released or not, in the order given.
  std::vector<std::size_t> waitingJobs() const { return jobsThat(&LiveJob::waits); }
  // Whether it has neither all its slots nor the promise of them.
  bool wantsSlots(std::size_t job) const { return jobs_[job]->wantsSlots(); }
  std::vector<negotiator::IdleJob> idleJobs() const;
  std::vector<std::size_t> heldJobs() const { return jobsThat(&LiveJob::onHold); }
  std::vector<classad::Ad> slots() { return slots_.currentAds(); }

 private:
  static constexpr std::size_t kMostFruitlessRuns = 20;

  // The time on its slots of a job that has them all.
  struct PresentRun {
    std::int64_t executesAt = 0;
    // Its work up to `since`. With no `since`, it is suspended or on its way out.
    std::int64_t worked = 0;
    std::optional<std::int64_t> since = {};
  };
  struct LiveJob {
    classad::Ad ad;
    // It is idle or running, and needs slots.
    bool active = false;
    bool released = false;
    bool onHold = false;
    // For a parallel job, its dedicated scheduler; for any other, its queue.
    std::optional<std::string> scheduler = {};
    SubmitterId submitter = 0;
    std::size_t nodes = 1;
    // How many slots it has. Of a job that was running at the start, `slots` may list fewer.
    std::size_t held = 0;
    std::vector<SlotId> slots = {};
    // Those that it will have once their jobs have retired.
    std::vector<SlotId> promised = {};
    // While it is counted as idle.
    std::optional<negotiator::QueuePlace> place = {};
    double idleWeight = 0;
    // The latest word on why it waits, and the cycle of that.
    std::optional<negotiator::Refusal> refusal = {};
    std::size_t refusedIn = 0;

    JobPlan plan = {};
    std::int64_t savedWork = 0;
    std::optional<PresentRun> run = {};
    bool hasRun = false;
    // Since it last saved work.
    std::size_t runsLost = 0;
    bool hasPeriodicPolicy = false;
    std::uint64_t version = 0;

    bool wantsSlots() const { return active && !onHold && held + promised.size() < nodes; }
    bool isHopeful() const { return runsLost < kMostFruitlessRuns; }
    bool waits() const { return active && !onHold && held < nodes; }
  };
  using MatchedGroups = negotiator::MatchedGroups;
  // The schedd's side of a slot.
  struct SlotUse {
    std::optional<std::size_t> job;
    std::optional<SubmitterTable::RunningShare> share;
    // Whose jobs may reuse the claim. The dedicated scheduler's claims have none.
    std::optional<SubmitterId> owner;
    std::optional<MatchedGroups> groups;
    bool isClosing = false;
    bool cameWhileDraining = false;
    // When its job will have exited, having been asked to; later, when it did.
    std::optional<std::int64_t> exitsAt;
    std::optional<RunEnding> vacatesFor;
    std::uint64_t version = 0;
    // When the collector is next to get its ad, if only time changes it.
    std::int64_t updateDue = 0;
  };
  // A claim that waits for a retiring job.
  struct WaitingClaim {
    std::size_t job = 0;
    std::size_t match = 0;
    MatchedGroups groups;
    RunEnding cause = RunEnding::RankPreemption;
  };
  // A partitionable slot of which a schedd may claim the rest.
  struct Leftover {
    SlotId slot = 0;
    negotiator::Submitter* submitter = nullptr;
    MatchedGroups groups;
  };
  enum class Entrance : std::uint8_t { Match, Leftovers, Reuse };
  struct DrainedMachine {
    // Its slots that are not dynamic.
    std::vector<SlotId> slots;
    // While it drains, the START of each.
    std::vector<classad::Expr> starts = {};
  };

  // In simulator.cpp.
  void handle(const DueEvent& event);
  bool isCurrent(const DueEvent& event) const;
  std::vector<std::size_t> jobsThat(const std::function<bool(const LiveJob&)>& test) const;
  void noteProgress();
  bool isHopeless(std::int64_t time) const;

  // In queues.cpp.
  std::size_t addJob(const classad::Ad& ad, const std::vector<classad::Ad>& slots);
  void enqueue(std::size_t job);
  void offer(std::size_t job);
  void dequeue(std::size_t job);
  void refuse(std::size_t job, negotiator::Refusal refusal);
  void retestConstrainedJobs();
  std::deque<negotiator::Submitter> planParallelJobs();
  void askForCycle();
  void scheduleScheddUpdate();
  void updateSchedd();

  // In cycles.cpp.
  void advertiseSlots(bool refreshesAll);
  classad::Ad timedAdOf(SlotId slot);
  bool changesWithTime(SlotId slot) const;
  void explainIdleJobs(negotiator::Negotiation& negotiation,
                       const std::vector<negotiator::Submitter*>& roster);
  negotiator::JobTrace traceOf(negotiator::Negotiation& negotiation, std::size_t job);
  void scheduleCycle(std::int64_t time);
  void keepCyclesGoing();
  void runTimedCycle();

  // In claims.cpp.
  void claim(const negotiator::Grant& grant, negotiator::Submitter& submitter,
             std::deque<Leftover>& leftovers);
  void refuseClaim(std::size_t job, const std::string& slot, const std::string& why);
  bool preempt(SlotId slot, const WaitingClaim& claim, const std::string& submitter);
  void useLeftovers(std::deque<Leftover> leftovers);
  classad::Ad claimFor(std::size_t job, const std::optional<MatchedGroups>& groups) const;
  bool start(SlotId offered, std::size_t job, std::optional<MatchedGroups> groups, Entrance entrance);
  void leaveSlot(SlotId slot);
  void evict(SlotId slot, RunEnding cause, bool isGraceful);
  void noteEviction(SlotId slot, std::size_t match, const startd::EvictionTimes& times);
  void dropWaitingClaim(SlotId slot, const std::string& why);
  void freeClaim(SlotId slot);
  bool reuseClaim(SlotId slot);
  void releaseSlot(SlotId slot);
  void scheduleForSlot(SlotId slot, std::int64_t time, Occasion occasion);

  // In runs.cpp.
  void beginRun(std::size_t job);
  void setRunning(std::size_t job, bool isRunning);
  void endRun(std::size_t job, RunEnding ending, bool isGraceful);
  void stop(std::size_t job, RunEnding cause);
  void leaveQueue(std::size_t job, RunEnding ending);
  void hold(std::size_t job, int code, int subcode);
  void reschedule(std::size_t job);
  std::optional<std::int64_t> exitTimeOf(const LiveJob& job) const;

  // In polls.cpp.
  void schedulePoll(SlotId slot, std::int64_t earliest);
  void poll(SlotId slot);
  RunEnding causeOfEviction(SlotId slot);
  void evictByPolicy(SlotId slot, bool isGraceful);
  void scheduleReview(std::size_t job, std::int64_t earliest);
  void review(std::size_t job);

  // In draining.cpp.
  void pollDefrag(bool isFirst);
  std::vector<SlotId> claimsOn(const DrainedMachine& machine) const;
  classad::Ad withDrainingCosts(SlotId slot);
  void drain(DrainedMachine& machine);
  void stopDraining(DrainedMachine& machine);
  void checkDrain(SlotId slot);

  const negotiator::Policy* policy_;
  const negotiator::ScheddPolicy& scheddPolicy_;
  const Timing* timing_;
  PoolObserver& observer_;
  classad::Context context_;
  EventQueue events_;

  // Null once a job has left the queue.
  std::vector<std::unique_ptr<LiveJob>> jobs_;
  std::size_t liveJobs_ = 0;
  std::size_t runningJobs_ = 0;
  std::size_t hopefulRuns_ = 0;
  SubmitterTable submitters_;
  negotiator::Autoclusters autoclusters_;
  // Idle jobs that NEGOTIATOR_JOB_CONSTRAINT leaves out.
  std::set<std::size_t> constrained_;
  std::set<negotiator::QueuePlace> parallelQueue_;
  std::map<std::size_t, negotiator::ParallelPlan> parallelPlans_;

  SlotTable slots_;
  std::vector<SlotUse> uses_;
  std::map<SlotId, WaitingClaim> waitingClaims_;
  std::map<std::string, DrainedMachine> machines_;

  negotiator::Priorities priorities_;
  std::optional<negotiator::Matchmaker> negotiator_;
  std::size_t cycles_ = 0;
  std::size_t matches_ = 0;
  // The slots whose ads only time changes, soonest first.
  using DueUpdate = std::pair<std::int64_t, SlotId>;
  std::priority_queue<DueUpdate, std::vector<DueUpdate>, std::greater<>> updatesDue_;
  // By UPDATE_INTERVAL.
  std::map<std::int64_t, classad::Expr> steppedRunTimes_;
  // Whether an expression may read a slot's clocks or timers; nothing until the slots have been sorted by
  // that.
  std::optional<bool> readsSlotClocks_;

  std::optional<std::int64_t> lastCycle_;
  std::optional<std::int64_t> cycleDue_;
  std::optional<std::int64_t> lastScheddUpdate_;
  std::optional<std::int64_t> scheddUpdateDue_;
  bool scheddWantsCycle_ = false;

  // When a job last arrived, first started, saved work or left, and the runs that have been lost since.
  std::int64_t lastProgress_ = 0;
  std::size_t runsLost_ = 0;
  std::int64_t longestWork_ = 0;
  // The same, or when a run last ended or a job was released.
  std::int64_t lastStir_ = 0;
};

}  // namespace condor_policy::simulate
