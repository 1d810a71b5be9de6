// What follows a match: the claim, the victims, and the leftovers of a partitionable slot.
#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/simulator.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::simulate {

void Simulator::claim(const negotiator::Grant& grant, std::deque<Leftover>& leftovers) {
  const negotiator::Match& match = grant.match;
  const std::size_t number = record_.matches.size();
  record_.matches.push_back(match);
  Job& job = jobs_[match.job];
  const classad::Ad request = claimFor(match.job, &grant);
  const std::optional<std::string> objection =
      slots_.has(match.slot) ? slots_.objection(match.slot, request) : "it has been merged into its parent";
  if (objection) {
    job.refusal = {negotiator::IdleReason::ClaimRefused, cat(match.slot, ": ", *objection)};
    return;
  }

  if (match.merges()) {
    // The startd cannot wait while the schedd is asking for the slot, so these get no warning.
    for (const std::string& victim : match.victims) {
      if (!slots_.has(victim)) continue;
      breakPromise(victim);
      noteEviction(victim, number, {.graceful = false});
      vacate(victim);
      slots_.release(victim);
    }
  } else if (negotiator::hasJob(slots_[match.slot])) {
    const startd::EvictionTimes times = slots_.evictionTimesOn(match.slot);
    breakPromise(match.slot);
    noteEviction(match.slot, number, times);
    if (times.signalAfter > 0) {
      slots_.promise(match.slot, request, match.submitter);
      promises_[match.slot] = {*context_.now + times.signalAfter, number, request};
      ++job.promised;
      if (!job.wantsSlots()) job.refusal = {negotiator::IdleReason::AwaitingRetirement, match.slot};
      return;
    }
    vacate(match.slot);
  }
  if (start(match.slot, match.job, request, false) && slots_.sendsLeftovers(match.slot)) {
    leftovers.push_back({match.slot, grant});
  }
}

// Each claim's reply brings what is left of the slot, so the slots take turns until each has no job that
// fits. No share or quota is consulted. No concurrency limit is paid for either, so a job that has one cannot
// go.
void Simulator::useLeftovers(std::deque<Leftover> leftovers, std::vector<negotiator::Submitter>& submitters) {
  for (; !leftovers.empty(); leftovers.pop_front()) {
    const Leftover& leftover = leftovers.front();
    negotiator::JobQueue& queue = submitters[leftover.grant.submitter].queue;
    const std::optional<std::size_t> place = queue.firstThatFits(slots_[leftover.slot], "", context_);
    if (!place) continue;
    const std::size_t job = queue[*place].job;
    if (!start(leftover.slot, job, claimFor(job, &leftover.grant), true)) continue;
    queue.remove(*place);
    leftovers.push_back(leftover);
  }
}

classad::Ad Simulator::claimFor(std::size_t index, const negotiator::Grant* grant) const {
  const Job& job = jobs_[index];
  classad::AdBuilder claim(job.ad);
  if (job.parallel) {
    claim.setString("Scheduler", job.submitter).setString("User", job.submitter).remove("AccountingGroup");
  }
  const negotiator::QuotaPolicy& quotas = record_.policy.quotas;
  if (grant != nullptr) {
    if (quotas.groups.hasQuotas()) claim.setString("RemoteGroup", quotas.groups[grant->group].name);
    claim.setString("RemoteNegotiatingGroup", quotas.groups[grant->negotiatingGroup].name)
        .setBoolean("RemoteAutoregroup",
                    quotas.anyRegroups && grant->negotiatingGroup == negotiator::kRootGroup);
  }
  return claim.build();
}

bool Simulator::start(const std::string& slot, std::size_t index, const classad::Ad& claim,
                      bool fromLeftovers) {
  Job& job = jobs_[index];
  const Result<std::string> name = slots_.start(slot, index, claim);
  if (!name) {
    if (!fromLeftovers)
      job.refusal = {negotiator::IdleReason::ClaimRefused, cat(slot, ": ", name.error().message)};
    return false;
  }
  ++job.held;
  record_.starts.push_back({cycle_, index, *name, negotiator::machineOf(slots_[*name]), fromLeftovers});
  return true;
}

void Simulator::noteEviction(const std::string& slot, std::size_t match, const startd::EvictionTimes& times) {
  const classad::Ad& ad = slots_[slot];
  if (!negotiator::hasJob(ad)) return;
  record_.evictions.push_back({match, slot, *negotiator::claimantOf(ad),
                               startd::stringIn(ad, "JobId").value_or(""), slots_.jobOn(slot), times, ad});
}

// The slot's job goes back into its queue. A parallel job loses that node and wants it back.
void Simulator::vacate(const std::string& slot) {
  const std::optional<std::size_t> index = slots_.jobOn(slot);
  if (!index) return;
  Job& job = jobs_[*index];
  job.held -= std::min<std::size_t>(job.held, 1);
  job.ad = classad::AdBuilder(job.ad)
               .setInteger("JobStatus", 1)
               .setInteger("CurrentHosts", 0)
               .remove("RemoteHost")
               .build();
  job.member.reset();
  job.refusal = {negotiator::IdleReason::Evicted, slot};
  std::erase_if(record_.starts,
                [&](const Start& earlier) { return earlier.job == *index && earlier.slot == slot; });
}

// A better claim takes the place of one that waits, and the eviction is then its doing.
void Simulator::breakPromise(const std::string& slot) {
  const auto promise = promises_.find(slot);
  if (promise == promises_.end()) return;
  const std::size_t match = promise->second.match;
  Job& job = jobs_[record_.matches[match].job];
  --job.promised;
  job.refusal = {negotiator::IdleReason::ClaimRefused,
                 cat(slot, ": a later match displaced it while it waited")};
  std::erase_if(record_.evictions, [match](const Eviction& eviction) { return eviction.match == match; });
  promises_.erase(promise);
}

void Simulator::keepPromises() {
  for (auto entry = promises_.begin(); entry != promises_.end();) {
    const auto& [slot, promise] = *entry;
    if (promise.due > *context_.now) {
      ++entry;
      continue;
    }
    const std::size_t job = record_.matches[promise.match].job;
    --jobs_[job].promised;
    vacate(slot);
    start(slot, job, promise.claim, false);
    entry = promises_.erase(entry);
  }
}

}  // namespace condor_policy::simulate
