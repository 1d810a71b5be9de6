// ALLOW_PSLOT_PREEMPTION: making room on a partitionable slot by evicting several of its dynamic slots.
#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/judge.h"
#include "engine/source/text.h"
#include "engine/startd/partition.h"

namespace condor_policy::negotiator {
namespace {

// One of the parent's Child lists. Beyond its end every item is undefined.
class ChildList {
 public:
  ChildList(const classad::Ad& parent, std::string_view attribute)
      : items_(classad::evaluateItems(classad::evaluateAttribute(cat("Child", attribute), parent), parent)
                   .value_or(std::vector<classad::Value>())) {}

  std::size_t size() const { return items_.size(); }
  classad::Value operator[](std::size_t position) const {
    return position < items_.size() ? items_[position] : classad::Value();
  }

 private:
  std::vector<classad::Value> items_;
};

bool isEvicted(ChildFate fate) {
  return fate == ChildFate::EvictedByRank || fate == ChildFate::EvictedByPriority;
}

ChildFate fateFrom(TestResult answer, ChildFate refusal) {
  if (answer == TestResult::Unknown) return ChildFate::CannotTell;
  return answer == TestResult::Yes ? ChildFate::EvictedByPriority : refusal;
}

// Fractions of what the parent had are lost with each child that is added.
classad::Ad withResources(const classad::Ad& parent, const std::vector<std::string>& names,
                          const std::vector<double>& amounts) {
  classad::AdBuilder merged(parent);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (const std::optional<double> free = numberIn(parent, names[index])) {
      merged.set(names[index], startd::amountValue(std::floor(*free) + amounts[index]));
    }
  }
  return merged.build();
}

}  // namespace

Judge::SlotFamily& Judge::familyOf(std::size_t offer) {
  const auto [entry, isNew] = families_.try_emplace(offer);
  SlotFamily& family = entry->second;
  if (!isNew) return family;

  const classad::Ad& parent = offers_[offer].ad;
  const ChildList names(parent, "Name");
  const ChildList ranks(parent, "CurrentRank");
  const ChildList retirement(parent, "RetirementTimeRemaining");
  const ChildList states(parent, "State");
  family.resources = startd::divisibleResources(parent);
  const auto amounts =
      mapEach(family.resources, [&](const std::string& name) { return ChildList(parent, name); });

  for (std::size_t position = 0; position < std::max(names.size(), ranks.size()); ++position) {
    Child& child = family.children.emplace_back();
    child.position = position;
    child.name =
        names[position].toString().value_or(cat("child ", position + 1, " of ", offers_[offer].name));
    const Reading rank = Reading::of(ranks[position]);
    child.rank = rank.number;
    child.rankUnknown = rank.kind == ReadingKind::Unknown;
    child.retiring =
        retirement[position].toInteger().value_or(0) > 0 || states[position].toString() == "Preempting";
    for (const ChildList& list : amounts) child.resources.push_back(list[position].toNumber().value_or(0));
  }
  std::ranges::stable_sort(family.children, {}, &Child::rank);
  return family;
}

ChildFate Judge::fateOf(const Child& child, std::size_t parent, Reading newRank) {
  if (child.retiring) return ChildFate::Retiring;
  if (child.spent) return ChildFate::Spent;
  if (child.rankUnknown || newRank.kind == ReadingKind::Unknown) return ChildFate::CannotTell;
  // Here, unlike on a single slot, a Rank that is undefined counts as 0.
  if (child.rank > newRank.number) return ChildFate::RankedHigher;
  if (child.rank < newRank.number) return ChildFate::EvictedByRank;
  const ChildFate fate = fateByPriority(child, parent);
  return rankOnly_ && (isEvicted(fate) || fate == ChildFate::CannotTell) ? ChildFate::Share : fate;
}

ChildFate Judge::fateByPriority(const Child& child, std::size_t parent) {
  const std::optional<std::size_t> own = offers_.find(child.name);
  if (!own) return ChildFate::NoAd;
  if (const ChildFate fate = fateFrom(ask(kRival, *own), ChildFate::Rival); !isEvicted(fate)) return fate;

  const classad::Expr& requirements = policy_.pslotPreemptionRequirements
                                          ? policy_.pslotPreemptionRequirements
                                          : policy_.preemptionRequirements;
  if (!requirements) return ChildFate::PreemptionRequirements;
  if (!policy_.comparesPriorities()) {
    return fateFrom(ask(kPreemptionRequirements, *own), ChildFate::PreemptionRequirements);
  }
  // Before 8.7.9 the expression saw the parent, and the child's place in its lists.
  const classad::Ad seen = offers_[parent].ad.with(
      "CandidateSlot", classad::Value::integer(static_cast<std::int64_t>(child.position)));
  return fateFrom(answerOf(classad::evaluate(requirements, seen, &request_.ad, context_)),
                  ChildFate::PreemptionRequirements);
}

void Judge::tryMerge(Judgement& judgement, SlotVerdict* verdict) {
  const std::size_t parent = judgement.offer;
  const SlotFamily& family = familyOf(parent);
  if (family.children.empty()) return;
  const Reading newRank = shared_[kSlotRank].at(parent);

  Merge merge{.ad = offers_[parent].ad};
  Judgement merged{.offer = parent, .stop = judgement.stop, .kind = MatchKind::RankPreemption};
  bool doubtful = false;
  double lastRank = 0;
  for (const Child& child : family.children) {
    ChildFate fate = fateOf(child, parent, newRank);
    if (!isRuledOut(merged)) {
      merge.victimsTie |= isEvicted(fate) && child.rank == lastRank;
      if (isEvicted(fate)) fate = ChildFate::NotNeeded;
    } else if (isEvicted(fate) || fate == ChildFate::CannotTell) {
      doubtful |= fate == ChildFate::CannotTell;
      if (fate == ChildFate::EvictedByPriority) merged.kind = MatchKind::PriorityPreemption;
      lastRank = child.rank;
      merge.children.push_back(child.position);
      merge.victims.push_back(child.name);
      merge.ad = withResources(merge.ad, family.resources, child.resources);
      merged.stop = Stop::None;
      testRequirementsOn(merge.ad, request_.ad, merged);
    }
    if (verdict != nullptr) {
      const std::optional<std::size_t> own = offers_.find(child.name);
      verdict->children.push_back({child.name, child.rank, fate, own ? currentAds_[*own] : classad::Ad()});
    }
  }
  if (isRuledOut(merged)) return;

  if (doubtful) {
    passes(TestResult::Unknown,
           newRank.kind == ReadingKind::Unknown ? Stop::LowerRank : Stop::PreemptionRequirements, merged);
  }
  if (!policy_.comparesPriorities()) {
    merge.ad = merge.ad.with("RemoteUser", classad::Value::string("various_dSlot_users"));
  }
  if (verdict != nullptr) {
    verdict->slot = merge.ad;
    verdict->job = request_.ad;
  }
  merged.merge = std::make_shared<const Merge>(std::move(merge));
  judgement = std::move(merged);
}

void Judge::spendChildren(const Judgement& judgement) {
  for (Child& child : familyOf(judgement.offer).children)
    child.spent |= hasItem(judgement.merge->children, child.position);
}

}  // namespace condor_policy::negotiator
