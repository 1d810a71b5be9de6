// The assignments that throw away something which an earlier line meant to keep.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

struct Overwrite {
  const config::Statement* earlier = nullptr;
  const config::Statement* later = nullptr;
  // For a list, the items that are missing from its final value.
  std::vector<std::string> lostItems = {};
};

struct Overwrites {
  explicit Overwrites(const pool::Host& host);

  std::vector<Overwrite> all;
};

}  // namespace condor_policy::rules
