#include <algorithm>
#include <utility>

#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/negotiator/ads.h"
#include "engine/simulate/inputs/snapshot_jobs.h"
#include "explain/job/journey.h"

namespace condor_policy::cli {
namespace {

// The ads are taken as they are: a transform may act on what they lack.
Result<std::vector<simulate::JobFile>> readJobsAsGiven(const Invocation& invocation,
                                                       simulate::SnapshotFiles& files) {
  if (!invocation.has("--jobs"))
    return Diagnostic{"no jobs were given",
                      {},
                      {{{}, "give --jobs a submit file, or job ads as condor_q -long prints them"}}};
  for (const std::string& path : invocation.values("--jobs")) {
    const Result<const SourceFile*> file = invocation.sources().open(path);
    if (!file) return file.error();
    if (schedd::looksLikeSubmitFile((*file)->text())) {
      files.jobFiles.push_back({*file});
      continue;
    }
    Result<std::vector<classad::Ad>> ads =
        files.readAds(invocation.sources(), path, invocation.version().value_or(CondorVersion()));
    if (!ads) return ads.error();
    std::erase_if(*ads, [](const classad::Ad& ad) {
      return !equalsIgnoreCase(negotiator::stringIn(ad, "MyType").value_or("Job"), "Job");
    });
    if (ads->empty()) return Diagnostic{cat(path, " has no job ads, and is no submit file")};
    files.jobFiles.push_back({.ads = *std::move(ads)});
  }
  return files.jobFiles;
}

void keepNamedJob(const std::optional<std::string>& name, std::vector<schedd::SubmittedJob>& jobs) {
  std::erase_if(jobs, [&name](const schedd::SubmittedJob& job) {
    const negotiator::JobId id = negotiator::idOf(job.ad);
    return name && *name != id.text() && *name != cat(id.cluster);
  });
}

std::vector<std::string> assumptionsOnHost(const Invocation& invocation, const pool::Pool& pool,
                                           const pool::Daemon& schedd) {
  if (schedd.host().isStandIn())
    return {"the submit host has HTCondor's defaults, since none of the hosts runs a schedd"};
  if (invocation.has("--submit-host") || pool.daemons(pool::DaemonKind::Schedd).size() < 2) return {};
  return {cat("the job is submitted on ", schedd.host().name(), " (--submit-host names another)")};
}

Result<ExitStatus> runJob(Invocation& invocation) {
  const Progress progress("submitting the jobs");
  simulate::SnapshotFiles files;
  const Result<std::vector<simulate::JobFile>> given = readJobsAsGiven(invocation, files);
  if (!given) return given.error();
  const Result<std::optional<std::int64_t>> time =
      invocation.integer("--now", 0, INT32_MAX * std::int64_t{100});
  if (!time) return time.error();
  const Result<pool::Pool> pool = loadPool(invocation, {.required = true, .version = files.version()});
  if (!pool) return pool.error();
  warnOfRefusals(*pool);
  const Result<const pool::Daemon*> schedd = schedd::chooseSchedd(*pool, invocation.value("--submit-host"));
  if (!schedd) return schedd.error();

  schedd::SubmitContext submitter{.schedd = *schedd,
                                  .now = time->value_or(files.time().value_or(startd::kDefaultNow))};
  explanation::Journeys journeys(*pool, **schedd, submitter.now);
  std::vector<std::string> assumptions = assumptionsOnHost(invocation, *pool, **schedd);
  for (const simulate::JobFile& file : *given) {
    schedd::Submission submission;
    for (const classad::Ad& ad : file.ads) submission.jobs.push_back({ad});
    if (file.submitFile != nullptr) {
      submitter.owner = invocation.value("--owner").value_or(simulate::ownerOfSubmitFile(*file.submitFile));
      Result<schedd::Submission> made = schedd::submit(*file.submitFile, invocation.sources(), submitter);
      if (!made) return made.error();
      submission = *std::move(made);
      submitter.cluster = submission.nextCluster;
      if (!invocation.has("--owner") && !submission.jobs.empty() && !submission.jobs.front().spanOf("Owner"))
        assumptions.push_back(cat(fileName(file.submitFile->name()), " is submitted by '", submitter.owner,
                                  "' (--owner names another user)"));
    }
    files.warnings.insert(files.warnings.end(), submission.notes.begin(), submission.notes.end());
    keepNamedJob(invocation.value("--job"), submission.jobs);
    journeys.add(submission.jobs, file.submitFile != nullptr);
  }
  if (journeys.all().empty()) {
    return Diagnostic{invocation.has("--job")
                          ? cat("there is no job '", invocation.value("--job").value_or(""), "'")
                          : "the files given to --jobs hold no jobs"};
  }
  for (const classad::AdFile& file : files.adFiles) {
    for (Diagnostic& warning : classad::unreadableAttributes(file))
      files.warnings.push_back(std::move(warning));
  }

  for (const Diagnostic& warning : files.warnings) Invocation::warn(warning);
  if (invocation.wantsJson()) {
    Invocation::printReport(
        explanation::toJson(journeys, assumptions)
            .set("warnings", Json::array(files.warnings, [](const Diagnostic& one) { return toJson(one); })));
  } else {
    Invocation::print(explanation::renderText(journeys, assumptions, Invocation::palette()));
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
