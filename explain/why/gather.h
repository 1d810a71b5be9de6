#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/history/live/pool_query.h"
#include "engine/history/read_logs.h"
#include "engine/pool/pool.h"

// Finds what `why` and `explain` need: in the files that were named or, with none, from the pool's tools and
// this host's logs.
namespace condor_policy::why {

struct WhyRequest {
  // With none named: the jobs that are in trouble, or with `countsAll` a count of all that was lost.
  history::JobFilter jobs;
  bool countsAll = false;
  // With a saved folder, these are read beside it.
  std::vector<std::string> paths = {};
  // Ads of the queue that were given for a cycle. If there are no paths, they stand in for asking.
  std::vector<std::string> jobFiles = {};
  std::string submitHost = {};
  // The user named the configuration, so the daemons are not asked for theirs.
  bool hasConfig = false;
  std::function<void(std::size_t)> onRead = {};
  // Hears of faults in the input. What was skipped in the logs comes here only if gather() fails, and is
  // otherwise in Logs::warnings.
  std::function<void(const Diagnostic&)> onWarning = [](const Diagnostic&) {};
};

// A host's name and the file with its configuration.
using HostFile = std::pair<std::string, std::string>;

// The files for a negotiation cycle over the pool as it is now.
struct CycleFiles {
  std::string jobs;
  std::string slots;
  std::optional<std::string> priorities;
  // Those of the negotiator and the schedd. An execute host's would be taken for every machine's.
  std::vector<HostFile> hosts = {};
};

struct Gathered {
  history::Logs logs;
  // If the job that was asked about runs a DAG: what the files say of its nodes, among other jobs.
  std::optional<history::Logs> nodeLogs = {};
  // These come from the pool's tools.
  std::vector<HostFile> hosts = {};
  std::vector<std::string> slotFiles = {};  // of single machines, when there is no cycle
  std::optional<CycleFiles> cycle = {};
  // What the answer lacks beyond the commands that failed, a sentence each.
  std::vector<std::string> gaps = {};
};

// `query` is asked only if it is a saved one or the request has no files, and `local` then says where this
// host keeps its logs. It is an error if no file is a log, or none has the job.
Result<Gathered> gather(live::PoolQuery& query, const pool::Pool& local, const WhyRequest& request);

// For `explain`. It is an error if the job is not waiting in the queue, or the pool gives no slots.
Result<CycleFiles> gatherCycle(live::PoolQuery& query, const history::JobFilter& job, bool hasConfig);

// For each command that failed, a sentence on what is missing. None if the tools are not installed.
std::vector<std::string> describeFailures(const live::PoolQuery& query);

}  // namespace condor_policy::why
