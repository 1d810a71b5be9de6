#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/classad/recorder.h"

namespace condor_policy::classad {

// An ad in which names are looked up: one of the two that were given, a [record], or, with neither, one of
// those that HTCondor wraps around a pair to define TARGET.
struct Environment {
  const Ad* ad = nullptr;
  const Expr* record = nullptr;
  // Where a name that is not here is looked for.
  const Environment* parent = nullptr;
  // And where a bare name that was asked of this very ad is looked for last.
  const Environment* fallback = nullptr;
  Side side = Side::My;
};

// Where a node is evaluated. The two differ because functions evaluate the items of any list in their own ad.
struct Place {
  const Environment* current;
  // The ad whose text holds the node, which is the parent of a record written there.
  const Environment* written;
};

// What a reference leads to: an expression in `where`, or else a value.
struct Referent {
  bool exists = false;
  const Environment* where = nullptr;
  Ad::Definition definition;
};

// One evaluation. Its values may point into it and into the ads, until they have been through owned().
class Evaluator {
 public:
  Evaluator(const Ad& my, const Ad* target, const Context& context, Recorder* recorder = nullptr);
  Evaluator(const Evaluator&) = delete;

  Place top() const { return {&my_, &my_}; }
  const Context& context() const { return context_; }
  Recorder* recorder() const { return recorder_; }

  Value evaluate(const Expr& expr, Place place);
  // As evaluateAttribute().
  Value evaluateNamed(Name name);
  // The result of the whole evaluation.
  Value finish(const Value& value);
  Value owned(const Value& value);

  // For an Attribute or a Select node.
  Referent resolve(const Expr& reference, Place place);
  // In the ad and its parents.
  Referent lookUp(const Environment& start, Name name);
  // In that ad alone.
  Referent lookUpHere(const Environment& environment, Name name);
  Value follow(const Referent& referent, Name name) {
    const bool isSettled = referent.definition.expr == nullptr && recorder_ == nullptr;
    return isSettled ? referent.definition.plain : followDefinition(referent, name);
  }
  // A record's scope in which bare names fall through to the other ad, as they do from MY or TARGET.
  const Environment* withFallback(const Environment& environment);

  // A node that was made during the evaluation, and lasts as long.
  const Expr& keep(Expr expr);
  Value makeList(const std::vector<Value>& items, Place place);

  Value clock();
  // A draw from [0, 1).
  std::optional<double> draw();

  // False once the budget is spent or the evaluation has stopped.
  bool charge(std::size_t steps) {
    if (steps > stepsLeft_) return refuseMoreSteps();
    stepsLeft_ -= steps;
    return !stopped();
  }
  // HTCondor's failed evaluation: ERROR, which passes through isError() and =?= to the top.
  Value abort(std::string cause);
  // For the few places that turn a failed evaluation into a plain ERROR.
  Value recover(Value value);
  // One of our limits: the whole result is Unknown.
  Value refuse(std::string limit);
  bool stopped() const { return state_ != State::Running; }
  Value stoppedValue() const { return state_ == State::Aborted ? Value::error() : Value::unknown(); }

  // Counts as one level towards kMaxReferenceDepth, as following an attribute does.
  Value evaluateNested(const Expr& expr, Place place);

 private:
  enum class State { Running, Aborted, Refused };

  // The attributes being evaluated, innermost first.
  struct Pending {
    const Expr* definition;
    const Environment* where;
    std::string_view name;
    const Pending* outer;
  };

  // The value of an attribute that took many steps. A second reference is charged them without taking them,
  // so that a doubling chain meets the step budget at once.
  struct Costly {
    Value value;
    std::size_t steps;
    // From deeper than this it might meet a limit on depth.
    int depth;
    int referenceDepth;
  };

  Value evaluateDefinition(const Expr& definition, const Environment* where);
  Value evaluateNode(const Expr& expr, Place place);
  Value evaluateRecord(const Expr& expr, Place place);
  Value evaluateLongChain(const Expr& expr, Place place);
  Value finishBinary(const Expr& expr, const Value& left, Place place);
  Value evaluateConditional(const Expr& expr, Place place);
  Value subscript(const Expr& expr, const Value& base, const Value& index);
  // Aborts if that passes HTCondor's limit. The caller takes the levels off again.
  void descend(int levels);
  [[gnu::cold]] bool refuseMoreSteps();
  [[gnu::cold]] void refuseDeeperNesting();
  void closeStep(const Value& value);

  // The ad that MY or TARGET means in one of the two that were given. Null where that takes a search.
  const Environment* adCalled(Name qualifier, const Environment& from);
  Referent select(const Value& base, Name name, Place place);
  Value selectFromEach(const Value& list, Name name, Place place);
  Referent lookUpBare(const Environment& start, Name name);
  Value followDefinition(const Referent& referent, Name name);
  Value meetCycle(const Pending& repeated);
  void noteRead(Side side, Name name, bool present) const;

  const Context& context_;
  Recorder* recorder_;
  Environment my_;
  Environment target_;
  Environment aroundMy_;
  Environment aroundTarget_;
  Environment aroundBoth_;
  // Whether my_ and target_ have attributes called MY and TARGET.
  std::array<std::array<std::optional<bool>, 2>, 2> hidesQualifier_ = {};
  std::forward_list<Environment> records_;
  std::forward_list<Expr> kept_;
  std::map<std::pair<const Expr*, const Environment*>, Costly> costly_;

  State state_ = State::Running;
  // Once set, it stays so even after recover().
  std::string stopCause_;
  const Pending* pending_ = nullptr;
  std::size_t stepsLeft_;
  int depth_ = 0;
  int referenceDepth_ = 0;
  bool operatorsCountAsDepth_ = false;
  std::uint64_t draws_ = 0;
};

inline Value valueOfAd(const Environment& environment) {
  return Value::borrowedCompound(Type::Record, environment.record, &environment);
}

}  // namespace condor_policy::classad
