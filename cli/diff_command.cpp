#include <algorithm>

#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/replay_options.h"
#include "cli/snapshot_options.h"
#include "engine/source/collections.h"
#include "explain/diff/replay.h"
#include "explain/diff/report.h"
#include "lint/comparison.h"
#include "lint/report/scope.h"

namespace condor_policy::cli {
namespace {

// One of the two pools, and what lint says of it.
struct DiffSide {
  pool::Pool pool;
  lint::LintOutcome outcome;
  lint::Reload reload;
};

Result<pool::Pool> loadDiffPool(const Invocation& invocation, const PoolRequest& request,
                                const std::string& version) {
  Result<pool::Layout> layout = readLayout(invocation, request);
  if (!layout) return layout.error();
  if (!version.empty()) layout->version = CondorVersion::parse(version);
  // In an upgrade every host moves, whatever release the project file gives it.
  if (invocation.values("--condor-version").size() == 2) {
    for (pool::HostLayout& host : layout->hosts) host.version = layout->version;
  }
  return pool::Pool::load(*std::move(layout), invocation.sources());
}

Result<DiffSide> loadDiffSide(const Invocation& invocation, const std::string& path,
                              const std::string& version) {
  const PoolRequest request{.paths = {path}, .required = true};
  const Result<project::Project> project = findProject(invocation, request);
  if (!project) return project.error();
  Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  // The old pool is the baseline here.
  options->baseline.reset();
  const lint::Reload load = [&invocation, request, version](Sources& sources) {
    return loadDiffPool(invocation.withSources(sources), request, version);
  };
  const Result<pool::Pool> pool = load(invocation.sources());
  if (!pool) return pool.error();
  return DiffSide{*pool, lint::run(*pool, *options), load};
}

std::vector<diff::ListedFinding> listFindings(const std::vector<const lint::Report*>& found,
                                              const DiffSide& side) {
  std::vector<lint::Report> reports = mapEach(found, [](const lint::Report* report) { return *report; });
  lint::judgeFixes(reports, lint::EditedPool::unedited(side.pool), side.reload);
  return mapEach(reports, [](const lint::Report& report) -> diff::ListedFinding {
    return {std::string(report.rule->name),
            {report.message, report.place().span, report.related, report.severity},
            lint::hostNames(report),
            report.evidence,
            report.fix ? lint::describeFix(*report.fix) : ""};
  });
}

Result<diff::Replay> replayJobs(const Invocation& invocation, const DiffSide& before, const DiffSide& after,
                                const diff::Difference& difference) {
  const Result<pool::Pool> oldPool =
      diff::withChangedPolicy(before.pool, &diff::HostPair::before, difference);
  if (!oldPool) return oldPool.error();
  const Result<pool::Pool> newPool = diff::withChangedPolicy(after.pool, &diff::HostPair::after, difference);
  if (!newPool) return newPool.error();
  const Result<simulate::LoadedSnapshot> scenario = loadSnapshot(invocation, &*newPool);
  if (!scenario) return scenario.error();
  Result<simulate::Simulation> oldCycle = simulate::run(*oldPool, scenario->snapshot);
  if (!oldCycle) return oldCycle.error();
  Result<simulate::Simulation> newCycle = simulate::run(*newPool, scenario->snapshot);
  if (!newCycle) return newCycle.error();

  const diff::Cycles cycles{*std::move(oldCycle), *std::move(newCycle)};
  diff::Replay replay = diff::compareCycles(cycles, scenario->snapshot);
  const simulate::Caveats caveats = caveatsOf(*scenario, cycles.after);
  for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);
  replay.assumptions = caveats.assumptions;
  if (invocation.has("--slots") && !difference.layouts.empty())
    replay.assumptions.emplace_back("the machines keep the slots that they have in the ads");
  return replay;
}

Result<ExitStatus> runDiff(Invocation& invocation) {
  const std::vector<std::string>& paths = invocation.operands();
  std::vector<std::string> versions = invocation.values("--condor-version");
  if (versions.size() > 2)
    return Diagnostic{"give --condor-version at most twice: the old release, then the new"};
  if (paths.size() < 2 && versions.size() < 2) {
    return errorWithHint("there is nothing to compare with",
                         "give two paths, OLD and NEW, or one path and --condor-version twice");
  }
  if (versions.empty()) versions.emplace_back();
  const Progress progress("comparing");
  const Result<DiffSide> before = loadDiffSide(invocation, paths.front(), versions.front());
  if (!before) return before.error();
  const Result<DiffSide> after = loadDiffSide(invocation, paths.back(), versions.back());
  if (!after) return after.error();

  diff::Difference difference = diff::compare(before->pool, after->pool);
  const lint::Comparison findings = lint::compareReports(before->outcome.reports, after->outcome.reports);
  difference.findingsGained = listFindings(findings.gained, *after);
  difference.findingsLost = listFindings(findings.lost, *before);
  const auto isGiven = [&](const Option& one) { return invocation.has(one.name); };
  const bool wantsHistory = std::ranges::any_of(replayOptions(), isGiven);
  if (wantsHistory) {
    const Result<ReplayInputs> inputs = readReplayInputs(invocation);
    if (!inputs) return inputs.error();
    Result<replay::Hindsight> hindsight = replayHistory(*inputs, before->pool, &after->pool);
    if (!hindsight) return hindsight.error();
    difference.history = std::make_shared<const replay::Hindsight>(*std::move(hindsight));
  }
  if (wantsHistory ? invocation.has("--jobs") : std::ranges::any_of(snapshotOptions(), isGiven)) {
    Result<diff::Replay> replay = replayJobs(invocation, *before, *after, difference);
    if (!replay) return replay.error();
    difference.replay = *std::move(replay);
  }

  if (invocation.wantsJson()) {
    Invocation::printReport(diff::toJson(difference));
  } else {
    Invocation::print(invocation.format() == "markdown"
                          ? diff::renderMarkdown(difference)
                          : diff::renderText(difference, Invocation::palette()));
  }
  const auto fails = [&](const lint::Report* report) { return failsOn(invocation, report->severity); };
  return std::ranges::any_of(findings.gained, fails) ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace

Command diffCommand() {
  const std::vector<Option> options = {
      {"--condor-version", "X.Y.Z", "the HTCondor release; give it twice for the old and the new", true},
      {"--project", "FILE", "one project file for both, or 'none' (default: each folder's own)"},
  };
  return {.name = "diff",
          .summary = "Show what a change of configuration or release does",
          .operands = {"PATH", "the old and the new configuration; for an upgrade, one is enough", 1, 2},
          .options = options + ruleOptions() + snapshotOptions() + replayOptions(),
          .examples = {"condor-policy diff old/ new/",
                       "condor-policy diff --condor-version 10.0.9 --condor-version 25.7.2 .",
                       "condor-policy diff old/ new/ --slots slots.ads --jobs jobs.ads --format markdown",
                       "condor-policy diff old/ new/ --slots slots.ads --history week.ads"},
          .run = runDiff,
          .formats = {"text", "json", "markdown"}};
}

}  // namespace condor_policy::cli
