#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

void checkMemoryLimit(lint::RuleContext& context, const pool::Host& host) {
  const char* const policyName = "CGROUP_MEMORY_LIMIT_POLICY";
  const char* const customName = "CGROUP_HARD_MEMORY_LIMIT_EXPR";
  if (host.knob(policyName).isDefault() && host.knob(customName).isDefault()) return;
  if (host.statesItsDaemons() && !host.runs(pool::DaemonKind::Startd)) return;
  const pool::Daemon& starter = host.viewAs("STARTER");
  const pool::Knob& policy = starter.knob(policyName);
  const pool::Knob& custom = starter.knob(customName);
  const pool::Knob& base = starter.knob("BASE_CGROUP");
  const bool hasCustom = lint::isKnobRead(customName, host.version());
  if (!policy.isKnown()) return;

  if (hasCustom && custom.isWritten() && custom.isSet() && policy.text() != "custom") {
    context.add({.message = cat(customName, " has no effect: it is read only if ", policyName,
                                " is custom, and that is ", policy.isSet() ? policy.text() : "hard"),
                 .primary = custom.nameSpan(),
                 .fix = lint::Fix::insertLineAfter(custom.statement()->span, cat(policyName, " = custom"),
                                                   cat("set ", policyName, " = custom")),
                 .restsOn = {&policy},
                 .isAboutMissing = !policy.isWritten()});
  }
  if (!policy.isWritten()) return;
  if (hasCustom && policy.text() == "custom" && !custom.isSet()) {
    context.add(
        {.message = cat("jobs' memory is not limited: the policy is custom, and ", customName, " is not set"),
         .primary = policy.valueSpan(),
         .restsOn = {&custom},
         .isAboutMissing = true});
  } else if (policy.text() == "hard" && base.isWritten() && !base.isSet()) {
    context.add({.message = "jobs' memory is not limited: with an empty BASE_CGROUP they run in no cgroup",
                 .primary = policy.valueSpan(),
                 .related = {{base.nameSpan(), "BASE_CGROUP is emptied here"}},
                 .restsOn = {&base}});
  }
}

}  // namespace

extern const lint::Rule kMemoryLimitOff{
    .name = "memory-limit-off",
    .group = &lint::kKnobs,
    .summary = R"(A memory limit for jobs that is written but not in force.)",
    .why = R"(The starter limits a job to its slot's memory if CGROUP_MEMORY_LIMIT_POLICY is `hard`, and to
CGROUP_HARD_MEMORY_LIMIT_EXPR only if it is `custom`. With `custom` and no expression, or
with an empty BASE_CGROUP, there is no limit.)",
    .bad = R"(use ROLE : Execute
CGROUP_HARD_MEMORY_LIMIT_EXPR = 3 * Memory
)",
    .good = R"(use ROLE : Execute
CGROUP_HARD_MEMORY_LIMIT_EXPR = 3 * Memory
CGROUP_MEMORY_LIMIT_POLICY = custom
)",
    .upstream = "condor_starter.V6.1/vanilla_proc.cpp, `StartJob`",
    .checkHost = checkMemoryLimit,
};

}  // namespace condor_policy::rules
