#include "explain/eviction/story.h"

#include <doctest/doctest.h>

#include "engine/history/read_logs.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::eviction {
namespace {

using Texts = std::vector<std::pair<std::string, std::string>>;

// Job 7.0 as some files tell of it.
struct Told {
  history::Logs all;
  pool::Pool pool;
  JobStory story;

  explicit Told(const Texts& files, const Texts& hosts = {}) : pool(pool::Pool::fromTexts(hosts)) {
    const Result<history::Logs> read = history::readLogs(MemoryFileSystem(files), {"."}, {{7, 0}});
    REQUIRE(read);
    all = *read;
    story = *tellStory({all, pool}, {7, 0});
  }

  const RunVerdict& first() const { return story.verdicts.at(0); }
};

// It runs on node1 from 10:00 to 10:05.
std::string jobLog(std::string_view codes, std::string_view slot = "slot1") {
  return cat("000 (007.000.000) 2026-03-01 09:59:00 Job submitted from host: <10.0.0.9:9618>\n...\n",
             "001 (007.000.000) 2026-03-01 10:00:00 Job executing on host: <10.0.0.1:9618>\n\tSlotName: ",
             slot, "@node1\n...\n004 (007.000.000) 2026-03-01 10:05:00 Job was evicted.", codes, "\n...\n");
}

const std::string kUnspecifiedLog = jobLog(" Code 1005 Subcode 0");
const Causes kEitherPreemption = {StopCause::RankPreemption, StopCause::PriorityPreemption};

std::string startLog(std::string_view start, std::string_view end, std::string_view job,
                     std::string_view change) {
  return cat("03/01/26 ", start, " slot1: Remote job ID is ", job, "\n03/01/26 ", end,
             " slot1: State change: ", change, "\n03/01/26 ", end, " slot1: State change: starter exited\n");
}

std::string negotiatorLog(std::string_view time, int rank) {
  return cat("03/01/26 ", time,
             "       Preempting alice@x (user prio=900.00, startd rank=0.00) on slot1@node1 for ",
             "bob@x (user prio=500.00, startd rank=", rank, ".00)\n03/01/26 ", time,
             "       Matched 8.0 bob@x <10.0.0.9:9618> preempting alice@x <10.0.0.1:9618> slot1@node1\n");
}

TEST_CASE("the job's own log does not tell rank from priority") {
  const Told told({{"job.log", kUnspecifiedLog}});
  CHECK(told.first().possible == kEitherPreemption);
  CHECK(told.first().by.empty());
  CHECK(told.first().fetches.at(0).command == "condor_fetchlog node1 STARTD > StartLog.node1");
  CHECK(told.story.secondsLost() == 300);
}

TEST_CASE("the negotiator's figures tell them apart, and name who took the slot") {
  const Told rank({{"job.log", kUnspecifiedLog}, {"n", negotiatorLog("10:04:59", 4)}});
  CHECK(rank.first().cause() == StopCause::RankPreemption);
  CHECK(rank.first().by == "bob@x");
  const Told priority({{"job.log", kUnspecifiedLog}, {"n", negotiatorLog("10:04:59", 0)}});
  CHECK(priority.first().cause() == StopCause::PriorityPreemption);
}

TEST_CASE("a preemption on the same slot at another time is not this one") {
  const Told told({{"job.log", kUnspecifiedLog}, {"n", negotiatorLog("10:12:00", 4)}});
  CHECK(told.first().possible == kEitherPreemption);
  CHECK(told.first().by.empty());
}

TEST_CASE("a machine's log is joined across a time zone and a minute of skew") {
  const std::string other = startLog("03:00:00", "03:30:00", "6.0", "preempting claim based on machine rank");
  const std::string ours = startLog("04:00:55", "04:05:55", "7.0", "preempting claim based on user priority");
  CHECK(Told({{"job.log", kUnspecifiedLog}, {"s", other + ours}}).first().cause() ==
        StopCause::PriorityPreemption);
}

TEST_CASE("another submit host's job of the same id is not this one") {
  const std::string namesake =
      startLog("10:22:00", "10:24:00", "7.0", "preempting claim based on machine rank");
  const Told told({{"job.log", kUnspecifiedLog}, {"s", namesake}});
  CHECK(told.story.verdicts.size() == 1);
  CHECK(told.first().possible == kEitherPreemption);
}

TEST_CASE("only the host that decides can rule a cause out") {
  const Texts files = {{"job.log", kUnspecifiedLog}};
  const Told central(files, {{"cm", "DAEMON_LIST = MASTER NEGOTIATOR\nPREEMPTION_REQUIREMENTS = False\n"}});
  CHECK(central.first().cause() == StopCause::RankPreemption);
  CHECK(central.first().byElimination);
  const Told submit(files, {{"ap", "DAEMON_LIST = MASTER SCHEDD\nPREEMPTION_REQUIREMENTS = False\n"}});
  CHECK(submit.first().possible == kEitherPreemption);
}

TEST_CASE("code 1019 settles the cause only where slots cannot be merged") {
  const std::string_view codes = " Code 1019 Subcode 0";
  CHECK(Told({{"job.log", jobLog(codes)}}).first().cause() == StopCause::PriorityPreemption);
  CHECK(Told({{"job.log", jobLog(codes, "slot1_2")}}).first().possible == kEitherPreemption);
}

TEST_CASE("a release without codes leaves the cause open until the machine's log is given") {
  const Told alone({{"job.log", jobLog("")}});
  CHECK(alone.first().may(StopCause::Drain));
  CHECK(alone.first().may(StopCause::JobPolicy));
  const Told joined(
      {{"job.log", jobLog("")}, {"s", startLog("10:00:00", "10:05:00", "7.0", "PREEMPT is TRUE.")}});
  CHECK(joined.first().cause() == StopCause::StartdPreempt);
}

TEST_CASE("the clause that was true is picked out") {
  const Told told({{"job.log", jobLog(" Code 1011 Subcode 0")}},
                  {{"node1",
                    "DAEMON_LIST = MASTER STARTD\n"
                    "PREEMPT = time() - JobStart > 3600 || time() - JobStart > 200\n"}});
  CHECK(told.first().settings.at(0).span.text() == "time() - JobStart > 200");
}

TEST_CASE("the ad of a job that has just started again shows its eviction") {
  const Told told(
      Texts{{"ad",
             "ClusterId = 7\nProcId = 0\nJobStatus = 2\nNumJobStarts = 1\nJobRunCount = 2\n"
             "JobStartDate = 1700000000\nLastVacateTime = 1700000100\nJobCurrentStartDate = 1700000200\n"
             "NumVacates = 1\nNumVacatesByReason = [ VacateBase = 1 ]\n"}});
  CHECK(told.first().cause() == StopCause::JobPolicy);
  CHECK(told.story.secondsLost() == 100);
}

}  // namespace
}  // namespace condor_policy::eviction
