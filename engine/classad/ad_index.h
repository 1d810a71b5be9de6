#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/classad/stored_ad.h"

namespace condor_policy::classad {

inline constexpr std::size_t kMaxAdWarnings = 10;

// The ads of one stretch of a file, as a format's scanner reports them. All views are into the file.
class AdIndex {
 public:
  AdIndex(const ValueStore& store, std::size_t bytes) : store_(store), copies_(store.file().text(), bytes) {}
  AdIndex(const AdIndex&) = delete;

  // Ads mostly list the same names in the same order and spacing. So if the text starts as the attribute that
  // came next last time did, up to its value, this takes that name and gives the value's offset; else 0.
  [[gnu::always_inline]] std::size_t takeExpectedName(std::string_view text) {
    Spelling* next = last_->next;
    if (next == nullptr || !startsWithBytes(text, next->lead)) return 0;
    last_ = next;
    return next->lead.size();
  }
  // `lead` is all from where takeExpectedName() looks to the value.
  void takeName(std::string_view name, std::string_view lead);
  // The value of the name last taken.
  [[gnu::always_inline]] void addValue(std::string_view value) {
    if (last_->stored.first.data() == nullptr) last_->stored.first = value;
    last_->handle = sameBytes(value, last_->stored.first) ? Handle::likeFirst(value.size())
                                                          : copies_.keep(value, last_->run);
    last_->record = {};
    addExtent(value.data());
  }
  // Notes all the text of the attribute last added, with its end, for takeRepeatedRecord().
  void noteRecord(std::string_view record) {
    last_->record = record;
    last_->valueOffset = adStart_ + values_.back().offset - record.data();
  }
  // If the text starts with the very record that came next last time, this adds it and gives its size; else
  // 0.
  [[gnu::always_inline]] std::size_t takeRepeatedRecord(std::string_view text) {
    Spelling* next = last_->next;
    if (next == nullptr || next->record.empty() || !inAd() || !startsWithBytes(text, next->record)) return 0;
    last_ = next;
    addExtent(text.data() + next->valueOffset);
    return next->record.size();
  }

  bool inAd() const { return adStart_ != nullptr; }
  void beginAd(const char* start) { adStart_ = start; }
  void endAd(const char* end);

  // Text that is neither an ad nor what the tools print around one.
  void passOver(std::string_view text, std::string_view why);
  void warn(std::string_view place, std::string message);
  // The scanner must stop after this.
  void refuse(std::string_view place, std::string message);

  const std::deque<StoredAd>& ads() const { return ads_; }
  // The first few, and how many there were.
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  std::size_t warningCount() const { return warningCount_; }
  std::size_t passedOverCount() const { return passedOverCount_; }
  const std::optional<Diagnostic>& refusal() const { return refusal_; }

 private:
  struct Spelling {
    StoredName stored;
    std::string_view lead;
    Spelling* next = nullptr;
    // As it last appeared.
    std::string_view record;
    std::size_t valueOffset = 0;
    Handle handle;
    ShortValues::Run run;
  };

  [[gnu::always_inline]] void addExtent(const char* value) {
    names_.push_back(&last_->stored);
    values_.push_back({static_cast<std::uint32_t>(value - adStart_), last_->handle});
  }
  const Shape& currentShape();

  const ValueStore& store_;
  std::unordered_map<std::string_view, Spelling> spellings_;
  std::deque<Shape> shapes_;
  // By the bytes of a shape's list of names.
  std::unordered_map<std::string_view, const Shape*> shapesByNames_;
  ExtentTable extents_;
  ShortValues copies_;
  std::deque<StoredAd> ads_;

  Spelling beforeFirst_;
  Spelling* last_ = &beforeFirst_;
  const char* adStart_ = nullptr;
  std::vector<const StoredName*> names_;
  std::vector<Extent> values_;

  std::vector<Diagnostic> warnings_;
  std::size_t warningCount_ = 0;
  std::size_t passedOverCount_ = 0;
  std::optional<Diagnostic> refusal_;
};

}  // namespace condor_policy::classad
