#include "explain/why/report.h"

#include <algorithm>

#include "engine/classad/ad_file.h"
#include "engine/source/collections.h"
#include "explain/why/html_report.h"
#include "explain/why/json_report.h"
#include "explain/why/tally_report.h"
#include "explain/why/text_report.h"

namespace condor_policy::why {
namespace {

WhyReport withSources(Json report, const WhyInput& input) {
  addFiles(report, input.gathered.logs);
  addCommands(report, input.query, input.gathered.gaps);
  return report;
}

WhyReport reportLosses(const eviction::LogInquiry& inquiry, const WhyInput& input,
                       const WhyReportOptions& options) {
  LossTally tally(options.filter);
  Json evictions = Json::array();
  const bool wantsJson = options.format == "json";
  for (const auto& [job, records] : inquiry.logs.jobs) {
    for (const eviction::JobStory& story : eviction::tellStories(inquiry, job, input.request.submitHost)) {
      for (const std::size_t run : tally.add(story)) {
        if (wantsJson) evictions.push(evictionInBrief(story, run));
      }
    }
  }
  if (options.format == "text") return renderTally(tally, options.by, options.palette);
  if (options.format == "csv") return renderTallyCsv(tally, options.by);
  if (options.format == "html") return renderTallyPage(tally, options.by);
  Json report = Json::object({{"totals", tallyJson(tally)}});
  return withSources(std::move(report.set("evictions", std::move(evictions))), input);
}

}  // namespace

Result<WhyReport> makeReport(const WhyInput& input, const WhyReportOptions& options) {
  const auto& [query, sources, request, gathered, pool, cycle, release] = input;
  eviction::LogInquiry inquiry{
      .logs = gathered.logs, .pool = pool, .release = release, .hostsAreMachines = !gathered.hosts.empty()};
  if (cycle != nullptr) {
    inquiry.slots = cycle->snapshot.slots;
    inquiry.jobs = cycle->snapshot.jobs;
  }
  for (const std::string& path : gathered.slotFiles) {
    if (const Result<classad::AdFile> file = classad::readAds(sources, path))
      addAll(inquiry.slots, file->ads);
  }
  if (request.countsAll) return reportLosses(inquiry, input, options);

  Result<WhyAnswer> answer = answerWhy(inquiry, gathered, request, cycle);
  if (!answer) return answer.error();
  std::ranges::for_each(answer->warnings, request.onWarning);
  if (options.format == "html")
    return WhyReport(renderAnswerPage(gathered.logs, *answer, renderCommands(query, gathered.gaps)));
  if (options.format == "csv") {
    LossTally tally;
    for (const JobAnswer& job : answer->jobs) tally.add(job.story);
    return WhyReport(renderTallyCsv(tally, {}));
  }
  if (!answer->jobs.empty() && !request.jobs.takesAll() && !pool.hosts().empty()) {
    auto findings = options.findingsOn(inquiry, answer->jobs[answer->lead.value_or(0)].story);
    if (!findings) return findings.error();
    answer->findings = *std::move(findings);
  }
  if (options.format == "json") return withSources(answerJson(gathered.logs, *answer), input);
  return WhyReport(renderAnswer(gathered.logs, *answer, options.palette) +
                   renderCommands(query, gathered.gaps, options.palette));
}

}  // namespace condor_policy::why
