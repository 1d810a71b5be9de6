#include "engine/simulate/simulator.h"

#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/running_jobs.h"

namespace condor_policy::simulate {

Simulator::Simulator(const Snapshot& snapshot, const std::vector<classad::Ad>& slots, Startds& startds,
                     Simulation& record)
    : record_(record),
      context_{.now = snapshot.now, .version = record.policy.version},
      priorities_(snapshot.priorities),
      slots_(slots, startds, context_),
      autoclusters_(record.policy, slots, true) {
  for (const classad::Ad& ad : snapshot.jobs) {
    Job job{.ad = ad,
            .active = negotiator::isIdle(ad) && negotiator::needsSlot(ad),
            .parallel = negotiator::isParallel(ad)};
    job.submitter = job.parallel ? negotiator::dedicatedSchedulerOf(ad, slots) : negotiator::submitterOf(ad);
    if (job.parallel) job.nodes = negotiator::nodesOf(ad);
    jobs_.push_back(std::move(job));
  }

  const RunningJobs running(snapshot.jobs);
  for (const classad::Ad& slot : slots) {
    const std::optional<std::size_t> index = running.on(slot);
    if (!index) continue;
    Job& job = jobs_[*index];
    slots_.setJob(negotiator::nameOf(slot), *index, job.ad);
    // A job that is being held or removed does not come back if it is evicted.
    job.active = job.released = negotiator::isRunning(job.ad);
    job.held = job.nodes;
  }
}

std::vector<std::size_t> Simulator::waitingJobs() const {
  std::vector<std::size_t> waiting;
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    if (jobs_[index].active && jobs_[index].held < jobs_[index].nodes) waiting.push_back(index);
  }
  return waiting;
}

void Simulator::runCycle(const negotiator::Policy& policy, const negotiator::CycleOptions& options) {
  cycle_ = options.cycle;
  for (Job& job : jobs_) {
    if (job.wantsSlots()) job.refusal.reset();
  }
  const std::vector<classad::Ad> slots = slots_.ads();
  std::vector<negotiator::Submitter> submitters = gatherSubmitters(policy, slots);
  const negotiator::Priorities priorities = priorities_;
  negotiator::Negotiation negotiation(policy, slots, priorities, submitters, context_, options);

  // A cycle is quicker than a claim, so every match is made before any leftovers come back.
  std::deque<Leftover> leftovers;
  for (const negotiator::Grant& grant : negotiation.run()) claim(grant, leftovers);
  if (record_.scheddPolicy.claimLeftovers) useLeftovers(std::move(leftovers), submitters);

  if (options.watchedJob && !traceIsFinal_) keepTrace(negotiation, *options.watchedJob);
  if (options.explainsIdle) explainIdleJobs(negotiation, submitters);
  record_.submittersTied |= negotiation.submittersTied();
  record_.groups = negotiation.groupStandings();
  priorities_ = negotiation.prioritiesAfter(policy.interval);
}

void Simulator::wait() {
  *context_.now += record_.policy.interval;
  ++cycle_;
  slots_.advanceTo(*context_.now);
  keepPromises();
}

void Simulator::explainIdleJobs(negotiator::Negotiation& negotiation,
                                const std::vector<negotiator::Submitter>& submitters) {
  for (std::size_t submitter = 0; submitter < submitters.size(); ++submitter) {
    const negotiator::JobQueue& queue = submitters[submitter].queue;
    for (std::size_t place = 0; place < queue.size(); ++place) {
      Job& job = jobs_[queue[place].job];
      if (!queue.waits(place) || job.refusal) continue;
      job.refusal = negotiation.refusalOf(submitter, place);
      if (job.refusal->reason == negotiator::IdleReason::SlotsTaken && job.held > 0) {
        job.refusal->subject = cat(job.held, " of its ", job.nodes, " nodes");
      }
    }
  }
}

void Simulator::keepTrace(negotiator::Negotiation& negotiation, std::size_t index) {
  const Job& job = jobs_[index];
  traceIsFinal_ = !job.wantsSlots();
  const classad::Ad request =
      job.parallel ? negotiator::nodeRequest(job.ad, job.submitter) : autoclusters_.add(job.ad).request;
  record_.trace = negotiation.trace(job.submitter, request, traceIsFinal_);
  if (const auto plan = parallelPlans_.find(index); plan != parallelPlans_.end()) {
    record_.trace->parallel = plan->second;
  }
}

std::vector<negotiator::IdleJob> Simulator::idleJobs() const {
  std::vector<negotiator::IdleJob> idle;
  for (const std::size_t index : waitingJobs()) {
    const negotiator::Refusal refusal =
        jobs_[index].refusal.value_or(negotiator::Refusal{negotiator::IdleReason::NotArrived});
    idle.push_back({index, refusal.reason, refusal.subject});
  }
  return idle;
}

}  // namespace condor_policy::simulate
