#include "cli/why_live.h"

#include <algorithm>
#include <utility>

#include "engine/history/live/save.h"
#include "engine/source/text.h"

namespace condor_policy::cli {

std::vector<Option> liveOptions() {
  return {{"--pool", "HOST[:PORT]", "the pool to ask, as HTCondor's tools take -pool"},
          {"--name", "SCHEDD", "the submit host of the job, as HTCondor's tools take -name"},
          {"--timeout", "SECONDS",
           cat("how long to wait for each of HTCondor's tools (default: ", live::QueryOptions().limit.count(),
               ")")},
          {"--save", "DIR",
           "keep what was read from the pool, without secrets; give DIR in place of logs to get the same "
           "answer"}};
}

Result<live::PoolQuery> openQuery(const Invocation& invocation, std::vector<std::string>& paths,
                                  bool isOffline) {
  const FileSystem& files = invocation.sources().fileSystem();
  for (const char* name : {"--pool", "--timeout", "--save"}) {
    if (invocation.has(name) && (isOffline || !paths.empty()))
      return Diagnostic{cat(name,
                            " is for asking the pool, which is done only for a job or your jobs, and when no "
                            "ads or logs are given")};
  }
  const auto saved = std::ranges::find_if(
      paths, [&](const std::string& path) { return live::PoolQuery::isSaved(files, path); });
  if (saved != paths.end() && !isOffline) {
    const std::string folder = *saved;
    paths.erase(saved);
    return live::PoolQuery::openSaved(files, folder);
  }
  for (const char* name : {"--pool", "--name"}) {
    const std::string value = invocation.value(name).value_or("host");
    if (value.empty() || value[0] == '-')
      return Diagnostic{cat(name, " takes a host's name, not '", value, "'")};
  }
  if (const std::optional<std::string> folder = invocation.value("--save")) {
    if (std::optional<Diagnostic> error = live::checkRoomToSave(files, *folder)) return *std::move(error);
  }
  const Result<std::optional<std::int64_t>> seconds = invocation.integer("--timeout", 1, 3600);
  if (!seconds) return seconds.error();
  live::QueryOptions options{invocation.value("--pool").value_or(""),
                             invocation.value("--name").value_or("")};
  if (*seconds) options.limit = std::chrono::seconds(**seconds);
  return live::PoolQuery(files, std::move(options));
}

bool namesConfig(const Invocation& invocation) {
  return invocation.has("--config") || invocation.has("--host") ||
         invocation.value("--project").value_or("none") != "none";
}

Invocation withGatheredFiles(const Invocation& invocation, const Command& command,
                             const std::vector<why::HostFile>& hosts,
                             const std::optional<why::CycleFiles>& cycle, Sources& sources) {
  Invocation::Values values;
  for (const Option& option : command.options + std::vector<Option>{{"--format"}, {"--condor-version"}}) {
    if (invocation.has(option.name)) values[option.name] = invocation.values(option.name);
  }
  for (const auto& [name, path] : cycle ? cycle->hosts : hosts)
    values["--host"].push_back(cat(name, '=', path));
  if (cycle) {
    values["--jobs"] = {cycle->jobs};
    if (!invocation.has("--machine")) values["--slots"] = {cycle->slots};
    if (cycle->priorities) values.try_emplace("--userprio", std::vector{*cycle->priorities});
  }
  return {std::move(values), {}, sources};
}

std::optional<Diagnostic> saveIfAsked(const Invocation& invocation, const live::PoolQuery& query,
                                      const std::string& job, const std::vector<const history::Logs*>& read) {
  const std::optional<std::string> folder = invocation.value("--save");
  if (!folder) return std::nullopt;
  if (std::optional<Diagnostic> error = live::save(query, job, read, *folder)) return error;
  Invocation::warn(
      {.message = cat("saved in ", *folder, "; `condor-policy why ", *folder, "` reads it on any machine"),
       .severity = Severity::Note});
  return std::nullopt;
}

Result<ExitStatus> explainGivenOrLive(Invocation& invocation, const Command& command, ExplainStep explain) {
  std::vector<std::string> paths = invocation.operands();
  std::optional<std::string> job = invocation.value("--job");
  if (!paths.empty() && history::JobFilter::parse(paths.front())) {
    if (job) return Diagnostic{"name the job once: as an argument, or with --job"};
    job = paths.front();
    paths.erase(paths.begin());
  }
  const bool hasAds = invocation.has("--jobs") || invocation.has("--running") || invocation.has("--slots");
  Result<live::PoolQuery> opened = openQuery(invocation, paths, hasAds);
  if (!opened) return opened.error();
  if (!paths.empty())
    return Diagnostic{cat("'", paths.front(), "' is neither a job's id nor a folder that --save wrote"),
                      {},
                      {{{}, "ads and submit files go to --jobs and --slots"}}};
  if (!job && !opened->savedJob().empty()) job = opened->savedJob();
  if (hasAds || !job) return explain(invocation, job, *opened);

  const std::optional<history::JobFilter> jobs = history::JobFilter::parse(*job);
  if (!jobs) return Diagnostic{cat("'", *job, "' is not a job's id")};
  const Result<why::CycleFiles> cycle = why::gatherCycle(*opened, *jobs, namesConfig(invocation));
  if (!cycle) return cycle.error();
  if (std::optional<Diagnostic> error = saveIfAsked(invocation, *opened, jobs->text(), {}))
    return *std::move(error);
  Sources sources(*opened);
  Invocation onPool = withGatheredFiles(invocation, command, {}, *cycle, sources);
  return explain(onPool, jobs->text(), *opened);
}

}  // namespace condor_policy::cli
