#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/offers.h"
#include "engine/negotiator/references.h"
#include "engine/source/text_numbers.h"

namespace condor_policy::negotiator {

enum class ReadingKind : std::uint8_t { NotYet, Number, Other, Unknown };

// As much of a value as a test or a sort key needs.
struct Reading {
  ReadingKind kind = ReadingKind::NotYet;
  double number = 0;

  static Reading of(const classad::Value& value);
  TestResult answer() const {
    if (kind == ReadingKind::Unknown) return TestResult::Unknown;
    return kind == ReadingKind::Number && number != 0 ? TestResult::Yes : TestResult::No;
  }
};

// An expression that is wanted for many pairs of an offer and a job, and evaluated once for all pairs that
// agree on every attribute that it reads. It learns which those are from the evaluator, and starts afresh
// when it meets a new one.
class SharedExpression {
 public:
  SharedExpression(classad::Expr expr, const Offers& offers, const classad::Context& context);

  // For the calls that follow. It must be called again after the accountant has been charged.
  void setJob(const classad::Ad& job);
  // After the offer's ad has changed, or it is new.
  void forget(std::size_t offer);
  // For another cycle.
  void reopen(std::int64_t now);

  bool hasReadJob() const { return !jobNames_.empty(); }

  Reading at(std::size_t offer) {
    const Reading known = knownAt(offer);
    return known.kind != ReadingKind::NotYet ? known : lookUpOrEvaluate(offer);
  }
  // For a test: takes out the offers of which it is not true, and leaves those of which it is Unknown.
  void dropRefusals(OfferSet& offers);
  // For ads that are not an offer's, with nothing shared.
  Reading on(const classad::Ad& slot, const classad::Ad& job) const;

 private:
  static constexpr std::uint32_t kUnsorted = UINT32_MAX;
  // The results for one kind of job.
  struct JobResults {
    std::vector<Reading> byKind;
    // What dropRefusals() has found, and how many of `changes_` that allows for.
    OfferSet settled;
    OfferSet refusing;
    std::size_t changesSeen = 0;
  };
  struct ReadName {
    std::string text;
    std::uint32_t hash = 0;

    classad::Name name() const { return {text, hash}; }
  };

  Reading knownAt(std::size_t offer) const {
    const std::uint32_t kind = kindOfOffer_[offer];
    return row_ != nullptr && kind < row_->byKind.size() ? row_->byKind[kind] : Reading();
  }
  Reading lookUpOrEvaluate(std::size_t offer);
  JobResults& rowOfJob();
  Reading& cellOf(std::size_t offer);
  std::uint32_t findKind(std::size_t offer);
  bool isSeldomShared() const;
  bool offersAllDiffer() const;
  // False if the result cannot be shared.
  bool learn(const classad::Reads& reads);
  void dropResults();
  void dropKinds();

  classad::Expr expr_;
  const Offers& offers_;
  CurrentAds currentAds_;
  classad::Context context_;
  classad::Ad job_;
  std::size_t jobsSeen_ = 0;
  // The results that were sought by kind of offer, and those that were not found.
  std::size_t lookUps_ = 0;
  std::size_t evaluations_ = 0;

  std::vector<ReadName> slotNames_;
  std::vector<ReadName> jobNames_;
  // The last reads for this job that were learnt in full.
  std::vector<classad::AttributeRead> learnt_;
  bool readsHolder_ = false;
  bool readsSlotItself_ = false;
  bool readsUsage_ = false;
  bool readsClock_ = false;
  std::uint64_t usageRevision_ = 0;

  Fingerprints fingerprints_;
  std::string bytes_;
  std::vector<std::uint32_t> kindOfOffer_;
  TextNumbers offerKinds_;
  std::size_t lastKind_ = 0;
  std::uint32_t kindCount_ = 0;
  bool anyKindRepeats_ = false;
  std::unordered_map<std::string, JobResults> rows_;
  JobResults* row_ = nullptr;
  // The offers that have changed since there were no rows.
  std::vector<std::size_t> changes_;
  OfferSet unsettled_;
  std::size_t cells_ = 0;
};

}  // namespace condor_policy::negotiator
