#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/classad/ad.h"

namespace condor_policy::simulate {

// Finds the job that runs on a recorded slot.
class RunningJobs {
 public:
  explicit RunningJobs(const std::vector<classad::Ad>& jobs);

  // An index into the jobs.
  std::optional<std::size_t> on(const classad::Ad& slot) const;

 private:
  std::unordered_map<std::string, std::size_t> byGlobalId_;
  std::unordered_map<std::string, std::size_t> bySlot_;
  // Two schedds may both have a job 1.0, so the submitter is part of this key.
  std::unordered_map<std::string, std::size_t> byIdAndSubmitter_;
};

}  // namespace condor_policy::simulate
