#include <algorithm>
#include <utility>

#include "cli/command.h"
#include "cli/pool_options.h"
#include "cli/why_cycle.h"
#include "cli/why_findings.h"
#include "cli/why_input.h"
#include "engine/source/text.h"
#include "explain/eviction/json_report.h"
#include "explain/eviction/tally.h"
#include "explain/eviction/text_report.h"
#include "explain/match/report.h"
#include "lint/report/json_report.h"

namespace condor_policy::cli {
namespace {

using eviction::JobStory;

void printWhyReport(Json report, const history::Logs& all) {
  report.set("files", eviction::filesJson(all));
  report.set("warnings",
             Json::array(all.warnings, [](const Diagnostic& warning) { return toJson(warning); }));
  Invocation::printReport(report);
}

void tallyEvictions(const Invocation& invocation, const eviction::LogInquiry& inquiry) {
  eviction::LossTally tally;
  Json evictions = Json::array();
  for (const auto& [job, records] : inquiry.logs.jobs) {
    for (const JobStory& story : eviction::tellStories(inquiry, job)) {
      tally.add(story);
      if (!invocation.wantsJson()) continue;
      for (const std::size_t run : story.evictions()) evictions.push(eviction::evictionInBrief(story, run));
    }
  }
  if (!invocation.wantsJson()) return Invocation::print(tally.render(Invocation::palette()));
  Json report = Json::object({{"totals", tally.toJson()}});
  report.set("evictions", std::move(evictions));
  printWhyReport(std::move(report), inquiry.logs);
}

// Without lint's own examples, which could be mistaken for what happened to this job.
eviction::Supplement findingsSupplement(const std::vector<lint::Report>& findings, const JobStory& story) {
  std::string body;
  for (const lint::Report& finding : findings) {
    const Span& span = finding.place().span;
    body +=
        wrap(cat(span ? span.place() + ": " : "", finding.message, " [", finding.rule->name, "]"), "  - ");
    if (finding.fix) body += wrap(finding.fix->description, "    Fix: ");
  }
  return {cat("What `condor-policy lint` says of ",
              story.evictions().empty() ? "where jobs go and whom they evict" : "these settings"),
          body};
}

Result<ExitStatus> tellOfJobs(const Invocation& invocation, const eviction::LogInquiry& inquiry,
                              const std::optional<Scenario>& scenario) {
  std::vector<JobStory> stories;
  for (const auto& [job, records] : inquiry.logs.jobs) stories.push_back(eviction::tellStory(inquiry, job));
  // Of a cluster, the first evicted job is told in full.
  const auto evicted = std::find_if(stories.begin(), stories.end(),
                                    [](const JobStory& story) { return !story.evictions().empty(); });
  const JobStory& lead = evicted != stories.end() ? *evicted : stories.front();
  const Result<std::vector<lint::Report>> findings = findingsBearingOn(invocation, inquiry.pool, lead);
  if (!findings) return findings.error();
  const std::optional<ReplayedCycle> cycle = scenario ? replayCycle(*scenario, lead) : std::nullopt;

  if (invocation.wantsJson()) {
    Json evictions = Json::array();
    for (const JobStory& story : stories) {
      for (const std::size_t run : story.evictions())
        evictions.push(eviction::evictionInFull(inquiry.logs, story, run));
    }
    printWhyReport(
        Json::object(
            {{"evictions", std::move(evictions)},
             {"jobs", Json::array(stories, eviction::jobJson)},
             {"cycle", cycle
                           ? explanation::toJson(cycle->answer).set("agrees_with_logs", cycle->agreesWithLogs)
                           : Json()},
             {"findings", Json::array(*findings, [](const auto& report) { return lint::toJson(report); })}}),
        inquiry.logs);
    return ExitStatus::Done;
  }
  if (stories.size() > 1) {
    Invocation::print(eviction::renderCluster(stories, Invocation::palette()));
    if (evicted == stories.end()) return ExitStatus::Done;
    Invocation::print("\n");
  }
  std::vector<eviction::Supplement> supplements;
  if (cycle) supplements.push_back(cycleSupplement(*cycle, Invocation::palette()));
  if (!findings->empty()) supplements.push_back(findingsSupplement(*findings, lead));
  Invocation::print(eviction::renderStory(inquiry.logs, lead, supplements, Invocation::palette()));
  return ExitStatus::Done;
}

// Takes the job off the front of the operands.
Result<history::JobFilter> takeJobOperand(const Invocation& invocation, std::vector<std::string>& operands) {
  const bool isPath =
      !operands.empty() && invocation.sources().fileSystem().kind(operands.front()) != PathKind::Missing;
  const std::optional<history::JobFilter> jobs =
      operands.empty() ? std::nullopt : history::JobFilter::parse(operands.front());
  if (invocation.has("--all")) {
    if (jobs && !isPath) return Diagnostic{cat("give either job ", jobs->text(), " or --all, not both")};
    return history::JobFilter();
  }
  if (!jobs) {
    return Diagnostic{operands.empty() ? "which job?" : cat("'", operands.front(), "' is not a job's id"),
                      {},
                      {{{}, "name a job (123.0) or a cluster (123) before the logs, or give --all"}}};
  }
  operands.erase(operands.begin());
  return *jobs;
}

Result<ExitStatus> runWhy(Invocation& invocation) {
  std::vector<std::string> paths = invocation.operands();
  const Result<history::JobFilter> jobs = takeJobOperand(invocation, paths);
  if (!jobs) return jobs.error();
  const Result<pool::Pool> pool = loadPool(invocation);
  if (!pool) return pool.error();
  warnOfRefusals(*pool);
  const Result<std::optional<Scenario>> scenario = loadEarlierCycle(invocation, *pool);
  if (!scenario) return scenario.error();
  const Result<history::Logs> all = readWhyLogs(invocation, *pool, *jobs, std::move(paths));
  if (!all) return all.error();
  if (!invocation.wantsJson()) {
    for (const Diagnostic& warning : all->warnings) Invocation::warn(warning);
  }
  eviction::LogInquiry inquiry{*all, *pool};
  if (*scenario) {
    inquiry.slots = (*scenario)->snapshot.slots;
    inquiry.jobs = (*scenario)->snapshot.jobs;
  }
  if (!jobs->takesAll()) return tellOfJobs(invocation, inquiry, *scenario);
  tallyEvictions(invocation, inquiry);
  return ExitStatus::Done;
}

}  // namespace

Command whyCommand() {
  return {
      .name = "why",
      .summary = "Say why a job was evicted, from logs and history",
      .operands = {"JOB PATH",
                   "a job (123.0) or cluster (123), then logs, job ads, folders of them, or - (default: this "
                   "machine's logs)"},
      .options = std::vector<Option>{{"--all", "", "count every eviction in the logs; give no JOB"}} +
                 earlierCycleOptions() + poolOptions(),
      .examples = {"condor-policy why 123.0 job.log",
                   "condor-policy why 123.0 job.log /var/log/condor --config hosts/",
                   "condor-policy why --all /var/log/condor"},
      .run = runWhy};
}

}  // namespace condor_policy::cli
