#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

TEST_CASE("durations") {
  CHECK(parseDuration("90") == 90);
  CHECK(parseDuration("1.5h") == 5400);
  CHECK(parseDuration("1d12h") == 129'600);
  CHECK(parseDuration(" 4 Days ") == 345'600);
  for (const char* text : {"", "d", "4x", "1h30", "-1h", "99999999999999999999w"})
    CHECK(!parseDuration(text));
}

TEST_CASE("a doubt does not quote an expression of the model's own") {
  CHECK(outcome("START = substr(Name, 0, 6) == \"slot1@\"", {"can-start", "--job", "RequestCpus == 1"}) ==
        "unknown: what the policy makes of a dynamic slot's Name could not be modelled");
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

TEST_CASE("bad input") {
  CHECK(eviction("", {"--job", "RequestCpus > 4 && RequestCpus < 2"}) ==
        "error: no job can meet this --job condition");
  CHECK(eviction("", {"--by", "Memory > 4"}) == "error: no job can meet this --by condition");
  CHECK(eviction("", {"--on", "hots"}) == "error: no host is named 'hots'; did you mean 'host'?");
  CHECK(outcome("", {"idle-first", "--within", "1h"}) == "error: idle-first does not take --within");
}

TEST_CASE("nothing holds of a policy that refers to itself") {
  CHECK(eviction("Grace = MaxJobRetirementTime\nSTARTD_ATTRS = Grace\nMaxJobRetirementTime = 86400 + "
                 "Grace\nPREEMPT = true",
                 {"--within", "1h"})
            .starts_with("unknown: MaxJobRetirementTime refers to itself"));
}

}  // namespace
}  // namespace condor_policy::prove
