#include "engine/startd/claim.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/pool/host.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/partition.h"
#include "engine/startd/policy.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::AdBuilder;
using classad::Context;
using classad::Value;

namespace {

constexpr std::array kCopiedFromJob = {"GlobalJobId", "ConcurrencyLimits", "RemoteGroup",
                                       "RemoteNegotiatingGroup", "RemoteAutoregroup"};
constexpr std::string_view kClaimAttributes =
    "RemoteUser RemoteOwner RemoteProject RemoteScheddName ClientMachine AccountingGroup JobId JobStart "
    "JobPid StarterPid NumPids PublicClaimId ClaimEndTime TotalJobRunTime TotalClaimRunTime "
    "TotalJobSuspendTime TotalClaimSuspendTime LastPeriodicCheckpoint ImageSize CPUsUsage PreemptingRank "
    "PreemptingUser PreemptingOwner PreemptingAccountingGroup PreemptingConcurrencyLimits";

void enterState(AdBuilder& ad, std::string_view state, std::string_view activity, std::int64_t now) {
  ad.setString("State", state).setString("Activity", activity);
  ad.setInteger("EnteredCurrentState", now).setInteger("EnteredCurrentActivity", now);
}

AdBuilder withoutClaim(const Ad& slot, const ClaimRules& rules, std::int64_t now) {
  AdBuilder ad(slot);
  const auto drop = [&](const auto& names) {
    for (const classad::Name name : names) {
      if (slot.has(name)) ad.remove(name);
    }
  };
  static const std::vector<std::string_view> kTexts = splitAny(kClaimAttributes);
  static const std::vector<classad::Name> kOfAClaim(kTexts.begin(), kTexts.end());
  drop(kOfAClaim);
  drop(kCopiedFromJob);
  drop(rules.jobAttributes);
  setClock(ad, slot, now);
  return ad;
}

void nameClaimant(AdBuilder& ad, const Ad& slot, const Ad& job) {
  const std::string user = stringIn(job, "User")
                               .value_or(cat(stringIn(job, "Owner").value_or("user"), "@",
                                             stringIn(slot, "UidDomain").value_or("example.org")));
  ad.setString("RemoteUser", user).setString("RemoteOwner", user);
  if (const auto group = stringIn(job, "AccountingGroup"); group && !group->empty()) {
    ad.setString("AccountingGroup", *group + user.substr(std::min(user.find('@'), user.size())));
  }
  if (const auto project = stringIn(job, "ProjectName")) ad.setString("RemoteProject", *project);
  if (const auto id = stringIn(job, "GlobalJobId")) {
    const std::string schedd = id->substr(0, id->find('#'));
    ad.setString("RemoteScheddName", schedd).setString("ClientMachine", schedd.substr(schedd.rfind('@') + 1));
  }
  if (const auto cluster = integerIn(job, "ClusterId")) {
    ad.setString("JobId", cat(*cluster, ".", integerIn(job, "ProcId").value_or(0)));
  }
}

}  // namespace

ClaimRules ClaimRules::of(const pool::Daemon& startd, SlotIdentity slot) {
  ClaimRules rules;
  for (const char* request : {"RequestCpus", "RequestDisk", "RequestMemory"}) {
    const pool::Knob& knob = knobForType(startd, slot.type, cat("MODIFY_REQUEST_EXPR_", request));
    if (knob.isSet()) rules.roundings.push_back({request, knob.expr()});
  }
  rules.mustRound = startd.knob("MUST_MODIFY_REQUEST_EXPRS").boolean().value_or(false);
  for (const char* list : {"STARTD_JOB_ATTRS", "STARTD_JOB_EXPRS", "SYSTEM_STARTD_JOB_ATTRS"})
    addAll(rules.jobAttributes, startd.knob(list).list());
  AdBuilder configured;
  for (const SlotAttribute& one : configuredAttributes(startd, slot)) configured.set(one.name, one.expr);
  rules.configured = configured.build();
  rules.sendsLeftovers = startd.knob("CLAIM_PARTITIONABLE_LEFTOVERS").boolean().value_or(true);
  const auto readInterval = [&startd](std::string_view knob, std::int64_t& seconds) {
    seconds = std::clamp<std::int64_t>(startd.knob(knob).integer().value_or(seconds), 1, INT32_MAX);
  };
  readInterval("POLLING_INTERVAL", rules.pollingInterval);
  readInterval("UPDATE_INTERVAL", rules.updateInterval);
  return rules;
}

Ad withPolicy(const ClaimRules& rules, const Ad& slot) {
  AdBuilder ad(slot);
  for (const std::string_view name : rules.configured.names()) {
    // What was recorded outranks the config.
    if (!slot.has(name)) ad.set(name, rules.configured.find(name));
  }
  return ad.build();
}

Ad asConsumed(const Ad& slot, const Ad& job, const Context& context) {
  if (!slot.has("ConsumptionCpus")) return job;
  AdBuilder consumed(job);
  for (const std::string& resource : divisibleResources(slot)) {
    const std::string request = "Request" + resource;
    const Value amount = classad::evaluateAttribute("Consumption" + resource, slot, &job, context);
    if (!amount.isNumber() || !job.has(request)) continue;
    consumed.set("_cp_orig_" + request, job.find(request)).set(request, amount);
  }
  return consumed.build();
}

Ad claimIdle(const Ad& slot, const Ad& job, const ClaimRules& rules, const Context& context) {
  const std::int64_t now = timeOf(context, slot);
  AdBuilder ad = withoutClaim(slot, rules, now);
  for (const std::string& name : rules.jobAttributes) copyAttribute(job, name, ad);
  for (const char* name : kCopiedFromJob) copyAttribute(job, name, ad);
  nameClaimant(ad, slot, job);
  enterState(ad, "Claimed", "Idle", now);
  return ad.set("CurrentRank", rankOf(slot, job, context)).build();
}

Ad activate(const Ad& claimed, const Ad& job, const Context& context) {
  AdBuilder ad(claimed);
  ad.setString("Activity", "Busy").set("CurrentRank", rankOf(claimed, job, context));
  ad.setInteger("JobStart", timeOf(context, claimed));
  ad.setInteger("TotalJobRunTime", 0).setInteger("TotalClaimRunTime", 0);
  return withRetirementLeft(ad.build(), job, context);
}

Ad claim(const Ad& slot, const Ad& job, const ClaimRules& rules, const Context& context) {
  return activate(claimIdle(slot, job, rules, context), job, context);
}

Ad unclaim(const Ad& slot, const ClaimRules& rules, const Context& context) {
  const std::int64_t now = timeOf(context, slot);
  AdBuilder ad = withoutClaim(slot, rules, now);
  enterState(ad, "Unclaimed", "Idle", now);
  return ad.setReal("CurrentRank", 0).setInteger("RetirementTimeRemaining", 0).build();
}

Ad advance(const Ad& slot, const Ad* job, const Context& context) {
  const std::int64_t now = timeOf(context, slot);
  const std::int64_t elapsed = now - integerIn(slot, "MyCurrentTime").value_or(now);
  AdBuilder ad(slot);
  setClock(ad, slot, now);
  const auto runOn = [&](classad::Name timer) {
    ad.setInteger(timer, std::max<std::int64_t>(0, integerIn(slot, timer).value_or(0) + elapsed));
  };
  for (const char* timer : {"KeyboardIdle", "ConsoleIdle"}) {
    if (integerIn(slot, timer)) runOn(timer);
  }
  const std::string activity = stringIn(slot, "Activity").value_or("");
  if (activity == "Suspended") {
    runOn("TotalJobSuspendTime");
    runOn("TotalClaimSuspendTime");
  }
  if (activity != "Busy" && activity != "Retiring") return ad.build();

  runOn("TotalJobRunTime");
  runOn("TotalClaimRunTime");
  if (job != nullptr && slot.has("MaxJobRetirementTime"))
    return withRetirementLeft(ad.build(), *job, context);
  if (const auto left = integerIn(slot, "RetirementTimeRemaining"))
    ad.setInteger("RetirementTimeRemaining", std::max<std::int64_t>(0, *left - elapsed));
  return ad.build();
}

Value rankOf(const Ad& slot, const Ad& job, const Context& context) {
  if (!slot.has("Rank")) return Value::real(0);
  const Value rank = classad::evaluateAttribute("Rank", slot, &job, timed(context, slot));
  return rank.isUnknown() ? rank : Value::real(rank.toNumber().value_or(0));
}

Value retirementLeft(const Ad& slot, const Ad& job, const Context& context) {
  static constexpr classad::Name kRetirement = "MaxJobRetirementTime";
  static constexpr classad::Name kRunTime = "TotalJobRunTime";
  // Most slots offer none, and this is asked of each at every cycle.
  const classad::Expr offer = slot.find(kRetirement);
  if (!offer || (offer.kind() == classad::Kind::Literal && offer.literal().isFalse()))
    return Value::integer(0);
  // The usual case, without the tree that allows for every other and reads the offer many times over.
  if (!job.has(kRetirement)) {
    const Value offered = classad::evaluate(offer, slot, &job, timed(context, slot));
    const Value age = slot.has(kRunTime) ? valueIn(slot, kRunTime) : Value::integer(0);
    if (offered.type() == classad::Type::Integer && offered.asInteger() >= 0 &&
        offered.asInteger() <= INT32_MAX && age.type() == classad::Type::Integer)
      return Value::integer(
          std::max<std::int64_t>(0, offered.asInteger() - std::max<std::int64_t>(0, age.asInteger())));
  }
  return classad::evaluate(policyTests().retirementLeft, slot, &job, timed(context, slot));
}

Ad withRetirementLeft(const Ad& slot, const Ad& job, const Context& context) {
  const Value left = retirementLeft(slot, job, context);
  return left == valueIn(slot, "RetirementTimeRemaining") ? slot : slot.with("RetirementTimeRemaining", left);
}

}  // namespace condor_policy::startd
