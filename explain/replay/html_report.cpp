#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "engine/history/log_time.h"
#include "explain/page/html_page.h"
#include "explain/replay/report.h"
#include "explain/replay/wording.h"

namespace condor_policy::replay {
namespace {

constexpr std::size_t kUsersCharted = 12;

using NamedUse = std::pair<std::string, UseOverTime>;

// On one axis.
std::vector<NamedUse> usesOverTime(const Hindsight& hindsight) {
  std::vector<NamedUse> uses{
      {hindsight.proposed ? "Present policy" : "Replay", hindsight.present.typicalRun().overTime}};
  if (hindsight.proposed) uses.emplace_back("Proposed policy", hindsight.proposed->typicalRun().overTime);
  const std::int64_t period = std::max(uses.front().second.period(), uses.back().second.period());
  for (auto& [name, use] : uses) {
    while (use.period() < period) use.mergePeriods();
  }
  return uses;
}

void addChartsOverTime(const Hindsight& hindsight, page::HtmlPage& html) {
  const std::vector<NamedUse> uses = usesOverTime(hindsight);
  const std::size_t count = std::max(uses.front().second.periods(), uses.back().second.periods());
  const std::int64_t period = uses.front().second.period();
  std::vector<std::string> periods;
  for (std::size_t at = 0; at < count; ++at) {
    const history::LogTime time =
        history::LogTime::fromEpoch(hindsight.start + static_cast<std::int64_t>(at) * period);
    const std::string text = time.text();
    periods.push_back(period < 60 ? time.timeOfDay() : text.substr(0, text.rfind(':')));
  }
  std::vector<std::size_t> groups(hindsight.groups.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::ranges::stable_sort(groups, std::greater(), [&](std::size_t group) {
    return hindsight.history.groups[group].coreSecondsCompleted;
  });

  html.heading("Cores in use");
  for (const auto& [name, use] : uses) {
    std::vector<page::ChartSeries> series;
    series.reserve(groups.size());
    for (const std::size_t group : groups)
      series.push_back(
          {hasGroups(hindsight) ? hindsight.groups[group] : "all jobs", use.coresOf(group, count)});
    html.stackedColumns(periods, std::move(series), name + ": cores");
  }
  html.heading("The queue");
  for (const auto& [name, use] : uses)
    html.stackedColumns(periods, {{"idle or held", use.waitingJobs(count)}}, name + ": jobs");
}

void addWaits(const Hindsight& hindsight, page::HtmlPage& html) {
  std::vector<JobsOf> shown = inOrderOfInterest(hindsight, JobGrouping::User);
  shown.resize(std::min(shown.size(), kUsersCharted));
  shown.insert(shown.begin(), JobsOf());
  std::vector<std::vector<std::string>> rows{{"user", "", "mean wait"}};
  std::vector<double> bars;
  for (const JobsOf whose : shown) {
    std::string name = whose.kind == JobGrouping::All ? "everybody" : nameOf(hindsight, whose);
    for (const ComparedSide& side : sidesOf(hindsight)) {
      const std::optional<double> wait = whose.in(side.figures).meanWait;
      rows.push_back({std::exchange(name, ""), side.name, wait ? formatDuration(std::llround(*wait)) : "-"});
      bars.push_back(wait.value_or(0));
    }
  }
  html.heading("Waits");
  html.table(rows, "llr", bars);
}

}  // namespace

std::string renderPage(const Hindsight& hindsight) {
  page::HtmlPage html(hindsight.proposed ? "The history under a proposed policy" : "The history, replayed");
  const auto addTable = [&html](std::string_view heading, const FigureTable& figures) {
    html.heading(heading);
    html.table(figures.rows, figures.alignment);
  };
  html.lead(headline(hindsight));
  html.paragraph(describeBasis(hindsight));
  addTable("All jobs", totalsTable(hindsight));
  if (const std::vector<std::string> stuck = describeStuckJobs(hindsight); !stuck.empty()) {
    html.heading("Jobs that are left");
    html.paragraph("A job that never starts has no wait, and one that never completes has no turnaround.");
    html.bullets(stuck);
  }
  addChartsOverTime(hindsight, html);
  addWaits(hindsight, html);
  if (hasGroups(hindsight)) addTable("Groups", peopleTable(hindsight, JobGrouping::Group, SIZE_MAX));
  addTable("Users", peopleTable(hindsight, JobGrouping::User, SIZE_MAX));
  html.heading("This assumes that");
  html.bullets(hindsight.caveats.assumptions);
  if (!hindsight.caveats.warnings.empty()) {
    html.heading("Warnings");
    html.bullets(mapEach(hindsight.caveats.warnings, &Diagnostic::message));
  }
  return std::move(html).finish();
}

}  // namespace condor_policy::replay
