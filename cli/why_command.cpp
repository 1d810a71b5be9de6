#include <algorithm>
#include <ctime>
#include <functional>
#include <utility>

#include "cli/keep_until_exit.h"
#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/snapshot_options.h"
#include "cli/why_live.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/findings/bearing.h"
#include "explain/why/report.h"

namespace condor_policy::cli {

Command whyCommand();

namespace {

Result<why::LossFilter> readLossFilter(const Invocation& invocation) {
  const std::int64_t now = std::time(nullptr);
  why::LossFilter filter{.user = invocation.value("--user").value_or(""),
                         .now = history::LogTime::fromEpoch(now)};
  for (const auto& [name, moment] : {std::pair("--since", &filter.since), {"--until", &filter.until}}) {
    const std::optional<std::string> text = invocation.value(name);
    if (text) *moment = why::parseMoment(*text, now, moment == &filter.until);
    if (text && !*moment)
      return Diagnostic{cat(
          name, " takes a time such as 2026-03-02 or '2026-03-02 14:30', or an age such as 12h or 7d, not '",
          *text, "'")};
  }
  if (filter.since && filter.until && history::secondsBetween(*filter.since, *filter.until) < 0)
    return Diagnostic{"--since is later than --until"};
  return filter;
}

// The project's choice of rules applies.
Result<std::vector<lint::Report>> findingsOnStory(const Invocation& invocation,
                                                  const eviction::LogInquiry& inquiry,
                                                  const eviction::JobStory& story) {
  const pool::Pool& pool = inquiry.pool;
  const Result<project::Project> project = findProject(invocation);
  if (!project) return project.error();
  const Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  std::vector<lint::Report> reports = explanation::findingsBearingOn(story, inquiry, *options);
  // What was gathered from the machines is in no file that could be fixed.
  if (inquiry.hostsAreMachines) return reports;
  lint::judgeFixes(reports, lint::EditedPool::unedited(pool),
                   reloader(invocation, {.version = pool.version()}));
  return reports;
}

Result<why::WhyRequest> readWhyRequest(const Invocation& invocation) {
  why::WhyRequest request{.countsAll = invocation.has("--all"),
                          .paths = invocation.operands(),
                          .jobFiles = invocation.values("--jobs"),
                          .submitHost = invocation.value("--name").value_or(""),
                          .hasConfig = namesConfig(invocation),
                          .onWarning = Invocation::warn};
  const std::optional<history::JobFilter> jobs =
      request.paths.empty() ? std::nullopt : history::JobFilter::parse(request.paths.front());
  if (jobs && !request.countsAll) {
    request.jobs = *jobs;
    request.paths.erase(request.paths.begin());
  } else if (jobs && invocation.sources().fileSystem().kind(request.paths.front()) == PathKind::Missing) {
    return Diagnostic{cat("give either job ", jobs->text(), " or --all, not both")};
  }
  for (const char* name : {"--since", "--until", "--user", "--by"}) {
    if (invocation.has(name) && !request.countsAll) return Diagnostic{cat(name, " goes with --all")};
  }
  if ((invocation.has("--slots") || invocation.has("--jobs") || invocation.has("--userprio")) &&
      !(invocation.has("--slots") && invocation.has("--jobs"))) {
    return Diagnostic{"replaying the choice of slot takes both --slots and --jobs",
                      {},
                      {{{}, "the job's own ad, from condor_history or condor_q, goes among the logs"}}};
  }
  return request;
}

Result<why::Gathered> gatherWithProgress(live::PoolQuery& query, const pool::Pool& local,
                                         why::WhyRequest request) {
  Progress progress(request.paths.empty() ? "asking HTCondor, and reading the logs" : "reading the logs");
  std::size_t bytes = 0;
  request.onRead = [&](std::size_t more) { progress.setAmount(cat((bytes += more) >> 20, " MiB")); };
  return why::gather(query, local, request);
}

Result<ExitStatus> answerFrom(const Invocation& invocation, const live::PoolQuery& query,
                              const why::WhyRequest& request, const why::Gathered& gathered,
                              const pool::Pool& local, const why::LossFilter& filter) {
  const Progress progress("working out what happened");
  Sources sources(query);
  const Result<pool::Pool> pool =
      gathered.hosts.empty()
          ? local
          : loadPool(withGatheredFiles(invocation, whyCommand(), gathered.hosts, {}, sources));
  if (!pool) return pool.error();
  std::optional<simulate::LoadedSnapshot> scenario;
  if (gathered.cycle || invocation.has("--slots")) {
    Result<simulate::LoadedSnapshot> loaded =
        gathered.cycle
            ? loadSnapshot(withGatheredFiles(invocation, whyCommand(), {}, gathered.cycle, sources))
            : loadSnapshot(invocation, &*pool);
    if (!loaded && !gathered.cycle) return loaded.error();
    if (!loaded)
      Invocation::warn({.message = "could not work out why jobs wait: " + loaded.error().message,
                        .severity = Severity::Warning});
    if (loaded) scenario = *std::move(loaded);
  }
  const Result<why::WhyReport> report = why::makeReport(
      {query, sources, request, gathered, *pool, scenario ? &*scenario : nullptr, invocation.version()},
      {.format = invocation.format(),
       .palette = Invocation::palette(),
       .filter = filter,
       .by = invocation.value("--by").value_or(""),
       .findingsOn = std::bind_front(findingsOnStory, std::cref(invocation))});
  if (!report) return report.error();
  if (const Json* json = std::get_if<Json>(&*report)) Invocation::printReport(*json);
  if (const std::string* text = std::get_if<std::string>(&*report)) Invocation::print(*text);
  return ExitStatus::Done;
}

Result<ExitStatus> runWhy(Invocation& invocation) {
  Result<why::WhyRequest> request = readWhyRequest(invocation);
  if (!request) return request.error();
  const Result<why::LossFilter> filter = readLossFilter(invocation);
  if (!filter) return filter.error();
  Result<live::PoolQuery> query =
      openQuery(invocation, request->paths, request->countsAll || invocation.has("--jobs"));
  if (!query) return query.error();
  if (query->isReplay()) {
    request->submitHost = query->options().schedd;
    if (request->jobs.takesAll())
      request->jobs = history::JobFilter::parse(query->savedJob()).value_or(history::JobFilter());
  }
  const Result<pool::Pool> local = loadPool(invocation);
  if (!local) return local.error();
  warnOfRefusals(*local);
  const Result<why::Gathered>& gathered = keepUntilExit(gatherWithProgress(*query, *local, *request));
  if (!gathered) return gathered.error();
  if (!invocation.wantsJson()) std::ranges::for_each(gathered->logs.warnings, Invocation::warn);
  std::vector<const history::Logs*> read = {&gathered->logs};
  if (gathered->nodeLogs) read.push_back(&*gathered->nodeLogs);
  if (auto error =
          saveIfAsked(invocation, *query, request->jobs.takesAll() ? "" : request->jobs.text(), read))
    return *std::move(error);
  return answerFrom(invocation, *query, *request, *gathered, *local, *filter);
}

}  // namespace

Command whyCommand() {
  const auto breakdowns = mapEach(why::kBreakdowns, [](const auto& one) { return std::string(one.name); });
  const std::vector<Option> own = {
      {"--all", "", "count what every eviction and hold in the logs has cost; give no JOB"},
      {"--since", "TIME", "with --all: from this date or time (2026-03-02), or for so long (12h, 7d)"},
      {"--until", "TIME", "with --all: up to this date or time"},
      {"--user", "NAME", "with --all: only this owner's jobs"},
      {"--by", "WHAT", "with --all: one table, in full", false, breakdowns},
      {"--slots", "FILE", "condor_status -long from before the eviction, to say why that slot was chosen",
       true},
      {"--jobs", "FILE", "condor_q -long from the same moment", true},
      {"--userprio", "FILE", "condor_userprio -long -allusers from the same moment"}};
  return {
      .name = "why",
      .summary = "Say what is wrong with a job: why it is held, waits, failed, or was evicted or removed",
      .operands = {"JOB PATH",
                   "a job (123.0) or cluster (123) (default: all that are in trouble), then logs, job ads, "
                   "folders of them, or - (default: ask HTCondor's tools, and read this machine's logs)"},
      .options = own + liveOptions() + poolOptions(),
      .examples = {"condor-policy why 123.0", "condor-policy why job.log",
                   "condor-policy why 123.0 job.log /var/log/condor --config hosts/",
                   "condor-policy why --all /var/log/condor --since 7d --format html > lost.html"},
      .run = runWhy,
      .formats = {"text", "json", "csv", "html"}};
}

}  // namespace condor_policy::cli
