#include "engine/solve/solve.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// Each pair is a question to the solver.
constexpr std::size_t kMostRoutesCompared = 40;

bool takesAllJobsOf(const schedd::Route& earlier, const schedd::Route& later, CondorVersion version) {
  if (earlier.problem || earlier.isClosed || earlier.editsInPlace) return false;
  const auto testOf = [](const schedd::Route& route) {
    const schedd::TransformCondition* const condition = route.transform.condition();
    return condition != nullptr ? condition->expr : classad::Expr::literal(classad::Value::boolean(true));
  };
  const solve::PairedAds scene{.my = solve::anyJob(), .options = {.version = version}};
  const classad::Expr first = testOf(earlier);
  const classad::Expr second = testOf(later);
  return !first.hasUnknown() && !second.hasUnknown() &&
         solve::canBeTrueWithout(second, first, scene).impossible() &&
         solve::canBeTrue(second, scene).found();
}

void checkRouteOrder(lint::RuleContext& context, const pool::Host& host) {
  const schedd::JobRouter* const router = context.shared<TransformBodies>(host).router();
  if (router == nullptr || router->rotates()) return;
  const std::vector<schedd::Route>& routes = router->routes();
  const auto isPlain = [](const schedd::Route& route) {
    const schedd::TransformCondition* const condition = route.transform.condition();
    return (condition == nullptr || !containsIgnoreCase(condition->text.str(), "userMap")) &&
           !hasItem(route.transform.statements, schedd::Verb::Unreadable,
                    &schedd::TransformStatement::verb) &&
           !assignsRequirements(route.transform);
  };
  for (std::size_t later = 1; later < std::min(routes.size(), kMostRoutesCompared); ++later) {
    for (std::size_t earlier = 0; earlier < later && !routes[later].problem && isPlain(routes[later]);
         ++earlier) {
      if (!isPlain(routes[earlier]) || !takesAllJobsOf(routes[earlier], routes[later], host.version()))
        continue;
      const std::string& first = routes[earlier].transform.name;
      context.add(
          {.message = cat("the route ", routes[later].transform.name, " gets jobs only while ", first,
                          " is full: every job that it matches, ", first, " matches first"),
           .primary = routes[later].span,
           .related = {{routes[earlier].span, first + " comes earlier in JOB_ROUTER_ROUTE_NAMES"}},
           .fix = lint::Fix::advice("if it is not meant as an overflow, list the narrower route first")});
      break;
    }
  }
}

}  // namespace

extern const lint::Rule kRouteIsOverflow{
    .name = "route-is-overflow",
    .group = &lint::kTransforms,
    .severity = Severity::Note,
    .summary = R"(A route that gets jobs only when an earlier one is full.)",
    .why =
        R"(The job router takes the first route in JOB_ROUTER_ROUTE_NAMES that matches the job and is under its
`MaxJobs` and `MaxIdleJobs`. A narrow route after a wide one sees only the overflow.)",
    .exceptions =
        R"(It is silent with JOB_ROUTER_ROUND_ROBIN_SELECTION. Only the first 40 routes are compared.)",
    .bad = R"(DAEMON_LIST = MASTER SCHEDD JOB_ROUTER
JOB_ROUTER_ROUTE_NAMES = Any Gpu
JOB_ROUTER_ROUTE_Any = REQUIREMENTS WantRoute
JOB_ROUTER_ROUTE_Gpu = REQUIREMENTS WantRoute && RequestGpus > 0
)",
    .good = R"(DAEMON_LIST = MASTER SCHEDD JOB_ROUTER
JOB_ROUTER_ROUTE_NAMES = Gpu Any
JOB_ROUTER_ROUTE_Any = REQUIREMENTS WantRoute
JOB_ROUTER_ROUTE_Gpu = REQUIREMENTS WantRoute && RequestGpus > 0
)",
    .upstream = "condor_job_router/JobRouter.cpp, `ChooseRoute`",
    .checkHost = checkRouteOrder,
};

}  // namespace condor_policy::rules
