#include "explain/job/journey.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/schedd/admission.h"
#include "engine/schedd/failed_term.h"
#include "engine/source/collections.h"

namespace condor_policy::explanation {
namespace {

using schedd::RouteFit;
using schedd::TransformFate;
using schedd::TransformOutcome;

JourneyStage unmatched(const schedd::Transform& transform, std::string outcome, const classad::Ad& job,
                       const classad::Context& context) {
  const schedd::TransformCondition& condition = *transform.condition();
  const schedd::FailedTerm failed =
      schedd::findFailedTerm(condition.expr, condition.text.str(), job, nullptr, context);
  const bool usesTarget =
      hasItem(classad::references(failed.term), classad::Scope::Target, &classad::Expr::scope);
  return {transform.name, std::move(outcome), failed.words + (usesTarget ? " (there is no TARGET here)" : ""),
          condition.text.spanOf(failed.term.range())};
}

JourneyStage stageOf(const TransformOutcome& outcome, const classad::Context& context) {
  const schedd::Transform& transform = *outcome.transform;
  JourneyStage stage{transform.name, "applied", "", transform.knob->nameSpan()};
  if (outcome.fate == TransformFate::NotLoaded) {
    const Diagnostic error = transform.loadError.value_or(Diagnostic());
    return {transform.name, "not loaded", error.message, error.span};
  }
  if (outcome.fate == TransformFate::NotMatched)
    return unmatched(transform, "skipped", outcome.before, context);
  if (outcome.fate == TransformFate::MayApply)
    stage = unmatched(transform, "may apply", outcome.before, context);
  if (const schedd::TransformStep* const end =
          outcome.failure() != nullptr ? outcome.failure() : outcome.doubt()) {
    stage = {transform.name, outcome.fate == TransformFate::Failed ? "fails" : "unknown",
             end->problem.message, end->problem.span};
  }
  for (const schedd::TransformStep& step : outcome.steps) {
    if (step.effect != schedd::TransformStep::Effect::Skipped) continue;
    const schedd::TransformStatement& statement = *step.statement;
    const std::string_view keyword = schedd::keywordOf(statement.verb);
    const bool differs =
        step.value.text.str() != statement.value.str() && !trim(step.value.text.str()).empty();
    const std::string message = cat(keyword.empty() ? "a line" : cat(keyword, ' ', statement.name.display()),
                                    " is skipped: ", step.problem.message,
                                    differs ? cat(" (it expands to: ", step.value.text.display(), ")") : "");
    stage.skipped.push_back({message, statement.span(), {}, Severity::Warning});
  }
  return stage;
}

std::vector<JourneyStage> stagesOf(const std::vector<TransformOutcome>& outcomes,
                                   const classad::Context& context) {
  std::vector<JourneyStage> stages;
  for (const TransformOutcome& outcome : outcomes) {
    // HTCondor's own transform is of no interest until it applies.
    const bool isBuiltIn = !outcome.transform->knob->nameSpan();
    if (!isBuiltIn || outcome.fate != TransformFate::NotMatched) stages.push_back(stageOf(outcome, context));
  }
  return stages;
}

JourneyStage stageOfRequirement(const schedd::RequirementOutcome& outcome) {
  using Kind = schedd::RequirementResult;
  const std::string& name = outcome.requirement->name;
  const Span whole = outcome.requirement->knob->nameSpan();
  if (outcome.kind == Kind::NotLoaded) return {name, "not loaded", "it does not parse", whole};
  if (outcome.kind == Kind::Met) return {name, "met", "", whole};
  const char* const word = outcome.kind == Kind::Warns     ? "warns"
                           : outcome.kind == Kind::Refuses ? "refuses"
                                                           : "unknown";
  return {name, word, outcome.cause.message, outcome.cause.span};
}

JourneyStage stageOfRoute(const schedd::RouteOutcome& outcome, const schedd::Routing& routing, bool rotates,
                          const classad::Ad& job, const classad::Context& context) {
  const schedd::Route& route = *outcome.route;
  const std::string& name = route.transform.name;
  if (route.problem) return {name, "not loaded", route.problem->message, route.problem->span};
  if (outcome.fit == RouteFit::Closed) return {name, "full", "its MaxJobs or MaxIdleJobs is 0", route.span};
  if (outcome.fit != RouteFit::Matches)
    return unmatched(route.transform, outcome.fit == RouteFit::MayMatch ? "may match" : "skipped", job,
                     context);
  if (&route == routing.route) return {name, "takes it", "", route.span};
  return {name, "matches", rotates ? "" : "it gets the job only while the earlier routes are full",
          route.span};
}

std::string sentenceOnRouting(const schedd::Routing& routing, bool rotates) {
  using Kind = schedd::RoutingKind;
  if (routing.kind == Kind::NotRouted) return cat(" It is not routed: ", routing.cause.message, ".");
  if (routing.kind == Kind::Unknown) return cat(" Its route is not known: ", routing.cause.message, ".");
  const std::string& name = routing.route->transform.name;
  if (routing.kind == Kind::Fails)
    return cat(" The route ", name, " matches it, but ", routing.cause.message, ".");
  if (rotates && std::ranges::count(routing.routes, RouteFit::Matches, &schedd::RouteOutcome::fit) > 1)
    return cat(" Any of the routes that match may take it; ", name, " is shown.");
  return cat(" The route ", name, routing.isInPlace ? " edits it in place." : " takes it.");
}

}  // namespace

Journeys::Journeys(const pool::Pool& pool, const pool::Daemon& schedd, std::int64_t now)
    : host_(pool, schedd), now_(now) {
  if (const pool::Daemon* const router = schedd::routerOn(schedd.host())) router_.emplace(pool, *router);
}

Journey Journeys::follow(const schedd::SubmittedJob& job) const {
  Journey journey{negotiator::idOf(job.ad).text(), host_.receive(job.ad, now_, job.isFromFactory)};
  if (journey.arrival.refusal) return journey;
  journey.passage = schedd::passGates(host_, journey.arrival.queued, now_);
  if (router_) journey.routing = router_->route(journey.arrival.queued, now_);
  return journey;
}

void Journeys::describe(Journey& journey) const {
  const schedd::Arrival& arrival = journey.arrival;
  journey.changes = schedd::changesBetween(arrival.submitted, arrival.transformed, arrival.transforms);
  journey.transforms = stagesOf(arrival.transforms, host_.contextAt(now_));
  journey.requirements = mapEach(arrival.requirements, stageOfRequirement);
  journey.grounds = arrival.grounds;
  if (!router_ || !journey.routing) return;
  const schedd::Routing& routing = *journey.routing;
  const classad::Context context = router_->contextAt(now_);
  for (const schedd::RouteOutcome& outcome : routing.routes)
    journey.routes.push_back(stageOfRoute(outcome, routing, router_->rotates(), arrival.queued, context));
  journey.routerTransforms = stagesOf(routing.transforms, context);
  journey.grounds.add(routing.grounds);
}

void Journeys::add(const std::vector<schedd::SubmittedJob>& jobs, bool together) {
  const std::size_t first = journeys_.size();
  std::optional<schedd::SubmitRefusal> refusal;
  if (together && !jobs.empty() && !jobs.front().isFromFactory)
    refusal = schedd::refusalOfCount(host_.schedd(), static_cast<double>(jobs.size()));
  const schedd::SubmittedJob* model = nullptr;
  for (const schedd::SubmittedJob& job : jobs) {
    const bool isFull = journeys_.size() >= kMaxJourneys;
    ++omitted_;
    if (isFull && (refusal || (model != nullptr && job.commands && model->commands == job.commands)))
      continue;
    Journey journey = follow(job);
    model = journey.arrival.readsJobNumber ? nullptr : &job;
    if (isFull && (!journey.arrival.refusal || anyIsRefused())) continue;
    if (together && !refusal && journey.arrival.refusal) {
      refusal = journey.arrival.refusal;
      refusal->cause.message = cat("job ", journey.job, " of the same submission is refused");
    }
    --omitted_;
    journeys_.push_back(std::move(journey));
  }
  for (Journey& journey : std::span(journeys_).subspan(first)) {
    if (refusal) {
      if (!journey.arrival.refusal) journey.arrival.refusal = refusal;
      journey.passage.reset();
      journey.routing.reset();
    }
    describe(journey);
  }
}

bool Journeys::anyIsRefused() const {
  return std::any_of(journeys_.rbegin(), journeys_.rend(),
                     [](const Journey& one) { return one.arrival.refusal.has_value(); });
}

std::string Journeys::verdictOn(const Journey& journey, std::string_view job) const {
  const schedd::Arrival& arrival = journey.arrival;
  if (arrival.refusal) return cat("The schedd refuses job ", job, ": ", arrival.refusal->cause.message, ".");
  // What a statement with no space after its name sets is only in the queue.
  const std::size_t changes =
      journey.changes.empty()
          ? schedd::changesBetween(arrival.submitted, arrival.queued, arrival.transforms).size()
          : journey.changes.size();
  std::string text = cat("The schedd accepts job ", job,
                         changes == 0 ? " as it is" : " and changes " + counted(changes, "attribute"), ".");
  if (!arrival.doubts.empty())
    text = cat("The schedd may refuse job ", job, ": ", arrival.doubts.front().message, ".");
  if (arrival.doubts.empty() && arrival.grounds.has(config::PremiseKind::UnreadFile))
    text.insert(text.size() - 1, ", going by the files that were read");
  const bool isRouted =
      journey.routing && journey.routing->kind == schedd::RoutingKind::Routed && !journey.routing->isInPlace;
  if (router_ && journey.routing) text += sentenceOnRouting(*journey.routing, router_->rotates());
  if (!journey.passage || isRouted) return text;
  if (const std::optional<schedd::ClosedGate>& closed = journey.passage->closed)
    return cat(text, " It stays idle: ", closed->cause.message, ".");
  if (const std::optional<Diagnostic>& doubt = journey.passage->doubt)
    return cat(text, " It may stay idle: ", doubt->message, ".");
  return journey.passage->runsOnSubmitHost ? text + " It runs on the submit host." : text;
}

}  // namespace condor_policy::explanation
