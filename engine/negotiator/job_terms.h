#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/negotiator/shared_expression.h"

namespace condor_policy::negotiator {

// Tests a job's Requirements term by term. Hardly two clusters have the same Requirements, but most of their
// terms are the same, and each of those reads little of a slot.
class JobTerms {
 public:
  JobTerms(const Offers& offers, const classad::Context& context)
      : offers_(offers), currentAds_(offers), context_(context) {}

  // These three are as in SharedExpression.
  void setJob(const classad::Ad& job);
  void forget(std::size_t offer);
  void reopen(std::int64_t now);

  // Whether the job has a term in common with an earlier one. Only then may the others be called.
  bool areShared() const { return !shared_.empty(); }
  // Unknown if a term is, although the whole may then still be false.
  TestResult test(std::size_t offer);
  void dropRefusals(OfferSet& offers);

 private:
  struct KnownTerm {
    classad::Expr expr;
    // In how many Requirements it has been seen.
    std::size_t uses = 0;
    SharedExpression* results = nullptr;
  };
  struct SplitRequirements {
    // Holding it keeps its identity from being reused.
    classad::Expr whole;
    std::vector<KnownTerm*> terms;
  };

  const std::vector<KnownTerm*>& termsOf(const classad::Expr& requirements);
  TestResult testUnshared(std::size_t offer) const;

  const Offers& offers_;
  CurrentAds currentAds_;
  classad::Context context_;
  std::unordered_map<std::string, KnownTerm> byText_;
  std::unordered_map<const void*, SplitRequirements> byIdentity_;
  std::deque<SharedExpression> results_;

  // The present job and its terms.
  classad::Ad job_;
  std::vector<SharedExpression*> shared_;
  std::vector<classad::Expr> unshared_;
};

}  // namespace condor_policy::negotiator
