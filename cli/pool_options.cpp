#include "cli/pool_options.h"

#include <set>
#include <utility>

#include "cli/progress.h"
#include "engine/config/grounds.h"
#include "engine/pool/project/pool_search.h"
#include "engine/source/collections.h"

namespace condor_policy::cli {
namespace {

project::PoolSearch searchOf(const Invocation& invocation, const PoolRequest& request) {
  project::PoolSearch search{request.paths, invocation.values("--host"), invocation.value("--project"),
                             request.required, request.looksAround};
  addAll(search.paths, invocation.values("--config"));
  return search;
}

}  // namespace

Result<project::Project> findProject(const Invocation& invocation, const PoolRequest& request) {
  return project::projectFor(searchOf(invocation, request), invocation.sources());
}

std::vector<Option> poolOptions() {
  return {
      {"--config", "PATH", "a config file or folder; the files are grouped into hosts", true},
      {"--host", "NAME=PATH[,PATH...]", "one host and its config files, in reading order", true},
      {"--project", "FILE", "the project file, or 'none' (default: the .condor-policy.yaml that applies)"},
      {"--use-environment", "", "let $ENV() and _CONDOR_ variables read this process's environment"},
  };
}

std::vector<Option> whatIfOptions() {
  return {{"--set", "[HOST:]KNOB=VALUE", "what if this knob were set, on that host or on all", true}};
}

Result<pool::Layout> readLayout(const Invocation& invocation, const PoolRequest& request) {
  Result<pool::Layout> layout = project::findLayout(searchOf(invocation, request), invocation.sources());
  if (!layout) return layout;
  if (invocation.version()) layout->version = invocation.version();
  if (!layout->version) layout->version = request.version;
  if (layout->version) warnIfNewerThanFacts(*layout->version);
  if (invocation.has("--use-environment")) layout->environment = config::processEnvironment();
  for (const std::string& option : invocation.values("--set")) {
    const Result<pool::Override> change = pool::Override::parse(option);
    if (!change) return change.error();
    layout->overrides.push_back(*change);
  }
  return layout;
}

Result<pool::Pool> loadPool(const Invocation& invocation, const PoolRequest& request) {
  const Progress progress("reading the configuration");
  Result<pool::Layout> layout = readLayout(invocation, request);
  if (!layout) return layout.error();
  Result<pool::Pool> pool = pool::Pool::load(*std::move(layout), invocation.sources());
  if (!pool) return pool;
  warnIfNewerThanFacts(pool->version());
  for (const pool::Host* host : pool->hosts()) warnIfNewerThanFacts(host->version());
  return pool;
}

void warnIfNewerThanFacts(CondorVersion version) {
  static std::set<CondorVersion> said;
  if (!version.isNewerThanFacts() || !said.insert(version).second) return;
  Invocation::warn(
      {.message = cat(config::newerRelease(version).clause, ", so it is read as ",
                      CondorVersion::newestKnown().text(), " and what has changed since is not seen"),
       .severity = Severity::Warning});
}

void warnOfRefusals(const pool::Pool& pool) {
  std::set<std::string> seen;
  for (const pool::Host* host : pool.hosts()) {
    for (const config::SyntaxError& error : host->config().errors()) {
      if (!seen.insert(error.span.place()).second) continue;
      Invocation::warn({.message = error.message + "; HTCondor would refuse this file, and we read past it",
                        .span = error.span,
                        .severity = Severity::Warning});
    }
  }
}

}  // namespace condor_policy::cli
