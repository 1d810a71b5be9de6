// The knobs that are evaluated against ads. Each row is from the code that reads the knob.
#include <array>

#include "engine/facts/policy.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

using enum AdRole;
using enum ResultUse;
using enum PolicyExpression::Keeping;

constexpr std::string_view kPeriodic = "SCHEDD SHADOW";
// For whenEmpty: the daemon then follows a rule of its own, for which no expression stands.
constexpr std::string_view kBuiltInRule;
constexpr std::string_view kClaimed = R"(MY.State == "Claimed")";

constexpr PolicyExpression onlyIf(std::string_view condition, PolicyExpression row) {
  row.askedOnlyIf = condition;
  return row;
}

// The first that matches holds.
constexpr auto kPolicyExpressions = std::to_array<PolicyExpression>({
    {"START", "STARTD", Slot, Job, Truth, "true", Published, "Start"},
    {"RANK", "STARTD", Slot, Job, Rank, "0.0", Published, "Rank"},
    {"MaxJobRetirementTime", "STARTD", BusySlot, Job, Seconds32, "0", Published},
    {"MachineMaxVacateTime", "STARTD", Slot, Job, Value, "undefined", Published},
    {"CPU_BUSY", "STARTD", Slot, Job, Truth, "false", Published, "CpuBusy"},
    {"Unhibernate", "STARTD", Slot, None, Truth, "MY.MachineLastMatchTime =!= undefined", Published},
    {"WithinResourceLimits", "STARTD", Slot, Job, Truth, kBuiltInRule, Published},
    {"IS_OWNER", "STARTD", Slot, Job, Decision, "(START =?= false)", Private, "IsOwner"},
    onlyIf(kClaimed, {"SUSPEND", "STARTD", BusySlot, Job, Truth, "false", Private, {}, true}),
    onlyIf(R"(MY.Activity == "Suspended")",
           {"CONTINUE", "STARTD", BusySlot, Job, Truth, "true", Private, {}, true}),
    onlyIf(kClaimed, {"PREEMPT", "STARTD", BusySlot, Job, Truth, "false", Private, {}, true}),
    onlyIf(R"(MY.Activity == "Vacating")",
           {"KILL", "STARTD", BusySlot, Job, Truth, "false", Private, {}, true}),
    onlyIf(kClaimed, {"WANT_SUSPEND", "STARTD", BusySlot, Job, Truth, "false", Private, {}, true}),
    {"WANT_VACATE", "STARTD", BusySlot, Job, Decision, "true", Private, {}, true},
    {"WANT_HOLD", "STARTD", BusySlot, Job, Truth, "false", Private},
    {"WANT_HOLD_REASON", "STARTD", BusySlot, Job, Value, "undefined", Private},
    {"WANT_HOLD_SUBCODE", "STARTD", BusySlot, Job, Value, "undefined", Private},
    {"CLAIM_WORKLIFE", "STARTD", Slot, None, Value, "undefined", Private},
    {"PERIODIC_CHECKPOINT", "STARTD", BusySlot, Job, Truth, "undefined", Private},
    {"RunBenchmarks", "STARTD", Slot, None, Truth, "undefined", Private},
    {"START_BACKFILL", "STARTD", Slot, None, Truth, "undefined", Private},
    {"EVICT_BACKFILL", "STARTD", Slot, None, Truth, "undefined", Private},
    {"FetchWorkDelay", "STARTD", Slot, Job, Value, "undefined", Private},
    {"HIBERNATE", "STARTD", Slot, Job, Value, "undefined", Private},
    {"SLOT_WEIGHT", "STARTD NEGOTIATOR SCHEDD", Slot, None, Value, "Cpus", Published, "SlotWeight"},
    {"DEFAULT_DRAINING_START_EXPR", "STARTD", Slot, Job, Truth, kBuiltInRule},
    {"CONSUMPTION_*", "STARTD", Slot, Job, Value},
    {"MODIFY_REQUEST_EXPR_*", "STARTD", Job, Slot, Amount},
    {"MUST_MODIFY_REQUEST_EXPRS", "STARTD", Job, Slot, Decision, "false"},

    {"PREEMPTION_REQUIREMENTS", "NEGOTIATOR", Slot, Job, BooleanTrue, "true"},
    {"PREEMPTION_REQUIREMENTS_PSLOT", "NEGOTIATOR", Slot, Job, Value},
    {"PREEMPTION_RANK", "NEGOTIATOR", Slot, Job, SortKey},
    {"NEGOTIATOR_PRE_JOB_RANK", "NEGOTIATOR", Slot, Job, SortKey},
    {"NEGOTIATOR_POST_JOB_RANK", "NEGOTIATOR", Slot, Job, SortKey},
    {"NEGOTIATOR_SLOT_CONSTRAINT", "NEGOTIATOR", Slot, None, Truth, "true"},
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", "NEGOTIATOR", Slot, None, Truth, "true"},
    {"GROUP_DYNAMIC_MACH_CONSTRAINT", "NEGOTIATOR", Slot, None, Truth, "true"},
    {"NEGOTIATOR_JOB_CONSTRAINT", "NEGOTIATOR", Job, None, Truth, "true"},
    {"NEGOTIATOR_SUBMITTER_CONSTRAINT", "NEGOTIATOR", Submitter, None, Truth, "true"},
    {"GROUP_SORT_EXPR", "NEGOTIATOR", Group, None, Value},

    {"SYSTEM_PERIODIC_*_REASON", kPeriodic, Job, None, Value},
    {"SYSTEM_PERIODIC_*_SUBCODE", kPeriodic, Job, None, Value},
    onlyIf("MY.JobStatus != 5", {"SYSTEM_PERIODIC_HOLD*", kPeriodic, Job, None, WholeNumber}),
    onlyIf("MY.JobStatus == 5", {"SYSTEM_PERIODIC_RELEASE*", kPeriodic, Job, None, WholeNumber}),
    onlyIf("MY.JobStatus != 3", {"SYSTEM_PERIODIC_REMOVE*", kPeriodic, Job, None, WholeNumber}),
    {"SYSTEM_ON_VACATE_COOL_DOWN", "SCHEDD", Job, None, Value},
    {"SUBMIT_REQUIREMENT_*_REASON", "SCHEDD", Schedd, Job, Value},
    {"SUBMIT_REQUIREMENT_*", "SCHEDD", Schedd, Job, Decision, "true"},
    {"START_LOCAL_UNIVERSE", "SCHEDD", Schedd, Job, Value},
    {"START_SCHEDULER_UNIVERSE", "SCHEDD", Schedd, Job, Value},
    // Its names are SLOT, JOB and OWNER.
    {"START_VANILLA_UNIVERSE", "SCHEDD", None, None, Value, "true"},
    {"CURB_MATCHMAKING", "SCHEDD", Schedd, None, Truth},
    {"SCHEDD_SLOT_WEIGHT", "SCHEDD", Job, None, Value},
    {"SCHEDD_PREEMPTION_REQUIREMENTS", "SCHEDD", Slot, Job, Value},
    {"SCHEDD_PREEMPTION_RANK", "SCHEDD", Slot, Job, Value},
    {"JOB_DEFAULT_REQUEST*", "SCHEDD", Job, Slot, Value},
    {"APPEND_REQ*", "SCHEDD", Job, Slot, Truth, "true"},
    {"APPEND_RANK*", "SCHEDD", Job, Slot, Value, "0.0"},
    {"DEFAULT_RANK*", "SCHEDD", Job, Slot, Value, "0.0"},

    onlyIf("MY.PartitionableSlot && MY.Offline =!= true && MY.Draining =!= true",
           {"DEFRAG_REQUIREMENTS", "DEFRAG", Slot, None, Truth, "true"}),
    {"DEFRAG_CANCEL_REQUIREMENTS", "DEFRAG", Slot, None, Truth},
    // Text is appended to it with no parentheses, so that its shape matters too.
    {"DEFRAG_WHOLE_MACHINE_EXPR", "DEFRAG", Slot, None, Truth},
    // Its own ad holds nothing else.
    {"DEFRAG_RANK", "DEFRAG", None, Slot, Value},
    {"DEFRAG_DRAINING_START_EXPR", "DEFRAG", Slot, Job, Value},

    {"DAEMON_SHUTDOWN", "MASTER STARTD SCHEDD NEGOTIATOR DEFRAG", Daemon, None, Truth},
    {"DAEMON_SHUTDOWN_FAST", "MASTER STARTD SCHEDD NEGOTIATOR DEFRAG", Daemon, None, Truth},
});

// These match a pattern above, and are a list or a switch.
constexpr std::string_view kNotExpressions =
    "SYSTEM_PERIODIC_*_NAMES SUBMIT_REQUIREMENT_NAMES SUBMIT_REQUIREMENT_*_IS_WARNING CONSUMPTION_POLICY";

const PolicyExpression* findRowOf(std::string_view knob) {
  if (isListedIn(kNotExpressions, knob)) return nullptr;
  return firstThat(kPolicyExpressions, [knob](const PolicyExpression& row) {
    return isListedIn(row.name, knob) || (!row.attribute.empty() && equalsIgnoreCase(row.attribute, knob));
  });
}

}  // namespace

bool PolicyExpression::isReadBy(std::string_view subsystem) const { return isListedIn(readers, subsystem); }

std::span<const PolicyExpression> allPolicyExpressions() { return kPolicyExpressions; }

std::optional<PolicyName> findPolicyExpression(std::string_view knob) {
  constexpr std::string_view kTypePrefix = "SLOT_TYPE_";
  PolicyName name;
  if (startsWithIgnoreCase(knob, kTypePrefix)) {
    knob.remove_prefix(kTypePrefix.size());
    const std::size_t end = knob.find('_');
    const std::optional<std::int64_t> type = parseInteger(knob.substr(0, end));
    if (end == std::string_view::npos || !type || *type < 0 || *type > INT32_MAX) return std::nullopt;
    name.slotType = static_cast<int>(*type);
    knob.remove_prefix(end + 1);
  }
  for (const std::string_view universe : {"_VANILLA", "_VM"}) {
    if (!endsWithIgnoreCase(knob, universe)) continue;
    const PolicyExpression* plain = findRowOf(knob.substr(0, knob.size() - universe.size()));
    if (plain != nullptr && plain->hasUniverseForms) return PolicyName{plain, name.slotType, universe};
  }
  name.expression = findRowOf(knob);
  if (name.expression == nullptr || (name.slotType && !name.expression->isReadBy("STARTD")))
    return std::nullopt;
  return name;
}

}  // namespace condor_policy::facts
