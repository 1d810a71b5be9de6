#include "engine/simulate/inputs/loaded_snapshot.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/priorities.h"
#include "engine/simulate/inputs/snapshot_jobs.h"
#include "engine/simulate/slots_by_host.h"
#include "engine/source/parallel.h"
#include "engine/startd/cut_down.h"
#include "engine/startd/recorded.h"

namespace condor_policy::simulate {
namespace {

using classad::Ad;
using classad::AdFile;

bool isPlacedFirst(const Snapshot& snapshot, std::size_t job) {
  return std::ranges::binary_search(snapshot.placedFirst, job);
}

std::set<std::string> submittersIn(const Snapshot& snapshot, const SlotSurvey& slots) {
  std::set<std::string> names = slots.claimants;
  for (const auto& [name, standing] : snapshot.priorities) names.insert(name);
  for (const Ad& job : snapshot.jobs) names.insert(negotiator::submitterOf(job));
  return names;
}

// "alice" stands for alice@example.org, and for physics.alice@example.org if there is no such submitter.
std::optional<Diagnostic> applyPriority(const std::string& option, const SlotSurvey& slots,
                                        Snapshot& snapshot) {
  const std::size_t equals = option.rfind('=');
  const std::optional<double> priority =
      equals == std::string::npos || equals == 0 ? std::nullopt : parseReal(option.substr(equals + 1));
  if (!(priority > 0.0 && priority < 1e300)) {
    return Diagnostic{cat("--prio takes USER=N with N above 0, as in alice=500, not '", option, "'")};
  }
  const std::string user = option.substr(0, equals);
  const std::set<std::string> submitters = submittersIn(snapshot, slots);
  for (const std::string& pattern : {user, user + "@*", "*." + user + "@*"}) {
    const auto named =
        allThat(submitters, [&](const std::string& name) { return matchesWildcard(name, pattern); });
    for (const std::string& name : named) snapshot.priorities[name].priority = priority;
    if (!named.empty()) return std::nullopt;
  }
  return Diagnostic{
      cat("--prio names '", user, "', who has no job and no claim"),
      {},
      {{{}, cat("the submitters are ", listInWords({submitters.begin(), submitters.end()}, "and", 8))}}};
}

std::optional<Diagnostic> readStandings(const SnapshotRequest& request, Sources& sources,
                                        SnapshotFiles& files, Snapshot& snapshot) {
  if (const std::optional<std::string>& path = request.priorityFile) {
    const Result<std::vector<Ad>> ads = files.readAds(sources, *path, request.version);
    if (!ads) return ads.error();
    std::optional<negotiator::Priorities> priorities = negotiator::readPriorities(*ads);
    if (!priorities) {
      return Diagnostic{cat(*path, " has no priorities"),
                        {},
                        {{{}, "--userprio takes the output of condor_userprio -long -allusers"}}};
    }
    snapshot.priorities = *std::move(priorities);
  }
  for (const std::string& option : request.priorities) {
    if (auto error = applyPriority(option, files.survey, snapshot)) return error;
  }
  return std::nullopt;
}

std::optional<Diagnostic> readMachines(const SnapshotRequest& request, LoadedSnapshot& scenario) {
  if (!request.slotFiles.empty()) {
    if (request.machines.empty()) return std::nullopt;
    return Diagnostic{"--machine makes slots from the config, so it cannot be used with --slots"};
  }
  std::vector<startd::MachineSpec> machines;
  for (const std::string& option : request.machines) {
    Result<startd::MachineSpec> spec = startd::parseMachineSpec(option);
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

void assumeNewcomers(const SnapshotRequest& request, const SlotSurvey& slots, LoadedSnapshot& scenario) {
  const std::set<std::string> submitters = submittersIn(scenario.snapshot, slots);
  // One submitter alone gets the whole pool, whatever the priority.
  if (request.priorityFile || submitters.size() < 2) return;
  const auto unstated =
      allThat(submitters, [&](const auto& name) { return !scenario.snapshot.priorities.contains(name); });
  if (unstated.empty()) return;
  const std::string who = unstated.size() == submitters.size() ? "every submitter has"
                          : unstated.size() == 1               ? unstated.front() + " has"
                                                               : listInWords(unstated, "and", 3) + " have";
  scenario.caveats.assumptions.push_back(who + " a newcomer's priority (give --userprio or --prio)");
}

// The ads were recorded without --set, so they are compared with the config without it.
std::optional<Diagnostic> compareWithConfig(LoadedSnapshot& scenario) {
  const Result<pool::Pool> recorded = scenario.pool.withoutOverrides();
  if (!recorded) return recorded.error();
  if (recorded->hosts().empty()) return std::nullopt;
  const std::vector<Ad>& slots = scenario.snapshot.slots;
  std::vector<SlotsOfHost> hosts = slotsByHost(slots, *recorded);
  std::erase_if(hosts, [](const SlotsOfHost& one) { return one.host == nullptr; });
  std::ranges::sort(hosts, {}, [](const SlotsOfHost& one) { return std::string_view(one.host->name()); });
  std::vector<std::vector<startd::Disagreement>> disagreements(hosts.size());
  forEachTask(hosts.size(), [&](std::size_t at) {
    disagreements[at] = startd::findDisagreements(hosts[at].pickFrom(slots),
                                                  hosts[at].host->viewAs(pool::DaemonKind::Startd));
  });
  std::set<std::string> seen;
  for (std::size_t at = 0; at < hosts.size(); ++at) {
    for (const startd::Disagreement& found : disagreements[at]) {
      const pool::Knob& present = scenario.pool.findHost(hosts[at].host->name())
                                      ->viewAs(pool::DaemonKind::Startd)
                                      .knob(found.knob->name());
      if (present.expansion().setting.provider == config::Provider::Override) continue;
      // Hosts that share a line give one warning.
      if (seen.insert(found.attribute + found.knob->origin()).second)
        scenario.caveats.warnings.push_back(found.toDiagnostic());
    }
  }
  return std::nullopt;
}

}  // namespace

Result<LoadedSnapshot> assembleSnapshot(const SnapshotRequest& request, SnapshotFiles files,
                                        const pool::Pool& pool) {
  LoadedSnapshot scenario{pool};
  Snapshot& snapshot = scenario.snapshot;
  snapshot.now = request.now.value_or(
      std::clamp<std::int64_t>(files.time().value_or(startd::kDefaultNow), 0, kLatestTime));
  snapshot.slots = std::move(files.slots);
  if (auto error = readMachines(request, scenario)) return *std::move(error);
  if (auto error = addJobs(files.jobFiles, scenario)) return *std::move(error);
  if (auto error = readStandings(request, pool.sources(), files, snapshot)) return *std::move(error);
  if (auto error = compareWithConfig(scenario)) return *std::move(error);
  assumeNewcomers(request, files.survey, scenario);
  scenario.adFiles = std::move(files.adFiles);
  scenario.caveats.warnings.insert(scenario.caveats.warnings.begin(), files.warnings.begin(),
                                   files.warnings.end());
  return scenario;
}

Result<std::size_t> findIdleJob(const LoadedSnapshot& scenario, const std::optional<std::string>& name) {
  const Snapshot& snapshot = scenario.snapshot;
  std::vector<std::string> idle;
  std::optional<std::size_t> notIdle;
  // Beside a recorded queue, the job in question is the one about to be submitted.
  for (const auto& [index, job] : scenario.submitted) {
    if (!name && negotiator::isIdle(job.ad) && !isPlacedFirst(snapshot, index)) return index;
  }
  for (std::size_t index = 0; index < snapshot.jobs.size(); ++index) {
    const negotiator::JobId id = negotiator::idOf(snapshot.jobs[index]);
    const bool named = !name || *name == id.text() || *name == cat(id.cluster);
    if (negotiator::isIdle(snapshot.jobs[index]) && !isPlacedFirst(snapshot, index)) {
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

const schedd::KeptJob* findKeptJob(const LoadedSnapshot& scenario, const std::optional<std::string>& name) {
  const Result<std::size_t> other = findIdleJob(scenario, name);
  for (const schedd::KeptJob& job : scenario.kept) {
    const negotiator::JobId id = negotiator::idOf(job.ad);
    if (name && *name != id.text() && *name != cat(id.cluster)) continue;
    const bool isOtherSubmitted = other && scenario.submitted.contains(*other);
    if (!other || (job.isFromSubmitFile && (!isOtherSubmitted || job.position <= *other))) return &job;
  }
  return nullptr;
}

Caveats caveatsOf(const LoadedSnapshot& scenario, const Simulation& simulation) {
  Caveats all = scenario.caveats;
  const Snapshot& snapshot = scenario.snapshot;
  addAll(all.assumptions, simulation.assumptions);
  addAll(all.warnings, simulation.warnings);
  addAll(all.warnings, startd::findMissedAttributes(simulation.slotsBefore, snapshot.jobs, snapshot.now));
  for (const AdFile& file : scenario.adFiles) addAll(all.warnings, classad::unreadableAttributes(file));
  return all;
}

}  // namespace condor_policy::simulate
