#include "explain/match/remedies.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/source/parallel.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::IdleReason;
using enum pool::DaemonKind;

constexpr std::string_view kBetterPriority = "RemoteUserPrio > 1.2 * SubmitterUserPrio";

pool::Override setting(std::string_view knob, std::string_view value) {
  return {"", std::string(knob), std::string(value)};
}

void tryFittingJob(const Scene& scene, const ClauseSurvey& survey, Replays& replays) {
  std::vector<JobChange> changes;
  for (const negotiator::SlotVerdict* verdict : survey.candidates) {
    std::optional<JobChange> change = changeToFit(scene, verdict->slot);
    if (change && !hasItem(changes, change->lines, &JobChange::lines)) changes.push_back(*std::move(change));
  }
  std::ranges::stable_sort(changes, {}, [](const JobChange& change) { return change.lines.size(); });
  // A job that could never run is first made fit to, even if it must then wait for room.
  if (survey.nearest != nullptr && survey.tooFull == nullptr) {
    const classad::Ad& slot = survey.nearest->slot;
    const std::optional<JobChange> least =
        changeToFit(scene, negotiator::isPartitionable(slot) ? negotiator::emptied(slot) : slot);
    if (least && replays.tryJob(*least, Goal::Match) && replays.lastStarts()) return;
    if (least) std::erase_if(changes, [&](const JobChange& other) { return other.lines == least->lines; });
  }
  const bool canMatch = survey.tooFull != nullptr || !replays.remedies().empty();
  if (!changes.empty()) replays.tryJob(changes.front(), canMatch ? Goal::Start : Goal::Match);
}

// Puts the job before its submitter's others, if any of those got a slot.
void tryJobPriority(const Scene& scene, const Original& original, Replays& replays) {
  std::optional<std::int64_t> highest;
  for (const negotiator::Match& made : original.cycle.matches) {
    if (made.submitter != original.cycle.trace->submitter) continue;
    const std::int64_t priority =
        negotiator::integerIn(original.snapshot.jobs[made.job], "JobPrio").value_or(0);
    highest = std::max(highest.value_or(priority), priority);
  }
  if (!highest || *highest == INT64_MAX) return;
  replays.tryJob({scene.job().with("JobPrio", classad::Value::integer(*highest + 1)),
                  {cat("priority = ", *highest + 1)}},
                 Goal::Start);
}

void tryPriorityPreemption(const Scene& scene, Replays& replays) {
  const classad::Expr& present = scene.policy().preemptionRequirements;
  const bool keepsPresent = present && present.kind() != classad::Kind::Literal;
  replays.tryOn(Negotiator,
                {setting("PREEMPTION_REQUIREMENTS",
                         cat(keepsPresent ? "($(PREEMPTION_REQUIREMENTS)) || " : "", kBetterPriority))},
                "Any user whose priority is that much better may then evict.");
}

void tryForParallelJob(const Scene& scene, const negotiator::ParallelPlan& plan, Replays& replays) {
  if (!scene.policy().considerPreemption) return;
  if (plan.overlooked.empty()) {
    replays.tryOn(Startd, {setting("RANK", cat("Scheduler =?= \"", plan.scheduler, "\""))},
                  "Parallel jobs then evict serial ones whatever their priority.");
    return;
  }
  const std::int64_t cores =
      std::max<std::int64_t>(1, negotiator::integerIn(scene.job(), "RequestCpus").value_or(1));
  replays.tryLayout(
      {setting("SLOT_TYPE_1", cat("cpus=", cores)), setting("SLOT_TYPE_1_PARTITIONABLE", "False"),
       setting("NUM_SLOTS_TYPE_1", cat("$(NUM_CPUS)", cores > 1 ? cat(" / ", cores) : ""))},
      "These are static slots, so every job takes a whole one.");
  if (!plan.asked) return;
  std::vector<pool::Override> settings = {setting("NEGOTIATOR_PRE_JOB_RANK", "NumDynamicSlots")};
  if (!scene.policy().pslotPreemption) settings.push_back(setting("ALLOW_PSLOT_PREEMPTION", "True"));
  replays.tryOn(Negotiator, std::move(settings),
                "It sends every job to the busiest machine first, and stops working "
                "once all are full.");
}

}  // namespace

std::vector<Remedy> remediesForEviction(const Scene& scene, const Original& original) {
  Replays replays(scene, original, Goal::EvictNobody);
  if (idleAlternative(scene.choice()) != nullptr &&
      replays.tryOn(Negotiator, {setting("NEGOTIATOR_PRE_JOB_RANK", "isUndefined(RemoteUser)")})) {
    return replays.remedies();
  }
  if (scene.answer.outcome == negotiator::MatchKind::PriorityPreemption) {
    const classad::Expr& present = scene.policy().preemptionRequirements;
    const std::vector<std::string> names =
        present ? classad::referencedNames(present) : std::vector<std::string>();
    const bool weighsUsers = std::ranges::any_of(names, [](const std::string& name) {
      return matchesAnyWildcard(name, {"*Prio", "*Quota", "*ResourcesInUse"});
    });
    const std::string fairer = cat(names.empty() ? "" : "($(PREEMPTION_REQUIREMENTS)) && ", kBetterPriority);
    if (!weighsUsers && replays.tryOn(Negotiator, {setting("PREEMPTION_REQUIREMENTS", fairer)}))
      return replays.remedies();
    if (replays.tryOn(Negotiator, {setting("PREEMPTION_REQUIREMENTS", "False")},
                      "It ends all priority preemption.")) {
      return replays.remedies();
    }
  }
  Replays lastResort(scene, original, Goal::EvictNobody);
  runTogether(
      [&] {
        replays.tryOn(Startd, {setting("MAXJOBRETIREMENTTIME", "4 * 24 * 3600")},
                      "It protects each job for its first four days, from PREEMPT and draining too.");
      },
      [&] {
        lastResort.tryOn(Negotiator, {setting("NEGOTIATOR_CONSIDER_PREEMPTION", "False")},
                         "It ends all preemption by the negotiator; RANK still steers where jobs go.");
      });
  std::vector<Remedy> remedies = replays.remedies();
  addAll(remedies, lastResort.remedies());
  return remedies;
}

std::vector<Remedy> remediesForWaiting(const Scene& scene, const Original& original, IdleReason reason,
                                       const ClauseSurvey& survey) {
  Replays replays(scene, original, Goal::Start);
  const negotiator::JobTrace& trace = *original.cycle.trace;
  if (trace.parallel && reason != IdleReason::ParallelQueued) {
    tryForParallelJob(scene, *trace.parallel, replays);
    return replays.remedies();
  }
  tryFittingJob(scene, survey, replays);
  switch (reason) {
    case IdleReason::NoRoom:
      if (scene.policy().pslotPreemption || !scene.policy().considerPreemption) break;
      replays.tryOn(Negotiator, {setting("ALLOW_PSLOT_PREEMPTION", "True")},
                    "One job may then evict several.");
      break;
    case IdleReason::PreemptionOff:
      replays.tryOn(Negotiator, {setting("NEGOTIATOR_CONSIDER_PREEMPTION", "True")});
      break;
    case IdleReason::Retirement:
      replays.tryOn(Negotiator, {setting("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "True")},
                    "The job is then tied to that slot, and starts when the victim has retired.");
      break;
    case IdleReason::PreemptionRequirements: tryPriorityPreemption(scene, replays); break;
    case IdleReason::ConcurrencyLimit:
      if (const std::optional<negotiator::FullLimit>& limit = trace.fullLimit) {
        replays.tryOn(Negotiator, {setting(toUpper(limit->name) + "_LIMIT",
                                           cat(std::ceil(limit->inUse + limit->wanted)))});
      }
      break;
    case IdleReason::Ceiling: replays.tryWithoutCeiling(trace.submitter); break;
    case IdleReason::GroupQuota:
      if (!trace.group || scene.policy().quotas.groups.groupOf(trace.submitter) == negotiator::kRootGroup)
        break;
      for (const char* prefix : {"GROUP_ACCEPT_SURPLUS_", "GROUP_AUTOREGROUP_"}) {
        if (replays.tryOn(Negotiator, {setting(prefix + trace.group->name, "True")})) break;
      }
      break;
    case IdleReason::DepthFirst:
      replays.tryOn(Negotiator, {setting("NEGOTIATOR_DEPTH_FIRST", "False")});
      break;
    case IdleReason::ParallelQueued:
      replays.tryOn(Schedd, {setting("DEDICATED_SCHEDULER_USE_FIFO", "False")},
                    "A large parallel job may then starve.");
      break;
    default: break;
  }
  if (reason == IdleReason::SlotsTaken || reason == IdleReason::Share)
    tryJobPriority(scene, original, replays);
  return replays.remedies();
}

}  // namespace condor_policy::explanation
