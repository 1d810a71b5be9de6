#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/match/policy.h"
#include "engine/match/references.h"

namespace condor_policy::match {

// The job attributes that the slots and the negotiator's expressions may read.
NameSet significantAttributes(const Policy& policy, const std::vector<classad::Ad>& slots);

// Sorts jobs into autoclusters: those that agree on every significant attribute and on all that these name.
class Autoclusters {
 public:
  struct Member {
    std::size_t autocluster = 0;
    // The job without the attributes that a policy might name but the schedd does not send.
    classad::Ad request;
  };

  Autoclusters(const Policy& policy, const std::vector<classad::Ad>& slots);

  Member add(const classad::Ad& job);

 private:
  NameSet significant_;
  NameSet withheld_;
  Fingerprints fingerprints_;
  std::unordered_map<std::string, std::size_t> numbers_;
};

}  // namespace condor_policy::match
