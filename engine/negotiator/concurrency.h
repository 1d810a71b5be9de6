#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/source/text.h"

namespace condor_policy::negotiator {

// The configured size of each concurrency limit.
class LimitSizes {
 public:
  // Whether a knob of this name may size a limit: <name>_LIMIT or CONCURRENCY_LIMIT_DEFAULT[_<set>].
  static bool isSizeKnob(std::string_view knob);
  void set(std::string knob, double size) { sizes_[std::move(knob)] = size; }

  // The knob that sizes a limit such as "matlab" or "lic.cad", if any does.
  std::optional<std::string> knobFor(std::string_view limit) const;
  double sizeOf(std::string_view limit) const;

 private:
  std::map<std::string, double, LessIgnoreCase> sizes_;
};

// A limit that has no room for a job.
struct FullLimit {
  std::string name;
  double inUse = 0;
  double wanted = 0;
  double size = 0;
};

// What is in use of each limit. A list is a job's ConcurrencyLimits, such as "matlab, db:2".
class LimitUsage {
 public:
  // With -1 for `times`, it is given back.
  void charge(std::string_view list, double times = 1);
  // The first limit on the list that has no room.
  std::optional<FullLimit> firstFull(std::string_view list, const LimitSizes& sizes) const;

 private:
  std::map<std::string, double, LessIgnoreCase> inUse_;
};

}  // namespace condor_policy::negotiator
