#include "engine/config/traced_text.h"

#include <algorithm>

#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

Range withoutSpace(std::string_view text, Range range) {
  while (range.begin < range.end && isSpace(text[range.begin])) ++range.begin;
  while (range.begin < range.end && isSpace(text[range.end - 1])) --range.end;
  return range;
}

}  // namespace

Span cover(const Span& one, const Span& other) {
  if (!one) return other;
  if (one.file != other.file) return one;
  return {one.file, std::min(one.begin, other.begin), std::max(one.end, other.end)};
}

Span Segment::spanOf(Range part) const {
  if (!verbatim) return span;
  const auto place = [this](std::size_t offset) {
    return span.begin + (std::clamp(offset, range.begin, range.end) - range.begin);
  };
  return {span.file, place(part.begin), place(part.end)};
}

TracedText TracedText::written(std::string_view chars, Span span, Provider provider) {
  return {chars, {.span = span, .verbatim = true, .provider = provider}};
}

std::string TracedText::display() const {
  std::string text;
  for (const Segment& segment : segments_) {
    text += segment.hole == Hole::None ? segment.range.of(chars_) : "<unknown>";
  }
  return text;
}

const Segment* TracedText::segmentAt(std::size_t offset) const {
  if (chars_.empty()) return nullptr;
  offset = std::min(offset, size() - 1);
  return &*std::partition_point(segments_.begin(), segments_.end(),
                                [offset](const Segment& segment) { return segment.range.end <= offset; });
}

Span TracedText::spanOf(Range range) const {
  if (chars_.empty()) return {};
  const Span first = segmentAt(range.begin)->spanOf(range);
  return range.begin == range.end ? first : cover(first, segmentAt(range.end - 1)->spanOf(range));
}

bool TracedText::hasHole() const { return firstHole() != Hole::None; }

Hole TracedText::firstHole() const {
  for (const Segment& segment : segments_) {
    if (segment.hole != Hole::None) return segment.hole;
  }
  return Hole::None;
}

std::vector<Range> TracedText::holes() const {
  std::vector<Range> ranges;
  for (const Segment& segment : segments_) {
    if (segment.hole != Hole::None) ranges.push_back(segment.range);
  }
  return ranges;
}

TracedText TracedText::slice(Range range) const {
  TracedText part;
  part.append(*this, range);
  return part;
}

TracedText TracedText::trimmed() const { return slice(withoutSpace(chars_, {0, size()})); }

std::vector<TracedText> TracedText::split(std::string_view separators) const {
  std::vector<TracedText> items;
  for (std::size_t begin = 0; begin < size();) {
    const std::size_t end = std::min(chars_.find_first_of(separators, begin), size());
    const Range item = withoutSpace(chars_, {begin, end});
    if (item.begin < item.end) items.push_back(slice(item));
    begin = end + 1;
  }
  return items;
}

void TracedText::append(std::string_view chars, Segment from) {
  if (!chars.empty()) appendEvenIfEmpty(chars, from);
}

void TracedText::appendEvenIfEmpty(std::string_view chars, Segment from) {
  from.range = {size(), size() + chars.size()};
  chars_ += chars;
  segments_.push_back(from);
}

void TracedText::append(const TracedText& other) {
  for (const Segment& segment : other.segments_) appendEvenIfEmpty(segment.range.of(other.chars_), segment);
}

void TracedText::append(const TracedText& other, Range range) {
  auto segment = std::partition_point(other.segments_.begin(), other.segments_.end(),
                                      [range](const Segment& each) { return each.range.end <= range.begin; });
  for (; segment != other.segments_.end() && segment->range.begin < range.end; ++segment) {
    const Range part{std::max(range.begin, segment->range.begin), std::min(range.end, segment->range.end)};
    Segment from = *segment;
    from.span = segment->spanOf(part);
    append(part.of(other.chars_), from);
  }
}

}  // namespace condor_policy::config
