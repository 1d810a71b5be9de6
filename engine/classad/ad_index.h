#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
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
  AdIndex(const ValueStore& store, std::size_t bytes)
      : store_(store), extents_(bytes), copies_(store.file().text(), bytes) {}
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
    const Handle handle = sameBytes(value, last_->stored.first) ? Handle::likeFirst(value.size())
                                                                : copies_.keep(value, last_->run);
    *roomFor(1) = {last_, {offsetOf(value.data()), handle}, line.empty() ? 0 : offsetOf(&line.back()) + 2};
    ++count_;
  }
  // Adds the lines at the start of the text that are just as in the ad before, and gives their size.
  [[gnu::always_inline]] std::size_t takeRepeatedLines(std::string_view text) {
    if (!inAd() || last_->position >= model_.size()) return 0;
    const Member* line = &model_[last_->position];
    const std::uint32_t begin = line->end;
    const std::size_t end = begin + roughCommonStart(text, {modelText_.begin() + begin, modelText_.end()});
    const std::uint32_t shift = offsetOf(text.data()) - begin;
    Member* added = roomFor(model_.size());
    for (const Member* const last = &model_.back(); line != last && line[1].end <= end; ++added) {
      ++line;
      *added = {line->spelling, {line->extent.offset + shift, line->extent.handle}, line->end + shift};
    }
    count_ = static_cast<std::size_t>(added - members_.data());
    last_ = added[-1].spelling;
    return line->end - begin;
  }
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
    // Among the members of the last ad that had it.
    std::size_t position = SIZE_MAX;
    ShortValues::Run run;
  };
  struct Member {
    Spelling* spelling;
    Extent extent;
    // Of its line.
    std::uint32_t end;
  };

  std::uint32_t offsetOf(const char* place) const { return static_cast<std::uint32_t>(place - adStart_); }
  [[gnu::always_inline]] Member* roomFor(std::size_t more) {
    if (count_ + more > room_) makeRoom(more);
    return members_.data() + count_;
  }
  void makeRoom(std::size_t more);
  const Shape& shapeOf(std::span<const Member> members);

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
  // The first count_ are the ad's. This is the innermost loop, where push_back costs as much as all the rest.
  std::vector<Member> members_;
  std::size_t room_ = 0;
  std::size_t count_ = 0;
  bool hasGap_ = false;
  // The ad before, unless it had a gap.
  std::vector<Member> model_;
  std::string_view modelText_;

  std::vector<Diagnostic> warnings_;
  std::size_t warningCount_ = 0;
  std::size_t passedOverCount_ = 0;
  std::optional<Diagnostic> refusal_;
};

}  // namespace condor_policy::classad
