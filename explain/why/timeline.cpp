#include "explain/why/timeline.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::why {
namespace {

using eviction::Ending;
using eviction::JobStory;
using eviction::RunVerdict;
using history::EventType;
using history::Run;

constexpr std::array kInterruptions = {EventType::Suspended, EventType::Unsuspended, EventType::Disconnected,
                                       EventType::Reconnected};

void addRun(std::vector<Moment>& moments, const JobStory& story, std::size_t index) {
  const Run& run = story.history.runs[index];
  const std::string name = cat("run ", index + 1);
  const std::string place = run.slot.empty() ? run.machine() : run.slot;
  const RunVerdict& verdict = story.verdicts[index];
  moments.push_back({run.neverStarted ? (run.staged ? run.staged : run.end) : run.start,
                     cat(name, run.neverStarted ? " was given a slot" : " started",
                         place.empty()      ? ""
                         : run.neverStarted ? ": "
                                            : " on ",
                         place)});
  const std::size_t first = moments.size();
  for (const history::JobEvent& event : run.events) {
    if (hasItem(kInterruptions, event.type))
      moments.push_back({event.line.time, "  " + eviction::describeEvent(event)});
  }
  if (run.lastCheckpoint && run.lastCheckpoint != run.end)
    moments.push_back({run.lastCheckpoint, "  saved its last checkpoint"});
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
  moments.push_back({run.end, cat(name, run.seconds() ? ", after " + formatDuration(*run.seconds()) : "",
                                  ": ", eviction::describeEnding(story, index))});
}

// The runs from `first` on that the job's ad only counts.
Moment describeCountedRuns(const JobStory& story, std::size_t first) {
  std::map<std::string, std::size_t> endings;
  std::size_t end = first;
  for (; end < story.verdicts.size() && story.history.runs[end].onlyCounted; ++end)
    ++endings[eviction::describeEnding(story, end)];
  std::vector<std::string> parts;
  parts.reserve(endings.size());
  for (const auto& [ending, count] : endings)
    parts.push_back(endings.size() == 1 ? ending : cat(count, ' ', ending));
  return {std::nullopt,
          cat(end == first + 1 ? cat("run ", end) : cat("runs ", first + 1, " to ", end),
              endings.size() > 1 ? ", in an order that the ad does not keep: " : ": ", join(parts, ", "))};
}

}  // namespace

std::vector<Moment> timelineOf(const JobStory& story) {
  std::vector<Moment> moments;
  const std::vector<Run>& runs = story.history.runs;
  if (story.history.submission() == nullptr && story.history.ad != nullptr) {
    if (const auto queued = story.history.timeIn(*story.history.ad, "QDate"))
      moments.push_back({queued, "submitted"});
  }
  story.history.inOrder(
      [&](const history::JobEvent& event) {
        const std::string what = eviction::describeEvent(event);
        if (!what.empty())
          moments.push_back({event.undated ? std::nullopt : std::optional(event.line.time), what});
      },
      [&](std::size_t run) {
        if (!runs[run].onlyCounted) return addRun(moments, story, run);
        if (run == 0 || !runs[run - 1].onlyCounted) moments.push_back(describeCountedRuns(story, run));
      });
  return moments;
}

}  // namespace condor_policy::why
