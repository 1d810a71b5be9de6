#include "engine/classad/ad_index.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

namespace condor_policy::classad {
namespace {

std::string_view bytesOfNames(const std::vector<const StoredName*>& names) {
  return {reinterpret_cast<const char*>(names.data()), names.size() * sizeof(void*)};
}

std::uint64_t wordAt(const char* place) {
  std::uint64_t word = 0;
  std::memcpy(&word, place, sizeof word);
  return word;
}

// In the order of memory.
std::size_t leadingZeroBytes(std::uint64_t word) {
  return static_cast<std::size_t>(std::endian::native == std::endian::little ? std::countr_zero(word)
                                                                             : std::countl_zero(word)) /
         8;
}

// How many bytes agree, though the last few of `size` are not tried. `text` is one that is being read
// through.
[[gnu::always_inline]] inline std::size_t agreeingBytes(const char* text, const char* other,
                                                        std::size_t size) {
  // The processor fetches ahead by itself only within a page.
  constexpr std::size_t kBytesReadAhead = 2048;
  for (std::size_t at = 0; at + 16 <= size; at += 16) {
    __builtin_prefetch(text + at + kBytesReadAhead);
    if (const std::uint64_t difference = wordAt(text + at) ^ wordAt(other + at))
      return at + leadingZeroBytes(difference);
    if (const std::uint64_t difference = wordAt(text + at + 8) ^ wordAt(other + at + 8))
      return at + 8 + leadingZeroBytes(difference);
  }
  return size - size % 16;
}

}  // namespace

// A quarter of the time of a large pool goes here.
std::size_t AdIndex::takeFamiliarLines(std::string_view text) {
  if (!inAd() || hasGap_ || last_->position >= model_.size) return 0;
  if (model_.lines[last_->position].tail != draft_.lines[draft_.size - 1].tail) return 0;
  draft_.makeRoom(model_.size);
  const DraftLine* from = &model_.lines[last_->position];
  const Placed* fromValue = &model_.values[last_->position];
  const DraftLine* const last = &model_.lines[model_.size - 1];
  DraftLine* to = &draft_.lines[draft_.size - 1];
  Placed* toValue = &draft_.values[draft_.size - 1];
  const std::uint32_t start = to->end;
  const std::size_t room = std::min(start + text.size(), Handle::kLongest);

  while (from != last && to->end < room) {
    const std::uint32_t shift = to->end - from->end;
    const std::size_t sameUntil =
        from->end + agreeingBytes(adStart_ + to->end, modelText_.data() + from->end,
                                  std::min(room - to->end, modelText_.size() - from->end));
    while (from != last && from[1].end <= sameUntil) {
      ++from;
      *++to = {from->spelling, from->end + shift, from->tail};
      *++toValue = *++fromValue;
    }
    if (from == last || from[1].tail != 1) break;

    const std::uint32_t valueStart = from[1].end - 1 - fromValue[1].handle.size();
    if (valueStart > sameUntil) break;
    const std::uint32_t offset = valueStart + shift;
    const char* const value = adStart_ + offset;
    const auto* const end = static_cast<const char*>(std::memchr(value, '\n', room - offset));
    if (end == nullptr || *value <= ' ' || end[-1] <= ' ') break;
    ++from;
    ++fromValue;
    *++to = {from->spelling, offsetOf(end) + 1, 1};
    *++toValue = {fromValue->gap, handleOf({value, end}, *from->spelling)};
  }
  draft_.size = static_cast<std::size_t>(to - draft_.lines.data()) + 1;
  last_ = to->spelling;
  return to->end - start;
}

void AdIndex::takeName(std::string_view name, std::string_view lead) {
  const auto [number, isNew] = spellingNumbers_.add(name);
  Spelling& known = isNew ? spellings_.emplace_back() : spellings_[number];
  if (isNew) known.stored.name = name;
  known.lead = lead;
  last_->next = &known;
  last_ = &known;
}

void AdIndex::AdDraft::grow(std::size_t more) {
  lines.resize(2 * (size + more));
  values.resize(lines.size());
}

// Grids start narrow, since many files have one ad. Lists of names are expected to overlap.
NameGrid& AdIndex::gridWithRoomFor(std::size_t names) {
  constexpr std::size_t kWidest = 32;
  constexpr std::size_t kMostRowsForAName = 5;
  if (!grids_.empty() && grids_.back().hasRoomFor(names)) return grids_.back();
  const std::size_t width = grids_.empty() ? 1 : std::min(2 * grids_.back().width(), kWidest);
  return grids_.emplace_back(names * std::min(width, kMostRowsForAName), width);
}

AdIndex::AdFamily& AdIndex::familyOfDraft() {
  const std::span lines(draft_.lines.data(), draft_.size);
  const auto sameName = [](const DraftLine& a, const DraftLine& b) { return a.spelling == b.spelling; };
  if (model_.size > 0 && model_.size == draft_.size &&
      std::equal(lines.begin(), lines.end(), model_.lines.begin(), sameName))
    return *modelFamily_;
  std::vector<const StoredName*> names;
  names.reserve(lines.size());
  std::vector<std::uint32_t> varying;
  for (const DraftLine& line : lines) {
    if (line.spelling->varies) varying.push_back(static_cast<std::uint32_t>(names.size()));
    line.spelling->position = names.size();
    names.push_back(&line.spelling->stored);
  }
  if (const auto known = familiesByNames_.find(bytesOfNames(names)); known != familiesByNames_.end()) {
    return *known->second;
  }
  NameGrid& grid = gridWithRoomFor(names.size());
  AdFamily& family = families_.emplace_back(
      AdFamily{Shape(std::move(names), grid), ValueTable(memory_, std::move(varying))});
  familiesByNames_.emplace(bytesOfNames(family.shape.names()), &family);
  return family;
}

void AdIndex::endAd(const char* end) {
  if (!inAd()) return;
  const std::string_view text(adStart_, end);
  if (text.size() > Handle::kLongest) refuse(text.substr(0, 1), "this ad is over 1 GiB, which is the limit");
  AdFamily& family = familyOfDraft();
  // Old releases repeat a few attributes, and the last value stands.
  if (family.shape.repeats() > 1 && family.shape.repeats() * 5 >= draft_.size * 2) {
    warn(text.substr(0, 1),
         "this ad repeats most of its attributes, and only the last values count; "
         "if these are several ads, put a blank line between them");
  }
  const std::size_t columns = family.values.varying().size();
  ads_.emplace_back(store_, family.shape, text, family.values.add({draft_.values.data(), draft_.size}),
                    copies_);
  for (const std::uint32_t at : std::span(family.values.varying()).subspan(columns))
    draft_.lines[at].spelling->varies = true;
  adStart_ = nullptr;
  last_ = &beforeFirst_;
  std::swap(model_, draft_);
  if (hasGap_ || refusal_) model_.size = 0;
  modelText_ = text;
  modelFamily_ = &family;
  draft_.size = 0;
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
