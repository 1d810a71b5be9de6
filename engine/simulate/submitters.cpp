// What the schedds tell the negotiator before a cycle.
#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/simulator.h"
#include "engine/source/parallel.h"
#include "engine/source/text_numbers.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::simulate {
namespace {

// Finds a submitter in a list, or adds it.
class SubmitterIndex {
 public:
  explicit SubmitterIndex(std::vector<negotiator::Submitter>& submitters) : submitters_(submitters) {
    for (std::size_t index = 0; index < submitters.size(); ++index) {
      places_.try_emplace({submitters[index].name, submitters[index].schedd}, index);
    }
  }

  negotiator::Submitter& on(const std::string& name, const std::string& schedd) {
    const auto [entry, isNew] = places_.try_emplace({name, schedd}, submitters_.size());
    if (isNew) submitters_.push_back({name, schedd});
    return submitters_[entry->second];
  }

  // Where a schedd is not known on one side, the name alone decides.
  negotiator::Submitter& nearest(const std::string& name, const std::string& schedd) {
    const auto first = places_.lower_bound({name, ""});
    const bool isListed = first != places_.end() && first->first.first == name;
    if (isListed && (schedd.empty() || first->first.second.empty())) return submitters_[first->second];
    return on(name, schedd);
  }

 private:
  std::vector<negotiator::Submitter>& submitters_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
};

// The running jobs of each submitter among some slots, in order of first appearance.
std::vector<negotiator::Submitter> countRunningJobs(std::span<const classad::Ad> slots, bool byWeight) {
  static constexpr classad::Name kWeight = "SlotWeight";
  static constexpr classad::Name kCpus = "Cpus";
  std::vector<negotiator::Submitter> counts;
  TextNumbers places;
  std::string key;
  for (const classad::Ad& slot : slots) {
    const std::optional<std::string> claimant = negotiator::submitterOfJobOn(slot);
    if (!claimant || negotiator::isDedicatedScheduler(*claimant)) continue;
    const std::string schedd = negotiator::scheddOf(slot);
    // No schedd's name has a '#'.
    const auto [place, isNew] = places.add(key.assign(schedd).append("#").append(*claimant));
    negotiator::Submitter& count =
        isNew ? counts.emplace_back(negotiator::Submitter{*claimant, schedd}) : counts[place];
    ++count.runningJobs;
    count.weight += startd::numberIn(slot, byWeight && slot.has(kWeight) ? kWeight : kCpus).value_or(1);
  }
  return counts;
}

}  // namespace

std::vector<negotiator::Submitter> Simulator::gatherSubmitters(const negotiator::Policy& policy,
                                                               const std::vector<classad::Ad>& slots) {
  std::vector<std::pair<negotiator::QueueOrder, std::size_t>> queued;
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    const Job& job = jobs_[index];
    if (job.released && job.wantsSlots()) queued.emplace_back(negotiator::queueOrderOf(job.ad), index);
  }
  std::sort(queued.begin(), queued.end());
  if (queued.size() > 1 && autoclusters_.isForOneJob()) {
    autoclusters_ = negotiator::Autoclusters(policy, slots, false);
    for (Job& job : jobs_) job.member.reset();
  }

  std::vector<negotiator::Submitter> submitters;
  SubmitterIndex known(submitters);
  std::vector<std::size_t> parallel;
  for (const auto& [order, index] : queued) {
    Job& job = jobs_[index];
    if (job.parallel) {
      parallel.push_back(index);
      continue;
    }
    negotiator::Submitter& submitter = known.on(job.submitter, negotiator::scheddOf(job.ad));
    ++submitter.idleJobs;
    submitter.weight += negotiator::idleWeightOf(job.ad, record_.scheddPolicy, context_);
    if (policy.jobConstraint &&
        negotiator::answerOf(classad::evaluate(policy.jobConstraint, job.ad, nullptr, context_)) ==
            negotiator::TestResult::No) {
      job.refusal = {negotiator::IdleReason::Constraint, "NEGOTIATOR_JOB_CONSTRAINT"};
      continue;
    }
    if (!job.member) job.member = autoclusters_.add(job.ad);
    submitter.queue.append({index, job.member->autocluster, job.member->request});
  }
  addRunningJobs(slots, submitters);
  addParallelJobs(parallel, slots, submitters);
  return submitters;
}

// These are read from the slots, so that the answer is the same whether or not the running jobs were given.
void Simulator::addRunningJobs(const std::vector<classad::Ad>& slots,
                               std::vector<negotiator::Submitter>& submitters) const {
  std::map<std::size_t, std::vector<negotiator::Submitter>> parts;
  std::mutex mutex;
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    std::vector<negotiator::Submitter> counts =
        countRunningJobs(std::span(slots).subspan(begin, end - begin), record_.scheddPolicy.useSlotWeight);
    const std::lock_guard lock(mutex);
    parts[begin] = std::move(counts);
  });
  SubmitterIndex known(submitters);
  for (const auto& [begin, counts] : parts) {
    for (const negotiator::Submitter& count : counts) {
      negotiator::Submitter& submitter = known.nearest(count.name, count.schedd);
      submitter.runningJobs += count.runningJobs;
      submitter.weight += count.weight;
    }
  }
}

void Simulator::addParallelJobs(const std::vector<std::size_t>& queued, const std::vector<classad::Ad>& slots,
                                std::vector<negotiator::Submitter>& submitters) {
  std::map<std::string, std::vector<std::vector<negotiator::ParallelPart>>> clustersByScheduler;
  std::map<std::pair<std::string, std::int64_t>, std::size_t> clusterPlaces;
  for (const std::size_t index : queued) {
    const Job& job = jobs_[index];
    std::vector<std::vector<negotiator::ParallelPart>>& clusters = clustersByScheduler[job.submitter];
    const auto [place, isNew] =
        clusterPlaces.try_emplace({job.submitter, negotiator::idOf(job.ad).cluster}, clusters.size());
    if (isNew) clusters.emplace_back();
    clusters[place->second].push_back({index, job.ad, job.held + job.promised});
  }

  for (const auto& [scheduler, clusters] : clustersByScheduler) {
    const std::map<std::size_t, negotiator::ParallelDecision> decisions = negotiator::planParallelJobs(
        scheduler, clusters, slots, record_.scheddPolicy.dedicatedFifo, context_);
    negotiator::Submitter submitter{
        .name = scheduler, .schedd = negotiator::scheddOf(clusters.front().front().ad), .dedicated = true};
    for (const std::vector<negotiator::ParallelPart>& cluster : clusters) {
      for (const negotiator::ParallelPart& part : cluster) {
        const negotiator::ParallelDecision& decision = decisions.at(part.job);
        parallelPlans_[part.job] = decision.plan;
        jobs_[part.job].refusal = decision.refusal;
        for (const std::string& slot : decision.claims)
          start(slot, part.job, claimFor(part.job, nullptr), false);
        // Each node is a request of its own, which the negotiator never takes for another's twin.
        const classad::Ad request = negotiator::nodeRequest(part.ad, scheduler);
        for (std::size_t node = 0; node < decision.requests; ++node) {
          submitter.queue.append({part.job, submitter.queue.size(), request});
        }
      }
    }
    submitter.idleJobs = submitter.queue.size();
    submitter.weight = static_cast<double>(submitter.idleJobs);
    if (submitter.idleJobs > 0) submitters.push_back(std::move(submitter));
  }
}

}  // namespace condor_policy::simulate
