#include <algorithm>

#include "engine/classad/unparse.h"
#include "explain/job/journey.h"

namespace condor_policy::explanation {
namespace {

Json jsonOfExpr(const classad::Expr& value) {
  return value ? Json(classad::unparse(value, classad::Style::Old)) : Json();
}

Json jsonOfAd(const classad::Ad& ad) {
  std::vector<std::string_view> names = ad.names();
  std::sort(names.begin(), names.end(), LessIgnoreCase());
  std::vector<Json::Member> members;
  members.reserve(names.size());
  for (const std::string_view name : names) members.emplace_back(name, jsonOfExpr(ad.find(name)));
  return Json::object(std::move(members));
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
                         {"reason", stage.reason.empty() ? Json() : Json(stage.reason)},
                         {"span", toJson(stage.span)},
                         {"skipped_statements",
                          Json::array(stage.skipped, [](const Diagnostic& one) { return toJson(one); })}});
  });
}

Json jsonOfRouting(const Journeys& journeys, const Journey& journey, const schedd::Routing& routing) {
  using Kind = schedd::Routing::Kind;
  const bool isRouted = routing.kind == Kind::Routed;
  return Json::object(
      {{"outcome", isRouted                          ? "routed"
                   : routing.kind == Kind::NotRouted ? "not-routed"
                   : routing.kind == Kind::Fails     ? "fails"
                                                     : "unknown"},
       {"route", routing.route != nullptr ? Json(routing.route->transform.name) : Json()},
       {"reason", isRouted ? Json() : Json(routing.cause.message)},
       {"in_place", routing.isInPlace},
       {"routes", jsonOfStages(journeys.routesOf(journey))},
       {"transforms", jsonOfStages(journeys.routerTransformsOf(journey))},
       {"changes", jsonOfChanges(schedd::changesBetween(routing.copy, routing.routed, routing.transforms))},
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
    if (outcome.kind == schedd::RequirementOutcome::Kind::Warns) warnings.push(outcome.message);
  }
  const config::Taken accepted = arrival.isAccepted();
  return Json::object(
      {{"job", journey.job},
       {"verdict", journeys.verdictOn(journey)},
       {"accepted", accepted == config::Taken::Unknown ? Json() : Json(accepted == config::Taken::Yes)},
       {"refusal", refusal},
       {"submit_warnings", warnings},
       {"transforms", jsonOfStages(journeys.transformsOf(journey))},
       {"changes",
        jsonOfChanges(schedd::changesBetween(arrival.submitted, arrival.transformed, arrival.transforms))},
       {"submit_requirements", jsonOfStages(journeys.requirementsOf(journey))},
       {"kept_idle_by", gate},
       {"routing", journey.routing ? jsonOfRouting(journeys, journey, *journey.routing) : Json()},
       {"rests_on", Json::array(premisesOf(journey),
                                [](const config::Premise& premise) { return Json(premise.clause); })},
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
