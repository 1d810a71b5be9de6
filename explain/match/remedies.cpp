#include "explain/match/remedies.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/match/ads.h"
#include "engine/match/consumption.h"
#include "explain/match/job_change.h"
#include "explain/match/verdict.h"

namespace condor_policy::explanation {
namespace {

using match::IdleReason;

constexpr std::size_t kMostRemedies = 2;
constexpr std::string_view kBetterPriority = "RemoteUserPrio > 1.2 * SubmitterUserPrio";

enum class Goal : std::uint8_t { EvictNobody, Start, Match };

class Replays {
 public:
  Replays(const Scene& scene, const Original& original, Goal goal)
      : scene_(scene), original_(original), goal_(goal) {}

  std::vector<Remedy> take() { return std::move(remedies_); }

  bool tryOnNegotiator(std::vector<pool::Override> settings, std::string sideEffect = {}) {
    return tryOn(scene_.negotiator().host(), "the central manager", std::move(settings),
                 std::move(sideEffect));
  }

  // `role` names the host if it was not given.
  bool tryOn(const pool::Host& host, std::string_view role, std::vector<pool::Override> settings,
             std::string sideEffect = {}) {
    for (pool::Override& setting : settings) setting.host = host.isStandIn() ? "" : host.name();
    return trySettings(host.isStandIn() ? role : host.name(), std::move(settings), std::move(sideEffect));
  }

  bool tryOnEveryStartd(std::vector<pool::Override> settings, std::string sideEffect) {
    return trySettings("every execute host", std::move(settings), std::move(sideEffect));
  }

  bool lastStarts() const { return lastStarts_; }

 bool tryJob(const JobChange& change, Goal goal) {
    match::Snapshot snapshot = original_.snapshot;
    snapshot.jobs[original_.job] = change.job;
    return replay(scene_.pool(), snapshot, {.action = "change its submit file", .lines = change.lines}, goal);
  }

  bool tryWithoutCeiling(const std::string& submitter) {
    match::Snapshot snapshot = original_.snapshot;
    snapshot.priorities[submitter].ceiling.reset();
    return replay(
        scene_.pool(), snapshot,
        {.action = "lift the ceiling", .lines = {cat("condor_userprio -setceiling ", submitter, " -1")}}, goal_);
  }

 private:
  bool trySettings(std::string_view where, std::vector<pool::Override> settings, std::string sideEffect) {
    const Result<pool::Pool> changed = scene_.pool().with(settings);
    if (!changed) return false;
    Remedy remedy{.action = cat("set on ", where), .sideEffect = std::move(sideEffect)};
    for (const pool::Override& setting : settings)
      remedy.lines.push_back(cat(setting.knob, " = ", setting.value));
    remedy.settings = std::move(settings);
    return replay(*changed, original_.snapshot, std::move(remedy), goal_);
  }

  bool replay(const pool::Pool& pool, const match::Snapshot& snapshot, Remedy remedy, Goal goal) {
    if (remedies_.size() == kMostRemedies) return false;
    const Result<match::Simulation> cycle = match::simulate(pool, snapshot);
    if (!cycle) return false;
    std::size_t victims = 0;
    std::vector<std::string> slots;
    for (const match::Match& made : cycle->matches) {
      if (made.job != original_.job) continue;
      if (made.uncertain) return false;
      victims += made.victims.size();
      slots.push_back(scene_.slotName(made.slot));
    }
    lastStarts_ = cycle->outcomeOf(original_.job).has_value();
    if (goal == Goal::EvictNobody) {
      if (victims > 0 || evictsSameVictim(*cycle)) return false;
      remedy.goal = "To prevent it";
      remedy.result = lastStarts_ ? "the job takes an idle slot" : "the job waits";
    } else if (lastStarts_) {
      const std::string where = slots.empty() ? "what is left of a partitionable slot" : listInWords(slots, "and", 3);
      remedy.goal = "To let it run";
      remedy.result = victims > 0 ? cat("the job takes ", where, ", evicting ", counted(victims, "job")) : cat("the job starts on ", where);
    } else {
      const auto idle = std::find_if(cycle->idle.begin(), cycle->idle.end(),
                                     [this](const match::IdleJob& other) { return other.job == original_.job; });
      // The reasons before NoRoom are those of a job that matches nothing.
      if (goal == Goal::Start || idle == cycle->idle.end() || idle->reason < IdleReason::NoRoom) return false;
      remedy.goal = "To let it match";
      remedy.result = cat("the job has only to wait: ", reasonForWaiting(scene_, *idle));
    }
    remedies_.push_back(std::move(remedy));
    return true;
  }

  // It is no remedy if the next job in the queue does the evicting.
  bool evictsSameVictim(const match::Simulation& cycle) const {
    std::set<std::string_view> spared;
    for (const match::Match& made : original_.cycle.matches) {
      if (made.job == original_.job) spared.insert(made.victims.begin(), made.victims.end());
    }
    return std::any_of(cycle.evictions.begin(), cycle.evictions.end(),
                       [&](const match::Eviction& eviction) { return spared.contains(eviction.slot); });
  }

  const Scene& scene_;
  const Original& original_;
  Goal goal_;
  bool lastStarts_ = false;
  std::vector<Remedy> remedies_;
};

pool::Override setting(std::string_view knob, std::string_view value) {
  return {"", std::string(knob), std::string(value)};
}

void tryFittingJob(const Scene& scene, const ClauseSurvey& survey, Replays& replays) {
  std::vector<JobChange> changes;
  for (const match::SlotVerdict* verdict : survey.candidates) {
    std::optional<JobChange> change = changeToFit(scene, verdict->slot);
    const auto isSame = [&](const JobChange& other) { return other.lines == change->lines; };
    if (change && std::none_of(changes.begin(), changes.end(), isSame)) changes.push_back(*std::move(change));
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const JobChange& a, const JobChange& b) { return a.lines.size() < b.lines.size(); });
  // A job that could never run is first made fit to, even if it must then wait for room.
  if (survey.nearest != nullptr && survey.tooFull == nullptr) {
    const classad::Ad& slot = survey.nearest->slot;
    const std::optional<JobChange> least = changeToFit(scene, match::isPartitionable(slot) ? match::emptied(slot) : slot);
    if (least && replays.tryJob(*least, Goal::Match) && replays.lastStarts()) return;
    if (least) std::erase_if(changes, [&](const JobChange& other) { return other.lines == least->lines; });
  }
  if (!changes.empty()) replays.tryJob(changes.front(), Goal::Start);
}

// Puts the job before its submitter's others, if any of those got a slot.
void tryJobPriority(const Scene& scene, const Original& original, Replays& replays) {
  std::optional<std::int64_t> highest;
  for (const match::Match& made : original.cycle.matches) {
    if (made.submitter != original.cycle.trace->submitter) continue;
    highest = std::max(
        highest, std::optional(match::integerIn(original.snapshot.jobs[made.job], "JobPrio").value_or(0)));
  }
  if (!highest || *highest == INT64_MAX) return;
  replays.tryJob({scene.job().with("JobPrio", classad::Value::integer(*highest + 1)),
                  {cat("priority = ", *highest + 1)}}, Goal::Start);
}

void tryPriorityPreemption(const Scene& scene, Replays& replays) {
  const classad::Expr& present = scene.policy().preemptionRequirements;
  const bool keepsPresent = present && present.kind() != classad::Kind::Literal;
  replays.tryOnNegotiator(
      {setting("PREEMPTION_REQUIREMENTS",
               cat(keepsPresent ? "($(PREEMPTION_REQUIREMENTS)) || " : "", kBetterPriority))},
      "Any user whose priority is that much better may then evict.");
}

void tryForParallelJob(const Scene& scene, const match::ParallelPlan& plan, Replays& replays) {
  if (!plan.asked || !scene.policy().considerPreemption) return;
  if (!plan.overlooked.empty()) {
    std::vector<pool::Override> settings = {setting("NEGOTIATOR_PRE_JOB_RANK", "NumDynamicSlots")};
    if (!scene.policy().pslotPreemption) settings.push_back(setting("ALLOW_PSLOT_PREEMPTION", "True"));
    if (replays.tryOnNegotiator(std::move(settings),
                                "It sends every job to the busiest machine first, and fails once "
                                "all are full; static slots are the sure way.")) {
      return;
    }
  }
  replays.tryOnEveryStartd({setting("RANK", cat("Scheduler =?= \"", plan.scheduler, "\""))},
                           "Parallel jobs then evict serial ones whatever their priority.");
}

}  // namespace

std::vector<Remedy> remediesForEviction(const Scene& scene, const Original& original,
                                        const Explanation& answer) {
  Replays replays(scene, original, Goal::EvictNobody);
  if (idleAlternative(scene.choice()) != nullptr &&
      replays.tryOnNegotiator({setting("NEGOTIATOR_PRE_JOB_RANK", "isUndefined(RemoteUser)")})) {
    return replays.take();
  }
  if (answer.outcome == match::MatchKind::PriorityPreemption) {
    const classad::Expr& present = scene.policy().preemptionRequirements;
    const std::vector<std::string> names = present ? classad::referencedNames(present) : std::vector<std::string>();
    const bool weighsUsers = std::any_of(names.begin(), names.end(), [](const std::string& name) {
      return matchesAnyWildcard(name, {"*Prio", "*Quota", "*ResourcesInUse"});
    });
    const std::string fairer = cat(names.empty() ? "" : "($(PREEMPTION_REQUIREMENTS)) && ", kBetterPriority);
    if (!weighsUsers && replays.tryOnNegotiator({setting("PREEMPTION_REQUIREMENTS", fairer)})) return replays.take();
    if (replays.tryOnNegotiator({setting("PREEMPTION_REQUIREMENTS", "False")},
                                "It ends all priority preemption.")) {
      return replays.take();
    }
  }
  replays.tryOnEveryStartd({setting("MAXJOBRETIREMENTTIME", "4 * 24 * 3600")},
                           "It protects each job for its first four days, from PREEMPT and draining too.");
  replays.tryOnNegotiator({setting("NEGOTIATOR_CONSIDER_PREEMPTION", "False")},
                          "It ends all preemption by the negotiator; RANK still steers where jobs go.");
  return replays.take();
}

std::vector<Remedy> remediesForWaiting(const Scene& scene, const Original& original, IdleReason reason,
                                       const ClauseSurvey& survey) {
  Replays replays(scene, original, Goal::Start);
  const match::JobTrace& trace = *original.cycle.trace;
  if (trace.parallel && reason != IdleReason::ParallelQueued) {
    tryForParallelJob(scene, *trace.parallel, replays);
    return replays.take();
  }
  tryFittingJob(scene, survey, replays);
  switch (reason) {
    case IdleReason::NoRoom:
      if (scene.policy().pslotPreemption || !scene.policy().considerPreemption) break;
      replays.tryOnNegotiator({setting("ALLOW_PSLOT_PREEMPTION", "True")}, "One job may then evict several.");
      break;
    case IdleReason::PreemptionOff:
      replays.tryOnNegotiator({setting("NEGOTIATOR_CONSIDER_PREEMPTION", "True")});
      break;
    case IdleReason::Retirement:
      replays.tryOnNegotiator({setting("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION", "True")},
                              "The job is then tied to that slot, and starts when the victim has retired.");
      break;
    case IdleReason::PreemptionRequirements: tryPriorityPreemption(scene, replays); break;
    case IdleReason::ConcurrencyLimit:
      if (const std::optional<match::FullLimit>& limit = trace.fullLimit) {
        replays.tryOnNegotiator(
            {setting(toUpper(limit->name) + "_LIMIT", cat(std::ceil(limit->inUse + limit->wanted)))});
      }
      break;
    case IdleReason::Ceiling: replays.tryWithoutCeiling(trace.submitter); break;
    case IdleReason::GroupQuota:
      if (!trace.group || scene.policy().quotas.groups.groupOf(trace.submitter) == match::kRootGroup) break;
      for (const char* prefix : {"GROUP_ACCEPT_SURPLUS_", "GROUP_AUTOREGROUP_"}) {
        if (replays.tryOnNegotiator({setting(prefix + trace.group->name, "True")})) break;
      }
      break;
    case IdleReason::DepthFirst: replays.tryOnNegotiator({setting("NEGOTIATOR_DEPTH_FIRST", "False")}); break;
    case IdleReason::ParallelQueued:
      replays.tryOn(scene.pool().daemonOrDefaults(pool::DaemonKind::Schedd).host(), "the submit host",
                    {setting("DEDICATED_SCHEDULER_USE_FIFO", "False")},
                    "A large parallel job may then starve.");
      break;
    default: break;
  }
  if (reason == IdleReason::SlotsTaken || reason == IdleReason::Share) tryJobPriority(scene, original, replays);
  return replays.take();
}

}  // namespace condor_policy::explanation
