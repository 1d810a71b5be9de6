#include "engine/classad/value_table.h"

#include <algorithm>
#include <bit>
#include <memory>

namespace condor_policy::classad {
namespace {

constexpr std::size_t kLeastRowsInBlock = 16;
constexpr std::size_t kMostRowsInBlock = 128;

std::uint32_t bitsOf(Handle handle) { return std::bit_cast<std::uint32_t>(handle); }

}  // namespace

std::size_t ValueRow::offsetAt(std::size_t at) const {
  const std::size_t landmark = at / kLandmarkStep;
  std::size_t offset = landmark == 0 ? 0 : landmarks_[landmark - 1];
  for (std::size_t before = landmark * kLandmarkStep; before < at; ++before)
    offset += fields_[before].value.gap + handleAt(before).size();
  return offset + fields_[at].value.gap;
}

bool ValueTable::fits(std::span<const Placed> values) const {
  std::uint32_t misfits = 0;
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    const Field& field = fields_[at];
    // Without a branch: no column has the top bit of kShared.
    const std::uint32_t ifShared = 0 - (field.column >> 31);
    misfits |= (field.value.gap ^ values[at].gap) |
               ((bitsOf(field.value.handle) ^ bitsOf(values[at].handle)) & ifShared);
  }
  return misfits == 0 && fields_.size() == values.size();
}

// Earlier ads keep the fields that they had.
void ValueTable::widen(std::span<const Placed> values) {
  for (std::uint32_t at = 0; at < fields_.size(); ++at) {
    if (fields_[at].column == Field::kShared && fields_[at].value.handle != values[at].handle)
      varying_.push_back(at);
  }
  auto* const fields = memory_.allocate_object<Field>(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) std::construct_at(fields + at, Field{values[at]});
  for (std::uint32_t column = 0; column < varying_.size(); ++column) fields[varying_[column]].column = column;
  fields_ = {fields, values.size()};
  height_ = rows_ = 0;
}

const std::uint32_t* ValueTable::landmarksOf(std::span<const Placed> values) {
  const std::size_t count = values.size() / ValueRow::kLandmarkStep;
  if (count == 0) return nullptr;
  auto* const landmarks = memory_.allocate_object<std::uint32_t>(count);
  std::uint32_t offset = 0;
  for (std::size_t landmark = 0; landmark < count; ++landmark) {
    for (const Placed& value : values.subspan(landmark * ValueRow::kLandmarkStep, ValueRow::kLandmarkStep))
      offset += value.gap + value.handle.size();
    landmarks[landmark] = offset;
  }
  return landmarks;
}

ValueRow ValueTable::add(std::span<const Placed> values) {
  if (!fits(values)) widen(values);
  if (rows_ == height_) {
    // Most lists of names are rare, so blocks start small. From the second, a column fills a line of the
    // cache.
    height_ = height_ == 0 ? 1 : std::clamp(2 * height_, kLeastRowsInBlock, kMostRowsInBlock);
    block_ = memory_.allocate_object<Handle>(height_ * std::max<std::size_t>(varying_.size(), 1));
    rows_ = 0;
  }
  Handle* const cells = block_ + rows_++;
  for (std::size_t column = 0; column < varying_.size(); ++column)
    std::construct_at(cells + column * height_, values[varying_[column]].handle);

  ValueRow row;
  row.fields_ = fields_.data();
  row.cells_ = cells;
  row.landmarks_ = landmarksOf(values);
  row.stride_ = height_;
  return row;
}

}  // namespace condor_policy::classad
