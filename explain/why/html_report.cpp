#include "explain/why/html_report.h"

#include <algorithm>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"
#include "explain/page/html_page.h"
#include "explain/why/summary.h"
#include "explain/why/tally_report.h"
#include "explain/why/text_report.h"
#include "explain/why/timeline.h"

namespace condor_policy::why {
namespace {

constexpr std::int64_t kHour = 3600;
constexpr std::int64_t kDay = 24 * kHour;
constexpr std::int64_t kMostPeriods = 62;
constexpr std::size_t kMostJobsOnPage = 200;

std::int64_t periodFor(std::int64_t span) {
  for (const std::int64_t period : {kHour, 6 * kHour, kDay, 7 * kDay}) {
    if (span / period < kMostPeriods) return period;
  }
  return (span / kMostPeriods / kDay + 1) * kDay;
}

void addHoursOverTime(page::HtmlPage& page, const LossTally& tally) {
  std::vector<const Loss*> dated;
  for (const Loss& loss : tally.losses()) {
    if (loss.time && loss.work.coreHours > 0) dated.push_back(&loss);
  }
  if (dated.empty()) return;
  // Dates without a year are comparable only by their distance from one and the same.
  const history::LogTime anchor = *dated.front()->time;
  const auto offsetOf = [&anchor](const Loss* loss) {
    return anchor.second + history::secondsBetween(anchor, *loss->time);
  };
  const auto [first, last] = std::ranges::minmax_element(dated, {}, offsetOf);
  const std::int64_t period = periodFor(offsetOf(*last) - offsetOf(*first));
  const std::int64_t unit = std::min(period, kDay);
  const std::int64_t start = offsetOf(*first) - (offsetOf(*first) % unit + unit) % unit;
  std::vector<std::string> periods;
  for (std::int64_t at = start; at <= offsetOf(*last); at += period) {
    const std::string text = anchor.plus(at - anchor.second).text();
    periods.push_back(text.substr(0, period < kDay ? text.size() - 3 : text.find(' ')));
  }
  std::vector<page::ChartSeries> series;
  std::map<std::string, std::size_t> seriesOf;
  for (const LossSum& sum : tally.sums(kBreakdowns.front())) {
    if (sum.coreHours <= 0) continue;
    seriesOf[sum.name] = series.size();
    series.push_back({sum.name, std::vector<double>(periods.size())});
  }
  for (const Loss* loss : dated)
    series[seriesOf[loss->cause]].amounts.at(static_cast<std::size_t>((offsetOf(loss) - start) / period)) +=
        loss->work.coreHours;
  page.heading("Lost hours over time, by cause");
  page.stackedColumns(periods, std::move(series), "core-hours");
  page.paragraph(cat("Each column is ", formatDuration(period), ". A run's hours count when it ended."));
}

// What the job was doing between its moments.
std::vector<page::Stretch> stretchesOf(const eviction::JobStory& story, const history::LogTime& start,
                                       std::int64_t length) {
  std::vector<page::Stretch> stretches;
  const auto at = [&](const history::LogTime& time) {
    return std::clamp<std::int64_t>(history::secondsBetween(start, time), 0, length);
  };
  for (std::size_t i = 0; i < story.verdicts.size(); ++i) {
    const history::Run& run = story.history.runs[i];
    if (!run.start) continue;
    const std::int64_t end = run.end ? at(*run.end) : run.superseded ? at(*run.start) : length;
    const std::int64_t lostFrom = std::max(end - story.lostIn(i).seconds, at(*run.start));
    const std::string detail = cat("run ", i + 1, run.machine().empty() ? "" : " on ", run.machine(), ": ",
                                   eviction::describeEnding(story, i));
    const bool isLost = story.lostIn(i).seconds > 0 || !story.lostIn(i).isKnown;
    if (!isLost || lostFrom > at(*run.start))
      stretches.push_back({at(*run.start), lostFrom, "running", detail});
    if (isLost) stretches.push_back({lostFrom, end, "work lost", detail});
  }
  for (const eviction::Setback& setback : story.setbacks) {
    if (!setback.held || !setback.time) continue;
    stretches.push_back({at(*setback.time), setback.release ? at(setback.release->line.time) : length, "held",
                         "it " + eviction::describeSetback(story, setback)});
  }
  std::ranges::sort(stretches, {}, &page::Stretch::from);
  // A gap is a wait only if every run has its times.
  const auto isUntimed = [](const history::Run& run) {
    return !run.neverStarted && (!run.start || (run.superseded && !run.end));
  };
  const char* const gapKind = std::ranges::any_of(story.history.runs, isUntimed) ? "not recorded" : "waiting";
  std::int64_t covered = 0;
  for (std::size_t i = 0, count = stretches.size(); i <= count; ++i) {
    const std::int64_t next = i < count ? stretches[i].from : length;
    if (next > covered)
      stretches.push_back({covered, next, gapKind, cat(gapKind, " for ", formatDuration(next - covered))});
    if (i < count) covered = std::max(covered, stretches[i].to);
  }
  return stretches;
}

void addTimeline(page::HtmlPage& page, const eviction::JobStory& story) {
  const std::vector<Moment> moments = timelineOf(story);
  std::vector<std::vector<std::string>> rows = {{"time", "what happened"}};
  std::optional<history::LogTime> start;
  std::int64_t length = 0;
  for (const Moment& moment : moments) {
    rows.push_back({moment.time ? moment.time->text() : "?", moment.what});
    if (!start) start = moment.time;
    if (moment.time) length = std::max(length, history::secondsBetween(*start, *moment.time));
  }
  page.heading("Timeline");
  if (length > 0) {
    std::vector<std::string> ticks;
    for (int i = 0; i <= 4; ++i) ticks.push_back(start->plus(length * i / 4).text());
    page.timeline(stretchesOf(story, *start, length),
                  {"waiting", "work lost", "running", "held", "not recorded"}, ticks);
  }
  page.table(rows, "rl");
}

void addJob(page::HtmlPage& page, const history::Logs& all, const WhyAnswer& answer) {
  const JobAnswer& job = answer.jobs[*answer.lead];
  if (!answer.isOfOneJob()) page.heading("Job " + job.story.history.job.text());
  page.lead(job.summary);
  for (const RunPattern& pattern : job.patterns) page.paragraph(pattern.what);
  const auto holds = std::ranges::count_if(job.story.setbacks, &eviction::Setback::held);
  page.figures({{std::string(stateName(job.story.state)), "state"},
                {cat(job.story.verdicts.size()), "runs"},
                {cat(job.story.evictions().size()), "evictions"},
                {cat(holds), "holds"},
                {formatDuration(job.story.secondsLost()), "run time lost"}});
  addTimeline(page, job.story);
  const eviction::Advice advice = job.advice();
  for (const auto& [title, items] : {std::pair("What the job's owner can do", &advice.owner),
                                     {"What the administrator can do", &advice.administrator}}) {
    if (items->empty()) continue;
    page.heading(title);
    page.bullets(*items);
  }
  for (const ReportSection& section : proofSections(all, answer)) {
    page.heading(section.title);
    page.preformatted(section.body);
  }
}

}  // namespace

std::string renderTallyPage(const LossTally& tally, std::string_view by) {
  page::HtmlPage page("Work lost to evictions and holds");
  page.lead(tally.headline());
  const LossSum& total = tally.total();
  page.figures({{formatHours(total.coreHours), "core-hours lost"},
                {formatHours(total.gpuHours), "GPU-hours lost"},
                {cat(total.evictions), "evictions"},
                {cat(total.holds), "holds"},
                {cat(tally.counts().troubledJobs), "jobs"}});
  addHoursOverTime(page, tally);
  for (const auto& [breakdown, sums, leftOut, rows] : tablesOf(tally, by)) {
    page.heading(breakdown == "line" ? "By configuration line" : cat("By ", breakdown));
    page.table(rows, "lrrrr", mapEach(sums, &LossSum::coreHours));
    if (leftOut > 0) page.paragraph(cat("And ", leftOut, " more."));
  }
  if (!tally.reservations().empty()) {
    page.heading("What these figures leave open");
    page.bullets(tally.reservations());
  }
  return std::move(page).finish();
}

std::string renderAnswerPage(const history::Logs& all, const WhyAnswer& answer, const std::string& notes) {
  page::HtmlPage page(answer.isOfOneJob() ? "Job " + answer.jobs.front().story.history.job.text()
                                          : "Jobs in trouble");
  if (!answer.isOfOneJob()) {
    page.lead(summariseJobs(answer));
    for (const DagProgress& dag : answer.dags)
      page.paragraph(cat("The DAG ", dag.name, dag.name.empty() ? "" : " ", describeDag(dag), "."));
    for (const TroubleGroup& group : answer.groups) {
      std::vector<std::string> summaries;
      for (std::size_t i = 0; i < std::min(group.jobs.size(), kMostJobsOnPage); ++i)
        summaries.push_back(answer.jobs[group.jobs[i]].summary);
      if (group.jobs.size() > summaries.size())
        summaries.push_back(cat("And ", group.jobs.size() - summaries.size(), " more."));
      page.heading(cat(group.cause, ": ", counted(group.jobs.size(), "job")));
      page.bullets(summaries);
    }
  }
  if (answer.lead) addJob(page, all, answer);
  if (!trim(notes).empty()) page.preformatted(trim(notes));
  return std::move(page).finish();
}

}  // namespace condor_policy::why
