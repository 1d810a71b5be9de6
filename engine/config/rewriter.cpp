#include "engine/config/rewriter.h"

#include <algorithm>
#include <utility>

#include "engine/config/config_limits.h"

namespace condor_policy::config {

Segment Rewriter::Found::place() const {
  // A macro that was pieced together belongs to the outer of the values that gave its two ends.
  const Segment& first = *text.segmentAt(0);
  const Segment& last = *text.segmentAt(text.size());
  Segment whole = last.reference < first.reference ? last : first;
  if (first.reference == last.reference) whole.span = cover(first.span, last.span);
  whole.verbatim = false;
  whole.hole = Hole::None;
  return whole;
}

Rewriter::Rewriter(const TracedText& text, MacroSearch search) : search_(std::move(search)) { prepend(text); }

std::optional<Rewriter::Found> Rewriter::next() {
  const MacroMatch match = findMacro(pending(), search_);
  work_ += match.work;
  if (!match.call || work_ > kMaxScannedBytes) return std::nullopt;
  Found found{match.call->function, {}};
  moveTo(settled_, match.unsettled);
  moveTo(held_, match.begin - match.unsettled);
  moveTo(found.text, match.call->text.size());
  for (const Segment& segment : found.text.segments()) {
    if (segment.range.begin == segment.range.end) held_.appendEvenIfEmpty({}, segment);
  }
  return found;
}

void Rewriter::replace(const TracedText& replacement) {
  prepend(replacement);
  const TracedText held = std::exchange(held_, {});
  // With no bytes before the macro, the marks have found their place.
  if (held.empty()) {
    settled_.append(held);
  } else {
    prepend(held);
  }
}

TracedText Rewriter::finish() && {
  moveTo(settled_, pending().size());
  for (; !segments_.empty(); segments_.pop_back()) settled_.appendEvenIfEmpty({}, segments_.back());
  return std::move(settled_);
}

void Rewriter::moveTo(TracedText& destination, std::size_t bytes) {
  while (bytes > 0) {
    Segment& rest = segments_.back();
    const std::size_t cut = std::min(rest.range.end, rest.range.begin + bytes);
    const std::size_t length = cut - rest.range.begin;
    Segment part = rest;
    part.span = rest.spanOf({rest.range.begin, cut});
    destination.appendEvenIfEmpty(pending().substr(0, length), part);
    head_ += length;
    bytes -= length;
    if (cut == rest.range.end) {
      segments_.pop_back();
    } else {
      rest.span = rest.spanOf({cut, rest.range.end});
      rest.range.begin = cut;
    }
  }
}

void Rewriter::prepend(const TracedText& text) {
  if (head_ < text.size()) {
    const std::size_t room = text.size() + buffer_.size();
    buffer_.insert(0, room, ' ');
    head_ += room;
  }
  head_ -= text.size();
  buffer_.replace(head_, text.size(), text.str());
  segments_.insert(segments_.end(), text.segments().rbegin(), text.segments().rend());
  work_ += text.size() + text.segments().size() * sizeof(Segment);
}

}  // namespace condor_policy::config
