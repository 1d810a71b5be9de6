#include "cli/why_input.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cli/progress.h"
#include "engine/history/read_logs.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"

namespace condor_policy::cli {
namespace {

std::vector<std::string> configuredLogPaths(const pool::Pool& pool, const FileSystem& files) {
  std::vector<std::string> paths;
  for (const pool::Host* host : pool.hosts()) {
    for (const char* name : {"LOG", "EVENT_LOG", "HISTORY", "SCHEDD_LOG", "SHADOW_LOG", "STARTD_LOG",
                             "NEGOTIATOR_LOG", "NEGOTIATOR_MATCH_LOG", "DEFRAG_LOG"}) {
      const pool::Knob& knob = host->knob(name);
      const PathKind kind = knob.isSet() && knob.isKnown() ? files.kind(knob.text()) : PathKind::Missing;
      if (kind == PathKind::File || kind == PathKind::Folder) paths.push_back(knob.text());
    }
  }
  return paths;
}

std::vector<std::string> logTimeFormats(const pool::Pool& pool) {
  std::set<std::string> formats;
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) {
      const pool::Knob& knob = daemon->knob("DEBUG_TIME_FORMAT");
      if (knob.isSet() && knob.isKnown()) formats.insert(knob.text());
    }
  }
  return {formats.begin(), formats.end()};
}

Diagnostic withLogHint(std::string message) {
  return {std::move(message),
          {},
          {{{}, "name the job's event log (`log =` in its submit file), or a folder of HTCondor's logs"},
           {{}, "or pipe in its record: condor_history -long JOB | condor-policy why JOB -"}}};
}

Result<history::Logs> readLogsWithProgress(const FileSystem& files, const std::vector<std::string>& paths,
                                           history::ReadOptions options) {
  Progress progress("reading the logs");
  std::size_t bytes = 0;
  options.onRead = [&](std::size_t more) { progress.setAmount(cat((bytes += more) >> 20, " MiB")); };
  return history::readLogs(files, paths, options);
}

}  // namespace

Result<history::Logs> readWhyLogs(const Invocation& invocation, const pool::Pool& pool,
                                  history::JobFilter jobs, std::vector<std::string> paths) {
  const FileSystem& files = invocation.sources().fileSystem();
  const bool discovered = paths.empty();
  if (discovered) paths = configuredLogPaths(pool, files);
  if (paths.empty()) return withLogHint("no log was given, and HTCondor keeps none on this machine");
  Result<history::Logs> all = readLogsWithProgress(files, paths, {jobs, logTimeFormats(pool), discovered});
  if (!all) return all;

  const auto isLog = [](const history::LogFile& file) { return !file.kinds.empty(); };
  const bool hasLogs = std::any_of(all->files.begin(), all->files.end(), isLog);
  if (hasLogs && (jobs.takesAll() || !all->jobs.empty())) return all;
  for (const Diagnostic& warning : all->warnings) Invocation::warn(warning);
  if (!hasLogs) return withLogHint(cat("found no log of any job in ", listInWords(paths, "or", 4)));
  Diagnostic error{cat(jobs.proc ? "job " : "cluster ", jobs.text(), " is not in these files")};
  for (std::string& note : eviction::describeContents(*all)) error.notes.push_back({{}, std::move(note)});
  if (discovered) error.notes.push_back(withLogHint({}).notes.front());
  return error;
}

}  // namespace condor_policy::cli
