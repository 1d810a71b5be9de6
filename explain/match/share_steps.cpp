// What the submitter was allowed in the cycle: its share, its group's quota, and concurrency limits.
#include <algorithm>
#include <map>
#include <set>

#include "engine/negotiator/dedicated.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kMostTakers = 5;

ReasoningStep groupStep(Scene& scene, const negotiator::GroupStanding& group,
                        const negotiator::JobTrace& trace) {
  const bool isRoot = group.name == scene.policy().quotas.groups[negotiator::kRootGroup].name;
  ReasoningStep step{
      Topic::Share,
      cat(isRoot ? "Submitters outside any group have" : cat("Group ", group.name, " has"), " a quota of ",
          rounded(group.quota), ", a demand of ", rounded(group.demand), " and ", rounded(group.usage),
          " in use. In this cycle the group ",
          trace.turns.empty() && group.limit <= 0 ? "gets no turn."
                                                  : cat("may hold ", rounded(group.limit), "."))};
  if (group.allocated > group.quota + 0.005) {
    step.remarks.push_back(
        cat("That includes ", rounded(group.allocated - group.quota), " of other groups' surplus."));
  } else if (group.limit < group.allocated && group.allocated < group.limit + 1) {
    step.remarks.emplace_back("A group's limit is cut to a whole number.");
  }
  if (isRoot) return step;
  scene.negotiatorKnob("GROUP_NAMES");
  for (const char* prefix : {"GROUP_QUOTA_", "GROUP_QUOTA_DYNAMIC_"}) {
    if (step.citations.empty()) step.citations = citeSetting(scene.negotiatorKnob(prefix + group.name));
  }
  return step;
}

std::string describePlace(const negotiator::Turn& turn) {
  return cat(turn.floorRound  ? "in the round for floors, "
             : turn.regrouped ? "after regrouping, "
                              : "",
             turn.spin > 1 ? cat("in spin ", turn.spin, ", ") : "",
             turn.submitters == 1 ? "alone" : cat("number ", turn.position, " of ", turn.submitters),
             turn.group && !turn.regrouped ? " in its group" : " in line");
}

ReasoningStep turnStep(Scene& scene, const negotiator::Turn& turn, const std::string& submitter) {
  const std::string who =
      cat(negotiator::isDedicatedScheduler(submitter) ? "The dedicated scheduler"
                                                      : "Submitter " + scene.submitterName(submitter),
          " (priority ", rounded(turn.priority), ", ", describePlace(turn), ")");
  ReasoningStep step{Topic::Share};
  if (scene.policy().accounting.ignorePriorities) {
    step.text = who + " has no share to keep to.";
    step.citations = citeSetting(scene.negotiatorKnob("NEGOTIATOR_IGNORE_USER_PRIORITIES"));
  } else {
    const classad::Expr& weight = scene.policy().accounting.slotWeight;
    const bool countsCores = !weight || weight.isAttribute("Cpus");
    const char* unit = !scene.policy().accounting.useSlotWeights ? "slot"
                       : countsCores                             ? "core"
                                                                 : "weight unit";
    const double share = turn.share * turn.pie;
    step.text = cat(who, " has a share of ", rounded(share), " of the ", rounded(turn.pie), " ", unit,
                    turn.pie == 1 ? "" : "s", ", and uses ", rounded(turn.usage), ".");
    if (turn.limit < share - turn.usage - 0.005)
      step.text += cat(" Only ", rounded(turn.limit), " is left to hand out.");
  }
  if (turn.reachedJob && turn.taken > 0) {
    step.remarks.push_back(cat("Its earlier matches in this turn take ", rounded(turn.taken), "."));
  }
  if (turn.rankOnly)
    step.remarks.emplace_back("Beyond its share a submitter is offered only rank preemptions.");
  if (turn.unclaimedLimit < turn.limit) {
    step.remarks.push_back(
        cat("The group's limit leaves it ", rounded(turn.unclaimedLimit), " of the idle slots."));
  }
  if (turn.ceiling) {
    step.remarks.push_back(cat("Its ceiling is ", rounded(*turn.ceiling),
                               "; it gets no more once not even the lightest slot fits under that."));
  }
  if (turn.orderTie) step.remarks.emplace_back("Another submitter stands equal, so their order is chance.");
  return step;
}

}  // namespace

void addShareSteps(Scene& scene, const simulate::Simulation& cycle) {
  const negotiator::JobTrace& trace = *cycle.trace;
  if (trace.group) scene.add(groupStep(scene, *trace.group, trace));
  if (!scene.answer.turn) return;
  ReasoningStep& step = scene.add(turnStep(scene, *scene.answer.turn, trace.submitter));
  if (trace.turnOfChoice) return;
  const auto others = std::ranges::count(cycle.matches, trace.submitter, &negotiator::Match::submitter);
  step.remarks.push_back(
      cat(others > 0 ? cat("Its other jobs get ", counted(others, "slot"), ", and the") : "The",
          " negotiator does not get as far as this job."));
}

ReasoningStep limitStep(Scene& scene, const negotiator::FullLimit& limit) {
  ReasoningStep step{Topic::Limit, cat("The concurrency limit ", limit.name, " allows ", limit.size,
                                       ". Running jobs and earlier matches hold ", limit.inUse,
                                       ", and this job needs ", limit.wanted, ".")};
  if (const std::optional<std::string> knob = scene.policy().limits.knobFor(limit.name)) {
    step.citations = citeSetting(scene.negotiatorKnob(*knob));
  }
  return step;
}

void addTakers(Scene& scene, const simulate::Simulation& cycle) {
  std::set<std::string_view> taken;
  for (const negotiator::SlotVerdict& verdict : scene.verdicts()) {
    if (verdict.stop == negotiator::Stop::Taken) taken.insert(verdict.name);
  }
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> slots;
  for (const negotiator::Match& made : cycle.matches) {
    if (taken.erase(made.slot) == 0) continue;
    if (!slots.contains(made.submitter)) order.push_back(made.submitter);
    slots[made.submitter].push_back(made.slot);
  }
  if (order.empty()) return;

  Table table{{"submitter", "slots"}};
  for (const std::string& submitter : order) {
    if (table.rows.size() == kMostTakers) break;
    table.rows.push_back({scene.submitterName(submitter), scene.slotNames(slots[submitter])});
  }
  table.rowsLeftOut = order.size() - table.rows.size();
  scene.add({.topic = Topic::Offer, .text = "Other jobs get these slots first:", .table = table});
}

}  // namespace condor_policy::explanation
