// The inside of a cycle: one submitter's turn, request by request, and why a job was left out of it.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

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

// The requests of one turn. Neighbours of one autocluster are a run, for which the negotiator sees one
// request. It is asked for until the run is served or the autocluster is refused. A queue may be long and a
// turn short, so jobs are looked at only as they are reached.
class RequestList {
 public:
  explicit RequestList(const JobQueue& queue) : queue_(queue) {
    // In order, which is also a heap.
    for (const auto& [place, job] : queue.firsts()) heads_.emplace_back(place, job->autocluster);
  }

  // Moves on if the present run is served. False if none is left.
  bool findRun() {
    if (head_ && left_ == 0) lookAhead(1);
    if (head_ && left_ > 0) return true;
    if (head_) offerNext(head_->autocluster, last_);
    head_.reset();
    while (!head_ && !heads_.empty()) {
      std::pop_heap(heads_.begin(), heads_.end(), std::greater());
      const auto [place, autocluster] = heads_.back();
      heads_.pop_back();
      const auto found = queue_.jobs().find(place);
      if (found == queue_.jobs().end()) {
        offerNext(autocluster, place);
        continue;
      }
      head_ = found->second;
      first_ = last_ = place;
      left_ = 1;
    }
    return head_.has_value();
  }
  // The job that stands for the run, even once it has left the queue.
  const QueuedJob& head() const { return *head_; }
  const QueuePlace& headPlace() const { return first_; }

  void refuse() { head_.reset(); }
  // Call it before a job of the run leaves the queue. Returns how many there were to count off.
  std::size_t countOff(std::size_t jobs) {
    lookAhead(jobs + 1);
    jobs = std::min(jobs, left_);
    left_ -= jobs;
    return jobs;
  }

 private:
  void lookAhead(std::size_t jobs) {
    for (auto next = queue_.jobs().upper_bound(last_);
         jobs > 0 && next != queue_.jobs().end() && next->second.autocluster == head_->autocluster;
         ++next, --jobs) {
      last_ = next->first;
      ++left_;
    }
  }
  void offerNext(std::size_t autocluster, const QueuePlace& after) {
    if (const std::optional<QueuePlace> next = queue_.nextOf(autocluster, after)) {
      heads_.emplace_back(*next, autocluster);
      std::push_heap(heads_.begin(), heads_.end(), std::greater());
    }
  }

  const JobQueue& queue_;
  // Where the next run starts of each autocluster that has not been refused.
  std::vector<std::pair<QueuePlace, std::size_t>> heads_;
  std::optional<QueuedJob> head_;
  // The jobs of the run that have been seen, and how many of those are not yet counted off.
  QueuePlace first_;
  QueuePlace last_;
  std::size_t left_ = 0;
};

}  // namespace

Negotiation::TurnEnd Negotiation::takeTurn(std::size_t submitter, Turn turn, const Pie& pie, Spin& spin) {
  if (submitters_[submitter]->idleJobs == 0) return TurnEnd::Satisfied;
  Bidder& bidder = bidders_[submitter];
  const Account& account = accountant_[bidder.account];
  if (pie.floorRound) turn.limit = std::min(turn.limit, account.floor);
  turn.limit = std::min(turn.limit, spin.left);
  const Allowance allowance{.limit = turn.limit, .unclaimedLimit = turn.unclaimedLimit};
  if (bidder.watchedNodes > 0) {
    if (turn.group && !turn.regrouped) trace_.group = turn.group;
    trace_.turns.push_back(std::move(turn));
  }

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
  // Nobody will ask why, so requests that are sure to be refused need not be made.
  const bool maySkip = !options_.explainsIdle && !options_.watchedJob;
  if (maySkip && !matchmaker_.mayFindAny(allowance.limit <= 0))
    return allowance.limit <= 0 ? TurnEnd::WantsMore : TurnEnd::Satisfied;
  RequestList requests(submitters_[submitter]->queue);
  bool metLimit = false;
  matchmaker_.beginTurn();
  while (true) {
    allowance.rankOnly = allowance.used >= allowance.limit;
    bidder.atCeiling = allowance.used >= room;
    if ((allowance.rankOnly && !spin.allowsRankPreemption) || bidder.atCeiling) return TurnEnd::WantsMore;
    if (allowance.rankOnly && maySkip && !matchmaker_.mayFindAny(true)) return TurnEnd::WantsMore;
    if (!requests.findRun()) return allowance.rankOnly || metLimit ? TurnEnd::WantsMore : TurnEnd::Satisfied;

    const QueuedJob& head = requests.head();
    const std::optional<Pick> pick = findSlot(submitter, head, allowance, pie.group);
    if (!pick) {
      requests.refuse();
      metLimit |= matchmaker_.metLimit();
      const bool allSlotsCostOne = !policy_.considerPreemption && !policy_.accounting.useSlotWeights;
      if (matchmaker_.metLimit() && allSlotsCostOne) return TurnEnd::WantsMore;
      continue;
    }

    const bool skips = policy_.depthFirst && policy_.requestCounts;
    const std::size_t served =
        requests.countOff(skips ? jobsInSlot(head.request, matchmaker_.slotAfter(*pick), context_) : 1);
    hand(*pick, submitter, requests.headPlace(), head, allowance, pie.group);
    const double cost = matchmaker_.take(*pick);
    allowance.used += cost;
    if (pick->judgement.kind == MatchKind::Idle && !pick->judgement.merge) allowance.unclaimedUsed += cost;
    spin.left -= cost;
    if (served > 1) bidder.refusals[head.autocluster] = {IdleReason::DepthFirst};
  }
}

std::optional<Pick> Negotiation::findSlot(std::size_t submitter, const QueuedJob& job,
                                          const Allowance& allowance, GroupId group) {
  Bidder& bidder = bidders_[submitter];
  const bool dedicated = submitters_[submitter]->dedicated;
  const bool traced = bidder.watchedNodes > 0 && (dedicated ? job.job == options_.watchedJob
                                                            : job.autocluster == bidder.watchedAutocluster);
  const std::optional<std::size_t> autocluster = dedicated ? std::nullopt : std::optional(job.autocluster);
  std::optional<Pick> pick =
      matchmaker_.find({job.request, bidder.account, group, autocluster, allowance, traced});
  if (pick) return pick;
  if (traced) {
    noteReach(allowance);
    noteSearch(matchmaker_.choice(pick, false), trace_.turns.size() - 1);
  }
  if (options_.explainsIdle) bidder.refusals[job.autocluster] = matchmaker_.refusal();
  return std::nullopt;
}

// The match names the head of its request. Once that job has a slot, the schedd finds another for it.
void Negotiation::hand(const Pick& pick, std::size_t submitter, const QueuePlace& headPlace,
                       const QueuedJob& head, const Allowance& allowance, GroupId group) {
  Bidder& bidder = bidders_[submitter];
  JobQueue& queue = submitters_[submitter]->queue;
  const classad::Ad slot = matchmaker_.slotOf(pick);
  const std::string& name = matchmaker_.offers()[pick.judgement.offer].name;
  ++bidder.matches;
  if (isTrueIn(slot, "Offline")) {
    bidder.refusals[head.autocluster] = {IdleReason::ClaimRefused,
                                         cat(name, " is offline, and the match only asks to wake it")};
    return;
  }
  std::optional<QueuedJob> job = queue.take(headPlace);
  if (!job) {
    const std::optional<QueuePlace> other =
        queue.firstThatFits(slot, limitsOf(head.request, slot, context_), context_, head.autocluster);
    if (!other) return;
    job = queue.take(*other);
  }
  if (job->job == options_.watchedJob) {
    noteReach(allowance);
    --bidder.watchedNodes;
    // The verdicts were kept only if the search was for a job like this one.
    if (job->autocluster == head.autocluster)
      noteSearch(matchmaker_.choice(pick, bidder.watchedNodes == 0), trace_.turns.size() - 1);
  }
  grants_.push_back({.match = {.cycle = options_.cycle,
                               .job = job->job,
                               .submitter = submitters_[submitter]->name,
                               .slot = name,
                               .kind = pick.judgement.kind,
                               .victims = matchmaker_.victimsOf(pick.judgement),
                               .tie = pick.tie,
                               .uncertain = !pick.doubt.empty(),
                               .doubt = pick.doubt},
                     .submitter = submitter,
                     .groups = {accountOf(submitter).group, group}});
}

Refusal Negotiation::refusalOf(std::size_t submitter, const QueuedJob& job) {
  Bidder& bidder = bidders_[submitter];
  if (!bidder.admitted) return {IdleReason::Constraint, "NEGOTIATOR_SUBMITTER_CONSTRAINT"};
  const auto [entry, wasNotAsked] = bidder.refusals.try_emplace(job.autocluster);
  Refusal& refusal = entry->second;
  if (!wasNotAsked && (refusal.reason != IdleReason::Share || !refusal.subject.empty())) return refusal;

  // A share is to blame only if the job could otherwise run, or could have before others took the slots.
  const std::optional<Pick> pick = matchmaker_.review(job.request, bidder.account, false);
  if (pick) return refusal = holdUpOf(submitter, matchmaker_.costOf(*pick));
  const Refusal now = matchmaker_.refusal();
  const bool othersWereServed = grants_.size() > bidder.matches;
  const bool wasHeldUp = !wasNotAsked || (now.reason == IdleReason::SlotsTaken && othersWereServed);
  return refusal = wasHeldUp && othersWereServed ? holdUpOf(submitter, 1) : now;
}

Refusal Negotiation::holdUpOf(std::size_t submitter, double cost) const {
  const Account& account = accountOf(submitter);
  if (bidders_[submitter].atCeiling) return {IdleReason::Ceiling, account.name};
  if (!standings_.empty() && accountant_.groupUsage(account.group) + cost > standings_[account.group].limit) {
    return {IdleReason::GroupQuota, standings_[account.group].name};
  }
  return {IdleReason::Share, account.name};
}

}  // namespace condor_policy::negotiator
