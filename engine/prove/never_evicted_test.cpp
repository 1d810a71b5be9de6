#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

TEST_CASE("RANK evicts only a job that can start, for one that it prefers") {
  CHECK(eviction(kRank) == "rank-preemption");
  CHECK(eviction(kRank, {"--job", "Lab =?= \"optics\""}) == "holds");
  CHECK(eviction(kRank, {"--job", "Lab == \"optics\""}) == "rank-preemption");
  CHECK(eviction(kRank + "START = Lab =?= \"optics\"") == "holds");
}

TEST_CASE("the running job's rank is that of its start, on its own dynamic slot") {
  CHECK(eviction("RANK = KeyboardIdle") == "rank-preemption");
  CHECK(eviction("RANK = Memory") == "holds");
  CHECK(eviction("RANK = Memory\nALLOW_PSLOT_PREEMPTION = true") == "rank-preemption");
}

TEST_CASE("the time to vacate comes out of retirement, unless the negotiator waits for its end") {
  const std::string retiring = kRank + "MaxJobRetirementTime = 3600\n";
  CHECK(eviction(retiring, {"--within", "1h"}) == "holds");
  CHECK(eviction(retiring, {"--within", "3601"}) == "rank-preemption");
  CHECK(eviction(retiring + "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true", {"--within", "50m"}) == "holds");
  CHECK(eviction(retiring + "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true", {"--within", "51m"}) ==
        "rank-preemption");
  CHECK(eviction(retiring, {"--within", "1h", "--job", "MaxJobRetirementTime == 0"}) == "rank-preemption");
}

TEST_CASE("PREEMPT need not stay true, nor be true when the job starts") {
  CHECK(eviction("PREEMPT = TotalJobRunTime < 60\nMaxJobRetirementTime = 3600", {"--within", "1h"}) ==
        "startd-preempt");
  CHECK(eviction("START = KeyboardIdle > 900\nPREEMPT = KeyboardIdle < 60") == "startd-preempt");
  CHECK(eviction("PREEMPT = KeyboardIdle < 60\nMaxJobRetirementTime = (KeyboardIdle < 60) * 86400",
                 {"--within", "1h"}) == "startd-preempt");
}

TEST_CASE("WANT_SUSPEND keeps PREEMPT from a job until it is suspended, and WANT_HOLD does nothing alone") {
  CHECK(eviction("WANT_SUSPEND = true\nPREEMPT = true") == "holds");
  CHECK(eviction("WANT_SUSPEND = true\nPREEMPT = true\nSUSPEND = KeyboardIdle < 60") == "startd-preempt");
  CHECK(eviction("WANT_HOLD = MemoryUsage > Memory") == "holds");
  CHECK(eviction("use POLICY : Hold_If_Memory_Exceeded") == "startd-hold");
}

TEST_CASE("a claimed slot has only the job attributes that it copies") {
  const std::string policy = "PREEMPTION_REQUIREMENTS = MY.Safe =!= true\n";
  CHECK(eviction(policy, {"--job", "Safe =?= true"}) == "priority-preemption");
  CHECK(eviction(policy + "STARTD_JOB_ATTRS = Safe", {"--job", "Safe =?= true"}) == "holds");
}

TEST_CASE("groups") {
  const std::string groups = "GROUP_NAMES = a, b\nGROUP_QUOTA_a = 10\n";
  const std::string overQuota = "PREEMPTION_REQUIREMENTS = RemoteGroupResourcesInUse > RemoteGroupQuota";
  CHECK(eviction(overQuota) == "holds");
  CHECK(eviction(groups + overQuota) == "priority-preemption");
  for (const char* job : {"AcctGroup == \"a\"", "AccountingGroup =?= \"a.ann\""}) {
    CHECK(eviction(groups + "PREEMPTION_REQUIREMENTS = RemoteGroup =!= \"a\"", {"--job", job}) == "holds");
  }
}

TEST_CASE("the schedd and defrag") {
  CHECK(eviction("SYSTEM_PERIODIC_REMOVE = JobStatus == 5") == "holds");
  CHECK(eviction("SYSTEM_PERIODIC_REMOVE_NAMES = old\nSYSTEM_PERIODIC_REMOVE_old = time() - QDate > 86400",
                 {"--within", "1h"}) == "system-remove");
  CHECK(eviction(kDefrag + "MaxJobRetirementTime = 9000", {"--within", "2h"}) == "holds");
  CHECK(eviction(kDefrag + "MaxJobRetirementTime = 9000\nDEFRAG_DRAINING_SCHEDULE = quick",
                 {"--within", "2h"}) == "drain");
}

TEST_CASE("policies that look harmless") {
  CHECK(eviction("PREEMPT = SlotID == 3\nuse FEATURE : StaticSlots\nNUM_CPUS = 4") ==
        eviction("PREEMPT = true"));
  CHECK(eviction("PREEMPT = true\nMaxJobRetirementTime = 4294967296", {"--within", "1h"}) ==
        eviction("PREEMPT = true"));
  CHECK(eviction("HIBERNATE_CHECK_INTERVAL = 300\nHIBERNATE = KeyboardIdle > 3600 ? \"S3\" : \"NONE\"") ==
        "hibernate");
  CHECK(eviction("STARTD.DAEMON_SHUTDOWN = TotalLoadAvg > 100").starts_with("unknown: "));
  CHECK(eviction("STARTD_CRON_JOBLIST = h\nSTARTD_CRON_h_EXECUTABLE = /bin/h\nPREEMPT = MY.Sick =?= true")
            .starts_with("unknown: "));
}

TEST_CASE("an Owner may come from any domain") {
  CHECK(eviction("PREEMPT = TARGET.User != \"alice@example.org\"", {"--job", "Owner == \"alice\""}) ==
        "startd-preempt");
}

TEST_CASE("a job's counters are never negative") {
  for (const char* counter :
       {"CumulativeSuspensionTime", "CommittedTime", "TotalSuspensions", "RemoteUserCpu"}) {
    CAPTURE(counter);
    const std::string hold =
        cat("SYSTEM_PERIODIC_HOLD = time() - JobCurrentStartDate - ", counter, " > 172800");
    CHECK(eviction(hold, {"--within", "1d"}) == "holds");
    CHECK(eviction(hold, {"--within", "3d"}) == "system-hold");
  }
}

TEST_CASE("a rank that is a fraction may be advertised as less than it is") {
  const std::vector<std::string> equals = {"--job", "RequestCpus == 3", "--by", "RequestCpus == 3"};
  CHECK(eviction("RANK = 0.1 * TARGET.RequestCpus", equals) == "rank-preemption");
  CHECK(eviction("RANK = 12345678901234544") == "rank-preemption");
  CHECK(eviction("RANK = 1.0 / 10") == "holds");
  CHECK(eviction("RANK = 10 * TARGET.RequestCpus", equals) == "holds");
}

TEST_CASE("the policy may be replaced from outside its own lines") {
  CHECK(eviction("STARTD_ENVIRONMENT = \"_CONDOR_PREEMPT=true\"").starts_with("unknown: STARTD_ENVIRONMENT"));
  CHECK(eviction("STARTD_ENVIRONMENT = \"TMPDIR=/scratch\"") == "holds");
  CHECK(eviction("STARTD_JOB_ATTRS = Rank").starts_with("unknown: a running job's Rank"));
}

TEST_CASE("a slot's time in an activity is never negative") {
  CHECK(eviction("PREEMPT = TotalTimeClaimedSuspended < 0") == "holds");
}

TEST_CASE("a periodic expression that comes to NaN is true") {
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = 0.0 / 0.0") == "system-hold");
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = RemoteUserCpu / RemoteSysCpu", {"--job", "RemoteUserCpu == 0"}) !=
        "holds");
}

TEST_CASE("a periodic expression is cut to a whole number") {
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = NumJobStarts > 3 ? 0.5 : 0") == "holds");
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = NumJobStarts > 3 ? 1.5 : 0") == "system-hold");
}

TEST_CASE("another job's eviction may bring the startd down") {
  const std::string policy = "PREEMPT = TARGET.Safe =!= true\nWANT_VACATE = TARGET.Graceful";
  CHECK(eviction(policy, {"--job", "Safe =?= true"}).starts_with("unknown: the startd exits"));
  CHECK(eviction(policy + " =?= true", {"--job", "Safe =?= true"}) == "holds");
}

TEST_CASE("each daemon has its own copy of a job") {
  const std::string suspends = "WANT_SUSPEND = true\nSUSPEND = KeyboardIdle < 60\n";
  CHECK(eviction(suspends + "PREEMPT = TARGET.JobStatus == 7") == "holds");
  CHECK(eviction(suspends + "SYSTEM_PERIODIC_HOLD = JobStatus == 7") == "system-hold");
  CHECK(eviction("START = TARGET.JobPid is undefined\nPREEMPT = TARGET.JobPid > 0") == "startd-preempt");
  CHECK(eviction("SYSTEM_PERIODIC_REMOVE = ServerTime - QDate > 86400") == "holds");
  CHECK(eviction("PREEMPTION_REQUIREMENTS = TARGET.MemoryUsage is undefined", {"--by", "MemoryUsage > 0"}) ==
        "priority-preemption");
}

TEST_CASE("a machine of another size has other slot ids") {
  CHECK(eviction("use FEATURE : StaticSlots\nFragile = false\nSTARTD_ATTRS = Fragile\nSLOT300_Fragile = "
                 "true\nPREEMPT = Fragile") == "startd-preempt");
  CHECK(eviction("SLOT_TYPE_1 = cpus=1\nNUM_SLOTS_TYPE_1 = $(DETECTED_CPUS) - 1\nSLOT_TYPE_2 = "
                 "cpus=1\nNUM_SLOTS_TYPE_2 = 1\n"
                 "SLOT_TYPE_2_PREEMPT = SlotID == 4") == "startd-preempt");
}

TEST_CASE("a function that only the startd has may give anything") {
  CHECK(eviction(R"(PREEMPT = SlotEval("slot1", Activity) =?= "Busy")").starts_with("unknown: SlotEval("));
}

TEST_CASE("what chance may bring is a counterexample") {
  CHECK(eviction("PREEMPT = random(100) < 1") == "startd-preempt");
  CHECK(eviction("PREEMPT = random(100) > 98") == "startd-preempt");
}

TEST_CASE("a claim may show an earlier job") {
  CHECK(eviction(R"(PREEMPT = RemoteProject =?= "spare")", {"--job", R"(ProjectName =?= "prod")"}) ==
        "startd-preempt");
  CHECK(eviction("WANT_SUSPEND = TARGET.Lab =?= 1\nSUSPEND = true\nPREEMPT = TotalJobSuspendTime > 600",
                 {"--job", "Lab =?= 2"})
            .starts_with("unknown: this may read the TotalJobSuspendTime"));
}

TEST_CASE("the startd writes what it measures over the config's value") {
  CHECK(
      eviction("RemoteOwner = \"nobody\"\nSTARTD_ATTRS = RemoteOwner\nPREEMPT = RemoteOwner != \"nobody\"") ==
      "startd-preempt");
  CHECK(eviction("TimeToLive = 9\nSTARTD_ATTRS = TimeToLive\nPREEMPT = TimeToLive != 9") == "startd-preempt");
  CHECK(eviction("Microarch = 9\nSTARTD_ATTRS = Microarch\nPREEMPT = Microarch != 9") == "holds");
}

TEST_CASE("the negotiator may replace a slot's weight") {
  const std::string config = "NUM_CPUS = 2\nPREEMPTION_REQUIREMENTS = MY.SlotWeight > 2\n";
  CHECK(eviction(config) == "holds");
  CHECK(eviction(config + "FORCE_NEGOTIATOR_SLOT_WEIGHT = true").starts_with("unknown: the negotiator may"));
  CHECK(eviction(config + "SLOT_WEIGHT = TARGET.RequestCpus * 0").starts_with("unknown: the negotiator may"));
}

}  // namespace
}  // namespace condor_policy::prove
