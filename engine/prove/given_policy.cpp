#include "engine/prove/given_policy.h"

#include "engine/classad/walk.h"
#include "engine/facts/policy.h"
#include "engine/schedd/jobs.h"
#include "engine/schedd/periodic_policy.h"
#include "engine/solve/domain.h"

namespace condor_policy::prove {
namespace {

using Action = schedd::PeriodicDecision::Action;

// The attribute of a job with these traits, once it is in the queue. Empty if that is not certain.
classad::Expr givenTo(const classad::Ad& traits, const schedd::SubmitHost& host, std::string_view attribute) {
  classad::AdBuilder job(schedd::plainJob({.schedd = &host.schedd(), .now = solve::kOrdinaryTime}));
  for (const std::string_view name : traits.names()) {
    // The transforms run before any start.
    if (facts::jobLifeOf(name, host.schedd().version()) != facts::JobLife::WrittenAtStart)
      job.set(name, traits.find(name));
  }
  const schedd::Arrival arrival = host.receive(job.build(), solve::kOrdinaryTime);
  const classad::Expr given = arrival.queued.find(attribute);
  return arrival.isAccepted() == config::Taken::Yes && given && !given.hasUnknown() ? given : classad::Expr();
}

Evictor givenLimit(const schedd::SubmitHost& host, const schedd::GivenValue& given,
                   const schedd::OwnLimit& limit, std::string_view whom) {
  const classad::Expr test =
      schedd::periodicTest(classad::rewrite(limit.test, [&](const classad::Expr& node) {
        return node.isAttribute(limit.attribute) ? classad::Expr::parentheses(given.value) : classad::Expr();
      }));
  const auto add = [test, given, &host, &limit](Scenario& scenario, Placement start,
                                                Placement running) -> EvictorStep {
    const AdId job = scenario.asShadowed(running);
    // A date that the transform works out is counted from the time at which it was tried.
    if (limit.attribute == "TimerRemove") scenario.fixClock(solve::kOrdinaryTime);
    scenario.queueAt(start.job, host.schedd());
    // A later statement may replace it.
    if (given.value.kind() == classad::Kind::Literal)
      scenario.require(classad::Expr::binary(classad::Op::Is, ownAttribute(limit.attribute), given.value),
                       start.job);
    if (given.onlyIf) scenario.require(given.onlyIf, start.job);
    scenario.require(test, job);
    return {[=, &host, &limit](Story& story) {
      const Action action = limit.decision.action;
      story.result().cause = action == Action::Hold     ? Cause::SystemHold
                             : action == Action::Remove ? Cause::SystemRemove
                                                        : Cause::SystemVacate;
      story.result().summary = cat("by the ", limit.attribute, " that the submit host gives it");
      story.tell(cat(story.when(job), " it is ",
                     action == Action::Hold     ? "put on hold"
                     : action == Action::Remove ? "removed"
                                                : "evicted",
                     " by its ", limit.attribute, ", which ", given.knob->name(), " sets",
                     limit.needsAttribute ? " to what is not a number" : ""),
                 host.schedd(), *given.knob);
      story.blame();
      const classad::Expr again =
          givenTo(story.published(start.job).without(limit.attribute), host, limit.attribute);
      if (again) story.set(job, limit.attribute, again);
      return again && story.holds(schedd::periodicTest(limit.test), job);
    }};
  };
  return {cat("the ", limit.attribute, " that ", given.knob->name(), " gives ", whom,
              limit.needsAttribute ? " is a number" : " does not end it"),
          false, add};
}

}  // namespace

void addGivenPolicies(Inquiry& inquiry, const pool::Daemon& schedd, std::vector<Evictor>& evictors) {
  const Queue* const queue = inquiry.queues().of(schedd);
  if (queue == nullptr) return;
  for (const schedd::GivenValue& given : queue->model.given) {
    if (facts::isListedIn("OCUWilling OtherJobRemoveRequirements MaxTransfer*MB JobLeaseExpiration",
                          given.attribute))
      inquiry.doubt(given.knob->nameSpan(), given.knob->name(), " gives a job its ", given.attribute,
                    ", which may end it in a way that is not modelled");
  }
  for (const schedd::OwnLimit& limit : schedd::ownLimits()) {
    if (schedd.version() < limit.since) continue;
    for (schedd::GivenValue given : queue->model.given) {
      if (given.attribute.empty()) {
        inquiry.doubt(given.knob->nameSpan(), given.knob->name(),
                      " may give a job any limit, such as PeriodicHold");
      }
      if (!equalsIgnoreCase(given.attribute, limit.attribute)) continue;
      if (const pool::Knob& rounding = schedd.knob(cat("SCHEDD_ROUND_ATTR_", limit.attribute));
          rounding.isSet()) {
        inquiry.doubt(rounding.valueSpan(), "the schedd rounds up the ", limit.attribute,
                      " that a job is given, which is not modelled");
        continue;
      }
      const bool isExact = !given.value.hasUnknown();
      if (!isExact) {
        inquiry.doubt(given.knob->nameSpan(), given.knob->name(), " gives a job its ", limit.attribute,
                      ", and how it works that out from the job is not modelled");
        given.value = givenTo({}, *queue->host, limit.attribute);
      }
      if (given.value)
        evictors.push_back(
            givenLimit(*queue->host, given, limit, isExact ? "it" : "a job with default settings"));
    }
  }
}

}  // namespace condor_policy::prove
