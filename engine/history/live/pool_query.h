#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/source/file_system.h"
#include "engine/source/json.h"

namespace condor_policy::live {

// The list of commands in a saved folder.
inline constexpr std::string_view kManifestName = "commands.json";

struct QueryOptions {
  // As the tools' -pool and -name take them; empty for this host's.
  std::string pool;
  std::string schedd;
  std::chrono::seconds limit{20};
};

// One command that was run.
struct ToolCall {
  std::string command;
  // Where its output is within the folder, if it printed any and did not fail.
  std::string file;
  bool printed = false;
  std::string failure;
  // What the answer lacks if it failed.
  std::string gives;
};

// Asks HTCondor's query tools, each question once, and shows what they printed as files in a folder beside
// the real ones. Opened on a saved folder, it gives the same answers and runs nothing. Each question gives
// the path of its answer, or nothing if that is empty or the command failed.
class PoolQuery final : public FileSystem {
 public:
  using Answer = std::optional<std::string>;

  PoolQuery(const FileSystem& files, QueryOptions options);
  static bool isSaved(const FileSystem& files, const std::string& folder);
  static Result<PoolQuery> openSaved(const FileSystem& files, const std::string& folder);

  // `jobs` is "123.0" or "123"; in the queue, "" stands for the user's own.
  Answer queued(const std::string& jobs);
  Answer finished(const std::string& jobs);
  Answer runsOf(const std::string& job);
  Answer nodesOf(int dagCluster);
  Answer wholeQueue();
  // With no name, of the whole pool.
  Answer slots(const std::string& machine = {});
  Answer priorities();
  Answer negotiatorConfig();
  Answer scheddConfig();
  Answer startdConfig(const std::string& machine);

  const std::vector<ToolCall>& calls() const { return calls_; }
  // Some command has been asked for, and not one of them is installed.
  bool lacksTools() const { return !calls_.empty() && calls_.size() == notInstalled_; }
  const std::string& folder() const { return folder_; }
  bool isReplay() const { return saved_.has_value(); }
  // For a saved folder: the job that it is about, or "".
  const std::string& savedJob() const { return savedJob_; }
  const QueryOptions& options() const { return options_; }
  Json manifest(const std::string& job) const;

  PathKind kind(const std::string& path) const override;
  Result<Contents> read(const std::string& path) const override;
  std::optional<Diagnostic> readBlocks(const std::string& path, const BlockTaker& take) const override;
  Result<std::vector<std::string>> list(const std::string& folder) const override;
  std::optional<std::string> realPath(const std::string& path) const override;

 private:
  // Where -pool and -name belong.
  enum class Asks { Pool, Schedd };

  Answer ask(std::vector<std::string> words, Asks whom, const std::string& file, std::string gives);
  ToolCall run(const std::vector<std::string>& words, const std::string& file);

  const FileSystem* files_;
  QueryOptions options_;
  std::string folder_;
  std::map<std::string, Contents> outputs_;  // by path
  std::vector<ToolCall> calls_;
  std::set<std::string> unresponsive_;
  std::size_t notInstalled_ = 0;
  std::optional<std::map<std::string, ToolCall>> saved_;  // by file
  std::string savedJob_;
};

}  // namespace condor_policy::live
