#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"

namespace condor_policy::classad {
namespace {

template <Op Comparison>
Value callMember(Call& call) {
  const Value wanted = call.argument(0);
  const Value list = call.argument(1);
  const bool isStrict = Comparison == Op::Equal;
  if (list.isUndefined() || (isStrict && wanted.isUndefined())) return Value::undefined();
  if (list.type() != Type::List || wanted.type() == Type::List || wanted.type() == Type::Record ||
      (isStrict && wanted.isError())) {
    return Value::error();
  }
  for (const Expr& item : itemsOf(list)) {
    if (applyOperator(Comparison, call.item(list, item), wanted).isTrue()) return Value::boolean(true);
  }
  return Value::boolean(false);
}

Value callSize(Call& call) {
  const Value value = call.argument(0);
  if (isString(value)) return Value::integer(std::ssize(value.asString()));
  if (value.type() != Type::List && value.type() != Type::Record) return undefinedOrError(value);
  return Value::integer(std::ssize(itemsOf(call.evaluator().owned(value))));
}

// The numbers of the call's list, or the call's result if there is something else.
Result<std::vector<Value>, Value> numbersOfList(Call& call) {
  const Value list = call.argument(0);
  if (list.type() != Type::List) return undefinedOrError(list);
  std::vector<Value> numbers;
  for (const Expr& item : itemsOf(list)) {
    Value value = call.item(list, item);
    if (value.isUndefined() && kListsSkipUndefined.include(call.version())) continue;
    if (!value.isNumber()) return Value::error();
    numbers.push_back(std::move(value));
  }
  return numbers;
}

template <bool Averages>
Value callSum(Call& call) {
  const Result<std::vector<Value>, Value> numbers = numbersOfList(call);
  if (!numbers) return numbers.error();
  if (numbers->empty()) return Value::integer(0);
  Value sum = numbers->front();
  for (std::size_t i = 1; i < numbers->size(); ++i) sum = applyOperator(Op::Add, sum, (*numbers)[i]);
  return Averages ? applyOperator(Op::Divide, sum, Value::real(static_cast<double>(numbers->size()))) : sum;
}

template <Op Beats>
Value callExtreme(Call& call) {
  const Result<std::vector<Value>, Value> numbers = numbersOfList(call);
  if (!numbers) return numbers.error();
  if (numbers->empty()) return Value::undefined();
  Value best = numbers->front();
  for (const Value& number : std::span(*numbers).subspan(1)) {
    // Comparing converts both, so one real makes the result real, and no boolean survives.
    const bool isReal = best.type() == Type::Real || number.type() == Type::Real;
    if (applyOperator(Beats, number, best).isTrue()) best = number;
    best = isReal ? Value::real(*best.toNumber()) : Value::integer(best.asInteger());
  }
  return best;
}

Op comparisonNamed(std::string_view word) {
  if (word == "is") return Op::Is;
  if (word == "isnt") return Op::IsNot;
  for (const Op op : {Op::Less, Op::LessEqual, Op::Equal, Op::NotEqual, Op::GreaterEqual, Op::Greater}) {
    if (word == spelling(op)) return op;
  }
  return Op::None;
}

template <bool NeedsAll>
Value callCompareEach(Call& call) {
  const Value word = call.argument(0);
  if (!isString(word)) return undefinedOrError(word);
  const Op op = comparisonNamed(word.asString());
  if (op == Op::None) return call.fail("the comparison must be <, <=, ==, !=, >=, >, is or isnt");
  const Value list = call.argument(1);
  if (list.type() != Type::List) return undefinedOrError(list);
  const Value other = call.argument(2);
  for (const Expr& item : itemsOf(list)) {
    Value outcome = applyOperator(op, call.item(list, item), other);
    // Even anyCompare() looks no further.
    if (outcome.isUndefined()) return Value::boolean(false);
    if (outcome.toBool() != NeedsAll) return outcome;
  }
  return Value::boolean(NeedsAll);
}

}  // namespace

std::vector<Function> listFunctions() {
  return {
      {"member", 2, 2, Type::Boolean, callMember<Op::Equal>},
      {"identicalMember", 2, 2, Type::Boolean, callMember<Op::Is>},
      {"size", 1, 1, Type::Integer, callSize},
      {"sum", 1, 1, {}, callSum<false>},
      {"avg", 1, 1, {}, callSum<true>},
      {"min", 1, 1, {}, callExtreme<Op::Less>},
      {"max", 1, 1, {}, callExtreme<Op::Greater>},
      {"anyCompare", 3, 3, Type::Boolean, callCompareEach<false>},
      {"allCompare", 3, 3, Type::Boolean, callCompareEach<true>},
  };
}

}  // namespace condor_policy::classad
