#include "engine/facts/knobs.h"

#include <doctest/doctest.h>

#include <string>

#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

KnobFacts knobOf(std::string_view name, CondorVersion version = {}, const SiteNames& site = {}) {
  const std::optional<KnobFacts> knob = findKnob(name, version, site);
  return knob.value_or(KnobFacts{.name = "(none)", .status = KnobStatus::AddOn});
}

std::string statusOf(std::string_view name, CondorVersion version = {}) {
  const std::optional<KnobFacts> knob = findKnob(name, version);
  return std::string(knob ? nameOf(knob->status) : "unknown");
}

std::string knobNear(std::string_view name, CondorVersion version = {}) {
  return nearestKnob(name, version).value_or(Suggestion{}).name;
}

}  // namespace

TEST_CASE("knobs that HTCondor's own table omits are known") {
  for (const std::string name : {"RANK",
                                 "maxjobretirementtime",
                                 "ALLOW_PSLOT_PREEMPTION",
                                 "NUM_SLOTS",
                                 "PREEMPT_VANILLA",
                                 "IsOwner",
                                 "SlotWeight",
                                 "CONDOR_SSH_KEYGEN",
                                 "GPU_DISCOVERY_EXTRA",
                                 "BOINC_Executable",
                                 "GANGLIAD_DEFAULT_CLUSTER",
                                 "ALLOW_READ_SCHEDD",
                                 "MAX_SCHEDD_AUDIT_LOG",
                                 "SEC_DAEMON_SESSION_DURATION",
                                 "CLOUD_HOOK_PREPARE_JOB",
                                 "SYSTEM_PERIODIC_HOLD_REASON",
                                 "STATUS_DEFAULT_SCHEDD_PRINT_FORMAT_FILE",
                                 "SLOT_TYPE_2_START",
                                 "STARTER_DEBUG",
                                 "HISTORY",
                                 "ADSTASH_SE_HOST",
                                 "CONDOR_HOST",
                                 "LOCAL_CONFIG_FILE"}) {
    CAPTURE(name);
    CHECK(statusOf(name) == "current");
  }
  for (const std::string_view name :
       {"USE_CCB", "SLOT_PARTITIONING", "", ".", "SLOT_TYPE_<n>", "MY_OWN_LOG"}) {
    CHECK(statusOf(name) == "unknown");
  }
}

TEST_CASE("a pattern gives its parts") {
  CHECK(knobOf("slot_type_12_partitionable").name == "SLOT_TYPE_<n>_PARTITIONABLE");
  CHECK(join(knobOf("slot_type_12_partitionable").parts, "|") == "12");
  CHECK(join(knobOf("STARTD_CRON_CACHED_IMAGES_PERIOD").parts, "|") == "CACHED_IMAGES");
  CHECK(join(knobOf("DENY_ADVERTISE_STARTD_COLLECTOR").parts, "|") == "ADVERTISE_STARTD|COLLECTOR");
  CHECK(knobOf("SUBMIT_REQUIREMENT_x_REASON").name == "SUBMIT_REQUIREMENT_<name>_REASON");
  CHECK(knobOf("GROUP_QUOTA_DYNAMIC_a").name == "GROUP_QUOTA_DYNAMIC_<group>");
  CHECK(!knobOf("GROUP_QUOTA_ROUND_ROBIN_RATE").isPattern());
  CHECK(knobOf("matlab_LIMIT").loose);
  CHECK(!knobOf("GROUP_QUOTA_no_LIMIT").loose);
}

TEST_CASE("a dot is a prefix only where it is not part of a name") {
  CHECK(join(knobOf("GROUP_QUOTA_cms.prod").parts, "|") == "cms.prod");
  CHECK(knobOf("NEGOTIATOR.GROUP_QUOTA_cms.prod").prefix == "NEGOTIATOR");
  CHECK(knobOf("SCHEDD.second.MAX_JOBS_RUNNING").prefix == "SCHEDD.second");
  CHECK(join(knobOf("lab.matlab_LIMIT").parts, "|") == "lab.matlab");
  CHECK(join(knobOf("NEGOTIATOR.matlab_LIMIT").parts, "|") == "matlab");
}

TEST_CASE("a site's daemons and attributes stand in patterns") {
  const SiteNames site{.daemons = {"COLLECTOR2"}, .attributes = {"HasLicence"}};
  for (const std::string_view name : {"COLLECTOR2", "collector2_ARGS", "SLOT3_HasLicence"}) {
    CHECK(!findKnob(name, {}));
    CHECK(knobOf(name, {}, site).isRead());
  }
}

TEST_CASE("types and ranges are those that the code applies") {
  CHECK(knobOf("ALLOW_PSLOT_PREEMPTION").type == KnobType::Boolean);
  CHECK(knobOf("ALLOW_PSLOT_PREEMPTION").fallback == "false");
  CHECK(knobOf("DEFRAG_DRAINING_MACHINES_PER_HOUR").type == KnobType::Real);
  CHECK(knobOf("MEMORY").type == KnobType::Integer);
  CHECK(knobOf("GROUP_QUOTA_DYNAMIC_a").maximum == 1.0);
  CHECK(!knobOf("UPDATE_INTERVAL").minimum);
  CHECK(knobOf("SLOT_TYPE_1_PARTITIONABLE").lenient);
  CHECK(knobOf("PREEMPTION_REQUIREMENTS").type == KnobType::Expression);
  CHECK(knobOf("DAEMON_LIST").type == KnobType::List);
  // These take "1Gb", "5m" and "auto".
  CHECK(knobOf("MAX_SCHEDD_LOG").type == KnobType::String);
  CHECK(knobOf("STARTD_CRON_a_PERIOD").type == KnobType::String);
  CHECK(knobOf("ENABLE_IPV6").type == KnobType::Unknown);
}

TEST_CASE("readers") {
  CHECK(join(knobOf("ALLOW_PSLOT_PREEMPTION").readers, " ") == "NEGOTIATOR");
  CHECK(!knobOf("START").mayBeReadBy("NEGOTIATOR"));
  CHECK(knobOf("CLAIM_PARTITIONABLE_LEFTOVERS").mayBeReadBy("schedd"));
  CHECK(knobOf("CLAIM_PARTITIONABLE_LEFTOVERS").mayBeReadBy("startd"));
  CHECK(knobOf("COLLECTOR_HOST").readers.empty());
}

TEST_CASE("a knob's status follows the release") {
  CHECK(statusOf("HOSTALLOW_WRITE", {8, 9, 0}) == "current");
  CHECK(statusOf("HOSTALLOW_WRITE", {8, 9, 1}) == "removed");
  CHECK(knobOf("HOSTDENY_write_COLLECTOR").removedIn == CondorVersion(8, 9, 1));
  CHECK(knobOf("HOSTDENY_write_COLLECTOR").successor == "DENY_write_COLLECTOR");
  CHECK(knobOf("HOSTALLOW_WRITE").successor == "ALLOW_WRITE");
  CHECK(statusOf("ALLOW_OWNER", {9, 0}) == "current");
  CHECK(statusOf("ALLOW_OWNER", {10, 0}) == "removed");
  CHECK(knobOf("ALLOW_OWNER_STARTD").successor == "ALLOW_ADMINISTRATOR_STARTD");
  CHECK(statusOf("LeaseManager.GETADS_INTERVAL") == "removed");
  CHECK(statusOf("HISTORY", {24, 0}) == "current");
  CHECK(statusOf("GSI_DAEMON_NAME", {9, 0, 17}) == "current");
  CHECK(statusOf("GSI_DAEMON_NAME", {10, 0}) == "removed");
  CHECK(statusOf("JOB_ROUTER_ENTRIES", {23, 0}) == "current");
  CHECK(statusOf("JOB_ROUTER_ENTRIES", {24, 0}) == "deprecated");
  CHECK(statusOf("JOB_ROUTER_ENTRIES", {25, 0}) == "removed");
  CHECK(statusOf("CKPT_SERVER_HOST", {9, 0}) == "removed");
  CHECK(statusOf("MAX_QUILL_LOG") == "removed");
  CHECK(statusOf("STARTD_EXPRS", {7, 8}) == "current");
  CHECK(statusOf("STARTD_EXPRS") == "deprecated");
  CHECK(statusOf("NEGOTIATOR_MATCH_EXPRS") == "current");
  CHECK(statusOf("ALLOW_PSLOT_PREEMPTION", {8, 0, 7}) == "not-yet");
  CHECK(statusOf("NEGOTIATOR_DEPTH_FIRST", {8, 4, 12}) == "not-yet");
  CHECK(statusOf("SYSTEM_MAX_RELEASES", {24, 0, 5}) == "not-yet");
  CHECK(statusOf("NEGOTIATOR_DEPTH_FIRST", {99, 0}) == "current");
}

TEST_CASE("a macro that is no longer built in is the site's own") {
  CHECK(statusOf("CPUIdle", {10, 0}) == "current");
  CHECK(statusOf("CPUIdle") == "unknown");
}

TEST_CASE("names that nothing reads, and names of add-ons") {
  for (const std::string_view name : {"DEFRAG_SCHEDULE", "START_VANILLA", "KILL_VM", "SYSTEM_PERIODIC_VACATE",
                                      "SYSTEM_PERIODIC_VACATE_big"}) {
    CHECK(statusOf(name) == "never-read");
  }
  CHECK(knobOf("DEFRAG_SCHEDULE").successor == "DEFRAG_DRAINING_SCHEDULE");
  CHECK(knobOf("CONDORCE_MAX_JOBS").addOn == "HTCondor-CE");
  CHECK(knobOf("GLIDEIN_Site").addOn == "glideinWMS");
}

TEST_CASE("a misspelling gives the whole corrected name") {
  CHECK(knobNear("PREEEMPT_VANILLA") == "PREEMPT_VANILLA");
  CHECK(knobNear("SUBMIT_REQUIREMET_x_REASON") == "SUBMIT_REQUIREMENT_x_REASON");
  CHECK(knobNear("NUM_SLOT_TYPE_1") == "NUM_SLOTS_TYPE_1");
  CHECK(knobNear("MAX_JOB_RETIREMENT_TIME") == "MaxJobRetirementTime");
  CHECK(knobNear("CONODR_HOST") == "CONDOR_HOST");
  CHECK(knobNear("SLOT_TYPE_1_PARTIONABLE") == "SLOT_TYPE_1_PARTITIONABLE");
  CHECK(knobNear("SLOT_TYPE2") == "SLOT_TYPE_2");
  CHECK(knobNear("ALLOW_WRTIE") == "ALLOW_WRITE");
  CHECK(knobNear("SEC_DEFUALT_ENCRYPTION") == "SEC_DEFAULT_ENCRYPTION");
  CHECK(knobNear("GROUP_QOUTA_cms.prod") == "GROUP_QUOTA_cms.prod");
  CHECK(knobNear("STARTD_CRON_gpu_EXECUTEABLE") == "STARTD_CRON_gpu_EXECUTABLE");
  CHECK(knobNear("SCHEDD.MAX_JOB_RUNNING") == "SCHEDD.MAX_JOBS_RUNNING");
}

TEST_CASE("a name that is real, or like no knob of the release, gets no suggestion") {
  for (const std::string name : {"START", "HOSTALLOW_WRITE", "USE_CCB", "BANK", "START_2", "GROUP_QUOTAS",
                                 "MY_LIMITS", "COLLECTOR2_ARGS", "", "___", "é"}) {
    CAPTURE(name);
    CHECK(knobNear(name).empty());
  }
  CHECK(knobNear("NEGOTIATOR_DEPTH_FRIST", {8, 4}).empty());
  CHECK(knobNear(std::string(100000, '_')).empty());
}

TEST_CASE("every listed knob is found, and every successor is read") {
  for (const CondorVersion version : {CondorVersion(7, 6, 6), CondorVersion(9, 0, 17), CondorVersion()}) {
    const std::vector<KnobFacts> all = allKnobs(version);
    CHECK(all.size() > 1200);
    for (const KnobFacts& knob : all) {
      CAPTURE(std::string(knob.name));
      if (knob.isPattern()) continue;
      CHECK(knobOf(knob.name, version).isRead());
      if (!knob.successor.empty()) CHECK(knobOf(knob.successor).isRead());
    }
  }
}

TEST_CASE("subsystems") {
  CHECK(findSubsystem("defrag", {}).value().isDaemon);
  CHECK(!findSubsystem("TOOL", {}).value().isDaemon);
  CHECK(findSubsystem("CKPT_SERVER", {8, 8}));
  CHECK(!findSubsystem("CKPT_SERVER", {}));
  CHECK(allSubsystems({}).size() > 30);
}

}  // namespace condor_policy::facts
