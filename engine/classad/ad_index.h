#pragma once

#include <cstddef>
#include <deque>
#include <memory_resource>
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
  // The value of the name last taken. A format of lines gives the line too, without its end.
  [[gnu::always_inline]] void addValue(std::string_view value, std::string_view line = {}) {
    if (last_->stored.first.data() == nullptr) last_->stored.first = value;
    const Handle handle = handleOf(value, *last_);
    const std::uint32_t begin = offsetOf(value.data());
    const std::uint32_t end = begin + handle.size();
    const std::uint32_t lineEnd = line.empty() ? end : offsetOf(&line.back()) + 2;
    draft_.makeRoom(1);
    draft_.lines[draft_.size] = {last_, lineEnd, lineEnd - end};
    draft_.values[draft_.size] = {begin - draft_.endOfLastValue(), handle};
    ++draft_.size;
  }
  // Adds the lines at the start of the text that differ from those of the ad before in no more than their
  // values, and gives their size.
  std::size_t takeFamiliarLines(std::string_view text);
  // The ad has a line that is no attribute.
  void noteGap() { hasGap_ = true; }

  bool inAd() const { return adStart_ != nullptr; }
  void beginAd(const char* start) {
    adStart_ = start;
    hasGap_ = false;
  }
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
    // In the last ad that had it.
    std::size_t position = SIZE_MAX;
    ValueCopies::CopyRun run;
    // Ads of one family have differed on it.
    bool varies = false;
  };
  struct DraftLine {
    Spelling* spelling;
    // From the start of the ad, and from the end of the value.
    std::uint32_t end;
    std::uint32_t tail;
  };
  // It keeps its own size, since push_back would cost as much as all the rest of the innermost loop.
  struct AdDraft {
    std::vector<DraftLine> lines;
    std::vector<Placed> values;
    std::size_t size = 0;

    [[gnu::always_inline]] void makeRoom(std::size_t more) {
      if (size + more > lines.size()) grow(more);
    }
    void grow(std::size_t more);
    std::uint32_t endOfLastValue() const {
      return size == 0 ? 0 : lines[size - 1].end - lines[size - 1].tail;
    }
  };
  // The ads that have the same names in the same order.
  struct AdFamily {
    Shape shape;
    ValueTable values;
  };

  std::uint32_t offsetOf(const char* place) const { return static_cast<std::uint32_t>(place - adStart_); }
  [[gnu::always_inline]] Handle handleOf(std::string_view value, Spelling& name) {
    return sameBytes(value, name.stored.first) ? Handle::likeFirst(value.size())
                                               : copies_.keep(value, name.run);
  }
  AdFamily& familyOfDraft();
  NameGrid& gridWithRoomFor(std::size_t names);

  const ValueStore& store_;
  TextNumbers spellingNumbers_;
  std::deque<Spelling> spellings_;
  std::deque<NameGrid> grids_;
  std::pmr::monotonic_buffer_resource memory_;
  std::deque<AdFamily> families_;
  // By the bytes of a shape's list of names.
  std::unordered_map<std::string_view, AdFamily*> familiesByNames_;
  ValueCopies copies_;
  std::deque<StoredAd> ads_;

  Spelling beforeFirst_;
  Spelling* last_ = &beforeFirst_;
  const char* adStart_ = nullptr;
  AdDraft draft_;
  bool hasGap_ = false;
  // The ad before, unless it had a gap.
  AdDraft model_;
  std::string_view modelText_;
  AdFamily* modelFamily_ = nullptr;

  std::vector<Diagnostic> warnings_;
  std::size_t warningCount_ = 0;
  std::size_t passedOverCount_ = 0;
  std::optional<Diagnostic> refusal_;
};

}  // namespace condor_policy::classad
