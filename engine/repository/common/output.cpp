#include "engine/repository/common/output.h"

#include <algorithm>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy::repository {

void Output::write(const TracedText& text) {
  bytes_ += text.size();
  if (text.empty() || (bytes_ > kMaxRenderedBytes && !step())) return;
  if (events_.empty() || events_.back().kind != OutputEventKind::Text) events_.emplace_back();
  events_.back().text.append(text);
}

void Output::print(const TracedText& value, const Span& tag, const Span& variable) {
  const bool holdsLines = trim(value.str()).find('\n') != std::string_view::npos;
  TracedText placed;
  for (config::Segment segment : value.segments()) {
    if (!segment.variable) segment.variable = variable;
    if (!holdsLines || !segment.span) {
      segment.span = tag;
      segment.verbatim = false;
    }
    segment.provider = config::Provider::File;
    placed.append(segment.range.of(value.str()), segment);
  }
  write(placed);
}

void Output::hole(const Span& tag) { write(holeFor(tag)); }

void Output::openChoice(const Span& tag) { events_.push_back({OutputEventKind::Choice, {}, tag}); }
void Output::nextArm(const Span& tag) { events_.push_back({OutputEventKind::Arm, {}, tag}); }
void Output::openDormant(const Span& tag) { events_.push_back({OutputEventKind::Dormant, {}, tag}); }
void Output::close() { events_.push_back({OutputEventKind::Close}); }

bool Output::step() {
  if (++steps_ <= kMaxRenderSteps && bytes_ <= kMaxRenderedBytes) return true;
  const Span last = events_.empty() ? Span() : events_.back().text.span();
  fail(cat("the template passes the limit of ", steps_ > kMaxRenderSteps
                                                    ? cat(kMaxRenderSteps, " steps")
                                                    : cat(kMaxRenderedBytes >> 20, " MiB of text")),
       last);
  return false;
}

void Output::fail(std::string message, const Span& span) {
  if (!failure_) failure_ = Diagnostic{std::move(message), span};
}

TracedText Output::asText() const {
  TracedText text;
  int depth = 0;
  for (const Event& event : events_) {
    if (depth == 0 && event.kind == OutputEventKind::Text) text.append(event.text);
    if (depth == 0 && event.kind == OutputEventKind::Choice) text.append(holeFor(event.tag));
    if (event.kind == OutputEventKind::Choice || event.kind == OutputEventKind::Dormant) ++depth;
    if (event.kind == OutputEventKind::Close) depth = std::max(depth - 1, 0);
  }
  return text;
}

}  // namespace condor_policy::repository
