#include "engine/repository/cloud_init/marked_texts.h"

#include <algorithm>

#include "engine/source/text.h"

// A mark is a segment's `reference`, which has no other use before the text is a config. Arms count up from
// 0, and encoded values down from kFirstEncoded.
namespace condor_policy::repository::cloud_init {
namespace {

using EventKind = Output::Event::Kind;
constexpr int kFirstEncoded = config::kNoReference - 1;

bool endsALine(std::string_view text) {
  const std::size_t last = text.find_last_not_of(" \t");
  return last == std::string_view::npos || text[last] == '\n';
}

// The event that closes the one at `open`, and whether each arm ends with its line.
std::pair<std::size_t, bool> extentOf(const std::vector<Output::Event>& events, std::size_t open) {
  bool isWhole = true;
  int depth = 0;
  for (std::size_t at = open; at < events.size(); ++at) {
    const EventKind kind = events[at].kind;
    if (depth == 1 && (kind == EventKind::Arm || kind == EventKind::Close))
      isWhole = isWhole && endsALine(events[at - 1].text.str());
    if (kind == EventKind::Choice || kind == EventKind::Dormant) ++depth;
    if (kind == EventKind::Close && --depth == 0) return {at, isWhole};
  }
  return {events.size(), false};
}

}  // namespace

TracedText MarkedTexts::flatten(const Output& rendered) {
  const std::vector<Output::Event>& events = rendered.events();
  TracedText text;
  int arm = config::kNoReference;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Output::Event& event = events[at];
    const int next = static_cast<int>(arms_.size());
    TracedText piece = event.text;
    if (event.kind == EventKind::Choice || event.kind == EventKind::Dormant) {
      const auto [close, isWhole] = extentOf(events, at);
      if (event.kind == EventKind::Choice && isWhole && endsALine(text.str())) {
        arms_.push_back({std::exchange(arm, next), next, event.tag});
      } else {
        if (event.kind == EventKind::Choice) piece = holeFor(event.tag);
        // The line still ends where each arm would have ended it.
        if (event.kind == EventKind::Choice && isWhole && events[close - 1].text.str().ends_with('\n'))
          piece.append("\n", {.span = event.tag, .provider = config::Provider::File});
        at = close;
      }
    } else if (event.kind == EventKind::Arm && arm >= 0) {
      arms_.push_back({arms_[arm].parent, arms_[arm].first, event.tag});
      arm = next;
    } else if (event.kind == EventKind::Close && arm >= 0) {
      arm = arms_[arm].parent;
    }
    for (config::Segment segment : piece.segments()) {
      if (segment.reference == config::kNoReference) segment.reference = arm;
      text.append(segment.range.of(piece.str()), segment);
    }
  }
  return text;
}

std::vector<int> MarkedTexts::armsAround(const config::Segment& segment) const {
  std::vector<int> arms;
  for (int arm = segment.reference; arm >= 0; arm = arms_[arm].parent) arms.insert(arms.begin(), arm);
  return arms;
}

void MarkedTexts::restore(const TracedText& text, Output& out, const TracedText& outer) const {
  const std::vector<int> shared = outer.empty() ? std::vector<int>() : armsAround(outer.segments().front());
  std::vector<int> open;
  for (const config::Segment& segment : text.segments()) {
    std::vector<int> wanted = armsAround(segment);
    wanted.erase(wanted.begin(),
                 std::mismatch(wanted.begin(), wanted.end(), shared.begin(), shared.end()).first);
    // White space that YAML or a function has made belongs to the text before it.
    if (!segment.verbatim && trim(segment.range.of(text.str())).empty()) wanted = open;
    const std::size_t same =
        std::mismatch(open.begin(), open.end(), wanted.begin(), wanted.end()).first - open.begin();
    while (open.size() > same) {
      if (open.size() == same + 1 && same < wanted.size() &&
          arms_[open.back()].first == arms_[wanted[same]].first) {
        open.back() = wanted[same];
        out.nextArm(arms_[open.back()].tag);
        break;
      }
      out.close();
      open.pop_back();
    }
    while (open.size() < wanted.size()) out.openChoice(arms_[open.emplace_back(wanted[open.size()])].tag);
    out.write(withoutMarks(text.slice(segment.range)));
  }
  for (; !open.empty(); open.pop_back()) out.close();
}

bool MarkedTexts::isMarked(const TracedText& text) {
  return std::any_of(text.segments().begin(), text.segments().end(),
                     [](const config::Segment& segment) { return segment.reference >= 0; });
}

TracedText MarkedTexts::withoutMarks(const TracedText& text) {
  TracedText plain;
  for (config::Segment segment : text.segments()) {
    segment.reference = config::kNoReference;
    plain.append(segment.range.of(text.str()), segment);
  }
  return plain;
}

TracedText MarkedTexts::encode(Data value) {
  config::Segment hole = holeFor({}).segments().front();
  hole.reference = kFirstEncoded - static_cast<int>(encoded_.size());
  encoded_.push_back(std::move(value));
  return {config::kHoleText, hole};
}

Data::Items MarkedTexts::decode(const TracedText& text) const {
  Data::Items values;
  for (const config::Segment& segment : text.segments()) {
    if (segment.reference <= kFirstEncoded) values.push_back(encoded_[kFirstEncoded - segment.reference]);
  }
  return values;
}

}  // namespace condor_policy::repository::cloud_init
