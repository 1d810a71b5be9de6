#include "explain/job/journey.h"

#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/schedd/admission.h"
#include "engine/schedd/failed_term.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::explanation {
namespace {

using schedd::TransformOutcome;

JourneyStage unmatched(const schedd::Transform& transform, std::string outcome, const classad::Ad& job,
                       const classad::Context& context) {
  const schedd::TransformCondition& condition = *transform.condition();
  const schedd::FailedTerm failed =
      schedd::findFailedTerm(condition.expr, condition.text.str(), job, nullptr, context);
  const std::vector<classad::Expr> read = classad::references(failed.term);
  const bool usesTarget = std::any_of(read.begin(), read.end(), [](const classad::Expr& one) {
    return one.scope() == classad::Scope::Target;
  });
  return {transform.name, std::move(outcome), failed.words + (usesTarget ? " (there is no TARGET here)" : ""),
          condition.text.spanOf(failed.term.range())};
}

JourneyStage stageOf(const TransformOutcome& outcome, const classad::Context& context) {
  using Kind = TransformOutcome::Kind;
  const schedd::Transform& transform = *outcome.transform;
  JourneyStage stage{transform.name, "applied", "", transform.knob->nameSpan()};
  if (outcome.kind == Kind::NotLoaded) {
    const Diagnostic error = transform.loadError.value_or(Diagnostic());
    return {transform.name, "not loaded", error.message, error.span};
  }
  if (outcome.kind == Kind::NotMatched) return unmatched(transform, "skipped", outcome.before, context);
  if (outcome.kind == Kind::MayApply) stage = unmatched(transform, "may apply", outcome.before, context);
  if (const schedd::TransformStep* const end =
          outcome.failure() != nullptr ? outcome.failure() : outcome.doubt()) {
    stage = {transform.name, outcome.kind == Kind::Failed ? "fails" : "unknown", end->problem.message,
             end->problem.span};
  }
  for (const schedd::TransformStep& step : outcome.steps) {
    if (step.effect != schedd::TransformStep::Effect::Skipped) continue;
    const schedd::TransformStatement& statement = *step.statement;
    const std::string_view keyword = schedd::keywordOf(statement.verb);
    const bool differs =
        step.value.text.str() != statement.value.str() && !trim(step.value.text.str()).empty();
    stage.skipped.push_back({cat(keyword.empty() ? "a line" : cat(keyword, ' ', statement.name.display()),
                                 " is skipped: ", step.problem.message,
                                 differs ? cat(" (it expands to: ", step.value.text.display(), ")") : ""),
                             statement.span(),
                             {},
                             Severity::Warning});
  }
  return stage;
}

std::vector<JourneyStage> stagesOf(const std::vector<TransformOutcome>& outcomes,
                                   const classad::Context& context) {
  std::vector<JourneyStage> stages;
  for (const TransformOutcome& outcome : outcomes) {
    // HTCondor's own transform is of no interest until it applies.
    const bool isBuiltIn = !outcome.transform->knob->nameSpan();
    if (!isBuiltIn || outcome.kind != TransformOutcome::Kind::NotMatched)
      stages.push_back(stageOf(outcome, context));
  }
  return stages;
}

std::string sentenceOnRouting(const schedd::Routing& routing, bool rotates) {
  using Kind = schedd::Routing::Kind;
  if (routing.kind == Kind::NotRouted) return cat(" It is not routed: ", routing.cause.message, ".");
  if (routing.kind == Kind::Unknown) return cat(" Its route is not known: ", routing.cause.message, ".");
  const std::string& name = routing.route->transform.name;
  if (routing.kind == Kind::Fails)
    return cat(" The route ", name, " matches it, but ", routing.cause.message, ".");
  const auto matches = [](const schedd::RouteOutcome& one) {
    return one.kind == schedd::RouteOutcome::Kind::Matches;
  };
  if (rotates && std::count_if(routing.routes.begin(), routing.routes.end(), matches) > 1)
    return cat(" Any of the routes that match may take it; ", name, " is shown.");
  return cat(" The route ", name, routing.isInPlace ? " edits it in place." : " takes it.");
}

}  // namespace

Journeys::Journeys(const pool::Pool& pool, const pool::Daemon& schedd, std::int64_t now)
    : host_(pool, schedd), now_(now) {
  if (const pool::Daemon* const router = schedd::routerOn(schedd.host()))
    router_ = std::make_unique<const schedd::JobRouter>(pool, *router);
}

Journey Journeys::follow(const schedd::SubmittedJob& job) const {
  Journey journey{cat(startd::integerIn(job.ad, "ClusterId").value_or(0), '.',
                      startd::integerIn(job.ad, "ProcId").value_or(0)),
                  host_.receive(job.ad, now_, job.isFromFactory)};
  if (journey.arrival.refusal) return journey;
  journey.passage = schedd::passGates(host_, journey.arrival.queued, now_);
  if (router_) journey.routing = router_->route(journey.arrival.queued, now_);
  return journey;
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
  for (std::size_t at = first; refusal && at < journeys_.size(); ++at) {
    Journey& journey = journeys_[at];
    if (!journey.arrival.refusal) journey.arrival.refusal = refusal;
    journey.passage.reset();
    journey.routing.reset();
  }
}

bool Journeys::anyIsRefused() const {
  return std::any_of(journeys_.rbegin(), journeys_.rend(),
                     [](const Journey& one) { return one.arrival.refusal.has_value(); });
}

std::string Journeys::verdictOn(const Journey& journey) const {
  const schedd::Arrival& arrival = journey.arrival;
  if (arrival.refusal)
    return cat("The schedd refuses job ", journey.job, ": ", arrival.refusal->cause.message, ".");
  const std::size_t changes =
      schedd::changesBetween(arrival.submitted, arrival.transformed, arrival.transforms).size();
  std::string text =
      !arrival.doubts.empty()
          ? cat("The schedd may refuse job ", journey.job, ": ", arrival.doubts.front().message, ".")
      : changes == 0
          ? cat("The schedd accepts job ", journey.job, " as it is.")
          : cat("The schedd accepts job ", journey.job, " and changes ", counted(changes, "attribute"), ".");
  if (arrival.doubts.empty() && arrival.grounds.has(config::Premise::Kind::UnreadFile))
    text.insert(text.size() - 1, ", going by the files that were read");
  const bool isRouted = journey.routing && journey.routing->kind == schedd::Routing::Kind::Routed &&
                        !journey.routing->isInPlace;
  if (journey.routing) text += sentenceOnRouting(*journey.routing, router_->rotates());
  if (!journey.passage || isRouted) return text;
  if (const std::optional<schedd::ClosedGate>& closed = journey.passage->closed)
    return cat(text, " It stays idle: ", closed->cause.message, ".");
  if (const std::optional<Diagnostic>& doubt = journey.passage->doubt)
    return cat(text, " It may stay idle: ", doubt->message, ".");
  return journey.passage->runsOnSubmitHost ? text + " It runs on the submit host." : text;
}

std::vector<JourneyStage> Journeys::transformsOf(const Journey& journey) const {
  return stagesOf(journey.arrival.transforms, host_.contextAt(now_));
}

std::vector<JourneyStage> Journeys::routerTransformsOf(const Journey& journey) const {
  return journey.routing ? stagesOf(journey.routing->transforms, router_->contextAt(now_))
                         : std::vector<JourneyStage>();
}

std::vector<JourneyStage> Journeys::requirementsOf(const Journey& journey) const {
  using Kind = schedd::RequirementOutcome::Kind;
  std::vector<JourneyStage> stages;
  for (const schedd::RequirementOutcome& outcome : journey.arrival.requirements) {
    const schedd::SubmitRequirement& requirement = *outcome.requirement;
    JourneyStage& stage =
        stages.emplace_back(JourneyStage{requirement.name, "met", "", requirement.knob->nameSpan()});
    if (outcome.kind == Kind::NotLoaded)
      stage = {requirement.name, "not loaded", "it does not parse", stage.span};
    if (outcome.kind == Kind::NotLoaded || outcome.kind == Kind::Met) continue;
    const schedd::FailedTerm failed =
        schedd::findFailedTerm(requirement.test, requirement.knob->expansion().text.str(), host_.ad(),
                               &journey.arrival.transformed, host_.contextAt(now_));
    stage.outcome = outcome.kind == Kind::Warns     ? "warns"
                    : outcome.kind == Kind::Refuses ? "refuses"
                                                    : "unknown";
    stage.reason = failed.words;
    stage.span = requirement.knob->spanOf(failed.term);
  }
  return stages;
}

std::vector<JourneyStage> Journeys::routesOf(const Journey& journey) const {
  using Kind = schedd::RouteOutcome::Kind;
  std::vector<JourneyStage> stages;
  if (!journey.routing) return stages;
  for (const schedd::RouteOutcome& outcome : journey.routing->routes) {
    const schedd::Route& route = *outcome.route;
    const std::string& name = route.transform.name;
    if (route.problem) {
      stages.push_back({name, "not loaded", route.problem->message, route.problem->span});
    } else if (outcome.kind == Kind::Closed) {
      stages.push_back({name, "full", "its MaxJobs or MaxIdleJobs is 0", route.span});
    } else if (outcome.kind != Kind::Matches) {
      stages.push_back(unmatched(route.transform, outcome.kind == Kind::MayMatch ? "may match" : "skipped",
                                 journey.arrival.queued, router_->contextAt(now_)));
    } else if (&route == journey.routing->route) {
      stages.push_back({name, "takes it", "", route.span});
    } else {
      stages.push_back({name, "matches",
                        router_->rotates() ? "" : "it gets the job only while the earlier routes are full",
                        route.span});
    }
  }
  return stages;
}

std::vector<config::Premise> premisesOf(const Journey& journey) {
  config::Grounds grounds = journey.arrival.grounds;
  if (journey.routing) grounds.add(journey.routing->grounds);
  return grounds.premises();
}

}  // namespace condor_policy::explanation
