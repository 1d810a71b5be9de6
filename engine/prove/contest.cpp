#include "engine/prove/contest.h"

#include <map>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/startd/clock.h"
#include "engine/startd/partition.h"

namespace condor_policy::prove {
namespace {

using classad::Ad;
using classad::Value;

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

}  // namespace

const pool::Knob& Contest::cause() const {
  return isByRank() ? sample->knob("RANK") : negotiator->requirements();
}

Note Contest::causeNote() const {
  return {cause().valueSpan(), cat(cause().name(), " lets one job evict another")};
}

std::vector<Ad> Contest::fullMachine(const Load& load) const {
  Ad largest = withRoomFor(running, waiting);
  if (load.cores) largest = largest.with("RequestCpus", Value::integer(*load.cores));

  std::vector<Ad> slots;
  std::optional<Ad> parent;
  for (int job = 0; job < load.jobs; ++job) {
    const std::optional<Occupied> occupied =
        sample->occupy(parent.value_or(idle), largest, load.justStarted ? 0 : age, startd::kDefaultNow + age);
    if (!occupied) return {};
    // Claiming a slot resets its clock.
    classad::AdBuilder slot(occupied->slot);
    slot.setAll(slotState);
    slot.set("CurrentRank", startd::rankOf(slot.build(), running, sample->context()));
    if (!load.justStarted) slot.setInteger("RetirementTimeRemaining", 0);
    slots.push_back(slot.build());
    if (occupied->parent)
      parent =
          startd::refreshChild(classad::AdBuilder(*occupied->parent).setAll(slotState).build(), slots.back());
  }
  if (parent)
    slots.push_back(classad::AdBuilder(*parent).setInteger("Cpus", 0).setInteger("Memory", 0).build());
  return slots;
}

negotiator::Choice Contest::choose(const std::vector<Ad>& slots) const {
  return negotiator::chooseSlot(policy, waiting, slots, priorities, startd::kDefaultNow + age);
}

std::optional<double> Contest::rankOf(const Ad& slot, const Ad& job) const {
  return startd::rankOf(slot, job, sample->context()).toNumber();
}

std::string Contest::describe(std::string_view verb) const {
  const auto ranked = [this](const std::string& words, const Ad& job) {
    return isByRank() ? cat(words, " (RANK ", rankOf(idle, job).value_or(0), ')') : words;
  };
  return cat(ranked(waitingInWords, waiting), ' ', verb, ' ', ranked(runningInWords, running), " from ",
             negotiator::nameOf(idle), circumstances);
}

bool evicts(const negotiator::Choice& choice) {
  return !choice.uncertain && choice.winner() != nullptr &&
         choice.winner()->kind != negotiator::MatchKind::Idle;
}

}  // namespace condor_policy::prove
