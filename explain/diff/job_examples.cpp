#include "explain/diff/job_examples.h"

#include <algorithm>
#include <map>
#include <memory>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/schedd/job_router.h"
#include "engine/schedd/jobs.h"
#include "engine/schedd/transform_inputs.h"
#include "engine/solve/solve.h"
#include "engine/source/collections.h"

namespace condor_policy::diff {
namespace {

using classad::Expr;

// Questions to the solver for one knob, and the knobs of one run.
constexpr std::size_t kMostJobsSought = 40;
constexpr std::size_t kMostKnobsShown = 50;

// One respect in which a job can come out differently, and the knob that settles it.
struct JobResult {
  std::string text;
  std::string knob;
};
// By respect: "" for acceptance and the route, else an attribute.
using JobResults = std::map<std::string, JobResult, LessIgnoreCase>;

// One side's submit host or job router.
class JobPolicy {
 public:
  JobPolicy(const pool::Pool& pool, const pool::Host& host, bool isRouter)
      : host_(pool, host.viewAs(pool::DaemonKind::Schedd)),
        router_(isRouter ? std::make_unique<schedd::JobRouter>(pool, host.viewAs("JOB_ROUTER")) : nullptr) {}

  const pool::Daemon& daemon() const { return router_ ? router_->daemon() : host_.schedd(); }

  // Of the knob, or if that is no body or requirement, of all.
  std::vector<schedd::TransformInputs> inputsFor(const std::string& knob) const {
    std::vector<const schedd::Transform*> all;
    for (const schedd::Transform& transform : router_ ? router_->before() : host_.transforms())
      all.push_back(&transform);
    if (router_) {
      for (const schedd::Route& route : router_->routes()) all.push_back(&route.transform);
      for (const schedd::Transform& transform : router_->after()) all.push_back(&transform);
    }
    std::stable_partition(all.begin(), all.end(), [&knob](const schedd::Transform* one) {
      return equalsIgnoreCase(one->knob->name(), knob);
    });
    std::vector<schedd::TransformInputs> inputs;
    for (const schedd::Transform* transform : all) {
      if (transform->knob->nameSpan()) inputs.push_back(schedd::inputsOf(*transform, daemon()));
    }
    for (const schedd::SubmitRequirement& requirement : host_.requirements()) {
      if (!router_ && requirement.test)
        inputs.insert(startsWithIgnoreCase(knob, requirement.knob->name()) ? inputs.begin() : inputs.end(),
                      {ofJob(requirement.test), {ofJob(requirement.test)}});
    }
    return inputs;
  }

  // What a job must meet to be routed at all, or else true.
  Expr entryTest() const {
    const pool::Knob& constraint = daemon().knob("JOB_ROUTER_SOURCE_JOB_CONSTRAINT");
    return router_ && constraint.isSet() ? ofJob(constraint.expr())
                                         : Expr::literal(classad::Value::boolean(true));
  }

  // Nothing if it is not known.
  std::optional<JobResults> resultsOf(const classad::Ad& job) const {
    JobResults results;
    const auto addChanges = [&results](const std::vector<schedd::AttributeChange>& changes) {
      for (const auto& [edit, transform, span] : changes)
        results[edit.attribute] = {describe(edit.attribute, edit.after), transform->knob->name()};
    };
    if (router_) {
      const schedd::Routing routing = router_->route(job, startd::kDefaultNow);
      if (routing.kind == schedd::RoutingKind::Unknown) return std::nullopt;
      if (routing.kind != schedd::RoutingKind::Routed) return JobResults{{"", {"not routed"}}};
      results[""] = {"routed by " + routing.route->transform.name, routing.route->transform.knob->name()};
      for (const char* name : {"JobUniverse", "GridResource"})
        results[name] = {describe(name, routing.routed.find(name)), results[""].knob};
      addChanges(routing.changes);
      return results;
    }
    const schedd::Arrival arrival = host_.receive(job, startd::kDefaultNow);
    if (arrival.refusal)
      return JobResults{{"", {cat("refused (", arrival.refusal->message, ")"), arrival.refusal->knob}}};
    if (!arrival.doubts.empty()) return std::nullopt;
    results[""] = {"accepted"};
    for (const schedd::RequirementOutcome& outcome : arrival.requirements) {
      if (outcome.kind == schedd::RequirementResult::Warns)
        results[""] = {cat("warned (", outcome.message, ")"), outcome.requirement->knob->name()};
    }
    addChanges(schedd::changesBetween(job, arrival.transformed, arrival.transforms));
    return results;
  }

  static std::string describe(const std::string& attribute, const Expr& value) {
    return value ? cat("given ", attribute, " = ", classad::unparse(value)) : "given no " + attribute;
  }

 private:
  static Expr ofJob(const Expr& expr) {
    return classad::rewrite(expr, [](const Expr& node) {
      return node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::Target
                 ? Expr::attribute(node.name())
                 : Expr();
    });
  }

  schedd::SubmitHost host_;
  std::unique_ptr<const schedd::JobRouter> router_;
};

// Conditions on a job, of which those about the changed knob come first.
std::vector<Expr> conditionsToTry(const JobPolicy& before, const JobPolicy& after, const std::string& knob) {
  const auto both = [](const Expr& a, const Expr& b) { return Expr::binary(classad::Op::And, a, b); };
  const auto unlike = [](const Expr& a, const Expr& b) { return Expr::binary(classad::Op::IsNot, a, b); };
  const auto holds = [](const Expr& a) {
    return Expr::binary(classad::Op::Is, a, Expr::literal(classad::Value::boolean(true)));
  };
  const std::vector<schedd::TransformInputs> older = before.inputsFor(knob);
  const std::vector<schedd::TransformInputs> newer = after.inputsFor(knob);
  std::vector<Expr> conditions = {Expr::literal(classad::Value::boolean(true))};
  if (!older.empty() && !newer.empty()) {
    const schedd::TransformInputs& was = older.front();
    const schedd::TransformInputs& is = newer.front();
    conditions.push_back(unlike(holds(was.condition), holds(is.condition)));
    for (std::size_t at = 0; at < std::min(was.values.size(), is.values.size()); ++at) {
      if (!classad::sameExpression(was.values[at], is.values[at]))
        conditions.push_back(both(is.condition, unlike(was.values[at], is.values[at])));
    }
  }
  for (std::size_t at = 0; at < std::max(older.size(), newer.size()); ++at) {
    for (const std::vector<schedd::TransformInputs>* side : {&newer, &older}) {
      if (at >= side->size()) continue;
      const schedd::TransformInputs& inputs = (*side)[at];
      conditions.push_back(inputs.condition);
      for (const Expr& test : inputs.tests) {
        conditions.push_back(Expr::unary(classad::Op::Not, test));
        conditions.push_back(both(inputs.condition, test));
        conditions.push_back(both(inputs.condition, Expr::unary(classad::Op::Not, test)));
      }
      // A router's own transform is seen only by a job that some route takes.
      if (at > 0) conditions.push_back(both(inputs.condition, side->front().condition));
    }
  }
  conditions.resize(std::min(conditions.size(), kMostJobsSought));
  for (Expr& condition : conditions) condition = both(after.entryTest(), condition);
  conditions.push_back(unlike(holds(before.entryTest()), holds(after.entryTest())));
  return conditions;
}

// Only the difference that this knob makes.
std::optional<prove::Equivalence> findDifference(const JobResults& was, const JobResults& is,
                                                 const classad::Ad& job, const std::string& knob) {
  const bool isBody = matchesAnyWildcard(knob, {"JOB_TRANSFORM_*", "JOB_ROUTER_ROUTE_*",
                                                "JOB_ROUTER_TRANSFORM_*", "SUBMIT_REQUIREMENT_*"}) &&
                      !endsWithIgnoreCase(knob, "_NAMES");
  JobResults respects = was;
  respects.insert(is.begin(), is.end());
  for (const auto& [respect, unused] : respects) {
    const auto resultIn = [&, &name = respect](const JobResults& results) {
      return results.contains(name) ? results.at(name) : JobResult{JobPolicy::describe(name, job.find(name))};
    };
    const JobResult older = resultIn(was);
    const JobResult newer = resultIn(is);
    if (older.text == newer.text || hasText(older.text + newer.text, "<unknown>")) continue;
    const auto isBy = [&knob](const JobResult& result) {
      return !result.knob.empty() &&
             (equalsIgnoreCase(knob, result.knob) || (startsWithIgnoreCase(result.knob, "SUBMIT_") &&
                                                      startsWithIgnoreCase(knob, result.knob + "_")));
    };
    // A route also acts through the macros that the router's transforms read.
    if (!isBody || isBy(older) || isBy(newer) || (isBy(was.at("")) && isBy(is.at(""))))
      return prove::Equivalence{prove::Sameness::Differs, "", older.text, newer.text};
    if (respect.empty()) break;
  }
  return std::nullopt;
}

prove::Equivalence compareOnJobs(const JobPolicy& before, const JobPolicy& after, const std::string& knob) {
  const CondorVersion version = after.daemon().version();
  const classad::Ad plain = schedd::plainJob({.version = version});
  for (const Expr& condition : conditionsToTry(before, after, knob)) {
    classad::Ad job = plain;
    std::vector<std::string> traits;
    if (!classad::evaluate(condition, plain, nullptr, {.now = startd::kDefaultNow, .version = version})
             .isTrue()) {
      const solve::Answer answer =
          solve::canBeTrue(condition, {.my = solve::anyJob(), .options = {.version = version}});
      if (!answer.witness) continue;
      for (const std::string& name : classad::referencedNames(condition)) {
        const Expr value = answer.witness->ads[solve::kMy].find(name);
        if (!value || (plain.has(name) && classad::sameExpression(value, plain.find(name)))) continue;
        job = job.with(name, value);
        traits.push_back(cat(name, " = ", classad::unparse(value)));
      }
    }
    const std::optional<JobResults> was = before.resultsOf(job);
    const std::optional<JobResults> is = after.resultsOf(job);
    std::optional<prove::Equivalence> behaviour =
        was && is ? findDifference(*was, *is, job, knob) : std::nullopt;
    if (!behaviour) continue;
    behaviour->example =
        traits.empty() ? "a job with no attributes of its own" : "a job with " + listInWords(traits);
    return *behaviour;
  }
  return prove::notSettled("none of the jobs that were tried comes out differently, which is no proof");
}

}  // namespace

void addJobExamples(const pool::Pool& before, const pool::Pool& after, Difference& difference) {
  std::size_t shown = 0;
  for (ValueChange& change : difference.values) {
    const bool isRouter =
        matchesAnyWildcard(change.knob, {"JOB_ROUTER_*ROUTE_*", "JOB_ROUTER_TRANSFORM_*",
                                         "JOB_ROUTER_ENTRIES", "JOB_ROUTER_SOURCE_JOB_CONSTRAINT"});
    const bool isSchedd = matchesAnyWildcard(change.knob, {"JOB_TRANSFORM_*", "SUBMIT_REQUIREMENT_*"});

    if ((!isRouter && !isSchedd) || change.behavesTheSame() || change.isOnlyDefault() ||
        !change.doubt.empty())
      continue;
    const HostPair* pair = firstThat(difference.hosts, [&](const HostPair& one) {
      if (!change.isOn(one)) return false;
      return isRouter ? schedd::routerOn(*one.after) != nullptr : one.after->runs(pool::DaemonKind::Schedd);
    });
    if (pair == nullptr || ++shown > kMostKnobsShown) continue;
    const prove::Equivalence found = compareOnJobs(JobPolicy(before, *pair->before, isRouter),
                                                   JobPolicy(after, *pair->after, isRouter), change.knob);
    if (!change.behaviour || found.differs()) change.behaviour = found;
  }
}

}  // namespace condor_policy::diff
