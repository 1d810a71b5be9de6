#include "cli/why_cycle.h"

#include <algorithm>
#include <utility>

#include "engine/source/text.h"
#include "explain/match/explain.h"
#include "explain/match/report.h"

namespace condor_policy::cli {
namespace {

const simulate::Eviction* evictionOfJob(const simulate::Simulation& cycle, const eviction::JobStory& story) {
  const auto ranOn = [&story](const std::string& slot) {
    return std::any_of(story.history.runs.begin(), story.history.runs.end(),
                       [&](const eviction::Run& run) { return run.slot.empty() || run.slot == slot; });
  };
  const auto found =
      std::find_if(cycle.evictions.begin(), cycle.evictions.end(), [&](const simulate::Eviction& one) {
        return one.jobId == story.history.job.text() && ranOn(one.slot);
      });
  return found == cycle.evictions.end() ? nullptr : &*found;
}

Result<std::size_t> jobToWatch(const Scenario& scenario, const eviction::JobStory& story) {
  for (auto verdict = story.verdicts.rbegin(); verdict != story.verdicts.rend(); ++verdict) {
    if (!verdict->byJob) continue;
    if (Result<std::size_t> rival = findIdleJob(scenario, verdict->byJob->text())) return rival;
  }
  const Result<simulate::Simulation> cycle = simulate::run(scenario.pool, scenario.snapshot);
  if (!cycle) return cycle.error();
  if (const simulate::Eviction* found = evictionOfJob(*cycle, story)) return cycle->matches[found->match].job;
  if (Result<std::size_t> itself = findIdleJob(scenario, story.history.job.text())) return itself;
  return findIdleJob(scenario, std::nullopt);
}

Result<ReplayedCycle> explainEarlierCycle(const Scenario& scenario, const eviction::JobStory& story) {
  const Result<std::size_t> job = jobToWatch(scenario, story);
  if (!job) return job.error();
  const Result<simulate::Simulation> cycle =
      simulate::run(scenario.pool, scenario.snapshot, {.watchedJob = *job});
  if (!cycle) return cycle.error();
  Result<explanation::Explanation> answer =
      explanation::explainJob(scenario.pool, scenario.snapshot, *cycle, {.job = *job});
  if (!answer) return answer.error();
  const Caveats caveats = caveatsOf(scenario, *cycle);
  answer->assumptions.insert(answer->assumptions.begin(), caveats.assumptions.begin(),
                             caveats.assumptions.end());
  for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);

  const bool evicts = evictionOfJob(*cycle, story) != nullptr;
  const bool mayHaveBeen =
      std::any_of(story.verdicts.begin(), story.verdicts.end(),
                  [](const eviction::RunVerdict& verdict) { return verdict.mayBePreemption(); });
  return ReplayedCycle{*std::move(answer), evicts, evicts == mayHaveBeen};
}

}  // namespace

std::vector<Option> earlierCycleOptions() {
  return {{"--slots", "FILE", "condor_status -long from before the eviction, to say why that slot was chosen",
           true},
          {"--jobs", "FILE", "condor_q -long from the same moment", true},
          {"--userprio", "FILE", "condor_userprio -long -allusers from the same moment"}};
}

Result<std::optional<Scenario>> loadEarlierCycle(const Invocation& invocation, const pool::Pool& pool) {
  if (!invocation.has("--slots") && !invocation.has("--jobs") && !invocation.has("--userprio")) {
    return std::optional<Scenario>();
  }
  if (!invocation.has("--slots") || !invocation.has("--jobs")) {
    return Diagnostic{"replaying the choice of slot takes both --slots and --jobs",
                      {},
                      {{{}, "the job's own ad, from condor_history or condor_q, goes among the logs"}}};
  }
  Result<Scenario> scenario = loadScenario(invocation, pool);
  if (!scenario) return scenario.error();
  return std::optional(*std::move(scenario));
}

std::optional<ReplayedCycle> replayCycle(const Scenario& scenario, const eviction::JobStory& story) {
  Result<ReplayedCycle> cycle = explainEarlierCycle(scenario, story);
  if (cycle) return *std::move(cycle);
  Diagnostic warning = cycle.error();
  warning.message = "the choice of slot was not replayed: " + warning.message;
  warning.severity = Severity::Warning;
  Invocation::warn(warning);
  return std::nullopt;
}

eviction::Supplement cycleSupplement(const ReplayedCycle& cycle, Palette palette) {
  std::string body;
  const std::string text = explanation::renderText(cycle.answer, palette);
  for (const std::string_view line : split(trimRight(text), '\n'))
    body += cat(line.empty() ? "" : "  ", line, '\n');
  if (!cycle.agreesWithLogs) {
    body +=
        wrap(cat("This replay ", cycle.evictsTheJob ? "evicts" : "does not evict",
                 " the job, unlike the logs. The ads may be from another cycle, the configuration may differ "
                 "from that of the time, or several slots may have tied."),
             "  ");
  }
  return {
      cat(cycle.evictsTheJob ? "Why that slot" : "The waiting job", " (replayed from --slots and --jobs)"),
      body};
}

}  // namespace condor_policy::cli
