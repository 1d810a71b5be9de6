#include "engine/negotiator/job_terms.h"

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"

namespace condor_policy::negotiator {
namespace {

constexpr std::size_t kMostTermsOfAJob = 32;
constexpr std::size_t kMostTermsWithResults = 512;
constexpr std::size_t kMostRequirementsKept = 20'000;

}  // namespace

const std::vector<JobTerms::KnownTerm*>& JobTerms::termsOf(const classad::Expr& requirements) {
  if (byIdentity_.size() == kMostRequirementsKept) {
    byIdentity_.clear();
    std::erase_if(byText_, [](const auto& entry) { return entry.second.results == nullptr; });
  }
  const auto [entry, isNew] =
      byIdentity_.try_emplace(requirements.identity(), SplitRequirements{requirements});
  std::vector<KnownTerm*>& known = entry->second.terms;
  if (!isNew || requirements.hasUnknown()) return known;
  const std::vector<classad::Expr> terms = classad::flatten(requirements, classad::Op::And);
  if (terms.size() > kMostTermsOfAJob) return known;
  for (const classad::Expr& expr : terms) {
    KnownTerm& term =
        byText_.try_emplace(classad::unparse(expr, classad::Style::New), KnownTerm{expr}).first->second;
    if (!addOnce(known, &term)) continue;
    if (++term.uses < 2 || term.results != nullptr || results_.size() == kMostTermsWithResults) continue;
    // A SharedExpression has the slot as MY, so the term goes into the job's ad.
    static const classad::Expr kTermHolds =
        classad::parseBuiltIn("(TARGET._RequirementsTerm && true) =?= true");
    term.results = &results_.emplace_back(kTermHolds, offers_, context_);
  }
  return known;
}

void JobTerms::setJob(const classad::Ad& job) {
  job_ = job;
  shared_.clear();
  unshared_.clear();
  const classad::Expr requirements = job.find("Requirements");
  if (!requirements) return;
  for (const KnownTerm* term : termsOf(requirements)) {
    if (term->results == nullptr) {
      unshared_.push_back(term->expr);
      continue;
    }
    term->results->setJob(job.with("_RequirementsTerm", term->expr));
    shared_.push_back(term->results);
  }
}

void JobTerms::forget(std::size_t offer) {
  for (SharedExpression& results : results_) results.forget(offer);
}

void JobTerms::reopen(std::int64_t now) {
  context_.now = now;
  for (SharedExpression& results : results_) results.reopen(now);
}

TestResult JobTerms::test(std::size_t offer) {
  for (SharedExpression* results : shared_) {
    if (const TestResult result = results->at(offer).answer(); result != TestResult::Yes) return result;
  }
  return testUnshared(offer);
}

TestResult JobTerms::testUnshared(std::size_t offer) const {
  if (unshared_.empty()) return TestResult::Yes;
  const classad::Ad slot = currentAds_[offer];
  for (const classad::Expr& term : unshared_) {
    const TestResult result = answerOf(classad::evaluate(term, job_, &slot, context_));
    if (result != TestResult::Yes) return result;
  }
  return TestResult::Yes;
}

void JobTerms::dropRefusals(OfferSet& offers) {
  for (SharedExpression* results : shared_) results->dropRefusals(offers);
  if (unshared_.empty()) return;
  OfferSet(offers).forEach(
      [&](std::size_t offer) { offers.put(offer, testUnshared(offer) != TestResult::No); });
}

}  // namespace condor_policy::negotiator
