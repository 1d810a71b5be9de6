#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string_view>

#include "engine/source/text_numbers.h"

namespace condor_policy::classad {

struct ParsedValue;

// A value's size, and where its text is quickest to read.
class Handle {
 public:
  enum class Source : std::uint8_t {
    File,
    ShortCopy,
    LongCopy,
    First,  // the text equals StoredName::first
  };

  static constexpr std::size_t kLongest = (1U << 30) - 1;
  static constexpr std::size_t kLongestShortCopy = (1U << 6) - 1;
  static constexpr std::size_t kLongestLongCopy = (1U << 14) - 1;
  static constexpr std::size_t kCopyAlignment = 4;
  static constexpr std::size_t kShortCopiesReach = kCopyAlignment << 24;
  static constexpr std::size_t kMostLongCopies = 1U << 16;

  Handle() = default;
  static Handle inFile(std::size_t size) { return {Source::File, size & kLongest}; }
  static Handle likeFirst(std::size_t size) { return {Source::First, size & kLongest}; }
  static Handle shortCopy(std::size_t place, std::size_t size) {
    return {Source::ShortCopy, place / kCopyAlignment * (kLongestShortCopy + 1) + size};
  }
  static Handle longCopy(std::size_t number, std::size_t size) {
    return {Source::LongCopy, number * (kLongestLongCopy + 1) + size};
  }

  Source source() const { return static_cast<Source>(bits_ >> kSourceShift); }
  std::uint32_t size() const { return bits_ & kSizeMasks[bits_ >> kSourceShift]; }
  std::size_t placeOfShortCopy() const {
    return (bits_ & kLongest) / (kLongestShortCopy + 1) * kCopyAlignment;
  }
  std::size_t numberOfLongCopy() const { return (bits_ & kLongest) / (kLongestLongCopy + 1); }

  friend bool operator==(const Handle&, const Handle&) = default;

 private:
  static constexpr int kSourceShift = 30;
  static constexpr std::array<std::uint32_t, 4> kSizeMasks = {kLongest, kLongestShortCopy, kLongestLongCopy,
                                                              kLongest};

  Handle(Source source, std::size_t rest)
      : bits_(static_cast<std::uint32_t>(static_cast<std::size_t>(source) << kSourceShift | rest)) {}

  std::uint32_t bits_ = 0;
};

// Copies of the values in a stretch of a file. A large pool is read an attribute at a time, from one ad after
// another, and in the file each such read would wait for memory. Short values of one name lie side by side.
// A long one, which is mostly a policy that many slots share, is kept once.
class ValueCopies {
 public:
  // The same name's values in later ads lie this far on.
  static constexpr std::size_t kReadAhead = 128;

  // The room that one name has left.
  struct CopyRun {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

  // For the values in so many bytes of that file.
  ValueCopies(std::string_view file, std::size_t stretch);
  ValueCopies(const ValueCopies&) = delete;
  ~ValueCopies();

  // A value is left in the file if it is very long, or once the room has run out.
  [[gnu::always_inline]] Handle keep(std::string_view value, CopyRun& run) {
    if (value.size() >= kMoved) return keepLong(value);
    const bool mayCopy = static_cast<std::size_t>(fileEnd_ - value.data()) >= kMoved;
    if (!mayCopy || (run.end - run.next < kMoved && !renew(run))) return Handle::inFile(value.size());
    std::memcpy(bytes_ + run.next, value.data(), kMoved);
    const Handle handle = Handle::shortCopy(run.next, value.size());
    run.next += (value.size() + Handle::kCopyAlignment - 1) & -Handle::kCopyAlignment;
    return handle;
  }

  // These are for after the last keep().
  std::string_view shortCopy(Handle handle) const {
    const char* const copy = bytes_ + handle.placeOfShortCopy();
    __builtin_prefetch(copy + kReadAhead);
    return {copy, handle.size()};
  }
  std::string_view longCopy(Handle handle) const { return longCopies_[handle.numberOfLongCopy()]; }
  std::atomic<const ParsedValue*>& memoOfLongCopy(Handle handle) const {
    return memos_[handle.numberOfLongCopy()];
  }

 private:
  // Moving a fixed number of bytes needs no call and no branch.
  static constexpr std::size_t kMoved = Handle::kLongestShortCopy + 1;

  bool renew(CopyRun& run);
  Handle keepLong(std::string_view value);

  const char* fileEnd_;
  std::size_t room_;
  char* bytes_;
  std::size_t used_ = 0;

  TextNumbers longCopies_;
  std::size_t roomForLong_;
  mutable std::deque<std::atomic<const ParsedValue*>> memos_;
};

}  // namespace condor_policy::classad
