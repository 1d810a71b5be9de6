// What the schedd and the startd make of a match.
#include <algorithm>
#include <tuple>

#include "engine/negotiator/ads.h"
#include "engine/startd/claim.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kMostVictims = 8;

std::string after(std::int64_t seconds) { return seconds == 0 ? "at once" : "in " + formatDuration(seconds); }

// What follows the victim's name.
std::string describeTimes(const startd::EvictionTimes& times) {
  if (times.cannotTell) return "goes at a time that cannot be worked out from the config";
  if (!times.graceful) return cat("is killed ", after(times.killAfter), ", with no time to clean up");
  return cat("gets its signal ", after(times.signalAfter), ", and is killed ",
             formatDuration(times.killAfter - times.signalAfter), " later if it has not gone");
}

Table timeTable(const Scene& scene, const std::vector<Victim>& victims) {
  Table table{{"victim", "slot", "what happens"}};
  for (const Victim& victim : victims) {
    if (table.rows.size() == kMostVictims) break;
    table.rows.push_back(
        {scene.jobName(victim.job, victim.user), scene.slotName(victim.slot), describeTimes(victim.times)});
  }
  table.rowsLeftOut = victims.size() - table.rows.size();
  return table;
}

}  // namespace

Victim victimIn(const std::string& name, const classad::Ad& slot) {
  return {.slot = name,
          .user = negotiator::stringIn(slot, "RemoteUser").value_or(""),
          .submitter = negotiator::claimantOf(slot).value_or(""),
          .job = negotiator::stringIn(slot, "JobId").value_or(""),
          .times = {.graceful = false}};
}

std::vector<Victim> victimsOn(Scene& scene, const negotiator::SlotVerdict& verdict,
                              const classad::Ad& runningJob) {
  std::vector<Victim> victims;
  for (const std::string& name : verdict.victims) {
    const negotiator::SlotVerdict* own = scene.verdictOn(name);
    const classad::Ad slot = own != nullptr ? own->slot : classad::Ad();
    Victim& victim = victims.emplace_back(victimIn(name, slot));
    if (name != verdict.name) continue;
    const pool::Daemon* startd = scene.startdOf(slot);
    const startd::ClaimRules rules = startd::ClaimRules::of(
        startd != nullptr ? *startd : scene.negotiator().host().viewAs(pool::DaemonKind::Startd),
        startd::SlotIdentity::of(slot));
    victim.times = startd::evictionTimes(startd::withPolicy(rules, slot), runningJob, scene.context());
  }
  return victims;
}

void addTiming(Scene& scene, bool merged) {
  const std::vector<Victim>& victims = scene.answer.victims;
  if (victims.empty()) return;
  const Victim& first = victims.front();
  const startd::EvictionTimes& times = first.times;
  const auto key = [](const startd::EvictionTimes& of) {
    return std::tie(of.signalAfter, of.killAfter, of.graceful, of.cannotTell);
  };
  if (std::ranges::any_of(victims, [&](const Victim& other) { return key(other.times) != key(times); })) {
    scene.add({Topic::Timing, "The victims go at different times:"}).table = timeTable(scene, victims);
    return;
  }
  const std::string who = victims.size() > 1  ? "Each victim"
                          : first.job.empty() ? "The victim"
                                              : "Job " + first.job;
  ReasoningStep& step = scene.add({Topic::Timing, cat(who, " ", describeTimes(times), ".")});
  if (merged) {
    step.remarks.emplace_back("The startd gives no vacate time when it merges dynamic slots.");
    return;
  }

  const negotiator::SlotVerdict* verdict = scene.verdictOn(first.slot);
  if (verdict == nullptr) return;
  if (times.retirementLeft > 0) {
    addAll(step.citations, citeSlotSetting(scene, "MaxJobRetirementTime", verdict->slot));
    step.remarks.push_back(cat("It has ", formatDuration(times.retirementLeft),
                               " of retirement left, but the time to vacate is taken out of that."));
  }
  addAll(step.citations, citeSlotSetting(scene, "MachineMaxVacateTime", verdict->slot));
  const pool::Daemon* startd = scene.startdOf(verdict->slot);
  if (startd == nullptr) {
    addOnce(scene.answer.assumptions,
            cat("WANT_VACATE and KILL have their defaults on ",
                scene.slotName(negotiator::machineOf(verdict->slot)), ", whose config is not given"));
  } else if (!times.graceful || times.cannotTell) {
    for (const char* name : {"WANT_VACATE", "WANT_VACATE_VANILLA", "KILL", "KILL_VANILLA"})
      addAll(step.citations, citeSetting(startd->knob(name)));
  }
}

ReasoningStep parallelStep(const Scene& scene, const negotiator::ParallelPlan& plan) {
  ReasoningStep step{Topic::Parallel, cat("The job needs ", counted(plan.nodes, "node"), ". ")};
  if (plan.slots == 0) {
    step.text += cat("No slot advertises DedicatedScheduler = \"", plan.scheduler, "\".");
    return step;
  }
  step.text +=
      cat("Among its ", counted(plan.slots, "slot"), " the dedicated scheduler ",
          plan.held > 0 ? cat("already holds ", plan.held, " and ") : "", "finds places for ", plan.found);
  step.text += plan.asked                ? ", and asks the negotiator for each."
               : plan.held == plan.nodes ? ", so it needs no match."
                                         : ", which is too few, so it asks for none.";
  if (plan.overlooked.empty()) return step;
  step.remarks.push_back(
      cat("It counts a partitionable slot once for each free core, whatever a node needs, and "
          "overlooks busy dynamic slots and full parents (",
          scene.slotNames(plan.overlooked), "). It overlooks no static slot."));
  return step;
}

}  // namespace condor_policy::explanation
