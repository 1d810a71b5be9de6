#include <algorithm>

#include "engine/repository/jinja/interpreter.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

constexpr std::string_view kChangingMethods =
    "append extend update insert pop remove clear sort reverse setdefault popitem";

bool hasMethodCall(const JinjaExpression& expression) {
  return expression.kind == JinjaForm::Call || std::ranges::any_of(expression.operands, hasMethodCall);
}

const JinjaExpression& rootOf(const JinjaExpression& expression) {
  return expression.kind == JinjaForm::Member ? rootOf(expression.operands.front()) : expression;
}

}  // namespace

bool JinjaInterpreter::step(std::size_t work) {
  if (!context_.budget().spend(work))
    root_.fail(cat("the template passes the limit of ", context_.budget().limit, " steps"), tag_);
  if (context_.budget().depth > 3 * kMaxNesting)
    root_.fail(cat("the template's tags, macros and variables are nested past the limit of ", 3 * kMaxNesting,
                   " levels"),
               tag_);
  return !root_.failure() && out_->step();
}

Data JinjaInterpreter::evaluate(const JinjaExpression& expression) {
  if (!step()) return {};
  ++context_.budget().depth;
  Data value = evaluateForm(expression);
  --context_.budget().depth;
  if (expression.kind == JinjaForm::Name || expression.kind == JinjaForm::Literal) return value;
  const std::optional<std::size_t> weight = weightOf(value);
  return step(weight.value_or(kMaxJinjaValues)) && weight ? value : Data();
}

Data JinjaInterpreter::evaluateForm(const JinjaExpression& expression) {
  const std::vector<JinjaExpression>& operands = expression.operands;
  switch (expression.kind) {
    case JinjaForm::Literal: return expression.value;
    case JinjaForm::Name: return lookUp(expression.name);
    case JinjaForm::List:
    case JinjaForm::Tuple:
    case JinjaForm::Dict: return evaluateCollection(expression);
    case JinjaForm::Member: return evaluateMember(expression);
    case JinjaForm::Slice: {
      const Data parts = evaluateCollection(expression);
      const Data::Items& each = parts.items();
      return derivedFrom(sliceOf(each[0], each[1], each[2], each[3]), each[0]);
    }
    case JinjaForm::Call: return evaluateCall(expression);
    case JinjaForm::Filter:
    case JinjaForm::Test: return evaluateFilter(expression);
    case JinjaForm::Unary: {
      const Data operand = evaluate(operands[0]);
      if (expression.name == "not") return derivedFrom(dataOf(negated(truthOf(operand))), operand);
      if (!isNumeric(operand)) return {};
      return derivedFrom(arithmetic("*", operand, Data::integer(expression.name == "-" ? -1 : 1)), operand);
    }
    case JinjaForm::Binary: return evaluateBinary(expression);
    case JinjaForm::Compare: return evaluateComparison(expression);
    case JinjaForm::Conditional: {
      const Data value = evaluateConditional(expression);
      // With no `else`, Jinja gives an undefined value of a lenient kind, which prints as nothing.
      return operands.size() == 2 ? definedOr(value, Data::text("")) : value;
    }
  }
  return {};
}

Data JinjaInterpreter::evaluateCollection(const JinjaExpression& expression) {
  Data::Items items;
  for (const JinjaExpression& operand : expression.operands) items.push_back(definedOr(evaluate(operand)));
  if (expression.kind != JinjaForm::Dict) return Data::list(std::move(items));
  Data::Members members;
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    if (!items[i].isKnown()) return {};
    members.emplace_back(printed(items[i]).str(), items[i + 1]);
  }
  return Data::map(std::move(members));
}

Data JinjaInterpreter::evaluateMember(const JinjaExpression& expression) {
  const JinjaExpression& owner = expression.operands[0];
  const Data value = evaluate(owner);
  const Data key = evaluate(expression.operands[1]);
  // Ansible's name for all variables.
  if (owner.kind == JinjaForm::Name && owner.name == "vars" && isOpaque(value))
    return isAscii(key) ? context_.variable(key.str()) : Data();
  return step(value.members().size() / 16) ? memberIn(value, key, context_) : Data();
}

Data JinjaInterpreter::evaluatePerhaps(const JinjaExpression& expression) {
  if (!hasMethodCall(expression)) return evaluate(expression);
  const Frames before = snapshot();
  ++openDepth_;
  Data value = evaluate(expression);
  --openDepth_;
  mergeWith(before);
  return value;
}

Data JinjaInterpreter::evaluateBinary(const JinjaExpression& expression) {
  const std::string& sign = expression.name;
  Data left = evaluate(expression.operands[0]);
  if (sign == "and" || sign == "or") {
    const Truth isTrue = truthOf(left);
    if (isTrue) return *isTrue == (sign == "or") ? left : evaluate(expression.operands[1]);
    evaluatePerhaps(expression.operands[1]);
    return {};
  }
  Data right = evaluate(expression.operands[1]);
  // We keep a tuple as a list, but only a tuple gives several values to a format.
  if (sign == "%" && right.is(DataKind::List) && expression.operands[1].kind != JinjaForm::Tuple) return {};
  const Data result = arithmetic(sign, left, right);
  // The parts of a text keep their own variables.
  return result.is(DataKind::Text) && sign != "%" ? result : derivedFrom(derivedFrom(result, left), right);
}

Truth JinjaInterpreter::decide(const JinjaExpression& condition) {
  if (condition.kind == JinjaForm::Unary && condition.name == "not")
    return negated(decide(condition.operands[0]));
  if (condition.kind != JinjaForm::Binary || (condition.name != "and" && condition.name != "or"))
    return truthOf(evaluate(condition));
  const bool decisive = condition.name == "or";
  const Truth left = decide(condition.operands[0]);
  if (left) return *left == decisive ? left : decide(condition.operands[1]);
  const JinjaExpression& right = condition.operands[1];
  return (hasMethodCall(right) ? truthOf(evaluatePerhaps(right)) : decide(right)) == decisive
             ? Truth(decisive)
             : std::nullopt;
}

Data JinjaInterpreter::evaluateComparison(const JinjaExpression& expression) {
  Data left = evaluate(expression.operands[0]);
  const Data first = left;
  Truth all = true;
  for (std::size_t i = 0; i < expression.keywords.size(); ++i) {
    const JinjaExpression& operand = expression.operands[i + 1];
    const Data right = evaluate(operand);
    if (!step(weightOf(right).value_or(kMaxRenderSteps))) return {};
    const JinjaExpression& subject = expression.operands[0];
    const bool isFact = subject.kind == JinjaForm::Member && subject.operands[0].name == "ansible_facts";
    if (i == 0 && (subject.kind == JinjaForm::Name || isFact) &&
        (operand.kind == JinjaForm::Literal || operand.kind == JinjaForm::List)) {
      for (const Data& value : oneOrMany(right))
        context_.noteComparison(isFact ? "ansible_" + subject.operands[1].value.str() : subject.name, value);
    }
    const Truth holdsHere = compare(expression.keywords[i], left, right);
    if (holdsHere != true) all = holdsHere;
    if (all == false) break;
    left = right;
  }
  return derivedFrom(dataOf(all), first);
}

Data JinjaInterpreter::evaluateConditional(const JinjaExpression& expression) {
  const std::vector<JinjaExpression>& operands = expression.operands;
  const Truth isTrue = decide(operands[0]);
  if (isTrue == false) return operands.size() > 2 ? evaluate(operands[2]) : Data::undefined();
  if (isTrue) return operands.size() > 2 ? evaluate(operands[1]) : definedOr(evaluate(operands[1]));
  const Data one = evaluatePerhaps(operands[1]);
  return operands.size() > 2 && evaluatePerhaps(operands[2]).isSameAs(one) ? one : Data();
}

FilterCall JinjaInterpreter::argumentsOf(const JinjaExpression& call, Data subject) {
  FilterCall result{context_, std::move(subject)};
  const std::size_t firstNamed = call.operands.size() - call.keywords.size();
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    Data value = evaluate(call.operands[i]);
    if (i < firstNamed) {
      result.arguments.push_back(std::move(value));
    } else {
      result.named.emplace_back(call.keywords[i - firstNamed], std::move(value));
    }
  }
  return result;
}

Data JinjaInterpreter::evaluateFilter(const JinjaExpression& expression) {
  const JinjaExpression& operand = expression.operands[0];
  const bool isDefault = expression.name == "default" || expression.name == "d";
  const bool seesUndefined = isDefault || expression.name.ends_with("defined");
  Data subject = seesUndefined && operand.kind == JinjaForm::Conditional ? evaluateConditional(operand)
                                                                         : evaluate(operand);
  const JinjaExpression& root = rootOf(operand);
  if (isDefault && subject.is(DataKind::Unknown) && root.kind == JinjaForm::Name &&
      frameWith(root.name) == nullptr && context_.isLeftToCaller(root.name))
    subject = Data::undefined();
  return applyFilter(expression.kind == JinjaForm::Test ? '?' + expression.name : expression.name,
                     argumentsOf(expression, std::move(subject)));
}

Data JinjaInterpreter::evaluateCall(const JinjaExpression& expression) {
  if (const JinjaMacro* const macro = macroCalledBy(expression))
    return Data::text(captured([&] { runMacro(*macro, expression); }));
  const JinjaExpression& callee = expression.operands[0];
  if (callee.kind == JinjaForm::Name)
    return applyFilter('(' + callee.name, argumentsOf(expression, Data::null()));
  if (callee.kind != JinjaForm::Member) return {};
  const FilterCall call = argumentsOf(expression, evaluate(callee.operands[0]));
  if (isWordOf(callee.name, kChangingMethods)) return mutate(callee.operands[0], callee.name, call);
  const Data turn = callee.name == "cycle" ? call.subject["index0"] : Data();
  if (!call.arguments.empty() && turn.is(DataKind::Integer))
    return call.arguments[static_cast<std::size_t>(turn.asInteger()) % call.arguments.size()];
  return applyFilter('.' + callee.name, call);
}

Data JinjaInterpreter::mutate(const JinjaExpression& owner, const std::string& method,
                              const FilterCall& call) {
  Data changed;
  if (method == "append") changed = arithmetic("+", call.subject, Data::list(call.arguments));
  if (method == "extend") changed = arithmetic("+", call.subject, call.get(0));
  if (method == "update" && call.subject.is(DataKind::Map)) {
    const Data more = applyFilter("(dict", call);
    if (more.is(DataKind::Map)) changed = call.subject.mergedWith(more, false);
  }
  update(owner, changed);
  return method.starts_with("pop") || method == "setdefault" ? Data() : Data::null();
}

JinjaInterpreter::JinjaFrame* JinjaInterpreter::frameWith(const std::string& name) {
  for (std::size_t at = frames_.size() - 1;; at = frames_[at].parent) {
    if (frames_[at].values.contains(name) || frames_[at].macros.contains(name)) return &frames_[at];
    if (at == 0) return nullptr;
  }
}

Data JinjaInterpreter::lookUp(const std::string& name) {
  JinjaFrame* const frame = frameWith(name);
  if (frame == nullptr) return context_.variable(name);
  return frame->values.contains(name) ? frame->values[name] : Data::text(holeFor({}));
}

const JinjaInterpreter::JinjaMacro* JinjaInterpreter::macroCalledBy(const JinjaExpression& call) {
  if (call.kind != JinjaForm::Call) return nullptr;
  const JinjaExpression& callee = call.operands[0];
  const std::string name =
      callee.kind == JinjaForm::Member ? cat(callee.operands[0].name, '.', callee.name) : callee.name;
  JinjaFrame* const frame = frameWith(name);
  return frame != nullptr ? valueAt(frame->macros, name) : nullptr;
}

void JinjaInterpreter::assign(const JinjaExpression& target, const Data& value) {
  if (target.kind == JinjaForm::Name) frames_.back().values[target.name] = value;
  if (target.kind == JinjaForm::Member) update(target, value);
  if (target.kind != JinjaForm::Tuple) return;
  const bool fits = value.items().size() == target.operands.size();
  for (std::size_t i = 0; i < target.operands.size(); ++i)
    assign(target.operands[i], fits ? derivedFrom(value.items()[i], value) : Data());
}

void JinjaInterpreter::update(const JinjaExpression& place, const Data& value) {
  if (place.kind == JinjaForm::Member) {
    const Data owner = evaluate(place.operands[0]);
    const Data key = evaluate(place.operands[1]);
    update(place.operands[0],
           owner.is(DataKind::Map) && isAscii(key) ? owner.with(key.str(), value) : Data());
  } else if (place.kind == JinjaForm::Name) {
    const std::optional<std::size_t> weight = weightOf(value);
    const Data changed = step(weight.value_or(kMaxJinjaValues)) && weight ? value : Data();
    const Data old = lookUp(place.name);
    // Python changes the one object, under all of its names.
    const auto isAlias = [&old](const Data& other) {
      return isCollection(old) && objectOf(old) == objectOf(other);
    };
    for (JinjaFrame& frame : frames_) {
      step(frame.values.size() / 16);
      for (auto& each : frame.values) each.second = isAlias(each.second) ? changed : each.second;
    }
    JinjaFrame* const frame = frameWith(place.name);
    (frame != nullptr ? *frame : frames_.front()).values[place.name] = changed;
  }
}

JinjaInterpreter::Frames JinjaInterpreter::snapshot() {
  for (const JinjaFrame& frame : frames_) step(1 + frame.values.size() + frame.macros.size());
  return frames_;
}

void JinjaInterpreter::mergeWith(const Frames& other) {
  // A namespace keeps the members that no arm has changed.
  const auto agreed = [](const Data& one, const Data& another) {
    if (one.isSameAs(another)) return one;
    if (one.kind() != another.kind()) return Data();
    if (objectOf(one) != nullptr && objectOf(one) == objectOf(another)) return one;
    if (one.is(DataKind::Text)) return Data::text(holeFor({}));
    if (!one.is(DataKind::Map) || one.members().size() != another.members().size()) return Data();
    Data::Members members = one.members();
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (members[i].first != another.members()[i].first) return Data();
      if (!members[i].second.isSameAs(another.members()[i].second)) members[i].second = {};
    }
    return Data::map(std::move(members));
  };
  for (std::size_t i = 0; i < std::min(frames_.size(), other.size()); ++i) {
    for (auto& [name, value] : frames_[i].values) {
      const auto found = other[i].values.find(name);
      step(weightOf(value).value_or(kMaxJinjaValues));
      value = found != other[i].values.end() ? agreed(value, found->second) : Data();
    }
    for (const auto& each : other[i].values) frames_[i].values.try_emplace(each.first);
    for (const auto& [name, macro] : other[i].macros) {
      if (frames_[i].macros.try_emplace(name, macro).first->second.definition != macro.definition)
        frames_[i].macros.erase(name);
    }
  }
}

}  // namespace condor_policy::repository::jinja
