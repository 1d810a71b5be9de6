#include "engine/classad/value_copies.h"

#include <algorithm>
#include <memory>
#include <optional>

namespace condor_policy::classad {
namespace {

constexpr std::size_t kRunBytes = 1024;
// In a dump, the copies take about a tenth as much as the text. Room that is never used costs nothing.
constexpr std::size_t kTextPerCopiedByte = 4;
// Long values that all differ gain little from a copy, so they may not take much.
constexpr std::size_t kTextPerLongByte = 64;

}  // namespace

ValueCopies::ValueCopies(std::string_view file, std::size_t stretch)
    : fileEnd_(file.data() + file.size()),
      room_(std::min(stretch / kTextPerCopiedByte, Handle::kShortCopiesReach)),
      bytes_(std::allocator<char>().allocate(room_)),
      roomForLong_(stretch / kTextPerLongByte) {}

ValueCopies::~ValueCopies() { std::allocator<char>().deallocate(bytes_, room_); }

bool ValueCopies::renew(CopyRun& run) {
  if (room_ - used_ < kRunBytes) return false;
  run = {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(used_ + kRunBytes)};
  used_ += kRunBytes;
  return true;
}

Handle ValueCopies::keepLong(std::string_view value) {
  if (value.size() > Handle::kLongestLongCopy) return Handle::inFile(value.size());
  if (value.size() > roomForLong_ || longCopies_.size() == Handle::kMostLongCopies) {
    const std::optional<std::size_t> number = longCopies_.find(value);
    return number ? Handle::longCopy(*number, value.size()) : Handle::inFile(value.size());
  }
  const auto [number, isNew] = longCopies_.add(value);
  if (isNew) {
    roomForLong_ -= value.size();
    memos_.emplace_back(nullptr);
  }
  return Handle::longCopy(number, value.size());
}

}  // namespace condor_policy::classad
