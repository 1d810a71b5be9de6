// .condor-policy.yaml. docs/project-file.md gives the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/layout.h"
#include "engine/repository/discovery.h"
#include "engine/source/sources.h"

namespace condor_policy::project {

inline constexpr std::string_view kFileName = ".condor-policy.yaml";
inline constexpr int kFormatVersion = 1;

// An entry under `rules:`. The engine knows no rules, so the name is not checked here.
struct RuleSetting {
  std::string name;
  Span span;
  // Nothing for `off`.
  std::optional<Severity> severity;
};

// A host as the file lists it. Its paths are joined to the project's folder.
struct ListedHost {
  pool::HostLayout layout;
  std::vector<Span> pathSpans = {};
  // The name of the host that discovery finds, whose files this one has.
  struct FoundHost {
    std::string name;
    Span span;
  };
  std::optional<FoundHost> deployment = {};
  // They outrank the pool's.
  repository::Data values = repository::Data::map({});
};

// What the file says. A default Project stands for having none.
struct Project {
  const SourceFile* file = nullptr;
  std::vector<ListedHost> hosts = {};
  // Everything but hosts and roots.
  pool::Layout settings = {};
  // Patterns of paths are joined to the project's folder.
  repository::Guidance guidance = {};
  std::vector<std::string> submitFiles = {};
  std::vector<RuleSetting> rules = {};
  std::string baseline = {};

  std::string folder() const { return parentPath(file->name()); }
};

// Reads no other file. A path in it that leads outside its folder is an error.
Result<Project> readProject(const std::string& path, Sources& sources);

}  // namespace condor_policy::project
