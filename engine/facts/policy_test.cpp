#include "engine/facts/policy.h"

#include <doctest/doctest.h>

#include "engine/facts/knobs.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

TEST_CASE("every knob that a daemon with a policy reads is accounted for") {
  for (const CondorVersion version : {CondorVersion{8, 8, 17}, CondorVersion{10, 0, 9},
                                      CondorVersion{24, 0, 12}, CondorVersion{25, 7, 2}}) {
    std::vector<std::string> unlisted;
    for (const KnobFacts& knob : allKnobs(version)) {
      bool isRead = false;
      for (const char* daemon : {"STARTD", "STARTER", "SCHEDD", "SHADOW", "NEGOTIATOR", "DEFRAG"})
        isRead = isRead || knob.mayBeReadBy(daemon);
      if (isRead && !findBearings(knob.name)) unlisted.emplace_back(knob.name);
    }
    CHECK(join(unlisted, " ") == "");
  }
}

TEST_CASE("a knob that is not listed may have any effect, and a site's own macro has none") {
  CHECK(!findBearings("STARTD_EVICTS_ON_TUESDAYS"));
  CHECK(bearingsOf("MyOwnMacro", "STARTD", {}).empty());
  CHECK(bearingsOf("STARTD_DEBUG", "STARTD", {}).empty());
  CHECK(bearingsOf("SLOT3_JOB_HOOK_KEYWORD", "STARTD", {}).at(0).effects == (kEndsJobs | kAdmitsJobs));
  CHECK(bearingsOf("SLOT3_JOB_HOOK_KEYWORD", "SCHEDD", {}).empty());
}

TEST_CASE("the forms of a policy expression") {
  const PolicyName name = findPolicyExpression("slot_type_2_preempt_vanilla").value_or(PolicyName());
  REQUIRE(name.expression != nullptr);
  CHECK(name.expression->name == "PREEMPT");
  CHECK(name.slotType == 2);
  CHECK(name.universe == "_VANILLA");
  for (const char* other :
       {"START_VANILLA", "SLOT_TYPE_1", "SLOT_TYPE_1_PREEMPTION_RANK", "CONSUMPTION_POLICY",
        "SYSTEM_PERIODIC_HOLD_NAMES", "SUBMIT_REQUIREMENT_a_IS_WARNING"}) {
    CHECK(!findPolicyExpression(other));
  }
}

TEST_CASE("the size of slots needs a restart, and their policy does not") {
  for (const char* knob : {"NUM_CPUS", "SLOT_TYPE_12", "num_slots_type_1"}) CHECK(needsRestart(knob));
  for (const char* knob : {"START", "SLOT_TYPE_1_START", "SLOT_TYPE_1_START_BACKFILL"})
    CHECK(!needsRestart(knob));
}

}  // namespace
}  // namespace condor_policy::facts
