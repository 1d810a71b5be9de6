// What the submitter was allowed in the cycle: its share, its group's quota, and concurrency limits.
#include <algorithm>
#include <map>

#include "engine/match/ads.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kMostTakers = 5;

bool isRootGroup(const Scene& scene, const match::GroupStanding& group) {
  return group.name == scene.policy().quotas.groups[match::kRootGroup].name;
}

Step groupStep(Scene& scene, const match::GroupStanding& group, const match::JobTrace& trace) {
  const bool isRoot = isRootGroup(scene, group);
  Step step{Topic::Share,
            cat(isRoot ? "Submitters outside any group have" : cat("Group ", group.name, " has"),
                " a quota of ", rounded(group.quota), ", a demand of ", rounded(group.demand), " and ",
                rounded(group.usage), " in use. In this cycle the group ",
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

std::string describePlace(const match::Turn& turn) {
  const std::string place = turn.submitters == 1
                                ? "is the only submitter"
                                : cat("is number ", turn.position, " of ", turn.submitters, " in line");
  return cat(place,
             turn.regrouped ? " after regrouping"
             : turn.group   ? " in the group"
                            : "",
             turn.floorRound ? " in the round for floors" : "",
             turn.spin > 1 ? cat(" in spin ", turn.spin) : "");
}

Step turnStep(Scene& scene, const match::Turn& turn, const std::string& submitter) {
  const std::string name = scene.submitterName(submitter);
  Step step{Topic::Share,
            cat("With priority ", rounded(turn.priority), ", ", name, " ", describePlace(turn))};
  if (scene.policy().accounting.ignorePriorities) {
    step.text += ", and shares are ignored.";
    step.citations = citeSetting(scene.negotiatorKnob("NEGOTIATOR_IGNORE_USER_PRIORITIES"));
  } else {
    const classad::Expr& weight = scene.policy().accounting.slotWeight;
    const bool countsCores = !weight || weight.isAttribute("Cpus");
    const char* unit = !scene.policy().accounting.useSlotWeights ? " slots"
                       : countsCores                             ? " cores"
                                                                 : " in slot weight";
    step.text += cat(": a share of ", rounded(turn.share * turn.pie), " of ", rounded(turn.pie), unit,
                     ", with ", rounded(turn.usage), " in use and ", rounded(turn.limit), " to take.");
  }
  if (turn.reachedJob && turn.taken > 0) {
    step.remarks.push_back(cat("Earlier jobs of ", name, " take ", rounded(turn.taken), " in this turn."));
  }
  if (turn.rankOnly)
    step.remarks.emplace_back("Beyond its share a submitter is offered only rank preemptions.");
  if (turn.unclaimedLimit < turn.limit) {
    step.remarks.push_back(
        cat("The group's limit leaves it ", rounded(turn.unclaimedLimit), " of the idle slots."));
  }
  if (turn.ceiling) step.remarks.push_back(cat("Its ceiling is ", rounded(*turn.ceiling), "."));
  if (turn.orderTie) step.remarks.emplace_back("Another submitter stands equal, so their order is chance.");
  return step;
}

}  // namespace

const match::Turn* turnOf(const match::JobTrace& trace) {
  return trace.turns.empty() ? nullptr : &trace.turns[trace.turnOfChoice.value_or(0)];
}

void addShareSteps(Scene& scene, const match::JobTrace& trace, Steps& steps) {
  if (trace.group) steps.push_back(groupStep(scene, *trace.group, trace));
  const match::Turn* turn = turnOf(trace);
  if (turn == nullptr) return;
  steps.push_back(turnStep(scene, *turn, trace.submitter));
  if (!trace.turnOfChoice && scene.choice().winner() != nullptr) {
    steps.back().remarks.emplace_back("The negotiator does not get as far as this job.");
  }
}

Step limitStep(Scene& scene, const match::FullLimit& limit) {
  Step step{Topic::Limit, cat("The concurrency limit ", limit.name, " is ", limit.size, ". Of that ",
                              limit.inUse, " is in use, and the job needs ", limit.wanted, ".")};
  if (const std::optional<std::string> knob = scene.policy().limits.knobFor(limit.name)) {
    step.citations = citeSetting(scene.negotiatorKnob(*knob));
  }
  return step;
}

std::optional<Step> takenStep(const Scene& scene, const match::Simulation& cycle) {
  std::set<std::string_view> taken;
  for (const match::SlotVerdict& verdict : scene.choice().verdicts) {
    if (verdict.stop == match::Stop::Taken) taken.insert(verdict.name);
  }
  std::vector<std::string> order;
  std::map<std::string, std::vector<std::string>> slots;
  for (const match::Match& made : cycle.matches) {
    if (taken.erase(made.slot) == 0) continue;
    if (!slots.contains(made.submitter)) order.push_back(made.submitter);
    slots[made.submitter].push_back(scene.slotName(made.slot));
  }
  if (order.empty()) return std::nullopt;

  Table table{{"submitter", "slots"}};
  for (const std::string& submitter : order) {
    if (table.rows.size() == kMostTakers) break;
    table.rows.push_back({scene.submitterName(submitter), listInWords(slots[submitter], "and", 3)});
  }
  table.rowsLeftOut = order.size() - table.rows.size();
  return Step{.topic = Topic::Offer, .text = "Other jobs get these slots first:", .table = table};
}

}  // namespace condor_policy::explanation
