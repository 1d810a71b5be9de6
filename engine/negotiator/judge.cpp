#include "engine/negotiator/judge.h"

#include <algorithm>
#include <limits>

#include "engine/negotiator/consumption.h"

namespace condor_policy::negotiator {

Judge::Judge(const Policy& policy, const SlotTests& tests, const Offers& offers,
             const classad::Context& context)
    : policy_(policy),
      tests_(tests),
      offers_(offers),
      currentAds_(offers),
      context_(context),
      jobTerms_(offers, context) {
  shared_.reserve(kFirstPreemptionTerm + tests.preemptionTerms.size());
  for (const NamedKey& key : tests.keys) shared_.emplace_back(key.expr, offers, context);
  for (const MatchTest* test : {&tests.jobAccepts, &tests.slotAccepts, &tests.rankPrefers, &tests.rival,
                                &tests.preemptionRequirements, &tests.rankAllows}) {
    shared_.emplace_back(*test, offers, context);
  }
  shared_.emplace_back(classad::Expr::attribute("Rank", classad::Scope::My), offers, context);
  for (const classad::Expr& term : tests.preemptionTerms) shared_.emplace_back(term, offers, context);
}

void Judge::setRequest(const Request& request, bool rankOnly) {
  request_ = request;
  rankOnly_ = rankOnly;
  for (SharedExpression& expression : shared_) expression.setJob(request.ad);
  jobTerms_.setJob(request.ad);
}

void Judge::forget(std::size_t offer) {
  for (SharedExpression& expression : shared_) expression.forget(offer);
  jobTerms_.forget(offer);
}

void Judge::reopen(std::int64_t now) {
  context_.now = now;
  families_.clear();
  for (SharedExpression& expression : shared_) expression.reopen(now);
  jobTerms_.reopen(now);
}

// The tests of a claim come first here. They read little, so their results are mostly known.
OfferSet Judge::prospects() {
  const Openings& openings = offers_.openings();
  OfferSet found = openings.byRank;
  shared_[kRankPrefers].dropRefusals(found);
  if (!rankOnly_) {
    found.add(openings.idle);
    found.add(priorityProspects());
  }
  if (jobTerms_.areShared()) {
    jobTerms_.dropRefusals(found);
  } else {
    shared_[kJobAccepts].dropRefusals(found);
  }
  shared_[kSlotAccepts].dropRefusals(found);
  found.add(openings.irregular);
  return found;
}

OfferSet Judge::priorityProspects() {
  OfferSet found = offers_.openings().byPriority;
  // What reads nothing of a job is settled once for all of them.
  for (const bool readsJob : {false, true}) {
    for (std::size_t term = kFirstPreemptionTerm; term < shared_.size(); ++term) {
      if (shared_[term].hasReadJob() == readsJob) shared_[term].dropRefusals(found);
    }
  }
  if (shared_.size() == kFirstPreemptionTerm) shared_[kPreemptionRequirements].dropRefusals(found);
  return found;
}

bool Judge::anyStopsAtShare() {
  const auto stopsAtShare = [this](std::size_t offer) { return test(offer).stop == Stop::Share; };
  return rankOnly_ && (offers_.openings().idle.any(stopsAtShare) || priorityProspects().any(stopsAtShare));
}

TestResult Judge::jobAccepts(std::size_t offer) {
  const TestResult byTerms = jobTerms_.areShared() ? jobTerms_.test(offer) : TestResult::Unknown;
  return byTerms == TestResult::Unknown ? ask(kJobAccepts, offer) : byTerms;
}

bool Judge::failsPreemptionTerm(std::size_t offer) {
  return std::any_of(shared_.begin() + kFirstPreemptionTerm, shared_.end(),
                     [offer](SharedExpression& term) { return term.at(offer).answer() == TestResult::No; });
}

Judgement Judge::test(std::size_t offer, SlotVerdict* verdict) {
  const Offer& slot = offers_[offer];
  Judgement judgement{.offer = offer};
  if (verdict != nullptr) {
    verdict->name = slot.name;
    verdict->slot = currentAds_[offer];
    verdict->job = request_.ad;
  }

  if (slot.barred == Stop::SlotConstraint || slot.barred == Stop::RolledUp ||
      slot.barred == Stop::OtherSchedd)
    return {.offer = offer, .stop = slot.barred};
  if (slot.onlySchedd && !request_.schedd.empty() && *slot.onlySchedd != request_.schedd)
    return {.offer = offer, .stop = Stop::OtherSchedd};

  if (slot.hasConsumptionPolicy) {
    testConsumption(slot.ad, judgement, verdict);
  } else if (passes(jobAccepts(offer), Stop::JobRequirements, judgement)) {
    passes(ask(kSlotAccepts, offer), Stop::SlotRequirements, judgement);
  }
  if (isRuledOut(judgement) && slot.mayMerge && slot.barred == Stop::None) tryMerge(judgement, verdict);
  if (isRuledOut(judgement)) return judgement;

  if (!passes(slot.barred == Stop::None, slot.barred, judgement)) return judgement;
  if (slot.doubt != Stop::None) passes(TestResult::Unknown, slot.doubt, judgement);
  if (!judgement.merge && slot.claimed != TestResult::No) testPreemption(judgement);

  if (rankOnly_ && !isRuledOut(judgement))
    passes(judgement.kind == MatchKind::RankPreemption, Stop::Share, judgement);
  return judgement;
}

void Judge::testConsumption(const classad::Ad& slot, Judgement& judgement, SlotVerdict* verdict) const {
  const Consumption consumption(slot, request_.ad, context_);
  if (consumption.isUnknown()) {
    passes(TestResult::Unknown, Stop::Consumption, judgement);
  } else if (passes(consumption.fits(), Stop::Consumption, judgement)) {
    const classad::Ad job = consumption.roundedJob();
    testRequirementsOn(slot, job, judgement);
    if (verdict != nullptr && judgement.stop != Stop::None) verdict->job = job;
  }
}

void Judge::testRequirementsOn(const classad::Ad& slot, const classad::Ad& job, Judgement& judgement) const {
  if (passes(shared_[kJobAccepts].on(slot, job).answer(), Stop::JobRequirements, judgement)) {
    passes(shared_[kSlotAccepts].on(slot, job).answer(), Stop::SlotRequirements, judgement);
  }
}

void Judge::testPreemption(Judgement& judgement) {
  const std::size_t offer = judgement.offer;
  if (offers_[offer].claimed == TestResult::Unknown) {
    judgement.kind = MatchKind::RankPreemption;
    passes(TestResult::Unknown, Stop::Rival, judgement);
    return;
  }
  if (const TestResult prefers = ask(kRankPrefers, offer); prefers != TestResult::No) {
    judgement.kind = MatchKind::RankPreemption;
    passes(prefers, Stop::LowerRank, judgement);
    return;
  }
  judgement.kind = MatchKind::PriorityPreemption;
  if (passes(ask(kRival, offer), Stop::Rival, judgement) &&
      passes(failsPreemptionTerm(offer) ? TestResult::No : ask(kPreemptionRequirements, offer),
             Stop::PreemptionRequirements, judgement)) {
    passes(ask(kRankAllows, offer), Stop::LowerRank, judgement);
  }
}

double Judge::keyValue(Key key, Reading reading) const {
  const NamedKey& named = tests_.keys[key];
  if (reading.kind != ReadingKind::Number) return named.fallback;
  if (!named.singlePrecision) return reading.number;
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(reading.number, -kLargest, kLargest));
}

void Judge::addKeys(Judgement& judgement) {
  // Before 8.7.9 a merge was ranked as if nothing had been put back and nobody had to go.
  const bool rankedAsIdle = judgement.merge && policy_.comparesPriorities();
  const MatchKind kind = rankedAsIdle ? MatchKind::Idle : judgement.kind;
  judgement.keys = {};
  judgement.order = offers_[judgement.offer].order;
  judgement.keys.values[kKind] = static_cast<int>(kind);
  for (const Key key : {kPreJobRank, kJobRank, kPostJobRank, kPreemptionRank}) {
    if (key == kPreemptionRank && kind == MatchKind::Idle) break;
    const Reading reading = judgement.merge && !rankedAsIdle
                                ? shared_[key].on(judgement.merge->ad, request_.ad)
                                : shared_[key].at(judgement.offer);
    judgement.keys.values[key] = keyValue(key, reading);
    judgement.keys.unknown[key] = reading.kind == ReadingKind::Unknown;
  }
}

classad::Ad Judge::slotOf(const Judgement& judgement) const {
  return judgement.merge ? judgement.merge->ad : currentAds_[judgement.offer];
}

double Judge::costOf(const Judgement& judgement) const {
  const Offer& slot = offers_[judgement.offer];
  if (slot.hasConsumptionPolicy) return Consumption(slotOf(judgement), request_.ad, context_).cost();
  return judgement.merge && !policy_.comparesPriorities() ? offers_.weightOf(judgement.merge->ad)
                                                          : slot.weight;
}

bool Judge::stillFits(const classad::Ad& slot) const {
  Judgement judgement;
  testConsumption(slot, judgement, nullptr);
  return judgement.stop == Stop::None;
}

bool Judge::fitsWhenEmpty(std::size_t offer) const {
  Judgement judgement;
  testRequirementsOn(emptied(offers_[offer].ad), request_.ad, judgement);
  return judgement.stop == Stop::None;
}

bool Judge::stillMeetsPreemptionRequirements(const Judgement& judgement) const {
  return judgement.kind != MatchKind::PriorityPreemption ||
         shared_[kPreemptionRequirements].on(slotOf(judgement), request_.ad).answer() == TestResult::Yes;
}

bool Judge::keepsPreemptionRank(const Judgement& judgement) const {
  return judgement.kind == MatchKind::Idle ||
         keyValue(kPreemptionRank, shared_[kPreemptionRank].on(slotOf(judgement), request_.ad)) ==
             judgement.keys.values[kPreemptionRank];
}

}  // namespace condor_policy::negotiator
