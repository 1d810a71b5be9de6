#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

// A small pool in one text, as rules and their tests write it: "# host: NAME" starts a host's file, and
// "# version: X.Y.Z" sets the release. Text before any host line is that of a host named "host".
// "# promise: NAME: never-evicted --within 4d" stands for a promise in the project file.
// "# submit: NAME" starts a submit file, which is among the hosts as NAME.sub.
struct Example {
  std::vector<std::pair<std::string, std::string>> hosts;
  std::optional<CondorVersion> version;
  std::vector<pool::Promise> promises;

  static Example parse(std::string_view text);
  pool::Pool load() const;
};

}  // namespace condor_policy::lint
