#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace condor_policy::classad {

// A value's size, and where its text is quickest to read.
class Handle {
 public:
  static constexpr std::size_t kLongest = (1U << 30) - 1;
  static constexpr std::size_t kLongestCopy = 63;
  static constexpr std::size_t kCopyAlignment = 4;
  static constexpr std::size_t kCopiesReach = kCopyAlignment << 24;

  Handle() = default;
  static Handle inFile(std::size_t size) { return Handle(size & kLongest); }
  static Handle likeFirst(std::size_t size) { return Handle(kLikeFirst | (size & kLongest)); }
  static Handle copy(std::size_t place, std::size_t size) {
    return Handle(kCopy | (place / kCopyAlignment) << kCopySizeBits | size);
  }

  // The text equals StoredName::first.
  bool isLikeFirst() const { return (bits_ & kLikeFirst) != 0; }
  bool isCopy() const { return (bits_ & kCopy) != 0; }
  std::uint32_t size() const { return bits_ & (isCopy() ? kLongestCopy : kLongest); }
  // In ShortValues::bytes().
  std::size_t placeOfCopy() const { return ((bits_ & kLongest) >> kCopySizeBits) * kCopyAlignment; }

  friend bool operator==(const Handle&, const Handle&) = default;

 private:
  static constexpr std::uint32_t kLikeFirst = 1U << 31;
  static constexpr std::uint32_t kCopy = 1U << 30;
  static constexpr int kCopySizeBits = 6;

  explicit Handle(std::size_t bits) : bits_(static_cast<std::uint32_t>(bits)) {}

  std::uint32_t bits_ = 0;
};

// Copies of short values, those of one name side by side. A large pool is read an attribute at a time, from
// one ad after another, and in the file each such read would wait for memory.
class ShortValues {
 public:
  // The same name's values in later ads lie this far on.
  static constexpr std::size_t kReadAhead = 128;

  // The room that one name has left.
  struct Run {
    std::uint32_t next = 0;
    std::uint32_t end = 0;
  };

  // For the values in so many bytes of that file.
  ShortValues(std::string_view file, std::size_t stretch);
  ShortValues(const ShortValues&) = delete;
  ~ShortValues();

  const char* bytes() const { return bytes_; }

  // A long value is left in the file, and so is any once the room has run out.
  [[gnu::always_inline]] Handle keep(std::string_view value, Run& run) {
    const bool mayCopy = value.size() < kMoved && static_cast<std::size_t>(fileEnd_ - value.data()) >= kMoved;
    if (!mayCopy || (run.end - run.next < kMoved && !renew(run))) return Handle::inFile(value.size());
    std::memcpy(bytes_ + run.next, value.data(), kMoved);
    const Handle handle = Handle::copy(run.next, value.size());
    run.next += (value.size() + Handle::kCopyAlignment - 1) & -Handle::kCopyAlignment;
    return handle;
  }

 private:
  // Moving a fixed number of bytes needs no call and no branch.
  static constexpr std::size_t kMoved = Handle::kLongestCopy + 1;

  bool renew(Run& run);

  const char* fileEnd_;
  std::size_t room_;
  char* bytes_;
  std::size_t used_ = 0;
};

}  // namespace condor_policy::classad
