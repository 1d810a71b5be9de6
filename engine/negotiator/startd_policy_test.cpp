#include "engine/negotiator/test_support.h"

namespace condor_policy::negotiator::testing {
namespace {

StartdVerdict pollUnder(const std::string& config, std::string_view slot = "", std::string_view job = "") {
  const pool::Pool pool = TestPool{.startd = config}.pool();
  return pollStartd(readStartdPolicy(pool.daemonOrDefaults(pool::DaemonKind::Startd)),
                    busySlot("s", "alice", slot), jobOf("alice", 1, job));
}

}  // namespace

TEST_CASE("WANT_SUSPEND hides PREEMPT until the job is suspended") {
  CHECK(pollUnder("PREEMPT = True\n").action == StartdAction::Evict);
  const std::string suspending = "PREEMPT = True\nWANT_SUSPEND = True\n";
  CHECK(pollUnder(suspending).action == StartdAction::None);
  CHECK(pollUnder(suspending + "SUSPEND = True\n").action == StartdAction::Suspend);
  CHECK(pollUnder(suspending, R"(Activity = "Suspended")").action == StartdAction::Evict);
  CHECK(pollUnder("PREEMPT = True\nWANT_HOLD = True\n").action == StartdAction::Hold);
}

TEST_CASE("a _VANILLA form replaces the plain one for vanilla jobs, unless it is undefined") {
  CHECK(pollUnder("PREEMPT_VANILLA = True\n").knob == "PREEMPT_VANILLA");
  CHECK(pollUnder("PREEMPT_VANILLA = True\n", "", "JobUniverse = 11").action == StartdAction::None);
  CHECK(pollUnder("PREEMPT = True\nPREEMPT_VANILLA = False\n").action == StartdAction::None);
  CHECK(pollUnder("PREEMPT = True\nPREEMPT_VANILLA = Missing\n").action == StartdAction::Evict);
}

TEST_CASE("vacating is timed to end with retirement") {
  // The job has run for 100 s.
  const auto times = [](const std::string& config, std::string_view job = "") {
    const EvictionTimes result =
        pollUnder("PREEMPT = True\nMachineMaxVacateTime = 60\n" + config, "", job).times;
    return cat(result.signalAfter, ' ', result.killAfter, result.graceful ? "" : " hard");
  };
  CHECK(times("") == "0 60");
  CHECK(times("MAXJOBRETIREMENTTIME = 1000\n") == "840 900");
  CHECK(times("MAXJOBRETIREMENTTIME = 130\n") == "0 60");
  CHECK(times("MAXJOBRETIREMENTTIME = 1000\n", "MaxJobRetirementTime = 0") == "0 60");
  CHECK(times("MAXJOBRETIREMENTTIME = 1000\n", "JobMaxVacateTime = 300") == "600 900");
  CHECK(times("", "JobMaxVacateTime = 300") == "0 60");
  CHECK(times("WANT_VACATE = False\n") == "0 0 hard");
}

}  // namespace condor_policy::negotiator::testing
