#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/ad.h"

namespace condor_policy::negotiator {

// What the accountant knows of one submitter. What is absent takes the negotiator's default.
struct Standing {
  // The effective priority, which is the real one times the factor. Lower is better.
  std::optional<double> priority = {};
  std::optional<double> factor = {};
  // In slot weight, as set with condor_userprio.
  std::optional<double> ceiling = {};
  double floor = 0;
};

// By the submitter's full name, such as "physics.alice@example.org". One that is not listed is a newcomer.
using Priorities = std::map<std::string, Standing, std::less<>>;

// Reads `condor_userprio -long` in either form: one ad of numbered attributes, or an ad for each submitter.
// Nothing if the ads are neither.
std::optional<Priorities> readPriorities(const std::vector<classad::Ad>& ads);

}  // namespace condor_policy::negotiator
