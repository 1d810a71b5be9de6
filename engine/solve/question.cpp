#include "engine/solve/question.h"

#include <utility>

namespace condor_policy::solve {

Subject anyJob(classad::Ad fixed) { return {"job", AdKind::Job, std::move(fixed), Lacking::Anything}; }

Subject anySlot(classad::Ad fixed) { return {"slot", AdKind::Slot, std::move(fixed), Lacking::Standard}; }

Subject thisJob(classad::Ad ad, std::vector<std::string> free) {
  return {"job", AdKind::Job, std::move(ad), Lacking::Absent, std::move(free)};
}

Subject thisSlot(classad::Ad ad, std::vector<std::string> free) {
  return {"slot", AdKind::Slot, std::move(ad), Lacking::Absent, std::move(free)};
}

Condition is(Outcome outcome, Term term) {
  return {.form = ConditionForm::Is, .outcome = outcome, .operands = {{std::move(term)}}};
}

Condition isTrue(Term term) { return is(Outcome::True, std::move(term)); }

Condition notTrue(Term term) { return is(Outcome::NotTrue, std::move(term)); }

Condition above(Quantity higher, Quantity lower) {
  return {.form = ConditionForm::Above, .operands = {std::move(higher), std::move(lower)}};
}

Condition atLeast(Quantity higher, Quantity lower) {
  return {.form = ConditionForm::AtLeast, .operands = {std::move(higher), std::move(lower)}};
}

Condition tied(const Quantity& a, const Quantity& b) { return allOf({atLeast(a, b), atLeast(b, a)}); }

Condition sameValue(Term a, Term b) {
  return {.form = ConditionForm::Same, .operands = {{std::move(a)}, {std::move(b)}}};
}

Condition negated(Condition condition) {
  return {.form = ConditionForm::Not, .parts = {std::move(condition)}};
}

Condition allOf(std::vector<Condition> conditions) {
  return {.form = ConditionForm::All, .parts = std::move(conditions)};
}

Condition anyOf(std::vector<Condition> conditions) {
  return {.form = ConditionForm::Any, .parts = std::move(conditions)};
}

AdId Question::add(Subject subject, std::string name) {
  if (!name.empty()) subject.name = std::move(name);
  subjects.push_back(std::move(subject));
  return subjects.size() - 1;
}

void Question::require(Condition condition) { conditions.push_back(std::move(condition)); }

void Question::derive(AdId ad, std::string name, Term term) {
  derivations.push_back({ad, std::move(name), {std::move(term)}, DerivationForm::Value});
}

void Question::deriveNumber(AdId ad, std::string name, Quantity quantity) {
  derivations.push_back({ad, std::move(name), std::move(quantity), DerivationForm::Number});
}

void Question::deriveIfDefined(AdId ad, std::string name, Term term) {
  derivations.push_back({ad, std::move(name), {std::move(term)}, DerivationForm::ValueIfDefined});
}

}  // namespace condor_policy::solve
