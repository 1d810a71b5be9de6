#include "explain/eviction/timeline.h"

#include <algorithm>
#include <array>

#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::eviction {
namespace {

using history::EventType;

constexpr std::array kInterruptions = {EventType::Suspended, EventType::Unsuspended, EventType::Disconnected,
                                       EventType::Reconnected};

void addRun(std::vector<Moment>& moments, const JobStory& story, std::size_t index) {
  const Run& run = story.history.runs[index];
  const std::string name = cat("run ", index + 1);
  const std::string place = run.slot.empty() ? run.machine() : run.slot;
  const RunVerdict& verdict = story.verdicts[index];
  moments.push_back({run.start, cat(name, " started", place.empty() ? "" : " on ", place)});
  const std::size_t first = moments.size();
  for (const history::JobEvent& event : run.events) {
    if (std::find(kInterruptions.begin(), kInterruptions.end(), event.type) == kInterruptions.end()) continue;
    moments.push_back({event.line.time, "  " + describeEvent(event)});
  }
  for (const auto& [kind, what] :
       {std::pair(history::SignKind::Retiring, "  due to be evicted, but allowed to run on"),
        std::pair(history::SignKind::Preempting, "  told to stop")}) {
    const history::Sign* sign = run.startd.find(kind);
    if (sign == nullptr || verdict.ending != Ending::Evicted || !run.end) continue;
    const history::LogTime time = sign->line.time.plus(run.startd.offset);
    // Unless the job lingered, the line of its eviction says as much.
    const std::int64_t lead = history::secondsBetween(time, *run.end);
    if (lead > 2) moments.push_back({run.end->plus(-lead), what});
  }
  std::stable_sort(
      moments.begin() + static_cast<std::ptrdiff_t>(first), moments.end(),
      [](const Moment& a, const Moment& b) { return history::secondsBetween(*a.time, *b.time) > 0; });
  if (verdict.ending == Ending::None) return;
  moments.push_back(
      {run.end,
       cat(name, run.seconds() ? ", after " + formatDuration(*run.seconds()) : "", ": ",
           describeEnding(story, index),
           verdict.ending == Ending::Failed && !verdict.reason.empty() ? ": " + verdict.reason : "")});
}

}  // namespace

std::vector<Moment> timelineOf(const JobStory& story) {
  std::vector<Moment> moments;
  const std::vector<history::JobEvent>& between = story.history.between;
  auto next = between.begin();
  const auto addEventsUntil = [&](const std::optional<history::LogTime>& time) {
    for (; next != between.end() && (!time || history::secondsBetween(next->line.time, *time) >= 0); ++next) {
      if (!describeEvent(*next).empty()) moments.push_back({next->line.time, describeEvent(*next)});
    }
  };
  for (std::size_t i = 0; i < story.history.runs.size(); ++i) {
    const Run& run = story.history.runs[i];
    if (run.lastTime()) addEventsUntil(run.start ? run.start : run.end);
    addRun(moments, story, i);
  }
  addEventsUntil(std::nullopt);
  return moments;
}

}  // namespace condor_policy::eviction
