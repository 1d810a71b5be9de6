#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "engine/history/records.h"
#include "engine/source/file_system.h"
#include "engine/source/result.h"

namespace condor_policy::history {

// Folders are searched this deep.
inline constexpr int kMaxFolderDepth = 8;

struct ReadOptions {
  JobFilter jobs;
  // The values of DEBUG_TIME_FORMAT in the pool. Usual arrangements are understood without them.
  std::vector<std::string> timeFormats = {};
  // The user did not name the paths, so those that cannot be read are passed over.
  bool discovered = false;
  // The UserLog that each job ad names is read too.
  bool followsAds = false;
  // When every job is wanted, only those with an interrupted run or a hold are kept. This adds those that
  // wait, run or failed, and the nodes of DAGs.
  bool keepsUnfinished = false;
  // And this all the others.
  bool keepsFinished = false;
  // Called with the size of each block that is read.
  std::function<void(std::size_t)> onRead = {};
};

// Streams files, gzipped or not, their rotated parts, folders and "-", and keeps what bears on the wanted
// jobs. A named file that cannot be read is an error; anything else that is skipped is in Logs::warnings.
Result<Logs> readLogs(const FileSystem& fileSystem, const std::vector<std::string>& paths,
                      const ReadOptions& options);

}  // namespace condor_policy::history
