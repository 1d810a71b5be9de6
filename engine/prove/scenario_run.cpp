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

  // A copy hides what the config says, even if the job has nothing to copy.
  for (const std::string& name : kind.claimRules.jobAttributes) {
    // While a job runs, the startd writes its own, newer figure over the job's.
    if (parts_[placement.slot].stage == Stage::Running && facts::isListedIn(facts::kSampledByStartd, name))
      continue;
    if (kind.attributes.has(name)) {
      question_.derive(placement.slot, name, {ownAttribute(name), placement.job, placement.slot});
    } else {
      copy(name, ownAttribute(name));
    }
  }
  copy("ConcurrencyLimits", ownAttribute("ConcurrencyLimits"));
  copy("RemoteUser", ownAttribute("User"));
  copy("RemoteOwner", ownAttribute("User"));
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

// A job that does not state the attribute has the submit host's expression for it.
void Scenario::followGivenExpressions(AdId start, AdId later) {
  for (const auto& [name, expressions] : surroundings_.givenExpressions) {
    if (std::ranges::any_of(expressions, &classad::Expr::hasUnknown)) continue;
    const solve::Term now{ownAttribute(name), later};
    const solve::Term before{now.expr, start};
    const auto equal = [isAmount = startsWithIgnoreCase(name, "Request")](const solve::Term& a,
                                                                          const solve::Term& b) {
      return isAmount ? solve::tied({a}, {b}) : solve::sameValue(a, b);
    };
    std::vector<solve::Condition> ways = {solve::sameValue(now, before)};
    for (const classad::Expr& expr : expressions) {
      const classad::Expr follows = withOwnClock(expr);
      ways.push_back(solve::allOf({equal(now, {follows, later}), equal(before, {follows, start})}));
    }
    laws_.emplace_back(name, solve::anyOf(std::move(ways)));
  }
}

AdId Scenario::asShadowed(Placement later) {
  if (question_.subjects[later.slot].fixed.has("Activity")) return later.job;
  const AdId shadowed = addCopy(later.job);
  derive(shadowed, "JobStatus", R"(MY.Activity == "Suspended" ? 7 : 2)", later.slot);
  return shadowed;
}

Placement Scenario::addStart(const std::string& role, const SlotKind& kind, const Selector& selector) {
  Subject subject = slotSubject("slot", kind, SlotForm::Running, nullptr);
  classad::AdBuilder idle(subject.fixed);
  idle.setString("State", "Claimed").setString("Activity", "Idle").setInteger("RetirementTimeRemaining", 0);
  subject.fixed = idle.build();
  for (const std::string_view time : {kClaimAge, kClaimIdleTime})
    subject.limits.push_back({std::string(time), 0, claimWorkLife(kind)});
  const std::string moment = "at the start";
  const AdId slot =
      add(std::move(subject),
          {&kind, parts_.size(), parts_.size(), moment, kind.partitionable, Stage::Starting}, {});
  subject = jobSubject(role);
  addAbsent(subject, facts::kAddedToRequests);
  if (!selector.reads("JobStatus"))
    subject.fixed = subject.fixed.with("JobStatus", classad::Value::integer(2));
  const AdId job = add(std::move(subject), {.self = parts_.size(), .moment = moment}, {});
  constrainSlot(slot);
  constrainJob(job, selector);
  derive(slot, "EnteredCurrentState", cat("time() - MY.", kClaimAge), slot);
  laws_.emplace_back("TotalClaimRunTime", modelSays(cat(kClaimIdleTime, " <= ", kClaimAge), slot));
  // A claim keeps the project of its first job.
  laws_.emplace_back("RemoteProject",
                     modelSays(cat(kClaimAge, " > 0 || MY.RemoteProject =?= TARGET.ProjectName"), slot, job));
  deriveClaim({slot, job});
  require(suitsUniverse(slot, job));
  const AdId asking = asConsumed(slot, job);
  // They are not tested again on the dynamic slot.
  if (!kind.mayBeSmallerThanAsked()) require("MY.Requirements", asking, slot);
  require(startd::policyTests().accepts, slot, asking);
  return {slot, job};
}

void Scenario::deriveRunTimes(Placement start, Placement later, const Phase& phase) {
  const auto [slot, job] = later;
  derive(slot, "JobStart", "time()", slot);
  derive(slot, "EnteredCurrentState", cat("time() - MY.", kClaimAge), start.slot);
  question_.derive(
      slot, "TotalClaimRunTime",
      {classad::parseBuiltIn(cat("MY.TotalJobRunTime + TARGET.", kClaimAge, " - TARGET.", kClaimIdleTime)),
       slot, start.slot});
  const bool activityChanged = phase.wasSuspended || phase.retiring;
  derive(slot, "EnteredCurrentActivity",
         activityChanged ? cat("MY.CurrentTime - MY.", kActivityAge) : "time()", slot);
  for (const char* name : {"JobCurrentStartDate", "ShadowBday", "EnteredCurrentStatus"}) {
    derive(job, name, "time()", job);
  }
  // Until the job's input has come, it has the date of any earlier run. The law waits for a policy to read
  // it.
  laws_.emplace_back("JobCurrentStartExecutingDate",
                     modelSays("(MY.JobCurrentStartExecutingDate < MY.JobCurrentStartDate) =!= true || "
                               "MY.NumJobStarts > 0 && MY.JobCurrentStartExecutingDate >= MY.JobStartDate",
                               job));
  derive(job, "JobStartDate", "MY.JobStartDate ?: time()", start.job);
  derive(job, "JobStatus", "2", job);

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

  Subject subject = slotSubject("slot", kind, SlotForm::Running, phase.seenBy);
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
  parts_.push_back({&kind, start.slot, start.slot, phase.name, kind.partitionable, Stage::Running,
                    phase.seenBy != nullptr});
  derive(slot, "CurrentTime", "time() + MY.TotalJobRunTime + (MY.TotalJobSuspendTime ?: 0)", slot);
  if (phase.wasSuspended) require(cat("TotalJobRunTime + TotalJobSuspendTime <= ", longest), slot);

  subject = jobSubject(question_.subjects[start.job].name);
  subject.sameAs = start.job;
  subject.atAnotherTime = true;
  std::erase_if(subject.limits, [this](const solve::Limit& limit) {
    return !surroundings_.givenExpressions.contains(limit.name);
  });
  for (const auto& [name, expressions] : surroundings_.givenExpressions) subject.free.push_back(name);
  addAbsent(subject, facts::kAddedToRequests);
  const AdId job =
      add(std::move(subject), {.self = start.job, .moment = phase.name, .stage = Stage::Running}, slot);

  constrainSlot(slot);
  deriveRunTimes(start, {slot, job}, phase);
  deriveClaim({slot, job});
  question_.deriveIfDefined(slot, "RemoteProject", {classad::parseBuiltIn("MY.RemoteProject"), start.slot});
  followGivenExpressions(start.job, job);
  queued_.push_back(job);
  if (phase.preemptedFor && phase.after) derivePendingClaim(slot, *phase.preemptedFor, phase.after->slot);
  if (phase.seenBy != nullptr && phase.seenBy->policy().quotas.groups.hasQuotas()) {
    deriveGroup(slot, "RemoteGroup", job, phase.seenBy->policy().quotas.groups);
  }

  question_.deriveNumber(slot, "CurrentRank", {term("MY.Rank", start.slot, start.job)});

  const startd::PolicyTests& tests = startd::policyTests();
  question_.derive(slot, std::string(startd::kPledgedVacateTime),
                   term(tests.machineVacateTime, start.slot, start.job));
  question_.derive(slot, "RetirementTimeRemaining", term(tests.retirementLeft, slot, job));

  if (selector) require(selector.expr, selector.reads("JobStatus") ? asShadowed({slot, job}) : job);
  const auto isOpen = [&](std::string_view time) {
    return !selector.reads(time) && !surroundings_.givenTimes.contains(time);
  };
  if (selector.reads("NiceUser") && isOpen("MaxJobRetirementTime")) {
    // condor_submit has such a job waive its retirement.
    require("MY.NiceUser =?= true ? MY.MaxJobRetirementTime =?= 0 : MY.MaxJobRetirementTime is undefined",
            job);
  } else if (isOpen("MaxJobRetirementTime")) {
    laws_.emplace_back("MaxJobRetirementTime",
                       solve::isTrue({classad::Expr::binary(classad::Op::GreaterEqual, tests.retirementTime,
                                                            tests.retirementOffer),
                                      slot, job}));
  }
  // Time to vacate beyond the machine's offer comes out of the retirement.
  if (isOpen("JobMaxVacateTime") && isOpen("KillSigTimeout")) {
    const solve::Term isWithinOffer{
        classad::Expr::binary(classad::Op::LessEqual, tests.jobVacateTime, tests.machineVacateTime), slot,
        job};
    for (const char* name : {"JobMaxVacateTime", "KillSigTimeout"})
      laws_.emplace_back(name, solve::isTrue(isWithinOffer));
  }
  return {slot, job};
}

}  // namespace condor_policy::prove
