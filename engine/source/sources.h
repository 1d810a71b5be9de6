#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/source/file_system.h"
#include "engine/source/result.h"
#include "engine/source/source_file.h"

namespace condor_policy {

// Owns every text that a command reads, so it must outlive all spans and views. Safe from several threads.
class Sources {
 public:
  explicit Sources(const FileSystem& fileSystem = realFileSystem()) : fileSystem_(fileSystem) {}

  const FileSystem& fileSystem() const { return fileSystem_; }

  // Reads each path once, so that the hosts that share a file have equal spans. The name is the normal path.
  Result<const SourceFile*> open(const std::string& path);
  // Makes open(path) give a file that is open under another spelling, so that it keeps that name.
  void alias(const std::string& path, const SourceFile* file);
  // A text that is not a file; a name such as "<command line>" says so. Equal texts of one name are shared.
  const SourceFile* add(std::string name, std::string text, Origin origin);

 private:
  const FileSystem& fileSystem_;
  std::mutex mutex_;
  std::deque<SourceFile> files_;
  std::map<std::string, const SourceFile*> opened_;
  std::map<std::pair<std::string_view, std::string_view>, const SourceFile*> added_;
};

}  // namespace condor_policy
