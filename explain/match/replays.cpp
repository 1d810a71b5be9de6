#include "explain/match/replays.h"

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "engine/negotiator/ads.h"
#include "explain/match/verdict.h"

namespace condor_policy::explanation {
namespace {

using negotiator::IdleReason;

constexpr std::size_t kMostRemedies = 2;

// The recorded machines as --machine would give them, and the jobs on them as --running would.
simulate::Snapshot withoutSlots(const simulate::Snapshot& snapshot) {
  if (snapshot.machines) return snapshot;
  simulate::Snapshot bare{.jobs = snapshot.jobs, .priorities = snapshot.priorities, .now = snapshot.now};
  std::vector<startd::MachineSpec>& machines = bare.machines.emplace();
  std::set<std::string> seen;
  for (const classad::Ad& slot : snapshot.slots) {
    if (!seen.insert(negotiator::machineOf(slot)).second) continue;
    const std::optional<std::int64_t> cores = negotiator::integerIn(slot, "TotalCpus");
    startd::MachineSpec machine{.name = negotiator::machineOf(slot)};
    if (cores) machine.hardware.cores = static_cast<int>(std::clamp<std::int64_t>(*cores, 1, INT_MAX));
    machine.hardware.memoryMiB = negotiator::integerIn(slot, "TotalMemory");
    machines.push_back(std::move(machine));
  }
  for (std::size_t index = 0; index < bare.jobs.size(); ++index) {
    if (!negotiator::isRunning(bare.jobs[index])) continue;
    bare.jobs[index] =
        classad::AdBuilder(bare.jobs[index]).setInteger("JobStatus", 1).remove("RemoteHost").build();
    bare.placedFirst.push_back(index);
  }
  return bare;
}

// Whether a value that is unknown could send the job to a busy slot, and not just to another idle one.
bool mightEvict(const pool::Pool& pool, const simulate::Snapshot& snapshot, std::size_t job) {
  const Result<simulate::Simulation> cycle = simulate::run(pool, snapshot, {.watchedJob = job});
  if (!cycle || !cycle->trace) return true;
  const negotiator::Choice& choice = cycle->trace->choice;
  return std::ranges::any_of(choice.verdicts, [&](const negotiator::SlotVerdict& other) {
    if (other.kind == negotiator::MatchKind::Idle || !(other.matches() || other.cannotTell)) return false;
    if (other.cannotTell || choice.winner() == nullptr) return true;
    const std::optional<negotiator::Key> key = negotiator::decidingKey(choice.winner()->keys, other.keys);
    return !key || other.keys.unknown[*key] || choice.winner()->keys.unknown[*key];
  });
}

}  // namespace

bool Replays::tryOn(pool::DaemonKind kind, std::vector<pool::Override> settings, std::string sideEffect) {
  std::string where = "every execute host";
  if (kind != pool::DaemonKind::Startd) {
    const pool::Host& host = scene_.pool().daemonOrDefaults(kind).host();
    const char* role = kind == pool::DaemonKind::Schedd ? "the submit host" : "the central manager";
    where = host.isStandIn() ? role : host.name();
    for (pool::Override& setting : settings) setting.host = host.isStandIn() ? "" : host.name();
  }
  return trySettings(where, std::move(settings), std::move(sideEffect), original_.snapshot);
}

bool Replays::tryLayout(std::vector<pool::Override> settings, std::string sideEffect) {
  if (scene_.pool().daemons(pool::DaemonKind::Startd).empty()) return false;
  // Jobs that have only just been placed have all their retirement before them, so they get a cycle to age.
  cycles_ = 2;
  const bool works = trySettings("every execute host", std::move(settings), std::move(sideEffect),
                                 withoutSlots(original_.snapshot));
  cycles_ = 1;
  return works;
}

bool Replays::tryJob(const JobChange& change, Goal goal) {
  simulate::Snapshot snapshot = original_.snapshot;
  snapshot.jobs[original_.job] = change.job;
  return replay(scene_.pool(), snapshot, {.action = "change its submit file", .lines = change.lines}, goal);
}

bool Replays::tryWithoutCeiling(const std::string& submitter) {
  simulate::Snapshot snapshot = original_.snapshot;
  snapshot.priorities[submitter].ceiling.reset();
  return replay(
      scene_.pool(), snapshot,
      {.action = "lift the ceiling", .lines = {cat("condor_userprio -setceiling ", submitter, " -1")}},
      goal_);
}

bool Replays::trySettings(std::string_view where, std::vector<pool::Override> settings,
                          std::string sideEffect, const simulate::Snapshot& snapshot) {
  const Result<pool::Pool> changed = scene_.pool().with(settings);
  if (!changed) return false;
  Remedy remedy{.action = cat("set on ", where), .sideEffect = std::move(sideEffect)};
  for (const pool::Override& setting : settings)
    remedy.lines.push_back(cat(setting.knob, " = ", setting.value));
  remedy.settings = std::move(settings);
  return replay(*changed, snapshot, std::move(remedy), goal_);
}

bool Replays::replay(const pool::Pool& pool, const simulate::Snapshot& snapshot, Remedy remedy, Goal goal) {
  if (remedies_.size() == kMostRemedies) return false;
  const Result<simulate::Simulation> cycle = simulate::run(pool, snapshot, {.cycles = cycles_});
  if (!cycle) return false;
  std::size_t victims = 0;
  bool uncertain = false;
  std::vector<std::string> slots;
  for (const negotiator::Match& made : cycle->matches) {
    if (made.job != original_.job) continue;
    uncertain |= made.uncertain;
    victims += made.victims.size();
    slots.push_back(made.slot);
  }
  const negotiator::IdleJob* idle = firstWith(cycle->idle, &negotiator::IdleJob::job, original_.job);
  lastStarts_ = cycle->outcomeOf(original_.job).has_value();
  if (goal == Goal::EvictNobody) {
    // It is no remedy if the next job in the queue does the evicting.
    const auto wasVictim = [this](const simulate::Eviction& eviction) {
      return hasItem(scene_.answer.victims, eviction.slot, &Victim::slot);
    };
    if (victims > 0 || std::ranges::any_of(cycle->evictions, wasVictim)) return false;
    const bool isInDoubt = uncertain || (idle != nullptr && idle->reason == IdleReason::CannotTell);
    if (isInDoubt && mightEvict(pool, snapshot, original_.job)) return false;
    remedy.goal = "To prevent it";
    remedy.result = lastStarts_ ? "the job takes an idle slot" : "the job waits";
  } else if (lastStarts_) {
    const std::string where =
        slots.empty() ? "what is left of a partitionable slot" : scene_.slotNames(slots);
    remedy.goal = "To let it run";
    remedy.result = victims > 0 ? cat("the job takes ", where, ", evicting ", counted(victims, "job"))
                                : cat("the job starts on ", where);
  } else {
    // The reasons before NoRoom are those of a job that matches nothing.
    if (goal == Goal::Start || idle == nullptr || idle->reason < IdleReason::NoRoom) return false;
    remedy.goal = "To let it match";
    remedy.result =
        cat(idle->reason == IdleReason::CannotTell ? "the job may start: " : "the job has only to wait: ",
            reasonForWaiting(scene_, *idle));
  }
  remedies_.push_back(std::move(remedy));
  return true;
}

}  // namespace condor_policy::explanation
