#include "engine/negotiator/shared_expression.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace condor_policy::negotiator {
namespace {

// Past this many, a fingerprint costs more than it saves. Each GPU, for one, has an attribute of its own.
constexpr std::size_t kMostNamesRead = 96;
// If no two of so many offers agree, as when a run time is read, the rest are not compared.
constexpr std::size_t kKindsTried = 512;
// The results that one expression keeps, at 16 bytes each.
constexpr std::size_t kMostResults = 2'000'000;

}  // namespace

Reading Reading::of(const classad::Value& value) {
  if (value.isUnknown()) return {Kind::Unknown};
  const double number = value.toNumber().value_or(NAN);
  return std::isnan(number) ? Reading{Kind::Other} : Reading{Kind::Number, number};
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
  row_ = nullptr;
  const std::uint64_t revision = offers_.accountant().revision();
  if (cells_ > kMostResults || (readsUsage_ && revision != usageRevision_)) dropResults();
  usageRevision_ = revision;
}

Reading SharedExpression::on(const classad::Ad& slot, const classad::Ad& job) const {
  return Reading::of(classad::evaluate(expr_, slot, &job, context_));
}

Reading SharedExpression::lookUpOrEvaluate(std::size_t offer) {
  // Only another job could use the result, and there may be none.
  if (jobsSeen_ == 1 && offersAllDiffer()) return on(currentAds_[offer], job_);
  if (const Reading known = cellOf(offer); known.kind != Reading::Kind::NotYet) return known;

  classad::Reads reads;
  classad::Context recording = context_;
  recording.reads = &reads;
  const Reading reading = Reading::of(classad::evaluate(expr_, currentAds_[offer], &job_, recording));
  if (learn(reads)) cellOf(offer) = reading;
  return reading;
}

Reading& SharedExpression::cellOf(std::size_t offer) {
  if (row_ == nullptr) {
    bytes_.clear();
    for (const ReadName& read : jobNames_) fingerprints_.append(job_, read.name(), bytes_);
    row_ = &rows_[bytes_];
  }

  std::uint32_t& kind = kindOfOffer_[offer];
  if (kind == kUnsorted) kind = findKind(offer);
  if (kind >= row_->size()) {
    cells_ += kindCount_ - row_->size();
    row_->resize(kindCount_);
  }
  return (*row_)[kind];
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
  if (reads.wholeAd) return false;
  for (const classad::AttributeRead& read : reads.attributes) {
    const classad::Name name = read.name;
    const bool ofSlot = read.side == classad::Side::My;
    std::vector<ReadName>& names = ofSlot ? slotNames_ : jobNames_;
    if (std::any_of(names.begin(), names.end(), [&](const ReadName& known) { return known.name() == name; }))
      continue;
    if (names.size() == kMostNamesRead) return false;

    names.push_back({read.name, name.hash()});
    dropResults();
    if (!ofSlot) continue;
    readsHolder_ |= Offers::describesHolder(name);
    readsUsage_ |= Offers::describesUsage(name);
    if (kindCount_ > 0) std::fill(kindOfOffer_.begin(), kindOfOffer_.end(), kUnsorted);
    offerKinds_ = TextNumbers();
    kindCount_ = 0;
    anyKindRepeats_ = false;
  }
  return true;
}

void SharedExpression::dropResults() {
  rows_.clear();
  row_ = nullptr;
  cells_ = 0;
}

}  // namespace condor_policy::negotiator
