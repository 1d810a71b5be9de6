#include "engine/match/offers.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/match/ads.h"
#include "engine/match/consumption.h"
#include "engine/match/references.h"

namespace condor_policy::match {
namespace {

constexpr classad::Name kRemoteUserPrio = "RemoteUserPrio";
constexpr classad::Name kRemoteUserUsage = "RemoteUserResourcesInUse";
constexpr classad::Name kRemoteGroup = "RemoteGroup";
constexpr classad::Name kRemoteGroupUsage = "RemoteGroupResourcesInUse";
constexpr classad::Name kRemoteGroupQuota = "RemoteGroupQuota";
constexpr classad::Name kSlotWeight = "SlotWeight";

bool isAbridged(const Offer& offer) {
  return offer.barred == Stop::PreemptionOff && stringIn(offer.ad, "State") == "Claimed";
}

bool refusesMatches(const classad::Ad& pslot, const Policy& policy) {
  if (stringIn(pslot, "State") != "Claimed") return false;
  const bool hasWorkingCm = !stringIn(pslot, "WorkingCM").value_or("").empty();
  return classad::evaluateAttribute("WantMatching", pslot).isFalse() ||
         (hasWorkingCm && !policy.matchWorkingCmSlots);
}

}  // namespace

Answer answerOf(const classad::Value& value) {
  if (value.isUnknown()) return Answer::Unknown;
  return value.isTrue() ? Answer::Yes : Answer::No;
}

classad::Ad abridgedClaimedSlot(const classad::Ad& slot) {
  classad::AdBuilder abridged;
  for (const std::string& name :
       withOwnReferences(slot, {"Name", "MyType", "State", "Activity", "StartdIpAddr", "AccountingGroup",
                                "Owner", "RemoteUser", "Requirements", "SlotWeight", "ConcurrencyLimits"})) {
    if (classad::Expr expr = slot.find(name)) abridged.set(name, std::move(expr));
  }
  return abridged.build();
}

Offers::Offers(const std::vector<classad::Ad>& slots, const Policy& policy, const SlotTests& tests,
               Accountant& accountant, const classad::Context& context)
    : policy_(policy), accountant_(accountant), context_(context) {
  poolSize_.lightestSlot = std::numeric_limits<double>::max();
  offers_.reserve(slots.size());
  for (const classad::Ad& slot : slots) {
    Offer& offer = offers_.emplace_back(makeOffer(slot, tests));
    if (offer.barred == Stop::SlotConstraint) continue;
    account(offer);
    addToPoolSize(offer);
    addNegotiatorAttributes(offer);
    // A rolled-up dynamic slot is never matched, but stays on the negotiator's list.
    if (offer.barred == Stop::None || offer.barred == Stop::RolledUp) ++open_;
  }
}

Offer Offers::makeOffer(const classad::Ad& slot, const SlotTests& tests) {
  Offer offer;
  offer.name = nameOf(slot);
  offer.ad = slot;
  const std::pair<const NamedTest&, Stop> gates[] = {{tests.inPool, Stop::SlotConstraint},
                                                     {tests.preemptible, Stop::PreemptionOff},
                                                     {tests.standsAlone, Stop::RolledUp},
                                                     {tests.retired, Stop::Retirement}};
  for (const auto& [test, stop] : gates) {
    const Answer answer = answerOf(classad::evaluate(test.expr, slot, nullptr, context_));
    if (answer == Answer::Unknown) offer.doubt = stop;
    if (answer != Answer::No) continue;
    offer.barred = stop;
    break;
  }

  const AccountingPolicy& accounting = policy_.accounting;
  if (accounting.slotWeight && (accounting.forceSlotWeight || !numberIn(slot, kSlotWeight))) {
    offer.ad = offer.ad.with(kSlotWeight, accounting.slotWeight);
  }
  offer.weight = weightOf(offer.ad);

  offer.claimed = answerOf(classad::evaluate(tests.claimed.expr, slot, nullptr, context_));
  if (offer.claimed == Answer::Yes) {
    offer.holder = accountant_.accountOf(classad::evaluate(tests.holder, slot).toString().value_or(""));
  }

  offer.partitionable = isPartitionable(slot);
  if (!offer.partitionable) return offer;
  offer.onlySchedd = stringIn(slot, "RemoteScheddName");
  if (offer.barred == Stop::None && refusesMatches(slot, policy_)) offer.barred = Stop::OtherSchedd;
  offer.hasConsumptionPolicy = Consumption::hasPolicy(slot);
  if (offer.hasConsumptionPolicy) {
    offer.claims = integerIn(slot, "NumClaims").value_or(integerIn(slot, "TotalSlotCpus").value_or(1));
  }
  return offer;
}

void Offers::account(Offer& offer) {
  const std::optional<std::string> claimant = claimantOf(offer.ad);
  if (claimant && !(policy_.accounting.discountSuspended && stringIn(offer.ad, "Activity") == "Suspended")) {
    offer.payer = accountant_.accountOf(*claimant);
    accountant_.charge(*offer.payer, offer.weight);
  }
  if (const auto limits = stringIn(offer.ad, "ConcurrencyLimits")) accountant_.limits().charge(*limits);
  if (const auto limits = stringIn(offer.ad, "PreemptingConcurrencyLimits"); limits && !isAbridged(offer)) {
    accountant_.limits().charge(*limits);
  }
}

void Offers::addToPoolSize(const Offer& offer) {
  poolSize_.lightestSlot = std::min(poolSize_.lightestSlot, offer.weight);
  if (policy_.poolSizeConstraint) {
    const classad::Ad seen = isAbridged(offer) ? abridgedClaimedSlot(offer.ad) : offer.ad;
    if (classad::evaluate(policy_.poolSizeConstraint, seen, nullptr, context_).toBool() != true) return;
  }
  poolSize_.weight += offer.weight;
  const bool countsCores = offer.partitionable && !policy_.accounting.useSlotWeights;
  poolSize_.forQuotas +=
      countsCores ? static_cast<double>(integerIn(offer.ad, "Cpus").value_or(1)) : offer.weight;
}

void Offers::addNegotiatorAttributes(Offer& offer) const {
  if (classad::Expr requirements = offer.ad.find("NegotiatorRequirements")) {
    offer.ad = offer.ad.with("Requirements", std::move(requirements));
  }
  for (const auto& [name, expr] : policy_.matchExprs) offer.ad = offer.ad.with(name, expr);
  if (const std::optional<double> rank = numberIn(offer.ad, "PreemptingRank");
      rank && policy_.considerPreemption) {
    offer.ad = offer.ad.with("CurrentRank", classad::Value::real(*rank));
  }
}

std::optional<std::size_t> Offers::find(const std::string& name) const {
  if (byName_.empty()) {
    for (std::size_t index = 0; index < offers_.size(); ++index) byName_.emplace(offers_[index].name, index);
  }
  const auto found = byName_.find(name);
  if (found == byName_.end() || offers_[found->second].barred == Stop::SlotConstraint) return std::nullopt;
  return found->second;
}

classad::Ad Offers::currentAd(std::size_t index) const {
  const Offer& offer = offers_[index];
  if (!offer.holder) return offer.ad;
  const Account& holder = accountant_[*offer.holder];
  classad::AdBuilder ad(offer.ad);
  ad.setReal(kRemoteUserPrio, static_cast<float>(holder.priority));
  ad.setReal(kRemoteUserUsage, static_cast<float>(holder.usage));
  if (const GroupTree& groups = policy_.quotas.groups; groups.hasQuotas()) {
    ad.setString(kRemoteGroup, groups[holder.group].name);
    ad.setReal(kRemoteGroupUsage, accountant_.groupUsage(holder.group));
    ad.setReal(kRemoteGroupQuota, accountant_.publishedQuota(holder.group));
  }
  return ad.build();
}

bool Offers::describesHolder(classad::Name name) {
  return describesUsage(name) || name == kRemoteUserPrio || name == kRemoteGroup || name == kRemoteGroupQuota;
}

bool Offers::describesUsage(classad::Name name) {
  return name == kRemoteUserUsage || name == kRemoteGroupUsage;
}

double Offers::weightOf(const classad::Ad& slot) const {
  if (!policy_.accounting.useSlotWeights) return 1;
  const double weight =
      classad::evaluateAttribute(kSlotWeight, slot, nullptr, context_).toNumber().value_or(1);
  return weight >= 0 && weight <= std::numeric_limits<float>::max() ? weight : 1;
}

void Offers::withdraw(std::size_t index) {
  if (offers_[index].barred == Stop::None) --open_;
  offers_[index].barred = Stop::Taken;
}

void Offers::consume(std::size_t index, std::optional<classad::Ad> remaining) {
  Offer& offer = offers_[index];
  --offer.claims;
  if (!remaining) return;
  offer.ad = std::move(*remaining);
  offer.weight = weightOf(offer.ad);
}

}  // namespace condor_policy::match
