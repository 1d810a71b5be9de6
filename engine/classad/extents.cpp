#include "engine/classad/extents.h"

#include <algorithm>

#include "engine/source/large_pages.h"

namespace condor_policy::classad {
namespace {

constexpr std::size_t kCacheLineBytes = 64;
constexpr std::size_t kRowsInBlock = 16;
// A block has room for its widest ad in every row, so a freak gets no neighbours.
constexpr std::size_t kWidestInBlock = 2048;
constexpr std::size_t kRunBytes = 1024;
// In a real dump, the extents take a quarter as much as the text, and the copies a tenth. Room that is never
// used costs nothing.
constexpr std::size_t kTextPerExtentByte = 3;
constexpr std::size_t kTextPerCopiedByte = 4;

}  // namespace

ExtentTable::ExtentTable(std::size_t stretch) : memory_(stretch / kTextPerExtentByte + 1, largePages()) {}

void ExtentTable::beginBlock(std::size_t width, std::size_t height) {
  block_ =
      static_cast<std::uint32_t*>(memory_.allocate(2 * width * height * sizeof *block_, kCacheLineBytes));
  width_ = width;
  height_ = height;
  rows_ = 0;
  widestRow_ = 0;
}

ExtentRow ExtentTable::newRow(std::size_t size) {
  if (size > kWidestInBlock) {
    beginBlock(size, 1);
  } else {
    if (rows_ == height_ || size > width_) beginBlock(std::max(widestRow_, size), kRowsInBlock);
    widestRow_ = std::max(widestRow_, size);
  }
  ExtentRow row;
  row.handles_ = block_ + rows_;
  row.nextBlock_ = block_ + 2 * width_ * height_;
  row.offsets_ = block_ + width_ * (height_ + rows_);
  row.size_ = static_cast<std::uint32_t>(size);
  row.stride_ = static_cast<std::uint32_t>(height_);
  ++rows_;
  return row;
}

ShortValues::ShortValues(std::string_view file, std::size_t stretch)
    : fileEnd_(file.data() + file.size()),
      room_(std::min(stretch / kTextPerCopiedByte, Handle::kCopiesReach)),
      bytes_(static_cast<char*>(largePages()->allocate(room_))) {}

ShortValues::~ShortValues() { largePages()->deallocate(bytes_, room_); }

bool ShortValues::renew(Run& run) {
  if (room_ - used_ < kRunBytes) return false;
  run = {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(used_ + kRunBytes)};
  used_ += kRunBytes;
  return true;
}

}  // namespace condor_policy::classad
