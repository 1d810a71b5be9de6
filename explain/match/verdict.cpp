#include "explain/match/verdict.h"

#include <algorithm>

#include "engine/negotiator/ads.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::IdleReason;

constexpr std::string_view kDoubt = " That is not certain: it rests on a value that the input does not give.";

std::string_view doubtAbout(const Scene& scene) {
  const auto mayBeTakenAway = [](const negotiator::SlotVerdict& slot) {
    return (slot.matches() || slot.cannotTell) && slot.kind != negotiator::MatchKind::Idle;
  };
  const bool mightEvict =
      !scene.answer.victims.empty() || std::ranges::any_of(scene.verdicts(), mayBeTakenAway);
  return mightEvict ? kDoubt
                    : " It may get another idle slot: that rests on a value that the input does not give.";
}

std::string theJob(const Scene& scene) { return withCapital(scene.jobName(scene.job())); }

// "job 1.0 (alice)", "4 jobs of alice and carol".
std::string theVictims(const Scene& scene) {
  const std::vector<Victim>& victims = scene.answer.victims;
  if (victims.size() == 1) return scene.jobName(victims.front().job, victims.front().user);
  std::vector<std::string> owners;
  for (const Victim& victim : victims) {
    const std::string owner = scene.submitterName(victim.user);
    if (!owner.empty()) addOnce(owners, owner);
  }
  return cat(counted(victims.size(), "job"), owners.empty() ? "" : " of ", listInWords(owners, "and", 3));
}

}  // namespace

std::string reasonForWaiting(const Scene& scene, const negotiator::IdleJob& idle) {
  const std::string busy = "the slots that fit are busy, and ";
  switch (idle.reason) {
    case IdleReason::NoSlots: return "the negotiator sees no slot";
    case IdleReason::JobRequirements: return "its Requirements accept no slot";
    case IdleReason::SlotRequirements: return "every slot that it accepts refuses it";
    case IdleReason::NoRoom: return "no partitionable slot that could hold it has enough free";
    case IdleReason::PreemptionOff: return busy + "preemption is off";
    case IdleReason::Rival:
      return scene.policy().comparesPriorities() ? busy + "their users' priority is no worse"
                                                 : "the slots that fit run jobs of the same submitter";
    case IdleReason::LowerRank: return busy + "their RANK does not let it in";
    case IdleReason::Retirement: return busy + "their jobs have retirement time left";
    case IdleReason::PreemptionRequirements: return busy + "PREEMPTION_REQUIREMENTS protects them";
    case IdleReason::SlotsTaken: return "the slots that fit go to other jobs first";
    case IdleReason::ConcurrencyLimit: return cat("the concurrency limit ", idle.subject, " is full");
    case IdleReason::Share:
      return cat("the share of ", scene.submitterName(idle.subject), " has no room for it");
    case IdleReason::Ceiling:
      return cat(scene.submitterName(idle.subject), " has reached a ceiling on usage");
    case IdleReason::GroupQuota: return cat("the quota of group ", idle.subject, " has no room for it");
    case IdleReason::DepthFirst:
      return "NEGOTIATOR_DEPTH_FIRST leaves it to the schedd, which finds it no room";
    case IdleReason::Constraint: return cat(idle.subject, " hides it from the negotiator");
    case IdleReason::ParallelTooFewSlots: return "the dedicated scheduler sees too few slots for it";
    case IdleReason::ParallelQueued: return cat("it waits behind the parallel job ", idle.subject);
    case IdleReason::ClaimRefused:
      return cat("it is matched, but does not get the slot (", idle.subject, ")");
    case IdleReason::AwaitingRetirement: return cat("it waits for the job on ", scene.slotName(idle.subject));
    case IdleReason::Evicted: return cat("it is evicted from ", scene.slotName(idle.subject));
    case IdleReason::NotArrived: return "the cycle does not reach it";
    case IdleReason::CannotTell: break;
  }
  return cat("that depends on ", idle.subject, ", whose value the input does not give");
}

std::string verdictOnStart(const Scene& scene) {
  const Explanation& answer = scene.answer;
  const std::string where = scene.slotNames(answer.slots);
  std::string text = theJob(scene);
  if (answer.victims.empty()) {
    text += cat(" would start on ", where, ", evicting nobody");
  } else {
    text += cat(" would evict ", theVictims(scene), answer.slots.size() > 1 ? " to take " : " from ", where);
    const negotiator::SlotVerdict* idle = idleAlternative(scene.choice());
    if (idle != nullptr && !negotiator::isParallel(scene.job())) {
      const bool isEmpty = negotiator::integerIn(idle->slot, "NumDynamicSlots").value_or(0) == 0;
      text += cat(", although ", scene.slotName(idle->name), isEmpty ? " is idle" : " has room");
    }
  }
  const bool tieMatters = answer.tie && answer.slots.size() == 1;
  return cat(text, ".", tieMatters ? " It is a tie: another choice would do as well." : "",
             answer.uncertain ? doubtAbout(scene) : "");
}

std::string verdictOnWaiting(const Scene& scene, const negotiator::IdleJob& idle) {
  const Explanation& answer = scene.answer;
  const std::string why = reasonForWaiting(scene, idle);
  if (idle.reason == IdleReason::CannotTell) return cat(theJob(scene), " may or may not start: ", why, ".");
  const std::optional<std::int64_t> nodes = negotiator::integerIn(scene.job(), "MaxHosts");
  if (!negotiator::isParallel(scene.job()) || answer.slots.empty()) {
    return cat(theJob(scene), " would stay idle: ", why, ".", answer.uncertain ? kDoubt : "");
  }
  return cat(theJob(scene), " would stay idle, holding ", answer.slots.size(), " of its ", nodes.value_or(1),
             " nodes", answer.victims.empty() ? "" : " at the cost of " + theVictims(scene),
             ". For the rest, ", why, ".");
}

std::string verdictOnOtherSlot(const Scene& scene, const negotiator::SlotVerdict& slot) {
  const Explanation& answer = scene.answer;
  const std::string name = scene.slotName(slot.name);
  const std::string other = scene.slotName(answer.askedSlot->goesTo);
  if (slot.cannotTell) {
    return cat(theJob(scene), " may or may not take ", name, ": the input does not say whether ",
               describeStop(slot.stop), ".");
  }
  if (!slot.matches()) {
    return cat(theJob(scene), " would not take ", name, ": ", describeStop(slot.stop), ".",
               other.empty() ? "" : cat(" It takes ", other, "."));
  }
  const std::string could = answer.victims.empty() ? cat(" could take ", name)
                                                   : cat(" could evict ", theVictims(scene), " from ", name);
  return cat(theJob(scene), could, ", but ", other.empty() ? "would stay idle" : "takes " + other,
             answer.tie ? ", which ties with it." : ".");
}

}  // namespace condor_policy::explanation
