#include <array>
#include <random>
#include <set>

#include "engine/simulate/test_support.h"

namespace condor_policy::negotiator::testing {

TEST_CASE("shares are in inverse proportion to priority, and the best goes first") {
  TestPool pool;
  pool.addSlots(6);
  pool.addJobs(6, "alice");
  pool.addJobs(6, "bob");
  pool.snapshot.priorities = {{"alice@x", {.priority = 2000}}, {"bob@x", {.priority = 1000}}};
  const Simulation simulation = pool.run();
  CHECK(turnsOf(simulation) == "bbbbaa");
  CHECK(lastReasonOf(simulation) == "share");
}

TEST_CASE("what one submitter leaves goes to the others in a later spin") {
  TestPool pool;
  pool.addSlots(4);
  pool.addJobs(6, "alice");
  pool.addJobs(1, "bob");
  pool.snapshot.priorities = {{"alice@x", {.priority = 1000}}, {"bob@x", {.priority = 1001}}};
  CHECK(turnsOf(pool.run()) == "aaba");
}

TEST_CASE("a submitter over its share still preempts by rank") {
  TestPool pool;
  pool.addBusySlots(3, "alice");
  pool.addBusySlots(1, "bob", "Rank = 1");
  pool.addJobs(1, "alice");
  const Simulation simulation = pool.run();
  CHECK(simulation.outcomeOf(0) == MatchKind::RankPreemption);
}

TEST_CASE("a floor is served first, and a ceiling is tested before each match") {
  TestPool pool;
  pool.addSlots(4, "Cpus = 2");
  pool.addJobs(4, "alice");
  pool.addJobs(4, "bob");
  pool.snapshot.priorities = {{"alice@x", {.priority = 500, .ceiling = 3}},
                              {"bob@x", {.priority = 1e6, .floor = 2}}};
  const Simulation simulation = pool.run();
  CHECK(turnsOf(simulation) == "baab");
  CHECK(simulation.idle.front().reason == IdleReason::Ceiling);
}

TEST_CASE("a submitter's jobs go by JobPrio and then by id") {
  TestPool pool;
  pool.addSlots(2);
  pool.addJobs(2, "alice");
  pool.addJobs(1, "alice", "JobPrio = 5");
  const Simulation simulation = pool.run();
  REQUIRE(simulation.matches.size() == 2);
  CHECK(simulation.matches[0].job == 2);
  CHECK(simulation.matches[1].job == 0);
  CHECK(lastReasonOf(simulation) == "slots-taken");
}

TEST_CASE("a refusal stands for the jobs that agree on all that the slots read") {
  TestPool pool;
  pool.addSlots(2, "Requirements = TARGET.Wanted");
  pool.addJobs(2, "alice", "Wanted = false");
  pool.addJobs(1, "alice", "Wanted = true");
  const Simulation simulation = pool.run();
  REQUIRE(simulation.matches.size() == 1);
  CHECK(simulation.matches.front().job == 2);
}

TEST_CASE("a knob sees an unscoped job attribute that startds copy only if a slot reads it too") {
  const auto outcome = [](std::string_view slot) {
    TestPool pool{.manager = "STARTD_JOB_ATTRS = Urgent\nPREEMPTION_REQUIREMENTS = Urgent =?= true\n"};
    pool.addBusySlots(1, "alice", slot);
    pool.addJobs(1, "bob", "Urgent = true");
    return pool.run().outcomeOf(0);
  };
  CHECK(!outcome(""));
  CHECK(outcome("Note = TARGET.Urgent") == MatchKind::PriorityPreemption);
}

TEST_CASE("running jobs count against a concurrency limit") {
  TestPool pool{.manager = "DB_LIMIT = 5\n"};
  pool.addSlots(4);
  pool.addBusySlots(1, "bob", R"(ConcurrencyLimits = "db")");
  pool.addJobs(3, "alice", R"(ConcurrencyLimits = "db:2")");
  const Simulation simulation = pool.run();
  CHECK(turnsOf(simulation) == "aa");
  CHECK(lastReasonOf(simulation) == "concurrency-limit");
}

TEST_CASE("a group's limit is a whole number, which surplus or regrouping lifts") {
  const auto run = [](const std::string& more) {
    TestPool pool{
        .manager = "GROUP_NAMES = g, h\nGROUP_QUOTA_DYNAMIC_g = 0.49\nGROUP_QUOTA_DYNAMIC_h = 0.51\n" + more};
    pool.addSlots(6);
    pool.addJobs(6, "alice", R"(AccountingGroup = "g.alice")");
    const Simulation simulation = pool.run();
    return cat(simulation.matches.size(), ' ', lastReasonOf(simulation));
  };
  CHECK(run("") == "2 group-quota");
  CHECK(run("GROUP_ACCEPT_SURPLUS_g = True\n") == "6 none is idle");
  CHECK(run("GROUP_AUTOREGROUP_g = True\n") == "6 none is idle");
}

TEST_CASE("the trace of a watched job has its submitter's slice") {
  TestPool pool;
  pool.addSlots(3);
  pool.addBusySlots(1, "alice");
  pool.addJobs(1, "alice");
  pool.addJobs(1, "bob");
  const Simulation simulation = pool.run({.watchedJob = 0});
  REQUIRE(simulation.trace);
  REQUIRE(simulation.trace->turnOfChoice == 0);
  const Turn& turn = simulation.trace->turns.front();
  CHECK(turn.position == 2);
  CHECK(turn.share == 0.5);
  CHECK(turn.limit == 1);
  CHECK(simulation.trace->choice.winner()->name == simulation.matches.back().slot);
}

TEST_CASE("a job waits for the same reason whether or not it is watched") {
  std::mt19937 random(3);
  const std::array kinds = {"Cpus = 0",
                            "Requirements = false",
                            "RetirementTimeRemaining = 9; Rank = 1",
                            "CurrentRank = 1",
                            "Cpus = 0; PartitionableSlot = true; TotalSlotCpus = 4",
                            ""};
  const std::array configs = {"", "PREEMPTION_REQUIREMENTS = True", "NEGOTIATOR_CONSIDER_PREEMPTION = False"};
  std::set<std::string> reasons;
  for (int round = 0; round < 40; ++round) {
    TestPool test{.manager = cat(configs[random() % configs.size()], '\n')};
    for (std::size_t slot = random() % 3; slot < 3; ++slot)
      test.addBusySlots(1, random() % 3 == 0 ? "bob" : "alice", kinds[random() % kinds.size()]);
    test.addJobs(1, "bob");
    const std::string reason = lastReasonOf(test.run());
    CHECK(lastReasonOf(test.run({.watchedJob = 0})) == reason);
    reasons.insert(reason);
  }
  CHECK(reasons.size() > 5);
}

TEST_CASE("a value on which the negotiator would exit is an error") {
  const TestPool pool{.manager = "NEGOTIATOR_CONSIDER_PREEMPTION = maybe\n"};
  const Result<Simulation> simulation = simulate::run(pool.pool(), pool.snapshot);
  REQUIRE(!simulation);
  CHECK(simulation.error().message == "NEGOTIATOR_CONSIDER_PREEMPTION is neither True nor False");
}

TEST_CASE("both forms of condor_userprio -long are read") {
  const std::optional<Priorities> numbered = readPriorities(
      {adOf(R"(Name1 = "<none>"; Priority1 = 1; Name2 = "a@x"; Priority2 = 750.0; Ceiling2 = -1)")});
  const std::optional<Priorities> modular =
      readPriorities({adOf(R"(Name = "a@x"; Priority = 750.0; Ceiling = 8)")});
  REQUIRE((numbered && modular));
  CHECK(numbered->size() == 1);
  CHECK(numbered->at("a@x").priority == 750);
  CHECK(!numbered->at("a@x").ceiling);
  CHECK(modular->at("a@x").ceiling == 8);
  CHECK(!readPriorities({idleSlot("s")}));
}

}  // namespace condor_policy::negotiator::testing
