#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/evictors.h"
#include "engine/prove/searches.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

// One shape that an eviction can have.
struct Plot {
  bool wasSuspended;
  // The job goes at a later moment than the one at which it is told to retire.
  bool delayed;
};

bool mayHaveRetirement(const SlotKind& kind) {
  const classad::Expr offer = kind.attributes.find("MaxJobRetirementTime");
  if (!offer) return false;
  return !classad::references(offer).empty() || classad::evaluate(offer) != classad::Value::integer(0);
}

// False if the startd would let the job run on.
bool tellRetirement(Story& story, Placement end, bool waited) {
  const auto [slot, job] = end;
  const SlotKind& kind = story.kindOf(slot);
  const startd::EvictionTimes times =
      startd::evictionTimes(story.ad(slot), story.ad(job), story.contextAt(slot));
  const pool::Knob* knob = kind.knobOf("MaxJobRetirementTime");
  if (mayHaveRetirement(kind) && knob != nullptr) {
    const auto seconds = [&](const classad::Expr& expr) {
      return story.valueOf(expr, end.slot, end.job).toInteger().value_or(0);
    };
    const std::int64_t written = seconds(knob->expr());
    const std::int64_t offer = seconds(startd::policyTests().retirementOffer);
    const std::int64_t kept = seconds(startd::policyTests().retirementTime);
    std::string text = offer <= 0 ? "the slot gives this job no retirement"
                                  : cat("its retirement of ", formatDuration(offer), " is over");
    if (kept < offer) {
      text = cat("it keeps only ", formatDuration(std::max<std::int64_t>(kept, 0)), " of the ",
                 formatDuration(offer), " of retirement that the slot offers");
    } else if (times.retirementLeft > 0) {
      text = cat(formatDuration(times.retirementLeft), " of its ", formatDuration(offer),
                 " of retirement are left, and go to vacating");
    }
    if (written > INT32_MAX) text += cat(": the startd cuts ", written, " to 32 bits, which gives ", offer);
    story.tell(cat(waited && offer > 0 ? story.when(slot) + ' ' : "", text), *kind.startd, knob, slot, job);
  }
  return !times.cannotTell && times.signalAfter == 0;
}

// It is to blame if the job would be safe until the promised time without it.
void tellEarlyPreemption(Story& story, Placement end, const pool::Daemon& negotiator,
                         std::optional<std::int64_t> within) {
  const std::int64_t left = negotiator::integerIn(story.ad(end.slot), "RetirementTimeRemaining").value_or(0);
  if (left <= 0) return;
  story.tell("the negotiator does not wait for retirement to end", negotiator,
             negotiator.knob("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION"));
  if (within && story.ageAt(end.slot) + left >= *within) story.blame();
}

Attempt tryPlot(Inquiry& inquiry, const SlotKind& kind, const Evictor& evictor, Plot plot, bool canSuspend) {
  const Property& property = inquiry.property();
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("running job", kind, property.job);
  const Placement running = addRunning(
      scenario, start, property.job,
      {.name = "when it is told to retire", .wasSuspended = plot.wasSuspended, .seenBy = evictor.seenBy},
      property.within);
  const EvictorStep step = evictor.add(scenario, start, running);
  const Placement end = !plot.delayed ? running
                                      : scenario.addLater(start, property.job,
                                                          {.wasSuspended = canSuspend,
                                                           .retiring = true,
                                                           .after = running,
                                                           .preemptedFor = step.waiting},
                                                          property.within);
  if (evictor.waitsForRetirement) scenario.require(startd::policyTests().retirementIsOver, end.slot, end.job);

  if (evictor.doubt) {
    const bool impossible = inquiry.isImpossible(scenario);
    if (!impossible) inquiry.doubt(*evictor.doubt);
    return {impossible};
  }
  return attempt(inquiry, scenario, [&](Story& story) {
    Counterexample& result = story.result();
    result.startd = kind.startd;
    result.now = *story.contextAt(running.slot).now;
    result.slots = {story.published(running.slot)};
    result.runningJob = story.published(running.job);
    result.evictedAfter = story.ageAt(end.slot);
    story.introduce(running.job, "running job");
    story.introduce(running.slot, "slot");
    story.tell(cat("the job starts on ", story.nameOf(start.slot)));
    if (plot.wasSuspended) story.tell("the slot suspends it", *kind.startd, *kind.knobOf("SUSPEND"));

    bool replays = step.tell(story);
    result.summary = cat("a job is evicted ", story.when(end.slot), ' ', result.summary);
    if (evictor.waitsForRetirement || evictor.seenBy != nullptr)
      replays = tellRetirement(story, end, plot.delayed) && replays;
    if (evictor.seenBy != nullptr && evictor.waitsForRetirement)
      tellEarlyPreemption(story, end, evictor.seenBy->daemon(), property.within);
    return replays;
  });
}

bool canRun(Inquiry& inquiry, const SlotKind& kind) {
  const Selector& job = inquiry.property().job;
  Scenario scenario = inquiry.scenario();
  scenario.addLater(scenario.addStart("job", kind, job), job, {});
  return !inquiry.isImpossible(scenario);
}

void stateModel(Inquiry& inquiry) {
  const Property& property = inquiry.property();
  inquiry.assume("no command edits or ends the job, and no failure or limit of the starter's ends it");
  if (!property.job.reads("MaxJobRetirementTime")) {
    inquiry.assume("the job has no policy of its own, and waives none of its retirement");
  }
  inquiry.assume("the job runs on a slot, and not in the local or the scheduler universe");
  if (property.job) inquiry.assume("the --job condition holds from the job's start to its end");
  assumeAboutBusySlots(inquiry);
  if (property.within.value_or(kLongestRun) >= kLongestRun)
    inquiry.assume("no job runs for more than 30 years");
}

}  // namespace

std::optional<Counterexample> findEviction(Inquiry& inquiry) {
  stateModel(inquiry);
  inquiry.doubtUnmodelled(facts::kEndsJobs);
  for (const SlotKind& kind : inquiry.kinds()) {
    const std::vector<bool> histories = suspensions(inquiry, kind, inquiry.property().job);
    for (const Evictor& evictor : evictorsOf(inquiry, kind)) {
      if (inquiry.property().by && evictor.seenBy != nullptr && evictor.waitsForRetirement)
        inquiry.assume(
            "--by counts only the job for which an eviction begins, and none that takes over its claim");
      std::vector<Plot> plots;
      for (const bool wasSuspended : histories) {
        // The retirement that counts is the one after the claim has come, or the activity has changed.
        const bool changesAtOnce = evictor.seenBy != nullptr
                                       ? retirementReadsClaim(kind)
                                       : kind.namesBehind({"MaxJobRetirementTime"}).contains("Activity");
        if (!evictor.waitsForRetirement || !changesAtOnce || evictor.doubt)
          plots.push_back({wasSuspended, false});
        if (evictor.waitsForRetirement && mayHaveRetirement(kind)) plots.push_back({wasSuspended, true});
      }
      bool impossible = true;
      for (const Plot plot : plots) {
        Attempt outcome = tryPlot(inquiry, kind, evictor, plot, histories.back());
        if (outcome.counterexample) return std::move(outcome.counterexample);
        impossible = impossible && outcome.impossible;
      }
      if (impossible) inquiry.ruleOut(evictor.ruledOut, kind.hosts);
    }
  }
  if (std::ranges::none_of(inquiry.kinds(),
                           [&inquiry](const SlotKind& kind) { return canRun(inquiry, kind); })) {
    Scenario scenario = inquiry.scenario();
    scenario.require(kRunsOnSlot, scenario.addJob("job", inquiry.property().job));
    Scenario anyUniverse = inquiry.scenario();
    anyUniverse.addJob("job", inquiry.property().job);
    if (!inquiry.property().by && scenario.ask().impossible() && !anyUniverse.ask().impossible())
      inquiry.doubt(inquiry.property().job.text,
                    "such a job runs on no slot, and what else may end it is not modelled");
    inquiry.remark({inquiry.property().job.text, "no such job can run on these hosts in the first place"});
  }
  return std::nullopt;
}

}  // namespace condor_policy::prove
