#include "engine/startd/claim.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/classad/parser.h"
#include "engine/facts/defaults.h"
#include "engine/pool/host.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::AdBuilder;
using classad::Context;
using classad::Value;

namespace {

constexpr std::array kRoundedRequests = {"RequestCpus", "RequestDisk", "RequestMemory"};
constexpr std::array kJobAttributeLists = {"STARTD_JOB_ATTRS", "STARTD_JOB_EXPRS", "SYSTEM_STARTD_JOB_ATTRS"};
constexpr std::array kCopiedFromJob = {"GlobalJobId", "ConcurrencyLimits", "RemoteGroup",
                                       "RemoteNegotiatingGroup", "RemoteAutoregroup"};
constexpr std::string_view kClaimAttributes =
    "RemoteUser RemoteOwner RemoteProject RemoteScheddName ClientMachine AccountingGroup JobId JobStart "
    "JobPid "
    "StarterPid NumPids PublicClaimId ClaimEndTime TotalJobRunTime TotalClaimRunTime TotalJobSuspendTime "
    "TotalClaimSuspendTime LastPeriodicCheckpoint ImageSize CPUsUsage PreemptingRank PreemptingUser "
    "PreemptingOwner PreemptingAccountingGroup PreemptingConcurrencyLimits";

void addJobAttributes(ClaimRules& rules, std::string_view list) {
  for (const std::string_view name : splitAny(list)) rules.jobAttributes.emplace_back(name);
}

void enterState(AdBuilder& ad, std::string_view state, std::string_view activity, std::int64_t now) {
  ad.setString("State", state).setString("Activity", activity);
  ad.setInteger("EnteredCurrentState", now).setInteger("EnteredCurrentActivity", now);
}

AdBuilder withoutClaim(const Ad& slot, const ClaimRules& rules, std::int64_t now) {
  AdBuilder ad(slot);
  const auto drop = [&](const auto& names) {
    for (const std::string_view name : names) {
      if (slot.has(name)) ad.remove(name);
    }
  };
  drop(splitAny(kClaimAttributes));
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

ClaimRules ClaimRules::builtIn(CondorVersion version) {
  ClaimRules rules;
  for (const char* request : kRoundedRequests) {
    const auto rounding = facts::findDefault(cat("MODIFY_REQUEST_EXPR_", request), version);
    if (rounding) rules.roundings.push_back({request, classad::parseBuiltIn(rounding->value)});
  }
  for (const char* list : kJobAttributeLists) {
    if (const auto names = facts::findDefault(list, version)) addJobAttributes(rules, names->value);
  }
  return rules;
}

ClaimRules ClaimRules::of(const pool::Daemon& startd, int slotType) {
  ClaimRules rules;
  for (const char* request : kRoundedRequests) {
    const pool::Knob& knob = knobForType(startd, slotType, cat("MODIFY_REQUEST_EXPR_", request));
    if (knob.isSet()) rules.roundings.push_back({request, knob.expr()});
  }
  rules.mustRound = startd.knob("MUST_MODIFY_REQUEST_EXPRS").boolean().value_or(false);
  for (const char* list : kJobAttributeLists) addJobAttributes(rules, join(startd.knob(list).list(), " "));
  return rules;
}

Ad claim(const Ad& slot, const Ad& job, const ClaimRules& rules, const Context& context) {
  const Context clock = timed(context, slot);
  const std::int64_t now = clock.now.value_or(0);
  AdBuilder ad = withoutClaim(slot, rules, now);
  const auto copy = [&](const auto& names) {
    for (const std::string_view name : names) {
      if (const classad::Expr value = job.find(name)) ad.set(name, value);
    }
  };
  copy(rules.jobAttributes);
  copy(kCopiedFromJob);
  nameClaimant(ad, slot, job);
  enterState(ad, "Claimed", "Busy", now);
  ad.setInteger("JobStart", now).setInteger("TotalJobRunTime", 0).setInteger("TotalClaimRunTime", 0);
  ad.set("CurrentRank", rankOf(slot, job, clock));
  const Ad busy = ad.build();
  return busy.with("RetirementTimeRemaining", retirementLeft(busy, job, clock));
}

Ad unclaim(const Ad& slot, const ClaimRules& rules, const Context& context) {
  const std::int64_t now = timed(context, slot).now.value_or(0);
  AdBuilder ad = withoutClaim(slot, rules, now);
  enterState(ad, "Unclaimed", "Idle", now);
  return ad.setReal("CurrentRank", 0).setInteger("RetirementTimeRemaining", 0).build();
}

Ad advance(const Ad& slot, const Ad* job, const Context& context) {
  const Context clock = timed(context, slot);
  const std::int64_t now = clock.now.value_or(0);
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
  if (job != nullptr && slot.has("MaxJobRetirementTime")) {
    ad.set("RetirementTimeRemaining", retirementLeft(ad.build(), *job, clock));
  } else if (const auto left = integerIn(slot, "RetirementTimeRemaining")) {
    ad.setInteger("RetirementTimeRemaining", std::max<std::int64_t>(0, *left - elapsed));
  }
  return ad.build();
}

Value rankOf(const Ad& slot, const Ad& job, const Context& context) {
  if (!slot.has("Rank")) return Value::real(0);
  const Value rank = classad::evaluateAttribute("Rank", slot, &job, timed(context, slot));
  return rank.isUnknown() ? rank : Value::real(rank.toNumber().value_or(0));
}

Value retirementLeft(const Ad& slot, const Ad& job, const Context& context) {
  const Context clock = timed(context, slot);
  const auto limitOf = [&clock](const Ad& my, const Ad& target) {
    const classad::Name name = "MaxJobRetirementTime";
    return my.has(name) ? classad::evaluateAttribute(name, my, &target, clock) : Value::undefined();
  };
  const Value offered = limitOf(slot, job);
  const Value wanted = limitOf(job, slot);
  if (offered.isUnknown()) return Value::unknown();
  std::int64_t limit = offered.toInteger().value_or(0);
  if (limit > 0 && wanted.isUnknown()) return Value::unknown();
  limit = std::min(limit, wanted.toInteger().value_or(limit));
  const std::int64_t age = std::max<std::int64_t>(0, integerIn(slot, "TotalJobRunTime").value_or(0));
  return Value::integer(limit > age ? limit - age : 0);
}

}  // namespace condor_policy::startd
