// A pool as it would be with some fixes, in memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/pool/pool.h"
#include "lint/finding.h"

namespace condor_policy::lint {

// Finds and loads the pool from these sources, as the command did at its start.
using Reload = std::function<Result<pool::Pool>(Sources&)>;

struct FixedFile {
  // As the report names it.
  std::string name;
  std::string before;
  std::string after;
};

// Links give one file several names, so files go by this one.
std::string identityOfFile(const SourceFile& file, const FileSystem& files);

// Fixes whose edits do not touch each other.
class FixBatch {
 public:
  explicit FixBatch(const FileSystem& files) : files_(files) {}

  bool addIfClear(const Report& report);

  const std::vector<const Report*>& reports() const { return reports_; }
  // By identityOfFile().
  const std::map<std::string, std::vector<Edit>>& edits() const { return edits_; }

 private:
  const FileSystem& files_;
  std::map<std::string, std::vector<Edit>> edits_;
  std::vector<const Report*> reports_;
};

struct EditedPool {
  // The sources of the files as they are on disk.
  Sources* original = nullptr;
  // By identityOfFile(), with every edit so far.
  std::map<std::string, FixedFile> files = {};
  // Keeps the texts that the pool points into.
  std::shared_ptr<const void> owner = {};
  pool::Pool pool;

  static EditedPool unedited(const pool::Pool& pool) { return {.original = &pool.sources(), .pool = pool}; }
  Result<EditedPool> with(const FixBatch& batch, const Reload& reload) const;
};

}  // namespace condor_policy::lint
