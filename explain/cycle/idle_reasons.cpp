#include "explain/cycle/idle_reasons.h"

#include "engine/source/text.h"

namespace condor_policy::cycle {
namespace {

std::string describeFullLimit(const std::string& limit, const negotiator::LimitSizes& sizes) {
  const std::optional<std::string> knob = sizes.knobFor(limit);
  return cat("the concurrency limit '", limit, "' has no room",
             knob ? cat(" (", toUpper(*knob), " is ", sizes.sizeOf(limit), ")") : "");
}

std::string describeFullGroup(const std::string& name, const std::vector<negotiator::GroupStanding>& groups) {
  const negotiator::GroupStanding* group = firstWith(groups, &negotiator::GroupStanding::name, name);
  const bool isRoot = groups.empty() || group == &groups.front();
  std::string clause =
      cat(isRoot ? "the quota left for jobs in no group" : "the quota of group " + name, " has no room");
  if (group == nullptr) return clause;
  return cat(clause, " (", group->usage, " in use, limit ", group->limit, ")");
}

}  // namespace

std::string describeIdleReason(const negotiator::IdleJob& idle, const simulate::Simulation& simulation) {
  using enum negotiator::IdleReason;
  const std::string& subject = idle.subject;
  const std::string claimed = "the slots that match are claimed, and ";
  switch (idle.reason) {
    case NoSlots: return "the negotiator has no slot to offer";
    case JobRequirements: return "no slot meets the job's Requirements";
    case SlotRequirements: return "the slots that the job accepts refuse it, by START or for its size";
    case NoRoom: return "the job would fit an empty partitionable slot, but none has enough free";
    case PreemptionOff: return claimed + "NEGOTIATOR_CONSIDER_PREEMPTION is False";
    case Rival:
      return claimed + (simulation.policy.comparesPriorities()
                            ? "their users have no worse a priority"
                            : "a submitter cannot preempt itself by priority");
    case LowerRank: return claimed + "their RANK is lower for the job than for their own, or undefined";
    case Retirement: return claimed + "their jobs have retirement time left";
    case PreemptionRequirements: return claimed + "PREEMPTION_REQUIREMENTS is not true";
    case SlotsTaken:
      // A parallel job may have taken them itself.
      return subject.empty() ? "the slots that match went to other jobs in this cycle"
                             : cat("the job has ", subject, ", and no slot that matches is left");
    case ConcurrencyLimit: return describeFullLimit(subject, simulation.policy.limits);
    case Share: return "the submitter's share of the pool has no room";
    case Ceiling: return "the submitter has reached its ceiling";
    case GroupQuota: return describeFullGroup(subject, simulation.groups);
    case DepthFirst:
      return "NEGOTIATOR_DEPTH_FIRST left the job to a slot's leftovers, and the schedd did not start it "
             "there";
    case Constraint: return subject + " keeps the job from the negotiator";
    case ParallelTooFewSlots:
      return "the dedicated scheduler sees too few slots to complete the job, so it asks for none";
    case ParallelQueued: return cat("the dedicated scheduler serves parallel job ", subject, " first");
    case ClaimRefused: return "matched, but the claim failed: " + subject;
    case AwaitingRetirement: return "matched, and waiting for the slot's job to retire";
    case Evicted: return "evicted in the last cycle, and back in the queue";
    case NotArrived: return "not yet submitted when the simulation ended";
    case CannotTell: break;
  }
  return cat("cannot tell: ", subject, " depends on a value that the input does not give");
}

}  // namespace condor_policy::cycle
