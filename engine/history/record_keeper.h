#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/history/read_logs.h"
#include "engine/history/stamp.h"

namespace condor_policy::history {

// Past these, what the logs say of one job or machine is dropped, with a warning.
inline constexpr std::size_t kMaxRecordsPerJob = 20'000;
inline constexpr std::size_t kMaxMatchesPerMachine = 50'000;
// A quoted line is cut here.
inline constexpr std::size_t kMaxKeptBytes = 2'000;

// What the readers of all files share: the place being read, and the choice of what to keep. When every job
// is wanted, the runs that plainly finished are dropped, so that memory grows with the troubled jobs alone.
class RecordKeeper {
 public:
  explicit RecordKeeper(const ReadOptions& options) : options_(options), stamps_(options.timeFormats) {}

  // Counts the job among those that are there, and says whether to keep its records.
  bool wants(JobKey job) {
    if (job != lastSeen_) count(job);
    lastSeen_ = job;
    return options_.jobs.takes(job);
  }
  bool wantsAdOf(JobKey job) { return wants(job) || rivals_.contains(job); }
  bool wantsAll() const { return options_.jobs.takesAll(); }
  // Once the jobs' own logs have been read, only the matches that bear on their runs are wanted.
  void focusOnKnownRuns();
  bool wantsPreemptionsOn(std::string_view machine, std::string_view address) const;
  // The slot of a known run, or the partitionable slot that it was cut from.
  bool wantsSlot(std::string_view slot) const;
  bool wantsMatchesOf(JobKey job) const;
  // The event logs that the ads kept so far name.
  std::set<std::string> userLogs() const;

  void add(JobKey job, JobEvent event);
  void add(JobKey job, RunSighting sighting);
  void add(JobKey job, JobAd ad);
  void add(JobKey job, Rejection rejection) { logs_.jobs[job].lastRejection = std::move(rejection); }
  void add(LoggedMatch match);
  void add(DefragRequest request) { logs_.defragRequests.push_back(std::move(request)); }

  void startFile(std::string path, std::size_t series);
  // Moves to the next line.
  void advance(std::string_view text) {
    ++number_;
    text_ = text;
  }
  void reread(std::string_view text) { text_ = text; }
  StampReader& stamps() { return stamps_; }
  LogFile& file() { return logs_.files.back(); }
  std::size_t fileIndex() const { return logs_.files.size() - 1; }
  std::size_t lineNumber() const { return number_; }
  void recognise(LogKind kind) {
    if (kind == lastKind_) return;
    file().kinds.insert(kind);
    logs_.kinds.insert(kind);
    lastKind_ = kind;
  }
  // The present line of a daemon's log; a line with no stamp has the time of the one before.
  Line keep() const;
  Line keep(const LogTime& time) const;

  void warn(std::string message);
  // A fault at a line of the present file. Only the first few of each file are spelt out.
  void skip(std::size_t line, std::string_view what);
  void finishFile();
  Logs finish() &&;

 private:
  void count(JobKey job);
  bool isWorthKeeping(const JobAd& ad) const;
  void addEpoch(JobKey job, JobAd ad);
  bool hasRoom(std::size_t size, std::size_t limit, const std::string& subject);
  bool hasRoom(std::size_t records, JobKey job);

  const ReadOptions& options_;
  // Only with keepsUnfinished: whether each job was dropped for having finished well.
  std::map<JobKey, bool> dropped_;
  Logs logs_;
  StampReader stamps_;
  std::size_t number_ = 0;
  std::string_view text_;
  std::size_t skipped_ = 0;
  std::optional<LogKind> lastKind_;
  std::optional<JobKey> lastSeen_;
  bool focused_ = false;
  std::set<std::string, std::less<>> places_;  // machines in lower case, and IP addresses
  std::set<std::string> slots_;                // in lower case, without the machine
  std::set<int> clusters_;
  std::set<JobKey> rivals_;
  std::set<std::string> overflowed_;
};

}  // namespace condor_policy::history
