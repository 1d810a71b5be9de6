#include "engine/replay/history_ads.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/history/job_history.h"
#include "engine/history/read_logs.h"
#include "engine/source/heap.h"
#include "engine/startd/clock.h"

namespace condor_policy::replay {
namespace {

// The reader of ads is the quicker by far, but takes only plain files of job ads.
bool needsLogReader(std::string_view text) {
  constexpr std::size_t kSample = 8192;
  const std::string_view head = trimLeft(withoutByteOrderMark(text.substr(0, kSample)));
  const bool startsWithEvent = head.size() > 4 && isDigit(head[0]) && head.substr(3, 2) == " (";
  return head.starts_with("\x1f\x8b") || startsWithEvent || head.find("\n...\n") != std::string_view::npos ||
         head.find("EventTypeNumber") != std::string_view::npos ||
         head.find("\"_source\"") != std::string_view::npos;
}

// A log's dates may lack the year. Its first is then put into any, and the others follow from that.
class LogClock {
 public:
  std::int64_t secondsOf(const history::LogTime& time) {
    if (const std::optional<std::int64_t> seconds = time.toEpoch()) return *seconds;
    const history::LogTime near = history::LogTime::fromEpoch(last_);
    return last_ += history::secondsBetween(near, time);
  }

 private:
  std::int64_t last_ = startd::kDefaultNow;
};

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
    allSeconds += ended - began;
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
  constexpr std::int64_t kVanillaUniverse = 5;
  const std::string user = job.owner().empty() ? "unknown" : job.owner();
  classad::AdBuilder ad;
  ad.setBoolean(kMadeFromLog, true)
      .setInteger("ClusterId", job.job.cluster)
      .setInteger("ProcId", job.job.proc);
  ad.setString("Owner", user.substr(0, user.find('@'))).setString("User", user);
  ad.setInteger("JobUniverse", kVanillaUniverse).setInteger("JobStatus", history::kIdle);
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
  return ad.build();
}

Result<std::vector<classad::Ad>> readThroughLogs(const FileSystem& files,
                                                 const std::vector<std::string>& paths, Workload& workload) {
  Result<history::Logs> logs = history::readLogs(files, paths, {.keepsFinished = true});
  if (!logs) return logs.error();
  std::ranges::move(logs->warnings, std::back_inserter(workload.warnings));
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
  return ads;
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
  keepFreedMemory();
  std::vector<classad::Ad> ads;
  for (const SourceFile* file : workload.files) {
    Result<classad::AdFile> read = classad::readAds(*file, syntax);
    if (!read) return read.error();
    std::ranges::move(read->warnings, std::back_inserter(workload.warnings));
    std::ranges::move(read->ads, std::back_inserter(ads));
  }
  return ads;
}

}  // namespace condor_policy::replay
