#include "engine/replay/history_ads.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/facts/universes.h"
#include "engine/history/job_history.h"
#include "engine/history/read_logs.h"
#include "engine/negotiator/ads.h"
#include "engine/schedd/job_state.h"
#include "engine/source/collections.h"
#include "engine/startd/clock.h"

namespace condor_policy::replay {
namespace {

// The reader of ads is the quicker by far, but takes only plain files of job ads.
bool needsLogReader(std::string_view text) {
  constexpr std::size_t kSample = 8192;
  const std::string_view head = trimLeft(withoutByteOrderMark(text.substr(0, kSample)));
  const bool startsWithEvent = head.size() > 4 && isDigit(head[0]) && head.substr(3, 2) == " (";
  return head.starts_with("\x1f\x8b") || startsWithEvent || hasText(head, "\n...\n") ||
         hasText(head, "EventTypeNumber") || hasText(head, "\"_source\"");
}

// A log's dates may lack the year. Its first is then put into any, and the others follow from that.
class LogClock {
 public:
  std::int64_t secondsOf(const history::LogTime& time) {
    std::optional<std::int64_t> seconds = time.toEpoch();
    if (!seconds) seconds = last_ += history::secondsBetween(history::LogTime::fromEpoch(last_), time);
    latest_ = std::max(latest_, *seconds);
    return *seconds;
  }
  // Of all the times that it has read.
  std::int64_t latest() const { return latest_; }

 private:
  std::int64_t last_ = startd::kDefaultNow;
  std::int64_t latest_ = 0;
};

void addSuspensions(const history::Run& run, LogClock& clock, classad::AdBuilder& ad) {
  std::int64_t seconds = 0;
  std::int64_t since = 0;
  const auto resumeAt = [&](std::int64_t time) {
    if (since != 0) seconds += std::max<std::int64_t>(0, time - std::exchange(since, 0));
  };
  for (const history::JobEvent& event : run.events) {
    if (event.undated) continue;
    const std::int64_t time = clock.secondsOf(event.line.time);
    if (event.type == history::EventType::Suspended && since == 0) since = time;
    if (event.type == history::EventType::Unsuspended) resumeAt(time);
  }
  if (run.end) resumeAt(clock.secondsOf(*run.end));
  ad.setInteger("CommittedSuspensionTime", seconds).setInteger("CumulativeSuspensionTime", seconds);
  ad.setInteger("LastSuspensionTime", since);
}

void addRuns(const history::JobHistory& job, LogClock& clock, classad::AdBuilder& ad) {
  std::int64_t runs = 0;
  std::int64_t allSeconds = 0;
  history::ResourceUse use;
  for (const history::Run& run : job.runs) {
    use.update(run.use);
    if (!run.start || run.neverStarted) continue;
    const std::int64_t began = clock.secondsOf(run.staged.value_or(*run.start));
    const std::int64_t executed = clock.secondsOf(*run.start);
    const std::int64_t ended = executed + run.seconds().value_or(0);
    if (++runs == 1) ad.setInteger("JobStartDate", began);
    const bool isRunning = !run.end && !run.superseded && &run == &job.runs.back();
    if (isRunning) ad.setInteger("JobStatus", schedd::kRunningJob);
    allSeconds += isRunning ? 0 : ended - began;
    addSuspensions(run, clock, ad);
    ad.setInteger("JobCurrentStartDate", began).setInteger("JobCurrentStartExecutingDate", executed);
    ad.setInteger("LastRemoteWallClockTime", ended - began).setString("LastRemoteHost", run.slot);
    if (run.find(history::EventType::Terminated) != nullptr)
      ad.setInteger("JobStatus", history::kCompleted).setInteger("CompletionDate", ended);
  }
  ad.setInteger("NumJobStarts", runs).setInteger("RemoteWallClockTime", allSeconds);
  const auto put = [&ad](classad::Name name, std::optional<double> amount) {
    if (amount) ad.setInteger(name, static_cast<std::int64_t>(std::clamp(*amount, 0.0, 1e15)));
  };
  put("RequestCpus", use.cpus.requested);
  put("RequestGPUs", use.gpus.requested);
  put("RequestMemory", use.memory.requested);
  put("RequestDisk", use.disk.requested);
  put("MemoryUsage", use.memory.used);
  put("DiskUsage", use.disk.used);
}

classad::Ad adFromLog(const history::JobHistory& job, LogClock& clock) {
  const std::string user = job.owner().empty() ? "unknown" : job.owner();
  classad::AdBuilder ad;
  ad.setBoolean(kMadeFromLog, true)
      .setInteger("ClusterId", job.job.cluster)
      .setInteger("ProcId", job.job.proc);
  ad.setString("Owner", user.substr(0, user.find('@'))).setString("User", user);
  ad.setInteger("JobUniverse", facts::kVanillaUniverse).setInteger("JobStatus", history::kIdle);
  if (!job.node().empty()) ad.setString("DAGNodeName", job.node());
  if (const history::JobEvent* submission = job.submission())
    ad.setInteger("QDate", clock.secondsOf(submission->line.time));
  addRuns(job, clock, ad);
  const auto noteRemoval = [&](const history::JobEvent& event) {
    if (event.type != history::EventType::Aborted) return;
    ad.setInteger("JobStatus", history::kRemoved).setString("RemoveReason", event.reason);
    ad.setInteger("EnteredCurrentStatus", clock.secondsOf(event.line.time));
  };
  std::ranges::for_each(job.between, noteRemoval);
  if (!job.runs.empty()) std::ranges::for_each(job.runs.back().events, noteRemoval);
  if (const std::optional<history::LogTime> last = job.lastTime()) clock.secondsOf(*last);
  return ad.build();
}

Result<std::vector<classad::Ad>> readThroughLogs(const FileSystem& files,
                                                 const std::vector<std::string>& paths, Workload& workload) {
  Result<history::Logs> logs = history::readLogs(files, paths, {.keepsFinished = true});
  if (!logs) return logs.error();
  addAll(workload.warnings, logs->warnings);
  std::vector<classad::Ad> ads;
  LogClock clock;
  const auto keep = [&](const history::JobAd& ad) {
    ads.push_back(ad.ad);
    workload.texts.push_back(ad.text);
  };
  for (const auto& [key, records] : logs->jobs) {
    if (!records.ads.empty() || !records.epochs.empty()) {
      std::ranges::for_each(records.ads, keep);
      std::ranges::for_each(records.epochs, keep);
      continue;
    }
    for (const history::JobHistory& job : history::historiesOf(*logs, key, records))
      ads.push_back(adFromLog(job, clock));
  }
  for (classad::Ad& ad : ads) {
    if (ad.has(kMadeFromLog) && negotiator::isRunning(ad))
      ad = ad.with("ServerTime", classad::Value::integer(clock.latest()));
  }
  return ads;
}

// The tools end every line, so the last ad lacks attributes or a part of a value.
bool endsInsideLastAd(std::string_view text, const classad::AdFile& file) {
  if (file.format != classad::AdFormat::Long || file.ads.empty()) return false;
  const auto isOfAnAd = [](std::string_view line) { return !trim(line).empty() && !line.starts_with('*'); };
  const std::size_t lastBreak = text.rfind('\n');
  if (lastBreak == std::string_view::npos || !isOfAnAd(text.substr(lastBreak + 1))) return false;
  // A line that is cut before its value may be all that there is of a further ad.
  const std::string_view before = text.substr(0, lastBreak);
  return isOfAnAd(before.substr(before.rfind('\n') + 1));
}

}  // namespace

Result<std::vector<classad::Ad>> readHistoryAds(const std::vector<std::string>& paths, Sources& sources,
                                                CondorVersion syntax, Workload& workload) {
  for (const std::string& path : paths) {
    if (sources.fileSystem().kind(path) == PathKind::Folder)
      return readThroughLogs(sources.fileSystem(), paths, workload);
    const Result<const SourceFile*> file = sources.open(path);
    if (!file) return file.error();
    workload.files.push_back(*file);
    if (!needsLogReader((*file)->text())) continue;
    if (sources.fileSystem().kind(path) == PathKind::File)
      return readThroughLogs(sources.fileSystem(), paths, workload);
    // A pipe cannot be read again.
    if (paths.size() > 1)
      return Diagnostic{cat("a log that comes through a pipe must be the only --history: ", path)};
    return readThroughLogs(MemoryFileSystem({{"history", std::string((*file)->text())}}), {"history"},
                           workload);
  }
  std::vector<classad::Ad> ads;
  for (const SourceFile* file : workload.files) {
    Result<classad::AdFile> read = classad::readAds(*file, syntax);
    if (!read) return read.error();
    if (endsInsideLastAd(file->text(), *read)) {
      read->ads.pop_back();
      ++workload.skipped["are cut off in the middle of a line"];
    }
    addAll(workload.warnings, read->warnings);
    std::ranges::move(read->ads, std::back_inserter(ads));
  }
  return ads;
}

}  // namespace condor_policy::replay
