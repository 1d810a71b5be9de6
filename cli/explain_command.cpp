#include <utility>

#include "cli/keep_until_exit.h"
#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/snapshot_options.h"
#include "cli/why_live.h"
#include "engine/source/collections.h"
#include "explain/findings/bearing.h"
#include "explain/job/kept_job.h"
#include "explain/match/explain.h"
#include "explain/match/report.h"
#include "explain/why/json_report.h"
#include "explain/why/text_report.h"
#include "lint/report/json_report.h"

namespace condor_policy::cli {
namespace {

// What lint says of the knobs that the answer rests on.
Result<std::vector<lint::Report>> findingsOn(const Invocation& invocation, const pool::Pool& pool,
                                             const explanation::Explanation& answer) {
  if (pool.hosts().empty() || invocation.has("--brief")) return std::vector<lint::Report>();
  const Result<project::Project> project = findProject(invocation);
  if (!project) return project.error();
  Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  std::vector<lint::Report> reports = explanation::findingsBearingOn(answer, pool, *std::move(options));
  lint::judgeFixes(reports, lint::EditedPool::unedited(pool),
                   reloader(invocation, {.version = pool.version()}));
  return reports;
}

std::string renderFindings(const std::vector<lint::Report>& findings) {
  std::string text = findings.empty() ? "" : "\nFindings of `condor-policy lint` that bear on this:\n";
  for (const lint::Report& report : findings) text += explanation::renderFindingInBrief(report);
  return text;
}

ExitStatus explainKept(const Invocation& invocation, const simulate::LoadedSnapshot& scenario,
                       const schedd::KeptJob& job) {
  explanation::Explanation answer = explanation::explainKeptJob(job, scenario.pool.version());
  addAll(answer.assumptions, scenario.caveats.assumptions);
  // The answer says it.
  std::vector<Diagnostic> warnings = scenario.caveats.warnings;
  std::erase_if(warnings, [cause = job.cause()](const Diagnostic& one) {
    return cause && one.message.ends_with(cause->message);
  });
  for (const Diagnostic& warning : warnings) Invocation::warn(warning);
  if (!invocation.wantsJson()) {
    Invocation::print(explanation::renderText(answer, Invocation::palette()));
    return ExitStatus::Done;
  }
  Json report = explanation::toJson(answer);
  explanation::addKeptJob(report, job);
  Invocation::printReport(report.set("findings", Json::array()).set("warnings", warningsJson(warnings)));
  return ExitStatus::Done;
}

Result<ExitStatus> runExplain(Invocation& invocation, const std::optional<std::string>& name,
                              const live::PoolQuery& query) {
  const Result<simulate::LoadedSnapshot>& scenario = keepUntilExit(loadSnapshot(invocation));
  if (!scenario) return scenario.error();
  if (const schedd::KeptJob* const kept = findKeptJob(*scenario, name))
    return explainKept(invocation, *scenario, *kept);
  const Result<std::size_t> job = findIdleJob(*scenario, name);
  if (!job) return job.error();
  const Result<simulate::Simulation>& cycle = keepUntilExit(withProgress("negotiating", [&] {
    return simulate::run(scenario->pool, scenario->snapshot, {.watchedJob = *job});
  }));
  if (!cycle) return cycle.error();

  Result<std::vector<lint::Report>> findings = std::vector<lint::Report>();
  const auto lookForFindings = [&](const explanation::Explanation& reasons) {
    findings = findingsOn(invocation, scenario->pool, reasons);
  };
  Result<explanation::Explanation> answer = withProgress("working out why, and what would help", [&] {
    return explanation::explainJob(scenario->pool, scenario->snapshot, *cycle,
                                   {.job = *job,
                                    .slot = invocation.value("--slot"),
                                    .submitted = valueAt(scenario->submitted, *job),
                                    .wantsRemedies = !invocation.has("--brief"),
                                    .meanwhile = lookForFindings});
  });
  if (!answer) return answer.error();
  if (!findings) return findings.error();
  const simulate::Caveats caveats = caveatsOf(*scenario, *cycle);
  answer->assumptions.insert(answer->assumptions.begin(), caveats.assumptions.begin(),
                             caveats.assumptions.end());

  for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);
  if (invocation.wantsJson()) {
    Json report = explanation::toJson(*answer);
    report.set("findings",
               Json::array(*findings, [](const lint::Report& found) { return lint::toJson(found); }));
    report.set("warnings", warningsJson(caveats.warnings));
    why::addCommands(report, query, {});
    Invocation::printReport(report);
  } else {
    Invocation::print(explanation::renderText(*answer, Invocation::palette()) + renderFindings(*findings) +
                      why::renderCommands(query, {}, Invocation::palette()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command explainCommand() {
  const std::vector<Option> own = {
      {"--job", "ID", "the job to explain (default: the first idle one)"},
      {"--slot", "NAME", "answer for this slot: would the job take it, and if not, why"},
      {"--brief", "", "look for no remedies and no lint findings, which is quicker"}};
  return {.name = "explain",
          .summary = "Say where a job would go, whom it would evict, and why",
          .operands = {"JOB DIR",
                       "a waiting job (123.0); with no --jobs or --slots, HTCondor's tools are asked, or a "
                       "folder that --save wrote is read",
                       0, 2},
          .options = own + snapshotOptions() + liveOptions() + whatIfOptions() + poolOptions(),
          .examples = {"condor-policy explain 123.0",
                       "condor-policy explain --config hosts --jobs jobs.ads --slots slots.ads --job 2.0",
                       "condor-policy explain --jobs jobs.ads --slots slots.ads --slot slot1@node2",
                       "condor-policy explain --config hosts --jobs new.sub --running old.sub"},
          .run = [](Invocation& invocation) {
            return explainGivenOrLive(invocation, explainCommand(), runExplain);
          }};
}

}  // namespace condor_policy::cli
