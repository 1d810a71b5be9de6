#include "engine/classad/ad_index.h"

#include <algorithm>
#include <span>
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

void AdIndex::Draft::grow(std::size_t more) {
  lines.resize(2 * (size + more));
  values.resize(lines.size());
}

AdIndex::Family& AdIndex::familyOfDraft() {
  const std::span lines(draft_.lines.data(), draft_.size);
  const auto sameName = [](const Line& a, const Line& b) { return a.spelling == b.spelling; };
  if (model_.size > 0 && model_.size == draft_.size &&
      std::equal(lines.begin(), lines.end(), model_.lines.begin(), sameName))
    return *modelFamily_;
  std::vector<const StoredName*> names;
  names.reserve(lines.size());
  for (const Line& line : lines) {
    line.spelling->position = names.size();
    names.push_back(&line.spelling->stored);
  }
  if (const auto known = familiesByNames_.find(bytesOfNames(names)); known != familiesByNames_.end()) {
    return *known->second;
  }
  Family& family = families_.emplace_back(Family{Shape(std::move(names)), ValueTable(memory_)});
  familiesByNames_.emplace(bytesOfNames(family.shape.names()), &family);
  return family;
}

void AdIndex::endAd(const char* end) {
  if (!inAd()) return;
  const std::string_view text(adStart_, end);
  if (text.size() > Handle::kLongest) refuse(text.substr(0, 1), "this ad is over 1 GiB, which is the limit");
  Family& family = familyOfDraft();
  // Old releases repeat a few attributes, and the last value stands.
  if (family.shape.repeats() > 1 && family.shape.repeats() * 5 >= draft_.size * 2) {
    warn(text.substr(0, 1),
         "this ad repeats most of its attributes, and only the last values count; "
         "if these are several ads, put a blank line between them");
  }
  ads_.emplace_back(store_, family.shape, text, family.values.add({draft_.values.data(), draft_.size}),
                    copies_);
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
