#include "engine/negotiator/ads.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::ChildFate;

constexpr std::size_t kMostChildren = 10;

std::string describeFate(ChildFate fate, bool happens) {
  const char* evicted = happens ? "evicted" : "could be evicted";
  switch (fate) {
    case ChildFate::EvictedByRank: return cat(evicted, " by RANK");
    case ChildFate::EvictedByPriority: return cat(evicted, " by priority");
    case ChildFate::NotNeeded: return "stays: the job fits without it";
    case ChildFate::Retiring: return "stays: it is retiring";
    case ChildFate::Spent: return "stays: weighed for an earlier match";
    case ChildFate::RankedHigher: return "stays: RANK prefers it";
    case ChildFate::Rival: return "stays: the submitter may not preempt its user";
    case ChildFate::PreemptionRequirements: return "stays: PREEMPTION_REQUIREMENTS is not true";
    case ChildFate::Share: return "stays: the submitter is over its share";
    case ChildFate::NoAd: return "stays: its ad is not among the slots";
    case ChildFate::CannotTell: break;
  }
  return "cannot tell";
}

Table childTable(const Scene& scene, const std::vector<negotiator::ChildVerdict>& children, bool happens) {
  Table table{{"dynamic slot", "user", "Cpus", "Memory", "RANK", "fate"}};
  for (const negotiator::ChildVerdict& child : children) {
    if (table.rows.size() == kMostChildren) break;
    table.rows.push_back({scene.slotName(child.name), scene.submitterName(negotiator::holderOf(child.ad)),
                          negotiator::numberIn(child.ad, "Cpus"), negotiator::numberIn(child.ad, "Memory"),
                          child.currentRank, describeFate(child.fate, happens)});
  }
  table.rowsLeftOut = children.size() - table.rows.size();
  return table;
}

}  // namespace

ReasoningStep mergeStep(Scene& scene, const negotiator::SlotVerdict& verdict) {
  const bool happens = !verdict.victims.empty();
  const std::string slot = scene.slotName(verdict.name);
  const std::string knob =
      cat("ALLOW_PSLOT_PREEMPTION (", scene.negotiatorKnob("ALLOW_PSLOT_PREEMPTION").origin(), ")");
  const classad::Value rank = Pair::of(verdict).evaluate(attributeOf(kSlotSide, "Rank"), scene.context());
  ReasoningStep step{
      Topic::Merge,
      cat(happens ? cat(slot, " has too little free, so ", knob,
                        " evicts dynamic slots, lowest RANK first, until the job fits.")
                  : cat("Evicting what ", knob, " may evict there would not make the job fit."),
          rank.isUnknown() ? "" : cat(" RANK is ", rank.toNumber().value_or(0), " for the new job."))};
  step.table = childTable(scene, verdict.children, happens);

  const auto firstWithFate = [&](ChildFate fate) {
    return firstWith(verdict.children, &negotiator::ChildVerdict::fate, fate);
  };
  if (firstWithFate(ChildFate::EvictedByRank) != nullptr || firstWithFate(ChildFate::RankedHigher) != nullptr)
    step.citations = citeAttribute(scene, kSlotSide, "Rank", Pair::of(verdict));
  if (firstWithFate(ChildFate::Spent) != nullptr) {
    step.remarks.emplace_back(
        "The negotiator uses up a dynamic slot's claim as soon as it weighs evicting it, even "
        "if another slot then wins.");
  }
  const negotiator::ChildVerdict* judged =
      firstWithFate(happens ? ChildFate::EvictedByPriority : ChildFate::PreemptionRequirements);
  // Before 8.7.9 the expression saw the parent's lists, not the dynamic slot.
  if (judged != nullptr && !scene.policy().comparesPriorities()) {
    addAll(step.citations, citeKnob(scene, "PREEMPTION_REQUIREMENTS", {judged->ad, verdict.job}));
    if (const pool::Knob& requirements = scene.negotiatorKnob("PREEMPTION_REQUIREMENTS");
        requirements.isDefault()) {
      step.remarks.push_back(cat("PREEMPTION_REQUIREMENTS is ", valueAndOrigin(requirements), "."));
    } else if (!requirements.isSet()) {
      step.remarks.emplace_back(
          "An empty PREEMPTION_REQUIREMENTS allows no priority preemption of this kind.");
    }
  }
  return step;
}

}  // namespace condor_policy::explanation
