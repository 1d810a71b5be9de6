#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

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

TEST_CASE("the startd refuses a request that is rounded to no core") {
  const std::string halved = "MODIFY_REQUEST_EXPR_REQUESTCPUS = RequestCpus / 2";
  CHECK(outcome(halved, {"can-start", "--job", "RequestCpus == 1 && RequestDisk > 0 && RequestMemory > 0"}) ==
        "refused");
  CHECK(outcome(halved + " + 1", {"can-start", "--job",
                                  "RequestCpus == 1 && RequestDisk > 0 && RequestMemory > 0"}) == "holds");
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

TEST_CASE("defrag drains whole machines a day, and every job has a GlobalJobId") {
  const std::string defrag = "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = ";
  CHECK(eviction(defrag + "0.02") == "holds");
  CHECK(eviction(defrag + "0.03") == eviction(defrag + "1"));
  CHECK(eviction(defrag + "1") != "holds");
  CHECK(outcome("START = !isUndefined(TARGET.GlobalJobId)", {"can-start", "--job", "RequestCpus == 1"}) ==
        "holds");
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

TEST_CASE("a machine may change between a match and the start, but a start is not promised on that") {
  const std::string start = R"(START = State == "Claimed" ? KeyboardIdle < 10 : KeyboardIdle > 900)";
  CHECK(outcome(start, {"never-starts", "--job", "true"}) == "starts");
  CHECK(outcome(start, {"can-start", "--job", "true"}) == "refused");
}

TEST_CASE("with NO_JOB_NETWORKING, only a job that wants no network starts") {
  const std::string config = "NO_JOB_NETWORKING = true";
  CHECK(outcome(config, {"can-start", "--job", "RequestCpus == 1"}) == "refused");
  CHECK(outcome(config, {"can-start", "--job", "WantJobNetworking =?= false"}) == "holds");
  CHECK(outcome(config, {"never-starts", "--job", "WantJobNetworking =?= true"}) == "holds");
}

TEST_CASE("the schedd offers no job for which START_VANILLA_UNIVERSE is false with no slot") {
  CHECK(outcome("START_VANILLA_UNIVERSE = (SLOT.Cpus ?: 0) > 0",
                {"can-start", "--job", "RequestCpus == 1"}) == "refused");
}

TEST_CASE("some knobs bear on a promise only with certain values") {
  const std::vector<std::string> starts = {"can-start", "--job", "RequestCpus == 1"};
  for (const std::string line :
       {"NEGOTIATOR_MAX_TIME_PER_CYCLE = 0", "SLOT_TYPE_1_NUM_CLAIMS = 0", "MAX_JOBS_RUNNING = -1",
        "SCHEDD_USER_DEFAULT_PROPERTIES = MaxJobsRunning=0", "JOB_DEFAULT_LEASE_DURATION = 0"}) {
    CAPTURE(line);
    CHECK(outcome(line, starts).starts_with("unknown: " + line.substr(0, line.find(' '))));
  }
  CHECK(outcome("NEGOTIATOR_MAX_TIME_PER_CYCLE = 60\nNUM_CLAIMS = 4\nNEGOTIATOR_NUM_THREADS = 4", starts) ==
        "holds");
  CHECK(outcome("CONSUMPTION_POLICY = true\nNEGOTIATOR_NUM_THREADS = 4",
                {"can-start", "--job", "RequestCpus == 1 && RequestMemory == 1 && RequestDisk == 1"})
            .starts_with("unknown: with several threads"));
  CHECK(outcome("ADVERTISE_PSLOT_ROLLUP_INFORMATION = false\nSTART = PslotRollupInformation =?= true",
                starts) != "holds");
  CHECK(eviction("STARTD_ARGS = -r 60").starts_with("unknown: STARTD_ARGS"));
  CHECK(eviction("STARTD_ARGS = -f") == "holds");
}

TEST_CASE("nothing is promised of a START whose value the negotiator changes by rearranging it") {
  const auto withStart = [](const std::string& start) {
    return outcome("STARTD_ATTRS = Open Text\nOpen = true\nText = \"True\"\nSTART = " + start,
                   {"can-start", "--job", "RequestCpus == 5 && Want =?= 1"});
  };
  for (const std::string start : {"TARGET.Want == 1 || Text", "(TARGET.Want && Open) =?= true",
                                  "TARGET.RequestCpus * 0.1 * 3 <= 1.5"}) {
    CAPTURE(start);
    CHECK(withStart(start).starts_with("unknown: the negotiator rearranges"));
  }
  CHECK(withStart("(TARGET.Want == 1 && Open) =?= true || !Open") == "holds");
}

}  // namespace
}  // namespace condor_policy::prove
