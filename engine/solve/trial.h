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

// The ads that an assignment makes, and what the evaluator says of conditions in them. The search and the
// polisher try thousands of assignments that differ in a setting or two, so a trial moves from one to the
// next, and evaluates again only what has read a setting that changed.
class Trial {
 public:
  // `bases` stand in for the world's fixed parts. Without them, derivations that nothing reads are Unknown.
  Trial(World& world, const Assignment& assignment, std::vector<classad::Ad> bases = {});

  // From here on it answers as a new trial of that assignment would.
  void moveTo(const Assignment& assignment);

  TrialResult check(const Condition& condition);
  // The world's goals, and then its laws, which checking may add to.
  std::size_t demandCount() const { return world_.goals().size() + world_.laws().size(); }
  const TrialResult& checkDemand(std::size_t index);
  // Whether the goals and the laws all hold. The reads are those of the goals.
  TrialResult checkAll();
  const std::vector<classad::Ad>& ads() const { return ads_; }

 private:
  struct TermReading {
    classad::Value value;
    std::vector<VariableId> variables = {};
    bool wholeAd = false;
  };

  // Moves are counted from 1.
  struct VariableState {
    bool isSet = false;
    AttributeValue value = {};
    std::size_t changedIn = 0;
  };

  // All that the evaluations behind a result have read.
  struct Inputs {
    std::vector<VariableId> variables = {};
    bool areComplete = true;
    std::size_t readIn = 0;
  };

  template <typename Made>
  struct Kept {
    Made made = {};
    Inputs inputs = {};
  };

  bool isSet(VariableId variable) const { return variable < settings_.size() && settings_[variable].isSet; }
  bool isCurrent(const Inputs& inputs) const;
  void change(VariableId variable, const AttributeValue* value);
  void derive(std::size_t index);

  classad::Value evaluate(const Term& term);
  bool readsTooLate(const Term& term) const;
  TermReading read(const Term& term);
  std::optional<TermReading> readObstacle(const Term& term, int depth);
  TrialResult checkOperands(const Condition& condition);
  TrialResult checkParts(const std::vector<Condition>& parts, Status decisive);

  World& world_;
  bool hasWholeAds_;
  std::vector<classad::Ad> bases_;
  std::vector<classad::Ad> ads_;
  std::int64_t now_ = 0;
  std::size_t move_ = 1;
  // The last move that changed what may have been read unnoticed.
  std::size_t allChangedIn_ = 1;
  // By VariableId, by derivation and by demand.
  std::vector<VariableState> settings_;
  std::vector<Kept<TermReading>> derived_;
  std::vector<Kept<TrialResult>> demands_;
  // A derivation sees only those before it; a condition sees all.
  std::size_t derivationsSeen_ = 0;
  // Of the derivation or demand in hand.
  Inputs inputs_;
  // Of the last evaluation. Its room is used again.
  classad::Reads reads_;
};

classad::Context contextFor(const Options& options, std::int64_t now);

// Whether a value that is not Unknown has that outcome.
bool hasOutcome(const classad::Value& value, Outcome outcome);

}  // namespace condor_policy::solve
