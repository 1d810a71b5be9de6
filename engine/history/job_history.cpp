#include "engine/history/job_history.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "engine/history/ad_runs.h"
#include "engine/history/alignment.h"
#include "engine/history/event_runs.h"

namespace condor_policy::history {
namespace {

using Sightings = std::vector<const Sighting*>;

// By the clock that stamped them; the submit machine's daemons first, since they saw every run.
std::vector<Sightings> byDaemon(const Logs& all, const std::vector<Sighting>& sightings) {
  std::map<std::tuple<LogAuthor, std::size_t, std::string>, Sightings> groups;
  for (const Sighting& sighting : sightings) {
    const bool byStartd = sighting.witness == LogAuthor::Startd;
    groups[{sighting.witness, all.files[sighting.start.file].series, byStartd ? sighting.address : ""}]
        .push_back(&sighting);
  }
  std::vector<Sightings> daemons;
  daemons.reserve(groups.size());
  for (auto& [key, group] : groups) daemons.push_back(std::move(group));
  return daemons;
}

bool hasLeftTheQueue(const JobHistory& history) {
  if (!history.between.empty() && history.between.back().type == EventType::Aborted) return true;
  return !history.runs.empty() && (history.runs.back().find(EventType::Terminated) != nullptr ||
                                   history.runs.back().find(EventType::Aborted) != nullptr);
}

// Takes in the runs that the other logs lack, having been cut or rotated. A run at a time that they cover
// belongs to another submit machine's job of the same id.
void adopt(JobHistory& history, const Alignment& alignment) {
  std::vector<Run>& runs = history.runs;
  const bool trusted = alignment.offset || runs.empty() ||
                       (!history.hasEventLog && !runs.front().shadow && !runs.front().schedd);
  if (!trusted || alignment.unplaced.empty()) return;
  const auto first =
      runs.empty() ? std::nullopt : (runs.front().start ? runs.front().start : runs.front().end);
  const auto last = runs.empty() ? std::nullopt : runs.back().lastTime();
  const JobEvent* submission = history.submission();
  const bool over = hasLeftTheQueue(history);
  const std::size_t known = runs.size();
  for (const Sighting* sighting : alignment.unplaced) {
    const LogTime start = sighting->start.time.plus(alignment.offset.value_or(0));
    if (submission != nullptr && secondsBetween(start, submission->line.time) > kClockSkew) continue;
    const bool earlier = submission == nullptr && first && secondsBetween(start, *first) > 0;
    const bool later = !over && (!last || secondsBetween(*last, start) >= 0);
    if (earlier || later || !history.hasEventLog)
      attach(runs.emplace_back(), *sighting, alignment.offset.value_or(0));
  }
  if (runs.size() == known) return;
  const LogTime base = *runs.back().start;
  const auto place = [&base](const Run& run) { return secondsBetween(base, run.lastTime().value_or(base)); };
  std::stable_sort(runs.begin(), runs.end(), [&](const Run& a, const Run& b) { return place(a) < place(b); });
  for (std::size_t i = 0; i + 1 < runs.size(); ++i) runs[i].superseded = true;
}

// The ad of the job that was submitted then or, if the submission is not logged, the newest.
const JobAd* adOf(const JobHistory& history, const std::vector<JobAd>& ads, bool isLatest) {
  const JobEvent* submission = history.submission();
  const JobAd* best = nullptr;
  std::int64_t bestMiss = INT64_MAX;
  for (const JobAd& ad : ads) {
    const std::optional<std::int64_t> queued = ad.integer("QDate");
    std::int64_t miss = -queued.value_or(0);
    if (submission != nullptr && queued) {
      const std::int64_t gap = secondsBetween(LogTime::fromEpoch(*queued), submission->line.time);
      // A job factory logs each job when it makes it, long after the cluster's QDate.
      if (!isZoneAndSkew(gap) && !(isLatest && ad.ad.has("JobMaterializeDate"))) continue;
      miss = std::abs(gap);
    } else if (!isLatest) {
      continue;
    }
    if (miss < bestMiss) best = &ad;
    bestMiss = std::min(miss, bestMiss);
  }
  return best;
}

}  // namespace

std::vector<JobHistory> historiesOf(const Logs& all, JobKey job, const JobRecords& records) {
  std::vector<JobHistory> histories = historiesFromEvents(all, job, records.events);
  if (histories.empty()) histories.push_back({.job = job});
  for (const Sightings& sightings : byDaemon(all, records.sightings)) {
    std::vector<Run*> runs;
    for (JobHistory& history : histories) {
      for (Run& run : history.runs) runs.push_back(&run);
    }
    adopt(histories.back(), align(runs, sightings));
  }
  for (JobHistory& history : histories) {
    history.ad = adOf(history, records.ads, &history == &histories.back());
    if (history.ad != nullptr) completeFromAd(history);
  }
  if (records.lastRejection) histories.back().rejection = &*records.lastRejection;
  return histories;
}

}  // namespace condor_policy::history
