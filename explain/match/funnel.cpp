#include "explain/match/funnel.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/source/collections.h"
#include "engine/source/parallel.h"
#include "engine/startd/ad_values.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::Stop;

constexpr std::size_t kNearestSlots = 12;
constexpr std::size_t kMostClauses = 12;
constexpr std::size_t kWidestClause = 64;

// How far apart two amounts are, from 0 to 1.
double gapBetween(std::optional<double> a, std::optional<double> b) {
  if (!a || !b || *a == *b || !std::isfinite(*a - *b)) return 1;
  return std::abs(*a - *b) / (std::abs(*a) + std::abs(*b));
}

// For a clause that refuses the slot.
double gapIn(const classad::Expr& clause, const classad::Ad& job, const classad::Ad& slot,
             const classad::Context& context) {
  if (!classad::isComparison(clause.op())) return 1;
  const classad::Value left = classad::evaluate(clause.child(0), job, &slot, context);
  const classad::Value right = classad::evaluate(clause.child(1), job, &slot, context);
  // A slot that has too little of something is nearer than one that has none of it.
  if (left.isUndefined() || left.isError() ||
      (clause.child(0).isCall("countMatches") && startd::itemsIn(slot, "AvailableGPUs").empty()))
    return 2;
  if (left.type() != classad::Type::String || right.type() != classad::Type::String) {
    return gapBetween(left.toNumber(), right.toNumber());
  }
  constexpr std::size_t kFarApart = 8;
  return static_cast<double>(editDistance(left.asString(), right.asString(), kFarApart)) / (kFarApart + 1);
}

struct Distance {
  // A slot that is in use is seldom had by asking for less.
  bool inUse = false;
  std::size_t faults = 0;
  double gap = 0;
  const negotiator::SlotVerdict* verdict = nullptr;

  friend auto operator<=>(const Distance&, const Distance&) = default;
};

// Notes in `refusing` the index of each clause that refuses the slot.
Distance measure(const negotiator::SlotVerdict& verdict, const classad::Ad& slot, const ClauseSurvey& survey,
                 const classad::Context& context, std::vector<std::size_t>& refusing) {
  Distance distance{.verdict = &verdict};
  refusing.clear();
  for (std::size_t index = 0; verdict.stop <= Stop::JobRequirements && index < survey.clauses.size();
       ++index) {
    if (!refuses(survey.clauses[index].expr, verdict.job, slot, context)) continue;
    refusing.push_back(index);
    distance.gap += gapIn(survey.clauses[index].expr, verdict.job, slot, context);
  }
  distance.faults = refusing.size();
  return distance;
}

bool isCarved(const classad::Ad& slot) {
  return negotiator::isPartitionable(slot) &&
         negotiator::numberIn(slot, "Cpus") < negotiator::numberIn(slot, "TotalSlotCpus");
}

// The survey of some consecutive slots.
struct SurveyPart {
  // Of this, only the counts.
  ClauseSurvey counts;
  std::optional<Distance> nearest = {};
  std::optional<Distance> tooFull = {};
  std::vector<Distance> candidates = {};
};

void keepNearer(std::optional<Distance>& nearest, const std::optional<Distance>& other) {
  if (other && (!nearest || *other < *nearest)) nearest = other;
}

SurveyPart surveyPart(std::span<const negotiator::SlotVerdict> verdicts, const ClauseSurvey& blank,
                      const classad::Expr& slotAccepts, const classad::Context& context) {
  SurveyPart part{blank};
  ClauseSurvey& counts = part.counts;
  std::vector<std::size_t> refusing;
  for (const negotiator::SlotVerdict& verdict : verdicts) {
    if (!verdict.matches() && verdict.stop < Stop::Consumption) continue;
    ++counts.slots;
    if (verdict.matches() || verdict.stop > Stop::SlotRequirements) continue;

    Distance now = measure(verdict, verdict.slot, blank, context, refusing);
    Distance empty = now;
    if (isCarved(verdict.slot)) {
      counts.anyEmptied = true;
      const Pair emptied{negotiator::emptied(verdict.slot), verdict.job};
      empty = measure(verdict, emptied.slot, blank, context, refusing);
      if (refusing.empty() && emptied.evaluate(slotAccepts, context).isTrue()) keepNearer(part.tooFull, now);
    }
    for (const std::size_t clause : refusing) ++counts.clauses[clause].refused;
    if (refusing.size() == 1) ++counts.clauses[refusing.front()].soleObstacle;
    keepNearer(part.nearest, empty);
    now.inUse =
        negotiator::claimantOf(verdict.slot).has_value() || negotiator::numberIn(verdict.slot, "Cpus") == 0.0;
    part.candidates.push_back(now);
  }
  return part;
}

Table clauseTable(const ClauseSurvey& survey) {
  Table table{{"clause", "slots refused", "by it alone"}};
  const bool hasRoomForAll = survey.clauses.size() <= kMostClauses;
  for (const ClauseSurvey::Clause& clause : survey.clauses) {
    if (table.rows.size() == kMostClauses || (!hasRoomForAll && clause.refused == 0)) continue;
    table.rows.push_back(
        {shortenedTo(classad::unparse(clause.expr), kWidestClause), clause.refused, clause.soleObstacle});
  }
  table.rowsLeftOut = survey.clauses.size() - table.rows.size();
  return table;
}

}  // namespace

ReasoningStep funnelStep(const Scene& scene) {
  const std::vector<FunnelStage>& funnel = scene.answer.funnel;
  const std::vector<negotiator::SlotVerdict>& verdicts = scene.verdicts();
  if (funnel.size() == 1 && funnel.front().left == 0) {
    return {Topic::Funnel,
            cat(verdicts.size() == 1 ? "The only slot is" : cat("All ", verdicts.size(), " slots are"),
                " ruled out at one test: ", describeStop(funnel.front().stop), ".")};
  }
  Table table{{"ruled out because", "slots", "left", "such as"}};
  for (const FunnelStage& stage : funnel) {
    const negotiator::SlotVerdict* example = firstWith(verdicts, &negotiator::SlotVerdict::stop, stage.stop);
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

bool refuses(const classad::Expr& clause, const classad::Ad& job, const classad::Ad& slot,
             const classad::Context& context) {
  const classad::Value value = classad::evaluate(clause, job, &slot, context);
  return !value.isTrue() && !value.isUnknown();
}

ClauseSurvey surveyClauses(const Scene& scene) {
  ClauseSurvey survey;
  if (scene.verdicts().empty()) return survey;
  for (const classad::Expr& clause : clausesOf(scene.verdicts().front().job))
    survey.clauses.push_back({clause});
  const negotiator::SlotTests tests = negotiator::slotTests(scene.policy());
  const std::span verdicts(scene.verdicts());
  const std::vector<SurveyPart> parts = mapParts(verdicts.size(), [&](std::size_t begin, std::size_t end) {
    return surveyPart(verdicts.subspan(begin, end - begin), survey, tests.slotAccepts, scene.context());
  });
  std::optional<Distance> nearest;
  std::optional<Distance> tooFull;
  std::vector<Distance> candidates;
  for (const SurveyPart& part : parts) {
    survey.slots += part.counts.slots;
    survey.anyEmptied |= part.counts.anyEmptied;
    for (std::size_t clause = 0; clause < survey.clauses.size(); ++clause) {
      survey.clauses[clause].refused += part.counts.clauses[clause].refused;
      survey.clauses[clause].soleObstacle += part.counts.clauses[clause].soleObstacle;
    }
    keepNearer(nearest, part.nearest);
    keepNearer(tooFull, part.tooFull);
    addAll(candidates, part.candidates);
  }

  if (nearest) survey.nearest = nearest->verdict;
  if (tooFull) survey.tooFull = tooFull->verdict;
  std::vector<Distance> best(std::min(candidates.size(), kNearestSlots));
  std::partial_sort_copy(candidates.begin(), candidates.end(), best.begin(), best.end());
  survey.candidates = mapEach(best, &Distance::verdict);
  return survey;
}

void addClauseSteps(Scene& scene, const ClauseSurvey& survey) {
  const negotiator::SlotVerdict& nearest = *survey.nearest;
  const bool isEmptied = isCarved(nearest.slot);
  const Pair pair{isEmptied ? negotiator::emptied(nearest.slot) : nearest.slot, nearest.job};
  ReasoningStep step{Topic::Requirements};
  const std::optional<ReasoningStep> gpuProperties = gpuPropertyStep(scene, pair.slot, pair.job);
  std::size_t refusing = 0;
  for (const ClauseSurvey::Clause& clause : survey.clauses) {
    if (!refuses(clause.expr, pair.job, pair.slot, scene.context()) || ++refusing > kMostClauses) continue;
    if (!gpuProperties || !hasItem(classad::referencedNames(clause.expr), "RequireGPUs"))
      addAll(step.citations, citeClause(scene, clause.expr, pair));
  }
  if (refusing == 0) {
    addSlotSteps(scene, nearest);
    if (!isEmptied) return;
    scene.add({Topic::Requirements, "Were that slot empty, its own Requirements would refuse the job.",
               citeAttribute(scene, kSlotSide, "Requirements", pair)});
    return;
  }

  if (survey.clauses.size() > 1) {
    const auto hopeless = std::ranges::count(survey.clauses, survey.slots, &ClauseSurvey::Clause::refused);
    const std::string blame =
        hopeless == 0   ? "No one clause of the job's Requirements refuses every slot, but together they do"
        : hopeless == 1 ? "One clause of the job's Requirements refuses every slot"
                        : cat("Each of ", hopeless, " clauses of the job's Requirements refuses every slot");
    scene.add({.topic = Topic::Requirements,
               .text = cat(blame, survey.anyEmptied ? ", even if the partitionable ones were empty:" : ":"),
               .table = clauseTable(survey)});
  }
  step.text = cat("The nearest slot is ", scene.slotName(nearest.name), ", which ",
                  isEmptied ? "even when empty " : "", "fails here:");
  if (!gpuProperties || !step.citations.empty()) scene.add(std::move(step));
  if (gpuProperties) scene.add(*gpuProperties);
}

}  // namespace condor_policy::explanation
