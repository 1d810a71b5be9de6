#include <algorithm>
#include <array>
#include <utility>

#include "engine/classad/functions.h"
#include "engine/classad/operators.h"
#include "engine/classad/walk.h"
#include "engine/solve/encoder.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Expr;
using classad::Value;

constexpr std::array<std::pair<std::string_view, Tag>, 8> kTypeTests = {{
    {"isUndefined", kUndefined},
    {"isError", kError},
    {"isBoolean", kBoolean},
    {"isInteger", kInteger},
    {"isReal", kReal},
    {"isString", kString},
    {"isList", kList},
    {"isClassAd", kRecord},
}};

// int(), floor(), ceiling() or round() of a real that fits an integer.
Formula wholeNumberNear(Arithmetic& arithmetic, const Expr& call, Formula real) {
  if (call.isCall("floor")) return arithmetic.floor(real);
  Graph& graph = real.graph();
  if (call.isCall("round")) {
    const Formula shifted = real + graph.real(0.5);
    const Formula up = arithmetic.floor(shifted);
    const Formula even = arithmetic.floor(up * 0.5) * 2;
    return ite(equal(up, shifted), even, up);
  }
  const Formula ceiling = -arithmetic.floor(-real);
  if (!call.isCall("int")) return ceiling;
  const Formula negative = real < 0;
  return ite(negative, ceiling, arithmetic.floor(real));
}

Symbolic asRealValue(Symbols& symbols, const Symbolic& number) {
  Symbolic value = symbols.real(symbols.asReal(number));
  value.isNan = number.is[kReal] && number.isNan;
  value.isInfinite = number.is[kReal] && number.isInfinite;
  return value;
}

// A result that is modelled for some arguments.
struct PartialResult {
  Formula applies;
  Symbolic value;
};

std::optional<PartialResult> conversion(Symbols& symbols, const Expr& call, const Symbolic& argument) {
  const Formula isWhole = argument.is[kBoolean] || argument.is[kInteger];
  if (call.isCall("real")) return PartialResult{argument.isNumber(), asRealValue(symbols, argument)};
  const auto is = [&call](const char* name) { return call.isCall(name); };
  if (!is("int") && !is("floor") && !is("ceiling") && !is("ceil") && !is("round")) return std::nullopt;
  const Symbolic whole = symbols.integer(argument.asInteger());
  if (argument.is[kReal].isFalse()) return PartialResult{isWhole, whole};
  const Formula fits = argument.is[kReal] && !argument.isNan && between(argument.real, {-0x1p62L, 0x1p62L});
  const Symbolic near = symbols.integer(wholeNumberNear(symbols.arithmetic(), call, argument.real));
  return PartialResult{isWhole || fits, choose(isWhole, whole, near)};
}

// Only a piece of the list can be a member of it. Which pieces are is for the evaluator to say.
std::optional<PartialResult> stringListMembership(Symbols& symbols, const OpaqueCalls& opaque,
                                                  const Expr& call, const std::vector<Symbolic>& arguments) {
  if (!call.isCall("stringListMember") && !call.isCall("stringListIMember")) return std::nullopt;
  std::vector<Value> values(1);
  for (std::size_t index = 1; index < arguments.size(); ++index) {
    if (!arguments[index].constant || !arguments[index].is[kString].isTrue()) return std::nullopt;
    values.push_back(*arguments[index].constant);
  }
  const std::string_view list = values[1].asString();
  std::vector<std::string_view> pieces =
      values.size() > 2 ? splitAny(list, values[2].asString()) : splitAny(list);
  if (values.size() == 2) addAll(pieces, splitAny(list, ", "));
  addAll(pieces, mapEach(pieces, trim));
  pieces.emplace_back();
  sortAndDropRepeats(pieces);

  const Symbolic& item = arguments[0];
  Formula isMember = symbols.graph().truth(false);
  for (const std::string_view piece : pieces) {
    values[0] = Value::string(std::string(piece));
    const std::optional<Value> answer = opaque.evaluate(call, values);
    if (!answer || answer->type() != classad::Type::Boolean) return std::nullopt;
    if (!answer->asBoolean()) continue;
    const Symbolic member = symbols.constant(values[0]);
    isMember = isMember || (call.isCall("stringListMember") ? areSameStrings(item, member)
                                                            : equal(item.word, member.word));
  }
  values[0] = Value::undefined();
  const std::optional<Value> ifUndefined = opaque.evaluate(call, values);
  if (!ifUndefined) return std::nullopt;
  const Symbolic otherwise = choose(item.is[kUndefined], symbols.constant(*ifUndefined), symbols.error());
  return PartialResult{symbols.graph().truth(true),
                       choose(item.is[kString], symbols.boolean(isMember), otherwise)};
}

// An integer that is not negative, rounded up to a positive one or to a list of just that.
std::optional<PartialResult> quantization(Symbols& symbols, const Expr& call,
                                          const std::vector<Symbolic>& arguments) {
  if (!call.isCall("quantize") || !arguments[1].constant) return std::nullopt;
  Value step = *arguments[1].constant;
  const bool isList = step.type() == classad::Type::List;
  if (isList && step.asCompound().children().size() == 1)
    step = classad::evaluate(step.asCompound().child(0));
  if (step.type() != classad::Type::Integer || step.asInteger() <= 0 || step.asInteger() > INT32_MAX)
    return std::nullopt;
  const Formula number = arguments[0].integer;
  const Formula size = symbols.graph().integer(step.asInteger());
  const Formula steps =
      symbols.arithmetic().wholeQuotient(number + symbols.graph().integer(step.asInteger() - 1), size);
  Formula result = steps * step.asInteger();
  if (isList) result = ite(number <= size, size, result);
  return PartialResult{arguments[0].is[kInteger] && between(number, {0, 0x1p52L}), symbols.integer(result)};
}

Symbolic membership(Symbols& symbols, const Symbolic& wanted, const std::vector<Symbolic>& items,
                    bool exact) {
  Formula found = symbols.graph().truth(false);
  for (const Symbolic& item : items) {
    found =
        found || applySymbolic(symbols, exact ? classad::Op::Is : classad::Op::Equal, item, wanted)->isTrue();
  }
  const Symbolic result =
      choose(wanted.is[kList] || wanted.is[kRecord], symbols.error(), symbols.boolean(found));
  return exact ? result : choose(wanted.is[kUndefined] || wanted.is[kError], wanted, result);
}

}  // namespace

Symbolic Encoder::call(const Expr& expr, Standpoint place) {
  const classad::Function* function = expr.function();
  const std::size_t count = expr.children().size();
  // A site may load functions of its own.
  if (function == nullptr) return unmodelled(expr);
  if (!function->releases.include(world_.question().options.version) || count < function->leastArguments ||
      count > function->mostArguments) {
    return symbols_.error();
  }
  if (expr.isCall("time")) return clock();
  if (expr.isCall("ifThenElse")) return conditional(expr, place);
  if (expr.isCall("debug")) return valueOf(expr.child(0), place);
  for (const auto& [name, tag] : kTypeTests) {
    if (expr.isCall(name)) return symbols_.boolean(valueOf(expr.child(0), place).is[tag]);
  }
  if (std::optional<Symbolic> value = listCall(expr, place)) return std::move(*value);
  if (!isPure(expr)) return unmodelled(expr);
  return pureCall(expr, valuesOfChildren(expr, place));
}

Symbolic Encoder::pureCall(const Expr& expr, const std::vector<Symbolic>& arguments) {
  if (areConstants(arguments)) return opaque_.apply(expr, arguments);
  std::optional<PartialResult> known = conversion(symbols_, expr, arguments[0]);
  if (!known) known = stringListMembership(symbols_, opaque_, expr, arguments);
  if (!known) known = quantization(symbols_, expr, arguments);
  if (!known && (expr.isCall("member") || expr.isCall("identicalMember")) && arguments[1].constant &&
      arguments[1].is[kList].isTrue()) {
    if (const auto items = itemsOf(arguments[1].constant->asCompound(), {})) {
      return membership(symbols_, arguments[0], *items, !expr.isCall("member"));
    }
  }
  if (!known) return opaque_.apply(expr, arguments);
  return known->applies.isTrue() ? known->value
                                 : choose(known->applies, known->value, opaque_.apply(expr, arguments));
}

std::vector<Symbolic> Encoder::valuesOfChildren(const Expr& expr, Standpoint place) {
  return mapEach(expr.children(), [&](const Expr& child) { return valueOf(child, place); });
}

std::optional<std::vector<Symbolic>> Encoder::itemsOf(const Expr& list, Standpoint place) {
  const Expr& bare = classad::stripParentheses(list);
  if (bare.kind() != classad::Kind::List) return std::nullopt;
  return valuesOfChildren(bare, place);
}

// The first comparison that is UNDEFINED, or is not what it takes to go on, gives the result.
std::optional<Symbolic> Encoder::compareEach(const Expr& expr, Standpoint place) {
  using classad::Op;
  constexpr std::array kComparisons = {Op::Less,     Op::LessEqual,    Op::Equal,
                                       Op::NotEqual, Op::GreaterEqual, Op::Greater};
  const std::string word = expr.child(0).literal().toString().value_or("");
  const auto* const op = std::ranges::find(kComparisons, word, [](Op one) { return classad::spelling(one); });
  const auto items = op != kComparisons.end() ? itemsOf(expr.child(1), place) : std::nullopt;
  if (!items) return std::nullopt;
  const bool needsAll = expr.isCall("allCompare");
  const Symbolic other = valueOf(expr.child(2), place);
  Symbolic result = symbols_.constant(Value::boolean(needsAll));
  for (auto item = items->rbegin(); item != items->rend(); ++item) {
    const std::optional<Symbolic> outcome = applySymbolic(symbols_, *op, *item, other);
    if (!outcome) return std::nullopt;
    result = choose(outcome->is[kUndefined], symbols_.constant(Value::boolean(false)),
                    choose(needsAll ? outcome->isTrue() : outcome->isFalse(), result, *outcome));
  }
  return result;
}

// Calls on a list that is written out, whose items may be any expressions.
std::optional<Symbolic> Encoder::listCall(const Expr& expr, Standpoint place) {
  if (expr.isCall("member") || expr.isCall("identicalMember")) {
    const auto items = itemsOf(expr.child(1), place);
    if (!items) return std::nullopt;
    return membership(symbols_, valueOf(expr.child(0), place), *items, !expr.isCall("member"));
  }
  if (expr.isCall("anyCompare") || expr.isCall("allCompare")) return compareEach(expr, place);
  if (expr.isCall("quantize")) {
    // The built-in rounding of disk looks its step up in the slot.
    const auto steps = itemsOf(expr.child(1), place);
    if (!steps || steps->size() != 1 || !steps->front().constant) return std::nullopt;
    const Value list = Value::compound(Expr::list({Expr::literal(*steps->front().constant)}));
    return pureCall(expr, {valueOf(expr.child(0), place), symbols_.constant(list)});
  }
  const auto items = expr.isCall("min") || expr.isCall("max") ? itemsOf(expr.child(0), place) : std::nullopt;
  if (!items) return std::nullopt;
  const Expr probe = Expr::list({Expr::literal({}), Expr::literal(Value::integer(1))});
  const bool skipsUndefined = opaque_.evaluate(expr, {Value::compound(probe)}) == Value::integer(1);
  Symbolic best = symbols_.undefined();
  Formula valid = symbols_.graph().truth(true);
  Formula anyBoolean = !valid;
  for (const Symbolic& item : *items) {
    valid = valid && (skipsUndefined ? item.isNumber() || item.is[kUndefined] : item.isNumber());
    anyBoolean = anyBoolean || item.is[kBoolean];
    const classad::Op beats = expr.isCall("min") ? classad::Op::Less : classad::Op::Greater;
    const Symbolic winner = choose(applySymbolic(symbols_, beats, item, best)->isTrue(), item, best);
    // Comparing converts both, so one real makes the result real, and no boolean survives.
    const Symbolic converted = choose(item.is[kReal] || best.is[kReal], asRealValue(symbols_, winner),
                                      symbols_.integer(winner.asInteger()));
    best = choose(best.is[kUndefined], item, choose(item.is[kUndefined], best, converted));
  }
  best = choose(valid, best, symbols_.error());
  // Releases differ on whether a boolean is a number here.
  return skipsUndefined || anyBoolean.isFalse() ? best : choose(anyBoolean, unmodelled(expr), best);
}

}  // namespace condor_policy::solve
