// The inside of a cycle: one submitter's turn, request by request, and why a job was left out of it.
#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/negotiation.h"

namespace condor_policy::negotiator {
namespace {

// How many such jobs NEGOTIATOR_DEPTH_FIRST expects the schedd to start on the slot.
std::size_t jobsInSlot(const classad::Ad& job, const classad::Ad& slot, const classad::Context& context) {
  std::int64_t jobs = std::numeric_limits<std::int32_t>::max();
  for (const char* resource : {"Cpus", "Memory"}) {
    const classad::Value request = classad::evaluateAttribute(cat("Request", resource), job, &slot, context);
    const std::int64_t each = std::max<std::int64_t>(1, request.toInteger().value_or(1));
    jobs = std::min(jobs, integerIn(slot, resource).value_or(1) / each);
  }
  return static_cast<std::size_t>(std::max<std::int64_t>(jobs, 0));
}

// The requests of one turn. Each run of jobs is asked for until it is served or its autocluster is refused.
class RequestList {
 public:
  explicit RequestList(const JobQueue& queue) : queue_(queue), runs_(queue.runs()) {}

  // The place of the job that stands for the present request.
  std::optional<std::size_t> head() {
    while (at_ < runs_.size() && (runs_[at_].count == 0 || refused_.contains(autocluster()))) ++at_;
    return at_ < runs_.size() ? std::optional(runs_[at_].head) : std::nullopt;
  }
  void refuse() { refused_.insert(autocluster()); }
  // Returns how many of the run there were to count off.
  std::size_t countOff(std::size_t jobs) {
    jobs = std::min(jobs, runs_[at_].count);
    runs_[at_].count -= jobs;
    return jobs;
  }

 private:
  std::size_t autocluster() const { return queue_[runs_[at_].head].autocluster; }

  const JobQueue& queue_;
  std::vector<JobQueue::Run> runs_;
  std::size_t at_ = 0;
  std::unordered_set<std::size_t> refused_;
};

}  // namespace

Negotiation::TurnEnd Negotiation::takeTurn(std::size_t submitter, Turn turn, const Pie& pie, Spin& spin) {
  if (submitters_[submitter].idleJobs == 0) return TurnEnd::Satisfied;
  Bidder& bidder = bidders_[submitter];
  const Account& account = accountant_[bidder.account];
  if (pie.floorRound) turn.limit = std::min(turn.limit, account.floor);
  turn.limit = std::min(turn.limit, spin.left);
  const Allowance allowance{.limit = turn.limit, .unclaimedLimit = turn.unclaimedLimit};
  if (bidder.watchedNodes > 0) watch_.beginTurn(std::move(turn));

  const double lightestSlot = matchmaker_.offers().poolSize().lightestSlot;
  if (spin.number > 1 && allowance.limit < lightestSlot) return TurnEnd::WantsMore;
  const double room = account.ceiling ? std::trunc(*account.ceiling) - std::trunc(account.usage)
                                      : std::numeric_limits<double>::max();
  bidder.atCeiling = account.ceiling && (room <= 0 || room < lightestSlot);
  if (bidder.atCeiling) return TurnEnd::Satisfied;
  return serveRequests(submitter, allowance, room, pie, spin);
}

Negotiation::TurnEnd Negotiation::serveRequests(std::size_t submitter, Allowance allowance, double room,
                                                const Pie& pie, Spin& spin) {
  Bidder& bidder = bidders_[submitter];
  const JobQueue& queue = submitters_[submitter].queue;
  RequestList requests(queue);
  bool metLimit = false;
  matchmaker_.beginTurn();
  while (true) {
    allowance.rankOnly = allowance.used >= allowance.limit;
    bidder.atCeiling = allowance.used >= room;
    if ((allowance.rankOnly && !spin.allowsRankPreemption) || bidder.atCeiling) return TurnEnd::WantsMore;
    const std::optional<std::size_t> head = requests.head();
    if (!head) return allowance.rankOnly || metLimit ? TurnEnd::WantsMore : TurnEnd::Satisfied;

    const std::optional<Pick> pick = findSlot(submitter, *head, allowance, pie.group);
    if (!pick) {
      requests.refuse();
      metLimit |= matchmaker_.metLimit();
      const bool allSlotsCostOne = !policy_.considerPreemption && !policy_.accounting.useSlotWeights;
      if (matchmaker_.metLimit() && allSlotsCostOne) return TurnEnd::WantsMore;
      continue;
    }

    hand(*pick, submitter, *head, allowance, pie.group);
    const auto [cost, slot] = matchmaker_.take(*pick);
    allowance.used += cost;
    if (pick->judgement.kind == MatchKind::Idle && !pick->judgement.merge) allowance.unclaimedUsed += cost;
    spin.left -= cost;
    const bool skips = policy_.depthFirst && policy_.requestCounts;
    if (requests.countOff(skips ? jobsInSlot(queue[*head].request, slot, context_) : 1) > 1) {
      bidder.refusals[queue[*head].autocluster] = {IdleReason::DepthFirst};
    }
  }
}

std::optional<Pick> Negotiation::findSlot(std::size_t submitter, std::size_t head, const Allowance& allowance,
                                          GroupId group) {
  Bidder& bidder = bidders_[submitter];
  const bool dedicated = submitters_[submitter].dedicated;
  const QueuedJob& job = submitters_[submitter].queue[head];
  const bool traced = bidder.watchedNodes > 0 && (dedicated ? job.job == options_.watchedJob
                                                            : job.autocluster == bidder.watchedAutocluster);
  std::optional<Pick> pick =
      matchmaker_.find({.request = makeRequest(job.request, bidder.account, group, policy_, accountant_),
                        .autocluster = dedicated ? std::nullopt : std::optional(job.autocluster),
                        .allowance = allowance,
                        .traced = traced});
  if (pick) return pick;
  if (traced) {
    watch_.reach(allowance.used, allowance.rankOnly);
    watch_.record(matchmaker_.choice(pick, false), matchmaker_.fullLimit());
  }
  if (options_.explainsIdle) bidder.refusals[job.autocluster] = matchmaker_.refusal();
  return std::nullopt;
}

// The match names the head of its request. Once that job has a slot, the schedd finds another for it.
void Negotiation::hand(const Pick& pick, std::size_t submitter, std::size_t head, const Allowance& allowance,
                       GroupId group) {
  Bidder& bidder = bidders_[submitter];
  JobQueue& queue = submitters_[submitter].queue;
  const classad::Ad slot = matchmaker_.slotOf(pick);
  const std::string& name = matchmaker_.offers()[pick.judgement.offer].name;
  ++bidder.matches;
  if (isTrueIn(slot, "Offline")) {
    bidder.refusals[queue[head].autocluster] = {IdleReason::ClaimRefused,
                                                cat(name, " is offline, and the match only asks to wake it")};
    return;
  }
  const std::optional<std::size_t> place =
      queue.waits(head) ? head
                        : queue.firstThatFits(slot, limitsOf(queue[head].request, slot, context_), context_,
                                              queue[head].autocluster);
  if (!place) return;

  queue.remove(*place);
  if (queue[*place].job == options_.watchedJob) {
    watch_.reach(allowance.used, allowance.rankOnly);
    --bidder.watchedNodes;
    // The verdicts were kept only if the search was for a job like this one.
    if (queue[*place].autocluster == queue[head].autocluster) {
      watch_.record(matchmaker_.choice(pick, bidder.watchedNodes == 0), {});
    }
  }
  grants_.push_back({.match = {.cycle = options_.cycle,
                               .job = queue[*place].job,
                               .submitter = submitters_[submitter].name,
                               .slot = name,
                               .kind = pick.judgement.kind,
                               .victims = matchmaker_.victimsOf(pick.judgement),
                               .tie = pick.tie,
                               .uncertain = !pick.doubt.empty(),
                               .doubt = pick.doubt},
                     .submitter = submitter,
                     .place = *place,
                     .group = accountant_[bidder.account].group,
                     .negotiatingGroup = group});
}

Refusal Negotiation::refusalOf(std::size_t submitter, std::size_t place) {
  Bidder& bidder = bidders_[submitter];
  if (!bidder.admitted) return {IdleReason::Constraint, "NEGOTIATOR_SUBMITTER_CONSTRAINT"};
  const QueuedJob& job = submitters_[submitter].queue[place];
  const auto [entry, wasNotAsked] = bidder.refusals.try_emplace(job.autocluster);
  Refusal& refusal = entry->second;
  if (!wasNotAsked && (refusal.reason != IdleReason::Share || !refusal.subject.empty())) return refusal;

  // A share is to blame only if the job could otherwise run, or could have before others took the slots.
  const GroupId group = accountant_[bidder.account].group;
  const std::optional<Pick> pick =
      matchmaker_.review(makeRequest(job.request, bidder.account, group, policy_, accountant_), false);
  if (pick) return refusal = holdUpOf(submitter, matchmaker_.costOf(*pick));
  const Refusal now = matchmaker_.refusal();
  const bool othersWereServed = grants_.size() > bidder.matches;
  const bool wasHeldUp = !wasNotAsked || (now.reason == IdleReason::SlotsTaken && othersWereServed);
  return refusal = wasHeldUp && othersWereServed ? holdUpOf(submitter, 1) : now;
}

Refusal Negotiation::holdUpOf(std::size_t submitter, double cost) const {
  const Account& account = accountant_[bidders_[submitter].account];
  if (bidders_[submitter].atCeiling) return {IdleReason::Ceiling, account.name};
  if (!standings_.empty() && accountant_.groupUsage(account.group) + cost > standings_[account.group].limit) {
    return {IdleReason::GroupQuota, standings_[account.group].name};
  }
  return {IdleReason::Share, account.name};
}

}  // namespace condor_policy::negotiator
