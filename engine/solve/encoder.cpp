#include "engine/solve/encoder.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/solve/ordinary.h"
#include "engine/solve/trial.h"
#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;
using classad::Value;
using facts::AttributeType;

// Past these a term may have any value.
constexpr int kMostEncodedDepth = 300;
constexpr std::size_t kMostEncodingSteps = 100'000;
constexpr std::size_t kMostGraphNodes = 300'000;

Formula outcomeHolds(const Symbolic& value, Outcome outcome) {
  switch (outcome) {
    case Outcome::True: return value.isTrue();
    case Outcome::False: return value.isFalse();
    case Outcome::NotTrue: return !value.isTrue();
    case Outcome::Undefined: return value.is[kUndefined];
    case Outcome::Error: return value.is[kError];
    case Outcome::Number: return value.isNumber();
    case Outcome::BooleanTrue: break;
  }
  return value.is[kBoolean] && value.truth;
}

// A value of the domain, other than UNDEFINED.
Symbolic valueWithin(const Domain& domain, Symbols& symbols) {
  Graph& graph = symbols.graph();
  if (!domain.values.empty()) {
    Symbolic value = symbols.constant(domain.values.front());
    for (std::size_t index = 1; index < domain.values.size(); ++index) {
      const Symbolic next = symbols.constant(domain.values[index]);
      value = choose(graph.variable(FormulaSort::Bool), next, value);
    }
    return value;
  }
  const auto anyOf = [&](std::vector<Tag> tags) {
    return symbols.anyValue(graph.freshName(), {}, std::move(tags));
  };
  switch (domain.type) {
    case AttributeType::Integer:
      return symbols.integer(graph.variable(FormulaSort::Int, {domain.least, domain.most}));
    case AttributeType::Real:
      return symbols.real(graph.variable(FormulaSort::Real, {domain.least, domain.most}));
    case AttributeType::Boolean: return anyOf({kBoolean});
    case AttributeType::String: return anyOf({kString});
    case AttributeType::List: return anyOf({kList});
    case AttributeType::Ad: return anyOf({kRecord});
    case AttributeType::Unknown: break;
  }
  Symbolic value = anyOf({kBoolean, kInteger, kString, kReal, kError, kList, kRecord, kTime});
  value.real = graph.variable(FormulaSort::Real, {-kLargestDouble, kLargestDouble});
  value.isNan = value.isInfinite = graph.truth(false);
  return value;
}

}  // namespace

Encoder::Encoder(World& world)
    : world_(world),
      opaque_(symbols_,
              {.version = world.question().options.version, .userMaps = world.question().options.userMaps}),
      derived_(world.question().derivations.size()),
      derivationsMade_(derived_.size()) {}

std::vector<VariableId> Encoder::variables() const {
  return mapEach(unknowns_, [](const auto& entry) { return entry.first; });
}

Formula Encoder::encode(const Condition& condition) {
  using Form = ConditionForm;
  if (condition.form == Form::Not) return !encode(condition.parts[0]);
  if (condition.form == Form::Is) return outcomeHolds(valueOf(condition.operands[0].term), condition.outcome);
  if (condition.form == Form::Same) {
    const Symbolic first = valueOf(condition.operands[0].term);
    return areSame(first, valueOf(condition.operands[1].term));
  }
  if (condition.form == Form::Above || condition.form == Form::AtLeast) {
    const Number higher = numberOf(condition.operands[0]);
    const Number lower = numberOf(condition.operands[1]);
    return !higher.isNan && !lower.isNan &&
           (condition.form == Form::Above ? lower.value < higher.value : lower.value <= higher.value);
  }
  Formula whole = symbols_.graph().truth(condition.form == Form::All);
  for (const Condition& part : condition.parts) {
    whole = condition.form == Form::All ? whole && encode(part) : whole || encode(part);
    if (whole.isConstant() && whole.isTrue() != (condition.form == Form::All)) break;
  }
  return whole;
}

Symbolic Encoder::valueOf(const Term& term) {
  if (!term.expr) return symbols_.undefined();
  // A derivation is an evaluation of its own, within another.
  const bool outerAbandoned = std::exchange(abandoned_, false);
  std::set<Definition> outer = std::exchange(underWay_, {});
  const bool outerMayAbort = std::exchange(mayAbort_, false);
  Symbolic value = valueOf(term.expr, {term.my, term.target});
  if (abandoned_) value = unmodelled(term.expr);
  if (mayAbort_) value = choose(symbols_.graph().variable(FormulaSort::Bool), symbols_.error(), value);
  abandoned_ = outerAbandoned;
  mayAbort_ = outerMayAbort;
  underWay_ = std::move(outer);
  return value;
}

Encoder::Number Encoder::numberOf(const Quantity& quantity) {
  Graph& graph = symbols_.graph();
  const Symbolic value = valueOf(quantity.term);
  Formula number = symbols_.asReal(value);
  if (quantity.singlePrecision) {
    const Formula largest = graph.real(std::numeric_limits<float>::max());
    number = ite(largest < number, largest, number);
    number = symbols_.arithmetic().rounded(ite(number < -largest, -largest, number), Precision::Single);
  }
  const Formula otherwise =
      graph.real(std::clamp<Exact>(quantity.otherwise, -kBeyondDoubles, kBeyondDoubles));
  const Formula isNumber = value.isNumber();
  return {ite(isNumber, number, otherwise), value.is[kReal] && value.isNan};
}

Symbolic Encoder::valueOf(const Expr& expr, Standpoint place) {
  full_ = ++steps_ > kMostEncodingSteps || symbols_.graph().size() > kMostGraphNodes;
  if (full_ || depth_ >= kMostEncodedDepth) abandoned_ = true;
  if (abandoned_) return symbols_.error();
  ++depth_;
  Symbolic value = translate(expr, place);
  --depth_;
  return value;
}

Symbolic Encoder::translate(const Expr& expr, Standpoint place) {
  switch (expr.kind()) {
    case Kind::Literal: return symbols_.constant(expr.literal());
    case Kind::Attribute: return reference(expr, place);
    case Kind::Parentheses: return valueOf(classad::stripParentheses(expr), place);
    case Kind::Binary: return chain(expr, place);
    case Kind::Conditional: return conditional(expr, place);
    case Kind::Call: return call(expr, place);
    case Kind::List:
    case Kind::Record: return compound(expr);
    case Kind::Unary: {
      const Symbolic operand = valueOf(expr.child(0), place);
      const std::optional<Symbolic> value = applySymbolic(symbols_, expr.op(), operand);
      return value ? *value : opaque_.apply(expr, {operand});
    }
    default: return unmodelled(expr);
  }
}

Symbolic Encoder::chain(const Expr& expr, Standpoint place) {
  std::vector<const Expr*> links;
  const Expr* first = &expr;
  for (; first->kind() == Kind::Binary; first = &classad::stripParentheses(first->child(0)))
    links.push_back(first);
  Symbolic left = valueOf(*first, place);
  for (; !links.empty() && !abandoned_; links.pop_back()) {
    const Expr& link = *links.back();
    const Op op = link.op();
    if (op == Op::Elvis && left.is[kUndefined].isFalse()) continue;
    if ((op == Op::And && left.isFalse().isTrue()) || (op == Op::Or && left.isTrue().isTrue())) {
      left = symbols_.constant(Value::boolean(op == Op::Or));
      continue;
    }
    const Symbolic right = valueOf(link.child(1), place);
    symbols_.arithmetic().setOrigin(link);
    if (std::optional<Symbolic> value = applySymbolic(symbols_, op, left, right)) {
      left = std::move(*value);
    } else if (op == Op::Subscript && !left.is[kRecord].isFalse() && !right.is[kString].isFalse()) {
      left = memberOf(link, left, right);
    } else {
      left = opaque_.apply(link, {left, right});
    }
  }
  return left;
}

Symbolic Encoder::memberOf(const Expr& link, const Symbolic& record, const Symbolic& name) {
  // A name that an ad lacks is looked up in the ads around it.
  Symbolic value = unmodelled(link);
  if (!record.constant || record.constant->type() != classad::Type::Record) return value;
  for (const Expr& member : record.constant->asCompound().children()) {
    if (member.child(0).kind() != Kind::Literal) continue;
    const Symbolic key = symbols_.constant(Value::string(std::string(member.name())));
    value = choose(name.is[kString] && equal(name.word, key.word),
                   symbols_.constant(member.child(0).literal()), value);
  }
  return value;
}

Symbolic Encoder::conditional(const Expr& expr, Standpoint place) {
  const Symbolic condition = valueOf(expr.child(0), place);
  Symbolic result = choose(condition.is[kUndefined], symbols_.undefined(), symbols_.error());
  const Formula isNumber = condition.isNumber();
  const Formula isTrue = condition.isTrue();
  if (isNumber.isFalse()) return result;
  if (isTrue.isConstant())
    return choose(isNumber, valueOf(expr.child(isTrue.isTrue() ? 1 : 2), place), result);
  const Symbolic ifTrue = valueOf(expr.child(1), place);
  return choose(isNumber, choose(isTrue, ifTrue, valueOf(expr.child(2), place)), result);
}

Symbolic Encoder::compound(const Expr& expr) {
  const auto isOpen = [](const Expr& node) {
    return node.kind() == Kind::Attribute || node.kind() == Kind::Call || node.kind() == Kind::Unknown;
  };
  if (!classad::hasNode(expr, isOpen)) return symbols_.constant(Value::compound(expr));
  // Its items take their values where they are used.
  return unmodelled(expr);
}

Symbolic Encoder::reference(const Expr& expr, Standpoint place) {
  const classad::Scope scope = expr.scope();
  const bool isClock = expr.isAttribute("CurrentTime");
  if (scope == classad::Scope::Root || (isReservedName(expr.name()) && !isClock)) return unmodelled(expr);

  EncodedAttribute mine{symbols_.graph().truth(true), symbols_.undefined()};
  if (scope != classad::Scope::Target) mine = lookUp(expr, place);
  if (mine.absent.isFalse()) return mine.value;
  EncodedAttribute theirs{symbols_.graph().truth(true), symbols_.undefined()};
  if (scope != classad::Scope::My && place.target) theirs = lookUp(expr, {*place.target, place.my});
  if (isClock && theirs.absent.isTrue()) {
    // Which forms of it tell the time is for the evaluator to say.
    const classad::Ad empty;
    const classad::Context context = contextFor(world_.question().options, kOrdinaryTime);
    if (classad::evaluate(expr, empty, place.target ? &empty : nullptr, context).isNumber()) return clock();
  }
  return theirs.absent.isTrue() ? mine.value : choose(mine.absent, theirs.value, mine.value);
}

EncodedAttribute Encoder::lookUp(const Expr& reference, Standpoint place) {
  const Formula present = symbols_.graph().truth(false);
  if (const auto index = world_.derivationFor(place.my, reference.name())) {
    const Symbolic value = *index < derivationsMade_ ? derived(*index) : unmodelled(reference);
    const bool mayLack = world_.question().derivations[*index].form == DerivationForm::ValueIfDefined;
    return {mayLack ? value.is[kUndefined] : present, value};
  }
  if (const auto variable = world_.variableFor(place.my, reference.name())) return unknown(*variable);
  const Expr expr = world_.fixedPart(place.my).find(reference.key());
  if (!expr) return {!present, symbols_.undefined()};

  const Definition definition{place.my, place.target, toLower(reference.name())};
  if (const Symbolic* known = valueAt(definitions_, definition)) return {present, *known};
  if (!underWay_.insert(definition).second) return {present, unmodelled(reference)};
  const std::size_t before = unrepeatable_;
  const Symbolic value = valueOf(expr, place);
  underWay_.erase(definition);
  if (!abandoned_ && before == unrepeatable_) definitions_.emplace(definition, value);
  return {present, value};
}

Symbolic Encoder::derived(std::size_t index) {
  if (derived_[index]) return *derived_[index];
  const Derivation& derivation = world_.question().derivations[index];
  const std::size_t outer = std::exchange(derivationsMade_, index);
  const std::size_t before = unrepeatable_;
  const bool asNumber = derivation.form == DerivationForm::Number;
  Symbolic value;
  if (asNumber) {
    const Number number = numberOf(derivation.source);
    value = symbols_.real(number.value);
    value.isNan = number.isNan;
    value.isInfinite = !between(number.value, {-kLargestDouble, kLargestDouble});
  } else {
    value = valueOf(derivation.source.term);
  }
  derivationsMade_ = outer;
  if (before != unrepeatable_ && !asNumber) return unmodelled(derivation.source.term.expr);
  // It is evaluated once, whatever it calls.
  unrepeatable_ = before;
  derived_[index] = value;
  return value;
}

const EncodedAttribute& Encoder::unknown(VariableId variable) {
  if (const EncodedAttribute* known = valueAt(unknowns_, variable)) return *known;
  const Domain& domain = world_.variables()[variable].domain;
  Graph& graph = symbols_.graph();
  EncodedAttribute unknown{graph.truth(false), valueWithin(domain, symbols_)};
  if (domain.values.empty()) symbols_.watch(unknown.value, domain.shape);
  if (!unknown.value.is[kReal].isFalse()) symbols_.arithmetic().addLandmark(unknown.value.real);
  if (domain.optional) {
    const Formula undefined = graph.variable(FormulaSort::Bool);
    unknown.absent = undefined && graph.variable(FormulaSort::Bool);
    unknown.value = choose(undefined, symbols_.undefined(), unknown.value);
  }
  return unknowns_.emplace(variable, std::move(unknown)).first->second;
}

Symbolic Encoder::clock() {
  const std::optional<std::int64_t> now = world_.question().options.now;
  return now ? symbols_.constant(Value::integer(*now)) : unknown(kClock).value;
}

Symbolic Encoder::unmodelled(const Expr& expr) {
  if (!firstUnmodelled_) firstUnmodelled_ = expr;
  // A hole has one content, however often it is read.
  if (expr.kind() != Kind::Unknown) {
    ++unrepeatable_;
    mayAbort_ = true;
  }
  return symbols_.anyValue(symbols_.graph().freshName(), {});
}

}  // namespace condor_policy::solve
