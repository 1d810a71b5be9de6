#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/negotiator/policy.h"
#include "engine/negotiator/references.h"

namespace condor_policy::negotiator {

// Sorts jobs into autoclusters: those that agree on every significant attribute and on all that these name.
// An attribute is significant if a slot or one of the negotiator's expressions may read it from a job.
class Autoclusters {
 public:
  struct Member {
    std::size_t autocluster = 0;
    // The job without the attributes that a policy might name but the schedd does not send.
    classad::Ad request;
  };

  // Reading every attribute of every slot is most of the work on a large pool. With `forOneJob`, there being
  // nothing to tell apart, it is left out where it cannot change the request.
  Autoclusters(const Policy& policy, const std::vector<classad::Ad>& slots, bool forOneJob);

  bool isForOneJob() const { return forOneJob_; }
  Member add(const classad::Ad& job);

 private:
  bool forOneJob_;
  NameSet significant_;
  NameSet withheld_;
  Fingerprints fingerprints_;
  std::unordered_map<std::string, std::size_t> numbers_;
};

}  // namespace condor_policy::negotiator
