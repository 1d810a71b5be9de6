#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <string_view>

// Where the values of a file's ads are. A large pool is read an attribute at a time, from one ad after
// another, and the time goes on waiting for memory. So what neighbouring ads say of one attribute is kept
// together.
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
  std::size_t size() const { return bits_ & (isCopy() ? kLongestCopy : kLongest); }
  // In ShortValues::bytes().
  std::size_t placeOfCopy() const { return ((bits_ & kLongest) >> kCopySizeBits) * kCopyAlignment; }

 private:
  friend class ExtentRow;
  friend class ExtentTable;

  static constexpr std::uint32_t kLikeFirst = 1U << 31;
  static constexpr std::uint32_t kCopy = 1U << 30;
  static constexpr int kCopySizeBits = 6;

  explicit Handle(std::size_t bits) : bits_(static_cast<std::uint32_t>(bits)) {}

  std::uint32_t bits_ = 0;
};

struct Extent {
  // From the start of the ad.
  std::uint32_t offset;
  Handle handle;
};

// Those of one ad. Its handles lie between those of its neighbours.
class ExtentRow {
 public:
  std::size_t size() const { return size_; }
  std::uint32_t offsetAt(std::size_t at) const { return offsets_[at]; }
  Handle handleAt(std::size_t at) const {
    // The next ads are likely to be asked the same.
    __builtin_prefetch(nextBlock_ + at * stride_);
    return Handle(handles_[at * stride_]);
  }

 private:
  friend class ExtentTable;

  std::uint32_t* handles_ = nullptr;
  const std::uint32_t* nextBlock_ = nullptr;
  std::uint32_t* offsets_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t stride_ = 0;
};

class ExtentTable {
 public:
  // For the ads in so many bytes of a file.
  explicit ExtentTable(std::size_t stretch);

  template <typename ExtentAt>
  ExtentRow add(std::size_t size, const ExtentAt& extentAt) {
    const ExtentRow row = newRow(size);
    for (std::size_t at = 0; at < size; ++at) {
      const Extent extent = extentAt(at);
      row.handles_[at * row.stride_] = extent.handle.bits_;
      row.offsets_[at] = extent.offset;
    }
    return row;
  }

 private:
  ExtentRow newRow(std::size_t size);
  void beginBlock(std::size_t width, std::size_t height);

  std::pmr::monotonic_buffer_resource memory_;
  // The handles of a few ads, a column for each position, and then their offsets, a row for each ad.
  std::uint32_t* block_ = nullptr;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
  std::size_t rows_ = 0;
  std::size_t widestRow_ = 0;
};

// Copies of short values, those of one name side by side.
class ShortValues {
 public:
  // The same name's values in later ads lie here.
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
