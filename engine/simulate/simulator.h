#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/autoclusters.h"
#include "engine/negotiator/dedicated.h"
#include "engine/negotiator/negotiation.h"
#include "engine/simulate/simulation.h"
#include "engine/simulate/slot_table.h"

namespace condor_policy::simulate {

// A pool's jobs and slots from cycle to cycle. It plays the schedds: it tells the negotiator what they want,
// and claims the slots that they get. What happens is added to a Simulation.
class Simulator {
 public:
  // No job is in a queue until it is released. `record` holds the policies.
  Simulator(const Snapshot& snapshot, const std::vector<classad::Ad>& slots, Startds& startds,
            Simulation& record);

  void release(std::size_t job) { jobs_[job].released = true; }
  // Takes an idle job out of its queue for good.
  void withdraw(std::size_t job) { jobs_[job].active = false; }
  // The jobs that want a slot that they have not got, released or not, in the order given.
  std::vector<std::size_t> waitingJobs() const;
  std::vector<classad::Ad> slots() const { return slots_.ads(); }

  void runCycle(const negotiator::Policy& policy, const negotiator::CycleOptions& options);
  // Lets the time between two cycles pass.
  void wait();
  std::vector<negotiator::IdleJob> idleJobs() const;

 private:
  struct Job {
    classad::Ad ad;
    // It is idle or running, and needs slots.
    bool active = false;
    bool released = false;
    // The dedicated scheduler, for a parallel job.
    std::string submitter = {};
    bool parallel = false;
    std::size_t nodes = 1;
    // Slots that it has, and slots that it will have once their jobs have retired.
    std::size_t held = 0;
    std::size_t promised = 0;
    std::optional<negotiator::Autoclusters::Member> member = {};
    // The latest word on why it waits.
    std::optional<negotiator::Refusal> refusal = {};

    bool wantsSlots() const { return active && held + promised < nodes; }
  };
  // A claim that waits for a retiring job.
  struct Promise {
    std::int64_t due = 0;
    std::size_t match = 0;
    classad::Ad claim;
  };
  // A partitionable slot of which a schedd may claim the rest.
  struct Leftover {
    std::string slot;
    negotiator::Grant grant;
  };

  // In submitters.cpp.
  std::vector<negotiator::Submitter> gatherSubmitters(const negotiator::Policy& policy,
                                                      const std::vector<classad::Ad>& slots);
  void addRunningJobs(const std::vector<classad::Ad>& slots,
                      std::vector<negotiator::Submitter>& submitters) const;
  void addParallelJobs(const std::vector<std::size_t>& queued, const std::vector<classad::Ad>& slots,
                       std::vector<negotiator::Submitter>& submitters);

  // In claims.cpp.
  void claim(const negotiator::Grant& grant, std::deque<Leftover>& leftovers);
  void useLeftovers(std::deque<Leftover> leftovers, std::vector<negotiator::Submitter>& submitters);
  classad::Ad claimFor(std::size_t job, const negotiator::Grant* grant) const;
  bool start(const std::string& slot, std::size_t job, const classad::Ad& claim, bool fromLeftovers);
  void noteEviction(const std::string& slot, std::size_t match, const startd::EvictionTimes& times);
  void vacate(const std::string& slot);
  void breakPromise(const std::string& slot);
  void keepPromises();

  // In simulator.cpp.
  void explainIdleJobs(negotiator::Negotiation& negotiation,
                       const std::vector<negotiator::Submitter>& submitters);
  void keepTrace(negotiator::Negotiation& negotiation, std::size_t job);

  Simulation& record_;
  classad::Context context_;
  std::size_t cycle_ = 1;
  negotiator::Priorities priorities_;
  std::vector<Job> jobs_;
  SlotTable slots_;
  negotiator::Autoclusters autoclusters_;
  // By slot.
  std::map<std::string, Promise> promises_;
  std::map<std::size_t, negotiator::ParallelPlan> parallelPlans_;
  bool traceIsFinal_ = false;
};

}  // namespace condor_policy::simulate
