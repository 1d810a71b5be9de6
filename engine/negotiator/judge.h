#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/negotiator/choice.h"
#include "engine/negotiator/job_terms.h"
#include "engine/negotiator/offers.h"
#include "engine/negotiator/shared_expression.h"

namespace condor_policy::negotiator {

// A job as the negotiator sees it.
struct Request {
  classad::Ad ad;
  AccountId account = 0;
  std::string schedd;
};

// A partitionable slot with some of its dynamic slots put back.
struct Merge {
  classad::Ad ad;
  // Positions in the parent's Child lists, and names.
  std::vector<std::size_t> children;
  std::vector<std::string> victims;
  bool victimsTie = false;
};

// A verdict without the ads, as the negotiator keeps it for each candidate.
struct Judgement {
  std::size_t offer = 0;
  Stop stop = Stop::None;
  bool cannotTell = false;
  MatchKind kind = MatchKind::Idle;
  SortKeys keys;
  std::uint64_t order = 0;
  std::shared_ptr<const Merge> merge;
};

inline bool outranks(const Judgement& a, const Judgement& b) { return a.keys.values > b.keys.values; }

inline bool comesBefore(const Judgement& a, const Judgement& b) {
  const std::partial_ordering order = a.keys.values <=> b.keys.values;
  return std::is_neq(order) ? std::is_gt(order) : a.order < b.order;
}

// Applies the per-slot tests to one request at a time. It changes no offer.
class Judge {
 public:
  Judge(const Policy& policy, const SlotTests& tests, const Offers& offers, const classad::Context& context);

  // With `rankOnly`, any match but a rank preemption stops at Share.
  void setRequest(const Request& request, bool rankOnly);
  const Request& request() const { return request_; }

  // Far fewer offers than there are, and among them all that test() does not rule out.
  OfferSet prospects();
  // Whether an offer that is no prospect is one but for `rankOnly`.
  bool anyStopsAtShare();
  // Every test up to the submitter's share. If `verdict` is given, its ads and children are filled in.
  Judgement test(std::size_t offer, SlotVerdict* verdict = nullptr);
  void addKeys(Judgement& judgement);
  // The slot weight that the match would add to its submitter's usage.
  double costOf(const Judgement& judgement) const;
  classad::Ad slotOf(const Judgement& judgement) const;
  // Whether what a consumption policy has left of a slot matches.
  bool stillFits(const classad::Ad& slot) const;
  // Whether it would match a partitionable slot with nothing carved from it.
  bool fitsWhenEmpty(std::size_t offer) const;

  // What a cached candidate is checked with, under PREEMPTION_REQUIREMENTS_STABLE and PREEMPTION_RANK_STABLE.
  bool stillMeetsPreemptionRequirements(const Judgement& judgement) const;
  bool keepsPreemptionRank(const Judgement& judgement) const;

  // The dynamic slots of a merge cannot be offered again in this cycle.
  void spendChildren(const Judgement& judgement);
  // After the offer's ad has changed.
  void forget(std::size_t offer);
  // For another cycle.
  void reopen(std::int64_t now);

 private:
  enum SharedTest : std::uint8_t {
    kJobAccepts = kKeyCount,
    kSlotAccepts,
    kRankPrefers,
    kRival,
    kPreemptionRequirements,
    kRankAllows,
    kSlotRank,
    kFirstPreemptionTerm
  };
  // One of a partitionable slot's dynamic slots, from the parent's Child lists.
  struct Child {
    std::size_t position = 0;
    std::string name;
    double rank = 0;
    bool rankUnknown = false;
    bool retiring = false;
    bool spent = false;
    std::vector<double> resources;
  };
  struct SlotFamily {
    std::vector<std::string> resources;
    // By rising rank.
    std::vector<Child> children;
  };

  TestResult ask(SharedTest test, std::size_t offer) { return shared_[test].at(offer).answer(); }
  OfferSet priorityProspects();
  TestResult jobAccepts(std::size_t offer);
  bool failsPreemptionTerm(std::size_t offer);
  void testConsumption(const classad::Ad& slot, Judgement& judgement, SlotVerdict* verdict) const;
  void testRequirementsOn(const classad::Ad& slot, const classad::Ad& job, Judgement& judgement) const;
  void testPreemption(Judgement& judgement);
  double keyValue(Key key, Reading reading) const;

  // In merge.cpp.
  void tryMerge(Judgement& judgement, SlotVerdict* verdict);
  SlotFamily& familyOf(std::size_t offer);
  ChildFate fateOf(const Child& child, std::size_t parent, Reading newRank);
  ChildFate fateByPriority(const Child& child, std::size_t parent);

  const Policy& policy_;
  const SlotTests& tests_;
  const Offers& offers_;
  CurrentAds currentAds_;
  classad::Context context_;
  // The sort keys, then each SharedTest, then the terms of PREEMPTION_REQUIREMENTS if it has several. A term
  // reads less than the whole, so more slots and jobs share its result.
  std::vector<SharedExpression> shared_;
  JobTerms jobTerms_;
  std::unordered_map<std::size_t, SlotFamily> families_;
  Request request_;
  bool rankOnly_ = false;
};

// Notes the answer to a test. True if the slot is still in the running, as it is after an Unknown.
inline bool passes(TestResult answer, Stop stop, Judgement& judgement) {
  if (answer == TestResult::No || (answer == TestResult::Unknown && !judgement.cannotTell)) {
    judgement.stop = stop;
    judgement.cannotTell = answer == TestResult::Unknown;
  }
  return answer != TestResult::No;
}

inline bool passes(bool holds, Stop stop, Judgement& judgement) {
  return passes(holds ? TestResult::Yes : TestResult::No, stop, judgement);
}

inline bool isRuledOut(const Judgement& judgement) {
  return judgement.stop != Stop::None && !judgement.cannotTell;
}

}  // namespace condor_policy::negotiator
