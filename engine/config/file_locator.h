// Finds the files that a config names: on a host as they are, in a repository by mapping.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/source/file_system.h"

namespace condor_policy::config {

class FileLocator {
 public:
  // With no roots, every path may be read.
  FileLocator(const FileSystem& fileSystem, std::vector<std::string> roots);

  bool isRepository() const { return !roots_.empty(); }
  // Whether the path, with its links followed, may be read.
  bool permits(const std::string& path) const;
  // The same for every path that leads to one file.
  std::string identity(const std::string& path) const { return fileSystem_.realPath(path).value_or(path); }

  // In a repository: the permitted path with the longest suffix of `name`, nearest to the file `from`.
  std::optional<std::string> map(const std::string& name, const std::string& from,
                                 const std::function<bool(const std::string&)>& suits) const;
  // Whether the folder lists anything of that file's name, be it a link that cannot be followed.
  bool hasEntryFor(const std::string& name, const std::string& folder) const;

 private:
  std::vector<std::string> foldersToSearch(const std::string& from) const;

  const FileSystem& fileSystem_;
  std::vector<std::string> roots_;
  std::vector<std::string> realRoots_;
};

}  // namespace condor_policy::config
