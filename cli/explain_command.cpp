#include <algorithm>
#include <utility>

#include "cli/keep_until_exit.h"
#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/snapshot_jobs.h"
#include "cli/snapshot_options.h"
#include "cli/why_live.h"
#include "explain/match/explain.h"
#include "explain/match/report.h"
#include "explain/why/json_report.h"
#include "explain/why/text_report.h"
#include "lint/report/json_report.h"

namespace condor_policy::cli {
namespace {

// Whether a rule of this group can have anything to say of such an answer.
bool mayBearOn(const lint::Group& group, const explanation::Explanation& answer) {
  const auto hasTopic = [&answer](explanation::Topic topic) {
    return std::any_of(answer.steps.begin(), answer.steps.end(),
                       [topic](const explanation::Step& step) { return step.topic == topic; });
  };
  if (&group == &lint::kParallel) return hasTopic(explanation::Topic::Parallel);
  if (&group == &lint::kPlacement) return !answer.victims.empty() || hasTopic(explanation::Topic::Claim);
  return &group != &lint::kSchedd && &group != &lint::kTransforms && &group != &lint::kSubmit &&
         &group != &lint::kSecurity && &group != &lint::kProject;
}

bool bearsOn(const lint::Report& report, const explanation::Explanation& answer) {
  if (report.rule->group == &lint::kParallel) return true;
  const bool isOnItsHosts =
      std::any_of(report.hosts.begin(), report.hosts.end(),
                  [&](const pool::Host* host) { return matchesAnyWildcard(host->name(), answer.hosts); });
  if (report.rule->group != &lint::kKnobs)
    return isOnItsHosts && matchesAnyWildcard(report.knob, answer.knobs);
  // A knob that is misspelt or on the wrong host is why the real one has its default.
  const auto namesItsKnob = [&answer](const Note& note) {
    const std::vector<std::string_view> words = splitAny(note.message);
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      return std::find(answer.knobs.begin(), answer.knobs.end(), word) != answer.knobs.end();
    });
  };
  return matchesAnyWildcard(report.knob, answer.knobs) || closestName(report.knob, answer.knobs) ||
         std::any_of(report.related.begin(), report.related.end(), namesItsKnob);
}

// What lint says of the knobs that the answer rests on.
Result<std::vector<lint::Report>> findingsOn(const Invocation& invocation, const pool::Pool& pool,
                                             const explanation::Explanation& answer) {
  if (pool.hosts().empty() || invocation.has("--brief")) return std::vector<lint::Report>();
  const Result<project::Project> project = findProject(invocation);
  if (!project) return project.error();
  Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  const auto others =
      std::stable_partition(options->rules.begin(), options->rules.end(),
                            [&](const lint::Rule* rule) { return mayBearOn(*rule->group, answer); });
  options->unselected.insert(options->unselected.end(), others, options->rules.end());
  options->rules.erase(others, options->rules.end());

  std::vector<lint::Report> reports = lint::run(pool, *options).reports;
  std::erase_if(reports, [&](const lint::Report& report) { return !bearsOn(report, answer); });
  lint::judgeFixes(reports, lint::EditedPool::unedited(pool),
                   reloader(invocation, {.version = pool.version()}));
  return reports;
}

std::string renderFindings(const std::vector<lint::Report>& findings) {
  std::string text = findings.empty() ? "" : "\nFindings of `condor-policy lint` that bear on this:\n";
  for (const lint::Report& report : findings) {
    const Span& span = report.place().span;
    text += wrap(cat(span ? span.place() + ": " : "", report.message, " [", report.rule->name, "]"), "  - ");
  }
  return text;
}

ExitStatus explainKept(const Invocation& invocation, const Scenario& scenario,
                       const explanation::KeptJob& job) {
  explanation::Explanation answer = explanation::explainKeptJob(job, scenario.pool.version());
  answer.assumptions.insert(answer.assumptions.end(), scenario.caveats.assumptions.begin(),
                            scenario.caveats.assumptions.end());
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
  report.set("findings", Json::array()).set("warnings", Json::array(warnings, [](const Diagnostic& one) {
                                              return toJson(one);
                                            }));
  Invocation::printReport(report);
  return ExitStatus::Done;
}

Result<ExitStatus> runExplain(Invocation& invocation, const std::optional<std::string>& name,
                              const live::PoolQuery& query) {
  const Result<Scenario>& scenario = keepUntilExit(loadScenario(invocation));
  if (!scenario) return scenario.error();
  if (const explanation::KeptJob* const kept = findKeptJob(*scenario, name))
    return explainKept(invocation, *scenario, *kept);
  const Result<std::size_t> job = findIdleJob(*scenario, name);
  if (!job) return job.error();
  const Result<simulate::Simulation>& cycle = keepUntilExit(withProgress("negotiating", [&] {
    return simulate::run(scenario->pool, scenario->snapshot, {.watchedJob = *job});
  }));
  if (!cycle) return cycle.error();

  const auto submitted = scenario->submitted.find(*job);
  Result<explanation::Explanation> answer = withProgress("working out why, and what would help", [&] {
    return explanation::explainJob(
        scenario->pool, scenario->snapshot, *cycle,
        {.job = *job,
         .slot = invocation.value("--slot"),
         .submitted = submitted != scenario->submitted.end() ? &submitted->second : nullptr,
         .wantsRemedies = !invocation.has("--brief")});
  });
  if (!answer) return answer.error();
  const Result<std::vector<lint::Report>> findings = findingsOn(invocation, scenario->pool, *answer);
  if (!findings) return findings.error();
  const Caveats caveats = caveatsOf(*scenario, *cycle);
  answer->assumptions.insert(answer->assumptions.begin(), caveats.assumptions.begin(),
                             caveats.assumptions.end());

  for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);
  if (invocation.wantsJson()) {
    Json report = explanation::toJson(*answer);
    report.set("findings",
               Json::array(*findings, [](const lint::Report& found) { return lint::toJson(found); }));
    report.set("warnings",
               Json::array(caveats.warnings, [](const Diagnostic& warning) { return toJson(warning); }));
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
