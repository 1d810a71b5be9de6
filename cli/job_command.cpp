#include <utility>

#include "cli/pool_options.h"
#include "cli/progress.h"
#include "explain/job/submission.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> runJob(Invocation& invocation) {
  const Progress progress("submitting the jobs");
  simulate::SnapshotFiles files;
  if (!invocation.has("--jobs"))
    return errorWithHint("no jobs were given",
                         "give --jobs a submit file, or job ads as condor_q -long prints them");
  if (auto error = explanation::readJobsAsGiven(invocation.sources(), invocation.values("--jobs"),
                                                invocation.version().value_or(CondorVersion()), files))
    return *std::move(error);
  const Result<std::optional<std::int64_t>> time =
      invocation.integer("--now", 0, INT32_MAX * std::int64_t{100});
  if (!time) return time.error();
  const Result<pool::Pool> pool = loadPool(invocation, {.required = true, .version = files.version()});
  if (!pool) return pool.error();
  warnOfRefusals(*pool);
  const Result<const pool::Daemon*> schedd = schedd::chooseSchedd(*pool, invocation.value("--submit-host"));
  if (!schedd) return schedd.error();

  const schedd::SubmitContext submitter{.schedd = *schedd,
                                        .now = time->value_or(files.time().value_or(startd::kDefaultNow))};
  explanation::Journeys journeys(*pool, **schedd, submitter.now);
  const Result<std::vector<std::string>> assumptions = explanation::submitJobs(
      *pool, submitter,
      {invocation.value("--job"), invocation.value("--owner"), invocation.has("--submit-host")}, files,
      journeys);
  if (!assumptions) return assumptions.error();

  for (const Diagnostic& warning : files.warnings) Invocation::warn(warning);
  if (invocation.wantsJson()) {
    Invocation::printReport(
        explanation::toJson(journeys, *assumptions).set("warnings", warningsJson(files.warnings)));
  } else {
    Invocation::print(explanation::renderText(journeys, *assumptions, Invocation::palette()));
  }
  return journeys.anyIsRefused() ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace

Command jobCommand() {
  const std::vector<Option> own = {
      {"--jobs", "FILE", "a submit file, or job ads, which are taken as just submitted", true},
      {"--job", "ID", "answer only for this job or cluster"},
      {"--owner", "USER", "who submits a submit file (default: the file's name)"},
      {"--submit-host", "NAME", "the host that the job is submitted on (default: the first with a policy)"},
      {"--now", "EPOCH", "the time of submission"}};
  return {.name = "job",
          .summary = "Say what the submit host makes of a job: transforms, submit requirements and route",
          .options = own + whatIfOptions() + poolOptions(),
          .examples = {"condor-policy job --config hosts --jobs analysis.sub --owner alice",
                       "condor-policy job --config /etc/condor-ce --jobs pilot.ads --format json"},
          .run = runJob};
}

}  // namespace condor_policy::cli
