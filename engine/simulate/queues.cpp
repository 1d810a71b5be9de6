// The schedds' queues, and what they tell the negotiator of them.
#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/simulator.h"

namespace condor_policy::simulate {

// `slots` are wanted only for a parallel job.
std::size_t Simulator::addJob(const classad::Ad& ad, const std::vector<classad::Ad>& slots) {
  LiveJob job{.ad = ad, .active = negotiator::isIdle(ad) && negotiator::needsSlot(ad)};
  if (negotiator::isParallel(ad)) {
    job.scheduler = negotiator::dedicatedSchedulerOf(ad, slots);
    job.nodes = negotiator::nodesOf(ad);
  } else {
    job.submitter = submitters_.idOf(negotiator::submitterOf(ad), negotiator::scheddOf(ad));
  }
  jobs_.push_back(std::make_unique<LiveJob>(std::move(job)));
  ++liveJobs_;
  return jobs_.size() - 1;
}

void Simulator::release(std::size_t job) {
  jobs_[job]->released = true;
  enqueue(job);
}

void Simulator::withdraw(std::size_t job) {
  dequeue(job);
  jobs_[job]->active = false;
}

void Simulator::enqueue(std::size_t index) {
  LiveJob& job = *jobs_[index];
  if (!job.released || !job.wantsSlots() || job.place) return;
  job.place = {negotiator::queueOrderOf(job.ad), index};
  if (job.scheduler) {
    parallelQueue_.insert(*job.place);
    return;
  }
  job.idleWeight = negotiator::idleWeightOf(job.ad, scheddPolicy_, context_);
  submitters_.countIdle(job.submitter, 1, job.idleWeight);
  offer(index);
}

void Simulator::offer(std::size_t index) {
  const LiveJob& job = *jobs_[index];
  if (policy_->jobConstraint &&
      negotiator::answerOf(classad::evaluate(policy_->jobConstraint, job.ad, nullptr, context_)) ==
          negotiator::TestResult::No) {
    constrained_.insert(index);
    return;
  }
  negotiator::Autoclusters::Member member = autoclusters_.add(job.ad);
  submitters_[job.submitter].queue.add(*job.place, {index, member.autocluster, std::move(member.request)});
}

void Simulator::retestConstrainedJobs() {
  for (const std::size_t index : std::exchange(constrained_, {})) offer(index);
  for (const std::size_t index : constrained_)
    refuse(index, {negotiator::IdleReason::Constraint, "NEGOTIATOR_JOB_CONSTRAINT"});
}

// The negotiator may have taken it from its queue already.
void Simulator::dequeue(std::size_t index) {
  LiveJob& job = *jobs_[index];
  const std::optional<negotiator::QueuePlace> place = std::exchange(job.place, std::nullopt);
  if (!place) return;
  if (job.scheduler) {
    parallelQueue_.erase(*place);
    return;
  }
  submitters_[job.submitter].queue.take(*place);
  submitters_.countIdle(job.submitter, -1, job.idleWeight);
  constrained_.erase(index);
}

void Simulator::refuse(std::size_t job, negotiator::Refusal refusal) {
  jobs_[job]->refusal = std::move(refusal);
  jobs_[job]->refusedIn = cycles_;
}

// Gives out the dedicated schedulers' idle claims, and returns those that ask the negotiator for more.
std::deque<negotiator::Submitter> Simulator::planParallelJobs() {
  std::deque<negotiator::Submitter> submitters;
  if (parallelQueue_.empty()) return submitters;
  std::map<std::string, std::vector<negotiator::ParallelCluster>> clustersByScheduler;
  std::map<std::pair<std::string, std::int64_t>, std::size_t> clusterPlaces;
  for (const negotiator::QueuePlace& queued : parallelQueue_) {
    const LiveJob& job = *jobs_[queued.serial];
    std::vector<negotiator::ParallelCluster>& clusters = clustersByScheduler[*job.scheduler];
    const auto [place, isNew] =
        clusterPlaces.try_emplace({*job.scheduler, negotiator::idOf(job.ad).cluster}, clusters.size());
    if (isNew) clusters.emplace_back();
    const negotiator::ParallelPlan plan{.scheduler = *job.scheduler,
                                        .nodes = negotiator::nodesOf(job.ad),
                                        .held = job.held + job.promised.size()};
    clusters[place->second].push_back({queued.serial, job.ad, plan});
  }

  const std::vector<classad::Ad> slots = slots_.currentAds();
  for (auto& [scheduler, clusters] : clustersByScheduler) {
    negotiator::planParallelJobs(scheduler, clusters, slots, scheddPolicy_.dedicatedFifo, context_);
    negotiator::Submitter& submitter = submitters.emplace_back(negotiator::Submitter{
        .name = scheduler, .schedd = negotiator::scheddOf(clusters.front().front().ad), .dedicated = true});
    for (const negotiator::ParallelCluster& cluster : clusters) {
      for (const negotiator::ParallelPart& part : cluster) {
        parallelPlans_[part.job] = part.plan;
        if (part.refusal) refuse(part.job, *part.refusal);
        for (const std::string& name : part.claims) {
          if (const std::optional<SlotId> slot = slots_.find(name))
            start(*slot, part.job, {}, Entrance::Match);
        }
        // Each node is a request of its own, which the negotiator never takes for another's twin.
        const classad::Ad request = negotiator::nodeRequest(part.ad, scheduler);
        for (std::size_t node = 0; part.plan.asked && node < part.plan.found; ++node, ++submitter.idleJobs)
          submitter.queue.add({.serial = submitter.idleJobs}, {part.job, submitter.idleJobs, request});
      }
    }
    submitter.weight = static_cast<double>(submitter.idleJobs);
    if (submitter.idleJobs == 0) submitters.pop_back();
  }
  return submitters;
}

// A schedd asks only once it has advertised its submitters.
void Simulator::askForCycle() {
  scheddWantsCycle_ = true;
  lastStir_ = now();
  scheduleScheddUpdate();
  keepCyclesGoing();
}

void Simulator::scheduleScheddUpdate() {
  if (!scheddWantsCycle_ && (scheddUpdateDue_ || !submitters_.anyChanged())) return;
  std::int64_t due = now();
  if (lastScheddUpdate_ && scheddWantsCycle_) {
    due = std::max(due, *lastScheddUpdate_ + timing_->scheddDelay);
  } else if (lastScheddUpdate_) {
    due = nextTick(now() + 1, *lastScheddUpdate_, timing_->scheddInterval);
  }
  if (scheddUpdateDue_ && *scheddUpdateDue_ <= due) return;
  scheddUpdateDue_ = due;
  events_.add(due, Occasion::ScheddUpdate);
}

void Simulator::updateSchedd() {
  lastScheddUpdate_ = std::exchange(scheddUpdateDue_, std::nullopt);
  submitters_.advertise();
  if (std::exchange(scheddWantsCycle_, false) && timing_->scheddAsksForCycles)
    scheduleCycle(lastCycle_ ? std::max(now(), *lastCycle_ + timing_->cycleDelay) : now());
}

}  // namespace condor_policy::simulate
