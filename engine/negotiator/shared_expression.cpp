#include "engine/negotiator/shared_expression.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace condor_policy::negotiator {
namespace {

// Past this many, a fingerprint costs more than it saves. Each GPU, for one, has an attribute of its own.
constexpr std::size_t kMostNamesRead = 96;
// If no two of so many offers agree, as when a run time is read, the rest are not compared.
constexpr std::size_t kKindsTried = 512;
constexpr std::size_t kLookUpsThatRepayOne = 5;
// The results that one expression keeps, at 16 bytes each.
constexpr std::size_t kMostResults = 2'000'000;
// What a kind of job takes besides, in the same unit.
constexpr std::size_t kCellsForARow = 200;

}  // namespace

Reading Reading::of(const classad::Value& value) {
  if (value.isUnknown()) return {ReadingKind::Unknown};
  const double number = value.toNumber().value_or(NAN);
  return std::isnan(number) ? Reading{ReadingKind::Other} : Reading{ReadingKind::Number, number};
}

SharedExpression::SharedExpression(classad::Expr expr, const Offers& offers, const classad::Context& context)
    : expr_(std::move(expr)),
      offers_(offers),
      currentAds_(offers),
      context_(context),
      kindOfOffer_(offers.size(), kUnsorted) {}

void SharedExpression::setJob(const classad::Ad& job) {
  job_ = job;
  ++jobsSeen_;
  learnt_.clear();
  row_ = nullptr;
  const std::uint64_t revision = offers_.accountant().revision();
  if (cells_ > kMostResults || (readsUsage_ && revision != usageRevision_)) dropResults();
  usageRevision_ = revision;
}

void SharedExpression::forget(std::size_t offer) {
  if (offer >= kindOfOffer_.size()) kindOfOffer_.resize(offer + 1, kUnsorted);
  // Nothing is known of an offer that has no kind.
  if (std::exchange(kindOfOffer_[offer], kUnsorted) != kUnsorted && !rows_.empty()) changes_.push_back(offer);
}

void SharedExpression::reopen(std::int64_t now) {
  context_.now = now;
  // Most kinds are by then those of ads that are gone.
  const std::size_t plenty = 4 * kindOfOffer_.size() + kKindsTried;
  if (kindCount_ > plenty) {
    dropKinds();
  } else if (readsClock_ || readsHolder_ || changes_.size() > plenty) {
    dropResults();
  }
}

void SharedExpression::dropRefusals(OfferSet& offers) {
  if (offers.empty()) return;
  JobResults& known = rowOfJob();
  for (; known.changesSeen < changes_.size(); ++known.changesSeen) {
    known.settled.put(changes_[known.changesSeen], false);
    known.refusing.put(changes_[known.changesSeen], false);
  }
  offers.remove(known.refusing);
  unsettled_ = offers;
  unsettled_.remove(known.settled);
  unsettled_.forEach([&](std::size_t offer) {
    const bool refuses = at(offer).answer() == TestResult::No;
    if (refuses) offers.put(offer, false);
    // The evaluation may have dropped the rows, and its result may be one that cannot be shared.
    if (knownAt(offer).kind == ReadingKind::NotYet) return;
    row_->settled.put(offer, true);
    row_->refusing.put(offer, refuses);
  });
}

Reading SharedExpression::on(const classad::Ad& slot, const classad::Ad& job) const {
  return Reading::of(classad::evaluate(expr_, slot, &job, context_));
}

Reading SharedExpression::lookUpOrEvaluate(std::size_t offer) {
  // Only another job could use the result, and there may be none.
  if (jobsSeen_ <= 1 && isSeldomShared()) return on(currentAds_[offer], job_);
  ++lookUps_;
  if (const Reading known = cellOf(offer); known.kind != ReadingKind::NotYet) return known;

  ++evaluations_;
  classad::Reads reads;
  classad::Context recording = context_;
  recording.reads = &reads;
  // Laying the holder's figures over a slot's ad costs more than most evaluations, and seldom are both read.
  const bool hasHolder = offers_[offer].holder.has_value();
  const auto sourcesRead = [this] { return std::array{readsHolder_, readsSlotItself_, readsUsage_}; };
  const auto sources = sourcesRead();
  const classad::Ad slot = !hasHolder || !readsHolder_ ? offers_[offer].ad
                           : readsSlotItself_          ? currentAds_[offer]
                                                       : currentAds_.holderOf(offer, readsUsage_);
  const Reading reading = Reading::of(classad::evaluate(expr_, slot, &job_, recording));
  const bool canShare = learn(reads);
  // With no quotas the accountant says nothing of groups, and the slot's own RemoteGroup stands.
  const auto isLacking = [](const classad::AttributeRead& read) {
    return read.side == classad::Side::My && !read.present && Offers::describesHolder(read.name);
  };
  if (hasHolder && sources.front() && std::ranges::any_of(reads.attributes, isLacking))
    readsSlotItself_ = true;
  if (hasHolder && readsHolder_ && sourcesRead() != sources) return lookUpOrEvaluate(offer);
  if (canShare) cellOf(offer) = reading;
  return reading;
}

SharedExpression::JobResults& SharedExpression::rowOfJob() {
  if (row_ != nullptr) return *row_;
  bytes_.clear();
  for (const ReadName& read : jobNames_) fingerprints_.append(job_, read.name(), bytes_);
  const auto [entry, isNew] = rows_.try_emplace(bytes_);
  row_ = &entry->second;
  if (isNew) {
    row_->changesSeen = changes_.size();
    cells_ += kCellsForARow;
  }
  return *row_;
}

Reading& SharedExpression::cellOf(std::size_t offer) {
  std::vector<Reading>& cells = rowOfJob().byKind;
  std::uint32_t& kind = kindOfOffer_[offer];
  if (kind == kUnsorted) kind = findKind(offer);
  if (kind >= cells.size()) {
    cells_ += kindCount_ - cells.size();
    cells.resize(kindCount_);
  }
  return cells[kind];
}

// A result that is to be shared costs several times as much as one that is not.
bool SharedExpression::isSeldomShared() const {
  return evaluations_ >= kKindsTried && evaluations_ * kLookUpsThatRepayOne > lookUps_;
}

bool SharedExpression::offersAllDiffer() const { return kindCount_ >= kKindsTried && !anyKindRepeats_; }

std::uint32_t SharedExpression::findKind(std::size_t offer) {
  if (offersAllDiffer()) return kindCount_++;
  bytes_.clear();
  for (const ReadName& read : slotNames_) fingerprints_.append(offers_[offer].ad, read.name(), bytes_);
  if (readsHolder_) appendBytes(offers_[offer].holder.value_or(SIZE_MAX), bytes_);
  // Neighbours are mostly alike.
  const bool isAsLast = lastKind_ < offerKinds_.size() && offerKinds_[lastKind_] == bytes_;
  const auto [kind, isNew] = isAsLast ? TextNumbers::Added{lastKind_, false} : offerKinds_.add(bytes_);
  lastKind_ = kind;
  kindCount_ += isNew ? 1 : 0;
  anyKindRepeats_ |= !isNew;
  return static_cast<std::uint32_t>(kind);
}

bool SharedExpression::learn(const classad::Reads& reads) {
  readsClock_ |= reads.clock;
  const auto isSame = [](const classad::AttributeRead& a, const classad::AttributeRead& b) {
    return a.side == b.side && a.present == b.present && a.name == b.name;
  };
  if (!reads.wholeAd && std::ranges::equal(reads.attributes, learnt_, isSame)) return true;
  const auto isOfHolder = [](const classad::AttributeRead& read) {
    return read.side == classad::Side::My && Offers::describesHolder(read.name);
  };
  if (!readsHolder_ && (reads.wholeAd || std::ranges::any_of(reads.attributes, isOfHolder))) {
    readsHolder_ = true;
    dropKinds();
  }
  // What the negotiator adds to a job is looked for in the slot first, and is not there.
  readsSlotItself_ = readsSlotItself_ || reads.wholeAd ||
                     std::ranges::any_of(reads.attributes, [this](const classad::AttributeRead& read) {
                       return read.side == classad::Side::My && !Offers::describesHolder(read.name) &&
                              (read.present || !read.name.starts_with("Submitt") || !job_.has(read.name));
                     });
  readsUsage_ = readsUsage_ || std::ranges::any_of(reads.attributes, [](const classad::AttributeRead& read) {
                  return read.side == classad::Side::My && Offers::describesUsage(read.name);
                });
  if (reads.wholeAd) return false;
  for (const classad::AttributeRead& read : reads.attributes) {
    const classad::Name name = read.name;
    const bool ofSlot = read.side == classad::Side::My;
    std::vector<ReadName>& names = ofSlot ? slotNames_ : jobNames_;
    if (hasItem(names, name, &ReadName::name)) continue;
    if (names.size() == kMostNamesRead) return false;

    names.push_back({read.name, name.hash()});
    if (ofSlot) {
      dropKinds();
    } else {
      dropResults();
    }
  }
  learnt_ = reads.attributes;
  return true;
}

void SharedExpression::dropResults() {
  rows_.clear();
  row_ = nullptr;
  cells_ = 0;
  changes_.clear();
}

void SharedExpression::dropKinds() {
  dropResults();
  if (kindCount_ == 0) return;
  std::ranges::fill(kindOfOffer_, kUnsorted);
  offerKinds_ = TextNumbers();
  kindCount_ = 0;
  anyKindRepeats_ = false;
}

}  // namespace condor_policy::negotiator
