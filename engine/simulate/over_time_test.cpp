// The simulator with a Timing.
#include <map>
#include <random>
#include <set>

#include "engine/negotiator/read_policy.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/simulator.h"
#include "engine/simulate/starting_slots.h"
#include "engine/simulate/test_support.h"
#include "engine/startd/clock.h"

namespace condor_policy::negotiator::testing {
namespace {

using simulate::EndedRun;
using simulate::JobPlan;
using simulate::RunEnding;

// Noon on a Wednesday.
constexpr std::int64_t kEpoch = startd::kDefaultNow;

struct PlannedJob {
  std::int64_t at = 0;
  std::string user = "alice";
  JobPlan plan = {};
  std::string more = {};
};

// Runs jobs, and checks at each step what must always hold. Its times count from kEpoch.
class WatchedPool : public simulate::PoolObserver {
 public:
  WatchedPool(TestPool test, std::string_view machines, const std::vector<PlannedJob>& jobs,
              const simulate::Habits& habits = {.reuseDelay = 0}) {
    test.addMachines(machines);
    test.snapshot.now = kEpoch;
    const pool::Pool pool = test.pool();
    const Policy policy = readPolicy(pool);
    const ScheddPolicy scheddPolicy = readScheddPolicy(pool.daemonOrDefaults(pool::DaemonKind::Schedd));
    const simulate::Timing timing = simulate::readTiming(pool, habits);
    simulate::Startds startds(pool);
    const Result<simulate::StartingSlots> starting = simulate::startingSlots(pool, test.snapshot, startds);
    REQUIRE(starting);
    for (const classad::Ad& slot : starting->slots) freeCores_[machineOf(slot)] += *integerIn(slot, "Cpus");

    simulate::Simulator simulator({policy, scheddPolicy, &timing, kEpoch}, starting->slots, startds, *this);
    runs.resize(jobs.size());
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      const PlannedJob& job = jobs[index];
      const classad::Ad ad =
          jobOf(job.user, static_cast<int>(index) + 1, cat("QDate = ", kEpoch + job.at, ";", job.more));
      nodes_.push_back(isParallel(ad) ? nodesOf(ad) : 1);
      simulator.submit(kEpoch + job.at, schedd::asSubmitted(ad), job.plan);
    }
    simulator.runToEnd();
    waiting = simulator.idleJobs();
    CHECK(left.size() + waiting.size() + simulator.heldJobs().size() == jobs.size());
    if (left.size() < jobs.size()) return;
    simulator.runThrough(simulator.now() + 1000);
    // Every claim has been given back.
    const std::vector<classad::Ad> slots = simulator.slots();
    REQUIRE(slots.size() == starting->slots.size());
    for (std::size_t at = 0; at < slots.size(); ++at) {
      CHECK(!claimantOf(slots[at]));
      CHECK(integerIn(slots[at], "Cpus") == integerIn(starting->slots[at], "Cpus"));
      CHECK(integerIn(slots[at], "Memory") == integerIn(starting->slots[at], "Memory"));
    }
  }

  void slotGiven(std::size_t job, const classad::Ad& slot, bool /*fromLeftovers*/) override {
    CHECK(busySlots_.insert(nameOf(slot)).second);
    CHECK(++slotsOfJobs_[job] <= nodes_[job]);
    CHECK(!left.contains(job));
    CHECK((freeCores_[machineOf(slot)] -= *integerIn(slot, "Cpus")) >= 0);
  }
  void slotLeft(std::size_t job, const classad::Ad& slot) override {
    CHECK(busySlots_.erase(nameOf(slot)) == 1);
    --slotsOfJobs_[job];
    freeCores_[machineOf(slot)] += *integerIn(slot, "Cpus");
  }
  void runEnded(const EndedRun& run) override {
    std::vector<EndedRun>& earlier = runs[run.job];
    CHECK((earlier.empty() || earlier.back().to <= run.from - kEpoch));
    CHECK(run.lostSeconds >= 0);
    earlier.push_back({run.job, run.from - kEpoch, run.to - kEpoch, run.lostSeconds, run.ending});
  }
  void jobLeft(std::size_t job, std::int64_t /*time*/, bool completed) override {
    CHECK(left.emplace(job, completed).second);
  }

  // "0-100 160-260"
  std::string timesOf(std::size_t job) const {
    std::vector<std::string> times;
    for (const EndedRun& run : runs[job]) times.push_back(cat(run.from, '-', run.to));
    return join(times, " ");
  }

  std::vector<std::vector<EndedRun>> runs;
  // Whether each completed.
  std::map<std::size_t, bool> left;
  std::vector<IdleJob> waiting;

 private:
  std::vector<std::size_t> nodes_;
  std::map<std::string, std::int64_t> freeCores_;
  std::set<std::string> busySlots_;
  std::map<std::size_t, std::size_t> slotsOfJobs_;
};

PlannedJob lasting(std::int64_t seconds, std::string more = "") {
  return {0, "alice", {seconds}, std::move(more)};
}

const std::string kEverySecond = "POLLING_INTERVAL = 1\n";
const std::string kBobOwns = kEverySecond + "RANK = TARGET.Owner == \"bob\"\n";

constexpr std::string_view kDefrag =
    "DAEMON_LIST = $(DAEMON_LIST), DEFRAG\nDEFRAG_INTERVAL = 200\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 18";

TestPool randomPool(std::mt19937& chance) {
  const auto some = [&chance](std::initializer_list<std::string_view> choices) {
    std::string lines;
    for (const std::string_view choice : choices) lines += chance() % 3 == 0 ? cat(choice, '\n') : "";
    return lines;
  };
  return {.manager = some(
              {"PREEMPTION_REQUIREMENTS = RemoteUserPrio > SubmitterUserPrio * 1.2 && TotalJobRunTime > 30",
               "PRIORITY_HALFLIFE = 300", "ALLOW_PSLOT_PREEMPTION = True", "NEGOTIATOR_DEPTH_FIRST = True",
               "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = True", "DB_LIMIT = 2", kDefrag,
               "DEFRAG_DRAINING_START_EXPR = TARGET.Owner == \"carol\"", "DEFRAG_DRAINING_SCHEDULE = quick"}),
          .schedd = some({"SYSTEM_PERIODIC_HOLD = NumHolds =!= 1 && time() - EnteredCurrentStatus > 150\n"
                          "SYSTEM_PERIODIC_RELEASE = true",
                          "REQUEST_CLAIM_TIMEOUT = 40", "CLAIM_PARTITIONABLE_LEFTOVERS = False"}),
          .startd =
              some({"RANK = TARGET.Owner == \"bob\"", "MAXJOBRETIREMENTTIME = 100\nMachineMaxVacateTime = 20",
                    "CLAIM_WORKLIFE = 100", "CONSUMPTION_POLICY = True",
                    "PREEMPT = TotalJobRunTime > 90 && TARGET.NumJobStarts == 1"})};
}

}  // namespace

TEST_CASE("a claim takes its submitter's next job with no cycle, until its worklife is over") {
  const std::vector<PlannedJob> jobs = {lasting(100), lasting(100), lasting(100)};
  CHECK(WatchedPool({}, "node:cpus=1", jobs).timesOf(2) == "200-300");
  const WatchedPool brief({.startd = "CLAIM_WORKLIFE = 150\n"}, "node:cpus=1", jobs);
  CHECK(brief.timesOf(1) == "100-200");
  CHECK(brief.timesOf(2) == "240-340");
}

TEST_CASE("a submission brings on a cycle, but no sooner than NEGOTIATOR_CYCLE_DELAY after the last") {
  const WatchedPool pool({}, "node:cpus=4",
                         {lasting(9000), {5, "bob", {10}}, {1010, "carol", {10}}, {1045, "dave", {10}}});
  CHECK(pool.timesOf(1) == "20-30");
  // The cycles that had nothing to do were at 80, 140 and so on, the last at 980.
  CHECK(pool.timesOf(2) == "1010-1020");
  CHECK(pool.timesOf(3) == "1045-1055");
}

TEST_CASE("a retiring job is evicted in time to vacate, and saves what it has checkpointed") {
  TestPool test{.manager = "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = True\n",
                .startd = kBobOwns + "MAXJOBRETIREMENTTIME = 300\nMachineMaxVacateTime = 50\n"};
  const std::vector<PlannedJob> jobs = {{0, "alice", {.work = 1000, .checkpointInterval = 100}},
                                        {30, "bob", {10}}};
  const WatchedPool pool(test, "node:cpus=1", jobs);
  CHECK(pool.timesOf(1) == "250-260");
  REQUIRE(pool.runs[0].size() == 2);
  CHECK(pool.runs[0][0].ending == RunEnding::RankPreemption);
  CHECK(pool.runs[0][0].lostSeconds == 50);
  CHECK(pool.runs[0][1].to - pool.runs[0][1].from == 800);

  CHECK(WatchedPool(test, "node:cpus=1", jobs, {.exitTime = 20}).timesOf(1) == "270-280");
  CHECK(WatchedPool(test, "node:cpus=1", jobs, {.exitTime = 500}).timesOf(1) == "300-310");
}

TEST_CASE("PREEMPT acts at the poll after it turns true, and WANT_HOLD holds the job") {
  const std::string limit = kEverySecond + "PREEMPT = TotalJobRunTime > 5000\n";
  const WatchedPool held({.startd = limit + "WANT_HOLD = True\n"}, "node:cpus=1", {lasting(9000)});
  CHECK(held.timesOf(0) == "0-5001");
  CHECK(held.runs[0][0].ending == RunEnding::StartdHold);
  const WatchedPool looping({.startd = limit}, "node:cpus=1", {lasting(9000)});
  CHECK(looping.left.empty());
  CHECK(looping.runs[0].size() > 2);
}

TEST_CASE("a job that is evicted over and over does not end the run of another") {
  const WatchedPool pool({.startd = "PREEMPT = TARGET.Owner == \"bob\" && TotalJobRunTime > 10\n"},
                         "node:cpus=2", {lasting(20'000), {0, "bob", {100}}});
  CHECK(pool.left == std::map<std::size_t, bool>{{0, true}});
}

TEST_CASE("a suspended job does no work, and a policy may go by the clock") {
  const WatchedPool pool(
      {.startd = kEverySecond + "WANT_SUSPEND = True\nSUSPEND = ClockMin >= 780 && ClockMin < 840\n"
                                "CONTINUE = ClockMin >= 840\n"},
      "node:cpus=1", {lasting(30 * 3600)});
  CHECK(pool.timesOf(0) == cat("0-", 32 * 3600));
}

TEST_CASE("a job waits for the day on which START lets it in, and is reported if none does") {
  const WatchedPool pool({.startd = "START = ClockDay == 4 && TARGET.Owner == \"alice\"\n"}, "node:cpus=1",
                         {lasting(10), {0, "bob", {10}}});
  REQUIRE(pool.runs[0].size() == 1);
  CHECK(pool.runs[0][0].from >= 12 * 3600);
  CHECK(pool.runs[0][0].from < 13 * 3600);
  REQUIRE(pool.waiting.size() == 1);
  CHECK(pool.waiting[0].reason == IdleReason::SlotRequirements);
}

TEST_CASE("the schedd's periodic policy holds, releases and removes") {
  const WatchedPool pool(
      {.schedd = "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && time() - JobCurrentStartDate > 500\n"
                 "SYSTEM_PERIODIC_RELEASE = NumHolds < 2\n"
                 "SYSTEM_PERIODIC_REMOVE = JobStatus == 5 && time() - EnteredCurrentStatus > 90000\n"},
      "node:cpus=2", {lasting(1000), lasting(1000, "PeriodicRemove = RemoteWallClockTime > 100")});
  REQUIRE(pool.runs[0].size() == 2);
  CHECK(pool.runs[0][0].to == 540);
  CHECK(pool.runs[0][1].ending == RunEnding::SystemPolicy);
  CHECK(pool.timesOf(1) == "0-120");
  CHECK(pool.left == std::map<std::size_t, bool>{{0, false}, {1, false}});
}

TEST_CASE("a periodic policy that is a number acts once that is 1") {
  const WatchedPool pool({}, "node:cpus=1", {lasting(1000, "PeriodicRemove = RemoteWallClockTime / 200.0")});
  CHECK(pool.timesOf(0) == "0-240");
}

TEST_CASE("condor_defrag drains a machine for a wide job") {
  const TestPool test{
      .manager = "DAEMON_LIST = $(DAEMON_LIST), DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 6\n",
      .startd = kEverySecond + "MAXJOBRETIREMENTTIME = 900\nMachineMaxVacateTime = 100\n"};
  const WatchedPool pool(test, "node:cpus=2",
                         {lasting(700), lasting(1000), {10, "bob", {50}, "RequestCpus = 2"}});
  CHECK(pool.timesOf(0) == "0-700");
  CHECK(pool.runs[1][0].to == 800);
  CHECK(pool.runs[1][0].ending == RunEnding::Drain);
  CHECK(pool.runs[2][0].from == 860);
}

TEST_CASE("a parallel job starts once it has all its nodes, and the next reuses their claims") {
  const std::string parallel = R"(JobUniverse = 11; Scheduler = "DedicatedScheduler@ap"; MaxHosts = 2)";
  const WatchedPool pool(
      {.startd = "use FEATURE : StaticSlots\nDedicatedScheduler = \"DedicatedScheduler@ap\"\n"
                 "STARTD_ATTRS = DedicatedScheduler\n"},
      "node:cpus=2", {lasting(100), {1, "bob", {50}, parallel}, {1, "bob", {50}, parallel}});
  CHECK(pool.timesOf(1) == "140-190");
  CHECK(pool.timesOf(2) == "190-240");
}

TEST_CASE("under any policy no slot is overcommitted, no job is lost or runs twice, and the work adds up") {
  constexpr unsigned kPools = 24;
  constexpr std::size_t kJobs = 24;
  std::set<RunEnding> endings;
  for (unsigned seed = 1; seed <= kPools; ++seed) {
    CAPTURE(seed);
    std::mt19937 chance(seed);
    const TestPool test = randomPool(chance);
    std::vector<PlannedJob> jobs;
    for (std::int64_t at = 0; jobs.size() < kJobs; at += static_cast<std::int64_t>(chance() % 40)) {
      PlannedJob& job = jobs.emplace_back(PlannedJob{at, std::array{"alice", "bob", "carol"}[chance() % 3]});
      job.plan = {.work = chance() % 200, .setup = static_cast<std::int64_t>(chance() % 3)};
      if (chance() % 4 == 0) job.plan.checkpointInterval = 30;
      if (chance() % 8 == 0) job.plan.removedAt = kEpoch + at + static_cast<std::int64_t>(chance() % 300);
      job.more =
          cat("RequestCpus = ", 1 + chance() % 3, chance() % 5 == 0 ? "; ConcurrencyLimits = \"db\"" : "");
    }
    const simulate::Habits habits{seed, 0.5, static_cast<std::int64_t>(chance() % 2 * 30)};
    const WatchedPool pool(test, "node:cpus=4,count=2", jobs, habits);
    for (const auto& [job, completed] : pool.left) {
      std::int64_t kept = 0;
      for (const EndedRun& run : pool.runs[job]) {
        kept += run.to - run.from - run.lostSeconds;
        endings.insert(run.ending);
      }
      CHECK((completed ? kept == jobs[job].plan.work : kept <= jobs[job].plan.work));
    }
    if (seed % 8 != 0) continue;
    const WatchedPool again(test, "node:cpus=4,count=2", jobs, habits);
    for (std::size_t job = 0; job < kJobs; ++job) CHECK(again.timesOf(job) == pool.timesOf(job));
  }
  CHECK(endings.size() >= 6);
}

TEST_CASE("a negotiator that lasts from cycle to cycle matches as a new one for each cycle does") {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    CAPTURE(seed);
    std::mt19937 chance(seed);
    TestPool test = randomPool(chance);
    test.addMachines("node:cpus=4,count=3");
    for (int cluster = 0; cluster < 10; ++cluster) {
      const std::string_view user = std::array{"alice", "bob", "carol"}[chance() % 3];
      test.addJobs(
          2, user,
          cat("RequestCpus = ", 1 + chance() % 2,
              "; Requirements = TARGET.Cpus >= RequestCpus && TARGET.Machine != \"node-", chance() % 5, '"'));
    }
    // A job that waits to the end has every cycle traced, and each by a new negotiator.
    test.addJobs(1, "dave", "ClusterId = 0; Requirements = false");
    const auto matchesOf = [&](std::optional<std::size_t> watched) {
      std::vector<std::string> matches;
      for (const Match& match : test.run({.cycles = 12, .arrivals = 3, .watchedJob = watched}).matches)
        matches.push_back(cat(match.cycle, ' ', match.job, ' ', match.slot));
      return join(matches, ", ");
    };
    CHECK(matchesOf({}) == matchesOf(20));
  }
}

}  // namespace condor_policy::negotiator::testing
