#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "explain/diff/difference.h"

namespace condor_policy::diff {

// The text of each of its statements.
std::set<std::string_view> linesOfHost(const pool::Host& host);

// Whether the daemon evaluates the knob against jobs or slots.
bool isPolicy(const pool::Daemon& daemon, std::string_view knob);

// One daemon before and after.
struct Views {
  const pool::Daemon* before;
  const pool::Daemon* after;
};

// Gathers the knobs whose effective values differ. Hosts that change in the same way share an entry.
class ValueComparison {
 public:
  ValueComparison(const pool::Pool& before, const pool::Pool& after);

  void add(const HostPair& pair);
  std::vector<ValueChange> take() &&;

 private:
  // Whether it has changed.
  bool addKnob(const HostPair& pair, std::vector<Views> views, const std::string& knob);
  void addLoneHost(const HostPair& pair);
  void keep(ValueChange change, const HostPair& pair);

  std::set<std::string_view> linesBefore_;
  std::set<std::string_view> linesAfter_;
  std::vector<ValueChange> changes_;
  // By the knob, its daemons and all that its behaviour rests on.
  std::map<std::string, std::size_t> indexes_;
};

}  // namespace condor_policy::diff
