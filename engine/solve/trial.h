#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

enum class Status : std::uint8_t {
  Holds,
  Fails,
  Unsure,   // it rests on a hole, a random number or an ad as a whole
  Pending,  // it read a variable that has no setting yet
};

struct TrialResult {
  Status status = Status::Holds;
  // The variables that the status rests on, in the order in which they were read.
  std::vector<VariableId> reads = {};
};

// The ads that an assignment makes, and what the evaluator says of conditions in them.
class Trial {
 public:
  // `bases` stand in for the world's fixed parts. Without them, derivations that nothing reads are Unknown.
  Trial(World& world, const Assignment& assignment, std::vector<classad::Ad> bases = {});

  TrialResult check(const Condition& condition);
  // Whether the goals and the laws all hold. The reads are those of the goals.
  TrialResult checkAll();
  const std::vector<classad::Ad>& ads() const { return ads_; }

 private:
  struct Reading {
    classad::Value value;
    std::vector<VariableId> variables = {};
    bool wholeAd = false;
  };

  Reading read(const Term& term);
  std::optional<Reading> readObstacle(const Term& term, int depth);
  TrialResult checkOperands(const Condition& condition);
  TrialResult checkParts(const std::vector<Condition>& parts, Status decisive);

  World& world_;
  const Assignment& assignment_;
  std::vector<classad::Ad> ads_;
  std::vector<Reading> derived_;
};

classad::Context contextFor(const Options& options, std::int64_t now);

// Whether a value that is not Unknown has that outcome.
bool hasOutcome(const classad::Value& value, Outcome outcome);
double numberOf(const classad::Value& value, const Quantity& quantity);

}  // namespace condor_policy::solve
