// The job router: which route takes a job, and what the routed copy looks like.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/schedd/submit_host.h"

namespace condor_policy::schedd {

inline constexpr std::size_t kMaxRoutes = 2'000;
inline constexpr CondorVersion kOldRoutesRemoved{24, 10, 2};

struct Route {
  Transform transform;
  // Why the router leaves it out.
  std::optional<Diagnostic> problem = {};
  // Of the routed copy; nothing if it is not known.
  std::optional<std::int64_t> universe = {};
  config::TracedText gridResource = {};
  // Empty if it is not given.
  classad::Expr editsInPlace = {};
  // The least of MaxJobs and MaxIdleJobs is 0, so that it is always full.
  bool isClosed = false;

  // Its name in the config, or its text in JOB_ROUTER_ENTRIES.
  Span span = {};
};

enum class RouteFit : std::uint8_t { NotLoaded, Closed, NotMatched, MayMatch, Matches };

struct RouteOutcome {
  const Route* route = nullptr;
  RouteFit fit = RouteFit::Matches;
};

enum class RoutingKind : std::uint8_t { NotRouted, Routed, Fails, Unknown };

// It points into the JobRouter.
struct Routing {
  RoutingKind kind = RoutingKind::NotRouted;
  // For any but Routed.
  Diagnostic cause = {};
  // Every route, in order, unless the job is no candidate.
  std::vector<RouteOutcome> routes = {};
  // The first that matches.
  const Route* route = nullptr;
  bool isInPlace = false;
  // The copy, before and after the transforms.
  classad::Ad copy = {};
  classad::Ad routed = {};
  std::vector<TransformOutcome> transforms = {};
  std::vector<AttributeChange> changes = {};
  config::Grounds grounds = {};
};

class JobRouter {
 public:
  JobRouter(const pool::Pool& pool, const pool::Daemon& router);
  JobRouter(const JobRouter&) = delete;
  JobRouter& operator=(const JobRouter&) = delete;

  const pool::Daemon& daemon() const { return daemon_; }
  const std::vector<Transform>& before() const { return before_; }
  const std::vector<Route>& routes() const { return routes_; }
  const std::vector<Transform>& after() const { return after_; }
  // Of several routes that match, the first need not be the one.
  bool rotates() const { return rotates_; }
  classad::Context contextAt(std::int64_t now) const;

  // With every route empty and none throttled.
  Routing route(const classad::Ad& job, std::int64_t now) const;

 private:
  std::vector<Transform> loadTransforms(const char* listName);
  std::vector<Route> loadEntries();
  void loadRoutes();
  void check(Route& route) const;
  bool isCandidate(const classad::Ad& job, const classad::Context& context, Routing& routing) const;
  void choose(const classad::Ad& job, const classad::Context& context, Routing& routing) const;
  void edit(const classad::Ad& job, const classad::Context& context, Routing& routing) const;

  const pool::Daemon& daemon_;
  UserMaps maps_;
  std::optional<Diagnostic> problem_;       // Why it routes nothing at all.
  std::optional<Diagnostic> unreadRoutes_;  // Some routes are in no file that we read.
  config::Grounds grounds_;
  std::vector<Transform> before_;
  std::vector<Route> routes_;
  std::vector<Transform> after_;
  bool rotates_ = false;
};

// How the job router reads the host's files, if it runs there. With `evenIfNotRun`, if they give it any
// routes or transforms. Otherwise null.
const pool::Daemon* routerOn(const pool::Host& host, bool evenIfNotRun = false);

}  // namespace condor_policy::schedd
