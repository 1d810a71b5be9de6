#include "engine/prove/prove.h"

#include <doctest/doctest.h>

#include "engine/classad/parser.h"

#include "engine/source/text.h"

namespace condor_policy::prove {
namespace {

const std::string kRank = "RANK = (Lab =?= \"optics\") * 1000\n";
const std::string kSmall = "NUM_CPUS = 4\nMEMORY = 16000\n";
const std::string kDefrag = "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 1\n";

// "holds", the cause if it fails, "unknown: " and why, or "error: " and why.
std::string outcomeOn(const pool::Pool& pool, const std::vector<std::string>& words) {
  const Result<Property> property = parseProperty(words, pool.sources(), pool.version());
  const Result<Proof> proof = property ? prove(pool, *property) : property.error();
  if (!proof) return "error: " + proof.error().message;
  if (proof->counterexample) return std::string(causeName(proof->counterexample->cause));
  return proof->doubts.empty() ? "holds" : "unknown: " + proof->doubts.front().message;
}

std::string outcome(const std::string& config, const std::vector<std::string>& words) {
  return outcomeOn(pool::Pool::fromTexts({{"host", "use ROLE : Personal\n" + config + '\n'}}), words);
}

std::string eviction(const std::string& config, std::vector<std::string> options = {}) {
  options.insert(options.begin(), "never-evicted");
  return outcome(config, options);
}

TEST_CASE("durations") {
  CHECK(parseDuration("90") == 90);
  CHECK(parseDuration("1.5h") == 5400);
  CHECK(parseDuration("1d12h") == 129'600);
  CHECK(parseDuration(" 4 Days ") == 345'600);
  for (const char* text : {"", "d", "4x", "1h30", "-1h", "99999999999999999999w"})
    CHECK(!parseDuration(text));
}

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

TEST_CASE("a slot keeps what a cron job or a probe gave it through the steps of a claim") {
  const std::string cron = "STARTD_CRON_JOBLIST = h\nSTARTD_CRON_h_EXECUTABLE = /bin/h\n";
  const auto verdicts = [](const std::string& config) {
    return std::pair(outcome(config, {"never-starts", "--job", "RequestCpus == 1"}),
                     outcome(config, {"can-start", "--job", "RequestCpus == 1"}));
  };
  const std::string doubt = "unknown: the cron job 'h' may set Healthy";
  CHECK(verdicts(cron + "START = MY.Healthy && Cpus > 0") == std::pair(doubt, doubt));
  CHECK(verdicts(cron +
                 "START = MY.Healthy\nMODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory, 64)") ==
        std::pair(doubt, doubt));
  CHECK(outcome(cron + "START = MY.Healthy && Cpus > 1", {"can-start", "--job", "RequestCpus == 1"}) !=
        "holds");
  for (const char* name : {"JavaVersion", "DockerVersion", "PrivateNetworkName", "has_avx512_vnni"}) {
    CAPTURE(name);
    CHECK(verdicts(cat("START = MY.", name, " =!= undefined && Cpus > 0")) == verdicts("START = true"));
  }
}

TEST_CASE("a slot that is awake has no Offline") {
  const std::vector<std::string> words = {"can-start", "--job", "RequestCpus == 1"};
  CHECK(outcome("START = ! Offline", words) == "refused");
  CHECK(outcome("NEGOTIATOR_SLOT_CONSTRAINT = Offline == false", words) == "refused");
  CHECK(outcome("START = Offline =!= true", words) == "holds");
}

TEST_CASE("a job asks for the platform of its submit host") {
  const auto canStart = [](const std::string& submit, const std::string& worker) {
    return outcomeOn(pool::Pool::fromTexts({{"ap", "use ROLE : CentralManager, Submit\n" + submit + '\n'},
                                            {"worker", "use ROLE : Execute\n" + worker + '\n'}}),
                     {"can-start", "--job", "RequestCpus == 1"});
  };
  CHECK(canStart("ARCH = X86_64", "ARCH = aarch64") == "refused");
  CHECK(canStart("OPSYS = LINUX", "OPSYS = WINDOWS") == "refused");
  CHECK(canStart("ARCH = aarch64", "ARCH = aarch64") == "holds");
  CHECK(canStart("ARCH = X86_64\nAPPEND_REQUIREMENTS = TARGET.Arch != \"ppc64le\"", "ARCH = aarch64") ==
        "holds");
}

TEST_CASE("an example must meet what a transform adds to a job's Requirements") {
  const auto starts = [](const std::string& added) {
    return outcome(
        cat("GuestOK = false\nSTARTD_ATTRS = GuestOK\nJOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n",
            "REQUIREMENTS Owner == \"guest\"\nSET Requirements ($(MY.Requirements)) && ", added, "\n@end"),
        {"never-starts", "--job", "Owner == \"guest\""});
  };
  CHECK(starts("TARGET.GuestOK").starts_with("unknown: JOB_TRANSFORM_T may change the job's Requirements"));
  CHECK(starts("!TARGET.GuestOK") == "starts");
  CHECK(starts("TARGET.OpSysMajorVer == 9") == "starts");
}

TEST_CASE("an Owner may come from any domain") {
  CHECK(eviction("PREEMPT = TARGET.User != \"alice@example.org\"", {"--job", "Owner == \"alice\""}) ==
        "startd-preempt");
}

TEST_CASE("a slot's copy of a job's attribute need not have the job's value") {
  const auto withBig = [](const std::string& verb) {
    return eviction(cat("JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = ", verb, " Big MY.RequestCpus > 4\n",
                        "STARTD_JOB_ATTRS = Big\nPREEMPT = Big =!= true"),
                    {"--job", "RequestCpus == 8"});
  };
  CHECK(withBig("SET").starts_with("unknown: JOB_TRANSFORM_T gives a job its Big as an expression"));
  CHECK(withBig("EVALSET") == "holds");
  CHECK(eviction("PREEMPT = MY.ImageSize > 2000", {"--job", "ImageSize <= 1000"}) == "startd-preempt");
  CHECK(eviction("PREEMPT = TARGET.ImageSize > 2000", {"--job", "ImageSize <= 1000"}) == "holds");
}

TEST_CASE("a TimerRemove that is not a number puts a running job on hold") {
  const std::string transform = "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET TimerRemove ";
  CHECK(eviction(transform + "undefined") == "system-hold");
  CHECK(eviction(transform + "-1") == "holds");
}

TEST_CASE("a TimerRemove is cut to 32 bits") {
  const std::string transform = "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET TimerRemove ";
  CHECK(eviction(transform + "9999999999", {"--within", "1h"}) == "system-remove");
  CHECK(eviction(transform + "3000000000", {"--within", "1h"}) == "holds");
}

TEST_CASE("the startd refuses a request that is rounded to no core") {
  const std::string halved = "MODIFY_REQUEST_EXPR_REQUESTCPUS = RequestCpus / 2";
  CHECK(outcome(halved, {"can-start", "--job", "RequestCpus == 1 && RequestDisk > 0 && RequestMemory > 0"}) ==
        "refused");
  CHECK(outcome(halved + " + 1", {"can-start", "--job",
                                  "RequestCpus == 1 && RequestDisk > 0 && RequestMemory > 0"}) == "holds");
}

TEST_CASE("an example has no slot that the startd cannot make") {
  const std::vector<std::string> words = {"never-starts", "--job", "RequestCpus == 1"};
  CHECK(outcome("START = IsLocalStartd", words) == "holds");
  CHECK(outcome("START = IsLocalStartd\nIS_LOCAL_STARTD = true", words) == "starts");
  CHECK(eviction("PREEMPT = ParentSlotId != SlotID") == "holds");
  CHECK(eviction("PREEMPT = MY.StarterPid > 0") == "holds");
}

TEST_CASE("a job can start only if some submit host is in the negotiator's pool") {
  const auto canStart = [](const std::string& collector) {
    return outcomeOn(
        pool::Pool::fromTexts({{"cm", "use ROLE : CentralManager, Execute\nCONDOR_HOST = cm.example.org\n"},
                               {"ap", "use ROLE : Submit\nCONDOR_HOST = " + collector + '\n'}}),
        {"can-start", "--job", "RequestCpus == 1"});
  };
  CHECK(canStart("cm.example.org") == "holds");
  CHECK(canStart("other.example.org").starts_with("unknown: no submit host reports"));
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

TEST_CASE("a doubt does not quote an expression of the model's own") {
  CHECK(outcome("START = substr(Name, 0, 6) == \"slot1@\"", {"can-start", "--job", "RequestCpus == 1"}) ==
        "unknown: what the policy makes of a dynamic slot's Name could not be modelled");
}

TEST_CASE("a submit requirement that only warns still refuses a job for which it is UNDEFINED") {
  const std::string site =
      "SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = Lab == \"x\"\nSUBMIT_REQUIREMENT_R_IS_WARNING = "
      "true";
  CHECK(outcome(site, {"never-starts", "--job", "Lab is undefined"}) == "holds");
  CHECK(outcome(site, {"never-starts", "--job", "Lab == \"y\""}) == "starts");
}

TEST_CASE("a bare name in a submit requirement finds the schedd's attribute first") {
  for (const char* list : {"SCHEDD_ATTRS", "SYSTEM_SCHEDD_ATTRS"}) {
    CAPTURE(list);
    CHECK(outcome(cat("Cap = 8\n", list,
                      " = Cap\nSUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = RequestCpus <= Cap"),
                  {"never-starts", "--job", "Cap == 1 && RequestCpus == 4"}) == "starts");
  }
}

TEST_CASE("defrag drains whole machines a day, and every job has a GlobalJobId") {
  const std::string defrag = "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = ";
  CHECK(eviction(defrag + "0.02") == "holds");
  CHECK(eviction(defrag + "0.03") == eviction(defrag + "1"));
  CHECK(eviction(defrag + "1") != "holds");
  CHECK(outcome("START = !isUndefined(TARGET.GlobalJobId)", {"can-start", "--job", "RequestCpus == 1"}) ==
        "holds");
}

TEST_CASE("idle-first") {
  CHECK(outcome(kRank + kSmall, {"idle-first"}) == "holds");
  CHECK(outcome(kRank, {"idle-first"}) == "rank-preemption");
  // A merged slot has no RemoteOwner, and a job's own Rank breaks a tie.
  // The solver does not find the merge within its limit.
  CHECK(outcome(kRank + kSmall + "ALLOW_PSLOT_PREEMPTION = true", {"idle-first"}) != "holds");
  CHECK(outcome(kRank + kSmall + "NEGOTIATOR_PRE_JOB_RANK = 0", {"idle-first"}) == "rank-preemption");
}

TEST_CASE("never-starts") {
  CHECK(outcome("NUM_CPUS = 8", {"never-starts", "--job", "RequestCpus > 8"}) == "holds");
  CHECK(outcome("", {"never-starts", "--job", "RequestCpus > 800"}) == "starts");
  CHECK(outcome("START = Group =?= \"a\"", {"never-starts", "--job", "Group =!= \"a\""}) == "holds");
  // On a claim that another job has left. The slot still shows that job's universe when it tests the next.
  CHECK(outcome("START = DynamicSlot =?= true || Lab", {"never-starts", "--job", "Lab is undefined"}) ==
        "starts");
  CHECK(outcome("START = JobUniverse == 5", {"never-starts", "--job", "JobUniverse != 5"}) == "starts");
  CHECK(outcome(kRank + "START = TARGET.JobUniverse == 5", {"never-starts", "--job", "JobUniverse != 5"}) ==
        "holds");
  // Two users who name one accounting group are one submitter.
  CHECK(outcome(R"(START = (RemoteOwner ?: TARGET.User) != "guest@a")",
                {"never-starts", "--job", R"(User == "guest@a")"}) == "starts");
}

TEST_CASE("can-start is about every such job, and any slot in any state") {
  CHECK(outcome("START = ClockDay == 0 && time() - QDate > 3600", {"can-start", "--job", "true"}) == "holds");
  CHECK(outcome("START = MaxRuntime < 3600", {"can-start", "--job", "RequestCpus == 1"}) == "refused");
  CHECK(outcome(kSmall, {"can-start", "--job", "RequestCpus <= 4"}) == "refused");
  const pool::Pool pool = pool::Pool::fromTexts({{"a", "use ROLE : Execute\nSTART = Lab =?= \"a\"\n"},
                                                 {"b", "use ROLE : Execute\nSTART = Lab =!= \"a\"\n"}});
  CHECK(outcomeOn(pool, {"can-start", "--job", "true"}) == "holds");
  CHECK(outcomeOn(pool, {"can-start", "--job", "true", "--on", "b"}) == "refused");
}

TEST_CASE("nothing holds on what was not read or is not modelled") {
  for (const char* config :
       {"PREEMPT = random(10) > 20", "include command : /bin/policy", "BROKEN LINE",
        "STARTD_CRON_JOBLIST = health\nPREEMPT = MY.Healthy =?= false", "PREEMPT = $(DETECTED_CPUS) < 8",
        "STARTD.DAEMON_SHUTDOWN = KeyboardIdle < 60"}) {
    INFO(std::string(config));
    CHECK(eviction(config).starts_with("unknown"));
  }
  const pool::Pool worker = pool::Pool::fromTexts({{"worker", "use ROLE : Execute\n"}});
  CHECK(
      outcomeOn(worker, {"never-evicted"}).starts_with("unknown: no host that was given runs a negotiator"));
}

TEST_CASE("a job is one that the submit host lets into its queue") {
  const std::string refusing = "SUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = Lab =!= \"optics\"\n";
  CHECK(eviction(kRank + refusing) == "holds");
  CHECK(eviction(kRank + refusing + "SUBMIT_REQUIREMENT_a_IS_WARNING = true") == "rank-preemption");
  CHECK(outcome(refusing, {"never-starts", "--job", "Lab == \"optics\" && Lab =?= \"optics\""}) == "holds");
  CHECK(outcome(refusing, {"can-start", "--job", "Lab =?= \"optics\""}).starts_with("unknown: no such job"));

  const std::string transform = kRank + "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\n";
  CHECK(eviction(transform + "SET Lab \"none\"\n@end") == "holds");
  CHECK(eviction(transform + "DEFAULT Lab \"none\"\n@end") == "rank-preemption");
  CHECK(eviction(transform + "REQUIREMENTS Owner == \"kim\"\nSET Lab \"none\"\n@end") == "rank-preemption");
  CHECK(eviction(transform + "SET Lab \"none\"\nCOPY Wish Lab\n@end") == "rank-preemption");
  CHECK(eviction(transform + "SET Lab \"none\"\nRENAME Lab Was\n@end") == "holds");
  CHECK(eviction(transform + "EVALSET Lab Lab =?= \"optics\" ? \"none\" : Lab\n@end") == "holds");
  CHECK(eviction(transform + "REQUIREMENTS Lab =?= \"optics\"\nDELETE Lab\n@end") == "holds");
  CHECK(eviction(transform + "REQUIREMENTS Lab =?= \"optics\"\nerror : closed\n@end") == "holds");
  CHECK(eviction(transform + "if defined NOTHING\nSET Lab \"none\"\nendif\n@end") == "rank-preemption");
  CHECK(eviction(transform + "EVALSET Lab userMap(\"labs\", Owner)\n@end").starts_with("unknown"));
  // No job of the model has a request that is a fraction, but those that come to one must not be lost.
  CHECK(eviction(transform + "EVALSET RequestMemory RequestMemory * 1.5\n@end") == "rank-preemption");

  const std::string submit = "use ROLE : Submit\n";
  const std::string rest = "use ROLE : Personal\n" + kRank + refusing;
  CHECK(outcomeOn(pool::Pool::fromTexts({{"a", rest}, {"b", submit}}), {"never-evicted"}) ==
        "rank-preemption");
}

TEST_CASE("bad input") {
  CHECK(eviction("", {"--job", "RequestCpus > 4 && RequestCpus < 2"}) ==
        "error: no job can meet this --job condition");
  CHECK(eviction("", {"--by", "Memory > 4"}) == "error: no job can meet this --by condition");
  CHECK(eviction("", {"--on", "hots"}) == "error: no host is named 'hots'; did you mean 'host'?");
  CHECK(outcome("", {"idle-first", "--within", "1h"}) == "error: idle-first does not take --within");
}

TEST_CASE("a job must pass the startd's tests as it is when it starts, on the slot as it is then") {
  const auto start = [](const std::string& config) {
    return outcome(
        config, {"can-start", "--job", "RequestCpus == 1 && RequestMemory == 1000 && RequestDisk <= 100000"});
  };
  for (const std::string config :
       {"IS_OWNER = true", "RANK = 1\nSTART = CurrentRank < 1", "START = TARGET.JobStatus == 1",
        "START = time() - TARGET.EnteredCurrentStatus > 3600", "Offline = true\nSTARTD_ATTRS = Offline",
        "use FEATURE : PartitionableSlot\nSLOT_TYPE_1_START ="}) {
    CAPTURE(config);
    CHECK(start(config) == start("START = false"));
  }
  for (const std::string config : {"IS_OWNER = KeyboardIdle < 900", "START = TARGET.JobStatus <= 2",
                                   "MODIFY_REQUEST_EXPR_REQUESTCPUS = 1"}) {
    CAPTURE(config);
    CHECK(start(config) == "holds");
  }
  CHECK(
      start("START = RequestCpus <= 8\nIS_OWNER = START == false").starts_with("unknown: the startd exits"));
  for (const std::string test :
       {"MY.ClientMachine is undefined", "ChildCpus isnt undefined", "TotalTimeUnclaimedIdle > 600",
        "MY.NumPids is undefined", "time() - DaemonStartTime > 600", "TARGET.NumJobMatches is undefined",
        "TARGET.MachineAttrCpus0 =!= MY.Cpus", "TARGET.DiskUsage < 1e18",
        "TARGET.SubmitterAutoregroup =?= false", "HasVM"}) {
    CAPTURE(test);
    CHECK(start("START = " + test) == "refused");
  }
  CHECK(start("START = TARGET.MachineAttrMachine1 =!= 5 || ClientMachine =!= 5") == "holds");
  CHECK(start("START = ClientMachine =!= \"ap2\"")
            .starts_with("unknown: whether the job starts turns on ClientMachine"));
  CHECK(start("UID_DOMAIN = a.org\nSTART = MY.UidDomain == \"b.org\"") == "refused");
  for (const std::string gate :
       {"APPEND_REQUIREMENTS = TARGET.Rack =?= 1", "SUBMIT.APPEND_REQ_VANILLA = TARGET.Rack =?= 1",
        "START_VANILLA_UNIVERSE = SLOT.Rack =?= 1", "MAX_JOBS_RUNNING = 0"}) {
    CAPTURE(gate);
    CHECK(start(gate) == "refused");
  }
  CHECK(start("APPEND_REQUIREMENTS = TARGET.Rack =?= 1\nRack = 1\nSTARTD_ATTRS = Rack") == "holds");
  CHECK(start("COLLECTOR_REQUIREMENTS = TARGET.Certified").starts_with("unknown: COLLECTOR_REQUIREMENTS"));
  CHECK(start("START = regexp(\"^slot1@\", Name)") != "holds");
  CHECK(start("DAEMON_LIST = MASTER COLLECTOR SCHEDD STARTD")
            .starts_with("unknown: no host that was given runs a negotiator"));
}

TEST_CASE("an idle slot may be running its benchmarks") {
  const std::string policy = kRank + "NEGOTIATOR_PRE_JOB_RANK = Activity == \"Idle\"\n";
  CHECK(outcome(policy + "RunBenchmarks = LastBenchmark == 0", {"idle-first"}) == "rank-preemption");
  CHECK(outcome(policy + "RunBenchmarks = false", {"idle-first"}) == "holds");
}

TEST_CASE("a partitionable slot whose dynamic slots are merged has a RemoteUser, but no RemoteOwner") {
  const std::string policy = kRank + "ALLOW_PSLOT_PREEMPTION = true\nNEGOTIATOR_PRE_JOB_RANK = ";
  CHECK(outcome(policy + "isUndefined(RemoteOwner)", {"idle-first"}) == "rank-preemption");
  CHECK(outcome(policy + "isUndefined(RemoteUser)", {"idle-first"}) == "holds");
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

TEST_CASE("what a match writes into a job is not as the transform left it") {
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET NegotiatorMatchExprPool 0\n"
                 "SYSTEM_PERIODIC_HOLD = NegotiatorMatchExprPool == 1") != "holds");
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Where \"$$(Site)\"\nSYSTEM_PERIODIC_HOLD = "
                 "Where == \"cloud\"") != "holds");
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET NetworkOut 0\nSYSTEM_PERIODIC_HOLD = "
                 "NetworkOut > 9") != "holds");
}

TEST_CASE("a periodic expression is cut to a whole number") {
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = NumJobStarts > 3 ? 0.5 : 0") == "holds");
  CHECK(eviction("SYSTEM_PERIODIC_HOLD = NumJobStarts > 3 ? 1.5 : 0") == "system-hold");
}

TEST_CASE("a limit that the submit host gives each job ends it") {
  const std::string transform = "JOB_TRANSFORM_NAMES = Site\nJOB_TRANSFORM_Site = ";
  CHECK(eviction(transform + "DEFAULT AllowedExecuteDuration 7200") == "system-hold");
  CHECK(eviction(transform + "DEFAULT AllowedExecuteDuration 7200", {"--within", "1h"}) == "holds");
  CHECK(eviction(transform + "SET PeriodicVacate NumJobStarts > 3") == "system-vacate");
  CHECK(eviction(transform + "EVALSET TimerRemove QDate + 86400") == "system-remove");
  CHECK(eviction("PeriodicHold = NumJobStarts > 3\nSYSTEM_SUBMIT_ATTRS = PeriodicHold") == "system-hold");
  const std::string retiring = kRank + "MaxJobRetirementTime = 86400\n" + transform;
  CHECK(eviction(retiring + "SET MaxJobRetirementTime 600", {"--within", "1h"}) == "rank-preemption");
  CHECK(eviction(retiring + "SET MaxJobRetirementTime 7200", {"--within", "1h"}) == "holds");
  CHECK(eviction(transform + "SET PeriodicRemove time() - QDate > 86400") == "system-remove");
}

TEST_CASE("another job's eviction may bring the startd down") {
  const std::string policy = "PREEMPT = TARGET.Safe =!= true\nWANT_VACATE = TARGET.Graceful";
  CHECK(eviction(policy, {"--job", "Safe =?= true"}).starts_with("unknown: the startd exits"));
  CHECK(eviction(policy + " =?= true", {"--job", "Safe =?= true"}) == "holds");
}

TEST_CASE("a transform is followed as HTCondor runs it") {
  const auto evicts = [](const std::string& test, const std::string& body) {
    return eviction(
        cat("PREEMPT = ", test, "\nJOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\n", body, "\n@end"));
  };
  // A job that is given a name of the slots' is still a job.
  CHECK(evicts("KeyboardIdle < 60", "EVALSET Memory RequestMemory") == "startd-preempt");
  CHECK(evicts("TARGET.Team is undefined", "EVALSET Team Wish\nDEFAULT Team 1") == "startd-preempt");
  CHECK(evicts("TARGET.Team is undefined", "DELETE Team\nDEFAULT Team 1") == "holds");
  CHECK(evicts("TARGET.Kept != 2", "SET Tier 1\nSET Level Tier\nCOPY Level Kept\nSET Tier 2") == "holds");
  CHECK(evicts("TARGET.Safe =!= true", "DELETE /^Vi/\nEVALSET Safe Vip =?= true") != "holds");
  CHECK(evicts("TARGET.RequestCpus > 8", "EVALSET RequestCpus min({RequestCpus, 8})") == "holds");
  CHECK(evicts("TARGET.Big && TARGET.Used < 9", "SET Big Used > 4000\nSET Used MemoryUsage") == "holds");
  CHECK(evicts("TARGET.Big\nSTART = TARGET.Big =!= true", "SET Big Used > 4000\nSET Used MemoryUsage") ==
        "startd-preempt");
  CHECK(evicts("TARGET.Big\nSTART = TARGET.Big =!= true", "SET Big MemoryUsage > $(MY.RequestMemory)") !=
        "holds");
}

TEST_CASE("a submit host's policy is for its own jobs") {
  const std::string strict =
      "use ROLE : Personal\nSUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = RequestCpus <= 8\n"
      "SYSTEM_PERIODIC_HOLD = RequestCpus > 8\n";
  CHECK(outcomeOn(pool::Pool::fromTexts({{"a", strict}, {"b", "use ROLE : Submit\n"}}), {"never-evicted"}) ==
        "holds");
  const std::string required = "SUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = ";
  CHECK(eviction(required + "JobMaxVacateTime <= 600\nPREEMPT = KeyboardIdle < 60") == "startd-preempt");
  CHECK(outcome(required + R"(!stringListMember(Owner, "guest,temp"))",
                {"never-starts", "--job", R"(Owner =?= "guest")"}) == "holds");
}

TEST_CASE("an expression that the submit host gives a job may come to another value later on") {
  const std::string policy =
      "START = TARGET.Late =!= true\nPREEMPT = TARGET.Late =?= true\nSUBMIT_ATTRS = Late\n";
  CHECK(eviction(policy + "Late = time() - QDate > 86400") == "startd-preempt");
  CHECK(eviction(policy + "Late = RequestCpus > 8") == "holds");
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

TEST_CASE("a slot for each core has one core on any machine") {
  const std::vector<std::string> twoCores = {"never-starts", "--job", "RequestCpus == 2"};
  CHECK(outcome("use FEATURE : StaticSlots", twoCores) == "holds");
  CHECK(outcome("use FEATURE : StaticSlots", {"can-start", "--job", "RequestCpus == 2"}) == "refused");
  CHECK(outcome("use FEATURE : StaticSlots(1, 4)", twoCores) == "starts");
  for (const std::string limit : {"DETECTED_CPUS_LIMIT = 8", "NUM_CPUS = min({8, $(DETECTED_CPUS)})"}) {
    CHECK(outcome(limit, {"can-start", "--job", "RequestCpus == 8"}) == "holds");
    CHECK(outcome(limit, {"can-start", "--job", "RequestCpus == 9"}) == "refused");
  }
  const std::string pairs =
      "SLOT_TYPE_1 = auto\nNUM_SLOTS_TYPE_1 = $(DETECTED_CPUS) / 2\nSLOT_TYPE_1_PARTITIONABLE = false";
  CHECK(outcome(pairs, {"never-starts", "--job", "RequestCpus == 3"}) == "starts");
  CHECK(outcome(pairs, {"never-starts", "--job", "RequestCpus == 4"}) == "holds");
}

TEST_CASE("a machine of another size has other slot ids") {
  CHECK(eviction("use FEATURE : StaticSlots\nFragile = false\nSTARTD_ATTRS = Fragile\nSLOT300_Fragile = "
                 "true\nPREEMPT = Fragile") == "startd-preempt");
  CHECK(eviction("SLOT_TYPE_1 = cpus=1\nNUM_SLOTS_TYPE_1 = $(DETECTED_CPUS) - 1\nSLOT_TYPE_2 = "
                 "cpus=1\nNUM_SLOTS_TYPE_2 = 1\n"
                 "SLOT_TYPE_2_PREEMPT = SlotID == 4") == "startd-preempt");
}

TEST_CASE("a machine may change between a match and the start, but a start is not promised on that") {
  const std::string start = R"(START = State == "Claimed" ? KeyboardIdle < 10 : KeyboardIdle > 900)";
  CHECK(outcome(start, {"never-starts", "--job", "true"}) == "starts");
  CHECK(outcome(start, {"can-start", "--job", "true"}) == "refused");
}

TEST_CASE("what a submit host gives a job may keep it from starting") {
  for (const std::string statement :
       {"SET IsNoopJob true", "SET Where \"$$(Rack)\"", "SET PeriodicHold true"}) {
    CAPTURE(statement);
    CHECK(outcome("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = " + statement, {"can-start", "--job", "true"})
              .starts_with("unknown"));
  }
  CHECK(eviction("PREEMPT = TARGET.Tag =?= 5") == "startd-preempt");
}

TEST_CASE("the schedd may keep a job from every slot") {
  const std::vector<std::string> guests = {"never-starts", "--job",
                                           R"(Owner == "guest" && JobUniverse == 5)"};
  CHECK(outcome(R"(START_VANILLA_UNIVERSE = JOB.Owner != "guest")", guests) == "holds");
  CHECK(outcome(R"(APPEND_REQUIREMENTS = MY.Owner != "guest")", guests) == "starts");
  CHECK(outcome(R"(START = allCompare("!=", {"guest", "demo"}, TARGET.Owner))", guests) == "holds");
  CHECK(outcome(R"(START = [guest = 0; ann = 4][TARGET.Owner] > 0)", guests) == "holds");
}

TEST_CASE("a function that only the startd has may give anything") {
  CHECK(eviction(R"(PREEMPT = SlotEval("slot1", Activity) =?= "Busy")").starts_with("unknown: SlotEval("));
}

TEST_CASE("what chance may bring is a counterexample") {
  CHECK(eviction("PREEMPT = random(100) < 1") == "startd-preempt");
  CHECK(eviction("PREEMPT = random(100) > 98") == "startd-preempt");
}

TEST_CASE("nothing holds of a policy that refers to itself") {
  CHECK(eviction("Grace = MaxJobRetirementTime\nSTARTD_ATTRS = Grace\nMaxJobRetirementTime = 86400 + "
                 "Grace\nPREEMPT = true",
                 {"--within", "1h"})
            .starts_with("unknown: MaxJobRetirementTime refers to itself"));
}

TEST_CASE("a job that can start has what the transforms give it") {
  const std::string site = "START = TARGET.Lab == 1\nJOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Lab ";
  CHECK(outcome(site + "1", {"can-start", "--job", "true"}) == "holds");
  CHECK(outcome(site + "2", {"can-start", "--job", "true"}) == "refused");
  CHECK(outcome(site + "TARGET.Cpus > 0 ? 1 : 2", {"can-start", "--job", "true"}) == "holds");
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

}  // namespace
}  // namespace condor_policy::prove
