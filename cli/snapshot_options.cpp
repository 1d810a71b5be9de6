#include "cli/snapshot_options.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "cli/pool_options.h"
#include "engine/match/ads.h"
#include "engine/match/priorities.h"

namespace condor_policy::cli {
namespace {

using classad::Ad;
using classad::AdFile;

// The end of the year 9999.
constexpr std::int64_t kLatestTime = 253'402'300'799;

enum class AdKind : std::uint8_t { Slot, Job, Other };

// By MyType, which a dump that was cut down may lack.
AdKind kindOfAd(const Ad& ad, AdKind expected) {
  if (const std::optional<std::string> type = match::stringIn(ad, "MyType"); type && !type->empty()) {
    if (equalsIgnoreCase(*type, "Machine") || equalsIgnoreCase(*type, "Slot")) return AdKind::Slot;
    return equalsIgnoreCase(*type, "Job") ? AdKind::Job : AdKind::Other;
  }
  if (ad.has("SlotID") || (ad.has("State") && ad.has("Name"))) return AdKind::Slot;
  return ad.has("JobStatus") || ad.has("ClusterId") ? AdKind::Job : expected;
}

// The files that the options name, read before the pool, whose version they may settle.
struct Recordings {
  std::vector<Ad> slots;
  std::vector<Ad> jobs;
  std::vector<AdFile> files;
  std::vector<Diagnostic> warnings;

  Result<std::vector<Ad>> read(const Invocation& invocation, const std::string& path) {
    Result<AdFile> file =
        classad::readAds(invocation.sources(), path, invocation.version().value_or(CondorVersion()));
    if (!file) return file.error();
    warnings.insert(warnings.end(), file->warnings.begin(), file->warnings.end());
    return files.emplace_back(*std::move(file)).ads;
  }

  std::optional<Diagnostic> add(const Invocation& invocation, const std::string& path, AdKind kind) {
    const Result<std::vector<Ad>> ads = read(invocation, path);
    if (!ads) return ads.error();
    std::vector<Ad>& kept = kind == AdKind::Slot ? slots : jobs;
    const std::size_t before = kept.size();
    std::copy_if(ads->begin(), ads->end(), std::back_inserter(kept),
                 [kind](const Ad& ad) { return kindOfAd(ad, kind) == kind; });
    if (ads->empty() || kept.size() > before) return std::nullopt;
    const bool wantsSlots = kind == AdKind::Slot;
    return Diagnostic{cat(path, " has no ", wantsSlots ? "slot" : "job", " ads"),
                      ads->front().spanOf("MyType"),
                      {{{},
                        wantsSlots ? "--slots takes the output of condor_status -long"
                                   : "--jobs takes a submit file or the output of condor_q -long"}}};
  }

  // The newest among the slots, since a central manager is upgraded first.
  std::optional<CondorVersion> version() const {
    std::optional<CondorVersion> newest;
    for (const Ad& ad : slots.empty() ? jobs : slots) {
      newest = std::max(newest, CondorVersion::parse(match::stringIn(ad, "CondorVersion").value_or("")));
    }
    return newest;
  }

  std::optional<std::int64_t> time() const {
    std::optional<std::int64_t> latest;
    for (const Ad& job : jobs) latest = std::max(latest, match::integerIn(job, "ServerTime"));
    for (const Ad& slot : slots) {
      latest = std::max(
          {latest, match::integerIn(slot, "LastHeardFrom"), match::integerIn(slot, "MyCurrentTime")});
    }
    return latest;
  }
};

Result<Recordings> readRecordings(const Invocation& invocation) {
  if (!invocation.has("--jobs")) {
    return Diagnostic{
        "no jobs were given", {}, {{{}, "give --jobs a submit file or the output of condor_q -long"}}};
  }
  Recordings recordings;
  for (const std::string& path : invocation.values("--slots")) {
    if (auto error = recordings.add(invocation, path, AdKind::Slot)) return *std::move(error);
  }
  for (const std::string& path : invocation.values("--jobs")) {
    if (auto error = recordings.add(invocation, path, AdKind::Job)) return *std::move(error);
  }
  return recordings;
}

std::set<std::string> submittersIn(const match::Snapshot& snapshot) {
  std::set<std::string> names;
  for (const auto& [name, standing] : snapshot.priorities) names.insert(name);
  for (const Ad& job : snapshot.jobs) names.insert(match::submitterOf(job));
  for (const Ad& slot : snapshot.slots) {
    if (const std::optional<std::string> claimant = match::claimantOf(slot)) names.insert(*claimant);
  }
  return names;
}

// "alice" stands for alice@example.org, and for physics.alice@example.org if there is no such submitter.
std::optional<Diagnostic> applyPriority(const std::string& option, match::Snapshot& snapshot) {
  const std::size_t equals = option.rfind('=');
  const std::optional<double> priority =
      equals == std::string::npos || equals == 0 ? std::nullopt : parseReal(option.substr(equals + 1));
  if (!(priority > 0.0 && priority < 1e300)) {
    return Diagnostic{cat("--prio takes USER=N with N above 0, as in alice=500, not '", option, "'")};
  }
  const std::string user = option.substr(0, equals);
  const std::set<std::string> submitters = submittersIn(snapshot);
  for (const std::string& pattern : {user, user + "@*", "*." + user + "@*"}) {
    bool found = false;
    for (const std::string& name : submitters) {
      if (!matchesWildcard(name, pattern)) continue;
      snapshot.priorities[name].priority = priority;
      found = true;
    }
    if (found) return std::nullopt;
  }
  return Diagnostic{
      cat("--prio names '", user, "', who has no job and no claim"),
      {},
      {{{}, cat("the submitters are ", listInWords({submitters.begin(), submitters.end()}, "and", 8))}}};
}

std::optional<Diagnostic> readStandings(const Invocation& invocation, Recordings& recordings,
                                        match::Snapshot& snapshot) {
  if (const std::optional<std::string> path = invocation.value("--userprio")) {
    const Result<std::vector<Ad>> ads = recordings.read(invocation, *path);
    if (!ads) return ads.error();
    std::optional<match::Priorities> priorities = match::readPriorities(*ads);
    if (!priorities) {
      return Diagnostic{cat(*path, " has no priorities"),
                        {},
                        {{{}, "--userprio takes the output of condor_userprio -long -allusers"}}};
    }
    snapshot.priorities = *std::move(priorities);
  }
  for (const std::string& option : invocation.values("--prio")) {
    if (auto error = applyPriority(option, snapshot)) return error;
  }
  return std::nullopt;
}

std::optional<Diagnostic> readMachines(const Invocation& invocation, Scenario& scenario) {
  if (invocation.has("--slots")) {
    if (!invocation.has("--machine")) return std::nullopt;
    return Diagnostic{"--machine makes slots from the config, so it cannot be used with --slots"};
  }
  std::vector<synth::MachineSpec> machines;
  for (const std::string& option : invocation.values("--machine")) {
    Result<synth::MachineSpec> spec = synth::parseMachineSpec(option);
    if (!spec) return spec.error();
    machines.push_back(*std::move(spec));
  }
  if (machines.empty() && scenario.pool.daemons(pool::DaemonKind::Startd).empty()) {
    return Diagnostic{"there are no slots to match against",
                      {},
                      {{{},
                        "give --slots the output of condor_status -long, or --config an execute host's "
                        "files, or describe a machine: --machine node1:cpus=32,memory=128G"}}};
  }
  scenario.snapshot.machines = std::move(machines);
  return std::nullopt;
}

void assumeNewcomers(const Invocation& invocation, Scenario& scenario) {
  const std::set<std::string> submitters = submittersIn(scenario.snapshot);
  // One submitter alone gets the whole pool, whatever the priority.
  if (invocation.has("--userprio") || submitters.size() < 2) return;
  std::vector<std::string> unstated;
  std::copy_if(submitters.begin(), submitters.end(), std::back_inserter(unstated),
               [&](const std::string& name) { return !scenario.snapshot.priorities.contains(name); });
  if (unstated.empty()) return;
  const std::string who = unstated.size() == submitters.size() ? "every submitter has"
                          : unstated.size() == 1               ? unstated.front() + " has"
                                                               : listInWords(unstated, "and", 3) + " have";
  scenario.caveats.assumptions.push_back(who + " a newcomer's priority (give --userprio or --prio)");
}

Result<Scenario> assemble(const Invocation& invocation, Recordings recordings, const pool::Pool& pool) {
  const Result<std::optional<std::int64_t>> now = invocation.integer("--now", 0, kLatestTime);
  if (!now) return now.error();
  Scenario scenario{pool};
  match::Snapshot& snapshot = scenario.snapshot;
  snapshot.now = now->value_or(recordings.time().value_or(synth::kDefaultNow));
  snapshot.slots = std::move(recordings.slots);
  snapshot.jobs = std::move(recordings.jobs);
  if (auto error = readMachines(invocation, scenario)) return *std::move(error);
  if (auto error = readStandings(invocation, recordings, snapshot)) return *std::move(error);
  assumeNewcomers(invocation, scenario);
  scenario.adFiles = std::move(recordings.files);
  scenario.caveats.warnings = std::move(recordings.warnings);
  return scenario;
}

}  // namespace

std::vector<Option> snapshotOptions() {
  return {
      {"--jobs", "FILE", "the output of condor_q -long, or a submit file", true},
      {"--slots", "FILE", "the output of condor_status -long (default: slots made from the config)", true},
      {"--machine", "NAME[:KEY=VALUE,...]",
       "hardware for slots made from the config: cpus, memory, gpus, count", true},
      {"--userprio", "FILE", "the output of condor_userprio -long -allusers"},
      {"--prio", "USER=N", "a submitter's effective priority; lower is better", true},
      {"--now", "EPOCH", "the time of the cycle (default: the time in the ads)"},
  };
}

Result<Scenario> loadScenario(const Invocation& invocation) {
  Result<Recordings> recordings = readRecordings(invocation);
  if (!recordings) return recordings.error();
  const Result<pool::Pool> pool = loadPool(invocation, {.version = recordings->version()});
  if (!pool) return pool.error();
  warnOfRefusals(*pool);
  return assemble(invocation, *std::move(recordings), *pool);
}

Result<Scenario> loadScenario(const Invocation& invocation, const pool::Pool& pool) {
  Result<Recordings> recordings = readRecordings(invocation);
  if (!recordings) return recordings.error();
  return assemble(invocation, *std::move(recordings), pool);
}

Result<std::size_t> findIdleJob(const Scenario& scenario, const std::optional<std::string>& name) {
  const match::Snapshot& snapshot = scenario.snapshot;
  std::vector<std::string> idle;
  std::optional<std::size_t> notIdle;
  for (std::size_t index = 0; index < snapshot.jobs.size(); ++index) {
    const match::JobId id = match::idOf(snapshot.jobs[index]);
    const bool named = !name || *name == id.text() || *name == cat(id.cluster);
    if (match::isIdle(snapshot.jobs[index]) &&
        !std::binary_search(snapshot.placedFirst.begin(), snapshot.placedFirst.end(), index)) {
      if (named) return index;
      idle.push_back(id.text());
    } else if (name && named) {
      notIdle = index;
    }
  }
  if (snapshot.jobs.empty()) return Diagnostic{"the files given to --jobs hold no jobs"};
  if (!name)
    return Diagnostic{cat("there is no idle job among the ", counted(snapshot.jobs.size(), "job"), " given")};
  const std::string others = idle.empty()       ? "no job is idle"
                             : idle.size() == 1 ? "the only idle job is " + idle.front()
                                                : "the idle jobs are " + listInWords(idle, "and", 8);
  if (!notIdle) return Diagnostic{cat("there is no job '", *name, "'"), {}, {{{}, others}}};
  return Diagnostic{cat("job ", *name, " is not waiting for a slot"),
                    snapshot.jobs[*notIdle].spanOf("JobStatus"),
                    {{{}, others}}};
}

Caveats caveatsOf(const Scenario& scenario, const match::Simulation& simulation) {
  Caveats all = scenario.caveats;
  all.assumptions.insert(all.assumptions.end(), simulation.assumptions.begin(), simulation.assumptions.end());
  all.warnings.insert(all.warnings.end(), simulation.warnings.begin(), simulation.warnings.end());
  for (const AdFile& file : scenario.adFiles) {
    for (Diagnostic& warning : classad::unreadableAttributes(file))
      all.warnings.push_back(std::move(warning));
  }
  return all;
}

}  // namespace condor_policy::cli
