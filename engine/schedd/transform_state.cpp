#include "engine/schedd/transform_state.h"

#include <algorithm>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/config/expander.h"
#include "engine/schedd/submit_commands.h"

namespace condor_policy::schedd {

using classad::Expr;
using config::TracedText;

config::TracedText macroTextOf(const Expr& value, Span span) {
  if (value.hasUnknown()) return config::holeAt({.span = span}, kJobHole);
  const std::optional<std::string> text = value.literal().toString();
  return {text ? *text : classad::unparse(value, classad::Style::Old), {.span = span}};
}

TransformState::TransformState(const std::optional<classad::Ad>& job, const classad::Context& context)
    : ad_(job.value_or(classad::Ad())), isAnyJob_(!job), context_(context) {}

void TransformState::noteRead(std::string_view name) const {
  std::vector<classad::AttributeRead>& reads = context_.reads->attributes;
  const auto isSame = [name](const classad::AttributeRead& read) {
    return equalsIgnoreCase(read.name, name);
  };
  if (std::ranges::none_of(reads, isSame))
    reads.push_back({classad::Side::My, std::string(name), ad_.has(name)});
}

Expr TransformState::attribute(std::string_view name) const {
  noteRead(name);
  return isAnyJob_ && !settled_.contains(name) ? Expr::unknown() : ad_.find(name);
}

void TransformState::setAttribute(const std::string& name, Expr expr) {
  ad_ = expr ? ad_.with(name, std::move(expr)) : ad_.without(name);
  settled_.insert(name);
}

void TransformState::setMacro(const std::string& name, TracedText text) {
  macros_[name] = std::make_shared<const TracedText>(std::move(text));
}

void TransformState::forgetAttributes() {
  ad_ = {};
  settled_.clear();
  isAnyJob_ = true;
}

void TransformState::forgetMacros() {
  macros_.clear();
  mayHaveOtherMacros_ = true;
}

std::optional<config::LocalMacros::Macro> TransformState::find(std::string_view name) const {
  if (const auto own = macros_.find(name); own != macros_.end()) return Macro{*own->second};
  if (startsWithIgnoreCase(name, kCustomAttributePrefix)) {
    const Expr value = attribute(name.substr(kCustomAttributePrefix.size()));
    return value ? Macro{macroTextOf(value)} : Macro{.defined = false};
  }
  if (mayHaveOtherMacros_) return Macro{config::holeAt({}, config::Hole::Conditional)};
  if (equalsIgnoreCase(name, "IsLinux")) return Macro{{"1", {}}};
  if (matchesAnyWildcard(name, {"IsWindows", "Iterating", "IsClusterAd", "LateMaterialization"}))
    return Macro{{"0", {}}};
  return std::nullopt;
}

std::optional<classad::Value> TransformState::evaluate(const Expr& expr) const {
  classad::Reads reads;
  classad::Context context = context_;
  context.reads = &reads;
  const classad::Value value = classad::evaluate(expr, ad_, nullptr, context);
  bool isOpen = isAnyJob_ && reads.wholeAd;
  for (const classad::AttributeRead& read : reads.attributes) {
    if (read.side != classad::Side::My) continue;
    noteRead(read.name);
    isOpen |= isAnyJob_ && !settled_.contains(read.name);
  }
  // Some functions, such as unparse(), look at an attribute without evaluating it.
  for (const Expr& reference : classad::references(expr))
    isOpen |=
        isAnyJob_ && reference.scope() != classad::Scope::Target && !settled_.contains(reference.name());
  classad::Reads& all = *context_.reads;
  all.clock |= reads.clock;
  all.random |= reads.random;
  all.wholeAd |= reads.wholeAd;
  if (reads.limitReached) all.limit = reads.limit;
  if (isOpen) return classad::Value::unknown();
  return reads.failed ? std::nullopt : std::optional(value);
}

void TransformState::merge(const TransformState& other) {
  if (other.isAnyJob_ && !isAnyJob_) forgetAttributes();
  NameSet names = settled_;
  names.insert(other.settled_.begin(), other.settled_.end());
  for (const std::string& name : names) {
    const Expr one = attribute(name);
    const Expr two = other.attribute(name);
    const bool agree =
        one && two ? one.identity() == two.identity() || classad::sameExpression(one, two) : !one && !two;
    if (!agree) setAttribute(name, Expr::unknown());
  }
  settled_ = std::move(names);

  mayHaveOtherMacros_ |= other.mayHaveOtherMacros_;
  const auto unknown = std::make_shared<const TracedText>(config::holeAt({}, config::Hole::Conditional));
  for (const auto& [name, text] : other.macros_) macros_.try_emplace(name, unknown);
  for (auto& [name, text] : macros_) {
    const auto theirs = other.macros_.find(name);
    if (theirs == other.macros_.end() || (theirs->second != text && theirs->second->str() != text->str()))
      text = unknown;
  }
}

}  // namespace condor_policy::schedd
