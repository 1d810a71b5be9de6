#pragma once

#include <map>
#include <string>
#include <vector>

#include "explain/diff/difference.h"

namespace condor_policy::diff {

// Gathers the knobs whose effective values differ. Hosts that change in the same way share an entry.
class ValueComparison {
 public:
  // Both of its hosts must be there.
  void add(const HostPair& pair);
  std::vector<ValueChange> take() &&;

 private:
  void addKnob(const HostPair& pair, const std::string& knob);

  std::vector<ValueChange> changes_;
  // By the knob, its daemons and all that its behaviour rests on.
  std::map<std::string, std::size_t> indexes_;
};

}  // namespace condor_policy::diff
