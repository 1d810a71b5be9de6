#include "engine/solve/world.h"

#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/solve/ordinary.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

// How far conjunctions are taken apart. The rest stay whole, which only makes the search slower.
constexpr int kMostSplitDepth = 12;
constexpr std::size_t kMostGoals = 256;

Condition notFalse(const std::string& text, AdId ad) {
  return negated(is(Outcome::False, {classad::parseBuiltIn(text), ad}));
}

Law lawFor(const Relation& relation, AdId ad) {
  if (relation.form == RelationForm::AtMost) {
    return {notFalse(cat("MY.", relation.first, " <= MY.", relation.second), ad),
            cat(relation.first, " is at most ", relation.second)};
  }
  const std::string text = cat("!isString(MY.", relation.first, ") || !isString(MY.", relation.second,
                               ") || splitUserName(MY.", relation.second, ")[0] =?= MY.", relation.first);
  return {notFalse(text, ad), cat(relation.second, " is ", relation.first, "@domain")};
}

void addExpressions(const Condition& condition, std::vector<classad::Expr>& expressions) {
  for (const Quantity& operand : condition.operands) expressions.push_back(operand.term.expr);
  for (const Condition& part : condition.parts) addExpressions(part, expressions);
}

}  // namespace

World::World(const Question& question)
    : question_(question), byName_(question.subjects.size()), derivationsByName_(question.subjects.size()) {
  for (std::size_t index = 0; index < question.derivations.size(); ++index)
    derivationsByName_[question.derivations[index].ad][question.derivations[index].name] = index;
  variables_.push_back({0, clockDomain()});
  for (AdId ad = 0; ad < question.subjects.size(); ++ad) {
    const Subject& subject = question.subjects[ad];
    classad::AdBuilder builder(subject.fixed);
    for (const std::string& name : subject.free) builder.remove(name);
    for (const Limit& limit : subject.limits) builder.remove(limit.name);
    for (const std::string& name : subject.absent) builder.remove(name);
    for (const Derivation& derivation : question.derivations) {
      if (derivation.ad == ad) builder.remove(derivation.name);
    }
    fixedParts_.push_back(builder.build());
  }
  for (const Condition& condition : question.conditions) addGoal(condition, 0);
  if (!question.derivations.empty()) findNamesRead();
}

void World::findNamesRead() {
  // The laws read it.
  std::vector<classad::Expr> waiting{classad::Expr::attribute("CurrentTime")};
  for (const Condition& goal : goals_) addExpressions(goal, waiting);
  while (!waiting.empty()) {
    const classad::Expr expr = std::move(waiting.back());
    waiting.pop_back();
    if (!expr) continue;
    for (const std::string& name : classad::referencedNames(expr)) {
      if (!namesRead_.insert(name).second) continue;
      for (const classad::Ad& ad : fixedParts_) waiting.push_back(ad.find(name));
      for (const Derivation& derivation : question_.derivations) {
        if (equalsIgnoreCase(derivation.name, name)) waiting.push_back(derivation.source.term.expr);
      }
    }
  }
}

// Apart, each conjunct fails on its own attributes, and the search need not try the others' again.
void World::addGoal(const Condition& condition, int depth) {
  if (condition.form == ConditionForm::All) {
    for (const Condition& part : condition.parts) addGoal(part, depth);
    return;
  }
  const bool wantsTrue = condition.form == ConditionForm::Is && condition.outcome == Outcome::True;
  if (wantsTrue && condition.operands[0].term.expr && depth < kMostSplitDepth && goals_.size() < kMostGoals) {
    const Term& term = condition.operands[0].term;
    const classad::Expr& expr = classad::stripParentheses(term.expr);
    std::vector<classad::Expr> parts;
    if (expr.op() == classad::Op::And) {
      parts = classad::flatten(expr, classad::Op::And);
    } else if (expr.kind() == classad::Kind::Attribute && fixedParts_[term.my].has(expr.key()) &&
               (expr.scope() == classad::Scope::Bare || expr.scope() == classad::Scope::My)) {
      parts = {fixedParts_[term.my].find(expr.key())};
    }
    for (const classad::Expr& part : parts) addGoal(isTrue({part, term.my, term.target}), depth + 1);
    if (!parts.empty()) return;
  }
  goals_.push_back(condition);
}

std::optional<VariableId> World::variableFor(AdId ad, std::string_view name) {
  if (const auto known = byName_[ad].find(name); known != byName_[ad].end()) return known->second;
  if (const AdId owner = ownerOf(ad, name); owner != ad) {
    const std::optional<VariableId> shared = variableFor(owner, name);
    byName_[ad].emplace(name, shared);
    return shared;
  }
  std::optional<VariableId> variable;
  if (auto domain = domainOf(question_.subjects[ad], name, question_.options);
      domain && !derivationFor(ad, name)) {
    variable = variables_.size();
    variables_.push_back({ad, std::move(*domain)});
    for (AdId other = ad; other < byName_.size(); ++other) {
      if (ownerOf(other, name) == ad) variables_.back().holders.push_back(other);
    }
  }
  byName_[ad].emplace(name, variable);
  if (variable) addLaws(*variable);
  return variable;
}

bool World::isFree(AdId ad, std::string_view name) const {
  return !derivationFor(ad, name) && domainOf(question_.subjects[ad], name, question_.options);
}

AdId World::ownerOf(AdId ad, std::string_view name) const {
  const Subject& subject = question_.subjects[ad];
  if (!subject.sameAs || isNamedFree(subject, name) || !isFree(ad, name) || !isFree(*subject.sameAs, name)) {
    return ad;
  }
  return subject.atAnotherTime && mayChange(subject.kind, name) ? ad : ownerOf(*subject.sameAs, name);
}

bool World::mayChange(AdKind kind, std::string_view name) const {
  auto& answers = mayChange_[kind];
  if (const bool* known = valueAt(answers, name)) return *known;
  const Options& options = question_.options;
  const bool changes =
      kind == AdKind::Slot
          ? facts::slotLifeOf(name, options.version, options.resources) != facts::SlotLife::Steady
          : facts::jobLifeOf(name, options.version, options.resources) != facts::JobLife::Submitted;
  return answers.emplace(name, changes).first->second;
}

void World::addLaws(VariableId variable) {
  const AdId ad = variables_[variable].ad;
  const Subject& subject = question_.subjects[ad];
  const std::string& name = variables_[variable].domain.name;
  if (variables_[variable].domain.shape == TextShape::PastDate) {
    laws_.push_back({notFalse(cat("MY.", name, " <= CurrentTime"), ad), cat(name, " is not in the future")});
  }
  for (const Relation& relation : allRelations()) {
    const bool isFirst = equalsIgnoreCase(relation.first, name);
    if (relation.kind != subject.kind || (!isFirst && !equalsIgnoreCase(relation.second, name))) continue;
    const std::string_view otherName = isFirst ? relation.second : relation.first;
    const std::optional<VariableId> other = variableFor(ad, otherName);
    if (other) variables_[variable].related.push_back(*other);
    // To name an attribute as free is to cut it loose from the fixed ones.
    const bool tiedToFixed = fixedParts_[ad].has(otherName) && !isNamedFree(subject, name);
    if (other ? isFirst : tiedToFixed) laws_.push_back(lawFor(relation, ad));
  }
}

std::optional<std::size_t> World::derivationFor(AdId ad, std::string_view name) const {
  const auto found = derivationsByName_[ad].find(name);
  return found == derivationsByName_[ad].end() ? std::nullopt : std::optional(found->second);
}

std::int64_t World::timeIn(const Assignment& assignment) const {
  if (question_.options.now) return *question_.options.now;
  const auto clock = assignment.find(kClock);
  if (clock == assignment.end()) return kOrdinaryTime;
  return clock->second.value_or(classad::Value()).toInteger().value_or(kOrdinaryTime);
}

std::vector<std::string> World::assumptions(const std::vector<VariableId>& variables, bool withLaws) const {
  std::vector<std::string> sentences;
  for (const VariableId variable : variables) {
    const Domain& domain = variables_[variable].domain;
    if (variable != kClock && domain.standard && !domain.limited &&
        domain.type != facts::AttributeType::Unknown)
      addOnce(sentences, domain.describe());
  }
  for (std::size_t index = 0; withLaws && index < laws_.size(); ++index)
    addOnce(sentences, laws_[index].words);
  return sentences;
}

AttributeValue World::ordinary(VariableId variable, const Assignment& assignment) const {
  return variables_[variable].domain.ordinary(timeIn(assignment));
}

}  // namespace condor_policy::solve
