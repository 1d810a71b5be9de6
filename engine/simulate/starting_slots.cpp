#include "engine/simulate/starting_slots.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/policy_caveats.h"
#include "engine/simulate/running_jobs.h"
#include "engine/simulate/slots_by_host.h"
#include "engine/source/parallel.h"
#include "engine/startd/recorded.h"
#include "engine/startd/slots.h"

namespace condor_policy::simulate {
namespace {

using pool::DaemonKind;

// All the slots that are made from a config.
constexpr std::size_t kMaxMadeSlots = 500'000;

// The machines of one --machine, or of an execute host that none names.
struct Batch {
  startd::MachineSpec spec;
  const pool::Daemon* startd = nullptr;
};

Result<std::vector<Batch>> findBatches(const pool::Pool& pool, const std::vector<startd::MachineSpec>& specs,
                                       Startds& startds) {
  std::vector<const pool::Daemon*> unnamed = pool.daemons(DaemonKind::Startd);
  const auto hostNames = mapEach(unnamed, [](const pool::Daemon* startd) { return startd->host().name(); });

  std::vector<Batch> batches;
  for (const startd::MachineSpec& spec : specs) {
    const pool::Daemon& startd = startds.of(spec.name);
    if (startd.host().isStandIn() && !hostNames.empty()) {
      return Diagnostic{
          cat("it is not clear which host's config the machine '", spec.name, "' has"),
          {},
          {{{}, cat("name it after one of the execute hosts: ", listInWords(hostNames, "or", 8))}}};
    }
    std::erase_if(unnamed, [&](const pool::Daemon* other) { return &other->host() == &startd.host(); });
    batches.push_back({spec, &startd});
  }
  for (const pool::Daemon* startd : unnamed) {
    const pool::HostLayout& host = startd->host().layout();
    startd::MachineSpec spec{.name = host.name};
    if (!host.machineSpec.empty()) {
      Result<startd::MachineSpec> stated = startd::parseMachineSpec(cat(host.name, ':', host.machineSpec));
      if (!stated) return stated.error();
      spec = *std::move(stated);
    }
    batches.push_back({std::move(spec), startd});
  }
  return batches;
}

// The config is read again for a machine of the batch's size, since it may use $(DETECTED_CPUS).
Result<pool::Pool> poolOfSize(const pool::Pool& pool, const Batch& batch) {
  const startd::Hardware& hardware = batch.spec.hardware;
  if (!hardware.cores && !hardware.memoryMiB) return pool;
  pool::Layout layout = pool.layout();
  for (pool::HostLayout& host : layout.hosts) {
    if (host.name != batch.startd->host().name()) continue;
    if (hardware.cores) host.hardware.cores = hardware.cores;
    if (hardware.memoryMiB) host.hardware.memoryMiB = hardware.memoryMiB;
  }
  return pool::Pool::load(std::move(layout), pool.sources());
}

void describePlan(const startd::SlotPlan& plan, const std::string& machine, StartingSlots& made) {
  for (const std::string& assumption : plan.assumptions)
    made.assumptions.push_back(cat("for ", machine, ", ", assumption));
  if (!plan.known()) {
    made.warnings.push_back(warningThat(cat("the slots of ", machine, " are a guess: the value of ",
                                            listInWords(plan.unknownKnobs), " cannot be known")));
  }
  for (const startd::PlanProblem& problem : plan.problems) {
    made.warnings.push_back(warningThat(problem.message, problem.span, problem.related));
    if (!problem.consequence.empty()) made.warnings.back().notes.push_back({{}, problem.consequence});
  }
}

Result<StartingSlots> makeFromConfig(const pool::Pool& pool, const Snapshot& snapshot, Startds& startds) {
  const Result<std::vector<Batch>> batches = findBatches(pool, *snapshot.machines, startds);
  if (!batches) return batches.error();
  StartingSlots made;
  std::set<std::string> seen;
  for (const Batch& batch : *batches) {
    const std::vector<std::string> names = batch.spec.machineNames();
    for (const std::string& name : names) {
      if (!seen.insert(name).second) return Diagnostic{cat("there are two machines named '", name, "'")};
      startds.assign(name, *batch.startd);
    }
    const Result<pool::Pool> sized = poolOfSize(pool, batch);
    if (!sized) return sized.error();
    const pool::Host* host = sized->findHost(batch.startd->host().name());
    const bool isGiven = host != nullptr && !batch.startd->host().isStandIn();
    const pool::Daemon& startd = isGiven ? host->viewAs(DaemonKind::Startd) : *batch.startd;

    const startd::SlotPlan plan = startd::planSlots(startd, batch.spec.hardware);
    if (plan.slots.size() > startd::kMaxSlotsPerMachine) {
      return Diagnostic{cat(batch.spec.name, " has more than ", startd::kMaxSlotsPerMachine,
                            " slots, which is the limit for one machine")};
    }
    if (made.slots.size() + plan.slots.size() * names.size() > kMaxMadeSlots) {
      return Diagnostic{cat("these machines have more than ", kMaxMadeSlots, " slots, which is the limit")};
    }
    describePlan(plan, batch.spec.name, made);
    std::ranges::move(startd::makeSlots(startd, plan, names, snapshot.now), std::back_inserter(made.slots));
  }
  return made;
}

// One host's slots under the overrides.
struct HostChange {
  SlotsOfHost slots;
  const pool::Daemon* before = nullptr;
  const pool::Daemon* after = nullptr;
  startd::Reconfigured result = {};
};

Result<StartingSlots> applyOverrides(const pool::Pool& pool, const Snapshot& snapshot, Startds& startds) {
  const Result<pool::Pool> recorded = pool.withoutOverrides();
  if (!recorded) return recorded.error();
  Startds before(*recorded);
  std::vector<HostChange> hosts;
  for (SlotsOfHost& slots : slotsByHost(snapshot.slots, pool)) {
    const std::string machine = negotiator::machineOf(snapshot.slots[slots.indexes.front()]);
    HostChange host{std::move(slots), &before.of(machine), &startds.of(machine)};
    if (host.before != host.after) hosts.push_back(std::move(host));
  }

  const RunningJobs running(snapshot.jobs);
  const startd::RunningJobOf jobOn = [&](const classad::Ad& slot) {
    const std::optional<std::size_t> job = running.on(slot);
    return job ? &snapshot.jobs[*job] : nullptr;
  };
  forEachTask(hosts.size(), [&](std::size_t at) {
    HostChange& host = hosts[at];
    host.result = startd::reconfigure(host.slots.pickFrom(snapshot.slots), *host.before, *host.after, jobOn,
                                      {.now = snapshot.now, .version = host.after->version()});
  });
  StartingSlots changed{.slots = snapshot.slots};
  bool layoutChanged = false;
  for (HostChange& host : hosts) {
    for (std::size_t at = 0; at < host.slots.indexes.size(); ++at)
      changed.slots[host.slots.indexes[at]] = std::move(host.result.slots[at]);
    std::ranges::move(host.result.notes, std::back_inserter(changed.warnings));
    layoutChanged |= host.result.layoutChanged;
  }
  if (layoutChanged) {
    changed.warnings.push_back(
        warningThat("the change alters the number or size of slots, but the recorded slots are kept", {},
                    {{{}, "leave out --slots to have them made from the config"}}));
  }
  return changed;
}

}  // namespace

Result<StartingSlots> startingSlots(const pool::Pool& pool, const Snapshot& snapshot, Startds& startds) {
  if (snapshot.machines) return makeFromConfig(pool, snapshot, startds);
  if (pool.layout().overrides.empty()) return StartingSlots{.slots = snapshot.slots};
  return applyOverrides(pool, snapshot, startds);
}

}  // namespace condor_policy::simulate
