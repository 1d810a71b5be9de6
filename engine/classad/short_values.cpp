#include "engine/classad/short_values.h"

#include <algorithm>
#include <memory>

namespace condor_policy::classad {
namespace {

constexpr std::size_t kRunBytes = 1024;
// In a dump, the copies take about a tenth as much as the text. Room that is never used costs nothing.
constexpr std::size_t kTextPerCopiedByte = 4;

}  // namespace

ShortValues::ShortValues(std::string_view file, std::size_t stretch)
    : fileEnd_(file.data() + file.size()),
      room_(std::min(stretch / kTextPerCopiedByte, Handle::kCopiesReach)),
      bytes_(std::allocator<char>().allocate(room_)) {}

ShortValues::~ShortValues() { std::allocator<char>().deallocate(bytes_, room_); }

bool ShortValues::renew(Run& run) {
  if (room_ - used_ < kRunBytes) return false;
  run = {static_cast<std::uint32_t>(used_), static_cast<std::uint32_t>(used_ + kRunBytes)};
  used_ += kRunBytes;
  return true;
}

}  // namespace condor_policy::classad
