// The matchmaker's account of its last search: why it found nothing, and every slot's verdict.
#include <algorithm>
#include <span>
#include <utility>

#include "engine/negotiator/matchmaker.h"

namespace condor_policy::negotiator {
namespace {

// From the nearest to a match to the farthest.
constexpr std::pair<Stop, IdleReason> kReasons[] = {
    {Stop::ConcurrencyLimit, IdleReason::ConcurrencyLimit},
    {Stop::Share, IdleReason::Share},
    {Stop::Taken, IdleReason::SlotsTaken},
    {Stop::Retirement, IdleReason::Retirement},
    {Stop::PreemptionRequirements, IdleReason::PreemptionRequirements},
    {Stop::LowerRank, IdleReason::LowerRank}};

std::string testAt(Stop stop) {
  switch (stop) {
    case Stop::SlotConstraint: return "NEGOTIATOR_SLOT_CONSTRAINT";
    case Stop::Consumption: return "the slot's consumption policy";
    case Stop::JobRequirements: return "the job's Requirements";
    case Stop::SlotRequirements: return "the slot's Requirements";
    case Stop::Retirement: return "the slot's RetirementTimeRemaining";
    case Stop::PreemptionRequirements: return "PREEMPTION_REQUIREMENTS";
    case Stop::LowerRank: return "the slot's RANK";
    default: return "the slot's claim";
  }
}

}  // namespace

bool Matchmaker::anyFitsButFor(Stop bar) {
  for (std::size_t offer = 0; offer < offers_.size(); ++offer) {
    if (offers_[offer].barred == bar && judge_.test(offer).stop == bar) return true;
  }
  return false;
}

Refusal Matchmaker::refusal() {
  if (stoppedByLimits_ && fullLimit_) return {IdleReason::ConcurrencyLimit, fullLimit_->name};
  if (firstDoubt_) return {IdleReason::CannotTell, testAt(*firstDoubt_)};

  // A scan that is not traced looks only at slots that the job might get, so the others are tried now, the
  // nearest first.
  auto seen = stopsSeen_;
  const auto saw = [&seen](Stop stop) -> bool& { return seen[static_cast<std::size_t>(stop)]; };
  if (!triedEveryOffer_ && !saw(Stop::ConcurrencyLimit) && !saw(Stop::Share)) {
    if (judge_.anyStopsAtShare()) return {IdleReason::Share};
    if (saw(Stop::Taken) || anyFitsButFor(Stop::Taken)) return {IdleReason::SlotsTaken};
    if (anyFitsButFor(Stop::Retirement)) return {IdleReason::Retirement};
    for (std::size_t offer = 0; offer < offers_.size() && !saw(Stop::PreemptionRequirements); ++offer) {
      const Stop barred = offers_[offer].barred;
      if (barred == Stop::None || !saw(barred)) saw(judge_.test(offer).stop) = true;
    }
  }
  for (const auto& [stop, reason] : kReasons) {
    if (saw(stop)) return {reason, stop == Stop::ConcurrencyLimit && fullLimit_ ? fullLimit_->name : ""};
  }

  for (std::size_t offer = 0; offer < offers_.size(); ++offer) {
    const Offer& slot = offers_[offer];
    if (slot.partitionable && slot.barred != Stop::SlotConstraint && judge_.fitsWhenEmpty(offer)) {
      return {IdleReason::NoRoom};
    }
  }
  // Nobody expects a preemption here, so a full parent says more than its dynamic slots do.
  if (saw(Stop::Rival)) return {IdleReason::Rival};
  if (saw(Stop::PreemptionOff)) return {IdleReason::PreemptionOff};
  if (saw(Stop::SlotRequirements) || saw(Stop::Consumption)) return {IdleReason::SlotRequirements};
  return {saw(Stop::JobRequirements) ? IdleReason::JobRequirements : IdleReason::NoSlots};
}

std::string Matchmaker::doubtAbout(const Judgement& best) const {
  if (firstDoubt_) return testAt(*firstDoubt_);
  for (std::size_t other = next_; anyKeyUnknown_ && other < candidates_.size(); ++other) {
    const SortKeys& keys = candidates_[other].keys;
    const std::optional<Key> key = decidingKey(best.keys, keys);
    if (key && (best.keys.unknown[*key] || keys.unknown[*key])) return std::string(tests_.keys[*key].name);
  }
  return "";
}

Choice Matchmaker::choice(const std::optional<Pick>& pick, bool isLast) {
  Choice choice;
  if (stoppedByLimits_) {
    // The negotiator looked at no slot, but the other tests are still worth knowing.
    choice.verdicts.resize(offers_.size());
    for (std::size_t offer = 0; offer < offers_.size(); ++offer) {
      Judgement judgement = judge_.test(offer, &choice.verdicts[offer]);
      if (!isRuledOut(judgement)) passes(false, Stop::ConcurrencyLimit, judgement);
      describe(judgement, choice.verdicts[offer]);
    }
    return choice;
  }

  choice.verdicts = isLast ? std::exchange(verdicts_, {}) : verdicts_;
  choice.uncertain = pick ? !pick->doubt.empty() : firstDoubt_.has_value();
  if (!pick) return choice;
  std::vector<const Judgement*> others;
  for (const Judgement& other : std::span(candidates_).subspan(next_)) others.push_back(&other);
  const auto isBefore = [](const Judgement* a, const Judgement* b) { return comesBefore(*a, *b); };
  std::stable_sort(others.begin(), others.end(), isBefore);
  const Judgement& winner = pick->judgement;
  choice.ranking.push_back(winner.offer);
  choice.victimsTie = winner.merge && winner.merge->victimsTie;
  for (const Judgement* other : others) {
    choice.ranking.push_back(other->offer);
    if (!decidingKey(winner.keys, other->keys)) choice.tiedWith.push_back(other->offer);
  }
  return choice;
}

}  // namespace condor_policy::negotiator
