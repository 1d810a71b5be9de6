#include "explain/why/gather.h"

#include <algorithm>
#include <set>

#include "engine/history/live/save.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/story.h"
#include "explain/why/dag.h"
#include "explain/why/local_logs.h"

namespace condor_policy::why {
namespace {

using eviction::StopCause;
using PathList = std::vector<std::string>;

// Each costs a command or two.
constexpr std::size_t kMostMachinesAsked = 3;

void addIfAnswered(PathList& paths, const live::PoolQuery::Answer& answer) {
  if (answer) paths.push_back(*answer);
}

// By the heading of condor_config_val -summary: "#  at slot1@node1.example.org <address>".
std::optional<HostFile> hostIn(const live::PoolQuery& query, const live::PoolQuery::Answer& path,
                               const std::string& otherwise) {
  if (!path) return std::nullopt;
  const Result<Contents> text = query.read(*path);
  const std::string_view name =
      text ? history::machineOf(textBefore(textAfter(text->text, "\n#  at "), " ")) : "";
  return HostFile(history::isPlainName(name) ? std::string(name) : otherwise, *path);
}

// One host may run several daemons, and each gives the same files.
void addHost(std::vector<HostFile>& hosts, const std::optional<HostFile>& host) {
  const auto isSame = [&](const HostFile& other) { return equalsIgnoreCase(other.first, host->first); };
  if (host && std::ranges::none_of(hosts, isSame)) hosts.push_back(*host);
}

Diagnostic withFailures(Diagnostic error, const live::PoolQuery& query) {
  for (std::string& failure : describeFailures(query)) error.notes.push_back({{}, std::move(failure)});
  return error;
}

std::optional<CycleFiles> askForCycle(live::PoolQuery& query, const std::string& ownJobs, bool hasConfig) {
  const live::PoolQuery::Answer slots = query.slots();
  if (!slots) return std::nullopt;
  CycleFiles files{query.wholeQueue().value_or(ownJobs), *slots, query.priorities()};
  if (hasConfig) return files;
  addHost(files.hosts, hostIn(query, query.negotiatorConfig(), "negotiator"));
  addHost(files.hosts, hostIn(query, query.scheddConfig(), "schedd"));
  return files;
}

class Gatherer {
 public:
  Gatherer(live::PoolQuery& query, const pool::Pool& local, const WhyRequest& request)
      : query_(query),
        local_(local),
        request_(request),
        asks_(query.isReplay() || (request.paths.empty() && request.jobFiles.empty() && !request.countsAll)) {
  }

  Result<Gathered> run() {
    Result<history::Logs> logs = !asks_ ? readFiles() : request_.jobs.takesAll() ? readOwnJobs() : readJob();
    if (!logs) return logs.error();
    if (logs->kinds.empty() || (!request_.jobs.takesAll() && logs->jobs.empty())) {
      if (!asks_ || !request_.jobs.takesAll() || !queueAnswered()) return explainAbsence(*logs);
    }
    Gathered found{*std::move(logs)};
    if (request_.countsAll || (request_.jobs.takesAll() && !hasPool())) return found;
    if (request_.jobs.proc && hasPool()) addEpochs(found);
    const pool::Pool none = pool::Pool::fromTexts({});
    std::vector<eviction::JobStory> stories;
    for (const auto& [job, records] : found.logs.jobs) {
      if (!hasPool() && !stories.empty()) break;
      if (auto story = eviction::tellStory({found.logs, none}, job, request_.submitHost))
        stories.push_back(*std::move(story));
    }
    if (!request_.jobs.takesAll() && !stories.empty()) addNodes(found, stories.front().history);
    if (hasPool()) askAbout(stories, found);
    return found;
  }

 private:
  bool hasPool() const { return asks_ && !query_.lacksTools(); }
  bool queueAnswered() const { return !query_.calls().empty() && query_.calls().front().failure.empty(); }

  Result<history::Logs> read(const PathList& paths, const history::JobFilter& jobs) {
    paths_ = paths;
    const bool discovered = request_.paths.empty();
    // The files that a saved ad names are on another host.
    return history::readLogs(query_, paths,
                             {.jobs = jobs,
                              .timeFormats = logTimeFormats(local_),
                              .discovered = discovered,
                              .followsAds = discovered && !query_.isReplay(),
                              .keepsUnfinished = !request_.countsAll,
                              .onRead = request_.onRead});
  }

  // Another submit host's jobs of the same id are other jobs.
  PathList localLogs() const {
    if (query_.isReplay()) {
      PathList paths = request_.paths;
      if (const std::string saved = joinPath(query_.folder(), live::kSavedLogsName);
          query_.kind(saved) == PathKind::Folder)
        paths.push_back(saved);
      return paths;
    }
    return request_.submitHost.empty() || request_.countsAll ? configuredLogPaths(local_, query_)
                                                             : PathList();
  }

  PathList withNearbyLogs(PathList paths) const {
    if (!query_.isReplay() && request_.submitHost.empty()) addAll(paths, nearbyLogPaths(query_));
    return paths;
  }

  Result<history::Logs> readFiles() {
    if (!request_.paths.empty()) return read(request_.paths, request_.jobs);
    PathList paths = localLogs();
    addAll(paths, request_.jobFiles);
    return read(paths, request_.jobs);
  }

  Result<history::Logs> readJob() {
    PathList paths = localLogs();
    queued_ = query_.queued(request_.jobs.text());
    addIfAnswered(paths, queued_);
    const live::PoolQuery::Answer finished =
        queued_ && request_.jobs.proc ? std::nullopt : query_.finished(request_.jobs.text());
    addIfAnswered(paths, finished);
    // With no ad to name the job's log, it may lie here.
    return read(queued_ || finished ? paths : withNearbyLogs(paths), request_.jobs);
  }

  // The user's jobs in the queue and the others in their logs, and then what this host's logs add of just
  // those.
  Result<history::Logs> readOwnJobs() {
    PathList paths = query_.isReplay() ? localLogs() : PathList();
    queued_ = query_.queued({});
    addIfAnswered(paths, queued_);
    if (!queued_) paths = withNearbyLogs(paths);
    Result<history::Logs> own = read(paths, {});
    const PathList more = query_.isReplay() ? PathList() : localLogs();
    if (!own || more.empty()) return own;
    if (own->kinds.empty() && query_.lacksTools()) return read(more, {});
    history::JobFilter jobs;
    for (const auto& [job, records] : own->jobs) jobs.among.insert(job);
    if (jobs.among.empty()) return own;
    addAll(paths, more);
    Result<history::Logs> all = read(paths, jobs);
    if (all) all->jobsSeen = own->jobsSeen;
    return all;
  }

  Diagnostic explainAbsence(const history::Logs& all) const {
    const std::string what = cat(request_.jobs.proc ? "job " : "cluster ", request_.jobs.text());
    const Note logHint = {
        {}, "name the job's event log (`log =` in its submit file), or a folder of HTCondor's logs"};
    Diagnostic error;
    if (hasPool()) {
      const bool sawAll = describeFailures(query_).empty();
      error.message = request_.jobs.takesAll() ? "the queue could not be read, and there is no job's log here"
                      : sawAll                 ? what + " is neither in the queue nor in the history"
                               : cat("found nothing of ", what, ", but not every place could be asked");
      error = withFailures(error, query_);
      error.notes.push_back(sawAll ? Note{{}, "for a job of another submit host, give --name"} : logHint);
    } else if (paths_.empty() || all.kinds.empty()) {
      error.message = paths_.empty()
                          ? "no log was given, and HTCondor has neither tools nor logs on this machine"
                          : cat("found no log of any job in ", listInWords(paths_, "or", 4));
      error.notes = {logHint,
                     {{}, "or pipe in its record: condor_history -long JOB | condor-policy why JOB -"}};
    } else {
      error.message = what + " is not in these files";
      for (std::string& note : describeContents(all)) error.notes.push_back({{}, std::move(note)});
      if (request_.paths.empty()) error.notes.push_back(logHint);
    }
    std::ranges::for_each(all.warnings, request_.onWarning);
    return error;
  }

  // Without its log, an ad has the details of one run only.
  void addEpochs(Gathered& found) {
    const history::JobRecords& records = found.logs.jobs.begin()->second;
    if (!records.events.empty() || records.ads.empty()) return;
    const history::JobAd& ad = records.ads.back();
    const bool wouldSayMore =
        ad.integer("NumJobStarts") > 1 || ad.has("LastVacateTime") || ad.has("LastHoldReason");
    if (wouldSayMore && !ad.string("UserLog").empty()) {
      found.gaps.push_back(cat("The job's event log, ", joinPath(ad.string("Iwd"), ad.string("UserLog")),
                               ", could not be read here, or no longer holds it."));
    }
    const live::PoolQuery::Answer epochs = ad.integer("NumJobStarts") > 1 && records.epochs.empty()
                                               ? query_.runsOf(request_.jobs.text())
                                               : std::nullopt;
    if (!epochs) return;
    PathList paths = paths_;
    paths.push_back(*epochs);
    if (Result<history::Logs> fuller = read(paths, request_.jobs)) found.logs = *std::move(fuller);
  }

  void addNodes(Gathered& found, const history::JobHistory& history) {
    const std::optional<std::string> log = nodesLogOf(found.logs, history);
    if (!log) return;
    PathList paths = paths_;
    std::erase(paths, "-");
    if (!log->empty() && !query_.isReplay() && query_.kind(*log) == PathKind::File) paths.push_back(*log);
    if (hasPool() && queued_) addIfAnswered(paths, query_.nodesOf(history.job.cluster));
    if (Result<history::Logs> nodes = read(paths, {})) found.nodeLogs = *std::move(nodes);
  }

  void askAbout(const std::vector<eviction::JobStory>& stories, Gathered& found) {
    const auto waits = [](const eviction::JobStory& story) {
      return story.state == eviction::JobState::Waiting && story.history.ad != nullptr;
    };
    if (queued_ && std::ranges::any_of(stories, waits)) {
      found.cycle = askForCycle(query_, *queued_, request_.hasConfig);

      if (!found.cycle && query_.calls().back().failure.empty())
        found.gaps.emplace_back("The pool has no slots now, so no job can start.");
      askedForAllSlots_ = true;
    }
    for (const eviction::JobStory& story : stories) {
      for (auto setback = story.setbacks.rbegin(); setback != story.setbacks.rend(); ++setback)
        askAbout(story.verdictOf(*setback), setback->machine, found);
    }
  }

  void askAbout(const eviction::RunVerdict& verdict, const std::string& machine, Gathered& found) {
    const bool machineDecides =
        verdict.mayBePreemption() || verdict.may(StopCause::StartdPreempt) || verdict.knob == "WANT_HOLD";
    const bool asksMachine = machineDecides && verdict.pilotEnd == eviction::PilotEnd::None &&
                             !machine.empty() && !isDigit(machine[0]) &&
                             machines_.size() < kMostMachinesAsked && machines_.insert(machine).second;
    if (asksMachine && verdict.mayBePreemption() && verdict.by.empty() && !askedForAllSlots_)
      addIfAnswered(found.slotFiles, query_.slots(machine));
    if (request_.hasConfig) return;
    if (const live::PoolQuery::Answer path = asksMachine ? query_.startdConfig(machine) : std::nullopt)
      addHost(found.hosts, HostFile(machine, *path));
    if (verdict.mayBePreemption())
      addHost(found.hosts, hostIn(query_, query_.negotiatorConfig(), "negotiator"));
    if (verdict.may(StopCause::SystemPolicy))
      addHost(found.hosts, hostIn(query_, query_.scheddConfig(), "schedd"));
  }

  live::PoolQuery& query_;
  const pool::Pool& local_;
  const WhyRequest& request_;
  bool asks_;
  PathList paths_;  // of the last reading
  live::PoolQuery::Answer queued_;
  std::set<std::string> machines_;
  bool askedForAllSlots_ = false;
};

}  // namespace

Result<Gathered> gather(live::PoolQuery& query, const pool::Pool& local, const WhyRequest& request) {
  return Gatherer(query, local, request).run();
}

Result<CycleFiles> gatherCycle(live::PoolQuery& query, const history::JobFilter& job, bool hasConfig) {
  const live::PoolQuery::Answer queued = query.queued(job.text());
  if (query.lacksTools()) {
    return Diagnostic{"no jobs were given, and HTCondor's tools are not on this machine",
                      {},
                      {{{}, "give --jobs the output of condor_q -long, or a submit file"}}};
  }
  const Note hint = {{}, cat("`condor-policy why ", job.text(), "` says what became of it")};
  if (!queued && !describeFailures(query).empty())
    return withFailures({"the queue could not be read"}, query);
  const Result<history::Logs> ads = history::readLogs(query, queued ? PathList{*queued} : PathList(), {job});
  if (!ads) return ads.error();
  if (ads->jobs.empty()) return Diagnostic{cat("job ", job.text(), " is not in the queue"), {}, {hint}};
  const auto isIdle = [](const auto& entry) {
    return !entry.second.ads.empty() && entry.second.ads.back().integer("JobStatus") == history::kIdle;
  };
  if (std::ranges::none_of(ads->jobs, isIdle))
    return Diagnostic{cat("job ", job.text(), " is not waiting for a slot"), {}, {hint}};
  const std::optional<CycleFiles> files = askForCycle(query, *queued, hasConfig);
  if (!files)
    return withFailures(
        {cat("job ", job.text(), " is waiting, and the pool gave no slots to match it against")}, query);
  return *files;
}

std::vector<std::string> describeFailures(const live::PoolQuery& query) {
  std::vector<std::string> sentences;
  for (const live::ToolCall& call : query.calls()) {
    if (!call.failure.empty() && !query.lacksTools())
      sentences.push_back(cat("`", call.command, "` did not give ", call.gives, ": ", call.failure, "."));
  }
  return sentences;
}

}  // namespace condor_policy::why
