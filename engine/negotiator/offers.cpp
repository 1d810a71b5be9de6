#include "engine/negotiator/offers.h"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/negotiator/references.h"
#include "engine/source/parallel.h"

namespace condor_policy::negotiator {
namespace {

constexpr classad::Name kRemoteUserPrio = "RemoteUserPrio";
constexpr classad::Name kRemoteUserUsage = "RemoteUserResourcesInUse";
constexpr classad::Name kRemoteGroup = "RemoteGroup";
constexpr classad::Name kRemoteGroupUsage = "RemoteGroupResourcesInUse";
constexpr classad::Name kRemoteGroupQuota = "RemoteGroupQuota";
constexpr classad::Name kSlotWeight = "SlotWeight";
constexpr classad::Name kHeldLimits = "ConcurrencyLimits";
constexpr classad::Name kPreemptingLimits = "PreemptingConcurrencyLimits";
constexpr classad::Name kPreemptingRank = "PreemptingRank";
constexpr classad::Name kNegotiatorRequirements = "NegotiatorRequirements";

double weightWithinRange(double weight) {
  return weight >= 0 && weight <= std::numeric_limits<float>::max() ? weight : 1;
}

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

TestResult answerOf(const classad::Value& value) {
  if (value.isUnknown()) return TestResult::Unknown;
  return value.isTrue() ? TestResult::Yes : TestResult::No;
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
  offers_ = longList<Offer>(slots.size());
  std::map<std::size_t, Ledger> ledgers;
  std::mutex mutex;
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    Ledger ledger;
    ledger.entries.reserve(end - begin);
    for (std::size_t index = begin; index < end; ++index) {
      Offer& offer = offers_[index] = makeOffer(slots[index], tests);
      Entry& entry = ledger.entries.emplace_back(entryOf(offer, ledger.submitters));
      if (const auto holder = findHolder(slots[index], tests, offer))
        entry.holder = ledger.submitters.add(*holder).number;
      if (offer.barred != Stop::SlotConstraint) addNegotiatorAttributes(offer);
    }
    const std::lock_guard lock(mutex);
    ledgers[begin] = std::move(ledger);
  });
  for (const auto& [begin, ledger] : ledgers) enter(ledger, begin);
}

Offer Offers::makeOffer(const classad::Ad& slot, const SlotTests& tests) const {
  Offer offer;
  offer.name = nameOf(slot);
  offer.ad = slot;
  const std::pair<const NamedTest&, Stop> gates[] = {{tests.inPool, Stop::SlotConstraint},
                                                     {tests.preemptible, Stop::PreemptionOff},
                                                     {tests.standsAlone, Stop::RolledUp},
                                                     {tests.retired, Stop::Retirement}};
  for (const auto& [test, stop] : gates) {
    const TestResult answer = ask(test, slot);
    if (answer == TestResult::Unknown) offer.doubt = stop;
    if (answer != TestResult::No) continue;
    offer.barred = stop;
    break;
  }

  const AccountingPolicy& accounting = policy_.accounting;
  const std::optional<double> stated =
      classad::evaluateAttribute(kSlotWeight, slot, nullptr, context_).toNumber();
  const bool isOverridden = accounting.slotWeight && (accounting.forceSlotWeight || !stated);
  if (isOverridden) offer.ad = offer.ad.with(kSlotWeight, accounting.slotWeight);
  offer.weight =
      stated && !isOverridden && accounting.useSlotWeights ? weightWithinRange(*stated) : weightOf(offer.ad);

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

TestResult Offers::ask(const NamedTest& test, const classad::Ad& slot) const {
  if (test.expr.kind() == classad::Kind::Literal) return answerOf(test.expr.literal());
  return answerOf(classad::evaluate(test.expr, slot, nullptr, context_));
}

// Settles Offer::claimed too. That test would only work the holder out again, if there plainly is one.
std::optional<std::string> Offers::findHolder(const classad::Ad& slot, const SlotTests& tests,
                                              Offer& offer) const {
  if (!policy_.considerPreemption) return std::nullopt;
  std::string holder = holderOf(slot);
  offer.claimed = holder.empty() ? ask(tests.claimed, slot) : TestResult::Yes;
  return offer.claimed == TestResult::Yes ? std::optional(std::move(holder)) : std::nullopt;
}

Offers::Entry Offers::entryOf(const Offer& offer, TextNumbers& submitters) const {
  Entry entry;
  if (offer.barred == Stop::SlotConstraint) return entry;

  if (!policy_.accounting.discountSuspended || stringIn(offer.ad, "Activity") != "Suspended") {
    if (const auto payer = claimantOf(offer.ad)) entry.payer = submitters.add(*payer).number;
  }
  if (const auto limits = stringIn(offer.ad, kHeldLimits)) entry.limits.push_back(*limits);
  if (const auto limits = stringIn(offer.ad, kPreemptingLimits); limits && !isAbridged(offer)) {
    entry.limits.push_back(*limits);
  }

  if (policy_.poolSizeConstraint) {
    const classad::Ad seen = isAbridged(offer) ? abridgedClaimedSlot(offer.ad) : offer.ad;
    if (!classad::evaluate(policy_.poolSizeConstraint, seen, nullptr, context_).isTrue()) return entry;
  }
  entry.countsInPool = true;
  const bool countsCores = offer.partitionable && !policy_.accounting.useSlotWeights;
  entry.weightForQuotas =
      countsCores ? static_cast<double>(integerIn(offer.ad, "Cpus").value_or(1)) : offer.weight;
  return entry;
}

void Offers::enter(const Ledger& ledger, std::size_t firstOffer) {
  std::vector<std::optional<AccountId>> accounts(ledger.submitters.size());
  const auto accountOf = [&](std::size_t submitter) {
    if (!accounts[submitter])
      accounts[submitter] = accountant_.accountOf(std::string(ledger.submitters[submitter]));
    return accounts[submitter];
  };
  for (std::size_t at = 0; at < ledger.entries.size(); ++at) {
    const Entry& entry = ledger.entries[at];
    Offer& offer = offers_[firstOffer + at];
    if (entry.holder) offer.holder = accountOf(*entry.holder);
    if (entry.payer) offer.payer = accountOf(*entry.payer);
    if (offer.barred != Stop::SlotConstraint) count(entry, offer);
  }
}

void Offers::count(const Entry& entry, const Offer& offer) {
  if (offer.payer) accountant_.charge(*offer.payer, offer.weight);
  for (const std::string& limits : entry.limits) accountant_.limits().charge(limits);

  poolSize_.lightestSlot = std::min(poolSize_.lightestSlot, offer.weight);
  if (entry.countsInPool) poolSize_.weight += offer.weight;
  poolSize_.forQuotas += entry.weightForQuotas;
  // A rolled-up dynamic slot is never matched, but stays on the negotiator's list.
  if (offer.barred == Stop::None || offer.barred == Stop::RolledUp) ++open_;
}

void Offers::addNegotiatorAttributes(Offer& offer) const {
  if (classad::Expr requirements = offer.ad.find(kNegotiatorRequirements)) {
    offer.ad = offer.ad.with("Requirements", std::move(requirements));
  }
  for (const auto& [name, expr] : policy_.matchExprs) offer.ad = offer.ad.with(name, expr);
  if (const std::optional<double> rank = numberIn(offer.ad, kPreemptingRank);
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

classad::Ad Offers::describeHolder(AccountId account) const {
  const Account& holder = accountant_[account];
  classad::AdBuilder ad;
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
  return weightWithinRange(
      classad::evaluateAttribute(kSlotWeight, slot, nullptr, context_).toNumber().value_or(1));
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

classad::Ad CurrentAds::operator[](std::size_t offer) const {
  const Offer& slot = offers_[offer];
  if (!slot.holder) return slot.ad;
  const std::uint64_t revision = offers_.accountant().revision();
  if (std::exchange(revision_, revision) != revision) holders_.clear();
  const auto [holder, isNew] = holders_.try_emplace(*slot.holder);
  if (isNew) holder->second = offers_.describeHolder(*slot.holder);
  return classad::AdBuilder(slot.ad).setAll(holder->second).build();
}

}  // namespace condor_policy::negotiator
