#include "engine/classad/evaluator.h"

#include <cmath>
#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"
#include "engine/source/chance.h"

// Nodes and limits. Names are in evaluator_names.cpp.
namespace condor_policy::classad {
namespace {

// Up to this depth a chain of operators is evaluated by recursion, which needs no allocation.
constexpr int kShallowDepth = 64;
// The memory of a new node or scope, in steps.
constexpr std::size_t kStepsPerAllocation = 4;
constexpr std::size_t kCostlySteps = 1000;

bool isOperation(const Expr& expr) {
  const Kind kind = expr.kind();
  return kind == Kind::Unary || kind == Kind::Binary || kind == Kind::Conditional ||
         kind == Kind::Parentheses;
}

}  // namespace

Evaluator::Evaluator(const Ad& my, const Ad* target, const Context& context, Recorder* recorder)
    : context_(context), recorder_(recorder), my_{.ad = &my}, stepsLeft_(context.stepBudget) {
  operatorsCountAsDepth_ = kOperatorsCountAsDepth.include(context.version);
  if (target == nullptr) return;
  aroundMy_ = {.parent = &aroundBoth_, .side = Side::My};
  aroundTarget_ = {.parent = &aroundBoth_, .side = Side::Target};
  my_ = {&my, nullptr, &aroundMy_, &target_, Side::My};
  target_ = {target, nullptr, &aroundTarget_, &my_, Side::Target};
}

Value Evaluator::evaluate(const Expr& expr, Place place) {
  if (stopped()) return stoppedValue();
  if (recorder_ != nullptr) recorder_->open(expr);
  if (++depth_ > kMaxEvaluationDepth) refuseDeeperNesting();
  const int levels = operatorsCountAsDepth_ && isOperation(expr) ? 1 : 0;
  if (levels > 0) descend(levels);
  Value value = charge(1) ? evaluateNode(expr, place) : Value();
  referenceDepth_ -= levels;
  --depth_;
  if (stopped()) value = stoppedValue();
  if (recorder_ != nullptr) closeStep(value);
  return value;
}

void Evaluator::descend(int levels) {
  referenceDepth_ += levels;
  if (referenceDepth_ > kMaxReferenceDepth) {
    abort(cat("operators and attributes nest more than ", kMaxReferenceDepth,
              " deep, where HTCondor 25.13 and later give up"));
  }
}

void Evaluator::closeStep(const Value& value) {
  recorder_->close(recorder_->isRecording() ? owned(value) : Value());
}

Value Evaluator::evaluateNested(const Expr& expr, Place place) {
  if (referenceDepth_ >= kMaxReferenceDepth) {
    return abort(
        cat("attributes refer to others more than ", kMaxReferenceDepth, " deep, where HTCondor gives up"));
  }
  ++referenceDepth_;
  Value value = evaluate(expr, place);
  --referenceDepth_;
  return value;
}

Value Evaluator::evaluateDefinition(const Expr& definition, const Environment* where) {
  // After an abort or a cycle, a value may depend on which attributes were under way.
  if (!costly_.empty() && stopCause_.empty() && (recorder_ == nullptr || !recorder_->isRecording())) {
    const auto known = costly_.find({&definition, where});
    if (known != costly_.end() && depth_ <= known->second.depth &&
        referenceDepth_ <= known->second.referenceDepth) {
      return charge(known->second.steps) ? known->second.value : stoppedValue();
    }
  }
  const std::size_t stepsBefore = stepsLeft_;
  const std::uint64_t drawsBefore = draws_;
  Value value = evaluateNested(definition, {where, where});
  if (const std::size_t steps = stepsBefore - stepsLeft_; steps >= kCostlySteps && draws_ == drawsBefore) {
    costly_.insert_or_assign({&definition, where}, Costly{value, steps, depth_, referenceDepth_});
  }
  return value;
}

[[gnu::always_inline]] inline Value Evaluator::evaluateNode(const Expr& expr, Place place) {
  switch (expr.kind()) {
    case Kind::Literal: return expr.literal().borrowed();
    case Kind::Unknown: return Value::unknown();
    case Kind::Attribute:
    case Kind::Select: return follow(resolve(expr, place), expr.key());
    case Kind::Unary: return applyOperator(expr.op(), evaluate(expr.child(0), place));
    case Kind::Binary:
      if (depth_ > kShallowDepth && expr.child(0).kind() == Kind::Binary)
        return evaluateLongChain(expr, place);
      return finishBinary(expr, evaluate(expr.child(0), place), place);
    case Kind::Conditional: return evaluateConditional(expr, place);
    case Kind::Parentheses:
    case Kind::Member: return evaluate(expr.child(0), place);
    case Kind::Call: return Call(*this, expr, place).run();
    case Kind::List: return Value::borrowedCompound(Type::List, &expr, place.written);
    case Kind::Record: return evaluateRecord(expr, place);
  }
  return Value::error();
}

Value Evaluator::evaluateRecord(const Expr& expr, Place place) {
  charge(kStepsPerAllocation);
  records_.push_front({.record = &expr, .parent = place.written, .side = place.written->side});
  return valueOfAd(records_.front());
}

Value Evaluator::evaluateLongChain(const Expr& expr, Place place) {
  std::vector<const Expr*> links = {&expr};
  while (links.back()->child(0).kind() == Kind::Binary) {
    links.push_back(&links.back()->child(0));
    if (recorder_ != nullptr) recorder_->open(*links.back());
  }
  charge(links.size() - 1);
  const int levels = operatorsCountAsDepth_ ? static_cast<int>(links.size()) - 1 : 0;
  descend(levels);
  Value value = evaluate(links.back()->child(0), place);
  referenceDepth_ -= levels;
  for (; !links.empty(); links.pop_back()) {
    value = finishBinary(*links.back(), value, place);
    if (stopped()) value = stoppedValue();
    if (recorder_ != nullptr && links.size() > 1) closeStep(value);
  }
  return value;
}

Value Evaluator::finishBinary(const Expr& expr, const Value& left, Place place) {
  const Op op = expr.op();
  if (op == Op::And && left.isFalse()) return Value::boolean(false);
  if (op == Op::Or && left.isTrue()) return Value::boolean(true);
  if ((op == Op::And || op == Op::Or) && left.type() == Type::Error &&
      kErrorShortCircuits.include(context_.version))
    return left;
  if (op == Op::Elvis && !left.isUndefined()) return left;
  const Value right = evaluate(expr.child(1), place);
  if (right.type() == Type::String) charge(stepsForText(right.asString().size()));
  return op == Op::Subscript ? subscript(expr, left, right) : applyOperator(op, left, right);
}

Value Evaluator::evaluateConditional(const Expr& expr, Place place) {
  Value condition = evaluate(expr.child(0), place);
  if (const std::optional<bool> truth = condition.toBool())
    return evaluate(expr.child(*truth ? 1 : 2), place);
  if (condition.isUnknown() || stopped()) return condition;
  const bool isExceptional = condition.isUndefined() || condition.type() == Type::Error;
  if (isExceptional && kErrorShortCircuits.include(context_.version)) return condition;
  // HTCondor now evaluates both branches. Their values go unused, but a cycle in one still counts.
  Recorder* const recorder = std::exchange(recorder_, nullptr);
  evaluate(expr.child(1), place);
  evaluate(expr.child(2), place);
  recorder_ = recorder;
  if (stopped() && recorder_ != nullptr) recorder_->setCause(stopCause_);
  return condition.isUndefined() ? condition : Value::error();
}

Value Evaluator::subscript(const Expr& expr, const Value& base, const Value& index) {
  if (stopped()) return stoppedValue();
  if (base.type() == Type::Record && index.type() == Type::String) {
    const Name name = index.asString();
    return recover(follow(lookUpHere(*base.environment(), name), name));
  }
  if (base.type() != Type::List || index.type() != Type::Integer) {
    return applyOperator(Op::Subscript, base, index);
  }
  const std::span<const Expr> items = base.asCompound().children();
  const auto position = static_cast<std::uint32_t>(index.asInteger());
  if (position >= items.size()) return Value::error();
  const OwnerChange elsewhere(&base.asCompound() == &expr.child(0) ? nullptr : recorder_);
  return recover(evaluateNested(items[position], {base.environment(), base.environment()}));
}

Value Evaluator::finish(const Value& value) {
  if (state_ == State::Aborted && context_.reads != nullptr) context_.reads->failed = true;
  return stopped() ? stoppedValue() : owned(value);
}

Value Evaluator::owned(const Value& value) {
  if (value.isBorrowedString()) return Value::string(std::string(value.asString()));
  if (value.type() == Type::List) return Value::compound(value.asCompound());
  if (value.type() != Type::Record) return value;
  const Environment& environment = *value.environment();
  if (environment.record != nullptr) return Value::compound(*environment.record);
  if (context_.reads != nullptr) context_.reads->wholeAd = true;
  const Expr record = environment.ad != nullptr ? toRecord(*environment.ad) : Expr::record({});
  charge(kStepsPerAllocation * record.children().size());
  return Value::compound(record);
}

const Expr& Evaluator::keep(Expr expr) {
  charge(kStepsPerAllocation * (1 + expr.children().size()));
  kept_.push_front(std::move(expr));
  return kept_.front();
}

Value Evaluator::makeList(const std::vector<Value>& items, Place place) {
  std::vector<Expr> nodes;
  for (const Value& item : items) {
    if (!charge(kStepsPerAllocation + (isString(item) ? stepsForText(item.asString().size()) : 0))) break;
    nodes.push_back(Expr::literal(owned(item)));
  }
  return Value::borrowedCompound(Type::List, &keep(Expr::list(std::move(nodes))), place.written);
}

Value Evaluator::clock() {
  if (context_.reads != nullptr) context_.reads->clock = true;
  if (context_.now) return Value::integer(*context_.now);
  if (recorder_ != nullptr) recorder_->setCause("it depends on the time");
  return Value::unknown();
}

std::optional<double> Evaluator::draw() {
  if (context_.reads != nullptr) context_.reads->random = true;
  if (!context_.seed) return std::nullopt;
  // This is SplitMix64's sequence from the seed, which needs no state but a counter.
  const std::uint64_t bits = drawFor(++draws_, *context_.seed - 1);
  return std::ldexp(static_cast<double>(bits >> 11), -53);
}

bool Evaluator::refuseMoreSteps() {
  refuse(cat("the evaluation takes more than ", context_.stepBudget, " steps, which is the limit"));
  return false;
}

void Evaluator::refuseDeeperNesting() {
  refuse(cat("the evaluation nests more than ", kMaxEvaluationDepth, " deep, which is the limit"));
}

Value Evaluator::abort(std::string cause) {
  if (stopped()) return stoppedValue();
  state_ = State::Aborted;
  stopCause_ = std::move(cause);
  if (recorder_ != nullptr) recorder_->setCause(stopCause_);
  return stoppedValue();
}

Value Evaluator::recover(Value value) {
  if (state_ == State::Aborted) state_ = State::Running;
  return value;
}

Value Evaluator::refuse(std::string limit) {
  if (state_ == State::Refused) return stoppedValue();
  state_ = State::Refused;
  stopCause_ = std::move(limit);
  if (recorder_ != nullptr) recorder_->setCause(stopCause_);
  if (context_.reads != nullptr) {
    context_.reads->limitReached = true;
    context_.reads->limit = stopCause_;
  }
  return stoppedValue();
}

}  // namespace condor_policy::classad
