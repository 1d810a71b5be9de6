#include <ctime>
#include <utility>

#include "cli/keep_until_exit.h"
#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/snapshot_options.h"
#include "cli/why_live.h"
#include "engine/classad/ad_file.h"
#include "engine/source/text.h"
#include "explain/findings/bearing.h"
#include "explain/why/html_report.h"
#include "explain/why/json_report.h"
#include "explain/why/tally_report.h"
#include "explain/why/text_report.h"
#include "lint/report/json_report.h"

namespace condor_policy::cli {

Command whyCommand();

namespace {

// What one run of `why` has read.
struct WhyInput {
  const live::PoolQuery& query;
  const why::WhyRequest& request;
  const why::Gathered& gathered;
  const eviction::LogInquiry& inquiry;
};

void printWhyReport(Json report, const WhyInput& input) {
  report.set("files", why::filesJson(input.gathered.logs));
  report.set("warnings", Json::array(input.gathered.logs.warnings,
                                     [](const Diagnostic& warning) { return toJson(warning); }));
  why::addCommands(report, input.query, input.gathered.gaps);
  Invocation::printReport(report);
}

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

ExitStatus printTally(const Invocation& invocation, const WhyInput& input, const why::LossFilter& filter) {
  why::LossTally tally(filter);
  Json evictions = Json::array();
  for (const auto& [job, records] : input.inquiry.logs.jobs) {
    for (const eviction::JobStory& story : eviction::tellStories(input.inquiry, job)) {
      if (!eviction::isOfSubmitHost(story.history, input.request.submitHost)) continue;
      for (const std::size_t run : tally.add(story)) {
        if (invocation.wantsJson()) evictions.push(why::evictionInBrief(story, run));
      }
    }
  }
  const std::string by = invocation.value("--by").value_or("");
  if (invocation.wantsJson()) {
    printWhyReport(
        std::move(Json::object({{"totals", why::tallyJson(tally)}}).set("evictions", std::move(evictions))),
        input);
  } else if (invocation.format() == "text") {
    Invocation::print(why::renderTally(tally, by, Invocation::palette()));
  } else {
    Invocation::print(invocation.format() == "csv" ? why::renderTallyCsv(tally, by)
                                                   : why::renderTallyPage(tally, by));
  }
  return ExitStatus::Done;
}

// The project's choice of rules applies.
Result<std::vector<lint::Report>> findingsOnStory(const Invocation& invocation,
                                                  const eviction::LogInquiry& inquiry,
                                                  const eviction::JobStory& story) {
  const pool::Pool& pool = inquiry.pool;
  if (pool.hosts().empty()) return std::vector<lint::Report>();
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

std::vector<why::ReportSection> findingsSection(const std::vector<lint::Report>& findings,
                                                const eviction::JobStory& story) {
  std::string body;
  for (const lint::Report& finding : findings) {
    body += explanation::renderFindingInBrief(finding);
    if (finding.fix) body += wrap(finding.fix->description, "    Fix: ");
  }
  return {{cat("What `condor-policy lint` says of ",
               story.setbacks.empty() ? "where jobs go and whom they evict" : "these settings"),
           body}};
}

Result<ExitStatus> printJobs(const Invocation& invocation, const WhyInput& input,
                             const why::CycleAds* cycle) {
  const Result<why::WhyAnswer> answer = why::answerWhy(input.inquiry, input.gathered, input.request, cycle);
  if (!answer) return answer.error();
  for (const Diagnostic& warning : answer->warnings) Invocation::warn(warning);
  const history::Logs& all = input.gathered.logs;
  if (invocation.format() == "csv") {
    why::LossTally tally;
    for (const why::JobAnswer& job : answer->jobs) tally.add(job.story);
    Invocation::print(why::renderTallyCsv(tally, {}));
    return ExitStatus::Done;
  }
  if (invocation.format() == "html") {
    Invocation::print(
        why::renderAnswerPage(all, *answer, why::renderCommands(input.query, input.gathered.gaps)));
    return ExitStatus::Done;
  }
  const eviction::JobStory* lead = answer->jobs.empty() || input.request.jobs.takesAll()
                                       ? nullptr
                                       : &answer->jobs[answer->lead.value_or(0)].story;
  const Result<std::vector<lint::Report>> findings =
      lead != nullptr ? findingsOnStory(invocation, input.inquiry, *lead) : std::vector<lint::Report>();
  if (!findings) return findings.error();
  if (invocation.wantsJson()) {
    printWhyReport(
        why::answerJson(all, *answer)
            .set("findings",
                 Json::array(*findings, [](const lint::Report& report) { return lint::toJson(report); })),
        input);
    return ExitStatus::Done;
  }
  Invocation::print(why::renderAnswer(all, *answer,
                                      findings->empty() ? std::vector<why::ReportSection>()
                                                        : findingsSection(*findings, *lead),
                                      Invocation::palette()) +
                    why::renderCommands(input.query, input.gathered.gaps, Invocation::palette()));
  return ExitStatus::Done;
}

Result<why::WhyRequest> readWhyRequest(const Invocation& invocation) {
  why::WhyRequest request{.countsAll = invocation.has("--all"),
                          .paths = invocation.operands(),
                          .submitHost = invocation.value("--name").value_or(""),
                          .hasConfig = namesConfig(invocation)};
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
  request.jobFiles = invocation.values("--jobs");
  return request;
}

Result<why::Gathered> gatherWithProgress(live::PoolQuery& query, const pool::Pool& local,
                                         why::WhyRequest request) {
  Progress progress(request.paths.empty() ? "asking HTCondor, and reading the logs" : "reading the logs");
  std::size_t bytes = 0;
  request.onRead = [&](std::size_t more) { progress.setAmount(cat((bytes += more) >> 20, " MiB")); };
  request.onWarning = Invocation::warn;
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
  eviction::LogInquiry inquiry{.logs = gathered.logs,
                               .pool = *pool,
                               .release = invocation.version(),
                               .hostsAreMachines = !gathered.hosts.empty()};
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
    if (loaded) {
      scenario = *std::move(loaded);
      inquiry.slots = scenario->snapshot.slots;
      inquiry.jobs = scenario->snapshot.jobs;
    }
  }
  for (const std::string& path : gathered.slotFiles) {
    if (const Result<classad::AdFile> file = classad::readAds(sources, path))
      inquiry.slots.insert(inquiry.slots.end(), file->ads.begin(), file->ads.end());
  }
  const WhyInput input{query, request, gathered, inquiry};
  if (request.countsAll) return printTally(invocation, input, filter);
  if (!scenario) return printJobs(invocation, input, nullptr);
  const why::CycleAds cycle{scenario->pool, scenario->snapshot, gathered.cycle.has_value(),
                            [&scenario](const simulate::Simulation& simulation) {
                              simulate::Caveats caveats = caveatsOf(*scenario, simulation);
                              for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);
                              return std::move(caveats.assumptions);
                            }};
  return printJobs(invocation, input, &cycle);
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
  if (!invocation.wantsJson()) {
    for (const Diagnostic& warning : gathered->logs.warnings) Invocation::warn(warning);
  }
  std::vector<const history::Logs*> read = {&gathered->logs};
  if (gathered->nodeLogs) read.push_back(&*gathered->nodeLogs);
  if (auto error =
          saveIfAsked(invocation, *query, request->jobs.takesAll() ? "" : request->jobs.text(), read))
    return *std::move(error);
  return answerFrom(invocation, *query, *request, *gathered, *local, *filter);
}

}  // namespace

Command whyCommand() {
  std::vector<std::string> breakdowns;
  breakdowns.reserve(why::kBreakdowns.size());
  for (const why::Breakdown& breakdown : why::kBreakdowns) breakdowns.emplace_back(breakdown.name);
  const std::vector<Option> own = {
      {"--all", "", "count what every eviction and hold in the logs has cost; give no JOB"},
      {"--since", "TIME", "with --all: from this date or time (2026-03-02), or for so long (12h, 7d)"},
      {"--until", "TIME", "with --all: up to this date or time"},
      {"--user", "NAME", "with --all: only this owner's jobs"},
      {"--by", "WHAT", "with --all: one table, in full", false, std::move(breakdowns)},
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
