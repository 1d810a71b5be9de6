#include "engine/prove/preemption.h"

#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/facts/policy.h"
#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using classad::Ad;
using classad::Expr;
using classad::Value;
using negotiator::MatchKind;

solve::Condition passes(Scenario& scenario, const negotiator::MatchTest& test, AdId slot, AdId job) {
  return scenario.isTrue(test, slot, scenario.asOffered(job));
}

solve::Condition acceptEachOther(Scenario& scenario, const negotiator::SlotTests& tests, AdId slot,
                                 AdId job) {
  return solve::allOf(
      {passes(scenario, tests.jobAccepts, slot, job), passes(scenario, tests.slotAccepts, slot, job)});
}

solve::Condition isConsidered(Scenario& scenario, const Negotiator& negotiator, AdId slot, AdId job) {
  const Expr& constraint = negotiator.policy().jobConstraint;
  solve::Condition suits = scenario.suitsUniverse(slot, job);
  return constraint ? solve::allOf({std::move(suits), scenario.isTrue(constraint, job)}) : suits;
}

// The matchmaker's merge is code and not a tree. The property test holds this to it.
void addMerge(Scenario& scenario, Preemption& preemption) {
  const negotiator::SlotTests& tests = preemption.negotiator->tests();
  const AdId child = preemption.running.slot;
  const AdId job = preemption.waiting;
  const AdId parent = scenario.addParent(child, preemption.negotiator);
  const AdId merged = scenario.addResized(parent);
  preemption.parent = parent;
  preemption.offered = merged;

  scenario.require("RetirementTimeRemaining <= 0", child);
  scenario.require(passes(scenario, tests.inPool, parent, job));
  const solve::Quantity offer{scenario.term("MY.Rank", parent, scenario.asOffered(job))};
  const solve::Quantity held{scenario.term("MY.CurrentRank", child)};
  if (preemption.way.kind == MatchKind::RankPreemption) {
    scenario.require(solve::above(offer, held));
  } else {
    scenario.require(solve::tied(offer, held));
    for (const negotiator::MatchTest* test : {&tests.inPool, &tests.rival, &tests.preemptionRequirements}) {
      scenario.require(passes(scenario, *test, child, job));
    }
  }
  scenario.require(solve::negated(acceptEachOther(scenario, tests, parent, job)));
  scenario.require(acceptEachOther(scenario, tests, merged, job));

  // Other victims may be needed too, and they have at least a core.
  std::vector<solve::Condition> nothingElse;
  solve::Condition anotherCore;
  for (const SlotResource& resource : scenario.parts()[child].kind->resources) {
    const solve::Quantity gained{
        scenario.term(cat("MY.", resource.name, " - TARGET.", resource.name), merged, parent)};
    const solve::Quantity freed{scenario.term("MY." + resource.name, child)};
    scenario.require(solve::atLeast(gained, freed));
    nothingElse.push_back(solve::atLeast(freed, gained));
    if (resource.name == "Cpus") anotherCore = solve::above(gained, freed);
  }
  scenario.require(solve::anyOf({solve::allOf(std::move(nothingElse)), std::move(anotherCore)}));
}

// The parent, the victim's slot and, if the merge needs more room than that gives, another like it.
std::vector<Ad> familyOf(const Story& story, const Preemption& preemption) {
  const Ad parent = story.published(*preemption.parent);
  std::vector<Ad> children = {story.published(preemption.running.slot)};
  std::vector<std::string> listed = {"Name", "State", "CurrentRank", "RetirementTimeRemaining", "RemoteUser"};
  classad::AdBuilder other(children.front());
  for (const SlotResource& resource : story.kindOf(preemption.running.slot).resources) {
    const auto amountIn = [&resource](const Ad& ad) {
      return negotiator::integerIn(ad, resource.name).value_or(0);
    };
    other.setInteger(resource.name,
                     amountIn(story.ad(preemption.offered)) - amountIn(parent) - amountIn(children.front()));
    listed.push_back(resource.name);
  }
  other.setString("Name", cat("slot", negotiator::integerIn(parent, "SlotID").value_or(1), "_2@",
                              negotiator::machineOf(parent)));
  if (negotiator::integerIn(other.build(), "Cpus") > 0)
    children.push_back(other.setString("JobId", "1.1").build());

  classad::AdBuilder whole(parent);
  whole.setInteger("NumDynamicSlots", static_cast<std::int64_t>(children.size()));
  for (const std::string& name : listed) {
    const auto valueIn = [&name](const Ad& child) {
      return Expr::literal(classad::evaluateAttribute(name, child));
    };
    whole.set("Child" + name, Expr::list(mapEach(children, valueIn)));
  }
  children.insert(children.begin(), whole.build());
  return children;
}

void addSuspension(Scenario& scenario, Placement moment) {
  scenario.require(startd::policyTests().suspendsBusyJob, moment.slot, moment.job);
}

void doubtSuspensionInRetirement(Inquiry& inquiry, const SlotKind& kind, const Selector& selector) {
  const NameSet read =
      kind.namesBehind({"SUSPEND", "WANT_SUSPEND", "SUSPEND_VANILLA", "WANT_SUSPEND_VANILLA"});
  const auto showsRetirement = [](const std::string& name) {
    return facts::isListedIn("Activity EnteredCurrentActivity Preempting*", name);
  };
  if (std::ranges::none_of(read, showsRetirement)) return;
  Scenario scenario = inquiry.scenario();
  const Placement start = scenario.addStart("job", kind, selector);
  const Placement told = scenario.addLater(start, selector, {});
  const AdId waiting = scenario.addJob("waiting job", {});
  addSuspension(scenario, scenario.addLater(start, selector,
                                            {.retiring = true, .after = told, .preemptedFor = waiting}));
  if (!inquiry.isImpossible(scenario)) {
    inquiry.doubt(kind.knobOf("SUSPEND")->valueSpan(),
                  "this suspends a job only once it is retiring, which is not modelled");
  }
}

// The startd's own ad keeps the figure of an earlier job on the claim, until this job is suspended too.
void doubtInheritedSuspension(Inquiry& inquiry, const SlotKind& kind) {
  for (const char* reader : {"PREEMPT", "PREEMPT_VANILLA", "MaxJobRetirementTime"}) {
    if (!kind.namesBehind({reader}).contains("TotalJobSuspendTime")) continue;
    Scenario scenario = inquiry.scenario();
    addSuspension(scenario, scenario.addLater(scenario.addStart("job", kind, {}), {}, {}));
    if (inquiry.isImpossible(scenario)) return;
    inquiry.doubt(
        kind.knobOf(reader)->valueSpan(),
        "this may read the TotalJobSuspendTime of an earlier job on the claim, which is not modelled");
  }
}

}  // namespace

std::vector<Way> waysToPreempt(Inquiry& inquiry, const Negotiator& negotiator, const SlotKind& kind) {
  const negotiator::Policy& policy = negotiator.policy();
  const auto consultSwitch = [&](std::string_view name) {
    inquiry.consultSetting(negotiator.daemon().knob(name));
  };
  consultSwitch("NEGOTIATOR_CONSIDER_PREEMPTION");
  if (!policy.considerPreemption) return {};
  consultSwitch("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION");
  consultSwitch("ALLOW_PSLOT_PREEMPTION");
  inquiry.consult(negotiator.daemon().knob("PREEMPTION_REQUIREMENTS"));

  std::vector<Way> ways = {{MatchKind::RankPreemption}, {MatchKind::PriorityPreemption}};
  if (!policy.pslotPreemption || !kind.partitionable) return ways;
  if (policy.comparesPriorities()) {
    inquiry.doubt(negotiator.daemon().knob("ALLOW_PSLOT_PREEMPTION").valueSpan(),
                  "how releases before 8.7.9 merge dynamic slots is not modelled");
  }
  ways.push_back({MatchKind::RankPreemption, true});
  if (policy.preemptionRequirements) ways.push_back({MatchKind::PriorityPreemption, true});
  return ways;
}

Preemption addPreemption(Scenario& scenario, const Negotiator& negotiator, Way way, Placement start,
                         Placement running, const Selector& waiting) {
  const AdId job = scenario.addRequest("waiting job", waiting, negotiator, running.slot);
  Preemption preemption{&negotiator, way, start, running, job, scenario.asOffered(job), running.slot};
  scenario.require(isConsidered(scenario, negotiator, running.slot, job));
  if (way.kind == MatchKind::PriorityPreemption) {
    scenario.prefer(scenario.term("MY.Owner != TARGET.Owner", running.job, job));
  }
  const negotiator::SlotTests& tests = negotiator.tests();
  if (way.merges) {
    addMerge(scenario, preemption);
  } else {
    const bool byRank = way.kind == MatchKind::RankPreemption;
    scenario.require(
        passes(scenario, byRank ? tests.rankPreemption : tests.priorityPreemption, running.slot, job));
  }
  return preemption;
}

solve::Condition idleMatch(Scenario& scenario, const Negotiator& negotiator, AdId slot, AdId job) {
  return solve::allOf({isConsidered(scenario, negotiator, slot, job),
                       passes(scenario, negotiator.tests().idleMatch, slot, scenario.asConsumed(slot, job))});
}

solve::Condition startsOn(Scenario& scenario, const Negotiator& negotiator, AdId slot, AdId job) {
  solve::Condition matches = idleMatch(scenario, negotiator, slot, job);
  // A match with an offline slot only asks for its machine to be woken.
  if (scenario.parts()[slot].kind->attributes.has("Offline"))
    matches = solve::allOf({std::move(matches), solve::notTrue(scenario.term("MY.Offline", slot))});
  if (!scenario.parts()[slot].kind->mayRefuseClaim() && scenario.asOffered(job) == job) return matches;
  return solve::allOf({std::move(matches), scenario.addClaimSteps(slot, job).pass});
}

void assumeAboutBusySlots(Inquiry& inquiry) {
  inquiry.assume("the negotiator sees current ads");
  if (inquiry.policyReads("TotalJobRunTime TotalClaimRunTime"))
    inquiry.assume("a job has run for a second, and so has a run time, before the policy looks at it");
  if (inquiry.policyReads("EnteredCurrentState")) inquiry.assume("the first job of a claim starts at once");
  if (inquiry.policyReads("RemoteOwner RemoteUser ConcurrencyLimits"))
    inquiry.assume("the jobs that follow one another on a claim have the same user and concurrency limits");
  bool mayShowEarlierJob = inquiry.policyReads("JobStart JobId GlobalJobId");
  for (const SlotKind& kind : inquiry.kinds()) {
    const NameSet atStart = kind.namesBehind({"Start", "Rank", "MachineMaxVacateTime"});
    for (const std::string& name : kind.claimRules.jobAttributes) mayShowEarlierJob |= atStart.contains(name);
  }
  if (mayShowEarlierJob) inquiry.assume("an earlier job on the same claim has left nothing in the slot's ad");
}

std::vector<bool> suspensions(Inquiry& inquiry, const SlotKind& kind, const Selector& selector) {
  Scenario scenario = inquiry.scenario();
  addSuspension(scenario, scenario.addLater(scenario.addStart("job", kind, selector), selector, {}));
  if (inquiry.isImpossible(scenario)) {
    doubtSuspensionInRetirement(inquiry, kind, selector);
    if (selector) doubtInheritedSuspension(inquiry, kind);
    return {false};
  }
  return {false, true};
}

Placement addRunning(Scenario& scenario, Placement start, const Selector& selector, Phase phase,
                     std::optional<std::int64_t> within) {
  if (phase.wasSuspended) {
    phase.after = scenario.addLater(start, selector, {"when it is suspended"}, within);
    addSuspension(scenario, *phase.after);
  }
  return scenario.addLater(start, selector, phase, within);
}

bool tellPreemption(Story& story, const Preemption& preemption, const std::vector<Ad>& otherSlots) {
  const auto [slot, running] = preemption.running;
  const Negotiator& negotiator = *preemption.negotiator;
  const SlotKind& kind = story.kindOf(slot);
  const bool byRank = preemption.way.kind == MatchKind::RankPreemption;
  Counterexample& result = story.result();
  result.cause = byRank ? Cause::RankPreemption : Cause::PriorityPreemption;
  result.startd = kind.startd;
  result.runningJob = story.published(running);

  const std::string arrives = cat(story.when(slot), " the waiting job takes ", story.nameOf(slot));
  if (byRank) {
    const AdId ranked = preemption.parent.value_or(slot);
    const Value offer = story.valueOf(ownAttribute("Rank"), ranked, preemption.request);
    story.tell(cat(arrives, ": RANK gives it ", offer.toNumber().value_or(0), " and the running job ",
                   negotiator::numberIn(story.ad(slot), "CurrentRank").value_or(0)),
               *kind.startd, kind.knobOf("Rank"), ranked, preemption.request);
  } else {
    const pool::Knob& requirements = negotiator.daemon().knob("PREEMPTION_REQUIREMENTS");
    story.tell(cat(arrives, ": it is another submitter's, and PREEMPTION_REQUIREMENTS is ",
                   requirements.isSet() ? "true" : "empty"),
               negotiator.daemon(), &requirements, slot, preemption.request);
  }
  story.blame();
  if (preemption.way.merges) {
    story.tell(cat("the negotiator makes room for it on ", story.nameOf(*preemption.parent),
                   " by merging dynamic slots"),
               negotiator.daemon(), negotiator.daemon().knob("ALLOW_PSLOT_PREEMPTION"));
  }

  std::vector<Ad> slots =
      preemption.way.merges ? familyOf(story, preemption) : std::vector{story.published(slot)};
  addAll(slots, otherSlots);
  const std::string victim = story.nameOf(slot);
  const auto takesVictim = [&](const negotiator::Choice& choice) {
    const negotiator::SlotVerdict* winner = choice.winner();
    return winner != nullptr && winner->kind == preemption.way.kind && hasItem(winner->victims, victim);
  };
  return story.negotiate(negotiator, preemption.waiting, slot, std::move(slots), takesVictim);
}

}  // namespace condor_policy::prove
