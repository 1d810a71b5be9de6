#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "engine/negotiator/outcome.h"

namespace condor_policy::negotiator {

// Keeps the trace of one job during a cycle.
class Watch {
 public:
  // One search on the job's behalf.
  struct Look {
    Choice choice;
    std::optional<FullLimit> fullLimit = {};
    std::optional<std::size_t> turn = {};
  };

  void setSubmitter(std::string name) { trace_.submitter = std::move(name); }
  void setGroup(const GroupStanding& standing);
  void beginTurn(Turn turn);
  void reach(double taken, bool rankOnly);
  // `inTurn` is false for a look that the negotiator itself did not take.
  void record(Choice choice, std::optional<FullLimit> fullLimit, bool inTurn = true);
  bool hasLooked() const { return refused_ || granted_; }

  // A parallel job that starts may have had nodes refused, and got them from leftovers. This ends the watch.
  JobTrace finish(bool jobStarts);

 private:
  JobTrace trace_;
  // The refusal, unless a match has followed it; and the first match that evicts, or else the last.
  std::optional<Look> refused_;
  std::optional<Look> granted_;
};

}  // namespace condor_policy::negotiator
