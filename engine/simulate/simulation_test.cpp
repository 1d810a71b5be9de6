#include <map>

#include "engine/simulate/test_support.h"

namespace condor_policy::negotiator::testing {
namespace {

// The jobs started on each machine, most first: "3 1".
std::string spreadOf(const Simulation& simulation) {
  std::map<std::string, int> counts;
  for (const simulate::Start& start : simulation.starts) ++counts[start.machine];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [machine, count] : counts) parts.push_back(cat(count));
  std::sort(parts.rbegin(), parts.rend());
  return join(parts, " ");
}

TestPool threeMachines(std::string manager, std::string schedd) {
  TestPool pool{std::move(manager), std::move(schedd)};
  pool.addMachines("node:cpus=8,memory=16G,count=3");
  pool.addJobs(6, "alice");
  return pool;
}

// Four serial jobs on one of two 4-core machines, and a parallel job that needs both.
TestPool parallelPool(const std::string& slots, std::string_view nodes) {
  TestPool pool{
      .startd = "DedicatedScheduler = \"DedicatedScheduler@ap\"\nRANK = Scheduler =?= DedicatedScheduler\n" +
                slots};
  pool.addMachines("node:cpus=4,memory=16G,count=2");
  pool.addJobs(4, "alice", R"(Requirements = TARGET.Cpus >= 1 && substr(TARGET.Machine, 0, 6) == "node-1")");
  pool.snapshot.placedFirst = {0, 1, 2, 3};
  pool.addJobs(1, "bob", cat(R"(JobUniverse = 11; Scheduler = "DedicatedScheduler@ap";)", nodes));
  return pool;
}

}  // namespace

TEST_CASE("the schedd fills a partitionable slot from the leftovers of one match") {
  const Simulation simulation = threeMachines("NEGOTIATOR_DEPTH_FIRST = True\n", "").run();
  CHECK(simulation.matches.size() == 1);
  CHECK(spreadOf(simulation) == "6");
}

TEST_CASE("with no leftovers a partitionable slot takes one job a cycle") {
  TestPool pool =
      threeMachines("NEGOTIATOR_DEPTH_FIRST = False\n", "CLAIM_PARTITIONABLE_LEFTOVERS = False\n");
  CHECK(spreadOf(pool.run()) == "1 1 1");
  const Simulation simulation = pool.run({.cycles = 10});
  CHECK(simulation.cycles == 2);
  CHECK(spreadOf(simulation) == "2 2 2");
}

TEST_CASE("jobs that arrive one by one pile up unless the pre-job rank prefers free cores") {
  const SimulationOptions oneByOne{.cycles = 6, .arrivals = 1};
  CHECK(spreadOf(threeMachines("", "").run(oneByOne)) == "6");
  CHECK(spreadOf(threeMachines("NEGOTIATOR_PRE_JOB_RANK = Cpus\n", "").run(oneByOne)) == "2 2 2");
  CHECK(lastReasonOf(threeMachines("", "").run({.cycles = 2, .arrivals = 1})) == "not-arrived");
}

TEST_CASE("a custom resource caps the jobs on each machine") {
  TestPool pool{.startd = "MACHINE_RESOURCE_IO = 2\n"};
  pool.addMachines("node:cpus=8,count=2");
  pool.addJobs(6, "alice", "RequestIO = 1; Requirements = TARGET.IO >= RequestIO");
  const Simulation simulation = pool.run({.cycles = 3});
  CHECK(spreadOf(simulation) == "2 2");
  CHECK(lastReasonOf(simulation) == "no-room");
}

TEST_CASE("under a consumption policy the negotiator matches a slot again and again") {
  TestPool pool{.startd =
                    "CONSUMPTION_POLICY = True\nCONSUMPTION_CPUS = quantize(TARGET.RequestCpus, {2})\n"};
  pool.addMachines("node:cpus=8");
  pool.addJobs(6, "alice");
  CHECK(pool.run().matches.size() == 4);
}

TEST_CASE("an early preemption waits for the victim to retire") {
  TestPool pool{
      .manager = "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = True\n",
      .startd = "RANK = TARGET.Owner == \"bob\"\nMAXJOBRETIREMENTTIME = 200\nMachineMaxVacateTime = 50\n"};
  pool.addMachines("node:cpus=1");
  pool.addJobs(1, "alice");
  pool.addJobs(1, "bob");
  pool.snapshot.placedFirst = {0};

  const Simulation first = pool.run();
  REQUIRE(first.evictions.size() == 1);
  CHECK(first.evictions.front().times.signalAfter == 150);
  CHECK(first.evictions.front().times.killAfter == 200);
  CHECK(lastReasonOf(first) == "awaiting-retirement");
  const Simulation later = pool.run({.cycles = 5});
  REQUIRE(later.starts.size() == 1);
  CHECK(later.starts.front().cycle == 4);
  CHECK(later.idle.front().job == 0);
}

TEST_CASE("a parallel job evicts serial ones from static slots") {
  const Simulation simulation = parallelPool("use FEATURE : StaticSlots\n", "MaxHosts = 8").run();
  CHECK(simulation.outcomeOf(4) == MatchKind::RankPreemption);
  CHECK(simulation.evictions.size() == 4);
}

TEST_CASE("the dedicated scheduler overlooks busy dynamic slots") {
  const Simulation simulation = parallelPool("", "MaxHosts = 8").run({.cycles = 3});
  CHECK(simulation.matches.empty());
  CHECK(lastReasonOf(simulation) == "parallel-too-few-slots");
}

}  // namespace condor_policy::negotiator::testing
