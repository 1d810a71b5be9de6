#include "engine/negotiator/offers.h"

#include <limits>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/negotiator/openings.h"
#include "engine/negotiator/references.h"
#include "engine/source/chance.h"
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

// With preemption off, the collector sends only a few attributes of a claimed slot.
classad::Ad abridgedClaimedSlot(const classad::Ad& slot) {
  classad::AdBuilder abridged;
  for (const std::string& name :
       withOwnReferences(slot, {"Name", "MyType", "State", "Activity", "StartdIpAddr", "AccountingGroup",
                                "Owner", "RemoteUser", "Requirements", "SlotWeight", "ConcurrencyLimits"})) {
    if (classad::Expr expr = slot.find(name)) abridged.set(name, std::move(expr));
  }
  return abridged.build();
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

Offers::Offers(const std::vector<classad::Ad>& slots, const Policy& policy, const SlotTests& tests,
               Accountant& accountant, const classad::Context& context)
    : policy_(policy), tests_(tests), accountant_(accountant), context_(context) {
  offers_ = longList<Offer>(slots.size());
  const std::vector<Ledger> ledgers = mapParts(slots.size(), [&](std::size_t begin, std::size_t end) {
    Ledger ledger;
    ledger.entries.reserve(end - begin);
    for (std::size_t index = begin; index < end; ++index)
      ledger.entries.push_back(describe(slots[index], offers_[index], ledger.submitters));
    return ledger;
  });
  std::size_t entered = 0;
  for (const Ledger& ledger : ledgers) {
    enter(ledger, entered);
    entered += ledger.entries.size();
  }
}

Offer Offers::makeOffer(const classad::Ad& slot) const {
  Offer offer{.name = nameOf(slot), .ad = slot};
  const std::pair<const MatchTest&, Stop> gates[] = {{tests_.inPool, Stop::SlotConstraint},
                                                     {tests_.preemptible, Stop::PreemptionOff},
                                                     {tests_.standsAlone, Stop::RolledUp},
                                                     {tests_.retired, Stop::Retirement}};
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
  offer.mayMerge = policy_.pslotPreemption && policy_.considerPreemption;
  offer.onlySchedd = stringIn(slot, "RemoteScheddName");
  if (offer.barred == Stop::None && refusesMatches(slot, policy_)) offer.barred = Stop::OtherSchedd;
  offer.hasConsumptionPolicy = Consumption::hasPolicy(slot);
  if (offer.hasConsumptionPolicy) {
    offer.claims = integerIn(slot, "NumClaims").value_or(integerIn(slot, "TotalSlotCpus").value_or(1));
  }
  return offer;
}

TestResult Offers::ask(const MatchTest& test, const classad::Ad& slot) const {
  if (test.kind() == classad::Kind::Literal) return answerOf(test.literal());
  return answerOf(classad::evaluate(test, slot, nullptr, context_));
}

// Settles Offer::claimed too. That test would only work the holder out again, if there plainly is one.
std::optional<std::string> Offers::findHolder(const classad::Ad& slot, Offer& offer) const {
  if (!policy_.considerPreemption) return std::nullopt;
  std::string holder = holderOf(slot);
  offer.claimed = holder.empty() ? ask(tests_.claimed, slot) : TestResult::Yes;
  return offer.claimed == TestResult::Yes ? std::optional(std::move(holder)) : std::nullopt;
}

// All of an offer but its accounts and its order.
Offers::LedgerEntry Offers::describe(const classad::Ad& slot, Offer& offer, TextNumbers& submitters) const {
  offer = makeOffer(slot);
  LedgerEntry entry;
  if (offer.barred != Stop::SlotConstraint) {
    if (!policy_.accounting.discountSuspended || stringIn(offer.ad, "Activity") != "Suspended") {
      if (const auto payer = claimantOf(offer.ad)) entry.payer = submitters.add(*payer).number;
    }
    entry.holdsLimits = offer.ad.has(kHeldLimits) || offer.ad.has(kPreemptingLimits);
    weighInPool(offer);
    addNegotiatorAttributes(offer);
  }
  if (const auto holder = findHolder(slot, offer)) entry.holder = submitters.add(*holder).number;
  return entry;
}

void Offers::weighInPool(Offer& offer) const {
  if (policy_.poolSizeConstraint) {
    const classad::Ad seen = isAbridged(offer) ? abridgedClaimedSlot(offer.ad) : offer.ad;
    if (!classad::evaluate(policy_.poolSizeConstraint, seen, nullptr, context_).isTrue()) return;
  }
  offer.countsInPool = true;
  const bool countsCores = offer.partitionable && !policy_.accounting.useSlotWeights;
  offer.weightForQuotas =
      countsCores ? static_cast<double>(integerIn(offer.ad, "Cpus").value_or(1)) : offer.weight;
}

void Offers::enter(const Ledger& ledger, std::size_t firstOffer) {
  std::vector<std::optional<AccountId>> accounts(ledger.submitters.size());
  const auto accountOf = [&](std::size_t submitter) {
    if (!accounts[submitter])
      accounts[submitter] = accountant_.accountOf(std::string(ledger.submitters[submitter]));
    return accounts[submitter];
  };
  for (std::size_t at = 0; at < ledger.entries.size(); ++at) {
    const LedgerEntry& entry = ledger.entries[at];
    Offer& offer = offers_[firstOffer + at];
    if (entry.holder) offer.holder = accountOf(*entry.holder);
    if (entry.payer) offer.payer = accountOf(*entry.payer);
    offer.order = context_.seed ? drawFor(*context_.seed, offer.name) : nextOrder_++;
    if (entry.holdsLimits) chargeLimits(offer, 1);
    count(offer, 1);
  }
}

void Offers::count(const Offer& offer, int times) {
  if (offer.barred == Stop::SlotConstraint) return;
  if (offer.payer) accountant_.charge(*offer.payer, times * offer.weight);
  if ((weights_[offer.weight] += times) == 0) weights_.erase(offer.weight);
  poolSize_.lightestSlot = weights_.empty() ? std::numeric_limits<double>::max() : weights_.begin()->first;
  if (offer.countsInPool) poolSize_.weight += times * offer.weight;
  poolSize_.forQuotas += times * offer.weightForQuotas;
  // A rolled-up dynamic slot is never matched, but stays on the negotiator's list.
  if (offer.barred == Stop::None || offer.barred == Stop::RolledUp) open_ += times;
}

void Offers::chargeLimits(const Offer& offer, int times) {
  if (offer.barred == Stop::SlotConstraint) return;
  if (const auto limits = stringIn(offer.ad, kHeldLimits)) accountant_.limits().charge(*limits, times);
  if (const auto limits = stringIn(offer.ad, kPreemptingLimits); limits && !isAbridged(offer))
    accountant_.limits().charge(*limits, times);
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

void Offers::indexNames() const {
  if (!byName_.empty() || !vacant_.empty()) return;
  for (std::size_t index = 0; index < offers_.size(); ++index) byName_.emplace(offers_[index].name, index);
}

const Openings& Offers::openings() const {
  if (!openings_) {
    openings_.emplace();
    for (std::size_t index = 0; index < offers_.size(); ++index) noteOpenings(index);
  }
  return *openings_;
}

void Offers::noteOpenings(std::size_t index) const {
  if (!openings_) return;
  const Offer& offer = offers_[index];
  const bool isIrregular =
      offer.mayMerge || offer.hasConsumptionPolicy || offer.claimed == TestResult::Unknown;
  const bool isPlain = offer.barred == Stop::None && !isIrregular;
  const bool isClaimed = offer.claimed == TestResult::Yes;
  openings_->irregular.put(index, offer.barred == Stop::None && isIrregular);
  openings_->idle.put(index, isPlain && !isClaimed && !refusesEveryJob(offer.ad));
  openings_->byRank.put(index, isPlain && isClaimed && mayPreferAnotherJob(offer.ad));
  openings_->byPriority.put(index, isPlain && isClaimed && mayPreemptByPriority(policy_));
}

std::optional<std::size_t> Offers::find(const std::string& name) const {
  indexNames();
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
  handedOut_.emplace_back(index, offers_[index]);
  if (offers_[index].barred == Stop::None) --open_;
  offers_[index].barred = Stop::Taken;
  noteOpenings(index);
}

void Offers::consume(std::size_t index, std::optional<classad::Ad> remaining) {
  Offer& offer = offers_[index];
  handedOut_.emplace_back(index, offer);
  --offer.claims;
  if (!remaining) return;
  offer.ad = std::move(*remaining);
  offer.weight = weightOf(offer.ad);
}

std::vector<std::size_t> Offers::reopen(std::int64_t now) {
  context_.now = now;
  ++cycle_;
  std::vector<std::size_t> changed;
  for (; !handedOut_.empty(); handedOut_.pop_back()) {
    auto& [index, before] = handedOut_.back();
    if (offers_[index].barred == Stop::Taken && before.barred == Stop::None) ++open_;
    if (before.hasConsumptionPolicy) changed.push_back(index);
    offers_[index] = std::move(before);
    noteOpenings(index);
  }
  return changed;
}

std::size_t Offers::advertise(const classad::Ad& slot) {
  indexNames();
  Offer offer;
  Ledger ledger;
  ledger.entries.push_back(describe(slot, offer, ledger.submitters));
  const auto [entry, isNew] =
      byName_.try_emplace(offer.name, vacant_.empty() ? offers_.size() : vacant_.back());
  const std::size_t index = entry->second;
  if (!isNew) {
    chargeLimits(offers_[index], -1);
    count(offers_[index], -1);
  } else if (vacant_.empty()) {
    offers_.emplace_back();
  } else {
    vacant_.pop_back();
  }
  const std::uint64_t order = std::exchange(offers_[index], std::move(offer)).order;
  enter(ledger, index);
  if (!isNew) offers_[index].order = order;
  noteOpenings(index);
  return index;
}

void Offers::invalidate(const std::string& name) {
  indexNames();
  const auto entry = byName_.find(name);
  if (entry == byName_.end()) return;
  const std::size_t index = entry->second;
  byName_.erase(entry);
  chargeLimits(offers_[index], -1);
  count(offers_[index], -1);
  offers_[index] = {.barred = Stop::SlotConstraint};
  noteOpenings(index);
  vacant_.push_back(index);
}

classad::Ad CurrentAds::operator[](std::size_t offer) const {
  const Offer& slot = offers_[offer];
  return slot.holder ? classad::AdBuilder(slot.ad).setAll(holderOf(offer, true)).build() : slot.ad;
}

const classad::Ad& CurrentAds::holderOf(std::size_t offer, bool withUsage) const {
  const std::uint64_t revision = offers_.accountant().revision();
  if (cycle_ != offers_.cycle() || (withUsage && revision_ != revision)) {
    holders_.clear();
    cycle_ = offers_.cycle();
    revision_ = revision;
  }
  const auto [holder, isNew] = holders_.try_emplace(*offers_[offer].holder);
  if (isNew) holder->second = offers_.describeHolder(holder->first);
  return holder->second;
}

}  // namespace condor_policy::negotiator
