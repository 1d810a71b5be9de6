// Names files as a forge does: from the root of their repository, however the command spelt them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

// The top of the git work tree that holds a real path; for a submodule, of the tree around it.
std::optional<std::string> workTreeOf(const std::string& path, const FileSystem& files);

class RepositoryPaths {
 public:
  // For a file in no work tree, the root is the first that holds it of `checkouts`, which a CI service names,
  // the project file's folder, the working folder and the paths given.
  RepositoryPaths(const pool::Pool& pool, const std::vector<std::string>& checkouts);

  // A name that is not that of a file here is left as it is.
  const std::string& of(const std::string& name) const;
  std::string of(const Span& span) const { return span ? of(span.file->name()) : ""; }
  // With each of the pool's files that the text cites as FILE:LINE renamed.
  std::string inText(std::string text) const;

 private:
  bool isListed(const std::string& name) const;
  std::string find(const std::string& name) const;

  const FileSystem& files_;
  std::vector<std::string> fallbacks_;
  mutable std::map<std::string, std::string> paths_;
  mutable std::map<std::string, std::set<std::string, std::less<>>> entriesByFolder_;
  std::map<std::string, std::string> renamed_;
};

}  // namespace condor_policy::lint
