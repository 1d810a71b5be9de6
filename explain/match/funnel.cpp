#include "explain/match/funnel.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/match/ads.h"
#include "explain/match/citations.h"

namespace condor_policy::explanation {
namespace {

using match::Stop;

constexpr std::size_t kNearestSlots = 12;
constexpr std::size_t kMostClauses = 12;
constexpr std::size_t kWidestClause = 64;

// How far apart two amounts are, from 0 to 1.
double gapBetween(std::optional<double> a, std::optional<double> b) {
  if (!a || !b || *a == *b || !std::isfinite(*a - *b)) return 1;
  return std::abs(*a - *b) / (std::abs(*a) + std::abs(*b));
}

// For a clause that refuses the slot.
double gapIn(const classad::Expr& clause, const match::SlotVerdict& verdict,
             const classad::Context& context) {
  if (!classad::isComparison(clause.op())) return 1;
  const classad::Value left = classad::evaluate(clause.child(0), verdict.job, &verdict.slot, context);
  const classad::Value right = classad::evaluate(clause.child(1), verdict.job, &verdict.slot, context);
  if (left.type() != classad::Type::String || right.type() != classad::Type::String) {
    return gapBetween(left.toNumber(), right.toNumber());
  }
  constexpr std::size_t kFarApart = 8;
  return static_cast<double>(editDistance(left.asString(), right.asString(), kFarApart)) / (kFarApart + 1);
}

struct Distance {
  // A slot with a job on it is seldom had by asking for less.
  bool claimed = false;
  std::size_t faults = 0;
  double gap = 0;
  const match::SlotVerdict* verdict = nullptr;

  bool operator<(const Distance& other) const {
    return std::tie(claimed, faults, gap, verdict) <
           std::tie(other.claimed, other.faults, other.gap, other.verdict);
  }
};

Distance measure(const match::SlotVerdict& verdict, ClauseSurvey& survey, const classad::Context& context) {
  Distance distance{.claimed = match::claimantOf(verdict.slot).has_value(), .verdict = &verdict};
  ClauseSurvey::Clause* refusing = nullptr;
  for (ClauseSurvey::Clause& clause : survey.clauses) {
    if (verdict.stop != Stop::JobRequirements || accepts(clause.expr, verdict.job, verdict.slot, context)) {
      ++clause.accepted;
      continue;
    }
    refusing = &clause;
    ++distance.faults;
    distance.gap += gapIn(clause.expr, verdict, context);
  }
  if (distance.faults == 1) ++refusing->soleObstacle;
  // For one core condor_submit adds no clause, and the slot's side does the refusing.
  const std::optional<double> wanted =
      classad::evaluateAttribute("RequestCpus", verdict.job, &verdict.slot, context).toNumber();
  const std::optional<double> free = match::numberIn(verdict.slot, "Cpus");
  if (wanted > free) distance.gap += gapBetween(wanted, free);
  distance.claimed |= free == 0.0;
  return distance;
}

std::string clauseText(const classad::Expr& clause) {
  std::string text = classad::unparse(clause);
  if (text.size() <= kWidestClause) return text;
  return text.substr(0, std::min(text.rfind(' ', kWidestClause), text.size())) + " ...";
}

Table clauseTable(const ClauseSurvey& survey) {
  Table table{{"clause", "accepts", "alone refuses"}};
  const bool hasRoomForAll = survey.clauses.size() <= kMostClauses;
  for (const ClauseSurvey::Clause& clause : survey.clauses) {
    if (table.rows.size() == kMostClauses || (!hasRoomForAll && clause.accepted == survey.slots)) continue;
    table.rows.push_back({clauseText(clause.expr), clause.accepted, clause.soleObstacle});
  }
  table.rowsLeftOut = survey.clauses.size() - table.rows.size();
  return table;
}

}  // namespace

std::vector<FunnelStage> funnelOf(const match::Choice& choice) {
  std::map<Stop, std::size_t> counts;
  for (const match::SlotVerdict& verdict : choice.verdicts) {
    if (!verdict.matches()) ++counts[verdict.stop];
  }
  std::vector<FunnelStage> funnel;
  std::size_t left = choice.verdicts.size();
  for (const auto& [stop, count] : counts) {
    left -= count;
    funnel.push_back({stop, count, left});
  }
  return funnel;
}

Step funnelStep(const Scene& scene, const std::vector<FunnelStage>& funnel) {
  const std::vector<match::SlotVerdict>& verdicts = scene.choice().verdicts;
  Table table{{"ruled out because", "slots", "left", "such as"}};
  for (const FunnelStage& stage : funnel) {
    const auto example =
        std::find_if(verdicts.begin(), verdicts.end(),
                     [&](const match::SlotVerdict& verdict) { return verdict.stop == stage.stop; });
    table.rows.push_back({cat(example->cannotTell ? "perhaps " : "", describeStop(stage.stop)),
                          stage.ruledOut, stage.left, scene.slotName(example->name)});
  }
  const std::size_t left = funnel.back().left;
  return {.topic = Topic::Funnel,
          .text = cat("Of ", counted(verdicts.size(), "slot"), ", ", left == 0 ? "none" : cat(left),
                      left > 1 ? " pass" : " passes", " every test:"),
          .table = std::move(table)};
}

std::vector<classad::Expr> clausesOf(const classad::Ad& job) {
  const classad::Expr requirements = job.find("Requirements");
  return requirements ? classad::flatten(requirements, classad::Op::And) : std::vector<classad::Expr>();
}

bool accepts(const classad::Expr& clause, const classad::Ad& job, const classad::Ad& slot,
             const classad::Context& context) {
  return classad::evaluate(clause, job, &slot, context).isTrue();
}

ClauseSurvey surveyClauses(const Scene& scene) {
  ClauseSurvey survey;
  if (scene.choice().verdicts.empty()) return survey;
  for (classad::Expr& clause : clausesOf(scene.choice().verdicts.front().job)) {
    survey.clauses.push_back({std::move(clause)});
  }
  std::vector<Distance> distances;
  for (const match::SlotVerdict& verdict : scene.choice().verdicts) {
    if (!verdict.matches() && verdict.stop < Stop::Consumption) continue;
    ++survey.slots;
    const Distance distance = measure(verdict, survey, scene.context());
    if (!verdict.matches() && verdict.stop <= Stop::SlotRequirements) distances.push_back(distance);
  }
  const auto end = distances.begin() + static_cast<std::ptrdiff_t>(std::min(distances.size(), kNearestSlots));
  std::partial_sort(distances.begin(), end, distances.end());
  for (auto distance = distances.begin(); distance != end; ++distance)
    survey.nearest.push_back(distance->verdict);
  return survey;
}

void addClauseSteps(Scene& scene, const ClauseSurvey& survey, Steps& steps) {
  const match::SlotVerdict& nearest = *survey.nearest.front();
  Step step{Topic::Requirements};
  std::size_t refusing = 0;
  for (const ClauseSurvey::Clause& clause : survey.clauses) {
    if (accepts(clause.expr, nearest.job, nearest.slot, scene.context()) || ++refusing > kMostClauses)
      continue;
    const std::vector<Citation> terms = citeClause(scene, clause.expr, Pair::of(nearest));
    step.citations.insert(step.citations.end(), terms.begin(), terms.end());
  }
  if (refusing == 0) {
    addSlotSteps(scene, nearest, scene.slotName(nearest.name), steps);
    return;
  }

  if (survey.clauses.size() > 1) {
    const auto hopeless =
        static_cast<std::size_t>(std::count_if(survey.clauses.begin(), survey.clauses.end(),
                                               [](const auto& clause) { return clause.accepted == 0; }));
    steps.push_back(
        {.topic = Topic::Requirements,
         .text = hopeless > 0
                     ? cat("No slot meets ", counted(hopeless, "clause"), " of the job's Requirements:")
                     : "Each clause of the job's Requirements accepts some slot, but no slot meets all:",
         .table = clauseTable(survey)});
  }
  step.text = cat("The nearest slot, ", scene.slotName(nearest.name), ", fails on ",
                  counted(refusing, "clause"), ":");
  steps.push_back(std::move(step));
  if (!nearest.children.empty()) steps.push_back(mergeStep(scene, nearest));
}

}  // namespace condor_policy::explanation
