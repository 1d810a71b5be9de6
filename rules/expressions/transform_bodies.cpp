#include "rules/expressions/transform_bodies.h"

#include "engine/config/condition.h"
#include "rules/expressions/attribute_lists.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {

using schedd::TransformRun;
using schedd::Verb;

std::string TransformBody::inWords() const {
  return cat(role == BodyRole::Route ? "the route " : "the transform ", transform().name);
}

config::TracedText nameTestedBy(const schedd::TransformStatement& statement) {
  if (statement.verb != Verb::If && statement.verb != Verb::Elif) return {};
  const std::string_view text = config::conditionProper(statement.value.str());
  const std::vector<std::string_view> words = splitAny(text, " \t");
  if (words.size() != 2 || !equalsIgnoreCase(words.front(), "defined")) return {};
  return statement.value.slice(lint::rangeOf(words.back(), statement.value.str()));
}

TransformBodies::TransformBodies(lint::RuleContext& context, const pool::Host& host) {
  const std::vector<std::string> names = assignedKnobs(*host.daemons().front());
  const bool hasPolicy = std::ranges::any_of(names, [](const std::string& name) {
    return startsWithIgnoreCase(name, "JOB_TRANSFORM_") || startsWithIgnoreCase(name, "SUBMIT_REQUIREMENT_");
  });
  if (host.runs(pool::DaemonKind::Schedd) || (hasPolicy && !host.statesItsDaemons())) {
    const pool::Daemon& daemon = host.viewAs(pool::DaemonKind::Schedd);
    const bool hasOwn = hasPolicy || !daemon.knob("SUBMIT_REQUIREMENT_NAMES").isDefault() ||
                        daemon.config().assignmentsTo("JOB_TRANSFORM_NAMES").size() > 1;
    if (hasOwn) {
      submitHost_ = std::make_unique<const schedd::SubmitHost>(context.pool(), daemon);
      TransformRun run(daemon, TransformRun::RunSubject::AnyJob);
      for (const schedd::Transform& transform : submitHost_->transforms())
        add({BodyRole::JobTransform, &daemon, run.apply(transform)});
      addUnlisted(daemon, "JOB_TRANSFORM_", BodyRole::JobTransform);
    }
  }
  if (const pool::Daemon* const daemon = schedd::routerOn(host, true)) addRouter(context.pool(), *daemon);
}

void TransformBodies::addRouter(const pool::Pool& pool, const pool::Daemon& daemon) {
  router_ = std::make_unique<const schedd::JobRouter>(pool, daemon);
  TransformRun run(daemon, TransformRun::RunSubject::AnyJob);
  for (const schedd::Transform& transform : router_->before())
    add({BodyRole::RouterTransform, &daemon, run.apply(transform)});
  const auto routes = mapEach(router_->routes(), [](const schedd::Route& route) { return &route.transform; });
  std::vector<schedd::TransformOutcome> outcomes = run.forceOneOf(routes);
  for (std::size_t at = 0; at < outcomes.size(); ++at)
    add({BodyRole::Route, &daemon, std::move(outcomes[at]), &router_->routes()[at]});
  for (const schedd::Transform& transform : router_->after())
    add({BodyRole::RouterTransform, &daemon, run.apply(transform)});
  addUnlisted(daemon, "JOB_ROUTER_TRANSFORM_", BodyRole::RouterTransform);
  addUnlisted(daemon, "JOB_ROUTER_ROUTE_", BodyRole::Route);
}

// The list may be in a file that we do not have. One that serves as a macro is no body.
void TransformBodies::addUnlisted(const pool::Daemon& daemon, std::string_view prefix, BodyRole role) {
  std::optional<NameSet> mentioned;
  for (const std::string& name : assignedKnobs(daemon)) {
    if (!startsWithIgnoreCase(name, prefix) || endsWithIgnoreCase(name, "_NAMES") || knobs_.contains(name))
      continue;
    if (!mentioned) mentioned = namesThatOthersExpand(daemon.config());
    const config::Statement* const statement = daemon.knob(name).statement();
    const bool isBody =
        statement != nullptr && (statement->op == "@=" || statement->value.str().starts_with('['));
    if (!isBody || mentioned->contains(name)) continue;
    TransformRun run(daemon, TransformRun::RunSubject::AnyJob);
    // Whatever may have run before it.
    run.forceOneOf({});
    const schedd::Transform& transform =
        unlisted_.emplace_back(schedd::readTransform(daemon, name, name.substr(prefix.size())));
    add({.role = role, .daemon = &daemon, .outcome = run.apply(transform), .isUnlisted = true});
  }
}

void TransformBodies::add(TransformBody body) {
  for (const schedd::TransformStatement& statement : body.transform().statements) {
    const Verb verb = statement.verb;
    if (verb == Verb::Assign || verb == Verb::EvalMacro) macrosSet_.insert(statement.name.str());
    if (verb == Verb::Set || verb == Verb::Default || verb == Verb::EvalSet)
      attributesSet_.insert(statement.name.str());
    if (verb == Verb::Copy || verb == Verb::Rename) attributesSet_.insert(statement.value.str());
    if (const config::TracedText tested = nameTestedBy(statement); !tested.empty())
      macrosRead_.insert(tested.str());
    // By its text, since an arm that is switched off is not run.
    const std::string_view text = statement.value.str();
    for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
      const std::size_t open = text.find('(', at);
      if (open == std::string_view::npos) break;
      const std::string_view call = text.substr(open + 1, text.find_first_of(":)$", open) - open - 1);
      for (const std::string_view name : splitAny(call)) macrosRead_.emplace(name);
    }
  }
  for (const schedd::TransformStep& step : body.outcome.steps) {
    for (const config::Reference& reference : step.value.references) macrosRead_.insert(reference.name);
  }
  const pool::Knob& knob = *body.transform().knob;
  const bool isNew = knobs_.insert(knob.name()).second || body.role == BodyRole::Route;
  if (knob.isWritten() && isNew) bodies_.push_back(std::move(body));
}

}  // namespace condor_policy::rules
