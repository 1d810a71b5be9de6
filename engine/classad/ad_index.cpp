#include "engine/classad/ad_index.h"

#include <algorithm>
#include <utility>

namespace condor_policy::classad {
namespace {

std::string_view bytesOfNames(const std::vector<const StoredName*>& names) {
  return {reinterpret_cast<const char*>(names.data()), names.size() * sizeof(void*)};
}

}  // namespace

void AdIndex::takeName(std::string_view name, std::string_view lead) {
  const auto [entry, isNew] = spellings_.try_emplace(name);
  Spelling& known = entry->second;
  if (isNew) known.stored.name = name;
  known.lead = lead;
  last_->next = &known;
  last_ = &known;
}

void AdIndex::makeRoom(std::size_t more) {
  room_ = 2 * (count_ + more);
  members_.resize(room_);
}

const Shape& AdIndex::shapeOf(std::span<const Member> members) {
  const auto sameName = [](const Member& a, const Member& b) { return a.spelling == b.spelling; };
  if (!model_.empty() && std::equal(members.begin(), members.end(), model_.begin(), model_.end(), sameName))
    return ads_.back().shape();
  std::vector<const StoredName*> names;
  names.reserve(members.size());
  for (const Member& member : members) {
    member.spelling->position = names.size();
    names.push_back(&member.spelling->stored);
  }
  if (const auto known = shapesByNames_.find(bytesOfNames(names)); known != shapesByNames_.end()) {
    return *known->second;
  }
  const Shape& shape = shapes_.emplace_back(std::move(names));
  shapesByNames_.emplace(bytesOfNames(shape.names()), &shape);
  return shape;
}

void AdIndex::endAd(const char* end) {
  if (!inAd()) return;
  const std::string_view text(adStart_, end);
  if (text.size() > Handle::kLongest) refuse(text.substr(0, 1), "this ad is over 1 GiB, which is the limit");
  const std::span<const Member> members(members_.data(), count_);
  const Shape& shape = shapeOf(members);
  // Old releases repeat a few attributes, and the last value stands.
  if (shape.repeats() > 1 && shape.repeats() * 5 >= count_ * 2) {
    warn(text.substr(0, 1),
         "this ad repeats most of its attributes, and only the last values count; "
         "if these are several ads, put a blank line between them");
  }
  const ExtentRow row = extents_.add(count_, [members](std::size_t at) { return members[at].extent; });
  ads_.emplace_back(store_, shape, text, row, copies_);
  adStart_ = nullptr;
  last_ = &beforeFirst_;
  model_.assign(members.begin(), hasGap_ || refusal_ ? members.begin() : members.end());
  modelText_ = text;
  count_ = 0;
}

void AdIndex::passOver(std::string_view text, std::string_view why) {
  ++passedOverCount_;
  warn(text, cat(why, ", and is passed over"));
}

void AdIndex::warn(std::string_view place, std::string message) {
  if (++warningCount_ > kMaxAdWarnings) return;
  warnings_.push_back({std::move(message), store_.file().spanOf(place), {}, Severity::Warning});
}

void AdIndex::refuse(std::string_view place, std::string message) {
  if (!refusal_) refusal_ = Diagnostic{std::move(message), store_.file().spanOf(place)};
}

}  // namespace condor_policy::classad
