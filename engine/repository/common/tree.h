// The files of a repository, listed once. Readers reach files only through this, and so never leave it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/pool/layout.h"
#include "engine/repository/common/data.h"
#include "engine/source/sources.h"

namespace condor_policy::repository {

// Paths are normal (see normalPath), and start as the user wrote them: "roles/a" under ".", "../x/roles/a".
class Tree {
 public:
  // Lists the folders among `roots`. Hidden folders, links that lead outside and what matches an `excluded`
  // pattern are left out.
  static Result<Tree> list(const std::vector<std::string>& roots, Sources& sources,
                           const std::vector<std::string>& excluded = {});

  const std::vector<std::string>& roots() const { return roots_; }
  // In byte order. There may be hundreds of thousands: choose by name before reading any.
  const std::vector<std::string>& files() const { return files_; }
  // Those at any depth under a folder.
  std::span<const std::string> under(const std::string& folder) const;
  // Those with this name, in any folder.
  std::vector<std::string> named(std::string_view name) const;
  bool hasFile(const std::string& path) const;
  bool hasFolder(const std::string& path) const { return !under(path).empty(); }
  // Entries that could not be followed, and those that the project file excludes.
  const std::vector<pool::PassedOver>& unreachable() const { return unreachable_; }
  const std::vector<std::string>& excluded() const { return excluded_; }

  // Null if it is not in the tree, cannot be read, or is too large to be one that people wrote.
  const SourceFile* open(const std::string& path) const;
  // Whether the file holds `word`, in any case. It keeps nothing, so it suits a first look at many files.
  bool mentions(const std::string& path, std::string_view word = "condor") const;
  // The first document of a YAML or JSON file, parsed once. Undefined if there is no such file, Null if it is
  // empty, and Unknown if it does not parse or is encrypted.
  const Data& yaml(const std::string& path) const;

  Sources& sources() const { return *sources_; }

 private:
  friend class TreeLister;
  explicit Tree(Sources& sources) : sources_(&sources) {}

  Sources* sources_;
  std::vector<std::string> roots_;
  std::vector<std::string> files_;
  std::vector<pool::PassedOver> unreachable_;
  std::vector<std::string> excluded_;
  mutable std::unordered_multimap<std::string, std::size_t> byName_;
  mutable std::unordered_map<std::string, bool> mentionsCondor_;
  mutable std::map<std::string, Data> parsed_;
};

}  // namespace condor_policy::repository
