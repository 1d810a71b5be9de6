#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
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

  Member add(const classad::Ad& job);
  // Whether the schedd sends the attribute only of a job whose own expressions name it.
  bool isWithheld(std::string_view name) const {
    return withheld_.contains(name) && !significant_.contains(name);
  }
  // Whether a slot, a knob or a job so far has an expression with this name in it. Not for `forOneJob`.
  bool isMentioned(std::string_view name) const { return mentioned_.contains(name); }

 private:
  // What the schedd sends of a job follows from the expressions in it, so many autoclusters have one of
  // these.
  struct SentNames {
    std::vector<std::pair<std::string, std::uint32_t>> sent;
    std::vector<std::string> withheld;
    std::unordered_map<std::string, std::size_t> autoclusters;
  };

  std::string signatureOf(const classad::Ad& job, const SentNames& names);
  SentNames& namesOf(const classad::Ad& job);

  bool forOneJob_;
  NameSet mentioned_;
  NameSet significant_;
  NameSet withheld_;
  Fingerprints fingerprints_;
  std::unordered_map<std::string, SentNames> byNames_;
  SentNames* lastNames_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace condor_policy::negotiator
