#include "engine/history/live/pool_query.h"

#include <utility>

#include "engine/history/live/tool.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::live {
namespace {

constexpr int kManifestVersion = 1;
constexpr const char* kLiveFolder = "(pool)";

}  // namespace

PoolQuery::PoolQuery(const FileSystem& files, QueryOptions options)
    : files_(&files), options_(std::move(options)), folder_(kLiveFolder) {}

bool PoolQuery::isSaved(const FileSystem& files, const std::string& folder) {
  return files.kind(joinPath(folder, kManifestName)) == PathKind::File;
}

Result<PoolQuery> PoolQuery::openSaved(const FileSystem& files, const std::string& folder) {
  const std::string path = joinPath(folder, kManifestName);
  const Result<Contents> text = files.read(path);
  if (!text) return text.error();
  const Result<Json> manifest = Json::parse(withoutByteOrderMark(text->text));
  if (!manifest || (*manifest)["version"].integer() < 1)
    return Diagnostic{cat(path, " is not a list of commands as --save writes it")};
  if ((*manifest)["version"].integer() > kManifestVersion)
    return Diagnostic{cat(folder, " was saved by a later release of condor-policy")};
  PoolQuery query(files, {.schedd = (*manifest)["schedd"].string()});
  query.folder_ = normalPath(folder);
  query.savedJob_ = (*manifest)["job"].string();
  query.saved_.emplace();
  for (const Json& call : (*manifest)["commands"].items()) {
    const std::string& file = call["file"].string();
    query.saved_->emplace(
        file, ToolCall{call["command"].string(), file, call["printed"].boolean(), call["failure"].string()});
  }
  return query;
}

Json PoolQuery::manifest(const std::string& job) const {
  const Json commands = Json::array(calls_, [](const ToolCall& call) {
    return Json::object({{"command", call.command},
                         {"file", call.file},
                         {"printed", call.printed},
                         {"failure", call.failure}});
  });
  return Json::object(
      {{"version", kManifestVersion}, {"job", job}, {"schedd", options_.schedd}, {"commands", commands}});
}

ToolCall PoolQuery::run(const std::vector<std::string>& words, const std::string& file) {
  ToolCall call{.command = join(words, " "), .file = file};
  if (unresponsive_.contains(words.front())) {
    call.failure = cat("it was not run, since ", words.front(), " had given no answer before");
    return call;
  }
  ToolOutput output = runTool(words, options_.limit);
  if (output.end == ToolOutput::End::TimedOut) unresponsive_.insert(words.front());
  if (output.end == ToolOutput::End::NotInstalled) ++notInstalled_;
  call.failure = history::withoutSecrets(output.failure);
  call.printed = !trim(output.text).empty();
  if (call.printed) outputs_.emplace(joinPath(folder_, file), Contents::of(std::move(output.text)));
  return call;
}

PoolQuery::Answer PoolQuery::ask(std::vector<std::string> words, Asks whom, const std::string& file,
                                 std::string gives) {
  ToolCall* call = firstWith(calls_, &ToolCall::file, file);
  if (call == nullptr) {
    if (saved_ && !saved_->contains(file)) return std::nullopt;
    if (whom == Asks::Schedd && !options_.schedd.empty())
      words.insert(words.begin() + 1, {"-name", options_.schedd});
    if (!options_.pool.empty()) words.insert(words.begin() + 1, {"-pool", options_.pool});
    call = &calls_.emplace_back(saved_ ? saved_->at(file) : run(words, file));
    call->gives = std::move(gives);
  }
  return call->printed ? Answer(joinPath(folder_, file)) : std::nullopt;
}

PoolQuery::Answer PoolQuery::queued(const std::string& jobs) {
  std::vector<std::string> words = {"condor_q", "-long"};
  if (!jobs.empty()) words.push_back(jobs);
  return ask(std::move(words), Asks::Schedd, "queued.ads", "the schedd's queue");
}

PoolQuery::Answer PoolQuery::finished(const std::string& jobs) {
  return ask({"condor_history", "-long", jobs}, Asks::Schedd, "history.ads", "what has left the queue");
}

PoolQuery::Answer PoolQuery::runsOf(const std::string& job) {
  return ask({"condor_history", "-epochs", "-long", job}, Asks::Schedd, "epochs.ads",
             "the details of the earlier runs");
}

PoolQuery::Answer PoolQuery::nodesOf(int dagCluster) {
  return ask({"condor_q", "-allusers", "-long", "-constraint", cat("DAGManJobId==", dagCluster)},
             Asks::Schedd, "nodes.ads", "the ads of the DAG's nodes");
}

PoolQuery::Answer PoolQuery::wholeQueue() {
  return ask({"condor_q", "-allusers", "-long"}, Asks::Schedd, "queue.ads",
             "the other jobs that compete for the slots");
}

PoolQuery::Answer PoolQuery::slots(const std::string& machine) {
  if (machine.empty()) return ask({"condor_status", "-long"}, Asks::Pool, "slots.ads", "the pool's slots");
  if (!history::isPlainName(machine)) return std::nullopt;
  return ask({"condor_status", "-long", machine}, Asks::Pool, cat("slots-", machine, ".ads"),
             cat("who has the slot on ", machine, " now"));
}

PoolQuery::Answer PoolQuery::priorities() {
  return ask({"condor_userprio", "-long", "-allusers"}, Asks::Pool, "userprio.ads", "the users' priorities");
}

PoolQuery::Answer PoolQuery::negotiatorConfig() {
  return ask({"condor_config_val", "-negotiator", "-summary"}, Asks::Pool, "negotiator.conf",
             "the negotiator's settings");
}

PoolQuery::Answer PoolQuery::scheddConfig() {
  return ask({"condor_config_val", "-schedd", "-summary"}, Asks::Schedd, "schedd.conf",
             "the submit host's settings");
}

PoolQuery::Answer PoolQuery::startdConfig(const std::string& machine) {
  if (!history::isPlainName(machine)) return std::nullopt;
  return ask({"condor_config_val", "-name", machine, "-startd", "-summary"}, Asks::Pool,
             cat("startd-", machine, ".conf"), cat("the settings of ", machine));
}

PathKind PoolQuery::kind(const std::string& path) const {
  return outputs_.contains(path) ? PathKind::File : files_->kind(path);
}

Result<Contents> PoolQuery::read(const std::string& path) const {
  const auto output = outputs_.find(path);
  return output != outputs_.end() ? Result<Contents>(output->second) : files_->read(path);
}

std::optional<Diagnostic> PoolQuery::readBlocks(const std::string& path, const BlockTaker& take) const {
  return outputs_.contains(path) ? FileSystem::readBlocks(path, take) : files_->readBlocks(path, take);
}

Result<std::vector<std::string>> PoolQuery::list(const std::string& folder) const {
  return files_->list(folder);
}

std::optional<std::string> PoolQuery::realPath(const std::string& path) const {
  return outputs_.contains(path) ? std::optional("/" + path) : files_->realPath(path);
}

}  // namespace condor_policy::live
