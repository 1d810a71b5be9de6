#include "engine/history/job_history.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include "engine/history/joining.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

using Sightings = std::vector<const RunSighting*>;

// By the clock that stamped them; the submit host's daemons first, since they saw every run.
auto byDaemon(const Logs& all, const std::vector<RunSighting>& sightings) {
  std::map<std::tuple<LogAuthor, std::size_t, std::string>, Sightings> groups;
  for (const RunSighting& sighting : sightings) {
    const bool byStartd = sighting.witness == LogAuthor::Startd;
    groups[{sighting.witness, all.files[sighting.start.file].series, byStartd ? sighting.address : ""}]
        .push_back(&sighting);
  }
  return groups;
}

bool hasLeftTheQueue(const JobHistory& history) {
  if (!history.between.empty() && history.between.back().type == EventType::Aborted) return true;
  return !history.runs.empty() &&
         (history.runs.back().has(EventType::Terminated) || history.runs.back().has(EventType::Aborted));
}

// Takes in the runs that the other logs lack, having been cut or rotated. A run at a time that they cover
// belongs to another submit host's job of the same id.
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
  for (const RunSighting* sighting : alignment.unplaced) {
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
  std::ranges::stable_sort(runs, {}, place);
  for (std::size_t i = 0; i + 1 < runs.size(); ++i) runs[i].superseded = true;
}

// A schedd that is restarted logs a new run on the same slot as it does a reconnection, so its end is taken
// for that of the run before.
void dropEndsOfLaterRuns(std::vector<Run>& runs) {
  for (std::size_t i = 0; i + 1 < runs.size(); ++i) {
    Run& run = runs[i];
    const std::optional<LogTime>& next = runs[i + 1].start;
    if (run.endIsLogged || !run.schedd || !run.schedd->end || !next ||
        secondsBetween(*next, run.schedd->end->plus(run.schedd.offset)) <= 0)
      continue;
    if (!run.has(EventType::Executing) || (run.shadow && run.shadow->end)) continue;
    std::erase_if(run.events,
                  [&](const JobEvent& event) { return secondsBetween(*next, event.line.time) > 0; });
    run.end = run.startd && run.startd->end ? std::optional(run.startd->end->plus(run.startd.offset))
                                            : std::nullopt;
  }
}

// One ad for each job of the id, oldest first: its own, or else that of its last run.
std::vector<const JobAd*> adsOf(const JobRecords& records) {
  std::map<std::string, const JobAd*> byId;
  for (const JobAd& epoch : records.epochs) {
    const JobAd*& latest = byId[epoch.string("GlobalJobId")];
    if (latest == nullptr || latest->integer("EpochWriteDate") < epoch.integer("EpochWriteDate"))
      latest = &epoch;
  }
  for (const JobAd& ad : records.ads) byId[ad.string("GlobalJobId")] = &ad;
  std::vector<const JobAd*> ads = mapEach(byId, [](const auto& entry) { return entry.second; });
  std::ranges::stable_sort(ads, {}, [](const JobAd* ad) { return ad->integer("QDate"); });
  return ads;
}

// Takes out the ad of the job that was submitted then or, if the submission is not logged, the newest.
const JobAd* takeAdOf(const JobHistory& history, std::vector<const JobAd*>& ads, bool isLatest) {
  const JobEvent* submission = history.submission();
  const JobAd* best = nullptr;
  std::pair<bool, std::int64_t> bestMiss = {true, INT64_MAX};
  for (const JobAd* ad : ads) {
    const std::optional<std::int64_t> queued = ad->integer("QDate");
    std::pair<bool, std::int64_t> miss = {false, -queued.value_or(0)};
    if (submission != nullptr && queued) {
      const std::int64_t gap = secondsBetween(LogTime::fromEpoch(*queued), submission->line.time);
      // A job factory logs each job when it makes it, long after the cluster's QDate.
      if (!isZoneAndSkew(gap) && !(isLatest && ad->has("JobMaterializeDate"))) continue;
      const std::string id = ad->string("GlobalJobId");
      miss = {!equalsIgnoreCase(machineOf(textBefore(id, "#")), aliasOf(submission->address)), std::abs(gap)};
    } else if (!isLatest) {
      continue;
    }
    if (miss < bestMiss) best = ad;
    bestMiss = std::min(miss, bestMiss);
  }
  std::erase(ads, best);
  return best;
}

// An ad that fits none of the logged jobs is another job's.
void giveOutAds(std::vector<JobHistory>& histories, const JobRecords& records) {
  std::vector<const JobAd*> ads = adsOf(records);
  for (auto history = histories.rbegin(); history != histories.rend(); ++history)
    history->ad = takeAdOf(*history, ads, history == histories.rbegin());
  const JobKey job = histories.front().job;
  for (const JobAd* ad : ads) {
    const std::optional<LogTime> last = histories.back().lastTime();
    const bool isNewest =
        last && secondsBetween(*last, LogTime::fromEpoch(ad->integer("QDate").value_or(0))) > 0;
    histories.insert(histories.end() - (isNewest ? 0 : 1), JobHistory{.job = job, .ad = ad});
  }
}

void completeFromAds(JobHistory& history, const JobRecords& records) {
  std::vector<const JobAd*> epochs;
  for (const JobAd& epoch : records.epochs) {
    if (epoch.string("GlobalJobId") == history.ad->string("GlobalJobId")) epochs.push_back(&epoch);
  }
  history.release = CondorVersion::parse(history.ad->string("CondorVersion"));
  completeFromEpochs(history, std::move(epochs));
  if (!history.ad->isEpoch()) completeFromAd(history);
}

}  // namespace

std::vector<JobHistory> historiesOf(const Logs& all, JobKey job, const JobRecords& records) {
  std::vector<JobHistory> histories = historiesFromEvents(all, job, records.events);
  if (histories.empty()) histories.push_back({.job = job});
  for (const auto& [daemon, sightings] : byDaemon(all, records.sightings)) {
    std::vector<Run*> runs;
    for (JobHistory& history : histories) {
      for (Run& run : history.runs) runs.push_back(&run);
    }
    adopt(histories.back(), align(runs, sightings));
  }
  if (records.lastRejection) histories.back().rejection = &*records.lastRejection;
  giveOutAds(histories, records);
  for (JobHistory& history : histories) {
    dropEndsOfLaterRuns(history.runs);
    if (history.ad != nullptr) completeFromAds(history, records);
    workOutUnsavedTime(history);
  }
  return histories;
}

}  // namespace condor_policy::history
