#include "engine/negotiator/choice.h"

#include <random>

#include "engine/negotiator/read_policy.h"
#include "engine/simulate/test_support.h"

namespace condor_policy::negotiator::testing {
namespace {

Choice chooseUnder(const std::string& config, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                   CondorVersion version = {}) {
  const pool::Pool pool =
      pool::Pool::fromTexts({{"cm", "DAEMON_LIST = MASTER, NEGOTIATOR\n" + config}}, version);
  return chooseSlot(readPolicy(pool), job, slots,
                    {{"alice@x", {.priority = 500}}, {"bob@x", {.priority = 9000}}}, 1000);
}

// The kind of match that bob's job makes with the slot, or the test that stops it.
std::string fateOn(const classad::Ad& slot, const std::string& config = "", CondorVersion version = {}) {
  const SlotVerdict verdict = chooseUnder(config, jobOf("bob", 1), {slot}, version).verdicts.front();
  return std::string(verdict.matches() ? kindName(verdict.kind) : stopName(verdict.stop));
}

// A parent with no core free, and three 1-core jobs of alice that it ranks 2, 0 and 1.
std::vector<classad::Ad> fullParent(std::string_view more) {
  std::vector<classad::Ad> slots{idleSlot(
      "slot1@m", cat(R"(PartitionableSlot = true; Cpus = 0; NumDynamicSlots = 3; ChildCpus = {1, 1, 1};
                     ChildName = {"slot1_1@m", "slot1_2@m", "slot1_3@m"}; ChildCurrentRank = {2.0, 0.0, 1.0};)",
                     more))};
  for (int child = 1; child <= 3; ++child) {
    slots.push_back(
        busySlot(cat("slot1_", child, "@m"), "alice", "DynamicSlot = true; PslotRollupInformation = true"));
  }
  return slots;
}

}  // namespace

TEST_CASE("both sides must accept") {
  CHECK(fateOn(idleSlot("s")) == "idle");
  CHECK(fateOn(idleSlot("s", "Cpus = 0")) == "job-requirements");
  CHECK(fateOn(idleSlot("s", "Requirements = TARGET.Missing")) == "slot-requirements");
  CHECK(fateOn(idleSlot("s", R"(State = "Owner"; Requirements = 2)")) == "idle");
  CHECK(fateOn(idleSlot("s"), "NEGOTIATOR_SLOT_CONSTRAINT = Cpus > 1\n") == "slot-constraint");
}

TEST_CASE("a pool that is judged in parts gives each slot the verdict that it gets alone") {
  const std::string config = "PREEMPTION_REQUIREMENTS = RemoteUserPrio < SubmitterUserPrio\n";
  const std::vector<classad::Ad> kinds = {busySlot("s", "alice"), busySlot("s", "bob"),
                                          idleSlot("s", "Cpus = 0"), busySlot("s", "bob", "Rank = 1"),
                                          idleSlot("s")};
  std::vector<classad::Ad> slots(5000);
  for (std::size_t at = 0; at < slots.size(); ++at) slots[at] = kinds[at % kinds.size()];
  const Choice alone = chooseUnder(config, jobOf("bob", 1), kinds);
  const Choice all = chooseUnder(config, jobOf("bob", 1), slots);
  std::size_t agreeing = 0;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const SlotVerdict& got = all.verdicts[at];
    const SlotVerdict& wanted = alone.verdicts[at % kinds.size()];
    if (got.stop == wanted.stop && got.keys.values == wanted.keys.values) ++agreeing;
  }
  CHECK(agreeing == slots.size());
  CHECK(all.ranking.size() == 3000);
  CHECK(all.ranking.front() == alone.ranking.front());
}

TEST_CASE("slots that seldom agree on what is read get the verdicts that they get alone") {
  std::mt19937 random(1);
  std::vector<classad::Ad> slots(900);
  for (classad::Ad& slot : slots) {
    slot = idleSlot("s", "Requirements = Disk % 3 != TARGET.ClusterId % 3")
               .with("Disk", classad::Value::integer(static_cast<std::int64_t>(random() % 2000)));
  }
  const classad::Ad job = jobOf("bob", 1, "Requirements = TARGET.Disk % 2 == 0");
  const Choice all = chooseUnder("", job, slots);
  for (std::size_t at = 0; at < slots.size(); ++at) {
    const Stop wanted =
        !classad::evaluateAttribute("Requirements", job, &slots[at]).isTrue()  ? Stop::JobRequirements
        : classad::evaluateAttribute("Requirements", slots[at], &job).isTrue() ? Stop::None
                                                                               : Stop::SlotRequirements;
    REQUIRE(all.verdicts[at].stop == wanted);
  }
}

TEST_CASE("rank preemption ignores PREEMPTION_REQUIREMENTS, but not retirement or the main switch") {
  CHECK(fateOn(busySlot("s", "alice", "Rank = 1"), "PREEMPTION_REQUIREMENTS = False\n") == "rank-preemption");
  CHECK(fateOn(busySlot("s", "bob", "Rank = 1")) == "rank-preemption");
  CHECK(fateOn(busySlot("s", "alice", "Rank = 1"), "NEGOTIATOR_CONSIDER_PREEMPTION = False\n") ==
        "preemption-off");
  const classad::Ad retiring = busySlot("s", "alice", "Rank = 1; RetirementTimeRemaining = 5");
  CHECK(fateOn(retiring) == "retirement");
  CHECK(fateOn(retiring, "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = True\n") == "rank-preemption");
}

TEST_CASE("priority preemption wants another submitter, a boolean and no lower a rank") {
  const std::string allowed = "PREEMPTION_REQUIREMENTS = True\n";
  CHECK(fateOn(busySlot("s", "alice")) == "preemption-requirements");
  CHECK(fateOn(busySlot("s", "alice"), allowed) == "priority-preemption");
  CHECK(fateOn(busySlot("s", "alice"), "PREEMPTION_REQUIREMENTS =\n") == "priority-preemption");
  CHECK(fateOn(busySlot("s", "alice"), "PREEMPTION_REQUIREMENTS = 1\n") == "preemption-requirements");
  CHECK(fateOn(busySlot("s", "bob"), allowed) == "not-a-rival");
  CHECK(fateOn(busySlot("s", "alice", "CurrentRank = 1"), allowed) == "lower-rank");
  CHECK(fateOn(busySlot("s", "alice", "Rank = TARGET.Missing"), allowed) == "lower-rank");
  CHECK(fateOn(busySlot("s", "alice"), allowed, {8, 6, 13}) == "not-a-rival");
}

TEST_CASE("a claim that waits for a retiring job stands in for it") {
  CHECK(fateOn(busySlot("s", "alice", R"(Rank = 1; PreemptingRank = 1.0; PreemptingUser = "bob@x")")) ==
        "not-a-rival");
}

TEST_CASE("by default a busy small slot sorts before a large idle one") {
  const std::vector<classad::Ad> slots{idleSlot("idle", "Rank = 1; Cpus = 16"),
                                       busySlot("busy", "alice", "Rank = 1")};
  CHECK(chooseUnder("", jobOf("bob", 1), slots).winner()->name == "busy");
  CHECK(chooseUnder("NEGOTIATOR_PRE_JOB_RANK =\nNEGOTIATOR_POST_JOB_RANK =\n", jobOf("bob", 1), slots)
            .winner()
            ->name == "idle");
}

TEST_CASE("the knobs' keys are 32-bit floats, and the job's Rank is not") {
  const std::vector<classad::Ad> slots{idleSlot("a", "X = 100000000"), idleSlot("b", "X = 100000001")};
  CHECK(chooseUnder("NEGOTIATOR_PRE_JOB_RANK = X\n", jobOf("bob", 1), slots).tiedWith.size() == 1);
  CHECK(chooseUnder("", jobOf("bob", 1, "Rank = X"), slots).winner()->name == "b");
}

TEST_CASE("dynamic slots are merged by rising rank until the job fits") {
  const std::string merging = "ALLOW_PSLOT_PREEMPTION = True\n";
  const classad::Ad job = jobOf("bob", 1, "RequestCpus = 2");
  const auto victims = [&](const std::string& config, std::string_view parent) {
    const Choice choice = chooseUnder(config, job, fullParent(parent));
    return choice.winner() ? cat(kindName(choice.winner()->kind), ' ', join(choice.winner()->victims, " "))
                           : "none";
  };
  CHECK(victims("", "Rank = 5") == "none");
  CHECK(victims(merging, "Rank = 5") == "rank-preemption slot1_2@m slot1_3@m");
  CHECK(victims(merging, "Rank = 5; ChildRetirementTimeRemaining = {0, 9, 0}") ==
        "rank-preemption slot1_3@m slot1_1@m");
  CHECK(victims(merging + "PREEMPTION_REQUIREMENTS = True\n", "Rank = 1") ==
        "priority-preemption slot1_2@m slot1_3@m");
  CHECK(victims(merging + "PREEMPTION_REQUIREMENTS =\n", "Rank = 1") == "none");
}

TEST_CASE("a hole leaves the choice uncertain") {
  const Choice choice =
      chooseUnder("PREEMPTION_REQUIREMENTS = $ENV(POLICY)\n", jobOf("bob", 1), {busySlot("s", "alice")});
  CHECK(choice.uncertain);
  CHECK(choice.verdicts.front().cannotTell);
}

TEST_CASE("a slot's verdict is the same among others, whose evaluations it shares, as alone") {
  const pool::Pool pool = pool::Pool::fromTexts({{"cm",
                                                  "DAEMON_LIST = MASTER, NEGOTIATOR\n"
                                                  "PREEMPTION_REQUIREMENTS = A == 1 || RemoteUserPrio > 600\n"
                                                  "NEGOTIATOR_POST_JOB_RANK = A > 0 ? B : C\n"}});
  const Policy policy = readPolicy(pool);
  const Priorities priorities{{"carol@x", {.priority = 700}}};
  const classad::Ad job =
      jobOf("bob", 1, "Requirements = TARGET.A == 0 || TARGET.B != TARGET.C; Rank = TARGET.C");
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  const auto term = [&random] {
    return std::array{"0", "1", "2", "TARGET.RequestCpus", "undefined"}[random() % 5];
  };
  std::vector<classad::Ad> slots;
  for (int index = 0; index < 200; ++index) {
    std::string more = "Rank = A;";
    for (const char* name : {"A", "B", "C"}) more += cat(name, " = ", term(), ';');
    const std::string name = cat('s', index);
    slots.push_back(index % 3 == 0 ? idleSlot(name, more)
                                   : busySlot(name, index % 3 == 1 ? "alice" : "carol", more));
  }
  const Choice together = chooseSlot(policy, job, slots, priorities);
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const SlotVerdict alone = chooseSlot(policy, job, {slots[index]}, priorities).verdicts.front();
    CHECK(together.verdicts[index].stop == alone.stop);
    CHECK(together.verdicts[index].keys.values == alone.keys.values);
  }
}

}  // namespace condor_policy::negotiator::testing
