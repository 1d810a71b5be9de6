#include "engine/history/joining.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "engine/history/codes.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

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
  const auto strength = [](const auto& vote) { return std::pair(vote.second, -std::abs(vote.first)); };
  return std::ranges::max_element(votes, {}, strength)->first;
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

// Each log's events, by the host that first submitted a job of this id there. A log that does not say goes
// with the first that does.
std::map<std::string, EventList> bySubmitHost(const Logs& all, const EventList& events) {
  std::map<std::size_t, std::string> hostOfSeries;
  for (const JobEvent& event : events) {
    if (event.type == EventType::Submitted)
      hostOfSeries.emplace(all.files[event.line.file].series, nameOfAddress(event.address));
  }
  const std::string usual = hostOfSeries.empty() ? "" : hostOfSeries.begin()->second;
  std::map<std::string, EventList> lists;
  for (const JobEvent& event : events) {
    const std::string* host = valueAt(hostOfSeries, all.files[event.line.file].series);
    lists[host != nullptr ? *host : usual].push_back(event);
  }
  return lists;
}

EventList distinctEvents(const Logs& all, const EventList& events) {
  std::map<std::size_t, EventList> bySeries;
  std::set<std::string> seen;  // logs may have been joined into one stream
  for (const JobEvent& event : events) {
    const std::size_t series = all.files[event.line.file].series;
    const std::string key =
        cat(series, ' ', static_cast<int>(event.type), ' ', event.line.time.text(), event.address);
    if (seen.insert(key).second) bySeries[series].push_back(event);
  }
  std::vector<EventList> lists;
  lists.reserve(bySeries.size());
  for (auto& [series, list] : bySeries) lists.push_back(std::move(list));
  // The fullest leads; of equals, the last by name, which is seldom the global log.
  std::ranges::reverse(lists);
  std::ranges::stable_sort(lists, std::greater(), [](const EventList& list) { return list.size(); });
  EventList merged;
  for (EventList& list : lists)
    merged = merged.empty() ? std::move(list) : mergeEvents(merged, std::move(list));
  return merged;
}

// One ending is often several events: 024 and 004, 007 and 012, 004 and 009.
bool continuesEnding(const Run& run, const JobEvent& event) {
  const bool settled = run.has(EventType::Held) || run.has(EventType::Aborted);
  const JobEvent* evicted = run.find(EventType::Evicted);
  const std::int64_t delay = gap(run.events.back(), event);
  if (run.has(EventType::Terminated) || delay > kWindDownSeconds) return false;
  if (event.type == EventType::Evicted) return evicted == nullptr;
  if (settled) return false;
  // The failure ended the run, whoever removed the job on seeing it.
  if (event.type == EventType::Aborted && run.has(EventType::ShadowException)) return false;
  if (evicted != nullptr && evicted->code != 0) {
    return evicted->code == code::kClaimDeactivated ||
           evicted->code == (event.type == EventType::Held ? event.code : code::kJobRemoved) ||
           (!event.reason.empty() && evicted->reason == event.reason);
  }
  if (evicted != nullptr && evicted->requeued) return false;
  return !run.has(EventType::ReconnectFailed) && delay <= kSameActSeconds;
}

class RunBuilder {
 public:
  explicit RunBuilder(JobKey job) : job_(job) {}

  void take(const JobEvent& event) {
    if (histories_.empty() || event.type == EventType::Submitted) {
      histories_.push_back({.job = job_, .hasEventLog = true});
      open_ = ending_ = false;
      staged_.reset();
      error_.reset();
    }
    histories_.back().staging.reset();
    switch (event.type) {
      case EventType::FileTransfer:
        staged_ = event;
        if (!open_) histories_.back().staging = event;
        ending_ = false;
        break;
      case EventType::OutputSent:
        if (open_) run().outputs.push_back(event.line.time);
        break;
      case EventType::ImageSize:
        if (open_ || ending_) run().use.update(event.use);
        break;
      case EventType::Executing:
      case EventType::NodeExecuting: begin(event); break;
      case EventType::Submitted:
      case EventType::PostScript:
      case EventType::Released: putBetween(event); break;
      case EventType::Held:
      case EventType::Aborted:
      case EventType::ShadowException:
      case EventType::Evicted:
      case EventType::Terminated:
      case EventType::ReconnectFailed: finish(withCodeOfError(event)); break;
      case EventType::RemoteError:
        error_ = event;
        open_ ? add(event) : histories_.back().between.push_back(event);
        break;
      default:
        if (!open_) openAttempt(event);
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
    runs.push_back({.staged = staged_ ? std::optional(staged_->line.time) : std::nullopt});
    staged_.reset();
    open_ = true;
    ending_ = false;
  }

  void add(const JobEvent& event) {
    run().learnPlace(event.slot, event.address);
    if (!run().starterPid) run().starterPid = event.starterPid;
    const std::optional<double> cpus = run().use.cpus.allocated;  // of all a parallel job's nodes
    run().use.update(event.use);
    if (cpus) run().use.cpus.allocated = cpus;
    if (event.pilot.isKnown()) run().pilot = event.pilot;
    run().events.push_back(event);
  }

  // Some releases log the start anew when a job goes on in its slot after saving its progress.
  bool restartsAfterCheckpoint(const JobEvent& event) {
    if (staged_ || event.address != run().address || event.type != EventType::Executing) return false;
    return !run().outputs.empty() && secondsBetween(run().outputs.back(), event.line.time) <= kSameActSeconds;
  }

  // Before 24.3 an eviction has no code, but the starter's error just before it does.
  JobEvent withCodeOfError(JobEvent event) const {
    if (event.type != EventType::Evicted || event.code != 0 || event.requeued || event.reason.empty())
      return event;
    if (!error_ || gap(*error_, event) > kWindDownSeconds) return event;
    event.code = error_->code != 0 ? error_->code : code::kStarterError;
    event.subcode = error_->subcode;
    return event;
  }

  // The job was given a slot and lost it again, with no start in the log.
  void openAttempt(const JobEvent& ending) {
    std::vector<JobEvent>& between = histories_.back().between;
    const bool sawItsBeginning = staged_ || !histories_.back().runs.empty() || !between.empty();
    const std::string address = staged_ ? staged_->address : "";
    openRun();
    run().learnPlace({}, address);
    run().neverStarted = sawItsBeginning && ending.type != EventType::Terminated && !ending.requeued;
    if (between.empty() || between.back().type != EventType::RemoteError ||
        gap(between.back(), ending) > kWindDownSeconds)
      return;
    add(between.back());
    between.pop_back();
  }

  void begin(const JobEvent& event) {
    if (open_ && restartsAfterCheckpoint(event)) return;
    // A parallel job logs each of its nodes, and then itself.
    const bool joins = open_ && run().events.back().type == EventType::NodeExecuting;
    if (!joins) {
      openRun();
      run().start = event.line.time;
    } else if (event.type == EventType::NodeExecuting && event.use.cpus.allocated) {
      run().use.cpus.allocated = run().use.cpus.allocated.value_or(0) + *event.use.cpus.allocated;
    }
    add(event);
  }

  void finish(const JobEvent& event) {
    if (!open_ && ending_ && continuesEnding(run(), event)) return add(event);
    const bool needsRun = event.type == EventType::Evicted || event.type == EventType::Terminated ||
                          event.type == EventType::ReconnectFailed;
    if (!open_ && !needsRun) return putBetween(event);
    if (!open_) openAttempt(event);
    error_.reset();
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
  std::optional<JobEvent> staged_;
  std::optional<JobEvent> error_;
};

}  // namespace

std::vector<JobHistory> historiesFromEvents(const Logs& all, JobKey job, const EventList& events) {
  std::vector<JobHistory> histories;
  for (const auto& [host, list] : bySubmitHost(all, events)) {
    RunBuilder builder(job);
    for (const JobEvent& event : distinctEvents(all, list)) builder.take(event);
    std::vector<JobHistory> more = std::move(builder).result();
    // Each host's are in order already, which dates without a year might not show.
    const bool areEarlier = !histories.empty() && histories.back().lastTime() && more.back().lastTime() &&
                            secondsBetween(*more.back().lastTime(), *histories.back().lastTime()) > 0;
    histories.insert(areEarlier ? histories.begin() : histories.end(), more.begin(), more.end());
  }
  return histories;
}

}  // namespace condor_policy::history
