#include <algorithm>

#include "engine/classad/unparse.h"
#include "engine/source/collections.h"
#include "explain/job/journey.h"

namespace condor_policy::explanation {
namespace {

Json jsonOfExpr(const classad::Expr& value) {
  return value ? Json(classad::unparse(value, classad::Style::Old)) : Json();
}

Json jsonOfAd(const classad::Ad& ad) {
  std::vector<std::string_view> names = ad.names();
  std::ranges::sort(names, LessIgnoreCase());
  return Json::object(
      mapEach(names, [&ad](std::string_view name) { return Json::Member(name, jsonOfExpr(ad.find(name))); }));
}

Json jsonOfChanges(const std::vector<schedd::AttributeChange>& changes) {
  return Json::array(changes, [](const schedd::AttributeChange& change) {
    return Json::object({{"attribute", change.edit.attribute},
                         {"from", jsonOfExpr(change.edit.before)},
                         {"to", jsonOfExpr(change.edit.after)},
                         {"transform", change.transform->name},
                         {"span", toJson(change.span)}});
  });
}

Json jsonOfStages(const std::vector<JourneyStage>& stages) {
  return Json::array(stages, [](const JourneyStage& stage) {
    return Json::object({{"name", stage.name},
                         {"outcome", stage.outcome},
                         {"reason", textOrNull(stage.reason)},
                         {"span", toJson(stage.span)},
                         {"skipped_statements",
                          Json::array(stage.skipped, [](const Diagnostic& one) { return toJson(one); })}});
  });
}

Json jsonOfRouting(const Journey& journey, const schedd::Routing& routing) {
  using Kind = schedd::RoutingKind;
  const bool isRouted = routing.kind == Kind::Routed;
  return Json::object({{"outcome", isRouted                          ? "routed"
                                   : routing.kind == Kind::NotRouted ? "not-routed"
                                   : routing.kind == Kind::Fails     ? "fails"
                                                                     : "unknown"},
                       {"route", routing.route != nullptr ? Json(routing.route->transform.name) : Json()},
                       {"reason", isRouted ? Json() : Json(routing.cause.message)},
                       {"in_place", routing.isInPlace},
                       {"routes", jsonOfStages(journey.routes)},
                       {"transforms", jsonOfStages(journey.routerTransforms)},
                       {"changes", jsonOfChanges(routing.changes)},
                       {"ad", isRouted ? jsonOfAd(routing.routed) : Json()}});
}

Json jsonOfJourney(const Journeys& journeys, const Journey& journey) {
  const schedd::Arrival& arrival = journey.arrival;
  Json refusal;
  if (arrival.refusal) {
    refusal = Json::object({{"knob", arrival.refusal->knob},
                            {"reason", arrival.refusal->cause.message},
                            {"span", toJson(arrival.refusal->cause.span)},
                            {"message", arrival.refusal->message}});
  }
  Json gate;
  if (journey.passage && journey.passage->closed) {
    const schedd::ClosedGate& closed = *journey.passage->closed;
    gate = Json::object(
        {{"name", closed.name}, {"reason", closed.cause.message}, {"span", toJson(closed.cause.span)}});
  }
  Json warnings = Json::array();
  for (const schedd::RequirementOutcome& outcome : arrival.requirements) {
    if (outcome.kind == schedd::RequirementResult::Warns) warnings.push(outcome.message);
  }
  const config::Taken accepted = arrival.isAccepted();
  return Json::object(
      {{"job", journey.job},
       {"verdict", journeys.verdictOn(journey, journey.job)},
       {"accepted", accepted == config::Taken::Unknown ? Json() : Json(accepted == config::Taken::Yes)},
       {"refusal", refusal},
       {"submit_warnings", warnings},
       {"transforms", jsonOfStages(journey.transforms)},
       {"changes", jsonOfChanges(journey.changes)},
       {"submit_requirements", jsonOfStages(journey.requirements)},
       {"kept_idle_by", gate},
       {"routing", journey.routing ? jsonOfRouting(journey, *journey.routing) : Json()},
       {"rests_on", Json::array(journey.grounds.premises(), std::mem_fn(&config::Premise::clause))},
       {"ad", jsonOfAd(arrival.transformed)}});
}

}  // namespace

Json toJson(const Journeys& journeys, const std::vector<std::string>& assumptions) {
  const pool::Host& host = journeys.host().schedd().host();
  return Json::object(
      {{"condor_version", host.version().text()},
       {"submit_host", host.isStandIn() ? Json() : Json(host.name())},
       {"jobs",
        Json::array(journeys.all(), [&](const Journey& one) { return jsonOfJourney(journeys, one); })},
       {"omitted", journeys.omitted()},
       {"assumptions", Json::array(assumptions)}});
}

}  // namespace condor_policy::explanation
