// The maps behind userMap(): CLASSAD_USER_MAPFILE_x and CLASSAD_USER_MAPDATA_x.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/classad/pattern.h"
#include "engine/pool/pool.h"

namespace condor_policy::schedd {

// For one map, with its @include files.
inline constexpr std::size_t kMaxUserMapLines = 1'000'000;
inline constexpr std::size_t kMaxUserMapPatterns = 20'000;

// Immutable, and safe to share between threads.
class UserMaps final : public classad::UserMapper {
 public:
  // Those that the daemon's <SUBSYS>_CLASSAD_USER_MAP_NAMES lists. A file is looked for as an include is.
  UserMaps(const pool::Pool& pool, const pool::Daemon& daemon);

  classad::Value map(std::string_view name, std::string_view key) const override;
  // Why some maps could not be read.
  const std::vector<config::Premise>& unread() const { return unread_; }

 private:
  // A regular expression, or a run of plain keys.
  struct MapEntry {
    std::optional<classad::Pattern> pattern;
    std::map<std::string, std::string, std::less<>> values;
  };
  struct Map {
    std::map<std::string, std::vector<MapEntry>, LessIgnoreCase> byMethod;
    bool byPrefix = false;
    // Some lines after those that we have could not be read.
    bool isPartial = false;
    std::size_t lines = 0;
    std::size_t patterns = 0;
  };
  class Loader;

  std::map<std::string, Map, LessIgnoreCase> maps_;
  bool listIsKnown_ = true;
  std::vector<config::Premise> unread_;
};

// `replacement` with each \0 to \9 that the match has replaced by that group of `subject`.
std::string withGroups(std::string_view replacement, std::string_view subject,
                       const std::vector<classad::Range>& groups);

}  // namespace condor_policy::schedd
