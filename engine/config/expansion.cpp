#include "engine/config/expansion.h"

namespace condor_policy::config {
namespace {

// One end of a range, as it appears in the value that `reference` brought in.
struct RangeEnd {
  Span span;
  int reference = kNoReference;

  void moveOutwards(const std::vector<Reference>& references) {
    span = references[reference].span;
    reference = references[reference].parent;
  }
};

}  // namespace

Span Expansion::spanOf(Range range) const {
  if (text.empty()) return setting.statement != nullptr ? setting.statement->valueSpan : Span();
  const auto endAt = [&](std::size_t offset) {
    const Segment& segment = *text.segmentAt(offset);
    return RangeEnd{segment.spanOf(range), segment.reference};
  };
  RangeEnd first = endAt(range.begin);
  RangeEnd last = range.begin == range.end ? first : endAt(range.end - 1);
  while (first.reference != last.reference || (first.reference != kNoReference && !first.span)) {
    (first.reference > last.reference ? first : last).moveOutwards(references);
  }
  return cover(first.span, last.span);
}

std::vector<const Reference*> Expansion::chainAt(std::size_t offset) const {
  std::vector<const Reference*> chain;
  const Segment* segment = text.segmentAt(offset);
  for (int index = segment != nullptr ? segment->reference : kNoReference; index != kNoReference;
       index = references[index].parent) {
    chain.push_back(&references[index]);
  }
  return chain;
}

const Statement* Expansion::statementAt(std::size_t offset) const {
  const Segment* segment = text.segmentAt(offset);
  return segment != nullptr ? segment->statement : setting.statement;
}

std::vector<const Reference*> Expansion::undefinedMacros() const {
  std::vector<const Reference*> found;
  for (const Reference& reference : references) {
    if (reference.undefined()) found.push_back(&reference);
  }
  return found;
}

}  // namespace condor_policy::config
