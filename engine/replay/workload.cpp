#include "engine/replay/workload.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/history/log_time.h"
#include "engine/negotiator/ads.h"
#include "engine/replay/history_ads.h"
#include "engine/replay/past_job.h"
#include "engine/source/chance.h"
#include "engine/source/text_numbers.h"

namespace condor_policy::replay {
namespace {

using negotiator::integerIn;
using negotiator::stringIn;

// Reading an ad touches the pages of its file.
constexpr std::size_t kAdsBetweenDrops = 50'000;

// Of several ads of one job, the one that was written last.
std::vector<classad::Ad> latestOfEachJob(std::vector<classad::Ad> ads, Workload& workload) {
  const auto lateness = [](const classad::Ad& ad) {
    return std::pair(!isEpochAd(ad),
                     integerIn(ad, isEpochAd(ad) ? "EpochWriteDate" : "EnteredCurrentStatus"));
  };
  TextNumbers ids(ads.size());
  std::vector<classad::Ad> latest;
  for (std::size_t at = 0; at < ads.size(); ++at) {
    if (at % kAdsBetweenDrops == 0) workload.dropPages();
    classad::Ad& ad = ads[at];
    // The others are of file transfers and of the start of a run.
    if (stringIn(ad, "EpochAdType").value_or("EPOCH") != "EPOCH") continue;
    const std::string id = ad.has("ClusterId")
                               ? cat(negotiator::scheddOf(ad), ' ', negotiator::idOf(ad).text(), ' ',
                                     integerIn(ad, "QDate").value_or(0))
                               : cat(at);
    const auto [number, isNew] = ids.add(id);
    if (isNew) {
      latest.push_back(std::move(ad));
      continue;
    }
    if (!isEpochAd(ad) && !isEpochAd(latest[number])) ++workload.skipped["repeat a job"];
    if (lateness(ad) >= lateness(latest[number])) latest[number] = std::move(ad);
  }
  return latest;
}

// A history that was cut down, or made from a log, is taken to have asked for the least.
classad::Ad withDefaults(const classad::Ad& ad) {
  static const classad::Expr kFits = classad::parseBuiltIn(
      "TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory && TARGET.Disk >= RequestDisk && "
      "(MY.RequestGPUs ?: 0) <= (TARGET.GPUs ?: 0)");
  classad::AdBuilder whole(ad);
  for (const classad::Name request : {"RequestCpus", "RequestMemory", "RequestDisk"}) {
    if (!ad.has(request)) whole.setInteger(request, 1);
  }
  if (!ad.has("Requirements")) whole.set("Requirements", kFits);
  if (!ad.has("User")) whole.set("User", ad.find("Owner"));
  return whole.build();
}

std::string ownerOf(const classad::Ad& ad) {
  if (std::optional<std::string> owner = stringIn(ad, "Owner")) return *std::move(owner);
  const std::string user = stringIn(ad, "User").value_or("");
  return user.substr(0, user.find('@'));
}

std::string accountingGroupOf(const classad::Ad& ad) {
  if (std::optional<std::string> group = stringIn(ad, "AcctGroup"); group && !group->empty()) return *group;
  const std::string account = stringIn(ad, "AccountingGroup").value_or("");
  return account.empty() ? std::string(kNoGroup) : account.substr(0, account.rfind('.'));
}

std::uint32_t numberAmong(std::string name, TextNumbers& numbers, std::vector<std::string>& names) {
  const auto [number, isNew] = numbers.add(name);
  if (isNew) names.push_back(std::move(name));
  return static_cast<std::uint32_t>(number);
}

void addToCensus(const classad::Ad& ad, const PastJob& job, WorkloadCensus& census) {
  const bool isRunning = job.plan.ending == simulate::RunEnding::CutOff;
  census.stillRunning += isRunning ? 1 : 0;
  census.neverCompleted += job.outcome.completed || isRunning ? 0 : 1;
  census.ofDags += ad.has("DAGManJobId") || ad.has("DAGNodeName") ? 1 : 0;
  census.checkpointing += job.plan.checkpointInterval > 0 || job.plan.savesWhenEvicted ? 1 : 0;
  census.parallel += negotiator::isParallel(ad) ? 1 : 0;
  census.onceHeld +=
      ad.has("LastHoldReason") || ad.has("LastHoldReasonCode") || integerIn(ad, "NumHolds") > 0 ? 1 : 0;
  census.withoutAds += ad.has(kMadeFromLog) ? 1 : 0;
  census.withoutRequirements += ad.has("Requirements") || ad.has(kMadeFromLog) ? 0 : 1;
  for (const classad::Name name : {"Requirements", "Rank"})
    census.readsChildLists |= hasText(ad.text(name).value_or(""), "Child");
}

// A run that completed. Two of one user on one slot, one just after the other, were on one claim.
struct SlotStay {
  std::uint64_t userAndSlot = 0;
  std::int64_t from = 0;
  std::int64_t to = 0;

  friend auto operator<=>(const SlotStay&, const SlotStay&) = default;
};

std::optional<double> meanReuseDelay(std::vector<SlotStay> stays) {
  constexpr std::size_t kFewestSamples = 5;
  std::ranges::sort(stays);
  std::size_t samples = 0;
  std::size_t quickerThanAMatch = 0;
  std::int64_t sum = 0;
  for (std::size_t at = 1; at < stays.size(); ++at) {
    const std::int64_t gap = stays[at].from - stays[at - 1].to;
    if (stays[at].userAndSlot != stays[at - 1].userAndSlot || gap < 0 ||
        gap > simulate::kSecondsUntilSlotIsFree)
      continue;
    ++samples;
    quickerThanAMatch += gap < simulate::kSecondsUntilSlotIsFree ? 1 : 0;
    sum += gap;
  }
  if (quickerThanAMatch < kFewestSamples) return std::nullopt;
  return static_cast<double>(sum) / static_cast<double>(samples);
}

void addJobs(const std::vector<classad::Ad>& ads, Workload& workload) {
  TextNumbers users;
  TextNumbers groups;
  TextNumbers machines;
  std::vector<SlotStay> stays;
  workload.jobs.reserve(ads.size());
  for (const classad::Ad& ad : ads) {
    if (workload.jobs.size() % kAdsBetweenDrops == kAdsBetweenDrops - 1) workload.dropPages();
    Result<PastJob, std::string_view> job = readPastJob(ad);
    if (!job) {
      ++workload.skipped[std::string(job.error())];
      continue;
    }
    job->plan.usage = withDefaults(ad);
    job->user = numberAmong(ownerOf(ad), users, workload.users);
    job->group = numberAmong(accountingGroupOf(ad), groups, workload.groups);
    addToCensus(ad, *job, workload.census);
    if (const std::string slot = stringIn(ad, "LastRemoteHost").value_or(""); !slot.empty()) {
      const std::string_view machine = std::string_view(slot).substr(slot.rfind('@') + 1);
      if (machines.add(machine).isNew) workload.machines.insert(toLower(machine));
      const std::optional<std::int64_t> began = integerIn(ad, "JobCurrentStartDate");
      if (job->outcome.completed && job->outcome.left && began && *began > 0)
        stays.push_back({drawFor(job->user, slot), *began, *job->outcome.left});
    }
    workload.jobs.push_back(*std::move(job));
  }
  workload.reuseDelay = meanReuseDelay(std::move(stays));
}

void putInOrder(std::vector<PastJob>& jobs) {
  std::vector<std::tuple<std::int64_t, negotiator::JobId, std::size_t>> order;
  order.reserve(jobs.size());
  std::int64_t end = 0;
  for (const PastJob& job : jobs) {
    order.emplace_back(job.submitted, negotiator::idOf(job.plan.usage), order.size());
    end = std::max({end, job.submitted, job.outcome.left.value_or(0)});
  }
  std::ranges::sort(order);
  std::vector<PastJob> sorted;
  sorted.reserve(jobs.size());
  for (const auto& [submitted, id, at] : order) {
    simulate::JobPlan& plan = sorted.emplace_back(std::move(jobs[at])).plan;
    // It was still waiting when the history was taken.
    if (!plan.work && !plan.removedAt) plan.removedAt = end;
  }
  jobs = std::move(sorted);
}

Diagnostic describeSkipped(const Workload& workload) {
  std::size_t count = 0;
  Diagnostic warning{.severity = Severity::Warning};
  for (const auto& [why, ads] : workload.skipped) {
    count += ads;
    warning.notes.push_back({{}, cat("ads that ", why, ": ", ads)});
  }
  warning.message = cat(count, " of the history's ", counted(count + workload.jobs.size(), "job ad"),
                        count == 1 ? " is" : " are", " skipped");
  return warning;
}

}  // namespace

void Workload::dropPages() const {
  for (const SourceFile* file : files) file->dropPages(file->text());
}

Result<Workload> readWorkload(const std::vector<std::string>& paths, Sources& sources, CondorVersion syntax) {
  Workload workload;
  Result<std::vector<classad::Ad>> ads = readHistoryAds(paths, sources, syntax, workload);
  if (!ads) return ads.error();
  addJobs(latestOfEachJob(*std::move(ads), workload), workload);
  if (workload.jobs.empty()) {
    Diagnostic error{cat("there is no job to replay in ", listInWords(paths, "or", 3)),
                     {},
                     describeSkipped(workload).notes};
    error.notes.push_back(
        {{}, "--history takes the output of condor_history -long or -json, or an event log"});
    return error;
  }
  if (!workload.skipped.empty()) workload.warnings.push_back(describeSkipped(workload));
  putInOrder(workload.jobs);
  workload.dropPages();

  const PastJob& last = workload.jobs.back();
  if (last.submitted - workload.start() > kLongestHistory) {
    return Diagnostic{
        cat("the history's jobs were submitted from ", history::LogTime::fromEpoch(workload.start()).text(),
            " to ", history::LogTime::fromEpoch(last.submitted).text(), ", and the limit is five years"),
        workload.jobs.front().plan.usage.spanOf("QDate")};
  }
  workload.version = CondorVersion::parse(stringIn(last.plan.usage, "CondorVersion").value_or(""));
  return workload;
}

}  // namespace condor_policy::replay
