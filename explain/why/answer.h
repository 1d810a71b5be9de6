#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/eviction/advice.h"
#include "explain/why/cycle.h"
#include "explain/why/dag.h"
#include "explain/why/gather.h"
#include "explain/why/patterns.h"
#include "lint/runner.h"

// What is wrong with one job, a cluster or all the jobs in some files, as data.
namespace condor_policy::why {

struct JobAnswer {
  eviction::JobStory story;
  std::string summary = {};
  std::vector<RunPattern> patterns = {};
  // Why it waits now.
  std::optional<explanation::Explanation> waiting = {};
  // The name of what is wrong with it, by which jobs are grouped; "" if nothing is.
  std::string trouble = {};

  // The last setback of each kind, the one that the summary is about first.
  std::vector<const eviction::Setback*> setbacksToShow() const;
  eviction::Advice advice() const;
};

struct TroubleGroup {
  std::string cause;
  // Indexes in WhyAnswer::jobs.
  std::vector<std::size_t> jobs;
};

struct WhyAnswer {
  // If no job was named, only those in trouble.
  std::vector<JobAnswer> jobs;
  // The one to tell in full, if there is one.
  std::optional<std::size_t> lead;
  // The cluster that was named, if it has several jobs.
  std::optional<int> cluster;
  std::size_t jobsSeen = 0;
  // Those with jobs that are stuck first, then the largest.
  std::vector<TroubleGroup> groups;
  std::vector<DagProgress> dags;
  std::optional<ReplayedCycle> cycle;
  // Those of lint that bear on the lead job, or else on the first.
  std::vector<lint::Report> findings;
  // What could not be worked out.
  std::vector<Diagnostic> warnings;

  bool isOfOneJob() const { return lead && !cluster; }
};

// `cycle` may be null. It is an error if the job is only on other submit hosts than the one named.
Result<WhyAnswer> answerWhy(const eviction::LogInquiry& inquiry, const Gathered& gathered,
                            const WhyRequest& request, const simulate::LoadedSnapshot* cycle);

// One sentence for several jobs.
std::string summariseJobs(const WhyAnswer& answer);

}  // namespace condor_policy::why
