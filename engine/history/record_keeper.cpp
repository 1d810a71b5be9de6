#include "engine/history/record_keeper.h"

#include <algorithm>
#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr std::size_t kMostSkipsShown = 3;

bool isRoutine(const JobEvent& event) {
  return event.type == EventType::Submitted || event.type == EventType::Executing ||
         event.type == EventType::FileTransfer || event.type == EventType::OutputSent ||
         event.type == EventType::ImageSize || event.type == EventType::Terminated;
}

bool plainlyFinished(const RunSighting& sighting) {
  if (sighting.witness == LogAuthor::Startd) {
    return sighting.has(SignKind::JobDone) && !sighting.has(SignKind::StarterDied);
  }
  return !sighting.events.empty() && sighting.events.back().type == EventType::Terminated;
}

bool showsAnInterruption(const JobAd& ad) {
  return ad.integer("NumJobStarts") > 1 || ad.integer("NumVacates") > 0 || ad.has("LastVacateTime") ||
         ad.has("VacateReasonCode") || ad.has("HoldReason") || ad.has("LastHoldReason") ||
         ad.integer("JobStatus") == kHeld ||
         (ad.integer("NumJobStarts") > 0 && ad.integer("JobStatus") == kRemoved);
}

}  // namespace

void RecordKeeper::count(JobKey job) {
  logs_.census.add(job);
  if (options_.keepsUnfinished && options_.jobs.takes(job)) dropped_.emplace(job, false);
}

bool RecordKeeper::isWorthKeeping(const JobAd& ad) const {
  if (options_.keepsFinished || showsAnInterruption(ad)) return true;
  const bool endedWell = (ad.isEpoch() || ad.integer("JobStatus") == kCompleted) &&
                         ad.integer("ExitCode").value_or(0) == 0 && ad.integer("ExitBySignal") != 1;
  return options_.keepsUnfinished && (!endedWell || ad.has("DAGNodeName") || ad.has("DAG_NodesTotal"));
}

void RecordKeeper::focusOnKnownRuns() {
  focused_ = true;
  const auto addPlace = [this](std::string_view slot, std::string_view address) {
    if (slot.empty() && address.empty()) return;
    for (const std::string_view place : {machineOf(slot), aliasOf(address), hostOf(address)}) {
      if (!place.empty()) places_.insert(toLower(place));
    }
    const std::string name = toLower(textBefore(slot, "@"));
    slots_.insert({name, name.substr(0, name.rfind('_'))});
  };
  for (const auto& [job, records] : logs_.jobs) {
    clusters_.insert(clusters_.end(), job.cluster);
    for (const JobEvent& event : records.events) {
      if (event.type != EventType::Submitted) addPlace(event.slot, event.address);
    }
    for (const RunSighting& sighting : records.sightings) addPlace(sighting.slot, sighting.address);
    for (const JobAd& ad : records.ads) {
      for (const char* name : {"RemoteHost", "LastRemoteHost"}) addPlace(ad.string(name), {});
    }
    for (const JobAd& ad : records.epochs) addPlace(ad.string("RemoteHost"), {});
  }
}

bool RecordKeeper::wantsPreemptionsOn(std::string_view machine, std::string_view address) const {
  return !focused_ || places_.contains(toLower(machine)) || places_.contains(hostOf(address));
}

bool RecordKeeper::wantsSlot(std::string_view slot) const {
  const std::string_view name = localSlotName(slot);
  return !focused_ || name.empty() || slots_.contains(toLower(name));
}

bool RecordKeeper::wantsMatchesOf(JobKey job) const {
  return options_.jobs.cluster ? options_.jobs.cluster == job.cluster
                               : !focused_ || clusters_.contains(job.cluster);
}

std::set<std::string> RecordKeeper::userLogs() const {
  std::set<std::string> paths;
  for (const auto& [job, records] : logs_.jobs) {
    for (const JobAd& ad : records.ads) {
      for (const std::string_view name : {"UserLog", "DAGManNodesLog"}) {
        if (!ad.string(name).empty()) paths.insert(joinPath(ad.string("Iwd"), ad.string(name)));
      }
    }
  }
  return paths;
}

bool RecordKeeper::hasRoom(std::size_t size, std::size_t limit, const std::string& subject) {
  if (size >= limit && overflowed_.insert(subject).second) {
    warn(cat("the logs hold more than the limit of ", limit, " records of ", subject,
             "; the rest were skipped"));
  }
  return size < limit;
}

bool RecordKeeper::hasRoom(std::size_t records, JobKey job) {
  return records < kMaxRecordsPerJob || hasRoom(records, kMaxRecordsPerJob, cat("job ", job.text()));
}

void RecordKeeper::add(JobKey job, JobEvent event) {
  JobRecords& records = logs_.jobs[job];
  std::vector<JobEvent>& events = records.events;
  // A long run logs its size thousands of times, and the last will do.
  if (event.type == EventType::ImageSize && !events.empty() && events.back().type == event.type &&
      events.back().line.file == event.line.file)
    events.pop_back();
  if (!hasRoom(events.size(), job)) return;
  const bool finished = event.type == EventType::Terminated;
  const bool failed = event.hasFailed();
  // Events are large and most jobs have few, so doubling would waste much of the memory.
  if (events.size() == events.capacity()) events.reserve(events.size() + events.size() / 4 + 1);
  events.push_back(std::move(event));
  if (!wantsAll() || options_.keepsFinished || !finished ||
      (options_.keepsUnfinished && (failed || !events.front().node.empty())))
    return;
  if (std::ranges::all_of(events, isRoutine) &&
      std::ranges::count(events, EventType::Executing, &JobEvent::type) <= 1 && records.sightings.empty() &&
      records.ads.empty()) {
    logs_.jobs.erase(job);
    if (options_.keepsUnfinished) dropped_[job] = true;
  }
}

void RecordKeeper::add(JobKey job, RunSighting sighting) {
  // Old releases end a finished job forcibly too, which makes no eviction unless another log says so.
  const bool unremarkable = sighting.witness == LogAuthor::Startd && !sighting.find(SignKind::Preempting) &&
                            sighting.find(SignKind::DeactivatedForcibly) &&
                            !sighting.find(SignKind::Coalesced);
  if (wantsAll() && (plainlyFinished(sighting) || unremarkable) && !logs_.jobs.contains(job)) return;
  if (!wantsAll() && sighting.successor && sighting.successor->job) rivals_.insert(*sighting.successor->job);
  std::vector<RunSighting>& sightings = logs_.jobs[job].sightings;
  if (hasRoom(sightings.size(), job)) sightings.push_back(std::move(sighting));
}

// The same file holds ads of other kinds: of a shadow's start, and of each transfer.
void RecordKeeper::addEpoch(JobKey job, JobAd ad) {
  const std::string type = ad.string("EpochAdType");
  if (type.empty() ? !ad.has("JobStatus") : type != "EPOCH") return;
  std::vector<JobAd>& epochs = logs_.jobs[job].epochs;
  JobAd* same = firstThat(epochs, [&](const JobAd& other) {
    return other.integer("JobCurrentStartDate") == ad.integer("JobCurrentStartDate") &&
           other.integer("NumShadowStarts") == ad.integer("NumShadowStarts") &&
           other.string("GlobalJobId") == ad.string("GlobalJobId");
  });
  if (same == nullptr) {
    if (hasRoom(epochs.size(), job)) epochs.push_back(std::move(ad));
  } else if (ad.integer("EpochWriteDate") > same->integer("EpochWriteDate")) {
    *same = std::move(ad);
  }
}

void RecordKeeper::add(JobKey job, JobAd ad) {
  if (rivals_.contains(job)) logs_.rivals.insert_or_assign(job, ad);
  if (!options_.jobs.takes(job)) return;
  if (wantsAll() && !logs_.jobs.contains(job) && !isWorthKeeping(ad)) return;
  if (ad.isEpoch()) return addEpoch(job, std::move(ad));
  // Of several ads of one job, only the latest is kept.
  std::vector<JobAd>& ads = logs_.jobs[job].ads;
  const auto idOf = [](const JobAd& one) { return one.string("GlobalJobId"); };
  JobAd* same = firstWith(ads, idOf, idOf(ad));
  if (same == nullptr) {
    constexpr std::size_t kMaxJobsOfOneId = 100;
    if (hasRoom(ads.size(), kMaxJobsOfOneId, cat("jobs called ", job.text()))) ads.push_back(std::move(ad));
  } else if (ad.integer("EnteredCurrentStatus") >= same->integer("EnteredCurrentStatus")) {
    *same = std::move(ad);
  }
}

void RecordKeeper::add(LoggedMatch match) {
  const std::string machine = toLower(machineOf(match.slot));
  MachineMatches& matches = logs_.matches[machine];
  if (hasRoom(matches.all().size(), kMaxMatchesPerMachine, machine)) matches.add(std::move(match));
}

void RecordKeeper::startFile(std::string path, std::size_t series) {
  logs_.files.push_back({std::move(path), series});
  number_ = 0;
  skipped_ = 0;
  lastKind_.reset();
}

Line RecordKeeper::keep() const { return keep(stamps_.time().value_or(LogTime())); }

Line RecordKeeper::keep(const LogTime& time) const {
  return {fileIndex(), number_, withoutSecrets(trim(text_.substr(0, kMaxKeptBytes))), time};
}

void RecordKeeper::warn(std::string message) {
  logs_.warnings.push_back({.message = std::move(message), .severity = Severity::Warning});
}

void RecordKeeper::skip(std::size_t line, std::string_view what) {
  if (++skipped_ <= kMostSkipsShown) warn(cat(file().path, ':', line, ": ", what));
}

void RecordKeeper::finishFile() {
  if (file().kinds.empty()) {
    // It is no log, so its faults are of no interest.
    logs_.warnings.resize(logs_.warnings.size() - std::min(skipped_, kMostSkipsShown));
  } else if (skipped_ > kMostSkipsShown) {
    warn(cat(file().path, ": skipped ", counted(skipped_ - kMostSkipsShown, "more damaged place")));
  }
}

Logs RecordKeeper::finish() && {
  // Another log may hold only the start of a job that is known to have finished.
  std::erase_if(logs_.jobs, [this](const auto& entry) {
    const auto& [job, records] = entry;
    const bool* dropped = valueAt(dropped_, job);
    const auto saysMore = [](const JobEvent& event) {
      return !isRoutine(event) || event.type == EventType::Terminated;
    };
    return dropped != nullptr && *dropped && records.ads.empty() &&
           std::ranges::none_of(records.events, saysMore);
  });
  for (auto& [machine, matches] : logs_.matches) matches.sortIndexes();
  logs_.jobsSeen = dropped_.size();
  return std::move(logs_);
}

}  // namespace condor_policy::history
