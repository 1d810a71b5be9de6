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

void Scenario::deriveClaim(Placement placement) {
  const SlotKind& kind = *parts_[placement.slot].kind;
  const auto copy = [&](const std::string& name, classad::Expr value) {
    question_.deriveIfDefined(placement.slot, name, {std::move(value), placement.job});
  };
  const auto own = [](std::string_view name) { return classad::Expr::attribute(name, classad::Scope::My); };
  // A copy hides what the config says, even if the job has nothing to copy.
  for (const std::string& name : kind.claimRules.jobAttributes) {
    if (kind.attributes.has(name)) {
      question_.derive(placement.slot, name, {own(name), placement.job, placement.slot});
    } else {
      copy(name, own(name));
    }
  }
  copy("ConcurrencyLimits", own("ConcurrencyLimits"));
  copy("RemoteProject", own("ProjectName"));
  copy("RemoteUser", own("User"));
  copy("RemoteOwner", own("User"));
  if (!kind.attributes.has("AccountingGroup"))
    copy("AccountingGroup", classad::parseBuiltIn(kGroupSubmitter));
}

void Scenario::derivePendingClaim(AdId slot, AdId waiting, AdId matched) {
  for (const char* name : {"PreemptingUser", "PreemptingOwner"}) derive(slot, name, "MY.User", waiting);
  question_.deriveIfDefined(slot, "PreemptingAccountingGroup",
                            {classad::parseBuiltIn(kGroupSubmitter), waiting});
  question_.deriveIfDefined(slot, "PreemptingConcurrencyLimits", term("MY.ConcurrencyLimits", waiting));
  question_.deriveNumber(slot, "PreemptingRank", {term("MY.Rank", matched, waiting)});
}

// A job that states no request has the default one, which is an expression.
void Scenario::letRequestsGrow(AdId start, AdId later) {
  for (const auto& [request, defaults] : surroundings_.growingRequests) {
    const solve::Term now{classad::Expr::attribute(request, classad::Scope::My), later};
    const solve::Term before{now.expr, start};
    std::vector<solve::Condition> ways = {solve::sameValue(now, before)};
    for (const classad::Expr& follows : defaults)
      ways.push_back(
          solve::allOf({solve::tied({now}, {{follows, later}}), solve::tied({before}, {{follows, start}})}));
    require(solve::anyOf(std::move(ways)));
  }
}

Placement Scenario::addStart(const std::string& role, const SlotKind& kind, const Selector& selector) {
  Subject subject = slotSubject("slot", kind, Form::Running, nullptr);
  subject.fixed =
      classad::AdBuilder(subject.fixed).setString("State", "Claimed").setString("Activity", "Idle").build();
  addAbsent(subject, "Draining DrainReason");
  subject.limits.push_back({std::string(kClaimAge), 0, claimWorkLife(kind)});
  addAbsent(subject, kOfRun);
  const std::string moment = "at the start";
  const AdId slot =
      add(std::move(subject), {&kind, parts_.size(), parts_.size(), moment, kind.partitionable}, {});
  subject = jobSubject(role);
  addAbsent(subject, kOfSubmitter);
  const AdId job = add(std::move(subject), {.self = parts_.size(), .moment = moment}, {});
  constrainSlot(slot);
  constrainJob(job, selector);
  derive(slot, "EnteredCurrentState", cat("time() - MY.", kClaimAge), slot);
  deriveClaim({slot, job});
  require(suitsUniverse(slot, job));
  const AdId asking = asConsumed(slot, job);
  require("MY.Requirements", asking, slot);
  require(startd::policyTests().accepts, slot, asking);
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
  for (const char* name : {"JobCurrentStartDate", "ShadowBday"}) {
    derive(job, name, "time()", job);
  }
  derive(job, "ServerTime", "MY.CurrentTime", job);
  // Until the job's input has come, it has the date of any earlier run. The law waits for a policy to read
  // it.
  laws_.emplace_back(
      "JobCurrentStartExecutingDate",
      solve::Term{
          classad::parseBuiltIn("(MY.JobCurrentStartExecutingDate < MY.JobCurrentStartDate) =!= true || "
                                "MY.NumJobStarts > 0 && MY.JobCurrentStartExecutingDate >= MY.JobStartDate"),
          job});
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

  subject = jobSubject(question_.subjects[start.job].name);
  subject.sameAs = start.job;
  subject.atAnotherTime = true;
  std::erase_if(subject.limits, [this](const solve::Limit& limit) {
    return !surroundings_.growingRequests.contains(limit.name);
  });
  addAbsent(subject, kOfSubmitter);
  const AdId job = add(std::move(subject), {.self = start.job, .moment = phase.name}, slot);

  constrainSlot(slot);
  deriveRunTimes(start, {slot, job}, phase);
  deriveClaim({slot, job});
  letRequestsGrow(start.job, job);
  if (phase.preemptedFor && phase.after) derivePendingClaim(slot, *phase.preemptedFor, phase.after->slot);
  if (phase.seenBy != nullptr && phase.seenBy->policy().quotas.groups.hasQuotas()) {
    deriveGroup(slot, "RemoteGroup", job, phase.seenBy->policy().quotas.groups);
  }
  const auto withClock = [this](const classad::Expr& expr, Placement at) {
    return term(expr, at.slot, at.job);
  };
  question_.deriveNumber(slot, "CurrentRank", {withClock(classad::parseBuiltIn("MY.Rank"), start)});

  const startd::PolicyTests& tests = startd::policyTests();
  question_.derive(slot, std::string(startd::kPledgedVacateTime), withClock(tests.machineVacateTime, start));
  question_.derive(slot, "RetirementTimeRemaining", withClock(tests.retirementLeft, {slot, job}));

  if (selector) require(selector.expr, job);
  if (selector.reads("NiceUser") && !selector.reads("MaxJobRetirementTime")) {
    // condor_submit has such a job waive its retirement.
    require("MY.NiceUser =?= true ? MY.MaxJobRetirementTime =?= 0 : MY.MaxJobRetirementTime is undefined",
            job);
  } else if (!selector.reads("MaxJobRetirementTime")) {
    laws_.emplace_back("MaxJobRetirementTime",
                       solve::Term{classad::Expr::binary(classad::Op::GreaterEqual, tests.retirementTime,
                                                         tests.retirementOffer),
                                   slot, job});
  }
  // Time to vacate beyond the machine's offer comes out of the retirement.
  if (!selector.reads("JobMaxVacateTime") && !selector.reads("KillSigTimeout")) {
    const solve::Term isWithinOffer{
        classad::Expr::binary(classad::Op::LessEqual, tests.jobVacateTime, tests.machineVacateTime), slot,
        job};
    for (const char* name : {"JobMaxVacateTime", "KillSigTimeout"}) laws_.emplace_back(name, isWithinOffer);
  }
  return {slot, job};
}

}  // namespace condor_policy::prove
