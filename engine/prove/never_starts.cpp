#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/policy.h"
#include "engine/prove/evictors.h"
#include "engine/prove/preemption.h"
#include "engine/prove/searches.h"

namespace condor_policy::prove {
namespace {

void tellStart(Story& story, AdId slot, AdId job) {
  const SlotKind& kind = story.kindOf(slot);
  Counterexample& result = story.result();
  result.cause = Cause::Starts;
  result.startd = kind.startd;
  story.introduce(job, "job");
  story.introduce(slot, "slot");
  story.tell(cat("START is true for the job on ", story.nameOf(slot)), *kind.startd, kind.knobOf("Start"),
             slot, job);
  story.blame();
}

// The schedd of some submit host is willing to run the job there.
void requireScheddWilling(Inquiry& inquiry, Scenario& scenario, AdId job, AdId slot) {
  std::vector<solve::Condition> hosts;
  for (const SubmitGates& host : inquiry.queues().gates()) {
    std::vector<solve::Condition> all;
    for (const Gate& gate : host.gates) {
      if (gate.mayBeAvoided) continue;
      inquiry.consult(*gate.knob);
      all.push_back(passesGate(scenario, gate, job, slot));
    }
    if (all.empty()) return;
    hosts.push_back(solve::allOf(std::move(all)));
  }
  inquiry.assume("no job flocks in from a submit host whose config was not given");
  scenario.require(solve::anyOf(std::move(hosts)));
}

Attempt startOnIdleSlot(Inquiry& inquiry, const SlotKind& kind, const Negotiator& negotiator) {
  Scenario scenario = inquiry.scenario();
  const AdId slot = scenario.addIdleSlot("slot", kind, &negotiator);
  const AdId job = scenario.addRequest("job", inquiry.property().job, negotiator);
  scenario.require(startsOn(scenario, negotiator, slot, job));
  requireScheddWilling(inquiry, scenario, job, slot);
  return attempt(inquiry, scenario, [&](Story& story) {
    story.result().summary = cat("such a job starts on ", kind.hosts.front());
    tellStart(story, slot, job);
    return story.negotiate(negotiator, job, {}, {story.published(slot)},
                           [](const negotiator::Choice& choice) { return choice.winner() != nullptr; });
  });
}

// A claimed slot has attributes that an idle one lacks, and START may read them.
Attempt startByPreemption(Inquiry& inquiry, const SlotKind& kind, const Negotiator& negotiator, Way way,
                          bool wasSuspended) {
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("running job", kind, {});
  const Placement running =
      addRunning(scenario, start, {}, {.wasSuspended = wasSuspended, .seenBy = &negotiator});
  const Preemption preemption =
      addPreemption(scenario, negotiator, way, start, running, inquiry.property().job);
  requireScheddWilling(inquiry, scenario, preemption.waiting, preemption.offered);
  return attempt(inquiry, scenario, [&](Story& story) {
    story.result().summary = cat("such a job starts on ", kind.hosts.front(), " by evicting another");
    const bool replays = tellPreemption(story, preemption);
    tellStart(story, preemption.offered, preemption.waiting);
    story.introduce(running.job, "running job");
    return replays;
  });
}

// However a job gets its claim, the startd tests it on the claimed slot, which may still show an earlier job.
bool isAlwaysRefused(Inquiry& inquiry, const SlotKind& kind) {
  const Selector& selector = inquiry.property().job;
  // The condition is about the job as it waits.
  for (const std::string& name : namesIn(selector.expr)) {
    if (facts::jobLifeOf(name, inquiry.pool().version()) == facts::JobLife::WrittenAtStart) return false;
  }
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("job", kind, selector);
  if (!inquiry.isImpossible(scenario)) return false;
  if (!kind.mayRefuseClaim()) return true;
  scenario.reuseClaim(start, scenario.addJob("earlier job", {}));
  return inquiry.isImpossible(scenario);
}

// The schedd needs no match to run one of a submitter's jobs on the claim that another has left. That earlier
// job gets the claim from an idle slot or, in a `way`, from a third job.
Attempt startOnUsedClaim(Inquiry& inquiry, const SlotKind& kind, const Negotiator& negotiator,
                         std::optional<Way> way) {
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("job", kind, inquiry.property().job);
  AdId first = 0;
  if (way) {
    const Placement before = scenario.addStart("evicted job", kind, {});
    const Placement running = scenario.addLater(before, {}, {.seenBy = &negotiator});
    first = addPreemption(scenario, negotiator, *way, before, running, {}).waiting;
  } else {
    const AdId unclaimed = scenario.addUnclaimed(start.slot, &negotiator);
    first = scenario.addRequest("earlier job", {}, negotiator);
    scenario.require(startsOn(scenario, negotiator, unclaimed, first));
  }
  scenario.reuseClaim(start, first);
  requireScheddWilling(inquiry, scenario, start.job, start.slot);
  // Two users are one submitter if they name the same accounting group.
  scenario.require(R"(MY.AccountingGroup =?= TARGET.AccountingGroup &&
                      (MY.User =?= TARGET.User || (MY.AccountingGroup != "") =?= true))",
                   first, start.job);
  scenario.prefer(scenario.term("MY.User =?= TARGET.User", first, start.job));
  return attempt(inquiry, scenario, [&](Story& story) {
    story.result().summary =
        cat("such a job starts on ", kind.hosts.front(), ", on a claim that another job has left");
    story.tell(cat("an earlier job of the same submitter claims ", story.nameOf(start.slot), " and ends"));
    tellStart(story, start.slot, start.job);
    story.introduce(first, "earlier job");
    story.result().now = *story.contextAt(start.slot).now;
    story.result().slots = {story.published(start.slot)};
    story.result().runningJob = story.published(start.job);
    return story.holds(negotiator.tests().slotAccepts, start.slot, start.job);
  });
}

Attempt findStartOn(Inquiry& inquiry, const SlotKind& kind, const Negotiator& negotiator) {
  Attempt found{true};
  const auto finds = [&found](Attempt outcome) {
    found = {found.impossible && outcome.impossible, std::move(outcome.counterexample)};
    return found.counterexample.has_value();
  };
  if (isAlwaysRefused(inquiry, kind)) return {true};
  if (finds(startOnIdleSlot(inquiry, kind, negotiator))) return found;
  if (finds(startOnUsedClaim(inquiry, kind, negotiator, {}))) return found;
  const std::vector<bool> histories = suspensions(inquiry, kind, {});
  for (const Way way : waysToPreempt(inquiry, negotiator, kind)) {
    for (const bool wasSuspended : histories) {
      if (finds(startByPreemption(inquiry, kind, negotiator, way, wasSuspended))) return found;
    }
    if (finds(startOnUsedClaim(inquiry, kind, negotiator, way))) return found;
  }
  return found;
}

}  // namespace

std::optional<Counterexample> findStart(Inquiry& inquiry) {
  inquiry.assume("only an execute slot counts, and not the submit host's local and scheduler universes");
  inquiry.assume("the job is matched by this pool's negotiator, and no machine is being drained");
  if (inquiry.policyReads("EnteredCurrent* ShadowBday JobCurrentStartDate LastMatchTime"))
    inquiry.assume("a job that is matched is claimed and started within the same second");
  for (const SlotKind& kind : inquiry.kinds()) {
    for (const Negotiator* negotiator : inquiry.negotiatorsFor(kind)) {
      Attempt outcome = findStartOn(inquiry, kind, *negotiator);
      if (outcome.counterexample) return std::move(outcome.counterexample);
      if (outcome.impossible)
        inquiry.ruleOut("no slot accepts it, whether idle, claimed or busy", kind.hosts);
    }
  }
  for (const SlotKind& kind : inquiry.kinds()) {
    for (const pool::Daemon* defrag : inquiry.daemonsWith(*kind.startd, pool::DaemonKind::Defrag)) {
      if (const pool::Knob* start = drainsAtAll(*defrag) ? drainingStart(*defrag, *kind.startd) : nullptr)
        inquiry.doubt(start->valueSpan(), "this replaces START on a draining machine, which is not modelled");
    }
  }
  inquiry.doubtUnmodelled(facts::kAdmitsJobs);
  // With the startd's own test of a job's size replaced, only the job's Requirements keep it from a small
  // slot.
  const auto replacesTest = [](const SlotKind& kind) {
    return kind.knobOf("WithinResourceLimits") != nullptr;
  };
  if (std::ranges::any_of(inquiry.kinds(), replacesTest)) {
    inquiry.assume("the job's Requirements ask for the cores, memory and disk that it requests");
    inquiry.doubtEditsOf({"Requirements"});
  }
  return std::nullopt;
}

}  // namespace condor_policy::prove
