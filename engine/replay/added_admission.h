#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/schedd/submit_host.h"

namespace condor_policy::replay {

// The jobs of a history have been through the transforms and submit requirements of their day. These are the
// ones that another policy adds.
class AddedAdmission {
 public:
  AddedAdmission(const pool::Pool& before, const pool::Pool& after);

  // The job as it is queued, or the knob that refuses it.
  Result<classad::Ad, std::string> admit(const classad::Ad& job, std::int64_t now) const;
  // For each transform whose work on the history cannot be undone.
  const std::vector<Diagnostic>& warnings() const { return warnings_; }

 private:
  void compareTransforms(const schedd::SubmitHost& before);

  schedd::SubmitHost host_;
  std::vector<const schedd::Transform*> transforms_;
  std::vector<const schedd::SubmitRequirement*> requirements_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace condor_policy::replay
