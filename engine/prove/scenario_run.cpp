// The ads of a job and its slot as the job starts and runs.
#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/prove/scenario.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using solve::Subject;

constexpr std::string_view kOfRun =
    "JobId JobStart JobPid TotalJobRunTime TotalJobSuspendTime RetirementTimeRemaining";
constexpr std::string_view kOfSubmitter =
    "SubmitterUserPrio SubmittorPrio SubmitterUserResourcesInUse SubmitterGroupQuota "
    "SubmitterGroupResourcesInUse";
constexpr auto kLongest = static_cast<double>(kLongestRun);

// A claim takes no new job once it is older than this.
double claimWorkLife(const SlotKind& kind) {
  const auto seconds = classad::evaluateAttribute("CLAIM_WORKLIFE", kind.attributes).toNumber();
  const classad::Expr expr = kind.attributes.find("CLAIM_WORKLIFE");
  const bool isConstant = expr && classad::references(expr).empty();
  return isConstant && seconds >= 0 ? std::min(*seconds, kLongest) : kLongest;
}

void addAbsent(Subject& subject, std::string_view names) {
  for (const std::string_view name : splitAny(names)) subject.absent.emplace_back(name);
}

}  // namespace

void Scenario::deriveClaim(Placement placement, std::string_view when) {
  const SlotKind& kind = *parts_[placement.slot].kind;
  const auto copy = [&](const std::string& name, classad::Expr value) {
    if (kind.attributes.has(name)) return;
    const classad::Expr guarded =
        classad::Expr::conditional(classad::parseBuiltIn(when), std::move(value), classad::Expr::literal({}));
    question_.deriveIfDefined(placement.slot, name, {guarded, placement.job, placement.slot});
  };
  const auto own = [](std::string_view name) { return classad::Expr::attribute(name, classad::Scope::My); };
  for (const std::string& name : kind.jobAttributes) copy(name, own(name));
  copy("ConcurrencyLimits", own("ConcurrencyLimits"));
  copy("RemoteProject", own("ProjectName"));
  copy("RemoteUser", own("User"));
  copy("RemoteOwner", own("User"));
  copy("AccountingGroup", classad::parseBuiltIn(kGroupSubmitter));
}

Placement Scenario::addStart(const std::string& role, const SlotKind& kind, const Selector& selector) {
  Subject subject = slotSubject("slot", kind, Form::Running, nullptr);
  subject.fixed = subject.fixed.with("Activity", classad::Value::string("Idle"));
  subject.limits.push_back({std::string(kClaimAge), 0, claimWorkLife(kind)});
  addAbsent(subject, kOfRun);
  const std::string moment = "at the start";
  const AdId slot =
      add(std::move(subject), {&kind, parts_.size(), parts_.size(), moment, kind.partitionable}, {});
  const AdId job = add(jobSubject(role, &kind), {.self = parts_.size(), .moment = moment}, {});
  constrainSlot(slot);
  constrainJob(job, selector);
  deriveClaim({slot, job}, R"(TARGET.State == "Claimed")");

  require(R"(State == "Unclaimed" || State == "Claimed")", slot);
  require(suitsUniverse(slot, job));
  static const negotiator::SlotTests kTests = negotiator::slotTests({});
  require(kTests.jobAccepts.expr, slot, job);
  require(kTests.slotAccepts.expr, slot, job);
  return {slot, job};
}

void Scenario::deriveRunTimes(Placement start, Placement later, const Phase& phase) {
  const auto [slot, job] = later;
  derive(slot, "JobStart", "time()", slot);
  derive(slot, "EnteredCurrentState", cat("time() - MY.", kClaimAge), start.slot);
  question_.derive(slot, "TotalClaimRunTime",
                   {classad::parseBuiltIn(cat("MY.TotalJobRunTime + TARGET.", kClaimAge)), slot, start.slot});
  const bool activityChanged = phase.wasSuspended || phase.retiring;
  derive(slot, "EnteredCurrentActivity",
         activityChanged ? cat("MY.CurrentTime - MY.", kActivityAge) : "time()", slot);
  for (const char* name : {"JobCurrentStartDate", "JobCurrentStartExecutingDate", "ShadowBday"}) {
    derive(job, name, "time()", job);
  }
  derive(job, "ServerTime", "MY.CurrentTime", job);
  derive(job, "JobStartDate", "MY.JobStartDate ?: time()", start.job);
  derive(job, "EnteredCurrentStatus", phase.wasSuspended ? "MY.EnteredCurrentActivity" : "time()", slot);
  derive(job, "JobStatus", R"(MY.Activity == "Suspended" ? 7 : 2)", slot);

  if (phase.wasSuspended) {
    require(cat(R"(Activity == "Suspended" ? )", kActivityAge, " <= TotalJobSuspendTime : ", kActivityAge,
                R"( <= TotalJobRunTime && Activity == ")", phase.retiring ? "Retiring" : "Busy", '"'),
            slot);
  } else if (phase.retiring) {
    require(cat(kActivityAge, " <= TotalJobRunTime"), slot);
  }
  if (phase.after) {
    require("MY.TotalJobRunTime >= TARGET.TotalJobRunTime && MY.CurrentTime >= TARGET.CurrentTime", slot,
            phase.after->slot);
  }
}

Placement Scenario::addLater(Placement start, const Selector& selector, const Phase& phase,
                             std::optional<std::int64_t> within) {
  const SlotKind& kind = *parts_[start.slot].kind;
  const double longest = static_cast<double>(std::min(within.value_or(kLongestRun), kLongestRun) - 1);

  Subject subject = slotSubject("slot", kind, Form::Running, phase.seenBy);
  subject.sameAs = start.slot;
  subject.atAnotherTime = true;
  // The sizes are those of the start.
  std::erase_if(subject.limits, [](const solve::Limit& limit) { return !limit.name.starts_with("Remote"); });
  subject.limits.push_back({"TotalJobRunTime", 0, longest});
  subject.fixed = subject.fixed.with("State", classad::Value::string("Claimed"));
  if (phase.wasSuspended || phase.retiring) subject.limits.push_back({std::string(kActivityAge), 0, longest});
  if (phase.wasSuspended) {
    subject.limits.push_back({"TotalJobSuspendTime", 0, longest});
  } else {
    subject.fixed =
        subject.fixed.with("Activity", classad::Value::string(phase.retiring ? "Retiring" : "Busy"));
    subject.absent.emplace_back("TotalJobSuspendTime");
  }
  const AdId slot = question_.add(std::move(subject));
  parts_.push_back({&kind, start.slot, start.slot, phase.name, kind.partitionable});
  derive(slot, "CurrentTime", "time() + MY.TotalJobRunTime + (MY.TotalJobSuspendTime ?: 0)", slot);
  if (phase.wasSuspended) require(cat("TotalJobRunTime + TotalJobSuspendTime <= ", longest), slot);

  subject = jobSubject(question_.subjects[start.job].name, &kind);
  subject.sameAs = start.job;
  subject.atAnotherTime = true;
  subject.limits.clear();
  addAbsent(subject, kOfSubmitter);
  const AdId job = add(std::move(subject), {.self = start.job, .moment = phase.name}, slot);

  constrainSlot(slot);
  deriveRunTimes(start, {slot, job}, phase);
  deriveClaim({slot, job}, "true");
  if (phase.seenBy != nullptr && phase.seenBy->policy.quotas.groups.hasQuotas()) {
    deriveGroup(slot, "RemoteGroup", job, phase.seenBy->policy.quotas.groups);
  }
  const auto withClock = [this](const classad::Expr& expr, Placement at) {
    return term(expr, at.slot, at.job);
  };
  question_.deriveNumber(slot, "CurrentRank", {withClock(classad::parseBuiltIn("MY.Rank"), start)});

  const startd::PolicyTests& tests = startd::policyTests();
  question_.derive(slot, "RetirementTimeRemaining", withClock(tests.retirementLeft, {slot, job}));

  if (selector) require(selector.expr, job);
  if (!selector.reads("MaxJobRetirementTime")) {
    require(solve::notTrue(term(
        classad::Expr::binary(classad::Op::Less, tests.retirementTime, tests.retirementOffer), slot, job)));
  }
  // Time to vacate beyond the machine's offer comes out of the retirement.
  if (!selector.reads("JobMaxVacateTime") && !selector.reads("KillSigTimeout")) {
    require(solve::notTrue(
        withClock(classad::Expr::binary(classad::Op::Greater, tests.jobVacateTime, tests.machineVacateTime),
                  {slot, job})));
  }
  return {slot, job};
}

}  // namespace condor_policy::prove
