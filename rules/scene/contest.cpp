#include "rules/scene/contest.h"

#include <map>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/startd/clock.h"
#include "engine/startd/partition.h"
#include "rules/scene/contest_search.h"

namespace condor_policy::scene {
namespace {

using classad::Ad;
using classad::Value;

constexpr std::int64_t kSettledAge = 2 * kHour;

// A schedd reuses a claim for any job that fits, so a dynamic slot may be larger than its job.
Ad withRoomFor(const Ad& job, const Ad& other) {
  classad::AdBuilder larger(job);
  for (const std::string_view name : other.names()) {
    if (!startsWithIgnoreCase(name, "Request")) continue;
    if (negotiator::numberIn(other, name) > negotiator::numberIn(job, name))
      larger.set(name, other.find(name));
  }
  return larger.build();
}

// Claiming a slot resets its clock.
Ad withStateOf(const Ad& slot, const Ad& original) {
  classad::AdBuilder ad(slot);
  for (const std::string& name : machineState()) {
    if (const classad::Expr value = original.find(name)) ad.set(name, value);
  }
  return ad.build();
}

// One negotiator's contests. Each kind of slot is searched once, however many hosts have it.
class ContestCache {
 public:
  ContestCache(lint::Context& /*context*/, const Manager& manager) : manager_(manager) {}

  std::vector<Contest> on(const SlotKind& kind) const {
    if (!kind.knob("RANK").isSet() && !manager_.requirementsCanHold().found()) return {};
    const auto [entry, isNew] = byFingerprint_.try_emplace(kind.fingerprint());
    if (isNew) entry->second = search(kind);
    std::vector<Contest> contests = entry->second;
    for (Contest& contest : contests) {
      contest.kind = &kind;
      if (!isNew) contest.idle = onMachine(contest.idle, kind.startd().host().name());
    }
    return contests;
  }

 private:
  std::vector<Contest> search(const SlotKind& kind) const {
    std::vector<Contest> found;
    const auto keep = [&found](std::optional<Contest> contest) {
      if (contest) found.push_back(std::move(*contest));
    };
    keep(findParallelContest(manager_, kind));
    if (manager_.isAssumed()) return found;
    if (found.empty()) keep(findRankContest(manager_, kind));
    keep(findPriorityContest(manager_, kind));
    return found;
  }

  const Manager& manager_;
  mutable std::map<std::string, std::vector<Contest>> byFingerprint_;
};

class WorkerContests {
 public:
  WorkerContests(lint::Context& context, const pool::Daemon& startd) {
    std::vector<const pool::Daemon*> negotiators =
        context.pool().daemonsWith(startd.host(), pool::DaemonKind::Negotiator);
    if (negotiators.empty() && startd.knob("DedicatedScheduler").isSet()) {
      negotiators.push_back(&startd.host().viewAs(pool::DaemonKind::Negotiator));
    }
    for (const pool::Daemon* negotiator : negotiators) {
      const Manager& manager = managerOf(context, *negotiator);
      if (!manager.preemptionIsOn()) continue;
      for (const SlotKind& kind : slotKinds(context, startd)) {
        for (Contest& contest : context.shared<ContestCache>(manager).on(kind))
          all_.push_back(std::move(contest));
      }
    }
  }

  const std::vector<Contest>& all() const { return all_; }

 private:
  std::vector<Contest> all_;
};

}  // namespace

const pool::Knob& Contest::cause() const { return isByRank() ? kind->knob("RANK") : manager->requirements(); }

Note Contest::causeNote() const {
  return {cause().valueSpan(), cat(cause().name(), " lets one job evict another")};
}

std::vector<Ad> Contest::fullMachine(const Load& load) const {
  Ad largest = withRoomFor(running, waiting);
  if (load.cores) largest = largest.with("RequestCpus", Value::integer(*load.cores));
  const std::int64_t age = load.justStarted ? 0 : kSettledAge;

  std::vector<Ad> slots;
  std::optional<Ad> parent;
  for (int job = 0; job < load.jobs; ++job) {
    const std::optional<Occupied> occupied = kind->occupy(parent.value_or(idle), largest, age);
    if (!occupied) return {};
    classad::AdBuilder slot(withStateOf(occupied->slot, idle));
    slot.set("CurrentRank", startd::rankOf(slot.build(), running, kind->context()));
    if (!load.justStarted) slot.setAll(claimState).setInteger("RetirementTimeRemaining", 0);
    slots.push_back(slot.build());
    if (occupied->parent) parent = startd::refreshChild(withStateOf(*occupied->parent, idle), slots.back());
  }
  if (parent)
    slots.push_back(classad::AdBuilder(*parent).setInteger("Cpus", 0).setInteger("Memory", 0).build());
  return slots;
}

negotiator::Choice Contest::choose(const std::vector<Ad>& slots) const {
  return negotiator::chooseSlot(policy, waiting, slots, priorities, startd::kDefaultNow);
}

std::optional<double> Contest::rankOf(const Ad& slot, const Ad& job) const {
  return startd::rankOf(slot, job, kind->context()).toNumber();
}

std::string Contest::describe(std::string_view verb) const {
  const auto ranked = [this](const std::string& words, const Ad& job) {
    return isByRank() ? cat(words, " (RANK ", rankOf(idle, job).value_or(0), ')') : words;
  };
  return cat(ranked(waitingInWords, waiting), ' ', verb, ' ', ranked(runningInWords, running), " from ",
             negotiator::nameOf(idle), circumstances);
}

const std::vector<Contest>& contestsOn(lint::Context& context, const pool::Daemon& startd) {
  return context.shared<WorkerContests>(startd).all();
}

std::vector<const Contest*> contestsUnder(lint::Context& context, const pool::Daemon& negotiator) {
  std::vector<const Contest*> contests;
  for (const pool::Daemon* startd : context.pool().daemonsWith(negotiator.host(), pool::DaemonKind::Startd)) {
    for (const Contest& contest : contestsOn(context, *startd)) {
      if (&contest.manager->daemon() == &negotiator) contests.push_back(&contest);
    }
  }
  return contests;
}

bool evicts(const negotiator::Choice& choice) {
  return !choice.uncertain && choice.winner() != nullptr &&
         choice.winner()->kind != negotiator::MatchKind::Idle;
}

CondorVersion scheddVersion(const lint::Context& context, const Contest& contest) {
  const pool::Daemon& startd = contest.kind->startd();
  const std::vector<const pool::Daemon*> schedds =
      context.pool().daemonsWith(startd.host(), pool::DaemonKind::Schedd);
  return schedds.size() == 1 ? schedds.front()->version() : startd.version();
}

}  // namespace condor_policy::scene
