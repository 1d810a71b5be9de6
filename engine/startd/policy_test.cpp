// The startd's state machine, as its specification.
#include "engine/startd/policy.h"

#include <doctest/doctest.h>

#include "engine/classad/parser.h"
#include "engine/pool/pool.h"
#include "engine/schedd/jobs.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/slot.h"
#include "engine/startd/slots.h"

namespace condor_policy::startd {
namespace {

// A plain job with these attributes besides, offered to the first slot that a config makes.
class JobOnSlot {
 public:
  explicit JobOnSlot(const std::string& config, std::string_view job = "")
      : pool_(pool::Pool::fromTexts(
            {{"node", "use ROLE : Execute\nMachineMaxVacateTime = 60\n" + config + '\n'}})),
        slot_(classad::Ad()) {
    const pool::Daemon& startd = pool_.daemonOrDefaults(pool::DaemonKind::Startd);
    slot_ = Slot(makeSlots(startd, planSlots(startd), {"node"}).front());
    rules_ = ClaimRules::of(startd, SlotIdentity::of(slot_.ad()));
    const classad::Ad ad =
        classad::AdBuilder(schedd::plainJob({})).setAll(classad::Ad::fromText(job)).build();
    if (!slot_.ad().has("PartitionableSlot")) {
      refusal_ = slot_.start(ad, rules_, clock()).value_or("");
    } else if (Result<Slot> child = slot_.carve(ad, rules_, clock())) {
      slot_ = *child;
    } else {
      refusal_ = child.error().message;
    }
  }

  const std::string& refusal() const { return refusal_; }
  Slot& slot() { return slot_; }
  classad::Context clock() const { return {.now = kDefaultNow + age_}; }

  // Each activity that it enters in that many seconds, and when: "Retiring 0, Vacating 40".
  std::string runFor(std::int64_t seconds) {
    std::vector<std::string> story;
    for (const std::int64_t end = age_ + seconds; age_ <= end; age_ += 10) {
      slot_.advance(clock());
      for (int turn = 0; turn < 4 && slot_.poll(rules_, clock()) != Transition::None; ++turn)
        story.push_back(cat(stringIn(slot_.ad(), "Activity").value_or(""), ' ', age_));
    }
    return join(story, ", ") + (slot_.putsJobOnHold() ? ", held" : "");
  }

  std::string times() const {
    const EvictionTimes result = slot_.evictionTimes(rules_, clock());
    return cat(result.signalAfter, ' ', result.killAfter, result.graceful ? "" : " hard");
  }

 private:
  pool::Pool pool_;
  ClaimRules rules_;
  Slot slot_;
  std::string refusal_;
  std::int64_t age_ = 0;
};

std::string storyOf(const std::string& config, std::string_view job = "") {
  return JobOnSlot(config, job).runFor(300);
}

const std::string kEvictedAtOnce = "Retiring 0, Vacating 0, Killing 60";

TEST_CASE("START is tested again on the new dynamic slot, and on the claimed one") {
  CHECK(JobOnSlot("START = Cpus >= 4", "RequestCpus = 4").refusal() == "");
  for (const char* start : {"Cpus >= 4", "PartitionableSlot =?= true", R"(State != "Owner")"})
    CHECK(JobOnSlot(cat("START = ", start)).refusal().find("on the dynamic slot") != std::string::npos);
  for (const char* start : {R"(State == "Unclaimed")", "RemoteUser is undefined"}) {
    CHECK(JobOnSlot(cat("use FEATURE : StaticSlots\nSTART = ", start))
              .refusal()
              .find("once the slot is claimed") != std::string::npos);
  }
}

TEST_CASE("a job retires, vacates and is killed") {
  CHECK(storyOf("") == "");
  CHECK(storyOf("PREEMPT = True") == kEvictedAtOnce);
  CHECK(storyOf("PREEMPT = True\nWANT_HOLD = True") == kEvictedAtOnce + ", held");
  CHECK(storyOf("WANT_HOLD = True") == "");
  CHECK(storyOf("PREEMPT = True\nWANT_VACATE = False") == "Retiring 0, Killing 0");
  CHECK(storyOf("PREEMPT = True\nKILL = time() - EnteredCurrentActivity >= 20") ==
        "Retiring 0, Vacating 0, Killing 20");
  CHECK(storyOf("PREEMPT = TotalJobRunTime == 10\nMaxJobRetirementTime = 200") ==
        "Retiring 10, Vacating 140, Killing 200");
}

TEST_CASE("WANT_SUSPEND hides PREEMPT until the job is suspended, and a suspended job does not age") {
  const std::string suspending = "WANT_SUSPEND = True\nPREEMPT = True\n";
  CHECK(storyOf(suspending) == "");
  CHECK(storyOf(suspending + "SUSPEND = TotalJobRunTime == 50") ==
        "Suspended 50, Retiring 50, Vacating 50, Killing 110");
  CHECK(storyOf("WANT_SUSPEND = True\nSUSPEND = TotalJobSuspendTime is undefined\n"
                "CONTINUE = TotalJobSuspendTime >= 100\nPREEMPT = TotalJobRunTime > 0") ==
        "Suspended 0, Busy 100");
}

TEST_CASE("a form replaces the plain knob for its universe or slot type, unless it is undefined") {
  CHECK(storyOf("PREEMPT_VANILLA = True") == kEvictedAtOnce);
  CHECK(storyOf("PREEMPT_VANILLA = True", "JobUniverse = 11") == "");
  CHECK(storyOf("PREEMPT = True\nPREEMPT_VANILLA = False") == "");
  CHECK(storyOf("PREEMPT = True\nPREEMPT_VANILLA = Missing") == kEvictedAtOnce);
  CHECK(storyOf("SLOT_TYPE_1 = 100%\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1_PREEMPT = True") == kEvictedAtOnce);
  // The startd looks for this one in the slot's ad, but does not put it there itself.
  CHECK(storyOf("PREEMPT_VM = True", "JobUniverse = 13") == "");
  CHECK(storyOf("PREEMPT_VM = True\nSTARTD_ATTRS = PREEMPT_VM", "JobUniverse = 13") == kEvictedAtOnce);
}

TEST_CASE("vacating is timed to end with retirement") {
  CHECK(JobOnSlot("").times() == "0 60");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 1000").times() == "940 1000");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 30").times() == "0 60");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 1000", "MaxJobRetirementTime = 0").times() == "0 60");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 1000", "JobMaxVacateTime = 300").times() == "700 1000");
  CHECK(JobOnSlot("", "JobMaxVacateTime = 300").times() == "0 60");
  CHECK(JobOnSlot("WANT_VACATE = False").times() == "0 0 hard");
  // The time to vacate is settled as the job starts.
  CHECK(JobOnSlot("MachineMaxVacateTime = Activity == \"Idle\" ? 500 : 5").times() == "0 500");
}

TEST_CASE("a retirement time is cut to 32 bits") {
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 2147483647").times() == "2147483587 2147483647");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 100 * 365 * 24 * 3600").times() == "0 60");
  CHECK(JobOnSlot("MAXJOBRETIREMENTTIME = 4294967296 + 1000").times() == "940 1000");
}

TEST_CASE("a claim that waits, and draining, start the retirement") {
  JobOnSlot claimed("MaxJobRetirementTime = PreemptingUser =?= \"boss@x\" ? 100 : 9000");
  claimed.slot().retireFor(schedd::plainJob({}), "boss@x", claimed.clock());
  CHECK(claimed.runFor(300) == "Vacating 40, Killing 100");

  JobOnSlot drained("MaxJobRetirementTime = 100");
  drained.slot().drain();
  CHECK(drained.runFor(300) == "Retiring 0, Vacating 40, Killing 100");
}

}  // namespace
}  // namespace condor_policy::startd
