#include "explain/job/submission.h"

#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"

namespace condor_policy::explanation {
namespace {

void keepNamedJob(const std::optional<std::string>& name, std::vector<schedd::SubmittedJob>& jobs) {
  std::erase_if(jobs, [&name](const schedd::SubmittedJob& job) {
    const negotiator::JobId id = negotiator::idOf(job.ad);
    return name && *name != id.text() && *name != cat(id.cluster);
  });
}

std::vector<std::string> assumptionsOnHost(bool isNamed, const pool::Pool& pool, const pool::Daemon& schedd) {
  if (schedd.host().isStandIn())
    return {"the submit host has HTCondor's defaults, since none of the hosts runs a schedd"};
  if (isNamed || pool.daemons(pool::DaemonKind::Schedd).size() < 2) return {};
  return {cat("the job is submitted on ", schedd.host().name(), " (--submit-host names another)")};
}

}  // namespace

std::optional<Diagnostic> readJobsAsGiven(Sources& sources, const std::vector<std::string>& paths,
                                          CondorVersion version, simulate::SnapshotFiles& files) {
  for (const std::string& path : paths) {
    const Result<const SourceFile*> file = sources.open(path);
    if (!file) return file.error();
    if (schedd::looksLikeSubmitFile((*file)->text())) {
      files.jobFiles.push_back({*file});
      continue;
    }
    Result<std::vector<classad::Ad>> ads = files.readAds(sources, path, version);
    if (!ads) return ads.error();
    std::erase_if(*ads, [](const classad::Ad& ad) {
      return !equalsIgnoreCase(negotiator::stringIn(ad, "MyType").value_or("Job"), "Job");
    });
    if (ads->empty()) return Diagnostic{cat(path, " has no job ads, and is no submit file")};
    files.jobFiles.push_back({.ads = *std::move(ads)});
  }
  return std::nullopt;
}

Result<std::vector<std::string>> submitJobs(const pool::Pool& pool, schedd::SubmitContext submitter,
                                            const SubmissionChoices& choices, simulate::SnapshotFiles& files,
                                            Journeys& journeys) {
  std::vector<std::string> assumptions = assumptionsOnHost(choices.namesHost, pool, *submitter.schedd);
  for (const simulate::JobFile& file : files.jobFiles) {
    schedd::Submission submission;
    for (const classad::Ad& ad : file.ads) submission.jobs.push_back({ad});
    if (file.submitFile != nullptr) {
      submitter.owner = choices.owner.value_or(simulate::ownerOfSubmitFile(*file.submitFile));
      Result<schedd::Submission> made = schedd::submit(*file.submitFile, pool.sources(), submitter);
      if (!made) return made.error();
      submission = *std::move(made);
      submitter.cluster = submission.nextCluster;
      if (!choices.owner && !submission.jobs.empty() && !submission.jobs.front().spanOf("Owner"))
        assumptions.push_back(cat(fileName(file.submitFile->name()), " is submitted by '", submitter.owner,
                                  "' (--owner names another user)"));
    }
    addAll(files.warnings, submission.notes);
    keepNamedJob(choices.job, submission.jobs);
    journeys.add(submission.jobs, file.submitFile != nullptr);
  }
  if (journeys.all().empty()) {
    return Diagnostic{choices.job ? cat("there is no job '", *choices.job, "'")
                                  : "the files given to --jobs hold no jobs"};
  }
  for (const classad::AdFile& file : files.adFiles)
    addAll(files.warnings, classad::unreadableAttributes(file));
  return assumptions;
}

}  // namespace condor_policy::explanation
