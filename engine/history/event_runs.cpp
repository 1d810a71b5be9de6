#include "engine/history/event_runs.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "engine/history/codes.h"

namespace condor_policy::history {
namespace {

using EventList = std::vector<JobEvent>;

// Two logs stamp one event within this of each other.
constexpr std::int64_t kSameEventSeconds = 1;
// A hold or a removal is logged this soon after the eviction that it causes.
constexpr std::int64_t kSameActSeconds = 5;
// The shadow may take this long to log an eviction whose cause it has logged already.
constexpr std::int64_t kWindDownSeconds = 120;

std::int64_t gap(const JobEvent& from, const JobEvent& to) {
  return secondsBetween(from.line.time, to.line.time);
}

// What to add to the times of `other`, a log that may be in another zone, as one in UTC is.
std::int64_t zoneShift(const EventList& known, const EventList& other) {
  constexpr std::size_t kSample = 8;
  std::map<std::int64_t, std::size_t> votes = {{0, 0}};
  for (std::size_t i = 0; i < std::min(other.size(), kSample); ++i) {
    for (const JobEvent& event : known) {
      if (event.type != other[i].type || event.address != other[i].address) continue;
      const std::int64_t seconds = gap(other[i], event);
      if (isZoneAndSkew(seconds) && std::abs(seconds - zonePart(seconds)) <= kSameEventSeconds) {
        ++votes[zonePart(seconds)];
      }
    }
  }
  const auto weaker = [](const auto& a, const auto& b) {
    return std::pair(a.second, -std::abs(a.first)) < std::pair(b.second, -std::abs(b.first));
  };
  return std::max_element(votes.begin(), votes.end(), weaker)->first;
}

EventList mergeEvents(const EventList& known, EventList other) {
  const std::int64_t shift = zoneShift(known, other);
  EventList merged;
  auto next = known.begin();
  for (JobEvent& event : other) {
    event.line.time = event.line.time.plus(shift);
    while (next != known.end() && gap(*next, event) > kSameEventSeconds) merged.push_back(*next++);
    auto twin = next;
    while (twin != known.end() && gap(event, *twin) <= kSameEventSeconds && twin->type != event.type) ++twin;
    if (twin == known.end() || gap(event, *twin) > kSameEventSeconds) {
      while (next != known.end() && gap(*next, event) >= 0) merged.push_back(*next++);
      merged.push_back(std::move(event));
      continue;
    }
    merged.insert(merged.end(), next, twin);
    merged.push_back(twin->cutShort ? event : *twin);
    next = twin + 1;
  }
  merged.insert(merged.end(), next, known.end());
  return merged;
}

EventList distinctEvents(const Logs& all, const EventList& events) {
  std::map<std::size_t, EventList> bySeries;
  std::set<std::string> seen;  // logs may have been joined into one stream
  for (const JobEvent& event : events) {
    const std::size_t series = all.files[event.line.file].series;
    const std::string key = std::to_string(series) + ' ' + std::to_string(static_cast<int>(event.type)) +
                            ' ' + event.line.time.text() + event.address;
    if (seen.insert(key).second) bySeries[series].push_back(event);
  }
  std::vector<EventList> lists;
  lists.reserve(bySeries.size());
  for (auto& [series, list] : bySeries) lists.push_back(std::move(list));
  // The fullest leads; of equals, the last by name, which is seldom the global log.
  std::reverse(lists.begin(), lists.end());
  std::stable_sort(lists.begin(), lists.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  EventList merged;
  for (EventList& list : lists)
    merged = merged.empty() ? std::move(list) : mergeEvents(merged, std::move(list));
  return merged;
}

// One ending is often several events: 024 and 004, 007 and 012, 004 and 009.
bool continuesEnding(const Run& run, const JobEvent& event) {
  const bool settled = run.find(EventType::Held) != nullptr || run.find(EventType::Aborted) != nullptr;
  const JobEvent* evicted = run.find(EventType::Evicted);
  const std::int64_t delay = gap(run.events.back(), event);
  if (run.find(EventType::Terminated) != nullptr || delay > kWindDownSeconds) return false;
  if (event.type == EventType::Evicted) return evicted == nullptr;
  if (settled) return false;
  if (evicted != nullptr && evicted->code != 0) {
    return evicted->code == code::kClaimDeactivated ||
           evicted->code == (event.type == EventType::Held ? event.code : code::kJobRemoved) ||
           (event.type == EventType::Aborted && evicted->reason == event.reason);
  }
  if (evicted != nullptr && evicted->requeued) return false;
  return run.find(EventType::ReconnectFailed) == nullptr && delay <= kSameActSeconds;
}

class RunBuilder {
 public:
  explicit RunBuilder(JobKey job) : job_(job) {}

  void take(const JobEvent& event) {
    if (histories_.empty() || event.type == EventType::Submitted) {
      histories_.push_back({.job = job_, .hasEventLog = true});
      open_ = ending_ = false;
      staged_.reset();
    }
    switch (event.type) {
      case EventType::FileTransfer:
        staged_ = event.line.time;
        ending_ = false;
        break;
      case EventType::Executing:
      case EventType::NodeExecuting: begin(event); break;
      case EventType::Submitted:
      case EventType::Released: putBetween(event); break;
      case EventType::Held:
      case EventType::Aborted:
      case EventType::ShadowException:
      case EventType::Evicted:
      case EventType::Terminated:
      case EventType::ReconnectFailed: finish(event); break;
      case EventType::RemoteError: open_ ? add(event) : putBetween(event); break;
      default:
        if (!open_) openRun();
        add(event);
    }
  }

  std::vector<JobHistory> result() && { return std::move(histories_); }

 private:
  Run& run() { return histories_.back().runs.back(); }

  void putBetween(const JobEvent& event) {
    histories_.back().between.push_back(event);
    ending_ = false;
    staged_.reset();
  }

  void openRun() {
    std::vector<Run>& runs = histories_.back().runs;
    if (!runs.empty()) runs.back().superseded = true;
    runs.push_back({.staged = std::exchange(staged_, std::nullopt)});
    open_ = true;
    ending_ = false;
  }

  void add(const JobEvent& event) {
    run().learnPlace(event.slot, event.address);
    if (!run().starterPid) run().starterPid = event.starterPid;
    if (!run().cpus) run().cpus = event.cpus;
    run().events.push_back(event);
  }

  void begin(const JobEvent& event) {
    // A parallel job logs each of its nodes, and then itself.
    const bool joins = open_ && run().events.back().type == EventType::NodeExecuting;
    if (!joins) {
      openRun();
      run().start = event.line.time;
    } else if (event.type == EventType::NodeExecuting && event.cpus) {
      run().cpus = run().cpus.value_or(0) + *event.cpus;
    }
    add(event);
  }

  void finish(const JobEvent& event) {
    if (!open_ && ending_ && continuesEnding(run(), event)) return add(event);
    const bool needsRun = event.type == EventType::Evicted || event.type == EventType::Terminated ||
                          event.type == EventType::ReconnectFailed;
    if (!open_ && !needsRun) return putBetween(event);
    if (!open_) openRun();
    add(event);
    run().end = event.line.time;
    run().endIsLogged = true;
    open_ = false;
    ending_ = true;
  }

  JobKey job_;
  std::vector<JobHistory> histories_;
  bool open_ = false;
  bool ending_ = false;  // the last run has ended, and nothing else has happened since
  std::optional<LogTime> staged_;
};

}  // namespace

std::vector<JobHistory> historiesFromEvents(const Logs& all, JobKey job, const EventList& events) {
  RunBuilder builder(job);
  for (const JobEvent& event : distinctEvents(all, events)) builder.take(event);
  return std::move(builder).result();
}

}  // namespace condor_policy::history
