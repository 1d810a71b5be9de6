#include "engine/prove/refused_job.h"

#include "engine/classad/parser.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/preemption.h"
#include "engine/solve/domain.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

std::optional<StoryEvent> shortage(const SlotKind& kind, const classad::Ad& job) {
  if (negotiator::numberIn(job, "RequestGPUs") > 0 && kind.plan->findResource("GPUs") == nullptr)
    return StoryEvent{cat("on ", kind.hosts.front(), " no slot has GPUs, and the job asks for them")};
  for (const SlotResource& resource : kind.resources) {
    const double asked = negotiator::numberIn(job, "Request" + resource.name).value_or(0);
    const std::optional<double> most = resource.most();
    if (!most || asked <= *most) continue;
    return StoryEvent{cat("on ", kind.hosts.front(), " a slot has at most ", resource.name, " = ", *most,
                          ", and the job asks for ", asked),
                      &kind.startd->host(),
                      resource.knob.empty() ? nullptr : &kind.startd->knob(resource.knob), resource.span};
  }
  return std::nullopt;
}

// The event that was told last, and the slot that it is about, join the result.
void keepTold(Story& story, AdId slot, Counterexample& result) {
  result.events.push_back(story.result().events.back());
  result.slots.push_back(story.published(slot));
}

// ", which has Memory = 512 where the job asks for 1000", or "".
std::string lackIn(const Story& story, Placement at) {
  for (const SlotResource& resource : story.kindOf(at.slot).resources) {
    const std::optional<double> has = negotiator::numberIn(story.ad(at.slot), resource.name);
    const double asked = negotiator::numberIn(story.ad(at.job), "Request" + resource.name).value_or(0);
    if (has && *has < asked)
      return cat(", which has ", resource.name, " = ", *has, " where the job asks for ", asked);
  }
  return "";
}

// False if the negotiator does not match the job in the first place.
bool tellRefusedClaim(const Inquiry& inquiry, const OfferedSlot& offer, const classad::Ad& job,
                      Counterexample& result) {
  const SlotKind& kind = *offer.kind;
  auto [scenario, slot] = meeting(inquiry, offer, job);
  scenario.require(idleMatch(scenario, *offer.negotiator, slot, kWaitingJob));
  const ClaimSteps steps = scenario.addClaimSteps(slot, kWaitingJob);
  scenario.require(solve::negated(steps.pass));
  solve::Answer answer = scenario.ask();
  if (!answer.witness) return false;
  Story story(inquiry.property(), scenario, std::move(*answer.witness));
  const std::string place = cat("on ", kind.hosts.front(), ' ');
  const std::string matched = place + "the job is matched, but ";
  const bool isAskedInVain = !story.holds(startd::policyTests().accepts, steps.asked.slot, steps.asked.job);
  if (kind.partitionable && kind.hasConsumptionPolicy &&
      !story.holds(consumesProperly(kind), slot, kWaitingJob)) {
    story.tell(place + "the consumption policy gives the job less than 0 of a resource, or 0 of them all",
               *kind.startd, kind.startd->knob("CONSUMPTION_POLICY"));
  } else if (kind.partitionable && !kind.hasConsumptionPolicy &&
             story.holds(classad::parseBuiltIn("MY.RequestCpus < 1"), steps.asked.job)) {
    story.tell(matched + "the startd refuses a request that comes to no core", *kind.startd,
               kind.startd->knob("MODIFY_REQUEST_EXPR_REQUESTCPUS"));
  } else if (!isAskedInVain &&
             story.holds(startd::policyTests().isOwner, steps.claimed.slot, steps.claimed.job)) {
    story.tell(matched + "the startd gives the claim up at once, since IS_OWNER is true", *kind.startd,
               kind.knobOf("IsOwner"), steps.claimed.slot, steps.claimed.job);
  } else {
    const Placement at = isAskedInVain ? steps.asked : steps.activated;
    const bool startRefuses = !story.holds(ownAttribute("Start"), at.slot, at.job);
    story.tell(cat(matched, startRefuses ? "START is not true on " : "it does not fit ",
                   isAskedInVain && kind.partitionable ? "the dynamic slot that is made for it"
                                                       : "the slot once that is claimed",
                   startRefuses ? "" : lackIn(story, at)),
               *kind.startd, startRefuses ? kind.knobOf("Start") : nullptr, at.slot, at.job);
  }
  keepTold(story, slot, result);
  return true;
}

// False unless the job would start but for its submit host.
bool tellClosedGate(const Inquiry& inquiry, const std::vector<Gate>& gates, const OfferedSlot& offer,
                    const classad::Ad& job, Counterexample& result) {
  for (const Gate& gate : gates) {
    auto [scenario, slot] = meeting(inquiry, offer, job);
    scenario.require(startsOn(scenario, *offer.negotiator, slot, kWaitingJob));
    scenario.require(solve::negated(passesGate(scenario, gate, kWaitingJob, slot)));
    solve::Answer answer = scenario.ask();
    if (!answer.witness) continue;
    Story story(inquiry.property(), scenario, std::move(*answer.witness));
    const std::string text =
        cat("a slot on ", offer.kind->hosts.front(), " would take the job, but for its submit host's ",
            gate.knob->name(), gate.remark);
    if (gate.test.identity() == gate.knob->expr().identity()) {
      story.tell(text, *gate.daemon, gate.knob, kWaitingJob, slot);
    } else {
      story.tell(text, *gate.daemon, *gate.knob);
    }
    keepTold(story, slot, result);
    return true;
  }
  return false;
}

// Why a slot that is large enough, if there is one, does not take the job.
void tellRefusalBy(const Inquiry& inquiry, const std::vector<Gate>& gates, const OfferedSlot& offer,
                   const classad::Ad& job, Counterexample& result) {
  const SlotKind& kind = *offer.kind;
  if (const std::optional<StoryEvent> tooSmall = shortage(kind, job))
    return result.events.push_back(*tooSmall);
  if (startd::hasNoJobNetworking(*kind.startd) &&
      !classad::evaluateAttribute("WantJobNetworking", job).isFalse()) {
    const pool::Knob& knob = kind.startd->host().viewAs("STARTER").knob("NO_JOB_NETWORKING");
    return result.events.push_back(
        {cat("on ", kind.hosts.front(), " the slots take only jobs with want_job_networking = false"),
         &kind.startd->host(), &knob, knob.valueSpan()});
  }
  if (tellClosedGate(inquiry, gates, offer, job, result)) return;
  if (kind.mayRefuseClaim() && tellRefusedClaim(inquiry, offer, job, result)) return;
  auto [scenario, slot] = meeting(inquiry, offer, job);
  scenario.require(offer.negotiator->tests().jobAccepts, slot, kWaitingJob);
  const AdId request = scenario.asOffered(kWaitingJob);
  solve::Answer answer = scenario.ask();
  if (!answer.witness) return;

  Story story(inquiry.property(), scenario, std::move(*answer.witness));
  const pool::Daemon& negotiator = offer.negotiator->daemon();
  const std::string place = cat("on ", kind.hosts.front(), ' ');
  const classad::Value start = story.valueOf(ownAttribute("Start"), slot, request);
  const classad::Expr& jobConstraint = offer.negotiator->policy().jobConstraint;
  if (!start.isTrue()) {
    story.tell(cat(place, "START is ",
                   start.isFalse()       ? "false"
                   : start.isUndefined() ? "UNDEFINED"
                                         : "ERROR",
                   " for the job",
                   story.holds(ownAttribute("Start"), slot, kWaitingJob)
                       ? ", as far as the schedd sends it to the negotiator"
                       : ""),
               *kind.startd, kind.knobOf("Start"), slot, request);
  } else if (kind.attributes.has("Offline") && story.holds(ownAttribute("Offline"), slot)) {
    story.tell(place + "the slots say that they are Offline, so they are never claimed", *kind.startd,
               kind.knobOf("Offline"), slot, {});
  } else if (story.holds(offer.negotiator->tests().claimed, slot)) {
    story.tell(
        place + "the config gives the idle slots a user or an AccountingGroup, so they seem to be claimed",
        *kind.startd, kind.knobOf(kind.attributes.has("AccountingGroup") ? "AccountingGroup" : "RemoteUser"),
        slot, {});
  } else if (!story.holds(offer.negotiator->tests().inPool, slot)) {
    story.tell(place + "the negotiator leaves the slots out", negotiator,
               &negotiator.knob("NEGOTIATOR_SLOT_CONSTRAINT"), slot, {});
  } else if (jobConstraint && !story.holds(jobConstraint, kWaitingJob)) {
    story.tell("the negotiator leaves the job out", negotiator, &negotiator.knob("NEGOTIATOR_JOB_CONSTRAINT"),
               kWaitingJob, {});
  } else if (negotiator::isParallel(job) && !kind.attributes.has("DedicatedScheduler")) {
    story.tell(place + "no slot names a DedicatedScheduler, which a parallel job needs");
  } else {
    story.tell(negotiator::needsSlot(job) ? place + "the slot's Requirements are not true for the job"
                                          : "a job of this universe runs on no execute slot");
  }
  keepTold(story, slot, result);
}

}  // namespace

std::pair<Scenario, AdId> meeting(const Inquiry& inquiry, const OfferedSlot& offer, const classad::Ad& job) {
  Scenario scenario = inquiry.scenario();
  scenario.addGivenJob(job);
  const AdId slot = scenario.addIdleSlot("slot", *offer.kind, offer.negotiator);
  scenario.require(cat("CurrentTime >= ", solve::kOrdinaryTime), slot);
  // A start must not rest on a state that cannot be.
  const NameSet read = offer.kind->namesBehind({"Start"});
  if (read.contains("CondorLoadAvg") && read.contains("LoadAvg"))
    scenario.require("MY.CondorLoadAvg <= MY.LoadAvg", slot);
  if (read.contains("ConsoleIdle") && read.contains("KeyboardIdle") &&
      offer.kind->startd->knob("SLOTS_CONNECTED_TO_CONSOLE").integer() <=
          offer.kind->startd->knob("SLOTS_CONNECTED_TO_KEYBOARD").integer())
    scenario.require("(MY.KeyboardIdle > MY.ConsoleIdle) =!= true", slot);
  return {std::move(scenario), slot};
}

Counterexample tellRefusal(const Inquiry& inquiry, const std::vector<OfferedSlot>& offers,
                           const std::vector<Gate>& gates, const Scenario& scenario,
                           const solve::Witness& witness) {
  Story story(inquiry.property(), scenario, witness);
  story.introduce(kWaitingJob, "job");
  Counterexample result = std::move(story.result());
  result.cause = Cause::Refused;
  result.summary = "there is such a job that no slot takes, in any state";
  result.now = witness.now;
  for (const OfferedSlot& offer : offers)
    tellRefusalBy(inquiry, gates, offer, witness.ads[kWaitingJob], result);
  if (result.events.empty()) result.events.push_back({"no slot is large enough for the job"});
  if (const StoryEvent* written =
          firstThat(result.events, [](const StoryEvent& event) { return bool(event.span); }))
    result.culprit = written - result.events.data();
  result.startd = offers.front().kind->startd;
  result.negotiation = {&offers.front().negotiator->daemon(), result.actors.front().ad, result.slots};
  return result;
}

}  // namespace condor_policy::prove
