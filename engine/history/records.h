#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/history/log_time.h"
#include "engine/history/usage.h"
#include "engine/source/collections.h"
#include "engine/source/diagnostic.h"

// What the logs say, before anything is concluded from it. No text here holds the secret of a claim id,
// except within a JobAd.
namespace condor_policy::history {

struct JobKey {
  int cluster = 0;
  int proc = 0;

  // The "123.4" that a text starts with.
  static std::optional<JobKey> parse(std::string_view text);
  std::string text() const;

  friend auto operator<=>(const JobKey&, const JobKey&) = default;
};

// One job, a cluster, some jobs, or with none of these every job.
struct JobFilter {
  std::optional<int> cluster;
  std::optional<int> proc;
  std::set<JobKey> among = {};

  // "123.4" or "123".
  static std::optional<JobFilter> parse(std::string_view text);
  bool takesAll() const { return !cluster && among.empty(); }
  bool takes(JobKey job) const {
    return (!cluster || *cluster == job.cluster) && (!proc || *proc == job.proc) &&
           (among.empty() || among.contains(job));
  }
  std::string text() const;
};

struct Line {
  std::size_t file = 0;  // in Logs::files
  std::size_t number = 0;
  std::string text;
  LogTime time;
};

// HTCondor's numbers.
enum class EventType {
  Submitted = 0,
  Executing = 1,
  Evicted = 4,
  Terminated = 5,
  ImageSize = 6,
  ShadowException = 7,
  Aborted = 9,
  Suspended = 10,
  Unsuspended = 11,
  Held = 12,
  Released = 13,
  NodeExecuting = 14,
  PostScript = 16,
  RemoteError = 21,
  Disconnected = 22,
  Reconnected = 23,
  ReconnectFailed = 24,
  FileTransfer = 40,  // the input begins to be sent
  OutputSent = -40,   // the same event, for output or a checkpoint that has arrived
};

// An event of an event log, or a line of another file that says the same.
struct JobEvent {
  EventType type = EventType::Submitted;
  Line line;
  std::string reason;
  // Where the reason stands, if not on `line`.
  std::optional<Line> reasonLine;
  int code = 0;
  int subcode = 0;
  std::string slot;
  std::string address;
  std::optional<int> starterPid;
  ResourceUse use;
  Pilot pilot;
  std::string node;  // of a DAG
  std::optional<int> exitCode;
  std::optional<int> signal;
  bool requeued = false;  // the job exited, and its own policy runs it again
  bool checkpointed = false;
  bool cutShort = false;  // so its reason may be missing or partial
  bool undated = false;   // its time only puts it in order

  bool hasFailed() const { return signal || exitCode.value_or(0) != 0; }
};

enum class SignKind {
  // In a StartLog.
  RankClaim,
  PriorityClaim,
  PreemptTrue,
  WantHold,
  Drain,
  VacateCommand,
  Shutdown,
  Restarted,
  LeaseExpired,
  StarterDied,
  Retiring,
  RetirementCutShort,
  Preempting,  // the machine starts to stop the job
  Killed,      // KILL was true
  Deactivated,
  DeactivatedForcibly,
  JobDone,
  Coalesced,
  ClaimMovedOn,  // the claim was released or reused, so it was not coalesced
  // In a ShadowLog or SchedLog.
  AskedGently,
  ShadowRequeued,  // exit status 107: an eviction, or an exit that the job's policy retries
  ShadowKilled,    // 102: a hold or a removal
  ShadowHeld,
  ShadowRemoved,
  ScheddShutdown,
};

struct Sign {
  SignKind kind;
  Line line;
  std::string detail = {};
};

enum class LogAuthor { Shadow, Schedd, Startd };

// Who had the slot next, having taken it from the job.
struct Successor {
  std::string owner;
  Line line;
  std::optional<JobKey> job = {};
};

// One run of a job, as one daemon saw it and by that daemon's clock.
struct RunSighting {
  LogAuthor witness = LogAuthor::Startd;
  Line start;
  std::optional<LogTime> end;
  std::string slot;  // a StartLog knows only the part before the @
  std::string address;
  std::string owner;
  std::optional<int> starterPid;
  std::vector<Sign> signs;
  std::vector<JobEvent> events;
  std::optional<Successor> successor;

  // The last of its kind.
  const Sign* find(SignKind kind) const;
  bool has(SignKind kind) const { return find(kind) != nullptr; }
};

// The figures of a "Preempting" line. Where slots are merged, the victim's are placeholders.
struct PreemptionFigures {
  double victimPriority = 0;
  double victimRank = 0;
  double priority = 0;
  double rank = 0;
};

// The negotiator gave a slot to a job.
struct LoggedMatch {
  Line line;  // "Matched", or else "Preempting"
  std::optional<JobKey> job;
  std::string submitter;
  std::string slot;
  std::string address;
  std::string victim;   // a user; empty if the slot was idle or `merged`
  bool merged = false;  // `slot` is partitionable, and some of its dynamic slots are preempted
  std::optional<PreemptionFigures> contest;
  std::optional<Line> contestLine;
  // With D_FULLDEBUG, the negotiator says why it may merge slots.
  std::optional<Sign> stated;
  // The PREEMPTION_REQUIREMENTS that it logged when it last read its configuration.
  std::shared_ptr<const Line> requirements;

  bool preempts() const { return merged || !victim.empty(); }
};

// One machine's matches, indexed so that an eviction need not look at them all.
class MachineMatches {
 public:
  using Found = std::vector<const LoggedMatch*>;

  void add(LoggedMatch match);
  // Call it once all are added.
  void sortIndexes();

  const std::vector<LoggedMatch>& all() const { return matches_; }
  Found ofCluster(int cluster) const;
  // By the time of day alone, since a log may lack its year or its date: those of other days come too.
  Found around(const LogTime& time, std::int64_t before, std::int64_t after) const;

 private:
  // Keys, with their places in matches_.
  using MatchIndex = std::vector<std::pair<std::int64_t, std::size_t>>;

  Found between(const MatchIndex& index, std::int64_t first, std::int64_t last) const;

  std::vector<LoggedMatch> matches_;
  MatchIndex byCluster_;
  MatchIndex bySecond_;
};

struct Rejection {
  Line line;
  std::string reason;
};

// condor_defrag asked a machine to drain.
struct DefragRequest {
  Line line;
  std::string machine;
};

// The values of JobStatus.
inline constexpr std::int64_t kIdle = 1, kRunning = 2, kRemoved = 3, kCompleted = 4, kHeld = 5,
                              kTransferring = 6, kSuspended = 7;

struct JobAd {
  classad::Ad ad;
  std::shared_ptr<const SourceFile> text;  // what `ad` points into
  std::size_t file = 0;
  std::size_t firstLine = 0;

  bool has(std::string_view name) const { return ad.has(name); }
  std::optional<std::int64_t> integer(std::string_view name) const;
  std::string string(std::string_view name) const;
  // Empty if the attribute is no record.
  classad::Ad record(std::string_view name) const;
  // It was written by the shadow at the end of one run, and its JobStatus says nothing.
  bool isEpoch() const { return has("EpochWriteDate") || has("EpochAdType"); }
  // Where the attribute stands, or else where the ad starts.
  Line lineOf(std::string_view name) const;
};

struct JobRecords {
  // In the order of the files and their lines.
  std::vector<JobEvent> events;
  std::vector<RunSighting> sightings;
  std::vector<JobAd> ads;
  std::vector<JobAd> epochs;
  std::optional<Rejection> lastRejection;
};

enum class LogKind { Events, Ads, Negotiator, Startd, Schedd, Shadow, Defrag };

// "events", "ads", "negotiator", "startd", "schedd", "shadow", "defrag".
std::string_view kindName(LogKind kind);

struct LogFile {
  std::string path;
  // The same for a log and its rotated parts.
  std::size_t series = 0;
  std::set<LogKind> kinds = {};
  std::optional<LogTime> first = {};
  std::optional<LogTime> last = {};
};

// The jobs that the files mention, wanted or not, for telling the user what is there.
struct JobCensus {
  static constexpr std::size_t kMostListed = 64;

  std::set<JobKey> some;
  std::optional<JobKey> lowest;
  std::optional<JobKey> highest;

  void add(JobKey job);
  bool complete() const { return some.size() < kMostListed; }
};

struct Logs {
  std::vector<LogFile> files;
  // Of all the files together.
  std::set<LogKind> kinds;
  std::map<JobKey, JobRecords> jobs;
  // The ads of other jobs, which took a wanted job's slot.
  std::map<JobKey, JobAd> rivals;
  // By machine in lower case: the preemptions where a wanted job ran, and the matches of its cluster.
  std::map<std::string, MachineMatches> matches;
  std::vector<DefragRequest> defragRequests;
  JobCensus census;
  // With ReadOptions::keepsUnfinished, how many ids were wanted, those of the jobs that were dropped
  // included.
  std::size_t jobsSeen = 0;
  // What was skipped, and why.
  std::vector<Diagnostic> warnings;
};

}  // namespace condor_policy::history
