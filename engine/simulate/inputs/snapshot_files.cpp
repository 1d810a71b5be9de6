#include "engine/simulate/inputs/snapshot_files.h"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/schedd/jobs.h"
#include "engine/source/collections.h"
#include "engine/source/parallel.h"
#include "engine/source/text_numbers.h"
#include "engine/startd/cut_down.h"

namespace condor_policy::simulate {
namespace {

using classad::Ad;

enum class SnapshotAdKind : std::uint8_t { Slot, Job, Other };

// By MyType, which a dump that was cut down may lack.
SnapshotAdKind kindOfAd(const Ad& ad, SnapshotAdKind expected) {
  if (const std::optional<std::string> type = negotiator::stringIn(ad, "MyType"); type && !type->empty()) {
    if (equalsIgnoreCase(*type, "Machine") || equalsIgnoreCase(*type, "Slot")) return SnapshotAdKind::Slot;
    return equalsIgnoreCase(*type, "Job") ? SnapshotAdKind::Job : SnapshotAdKind::Other;
  }
  if (ad.has("SlotID") || (ad.has("State") && ad.has("Name"))) return SnapshotAdKind::Slot;
  if (ad.has("JobStatus") || ad.has("ClusterId")) return SnapshotAdKind::Job;
  const bool isRecognised =
      expected == SnapshotAdKind::Slot
          ? ad.has("Name") || ad.has("Machine")
          : ad.has("Owner") || ad.has("User") || ad.has("Requirements") || ad.has("RequestCpus");
  return isRecognised ? expected : SnapshotAdKind::Other;
}

// Ads of other kinds are passed over, as in the output of condor_status -any.
Result<std::vector<Ad>> readAdsOfKind(const SnapshotRequest& request, Sources& sources,
                                      const std::string& path, SnapshotAdKind kind, SnapshotFiles& files) {
  Result<std::vector<Ad>> ads = files.readAds(sources, path, request.version);
  if (!ads || ads->empty()) return ads;
  const Span type = ads->front().spanOf("MyType");
  const std::vector<SnapshotAdKind> kinds =
      mapInParallel(*ads, [kind](const Ad& ad) { return kindOfAd(ad, kind); });
  std::vector<Ad> wanted;
  wanted.reserve(kinds.size());
  for (std::size_t at = 0; at < kinds.size(); ++at) {
    if (kinds[at] == kind) wanted.push_back(std::move((*ads)[at]));
  }
  if (!wanted.empty()) return wanted;
  const bool wantsSlots = kind == SnapshotAdKind::Slot;
  return Diagnostic{cat(path, " has no ", wantsSlots ? "slot" : "job", " ads"),
                    type,
                    {{{},
                      wantsSlots ? "--slots takes the output of condor_status -long"
                                 : "jobs come from a submit file or the output of condor_q -long"}}};
}

std::string versionTextOf(const Ad& ad) { return negotiator::stringIn(ad, "CondorVersion").value_or(""); }

// In one pass, since reaching an ad costs more than reading it.
SlotSurvey surveySlots(const std::vector<Ad>& slots) {
  static constexpr classad::Name kHeard = "LastHeardFrom";
  static constexpr classad::Name kClock = "MyCurrentTime";
  SlotSurvey all;
  std::mutex mutex;
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    TextNumbers versions;
    TextNumbers claimants;
    std::optional<std::int64_t> latest;
    for (std::size_t at = begin; at < end; ++at) {
      const Ad& slot = slots[at];
      versions.add(versionTextOf(slot));
      if (const std::optional<std::string> claimant = negotiator::claimantOf(slot)) claimants.add(*claimant);
      latest = std::max({latest, negotiator::integerIn(slot, kHeard), negotiator::integerIn(slot, kClock)});
    }
    const std::lock_guard lock(mutex);
    for (std::size_t at = 0; at < versions.size(); ++at)
      all.newest = std::max(all.newest, CondorVersion::parse(versions[at]));
    all.latestTime = std::max(all.latestTime, latest);
    for (std::size_t at = 0; at < claimants.size(); ++at) all.claimants.emplace(claimants[at]);
  });
  return all;
}

std::optional<Diagnostic> readSlotFiles(const SnapshotRequest& request, Sources& sources,
                                        SnapshotFiles& files) {
  for (const std::string& path : request.slotFiles) {
    Result<std::vector<Ad>> ads = readAdsOfKind(request, sources, path, SnapshotAdKind::Slot, files);
    if (!ads) return ads.error();
    files.slots.insert(files.slots.end(), std::move_iterator(ads->begin()), std::move_iterator(ads->end()));
  }
  if (!request.slotFiles.empty() && files.slots.empty()) {
    return Diagnostic{cat("there are no slot ads in ", listInWords(request.slotFiles, "or"))};
  }
  const Result<std::vector<Diagnostic>> warnings = startd::completeSlots(files.slots);
  if (!warnings) return warnings.error();
  addAll(files.warnings, *warnings);
  files.survey = surveySlots(files.slots);
  return std::nullopt;
}

Result<JobFile> readJobFile(const SnapshotRequest& request, Sources& sources, const std::string& path,
                            SnapshotFiles& files) {
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return file.error();
  if (schedd::looksLikeSubmitFile((*file)->text())) return JobFile{*file};
  Result<std::vector<Ad>> ads = readAdsOfKind(request, sources, path, SnapshotAdKind::Job, files);
  if (!ads) return ads.error();
  for (Diagnostic& warning : startd::completeJobs(*ads)) {
    warning.message = cat("in ", path, ", ", warning.message);
    files.warnings.push_back(std::move(warning));
  }
  return JobFile{.ads = *std::move(ads)};
}

}  // namespace

Result<std::vector<Ad>> SnapshotFiles::readAds(Sources& sources, const std::string& path,
                                               CondorVersion syntax) {
  Result<classad::AdFile> file = classad::readAds(sources, path, syntax);
  if (!file) return file.error();
  addAll(warnings, file->warnings);
  return adFiles.emplace_back(*std::move(file)).ads;
}

std::optional<CondorVersion> SnapshotFiles::version() const {
  if (survey.newest) return survey.newest;
  std::optional<CondorVersion> newest;
  for (const JobFile& file : jobFiles) {
    for (const Ad& job : file.ads) newest = std::max(newest, CondorVersion::parse(versionTextOf(job)));
  }
  return newest;
}

std::optional<std::int64_t> SnapshotFiles::time() const {
  std::optional<std::int64_t> latest = survey.latestTime;
  for (const JobFile& file : jobFiles) {
    for (const Ad& job : file.ads) latest = std::max(latest, negotiator::integerIn(job, "ServerTime"));
  }
  return latest;
}

Result<SnapshotFiles> readSnapshotFiles(const SnapshotRequest& request, Sources& sources) {
  SnapshotFiles files;
  if (auto error = readSlotFiles(request, sources, files)) return *std::move(error);
  for (const bool isRunning : {true, false}) {
    for (const std::string& path : isRunning ? request.runningFiles : request.jobFiles) {
      Result<JobFile> file = readJobFile(request, sources, path, files);
      if (!file) return file.error();
      file->placedFirst = isRunning;
      files.jobFiles.push_back(*std::move(file));
    }
  }
  return files;
}

}  // namespace condor_policy::simulate
