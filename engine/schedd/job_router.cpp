#include "engine/schedd/job_router.h"

#include <algorithm>
#include <utility>

#include "engine/facts/universes.h"
#include "engine/schedd/failed_term.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/old_transform.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;

// What the router takes out of the copy that it submits, and what it sets to zero.
constexpr std::string_view kNotCopied =
    "ClusterId ProcId BufferBlockSize BufferSize CondorPlatform CondorVersion CoreSize GlobalJobId User "
    "OsUser QDate RemoteWallClockTime LastRemoteWallClockTime ServerTime AutoClusterId AutoClusterAttrs "
    "TotalSubmitProcs StageInFinish StageInStart UserLog UserLogUseXML DAGManNodesLog DAGManNodesMask "
    "TimerRemove SUBMIT_Iwd";
constexpr std::string_view kZeroed =
    "ExitStatus CompletionDate NumCkpts NumRestarts NumSystemHolds CommittedTime CommittedSlotTime "
    "CumulativeSlotTime TotalSuspensions LastSuspensionTime CumulativeSuspensionTime CommittedSuspensionTime";

Expr parseRouteSetting(const std::optional<config::TracedText>& text, CondorVersion version) {
  if (!text) return {};
  const auto parsed = classad::parse(text->str(), {.version = version, .holes = text->holes()});
  return parsed ? *parsed : text->hasHole() ? Expr::unknown() : Expr();
}

classad::Ad copyForRoute(const classad::Ad& job, const Route& route) {
  classad::AdBuilder copy(job);
  for (const std::string_view name : splitAny(kNotCopied)) copy.remove(name);
  for (const std::string_view name : splitAny(kZeroed)) copy.setInteger(name, 0);
  copy.setReal("RemoteUserCpu", 0).setReal("RemoteSysCpu", 0).setBoolean("ExitBySignal", false);
  if (job.has("JobUniverse")) copy.set("Remote_JobUniverse", job.find("JobUniverse"));
  copy.set("JobUniverse",
           route.universe ? classad::Value::integer(*route.universe) : classad::Value::unknown());
  if (route.universe != facts::kGridUniverse) return copy.build();
  const std::string resource = withoutQuotes(route.gridResource.str());
  copy.set("GridResource",
           route.gridResource.hasHole() ? classad::Value::unknown() : classad::Value::string(resource));
  return copy.remove("CurrentHosts").build();
}

}  // namespace

JobRouter::JobRouter(const pool::Pool& pool, const pool::Daemon& router)
    : daemon_(router), maps_(pool, router) {
  before_ = loadTransforms("JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES");
  after_ = loadTransforms("JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES");
  loadRoutes();
  for (Route& route : routes_) check(route);
  rotates_ |= daemon_.knob("JOB_ROUTER_ROUND_ROBIN_SELECTION").boolean() == true;
}

classad::Context JobRouter::contextAt(std::int64_t now) const {
  return {.now = now, .version = daemon_.version(), .seed = 1, .userMapper = &maps_};
}

std::vector<Transform> JobRouter::loadTransforms(const char* listName) {
  const pool::Knob& list = daemon_.knob(listName);
  grounds_.add(list.grounds());
  std::vector<Transform> transforms;
  NameSet seen;
  for (const config::TracedText& item : list.items()) {
    if (item.hasHole())
      unreadRoutes_ = {cat("a part of ", listName, " is not in the files"), list.valueSpan()};
    if (item.hasHole() || !seen.insert(item.str()).second) continue;
    const std::string knob = "JOB_ROUTER_TRANSFORM_" + item.str();
    const config::Expansion raw = daemon_.config().raw(knob);
    Transform& transform = transforms.emplace_back(
        Transform{.name = item.str(), .knob = &daemon_.knob(knob), .grounds = raw.grounds});
    readStatements(raw.text, daemon_.version(), transform);
    grounds_.add(raw.grounds);
    if (problem_) continue;
    if (raw.text.empty()) {
      (raw.setting.unread != nullptr ? unreadRoutes_ : problem_) =
          Diagnostic{cat(listName, " lists ", item.str(), ", but ", knob, " is not set"), item.span()};
    } else if (transform.loadError) {
      problem_ = {cat(knob, " cannot be loaded: ", transform.loadError->message), transform.loadError->span};
    }
  }
  return transforms;
}

std::vector<Route> JobRouter::loadEntries() {
  if (daemon_.version() >= kOldRoutesRemoved ||
      daemon_.knob("JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES").boolean() == false)
    return {};
  for (const char* name : {"JOB_ROUTER_ENTRIES_CMD", "JOB_ROUTER_ENTRIES_FILE"}) {
    if (daemon_.knob(name).isSet())
      unreadRoutes_ = {cat("the routes of ", name, " are not read"), daemon_.knob(name).valueSpan()};
  }
  const pool::Knob& entries = daemon_.knob("JOB_ROUTER_ENTRIES");
  const pool::Knob& defaults = daemon_.knob("JOB_ROUTER_DEFAULTS");
  grounds_.add(entries.grounds());
  std::vector<Route> routes;
  for (const config::TracedText& text : splitOldForms(entries.expansion().text, daemon_.version())) {
    if (routes.size() > kMaxRoutes) break;
    Route& route = routes.emplace_back(
        Route{.transform = {.knob = &entries, .grounds = defaults.grounds()}, .span = text.spanOf({0, 1})});
    readOldForm(text, defaults.expansion().text, daemon_.version(), route.transform);
    if (route.transform.name.empty()) route.transform.name = cat("number ", routes.size());
  }
  return routes;
}

void JobRouter::loadRoutes() {
  std::vector<Route> entries = loadEntries();
  const pool::Knob& list = daemon_.knob("JOB_ROUTER_ROUTE_NAMES");
  grounds_.add(list.grounds());
  if (!list.isKnown())
    unreadRoutes_ = {"a part of JOB_ROUTER_ROUTE_NAMES is not in the files", list.valueSpan()};
  NameSet seen;
  for (const std::string& name : listedNames(list)) {
    if (routes_.size() > kMaxRoutes) break;
    if (!seen.insert(name).second) continue;
    const std::string knob = "JOB_ROUTER_ROUTE_" + name;
    const Route* const entry =
        firstThat(entries, [&](const Route& one) { return equalsIgnoreCase(one.transform.name, name); });
    if (!trim(daemon_.config().raw(knob).text.str()).empty()) {
      const config::TracedText& defaults = daemon_.knob("JOB_ROUTER_DEFAULTS").expansion().text;
      routes_.push_back(
          {.transform = readTransform(daemon_, knob, name, defaults), .span = daemon_.knob(knob).nameSpan()});
    } else if (entry != nullptr) {
      routes_.push_back(*entry);
    }
  }
  // Routes that no list orders are tried in the order of a hash table. One that does not parse has no name.
  for (Route& entry : entries) {
    const bool isUnordered = (!list.isSet() || list.lists("*")) && !seen.contains(entry.transform.name);
    rotates_ |= isUnordered;
    if (isUnordered || entry.transform.loadError) routes_.push_back(std::move(entry));
  }
  if (routes_.size() > kMaxRoutes) {
    routes_.resize(kMaxRoutes);
    unreadRoutes_ = {cat("there are more than ", kMaxRoutes, " routes, which is the limit"),
                     list.valueSpan()};
  }
}

void JobRouter::check(Route& route) const {
  const CondorVersion version = daemon_.version();
  const Transform& transform = route.transform;
  route.problem = transform.loadError;
  if (transform.isOldForm && version >= kOldRoutesRemoved)
    route.problem = {cat("HTCondor ", version.text(), " no longer reads the [ ... ] form"), route.span};
  if (route.problem) return;
  TransformRun run(daemon_, TransformRun::RunSubject::NoJob);
  const TransformOutcome outcome = run.force(transform);
  const pool::Knob& constraint = daemon_.knob("JOB_ROUTER_SOURCE_JOB_CONSTRAINT");
  if (const TransformStep* const failure = outcome.failure()) {
    route.problem = failure->problem;
  } else if (transform.condition() == nullptr && outcome.doubt() == nullptr && !constraint.isSet() &&
             constraint.mayBeChangedBy() == nullptr) {
    route.problem = {"it has no REQUIREMENTS, and JOB_ROUTER_SOURCE_JOB_CONSTRAINT is not set", route.span};
  }
  const auto setting = [&](const std::string& name) { return parseRouteSetting(run.macro(name), version); };
  for (const auto& [name, fallback] :
       {std::pair("MaxJobs", "JOB_ROUTER_DEFAULT_MAX_JOBS_PER_ROUTE"),
        std::pair("MaxIdleJobs", "JOB_ROUTER_DEFAULT_MAX_IDLE_JOBS_PER_ROUTE")}) {
    const Expr own = setting(name);
    route.isClosed |= (own ? classad::evaluate(own).toInteger() : daemon_.knob(fallback).integer()) == 0;
  }
  route.editsInPlace = setting("EditJobInPlace");
  route.gridResource = run.macro("GridResource").value_or(config::TracedText());
  if (const std::optional<Universe> named = universeNamed(transform.universe.str())) {
    route.universe = static_cast<std::int64_t>(*named);
  } else if (!transform.universe.hasHole()) {
    const classad::Value given = classad::evaluate(setting("TargetUniverse"));
    if (!given.isUnknown()) route.universe = given.toInteger().value_or(facts::kGridUniverse);
  }
}

bool JobRouter::isCandidate(const classad::Ad& job, const classad::Context& context, Routing& routing) const {
  const pool::Knob& constraint = daemon_.knob("JOB_ROUTER_SOURCE_JOB_CONSTRAINT");
  routing.grounds.add(constraint.grounds());
  static const Expr waits = classad::parseBuiltIn(
      R"((JobStatus ?: 1) == 1 && Managed isnt "ScheddDone" && Managed isnt "External")");
  if (!classad::evaluate(waits, job).isTrue()) {
    routing.cause = {"the router takes only idle jobs that nothing else manages"};
    return false;
  }
  if (classad::evaluateAttribute("RoutedBy", job).toString() == daemon_.knob("JOB_ROUTER_NAME").text()) {
    routing.cause = {"this router has routed it already"};
    return false;
  }
  if (!constraint.isSet()) return true;
  const classad::Value value = classad::evaluate(constraint.expr(), {}, &job, context);
  if (value.isTrue()) return true;
  const Diagnostic why = whyNotTrue(constraint, constraint.expr(), {}, job, context);
  routing.kind = value.isUnknown() ? RoutingKind::Unknown : RoutingKind::NotRouted;
  const char* const verdict = value.isUnknown() ? "it may not pass " : "it does not pass ";
  routing.cause = {cat(verdict, constraint.name(), ": ", why.message), why.span};
  return false;
}

void JobRouter::choose(const classad::Ad& job, const classad::Context& context, Routing& routing) const {
  for (const Route& route : routes_) {
    const TransformCondition* const condition = route.transform.condition();
    const classad::Value value = condition != nullptr
                                     ? classad::evaluate(condition->expr, job, nullptr, context)
                                     : classad::Value::boolean(true);
    const RouteFit fit = route.problem       ? RouteFit::NotLoaded
                         : route.isClosed    ? RouteFit::Closed
                         : value.isUnknown() ? RouteFit::MayMatch
                         : value.isTrue()    ? RouteFit::Matches
                                             : RouteFit::NotMatched;
    routing.routes.push_back({&route, fit});
    if (routing.route != nullptr || routing.kind == RoutingKind::Unknown) continue;
    routing.grounds.add(route.transform.grounds);
    if (fit == RouteFit::Matches) routing.route = &route;
    if (fit == RouteFit::MayMatch) {
      routing.kind = RoutingKind::Unknown;
      routing.cause = {cat("we cannot tell whether the route ", route.transform.name, " matches it"),
                       route.span};
    }
  }
}

void JobRouter::edit(const classad::Ad& job, const classad::Context& context, Routing& routing) const {
  const Route& route = *routing.route;
  routing.kind = RoutingKind::Routed;
  routing.isInPlace = classad::evaluate(route.editsInPlace, job, nullptr, context).isTrue();
  routing.copy = routing.isInPlace ? job : copyForRoute(job, route);
  TransformRun run(daemon_, routing.copy, context);
  const auto goesOn = [&routing](TransformOutcome outcome) {
    const TransformOutcome& kept = routing.transforms.emplace_back(std::move(outcome));
    if (const TransformStep* const failure = kept.failure()) {
      routing.kind = RoutingKind::Fails;
      routing.cause = kept.describeFailure(*failure, "the router");
    } else if (const TransformStep* const doubt = kept.doubt()) {
      const Diagnostic why = kept.describeDoubt(*doubt);
      routing.grounds.add({config::PremiseKind::Hole, kept.transform->knob->name(), why.message, why.span});
    }
    return routing.kind != RoutingKind::Fails;
  };
  // A route in the old form has JOB_ROUTER_DEFAULTS in their place.
  const auto applyAll = [&](const std::vector<Transform>& transforms) {
    return route.transform.isOldForm ||
           std::ranges::all_of(transforms, [&](const Transform& one) { return goesOn(run.apply(one)); });
  };
  if (applyAll(before_) && goesOn(run.force(route.transform))) applyAll(after_);
  routing.routed = run.ad();
  if (!routing.isInPlace) {
    routing.routed = classad::AdBuilder(routing.routed)
                         .setString("RoutedBy", daemon_.knob("JOB_ROUTER_NAME").text())
                         .setString("RouteName", route.transform.name)
                         .build();
  }
  routing.grounds.add(run.grounds());
  routing.changes = changesBetween(routing.copy, routing.routed, routing.transforms);
  const bool hasUnknown =
      std::ranges::any_of(routing.changes, &AttributeEdit::leavesUnknown, &AttributeChange::edit);
  addGrounds(run.reads(), maps_, hasUnknown, routing.grounds);
}

Routing JobRouter::route(const classad::Ad& job, std::int64_t now) const {
  Routing routing{.grounds = grounds_};
  if (problem_) {
    routing.cause = {"the router routes no job at all, since " + problem_->message, problem_->span};
    return routing;
  }
  const classad::Context context = contextAt(now);
  if (isCandidate(job, context, routing)) choose(job, context, routing);
  if (routing.kind == RoutingKind::Unknown) addGrounds({}, maps_, true, routing.grounds);
  if (!routing.cause.message.empty()) return routing;
  if (routing.route != nullptr) {
    if (unreadRoutes_)
      routing.grounds.add({config::PremiseKind::Hole, "routes", unreadRoutes_->message, unreadRoutes_->span});
    edit(job, context, routing);
  } else if (unreadRoutes_) {
    routing.kind = RoutingKind::Unknown;
    routing.cause = *unreadRoutes_;
  } else {
    routing.cause = {routes_.empty() ? "the router has no routes" : "no route takes it"};
  }
  return routing;
}

const pool::Daemon* routerOn(const pool::Host& host, bool evenIfNotRun) {
  for (const pool::Daemon* daemon : host.daemons()) {
    if (equalsIgnoreCase(daemon->subsystem(), "JOB_ROUTER")) return daemon;
  }
  if (host.statesItsDaemons() && !evenIfNotRun) return nullptr;
  const bool hasRoutes = std::ranges::any_of(host.config().assignedNames(), [](const std::string& name) {
    return containsIgnoreCase(name, "JOB_ROUTER_") &&
           matchesAnyWildcard(name, {"*_ROUTE_*", "*_TRANSFORM_*", "*_ENTRIES*"});
  });
  return hasRoutes ? &host.viewAs("JOB_ROUTER") : nullptr;
}

}  // namespace condor_policy::schedd
