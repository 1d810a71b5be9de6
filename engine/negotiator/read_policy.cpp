#include "engine/negotiator/read_policy.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

constexpr double kLargestInteger = std::numeric_limits<std::int32_t>::max();
constexpr double kLargestReal = std::numeric_limits<double>::max();

// Reads a daemon's knobs, and keeps account of those that give no usable value.
class PolicyKnobs {
 public:
  explicit PolicyKnobs(const pool::Daemon& daemon) : daemon_(daemon) {}

  const pool::Knob& operator[](std::string_view name) const { return daemon_.knob(name); }

  bool boolean(std::string_view name, bool fallback) {
    const pool::Knob& knob = (*this)[name];
    if (!knob.isSet()) return fallback;
    const std::optional<bool> value = knob.boolean();
    if (!value) reject(knob, "is neither True nor False");
    return value.value_or(fallback);
  }

  std::optional<double> number(std::string_view name, double least, double most) {
    const pool::Knob& knob = (*this)[name];
    if (!knob.isSet()) return std::nullopt;
    const std::optional<double> value = knob.number();
    if (value && *value >= least && *value <= most) return value;
    reject(knob, most >= kLargestInteger ? cat("is not a number of at least ", least)
                                         : cat("is not a number from ", least, " to ", most));
    return std::nullopt;
  }

  classad::Expr expr(std::string_view name) {
    const pool::Knob& knob = (*this)[name];
    if (const classad::ParseError* error = knob.parseError(); error != nullptr && !error->holeMayBeCause) {
      faults.push_back({cat(name, " does not parse: ", error->message), knob.spanOf(error->range)});
    }
    return knob.expr();
  }

  // For a knob that is read in some other way, and that the cycle depends on.
  const pool::Knob& needed(std::string_view name) {
    if (!(*this)[name].isKnown()) unknown.emplace_back(name);
    return (*this)[name];
  }

  std::vector<std::string> unknown;
  std::vector<Diagnostic> faults;

 private:
  void reject(const pool::Knob& knob, std::string_view problem) {
    unknown.push_back(knob.name());
    if (knob.isKnown()) faults.push_back({cat(knob.name(), ' ', problem), knob.valueSpan()});
  }

  const pool::Daemon& daemon_;
};

void readPreemption(PolicyKnobs& knobs, Policy& policy) {
  policy.considerPreemption = knobs.boolean("NEGOTIATOR_CONSIDER_PREEMPTION", true);
  policy.earlyPreemption =
      policy.version < CondorVersion{8, 0} || knobs.boolean("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", false);
  policy.pslotPreemption =
      policy.version >= CondorVersion{8, 2} && knobs.boolean("ALLOW_PSLOT_PREEMPTION", false);
  policy.preemptionRequirements = knobs.expr("PREEMPTION_REQUIREMENTS");
  if (policy.comparesPriorities())
    policy.pslotPreemptionRequirements = knobs.expr("PREEMPTION_REQUIREMENTS_PSLOT");
  policy.preemptionRank = knobs.expr("PREEMPTION_RANK");
  policy.preemptionRequirementsStable = knobs.boolean("PREEMPTION_REQUIREMENTS_STABLE", true);
  policy.preemptionRankStable = knobs.boolean("PREEMPTION_RANK_STABLE", true);
}

void readConstraints(PolicyKnobs& knobs, Policy& policy) {
  policy.slotConstraint = knobs.expr("NEGOTIATOR_SLOT_CONSTRAINT");
  policy.submitterConstraint = knobs.expr("NEGOTIATOR_SUBMITTER_CONSTRAINT");
  policy.jobConstraint = knobs["NEGOTIATOR_JOB_CONSTRAINT"].expr();
  const pool::Knob& newName = knobs["NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT"];
  const pool::Knob& poolSize = newName.isSet() ? newName : knobs["GROUP_DYNAMIC_MACH_CONSTRAINT"];
  // The negotiator runs on without one that does not parse.
  if (poolSize.isKnown() && poolSize.parseError() == nullptr) policy.poolSizeConstraint = poolSize.expr();
  if (!poolSize.isKnown()) knobs.unknown.push_back(poolSize.name());
}

void readRequests(PolicyKnobs& knobs, Policy& policy) {
  policy.depthFirst = policy.version >= CondorVersion{8, 5} && knobs.boolean("NEGOTIATOR_DEPTH_FIRST", false);
  policy.cacheCandidates = knobs.boolean("NEGOTIATOR_MATCHLIST_CACHING", true);
  policy.requestCounts = knobs.boolean("USE_RESOURCE_REQUEST_COUNTS", true);
  policy.matchWorkingCmSlots = knobs.boolean("MATCH_WORKING_CM_SLOTS", false);
  for (const char* name : {"STARTD_JOB_ATTRS", "STARTD_JOB_EXPRS", "SYSTEM_STARTD_JOB_ATTRS"})
    addAll(policy.startdJobAttributes, knobs[name].list());
  policy.insignificantAttributes = knobs["REMOVE_SIGNIFICANT_ATTRIBUTES"].list();

  constexpr std::string_view kPrefix = "NegotiatorMatchExpr";
  for (const std::string& name : knobs["NEGOTIATOR_MATCH_EXPRS"].list()) {
    if (!knobs[name].isSet()) continue;
    policy.matchExprs.emplace_back(name.starts_with(kPrefix) ? name : cat(kPrefix, name), knobs[name].expr());
  }
}

AccountingPolicy readAccounting(PolicyKnobs& knobs) {
  AccountingPolicy accounting;
  accounting.useSlotWeights = knobs.boolean("NEGOTIATOR_USE_SLOT_WEIGHTS", true);
  accounting.slotWeight =
      knobs["SLOT_WEIGHT"].isSet() ? knobs["SLOT_WEIGHT"].expr() : classad::Expr::attribute("Cpus");
  accounting.forceSlotWeight = knobs.boolean("FORCE_NEGOTIATOR_SLOT_WEIGHT", false);
  accounting.discountSuspended = knobs.boolean("NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES", false);
  accounting.ignorePriorities = knobs.boolean("NEGOTIATOR_IGNORE_USER_PRIORITIES", false);
  accounting.defaultFactor = knobs.needed("DEFAULT_PRIO_FACTOR").number().value_or(accounting.defaultFactor);
  accounting.niceUserFactor =
      knobs.needed("NICE_USER_PRIO_FACTOR").number().value_or(accounting.niceUserFactor);
  accounting.remoteFactor = knobs.needed("REMOTE_PRIO_FACTOR").number().value_or(accounting.remoteFactor);
  accounting.localDomain = knobs["ACCOUNTANT_LOCAL_DOMAIN"].text();
  accounting.halfLife = std::max(1.0, knobs["PRIORITY_HALFLIFE"].number().value_or(accounting.halfLife));
  return accounting;
}

Group readGroup(PolicyKnobs& knobs, const std::string& name, const Group& defaults) {
  Group group{.name = name};
  const std::optional<double> staticQuota = knobs.number("GROUP_QUOTA_" + name, 0, kLargestInteger);
  group.isStatic = staticQuota.has_value();
  group.quota = staticQuota ? *staticQuota : knobs.number("GROUP_QUOTA_DYNAMIC_" + name, 0, 1).value_or(0);
  group.acceptsSurplus = knobs.boolean("GROUP_ACCEPT_SURPLUS_" + name, defaults.acceptsSurplus);
  group.regroups = knobs.boolean("GROUP_AUTOREGROUP_" + name, defaults.regroups);
  group.priorityFactor = knobs.number("GROUP_PRIO_FACTOR_" + name, 0, kLargestReal).value_or(0);
  return group;
}

QuotaPolicy readQuotas(PolicyKnobs& knobs) {
  QuotaPolicy quotas;
  std::vector<std::string> names = knobs.needed("GROUP_NAMES").list();
  if (names.empty()) return quotas;

  const Group defaults{.acceptsSurplus = knobs.boolean("GROUP_ACCEPT_SURPLUS", false),
                       .regroups = knobs.boolean("GROUP_AUTOREGROUP", false)};
  quotas.anyAcceptsSurplus = defaults.acceptsSurplus;
  quotas.anyRegroups = defaults.regroups;
  // This puts each parent before its children.
  std::ranges::stable_sort(names, LessIgnoreCase());
  for (const std::string& name : names) {
    const Group group = readGroup(knobs, name, defaults);
    if (!quotas.groups.add(group)) continue;
    quotas.anyAcceptsSurplus |= group.acceptsSurplus;
    quotas.anyRegroups |= group.regroups;
  }

  quotas.sortExpr = knobs.expr("GROUP_SORT_EXPR");
  // This notes it if it is not known.
  knobs.needed("GROUP_SORT_EXPR");
  quotas.oversubscribe = knobs.boolean("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION", false);
  quotas.strict = knobs.boolean("NEGOTIATOR_STRICT_ENFORCE_QUOTA", true);
  quotas.weightedDemand = knobs.boolean("NEGOTIATOR_USE_WEIGHTED_DEMAND", true);
  quotas.allocationRounds = static_cast<std::int64_t>(
      knobs.number("GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", 1, kLargestInteger).value_or(3));
  quotas.roundRobinRate =
      knobs.number("GROUP_QUOTA_ROUND_ROBIN_RATE", 1, kLargestReal).value_or(kLargestReal);
  return quotas;
}

// Any name may be a limit, so one that is no number is passed over rather than refused.
LimitSizes readLimits(const pool::Daemon& negotiator, PolicyKnobs& knobs) {
  LimitSizes sizes;
  for (const std::string& assigned : negotiator.config().assignedNames()) {
    if (!LimitSizes::isSizeKnob(assigned)) continue;
    std::string name = assigned;
    for (const std::string& prefix : {negotiator.subsystem(), negotiator.localName()}) {
      if (startsWithIgnoreCase(name, prefix + ".")) name.erase(0, prefix.size() + 1);
    }
    if (const std::optional<double> size = knobs.needed(name).number()) sizes.set(name, *size);
  }
  return sizes;
}

}  // namespace

Policy readPolicy(const pool::Daemon& negotiator) {
  PolicyKnobs knobs(negotiator);
  Policy policy{.version = negotiator.version()};
  readPreemption(knobs, policy);
  policy.preJobRank = knobs.expr("NEGOTIATOR_PRE_JOB_RANK");
  policy.postJobRank = knobs.expr("NEGOTIATOR_POST_JOB_RANK");
  readConstraints(knobs, policy);
  readRequests(knobs, policy);
  policy.interval = std::clamp<std::int64_t>(knobs["NEGOTIATOR_INTERVAL"].integer().value_or(policy.interval),
                                             1, std::numeric_limits<std::int32_t>::max());
  policy.accounting = readAccounting(knobs);
  policy.quotas = readQuotas(knobs);
  policy.limits = readLimits(negotiator, knobs);
  policy.unknownKnobs = std::move(knobs.unknown);
  policy.faults = std::move(knobs.faults);
  return policy;
}

Policy readPolicy(const pool::Pool& pool) {
  return readPolicy(pool.daemonOrDefaults(pool::DaemonKind::Negotiator));
}

ScheddPolicy readScheddPolicy(const pool::Daemon& schedd) {
  PolicyKnobs knobs(schedd);
  return {.claimLeftovers = knobs.boolean("CLAIM_PARTITIONABLE_LEFTOVERS", true),
          .dedicatedFifo = knobs.boolean("DEDICATED_SCHEDULER_USE_FIFO", true),
          .useSlotWeight = knobs.boolean("SCHEDD_USE_SLOT_WEIGHT", true),
          .jobWeight = knobs["SCHEDD_SLOT_WEIGHT"].expr(),
          .slotWeight = knobs["SLOT_WEIGHT"].expr(),
          .unknownKnobs = std::move(knobs.unknown)};
}

}  // namespace condor_policy::negotiator
