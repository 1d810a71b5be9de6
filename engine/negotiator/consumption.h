#pragma once

#include <string>
#include <vector>

#include "engine/classad/evaluate.h"

namespace condor_policy::negotiator {

// A partitionable slot with nothing carved from it.
classad::Ad emptied(const classad::Ad& slot);

// What a job takes from a partitionable slot with a consumption policy, which the negotiator carves itself.
class Consumption {
 public:
  static bool hasPolicy(const classad::Ad& slot);
  Consumption(classad::Ad slot, classad::Ad job, const classad::Context& context);

  bool isUnknown() const { return unknown_; }
  // The slot has enough of everything, and the job takes something.
  bool fits() const;
  // The job, asking for just what it would be given.
  classad::Ad roundedJob() const;
  classad::Ad remainingSlot() const;
  // The slot weight that is used up.
  double cost() const;

 private:
  struct ResourceTaken {
    std::string resource;
    double available = 0;
    // Negative if the policy gives no number.
    double amount = 0;
  };

  classad::Ad slot_;
  classad::Ad job_;
  std::vector<ResourceTaken> uses_;
  bool unknown_ = false;
};

}  // namespace condor_policy::negotiator
