#include "engine/repository/cloud_init/marked_texts.h"

#include <algorithm>

#include "engine/repository/common/text_edits.h"
#include "engine/source/text.h"

// A mark is a segment's `reference`, which has no other use before the text is a config. Routes count up from
// 0, and encoded values down from kFirstEncoded.
namespace condor_policy::repository::cloud_init {
namespace {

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
    const OutputEventKind kind = events[at].kind;
    if (depth == 1 && (kind == OutputEventKind::Arm || kind == OutputEventKind::Close))
      isWhole = isWhole && endsALine(events[at - 1].text.str());
    if (kind == OutputEventKind::Choice || kind == OutputEventKind::Dormant) ++depth;
    if (kind == OutputEventKind::Close && --depth == 0) return {at, isWhole};
  }
  return {events.size(), false};
}

}  // namespace

TracedText MarkedTexts::flatten(const Output& rendered) {
  const std::vector<Output::Event>& events = rendered.events();
  TracedText text;
  shell::BranchPath route;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Output::Event& event = events[at];
    TracedText piece = event.text;
    if (event.kind == OutputEventKind::Dormant) {
      at = extentOf(events, at).first;
    } else if (event.kind == OutputEventKind::Choice) {
      const auto [close, isWhole] = extentOf(events, at);
      if (isWhole && endsALine(text.str())) {
        shell::follow(event, route);
      } else {
        piece = holeFor(event.tag);
        // The line still ends where each arm would have ended it.
        if (isWhole && events[close - 1].text.str().ends_with('\n')) piece.append(madeAt("\n", event.tag));
        at = close;
      }
    } else {
      shell::follow(event, route);
    }
    if (!route.empty() && (routes_.empty() || routes_.back() != route)) routes_.push_back(route);
    for (config::Segment segment : piece.segments()) {
      if (segment.reference == config::kNoReference && !route.empty())
        segment.reference = static_cast<int>(routes_.size()) - 1;
      text.append(segment.range.of(piece.str()), segment);
    }
  }
  return text;
}

shell::BranchPath MarkedTexts::routeOf(const config::Segment& segment) const {
  return segment.reference >= 0 ? routes_[segment.reference] : shell::BranchPath();
}

void MarkedTexts::restore(const TracedText& text, Output& out, const TracedText& outer) const {
  const shell::BranchPath shared = outer.empty() ? shell::BranchPath() : routeOf(outer.segments().front());
  shell::BranchPath open;
  for (const config::Segment& segment : text.segments()) {
    shell::BranchPath wanted = routeOf(segment);
    wanted.erase(wanted.begin(), std::ranges::mismatch(wanted, shared).in1);
    // White space that YAML or a function has made belongs to the text before it.
    if (segment.verbatim || !trim(segment.range.of(text.str())).empty()) shell::turnTo(wanted, open, out);
    out.write(withoutMarks(text.slice(segment.range)));
  }
  shell::turnTo({}, open, out);
}

bool MarkedTexts::isMarked(const TracedText& text) {
  return std::ranges::any_of(text.segments(),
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
