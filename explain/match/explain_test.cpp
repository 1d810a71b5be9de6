#include "explain/match/explain.h"

#include <algorithm>

#include "engine/simulate/test_support.h"
#include "explain/match/report.h"

namespace condor_policy::explanation {
namespace {

using negotiator::MatchKind;
using negotiator::testing::busySlot;
using negotiator::testing::idleSlot;
using negotiator::testing::jobOf;
using negotiator::testing::TestPool;

Explanation explained(TestPool& test, const JobQuestion& question = {}) {
  const simulate::Simulation cycle = test.run({.watchedJob = question.job});
  Result<Explanation> answer = explainJob(test.pools.back(), test.snapshot, cycle, question);
  REQUIRE(answer);
  return *std::move(answer);
}

ReasoningStep stepOn(const Explanation& answer, Topic topic) {
  const auto found = std::find_if(answer.steps.rbegin(), answer.steps.rend(),
                                  [topic](const ReasoningStep& step) { return step.topic == topic; });
  REQUIRE(found != answer.steps.rend());
  return *found;
}

std::string firstRemedy(const Explanation& answer) {
  return answer.remedies.empty() ? "" : join(answer.remedies.front().lines, "; ");
}

constexpr std::string_view kPrefersBob = R"(Rank = (Owner == "carol") * 3 + (Owner == "bob") * 7)";

TEST_CASE("the caret is on the macro that the deciding term came through") {
  TestPool test{.startd = "IsBob = (Owner == \"bob\")\nRANK = (Owner == \"carol\") * 3 + $(IsBob) * 7\n"};
  test.addBusySlots(1, "alice", kPrefersBob);
  test.addJobs(1, "bob");
  const Explanation answer = explained(test);
  CHECK(answer.outcome == MatchKind::RankPreemption);
  const ReasoningStep rank = stepOn(answer, Topic::Rank);
  REQUIRE(rank.citations.size() == 1);
  CHECK(rank.citations[0].span.text() == "$(IsBob) * 7");
  CHECK(join(rank.citations[0].inputs, ";") == "Owner is \"bob\"");
}

TEST_CASE("no config line is cited for an ad that the config disagrees with") {
  TestPool test{.startd = "RANK = (Owner == \"bob\") * 9\n"};
  test.addBusySlots(1, "alice", kPrefersBob);
  test.addJobs(1, "bob");
  const ReasoningStep rank = stepOn(explained(test), Topic::Rank);
  REQUIRE(rank.citations.size() == 1);
  CHECK(rank.citations[0].origin == "the slot's ad");
  CHECK(rank.citations[0].term == "(Owner == \"bob\") * 7");
}

TEST_CASE("the terms of a sort key add up to its total") {
  TestPool test{.manager = "NEGOTIATOR_PRE_JOB_RANK = 5 * isUndefined(RemoteOwner) - (Memory - 2 * Cpus)\n"};
  test.addSlots(1, "Memory = 300");
  test.addSlots(1, "Memory = 200");
  test.addJobs(1, "bob");
  const Table table = stepOn(explained(test), Topic::Sorting).table.value_or(Table());
  CHECK(join(table.columns, "|") == "slot|state|unclaimed|-Memory|2*Cpus|total");
  REQUIRE(table.rows.size() == 2);
  CHECK(table.rows[0][0].string() == "slot1@m2");
  for (const std::vector<Json>& row : table.rows) {
    CHECK(row[2].number() + row[3].number() + row[4].number() == row[5].number());
  }
}

TEST_CASE("a tie is called one, also when rounding makes it") {
  TestPool test{.manager = "NEGOTIATOR_PRE_JOB_RANK = 1000000000 + Memory\n"};
  test.addSlots(1, "Memory = 1024");
  test.addSlots(1, "Memory = 1025");
  test.addJobs(1, "bob");
  const Explanation answer = explained(test);
  CHECK(answer.tie);
  CHECK(containsIgnoreCase(join(stepOn(answer, Topic::Tie).remarks, ""), "32-bit"));
}

TEST_CASE("a remedy is shown only if its replay works") {
  TestPool test{.manager = "PREEMPTION_REQUIREMENTS = False\n"};
  test.addBusySlots(1, "alice");
  test.addJobs(1, "bob");
  test.snapshot.priorities = {{"alice@x", {.priority = 9000}}, {"bob@x", {.priority = 500}}};
  CHECK(firstRemedy(explained(test)) == "PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio");
  test.snapshot.priorities["bob@x"].priority = 8999;
  CHECK(firstRemedy(explained(test)).empty());
}

TEST_CASE("the smallest change is to the nearest slot") {
  TestPool test;
  test.addSlots(1, "Cpus = 2; OpSys = \"LINUX\"");
  test.addSlots(1, "Cpus = 8; OpSys = \"LINUX\"");
  std::string expected;
  SUBCASE("a request") {
    test.addJobs(1, "bob", "RequestCpus = 16");
    expected = "request_cpus = 8";
  }
  SUBCASE("a misspelt constant") {
    test.addJobs(1, "bob", "Requirements = OpSys == \"LINUKS\" && Cpus > 4");
    expected = R"(in requirements, replace OpSys == "LINUKS" with OpSys == "LINUX")";
  }
  SUBCASE("a strict comparison") {
    test.addJobs(1, "bob", "Requirements = Cpus > 12");
    expected = "in requirements, replace Cpus > 12 with Cpus > 7";
  }
  SUBCASE("an attribute that no slot has") {
    test.addJobs(1, "bob", "Requirements = TARGET.HasDocker && Cpus > 0");
    expected = "from requirements, drop TARGET.HasDocker";
  }
  const Explanation answer = explained(test);
  CHECK(answer.idleReason == negotiator::IdleReason::JobRequirements);
  CHECK(firstRemedy(answer) == expected);
}

TEST_CASE("a job is told to set what START asks for, but not to be someone else") {
  TestPool test;
  test.addSlots(1, "Requirements = TARGET.Project == \"sky\"");
  test.addJobs(1, "bob");
  CHECK(firstRemedy(explained(test)) == "+Project = \"sky\"");
  test.snapshot.slots = {idleSlot("slot1@m1", "Requirements = TARGET.Owner == \"alice\"")};
  CHECK(firstRemedy(explained(test)).empty());
}

TEST_CASE("a full pool does not hide the clause that is to blame") {
  TestPool test;
  test.addSlots(2, "PartitionableSlot = true; Cpus = 0; TotalSlotCpus = 8; OpSys = \"LINUX\"");
  test.addJobs(1, "bob", "Requirements = TARGET.Cpus >= RequestCpus && OpSys == \"BSD\"");
  const Explanation answer = explained(test);
  const ReasoningStep blame = stepOn(answer, Topic::Requirements);
  REQUIRE(blame.citations.size() == 1);
  CHECK(blame.citations[0].term == "OpSys == \"BSD\"");
  REQUIRE(answer.remedies.size() == 1);
  CHECK(answer.remedies[0].goal == "To let it match");
}

TEST_CASE("the clauses are counted over all parts of a large pool") {
  TestPool test;
  const classad::Ad slot = idleSlot("slot1@m");
  for (std::int64_t number = 0; number < 4200; ++number) {
    test.snapshot.slots.push_back(classad::AdBuilder(slot)
                                      .setString("Name", cat("slot1@m", number))
                                      .setInteger("Cpus", number == 3000 ? 5 : 1)
                                      .setInteger("Shelf", number % 3)
                                      .build());
  }
  test.addJobs(1, "bob", "Requirements = TARGET.Cpus > 8 && TARGET.Shelf < 2");
  const std::string text = renderText(explained(test, {.wantsRemedies = false}), {});
  CHECK(text.find("TARGET.Cpus > 8            4200         2800") != std::string::npos);
  CHECK(text.find("TARGET.Shelf < 2           1400            0") != std::string::npos);
  CHECK(text.find("The nearest slot is slot1@m3000,") != std::string::npos);
}

TEST_CASE("the funnel accounts for every slot") {
  TestPool test;
  test.addSlots(3, "Cpus = 0");
  test.addSlots(2, "Requirements = false");
  test.addBusySlots(1, "bob");
  test.addJobs(1, "bob");
  std::string stages;
  for (const FunnelStage& stage : explained(test).funnel) {
    stages += cat(negotiator::stopName(stage.stop), " ", stage.ruledOut, " ", stage.left, ";");
  }
  CHECK(stages == "job-requirements 3 3;slot-requirements 2 1;not-a-rival 1 0;");
}

TEST_CASE("a full concurrency limit is raised by just enough") {
  TestPool test{.manager = "DB_LIMIT = 2\n"};
  test.addSlots(4);
  test.addJobs(3, "bob", "ConcurrencyLimits = \"db\"");
  const Explanation answer = explained(test, {.job = 2});
  CHECK(stepOn(answer, Topic::Limit).citations.size() == 1);
  CHECK(firstRemedy(answer) == "DB_LIMIT = 3");
}

TEST_CASE("one slot can be explained without a cycle") {
  const pool::Pool pool = TestPool{.manager = "PREEMPTION_REQUIREMENTS = True\n"}.pool();
  const std::vector<classad::Ad> slots = {
      busySlot("a", "alice", "JobId = \"7.0\"; MachineMaxVacateTime = 30"),
      idleSlot("b", "Requirements = false")};
  const Explanation taken = explainSlot(pool, jobOf("bob", 2), slots, 0);
  CHECK(taken.verdict == "Job 2.0 (bob) would evict job 7.0 (alice) from a.");
  CHECK(taken.outcome == MatchKind::PriorityPreemption);
  REQUIRE(taken.victims.size() == 1);
  CHECK(taken.victims[0].times.killAfter == 30);
  CHECK(explainSlot(pool, jobOf("bob", 2), slots, 1).verdict ==
        "Job 2.0 (bob) would not take b: the slot's Requirements refuse the job. It takes a.");
}

TEST_CASE("an unknown policy gives no answer, and no remedy") {
  TestPool test{.manager = "PREEMPTION_REQUIREMENTS = $ENV(POLICY)\n"};
  test.addBusySlots(1, "alice");
  test.addJobs(1, "bob");
  const Explanation answer = explained(test);
  CHECK(answer.idleReason == negotiator::IdleReason::CannotTell);
  CHECK(answer.verdict.starts_with("Job 1.0 (bob) may or may not start"));
  CHECK(answer.remedies.empty());
}

TEST_CASE("text from the ads cannot steer a terminal") {
  TestPool test;
  test.snapshot.slots = {idleSlot("slot\x1b[2J", "Site = \"\x1b[31m\"")};
  test.addJobs(1, "b\x1b[1mob", "Requirements = Site == \"\x1b[32m\" && Cpus > 0");
  const std::string text = renderText(explained(test));
  CHECK(text.find("[31m") != std::string::npos);
  CHECK(text.find('\x1b') == std::string::npos);
}

TEST_CASE("a long line is cut down to the name and the term") {
  const std::string filler = join(std::vector<std::string>(40, "Memory > 0"), " && ");
  const ReasoningStep step{Topic::Requirements,
                           "Why.",
                           {{.name = "START",
                             .origin = "here",
                             .expression = cat(filler, " && Cpus > 9 && ", filler),
                             .term = "Cpus > 9",
                             .inputs = {"Cpus is 1"}}}};
  CHECK(renderSteps({step}) ==
        "1. Why.\n"
        "     here: START = ... Cpus > 9 ...\n"
        "                       ^~~~~~~~ Cpus is 1\n");
}

}  // namespace
}  // namespace condor_policy::explanation
