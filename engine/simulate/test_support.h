// Small pools for the tests of the negotiator and of this folder.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/negotiator/ads.h"
#include "engine/simulate/simulation.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator::testing {

using simulate::Simulation;
using simulate::SimulationOptions;
using simulate::Snapshot;

// From "A = 1; B = 2". The last assignment to a name counts.
inline classad::Ad adOf(std::string_view text) {
  return classad::Ad::fromText(join(splitAny(text, ";"), "\n"));
}

inline classad::Ad idleSlot(std::string_view name, std::string_view more = "") {
  return adOf(cat("Name = \"", name, R"("; State = "Unclaimed"; Activity = "Idle"; Cpus = 1; Memory = 1024;)",
                  "Disk = 1000000; SlotWeight = Cpus; Requirements = true; Rank = 0; CurrentRank = 0;",
                  more));
}

inline classad::Ad busySlot(std::string_view name, std::string_view user, std::string_view more = "") {
  return idleSlot(name, cat(R"(State = "Claimed"; Activity = "Busy"; TotalJobRunTime = 100; RemoteUser = ")",
                            user, "@x\"; RemoteOwner = RemoteUser;", more));
}

inline classad::Ad jobOf(std::string_view user, int cluster, std::string_view more = "") {
  return adOf(cat("Owner = \"", user, "\"; User = \"", user, "@x\"; ClusterId = ", cluster,
                  "; ProcId = 0; JobStatus = 1; JobUniverse = 5; RequestCpus = 1; RequestMemory = 128;"
                  "RequestDisk = 1024; Rank = 0; Requirements = TARGET.Cpus >= RequestCpus;",
                  more));
}

// A snapshot that is filled step by step, and the configs to run it with.
struct TestPool {
  std::string manager = {};
  std::string schedd = {};
  // If there is one, slots are made from it for `snapshot.machines`.
  std::string startd = {};
  Snapshot snapshot = {.now = 1'000'000};

  void addSlots(int count, std::string_view more = "") {
    for (int added = 0; added < count; ++added) {
      snapshot.slots.push_back(idleSlot(cat("slot1@m", snapshot.slots.size() + 1), more));
    }
  }
  void addBusySlots(int count, std::string_view user, std::string_view more = "") {
    for (int added = 0; added < count; ++added) {
      snapshot.slots.push_back(busySlot(cat("slot1@m", snapshot.slots.size() + 1), user, more));
    }
  }
  void addJobs(int count, std::string_view user, std::string_view more = "") {
    for (int added = 0; added < count; ++added) {
      snapshot.jobs.push_back(jobOf(user, static_cast<int>(snapshot.jobs.size()) + 1, more));
    }
  }
  void addMachines(std::string_view spec) { snapshot.machines = {*startd::parseMachineSpec(spec)}; }

  pool::Pool pool() const {
    return pool::Pool::fromTexts({{"cm", "DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR\n" + manager},
                                  {"ap", "DAEMON_LIST = MASTER, SCHEDD\n" + schedd},
                                  {"ep", "DAEMON_LIST = MASTER, STARTD\n" + startd}});
  }
  Simulation run(const SimulationOptions& options = {}) {
    // The simulation's expressions point into the config.
    Result<Simulation> simulation = simulate::run(pools.emplace_back(pool()), snapshot, options);
    REQUIRE(simulation);
    return *std::move(simulation);
  }

  std::vector<pool::Pool> pools = {};
};

// The first letter of each match's submitter, in order: "aab".
inline std::string turnsOf(const Simulation& simulation) {
  std::string letters;
  for (const Match& match : simulation.matches) letters += match.submitter.front();
  return letters;
}

// Why the last of the idle jobs waits.
inline std::string lastReasonOf(const Simulation& simulation) {
  return simulation.idle.empty() ? "none is idle" : std::string(reasonName(simulation.idle.back().reason));
}

}  // namespace condor_policy::negotiator::testing
