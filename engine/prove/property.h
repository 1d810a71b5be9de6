// What a promise can state. docs/promises.md has the meaning of each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"

namespace condor_policy::prove {

enum class PropertyKind : std::uint8_t { NeverEvicted, IdleFirst, NeverStarts, CanStart };

// "never-evicted" and so on.
std::string_view propertyName(PropertyKind kind);

// A condition on a job's own ad. An empty one admits every job.
struct Selector {
  classad::Expr expr = {};
  Span text = {};

  explicit operator bool() const { return static_cast<bool>(expr); }
  bool reads(std::string_view attribute) const;
};

struct Property {
  PropertyKind kind = PropertyKind::NeverEvicted;
  Selector job = {};
  // Only evictions for the sake of such a job count.
  Selector by = {};
  // Seconds from the job's start.
  std::optional<std::int64_t> within = {};
  // A host's name; empty for all.
  std::string on = {};

  // "no job with Lab =?= "optics" is evicted in its first 4 days".
  std::string inWords() const;
};

// From the words of a command line: {"never-evicted", "--within", "4d"}.
Result<Property> parseProperty(const std::vector<std::string>& words, Sources& sources,
                               CondorVersion version);

// "90s", "30m", "1.5h", "4d", "2w", "1d12h", "4 days", or a number of seconds.
std::optional<std::int64_t> parseDuration(std::string_view text);

}  // namespace condor_policy::prove
