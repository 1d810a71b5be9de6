#include "engine/history/read_logs.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "engine/history/gzip.h"
#include "engine/history/record_keeper.h"
#include "engine/history/stream_reader.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// A file in a folder is given up if this much of it holds nothing that we know.
constexpr std::size_t kMaxUnrecognisedBytes = 4 * 1024 * 1024;

struct LogInput {
  std::string path;
  bool named = false;
};

// A log and its rotated parts, oldest first.
using Series = std::vector<LogInput>;

// HTCondor renames a full log to X.old, to X.20261225T171409, or, for the event log, to X.1, X.2 and so on.
struct Rotation {
  std::string base;
  std::tuple<int, std::int64_t, std::string> age;  // lower is older
};

Rotation rotationOf(const std::string& path) {
  if (path.ends_with(".gz")) return rotationOf(path.substr(0, path.size() - 3));
  const std::size_t dot = path.rfind('.');
  const std::string suffix = dot == std::string::npos ? "" : path.substr(dot + 1);
  const auto allDigits = [](std::string_view text) { return std::ranges::all_of(text, isDigit); };
  if (suffix.size() == 15 && suffix[8] == 'T' && allDigits(suffix.substr(0, 8))) {
    return {path.substr(0, dot), {0, 0, suffix}};
  }
  if (!suffix.empty() && suffix.size() <= 3 && allDigits(suffix)) {
    return {path.substr(0, dot), {1, -parseInteger(suffix).value_or(0), ""}};
  }
  if (suffix == "old") return {path.substr(0, dot), {2, 0, ""}};
  return {path, {3, 0, ""}};
}

std::string_view unreadableForm(std::string_view start) {
  for (const std::string_view magic : {"BZh9", "\3757zXZ", "\x28\xb5\x2f\xfd"}) {
    if (start.starts_with(magic)) return "it is compressed, and not by gzip; unpack it, or pipe it in as '-'";
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return "it is UTF-16; save it as UTF-8";
  return {};
}

class LogFinder {
 public:
  LogFinder(const FileSystem& fileSystem, RecordKeeper& keeper) : fileSystem_(fileSystem), keeper_(keeper) {}

  void add(const std::string& path, bool named) {
    if (path != "-" && fileSystem_.kind(path) == PathKind::Folder) return addFolder(path, 0);
    addFile(path, named);
    const Result<std::vector<std::string>> names = fileSystem_.list(parentPath(path));
    if (path == "-" || !names) return;
    for (const std::string& name : *names) {
      const std::string sibling = joinPath(parentPath(path), name);
      if (rotationOf(name).base == fileName(path) && fileSystem_.kind(sibling) == PathKind::File) {
        addFile(sibling, false);
      }
    }
  }

  // What has been added since the last call.
  std::vector<Series> take() {
    std::vector<Series> all = std::exchange(series_, {});
    indexOfBase_.clear();
    for (Series& series : all)
      std::ranges::stable_sort(series, {}, [](const LogInput& input) { return rotationOf(input.path).age; });
    return all;
  }

 private:
  bool isNew(const std::string& path) {
    return seen_.insert(fileSystem_.realPath(path).value_or(path)).second;
  }

  void addFile(const std::string& path, bool named) {
    if (!isNew(path)) return;
    const auto [entry, isFirst] = indexOfBase_.emplace(rotationOf(normalPath(path)).base, series_.size());
    if (isFirst) series_.emplace_back();
    series_[entry->second].push_back({normalPath(path), named});
  }

  void addFolder(const std::string& folder, int depth) {
    if (!isNew(folder)) return;
    if (depth > kMaxFolderDepth) {
      return keeper_.warn(
          cat("skipped ", folder, ": it is deeper than the limit of ", kMaxFolderDepth, " folders"));
    }
    const Result<std::vector<std::string>> names = fileSystem_.list(folder);
    if (!names) return keeper_.warn(names.error().message);
    for (const std::string& name : *names) {
      if (name.starts_with('.')) continue;
      const std::string path = joinPath(folder, name);
      const PathKind kind = fileSystem_.kind(path);
      if (kind == PathKind::Folder) addFolder(path, depth + 1);
      if (kind == PathKind::File) addFile(path, false);
    }
  }

  const FileSystem& fileSystem_;
  RecordKeeper& keeper_;
  std::vector<Series> series_;
  std::map<std::string, std::size_t> indexOfBase_;
  std::set<std::string> seen_;
};

// The logs that name jobs' runs come first, since they decide which of the rest is worth keeping.
enum class ReadingTurn { Events, Daemons, Ads, Negotiator };

class LogReading {
 public:
  LogReading(const FileSystem& fileSystem, const ReadOptions& options)
      : fileSystem_(fileSystem), options_(options), keeper_(options), finder_(fileSystem, keeper_) {}

  Result<Logs> run(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) finder_.add(path, !options_.discovered);
    std::map<ReadingTurn, std::vector<Series>> turns;
    for (Series& series : finder_.take()) turns[turnOf(series)].push_back(std::move(series));
    for (const ReadingTurn turn :
         {ReadingTurn::Events, ReadingTurn::Daemons, ReadingTurn::Ads, ReadingTurn::Negotiator}) {
      if (turn == ReadingTurn::Negotiator) {
        if (options_.followsAds) readUserLogs();
        keeper_.focusOnKnownRuns();
      }
      for (const Series& series : turns[turn]) {
        if (std::optional<Diagnostic> error = read(series)) return *error;
      }
    }
    return std::move(keeper_).finish();
  }

 private:
  // A pipe can be read only once, so it is not looked at beforehand.
  ReadingTurn turnOf(const Series& series) const {
    const std::string& path = series.front().path;
    ReadingTurn turn = ReadingTurn::Daemons;
    if (path == "-" || fileSystem_.kind(path) != PathKind::File) return turn;
    readUnpackedBlocks(fileSystem_, path, [&turn](std::string_view start) {
      const auto has = [start](std::string_view text) { return hasText(start, text); };
      const bool showsRuns = has("Remote job ID") || has("Started shadow") || has("Request to run on");
      if (has("\n...") || has("EventTypeNumber")) {
        turn = ReadingTurn::Events;
      } else if (!showsRuns && (has(" Negotiation Cycle") || has("  Matched ") || has("  Rejected "))) {
        turn = ReadingTurn::Negotiator;
      } else if (!showsRuns && has("GlobalJobId")) {
        turn = ReadingTurn::Ads;
      }
      return false;
    });
    return turn;
  }

  void readUserLogs() {
    for (const std::string& path : keeper_.userLogs()) {
      if (fileSystem_.kind(path) == PathKind::File) finder_.add(path, false);
    }
    for (const Series& series : finder_.take()) read(series);
  }

  std::optional<Diagnostic> read(const Series& series) {
    StreamReader reader(keeper_);
    ++seriesCount_;
    for (const LogInput& input : series) {
      keeper_.startFile(input.path == "-" ? "<stdin>" : input.path, seriesCount_);
      std::size_t size = 0;
      std::string_view obstacle;
      std::optional<Diagnostic> error =
          readUnpackedBlocks(fileSystem_, input.path, [&](std::string_view block) {
            if (size == 0) obstacle = unreadableForm(block);
            size += block.size();
            if (options_.onRead) options_.onRead(block.size());
            if (obstacle.empty()) reader.read(block);
            return obstacle.empty() && (input.named || size < kMaxUnrecognisedBytes || reader.sawStamps() ||
                                        !keeper_.file().kinds.empty());
          });
      reader.finishFile();
      if (error && input.named && error->severity == Severity::Error) return error;
      if (error) {
        keeper_.warn(error->message);
      } else if (!obstacle.empty()) {
        keeper_.warn(cat("skipped ", keeper_.file().path, ": ", obstacle));
      } else if (input.named && keeper_.file().kinds.empty()) {
        keeper_.warn(cat("skipped ", keeper_.file().path, ": ", whyUnrecognised(size)));
      }
    }
    reader.finish();
    return std::nullopt;
  }

  std::string_view whyUnrecognised(std::size_t size) {
    if (size == 0) return "it is empty";
    if (keeper_.file().first) return "it is a log, but says nothing about jobs' runs";
    return "it is neither a log nor job ads; if it is a daemon's log with an unusual DEBUG_TIME_FORMAT, give "
           "that host's configuration with --config";
  }

  const FileSystem& fileSystem_;
  const ReadOptions& options_;
  RecordKeeper keeper_;
  LogFinder finder_;
  std::size_t seriesCount_ = 0;
};

}  // namespace

Result<Logs> readLogs(const FileSystem& fileSystem, const std::vector<std::string>& paths,
                      const ReadOptions& options) {
  return LogReading(fileSystem, options).run(paths);
}

}  // namespace condor_policy::history
