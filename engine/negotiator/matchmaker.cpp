#include "engine/negotiator/matchmaker.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/source/parallel.h"

namespace condor_policy::negotiator {
namespace {

constexpr classad::Name kConcurrencyLimits = "ConcurrencyLimits";

}  // namespace

Matchmaker::Matchmaker(const Policy& policy, const std::vector<classad::Ad>& slots,
                       const Priorities& priorities, const classad::Context& context)
    : policy_(policy),
      accountant_(policy, priorities),
      context_(context),
      tests_(slotTests(policy)),
      offers_(slots, policy, tests_, accountant_, context),
      judge_(policy, tests_, offers_, context) {}

bool Matchmaker::mayFindAny(bool rankOnly) const {
  const Openings& openings = offers_.openings();
  return !openings.byRank.empty() || !openings.irregular.empty() ||
         (!rankOnly && (!openings.idle.empty() || !openings.byPriority.empty()));
}

void Matchmaker::reopen(std::int64_t now) {
  accountant_.age(now - *std::exchange(context_.now, now));
  accountant_.forgetMatches();
  dropCandidates();
  for (const std::size_t offer : offers_.reopen(now)) judge_.forget(offer);
  judge_.reopen(now);
}

std::optional<Pick> Matchmaker::find(const SlotSearch& search) {
  std::optional<Pick> pick = this->search(search, true);
  // The negotiator learns only now that a slot has no claim left to give.
  while (pick && offers_[pick->judgement.offer].claims <= 0) {
    offers_.withdraw(pick->judgement.offer);
    record({.offer = pick->judgement.offer, .stop = Stop::Taken});
    pick = this->search(search, true);
  }
  return pick;
}

std::optional<Pick> Matchmaker::review(const classad::Ad& job, AccountId account, bool traced) {
  return search({.job = job, .account = account, .group = accountant_[account].group, .traced = traced},
                false);
}

// Adds the submitter's priority and usage as they now stand.
Request Matchmaker::requestFor(const SlotSearch& search) const {
  const Account& submitter = accountant_[search.account];
  const GroupTree& groups = policy_.quotas.groups;
  classad::AdBuilder ad(search.job);
  ad.setString(kSubmitterAttribute, submitter.name)
      .setReal("SubmitterUserPrio", submitter.priority)
      .setReal("SubmittorPrio", submitter.priority)
      .setReal("SubmitterUserResourcesInUse", submitter.usage)
      .setString("SubmitterNegotiatingGroup", groups[search.group].name)
      .setBoolean("SubmitterAutoregroup", policy_.quotas.anyRegroups && search.group == kRootGroup);
  if (groups.hasQuotas()) {
    ad.setString("SubmitterGroup", groups[submitter.group].name)
        .setReal("SubmitterGroupResourcesInUse", accountant_.groupUsage(submitter.group))
        .setReal("SubmitterGroupQuota", accountant_.publishedQuota(submitter.group));
  }
  return {ad.build(), search.account, scheddOf(search.job)};
}

std::optional<Pick> Matchmaker::search(const SlotSearch& search, bool spendsChildren) {
  judge_.setRequest(requestFor(search), search.allowance.rankOnly);
  allowance_ = search.allowance;
  traced_ = search.traced;
  triedEveryOffer_ = false;
  fullLimit_.reset();
  const classad::Ad& job = judge_.request().ad;
  limitsDependOnSlot_ =
      job.has(kConcurrencyLimits) && !classad::evaluateAttribute(kConcurrencyLimits, job).toString();
  stoppedByLimits_ = !limitsDependOnSlot_ && !hasRoomInLimits(nullptr);
  if (stoppedByLimits_) return std::nullopt;

  std::optional<CacheKey> key;
  if (search.autocluster && policy_.cacheCandidates) {
    key = CacheKey{*search.autocluster, search.account, judge_.request().schedd, allowance_.rankOnly};
  }
  if (key && key == cacheKey_ && candidatesAreFresh()) {
    std::optional<Pick> pick = popCandidate(true);
    if (!pick) metLimit_ = candidatesMetLimit_;
    return pick;
  }
  scan(spendsChildren);
  cacheKey_ = std::move(key);
  metLimit_ = candidatesMetLimit_;
  return popCandidate(false);
}

void Matchmaker::dropCandidates() {
  cacheKey_.reset();
  candidates_.clear();
  next_ = 0;
  sorted_ = false;
  anyKeyUnknown_ = false;
  candidatesMetLimit_ = false;
  stopsSeen_ = {};
  firstDoubt_.reset();
  verdicts_.clear();
}

void Matchmaker::scan(bool spendsChildren) {
  dropCandidates();
  if (!traced_)
    return judge_.prospects().forEach([&](std::size_t offer) { consider(offer, spendsChildren); });
  triedEveryOffer_ = true;
  verdicts_ = longList<SlotVerdict>(offers_.size());
  // A merge depends on the merges before it.
  if (!policy_.pslotPreemption) return scanInParallel();
  for (std::size_t offer = 0; offer < offers_.size(); ++offer) consider(offer, spendsChildren);
}

void Matchmaker::consider(std::size_t offer, bool spendsChildren) {
  Judgement judgement = judge_.test(offer, traced_ ? &verdicts_[offer] : nullptr);
  // A merge uses up its children's claims even if another slot wins.
  if (spendsChildren && judgement.merge && !judgement.cannotTell) judge_.spendChildren(judgement);
  if (!isRuledOut(judgement)) applyLimits(judgement);
  if (judgement.stop == Stop::None) judge_.addKeys(judgement);
  anyKeyUnknown_ |= hasItem(judgement.keys.unknown, true);
  record(judgement);
  if (judgement.stop == Stop::None) candidates_.push_back(std::move(judgement));
}

void Matchmaker::scanInParallel() {
  candidates_ = longList<Judgement>(offers_.size());
  // A judge remembers answers, so each thread keeps one for all its parts.
  const std::thread::id mainThread = std::this_thread::get_id();
  std::map<std::thread::id, Judge> assistants;
  std::mutex mutex;
  const auto ownJudge = [&]() -> Judge& {
    if (std::this_thread::get_id() == mainThread) return judge_;
    const std::lock_guard lock(mutex);
    const auto [entry, isNew] =
        assistants.try_emplace(std::this_thread::get_id(), policy_, tests_, offers_, context_);
    if (isNew) entry->second.setRequest(judge_.request(), allowance_.rankOnly);
    return entry->second;
  };
  forEachPart(offers_.size(), [&](std::size_t begin, std::size_t end) {
    Judge& judge = ownJudge();
    for (std::size_t offer = begin; offer < end; ++offer) {
      Judgement& judgement = candidates_[offer] = judge.test(offer, &verdicts_[offer]);
      if (judgement.stop == Stop::None) judge.addKeys(judgement);
      describe(judgement, verdicts_[offer]);
    }
  });
  for (Judgement& judgement : candidates_) {
    const Stop beforeLimits = judgement.stop;
    if (!isRuledOut(judgement)) applyLimits(judgement);
    if (judgement.stop != beforeLimits) {
      judgement.keys = {};
      describe(judgement, verdicts_[judgement.offer]);
    }
    noteStop(judgement);
    anyKeyUnknown_ |= hasItem(judgement.keys.unknown, true);
  }
  std::erase_if(candidates_, [](const Judgement& judgement) { return judgement.stop != Stop::None; });
}

// A rank preemption is exempt from the submitter's limit here, though not when it is taken from the cache.
void Matchmaker::applyLimits(Judgement& judgement) {
  if (judgement.kind != MatchKind::RankPreemption) {
    const double cost = judge_.costOf(judgement);
    if (judgement.kind == MatchKind::Idle ? !allowance_.permitsUnclaimed(cost) : !allowance_.permits(cost)) {
      candidatesMetLimit_ = true;
      passes(false, Stop::Share, judgement);
      return;
    }
  }
  if (!limitsDependOnSlot_) return;
  const classad::Ad slot = judge_.slotOf(judgement);
  passes(hasRoomInLimits(&slot), Stop::ConcurrencyLimit, judgement);
}

bool Matchmaker::hasRoomInLimits(const classad::Ad* slot) {
  const classad::Value list =
      classad::evaluateAttribute(kConcurrencyLimits, judge_.request().ad, slot, context_);
  std::optional<FullLimit> full =
      accountant_.limits().firstFull(list.toString().value_or(""), policy_.limits);
  if (!full) return true;
  fullLimit_ = std::move(full);
  return false;
}

bool Matchmaker::candidatesAreFresh() {
  if (policy_.preemptionRequirementsStable && policy_.preemptionRankStable) return true;
  if (next_ == candidates_.size()) return policy_.preemptionRequirementsStable;
  bringBestForward();
  const Judgement& best = candidates_[next_];
  return (policy_.preemptionRequirementsStable || judge_.stillMeetsPreemptionRequirements(best)) &&
         (policy_.preemptionRankStable || judge_.keepsPreemptionRank(best));
}

// Most lists are asked for one slot only, and those are never sorted.
void Matchmaker::bringBestForward() {
  if (sorted_) return;
  if (next_ == 0) {
    std::iter_swap(candidates_.begin(), std::ranges::min_element(candidates_, comesBefore));
    return;
  }
  std::sort(candidates_.begin() + static_cast<std::ptrdiff_t>(next_), candidates_.end(), comesBefore);
  sorted_ = true;
}

std::optional<Pick> Matchmaker::popCandidate(bool retests) {
  while (next_ < candidates_.size()) {
    bringBestForward();
    Judgement best = candidates_[next_++];
    if (retests) retest(best);
    if (best.stop != Stop::None) {
      record(best);
      continue;
    }

    const auto rest = candidates_.begin() + static_cast<std::ptrdiff_t>(next_);
    const auto near = sorted_ && rest != candidates_.end() ? rest + 1 : candidates_.end();
    const auto isLevel = [&](const Judgement& other) { return !decidingKey(best.keys, other.keys); };
    return Pick{best, (best.merge && best.merge->victimsTie) || std::any_of(rest, near, isLevel),
                doubtAbout(best)};
  }
  return std::nullopt;
}

void Matchmaker::retest(Judgement& cached) {
  if (limitsDependOnSlot_) {
    const classad::Ad slot = judge_.slotOf(cached);
    if (!passes(hasRoomInLimits(&slot), Stop::ConcurrencyLimit, cached)) return;
  }
  const double cost = judge_.costOf(cached);
  if ((cached.kind != MatchKind::Idle && allowance_.permits(cost)) || allowance_.permitsUnclaimed(cost))
    return;
  candidatesMetLimit_ = true;
  cached.stop = Stop::Share;
}

classad::Ad Matchmaker::slotAfter(const Pick& pick) const {
  if (!offers_[pick.judgement.offer].hasConsumptionPolicy) return slotOf(pick);
  return Consumption(slotOf(pick), judge_.request().ad, context_).remainingSlot();
}

double Matchmaker::take(const Pick& pick) {
  const Judgement& taken = pick.judgement;
  const classad::Ad slot = slotOf(pick);
  const double cost = judge_.costOf(taken);
  chargeFor(taken, slot, cost);
  record({.offer = taken.offer, .stop = Stop::Taken});
  if (!offers_[taken.offer].hasConsumptionPolicy) {
    offers_.withdraw(taken.offer);
    return cost;
  }

  // What is deducted from a merge is forgotten with the candidates.
  const classad::Ad remaining = Consumption(slot, judge_.request().ad, context_).remainingSlot();
  offers_.consume(taken.offer, taken.merge ? std::nullopt : std::optional(remaining));
  judge_.forget(taken.offer);
  if (cacheKey_) putBack(taken, remaining);
  return cost;
}

void Matchmaker::chargeFor(const Judgement& taken, const classad::Ad& slot, double cost) {
  const Offer& offer = offers_[taken.offer];
  const Request& request = judge_.request();
  if (offer.payer && !offer.hasConsumptionPolicy) {
    if (*offer.payer == request.account) return;
    accountant_.charge(*offer.payer, -offer.weight);
  }
  accountant_.charge(request.account, cost);
  // A job with no limits of its own finds the slot's, which are its victim's.
  const classad::Value limits = classad::evaluateAttribute(kConcurrencyLimits, request.ad, &slot, context_);
  accountant_.limits().charge(limits.toString().value_or(""));
}

// A slot with a consumption policy that still fits returns to the candidates. The negotiator's comparison is
// the wrong way round, so it goes behind the slots that it outranks.
void Matchmaker::putBack(const Judgement& taken, const classad::Ad& remaining) {
  if (!judge_.stillFits(remaining)) return;
  Judgement again{.offer = taken.offer};
  if (taken.merge) again.merge = std::make_shared<const Merge>(Merge{.ad = remaining});
  judge_.addKeys(again);
  record(again);
  if (!verdicts_.empty()) verdicts_[taken.offer].slot = remaining;

  bringBestForward();
  const auto place = candidates_.begin() + static_cast<std::ptrdiff_t>(--next_);
  const auto end = std::find_if(place + 1, candidates_.end(),
                                [&](const Judgement& other) { return !outranks(again, other); });
  *place = std::move(again);
  std::rotate(place, place + 1, end);
}

void Matchmaker::noteStop(const Judgement& judgement) {
  if (!judgement.cannotTell) {
    stopsSeen_[static_cast<std::size_t>(judgement.stop)] = true;
  } else if (!firstDoubt_) {
    firstDoubt_ = judgement.stop;
  }
}

void Matchmaker::record(const Judgement& judgement) {
  noteStop(judgement);
  if (!verdicts_.empty()) describe(judgement, verdicts_[judgement.offer]);
}

void Matchmaker::describe(const Judgement& judgement, SlotVerdict& verdict) const {
  verdict.stop = judgement.stop;
  verdict.cannotTell = judgement.cannotTell;
  verdict.kind = judgement.kind;
  verdict.keys = judgement.keys;
  const bool getsSlot =
      judgement.stop == Stop::None || (judgement.stop >= Stop::Share && !judgement.cannotTell);
  verdict.victims = getsSlot ? victimsOf(judgement) : std::vector<std::string>();
}

std::vector<std::string> Matchmaker::victimsOf(const Judgement& judgement) const {
  if (judgement.merge) return judgement.merge->victims;
  if (judgement.kind == MatchKind::Idle) return {};
  return {offers_[judgement.offer].name};
}

}  // namespace condor_policy::negotiator
