#include "engine/solve/opaque.h"

#include <algorithm>
#include <utility>

#include "engine/classad/functions.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/policy.h"
#include "engine/solve/hints.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Expr;
using classad::Value;

constexpr std::size_t kMostTabulated = 4'000;
constexpr std::size_t kMostInlinedInputs = 8;

bool callsOneOf(const Expr& node, std::string_view names) {
  return node.kind() == classad::Kind::Call && facts::isListedIn(names, node.name());
}

std::optional<std::string_view> literalText(const Expr& node, std::size_t child) {
  if (child >= node.children().size() || node.child(child).kind() != classad::Kind::Literal)
    return std::nullopt;
  const Value& value = node.child(child).literal();
  return value.type() == classad::Type::String ? std::optional(value.asString()) : std::nullopt;
}

// The options of a regexp() whose pattern has nothing that ignoring case could make match less.
std::optional<std::string_view> optionsOfPlainRegexp(const Expr& node) {
  const auto pattern = node.isCall("regexp") ? literalText(node, 0) : std::nullopt;
  if (!pattern) return std::nullopt;
  for (const std::string_view mark : splitAny("[^ [: (? (* *+ ++ ?+ }+ \\p \\P")) {
    if (hasText(*pattern, mark)) return std::nullopt;
  }
  return node.children().size() == 2 ? "" : literalText(node, 2);
}

bool isCaseBlind(const Expr& node) {
  if (const auto options = optionsOfPlainRegexp(node)) return containsIgnoreCase(*options, "i");
  if (node.op() == classad::Op::Subscript) return true;
  if (node.isCall("split") && node.children().size() == 2) {
    const auto separators = literalText(node, 1);
    return separators && std::ranges::none_of(*separators, isLetter);
  }
  if (node.isCall("stringListIMember")) return node.children().size() == 2;
  return callsOneOf(node, "substr strcat toLower toUpper size split splitUserName splitSlotName stricmp");
}

std::string inputName(std::size_t index) { return cat('_', index); }

std::vector<Tag> tagsOf(const Expr& node) {
  if (node.kind() != classad::Kind::Call) {
    return node.op() == classad::Op::Subscript ? std::vector<Tag>{}
                                               : std::vector{kUndefined, kError, kInteger};
  }
  if (!node.function()->result) return {};
  return {kUndefined, kError, tagOf(*node.function()->result)};
}

bool isClosed(const Value& value) {
  const bool compound = value.type() == classad::Type::List || value.type() == classad::Type::Record;
  return !value.isUnknown() && (!compound || classad::references(value.asCompound()).empty());
}

}  // namespace

bool isPure(const Expr& call) {
  return callsOneOf(
      call,
      "int real string bool floor ceiling ceil round pow quantize size sum avg min max member "
      "identicalMember anyCompare allCompare strcat join substr strcmp stricmp toLower toUpper "
      "versioncmp versionGT versionGE versionLT versionLE versionEQ version_in_range split "
      "splitUserName splitSlotName regexp regexpMember regexps replace replaceAll interval userMap "
      "stringListSize stringListSum stringListAvg stringListMin stringListMax stringListMember "
      "stringListIMember stringListsIntersect stringListSubsetMatch stringListISubsetMatch "
      "stringList_regexpMember isAbstime isReltime");
}

std::optional<Value> OpaqueCalls::evaluate(const Expr& node, const std::vector<Value>& children) const {
  std::vector<Expr> literals = mapEach(children, [](const Value& child) { return Expr::literal(child); });
  Value value = classad::evaluate(node.withChildren(std::move(literals)), {}, nullptr, context_);
  return isClosed(value) ? std::optional(std::move(value)) : std::nullopt;
}

// A child that is itself opaque becomes part of the shape, so split(User, "@")[0] is one function of User.
Recipe OpaqueCalls::recipeFor(const Expr& node, const std::vector<Symbolic>& children) const {
  Recipe recipe;
  std::vector<Expr> parts;
  for (const Symbolic& child : children) {
    const std::size_t first = recipe.inputs.size();
    if (child.constant) {
      parts.push_back(Expr::literal(*child.constant));
    } else if (child.recipe && first + child.recipe->inputs.size() <= kMostInlinedInputs) {
      parts.push_back(classad::rewrite(child.recipe->shape, [first](const Expr& part) {
        const auto index =
            part.kind() == classad::Kind::Attribute ? parseInteger(part.name().substr(1)) : std::nullopt;
        return index ? Expr::attribute(inputName(first + *index)) : Expr();
      }));
      addAll(recipe.inputs, child.recipe->inputs);
      recipe.caseBlind = recipe.caseBlind && child.recipe->caseBlind;
    } else {
      parts.push_back(Expr::attribute(inputName(first)));
      recipe.inputs.push_back(child);
    }
  }
  recipe.shape = node.withChildren(std::move(parts));
  recipe.caseBlind = recipe.caseBlind && isCaseBlind(recipe.shape);
  return recipe;
}

Symbolic OpaqueCalls::apply(const Expr& node, const std::vector<Symbolic>& children) {
  if (areConstants(children)) {
    const std::vector<Value> values =
        mapEach(children, [](const Symbolic& child) { return *child.constant; });
    if (const auto value = evaluate(node, values)) return symbols_.constant(*value);
  }
  auto recipe = std::make_shared<const Recipe>(recipeFor(node, children));
  std::vector<Formula> arguments;
  std::vector<Formula> wordArguments;
  for (const Symbolic& input : recipe->inputs) {
    symbols_.identify(input, true, arguments);
    if (recipe->caseBlind) symbols_.identify(input, false, wordArguments);
  }
  const std::string name = classad::unparse(recipe->shape, classad::Style::New);
  std::string key = name;
  for (const Formula argument : arguments) key += cat(' ', argument.id());
  const auto [known, isNew] = known_.try_emplace(key, calls_.size());
  if (!isNew) return calls_[known->second].result;

  Symbolic result =
      symbols_.anyValue(name, arguments, tagsOf(node), recipe->caseBlind ? &wordArguments : nullptr);
  result.recipe = recipe;
  symbols_.watch(result, TextShape::Any);
  calls_.push_back({node, result});
  addFacts(recipe->shape, children, result);
  if (recipe->inputs.size() == 1) {
    for (const Value& value : {Value(), Value::error(), Value::boolean(false), Value::boolean(true)}) {
      symbols_.graph().assume(resultFor(calls_.back(), {value}));
    }
  }
  return result;
}

// What is known of the commonest functions for all inputs.
void OpaqueCalls::addFacts(const Expr& node, const std::vector<Symbolic>& children, const Symbolic& result) {
  Graph& graph = symbols_.graph();
  Formula allStrings = graph.truth(true);
  for (const Symbolic& child : children) allStrings = allStrings && child.is[kString];
  if (callsOneOf(node, "toLower toUpper")) {
    graph.assume(implies(allStrings, result.is[kString] && equal(result.word, children[0].word)));
    if (node.isCall("toLower")) graph.assume(implies(allStrings, equal(result.capitals, 0)));
  } else if (callsOneOf(node, "strcmp stricmp")) {
    const Formula same = node.isCall("strcmp") ? areSameStrings(children[0], children[1])
                                               : equal(children[0].word, children[1].word);
    graph.assume(implies(allStrings, result.is[kInteger] && equal(equal(result.integer, 0), same)));
  } else if (node.isCall("size")) {
    graph.assume(implies(allStrings, result.is[kInteger]));
    graph.assume(implies(result.is[kInteger], result.integer >= 0));
  } else if (node.isCall("strcat")) {
    graph.assume(implies(allStrings, result.is[kString]));
  } else if (callsOneOf(node, "stringListMember stringListIMember")) {
    graph.assume(implies(allStrings, result.is[kBoolean]));
  } else if (const auto pattern = literalText(node, 0); pattern && node.isCall("regexp")) {
    for (std::string& text : stringsLike(*pattern)) symbols_.constant(Value::string(std::move(text)));
    const auto options = node.children().size() == 2 ? "" : literalText(node, 2);
    std::vector<Value> probe{node.child(0).literal(), Value::string("")};
    if (node.children().size() > 2) probe.push_back(Value::string(std::string(options.value_or(""))));
    if (options && evaluate(node, probe).value_or(Value()).type() == classad::Type::Boolean) {
      graph.assume(implies(allStrings, result.is[kBoolean]));
    }
  }
}

Formula OpaqueCalls::resultFor(const OpaqueCall& call, const std::vector<Value>& inputs) {
  const Recipe& recipe = *call.result.recipe;
  Formula exactly = symbols_.graph().truth(true);
  Formula inAnyCase = exactly;
  classad::AdBuilder ad;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Symbolic& input = recipe.inputs[index];
    const Symbolic value = symbols_.constant(inputs[index]);
    // A fact about 0.0 need not be true of -0.0.
    const bool signUnknown = value.is[kReal].isTrue() && value.real.isFalse();
    const Formula same = signUnknown ? symbols_.graph().truth(false) : areSame(input, value);
    exactly = exactly && same;
    inAnyCase =
        inAnyCase && (value.is[kString].isTrue() ? input.is[kString] && equal(input.word, value.word) : same);
    ad.set(inputName(index), inputs[index]);
  }
  if (inAnyCase.isFalse()) return !inAnyCase;
  const Value value = classad::evaluate(recipe.shape, ad.build(), nullptr, context_);
  if (!isClosed(value)) return symbols_.graph().truth(true);
  const Symbolic right = symbols_.constant(value);
  const Formula fact = implies(exactly, areSame(call.result, right));
  if (!recipe.caseBlind) return inputs.size() == 1 ? fact && matchesNoCase(call, inputs[0]) : fact;
  Formula alike = call.result.is[tagOf(value.type())];
  if (right.is[kString].isTrue()) alike = alike && equal(call.result.word, right.word);
  if (value.isNumber()) alike = areSame(call.result, right);
  return fact && implies(inAnyCase, alike);
}

// A text that a pattern does not match when case is ignored is not matched in any case.
Formula OpaqueCalls::matchesNoCase(const OpaqueCall& call, const Value& input) {
  const Expr& shape = call.result.recipe->shape;
  const auto options = optionsOfPlainRegexp(shape);
  if (options && input.type() == classad::Type::String && shape.child(1).kind() == classad::Kind::Attribute) {
    const Expr blind = Expr::call(
        "regexp", {shape.child(0), Expr::literal(input), Expr::literal(Value::string(cat(*options, 'i')))});
    if (classad::evaluate(blind, {}, nullptr, context_).isFalse()) {
      const Symbolic& text = call.result.recipe->inputs[0];
      return implies(text.is[kString] && equal(text.word, symbols_.constant(input).word),
                     call.result.isFalse());
    }
  }
  return symbols_.graph().truth(true);
}

void OpaqueCalls::tabulate() {
  // Results are constants too, so this could go on for ever.
  const std::size_t count = symbols_.strings().size();
  for (OpaqueCall& call : calls_) {
    const std::vector<Symbolic>& inputs = call.result.recipe->inputs;
    if (inputs.size() != 1 || inputs[0].is[kString].isFalse()) continue;
    for (; call.stringsDone < count && tabulated_ < kMostTabulated; ++call.stringsDone, ++tabulated_) {
      symbols_.graph().assume(resultFor(call, {Value::string(symbols_.strings()[call.stringsDone])}));
    }
  }
}

bool OpaqueCalls::refine(const Model& model, Symbols::Invented& invented) {
  bool refined = false;
  for (const OpaqueCall& call : calls_) {
    std::vector<Value> inputs;
    for (const Symbolic& input : call.result.recipe->inputs) {
      inputs.push_back(symbols_.valueIn(model, input, TextShape::Any, invented));
    }
    const std::size_t strings = symbols_.strings().size();
    const Formula fact = resultFor(call, inputs);
    if (fact.isTrue() || (strings == symbols_.strings().size() && model(fact) != 0)) continue;
    symbols_.graph().assume(fact);
    // The law that ties User to Owner is ours, and has no place in a text.
    if (call.origin.range().end > 0 && !call.result.recipe->caseBlind) culprit_ = call.origin;
    if (!culprit_) culprit_ = call.origin;
    refined = true;
  }
  return refined;
}

}  // namespace condor_policy::solve
