#include "engine/solve/trial.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/solve/ordinary.h"
#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

using classad::Value;

bool areSame(const Value& a, const Value& b) {
  if (a.type() != classad::Type::Real || b.type() != classad::Type::Real) return a == b;
  return a.asReal() == b.asReal() || (std::isnan(a.asReal()) && std::isnan(b.asReal()));
}

double numberOf(const Value& value, const Quantity& quantity) {
  const std::optional<double> number = value.toNumber();
  if (!number || !quantity.singlePrecision) return number.value_or(quantity.otherwise);
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(*number, -kLargest, kLargest));
}

bool operandsSatisfy(const Condition& condition, const std::vector<Value>& values) {
  if (condition.form == ConditionForm::Is) return hasOutcome(values[0], condition.outcome);
  if (condition.form == ConditionForm::Same) return areSame(values[0], values[1]);
  const double higher = numberOf(values[0], condition.operands[0]);
  const double lower = numberOf(values[1], condition.operands[1]);
  return condition.form == ConditionForm::Above ? higher > lower : higher >= lower;
}

// Unlike ==, it tells 0.0 from -0.0.
bool areIdentical(const AttributeValue& a, const AttributeValue& b) {
  return a == b &&
         (!a || a->type() != classad::Type::Real || std::signbit(a->asReal()) == std::signbit(b->asReal()));
}

std::optional<AdId> adRead(const classad::AttributeRead& attribute, const Term& term) {
  return attribute.side == classad::Side::My ? term.my : term.target;
}

Status opposite(Status status) {
  if (status == Status::Holds) return Status::Fails;
  return status == Status::Fails ? Status::Holds : status;
}

}  // namespace

classad::Context contextFor(const Options& options, std::int64_t now) {
  return {.now = now, .version = options.version, .seed = options.seed, .userMaps = options.userMaps};
}

bool hasOutcome(const Value& value, Outcome outcome) {
  switch (outcome) {
    case Outcome::True: return value.isTrue();
    case Outcome::False: return value.isFalse();
    case Outcome::NotTrue: return !value.isTrue();
    case Outcome::Undefined: return value.isUndefined();
    case Outcome::Error: return value.isError();
    case Outcome::Number: return value.isNumber();
    case Outcome::BooleanTrue: break;
  }
  return value == Value::boolean(true);
}

Trial::Trial(World& world, const Assignment& assignment, std::vector<classad::Ad> bases)
    : world_(world),
      hasWholeAds_(!bases.empty()),
      bases_(std::move(bases)),
      now_(world.timeIn(assignment)),
      settings_(world.variables().size()),
      derived_(world.question().derivations.size(), {{Value::unknown()}}) {
  const Question& question = world.question();
  for (AdId ad = bases_.size(); ad < question.subjects.size(); ++ad) bases_.push_back(world.fixedPart(ad));
  std::vector<classad::AdBuilder> builders(bases_.begin(), bases_.end());
  for (const auto& [id, setting] : assignment) {
    settings_[id] = {true, setting, move_};
    const Variable& variable = world.variables()[id];
    if (!setting) continue;
    for (const AdId ad : variable.holders) builders[ad].set(variable.domain.name, *setting);
  }
  for (const Derivation& derivation : question.derivations) {
    builders[derivation.ad].set(derivation.name, Value::unknown());
  }
  for (const classad::AdBuilder& builder : builders) ads_.push_back(builder.build());
  for (std::size_t index = 0; index < derived_.size(); ++index) derive(index);
  derivationsSeen_ = derived_.size();
}

void Trial::moveTo(const Assignment& assignment) {
  ++move_;
  now_ = world_.timeIn(assignment);
  settings_.resize(world_.variables().size());
  auto given = assignment.begin();
  for (VariableId variable = 0; variable < settings_.size(); ++variable) {
    const bool isGiven = given != assignment.end() && given->first == variable;
    change(variable, isGiven ? &(given++)->second : nullptr);
  }
  for (std::size_t index = 0; index < derived_.size(); ++index) {
    if (!isCurrent(derived_[index].inputs)) derive(index);
  }
  derivationsSeen_ = derived_.size();
}

bool Trial::isCurrent(const Inputs& inputs) const {
  const auto hasChanged = [&](VariableId variable) {
    return variable < settings_.size() && settings_[variable].changedIn > inputs.readIn;
  };
  return inputs.areComplete && inputs.readIn >= allChangedIn_ &&
         std::ranges::none_of(inputs.variables, hasChanged);
}

// A null value leaves the variable with no setting.
void Trial::change(VariableId variable, const AttributeValue* value) {
  VariableState& setting = settings_[variable];
  if (value == nullptr ? !setting.isSet : setting.isSet && areIdentical(setting.value, *value)) return;
  const bool wasPresent = setting.value.has_value();
  setting = {value != nullptr, value != nullptr ? *value : std::nullopt, move_};
  if (!wasPresent && !setting.value) return;
  const std::string& name = world_.variables()[variable].domain.name;
  if (namesAnAdIfAbsent(name)) allChangedIn_ = move_;
  for (const AdId ad : world_.variables()[variable].holders) {
    ads_[ad] =
        setting.value ? ads_[ad].with(name, *setting.value) : ads_[ad].with(name, bases_[ad].find(name));
  }
}

void Trial::derive(std::size_t index) {
  const Derivation& derivation = world_.question().derivations[index];
  Kept<TermReading>& kept = derived_[index];
  derivationsSeen_ = index;
  inputs_ = {.readIn = move_};
  if (hasWholeAds_ || world_.mayRead(derivation.name)) {
    kept.made = read(derivation.source.term);
    Value& value = kept.made.value;
    if (derivation.form == DerivationForm::Number && !value.isUnknown()) {
      value = Value::real(numberOf(value, derivation.source));
    }
    if (world_.derivationFor(derivation.ad, derivation.name) == index) {
      classad::Ad& ad = ads_[derivation.ad];
      const bool lacks = derivation.form == DerivationForm::ValueIfDefined && value.isUndefined();
      ad = lacks ? ad.without(derivation.name) : ad.with(derivation.name, value);
    }
  }
  kept.inputs = std::move(inputs_);
}

Value Trial::evaluate(const Term& term) {
  classad::Context context = contextFor(world_.question().options, now_);
  reads_ = {std::move(reads_.attributes)};
  reads_.attributes.clear();
  context.reads = &reads_;
  return classad::evaluate(term.expr, ads_[term.my], term.target ? &ads_[*term.target] : nullptr, context);
}

// Whether it may have met the value that a later derivation had before this move.
bool Trial::readsTooLate(const Term& term) const {
  const auto isLater = [&](const classad::AttributeRead& attribute) {
    const std::optional<AdId> ad = adRead(attribute, term);
    return ad && world_.derivationFor(*ad, attribute.name) >= derivationsSeen_;
  };
  return derivationsSeen_ < derived_.size() &&
         (reads_.wholeAd || std::ranges::any_of(reads_.attributes, isLater));
}

Trial::TermReading Trial::read(const Term& term) {
  if (!term.expr) return {};
  const Question& question = world_.question();
  TermReading reading{evaluate(term)};
  if (readsTooLate(term)) {
    for (std::size_t index = derivationsSeen_; index < derived_.size(); ++index) {
      const Derivation& later = question.derivations[index];
      ads_[later.ad] = ads_[later.ad].with(later.name, Value::unknown());
      derived_[index].inputs.readIn = 0;
    }
    reading.value = evaluate(term);
  }
  reading.wholeAd = reads_.wholeAd;
  reading.variables.reserve(reads_.attributes.size());
  if (reads_.limitReached) world_.meetLimit(reads_.limit);
  if (reads_.wholeAd || reads_.limitReached) inputs_.areComplete = false;
  if (reads_.clock && !question.options.now) reading.variables.push_back(kClock);
  for (const classad::AttributeRead& attribute : reads_.attributes) {
    const std::optional<AdId> ad = adRead(attribute, term);
    if (!ad) continue;
    if (const auto derivation = world_.derivationFor(*ad, attribute.name)) {
      if (*derivation >= derivationsSeen_) continue;
      const Kept<TermReading>& source = derived_[*derivation];
      addAll(reading.variables, source.made.variables);
      reading.wholeAd = reading.wholeAd || source.made.wholeAd;
      inputs_.areComplete = inputs_.areComplete && source.inputs.areComplete;
    } else if (const auto variable = world_.variableFor(*ad, attribute.name)) {
      // The dates to try are counted back from the clock, so it is set first.
      if (world_.variables()[*variable].domain.date && !question.options.now)
        reading.variables.push_back(kClock);
      reading.variables.push_back(*variable);
    }
  }
  addAll(inputs_.variables, reading.variables);
  return reading;
}

// Of a term that is not true, the smallest part that would have to be true and is not. It reads fewer
// variables than the whole, so the search need not try the others.
std::optional<Trial::TermReading> Trial::readObstacle(const Term& term, int depth) {
  constexpr int kDeepest = 12;
  if (!term.expr || depth > kDeepest) return std::nullopt;
  const classad::Expr& expr = classad::stripParentheses(term.expr);
  std::vector<Term> needed;
  if (expr.op() == classad::Op::And) {
    for (const classad::Expr& part : classad::flatten(expr, classad::Op::And))
      needed.push_back({part, term.my, term.target});
  } else if (expr.op() == classad::Op::Is && expr.child(1).literal() == Value::boolean(true)) {
    needed.push_back({expr.child(0), term.my, term.target});
  } else if (expr.kind() == classad::Kind::Attribute) {
    const bool isTargets = expr.scope() == classad::Scope::Target;
    const bool isOwn = expr.scope() == classad::Scope::My || expr.scope() == classad::Scope::Bare;
    if (!isOwn && !(isTargets && term.target)) return std::nullopt;
    const AdId ad = isTargets ? term.target.value_or(term.my) : term.my;
    // What is free or derived is a literal, and is read by its name.
    const classad::Expr definition = ads_[ad].find(expr.key());
    if (!definition || definition.children().empty() || world_.derivationFor(ad, expr.name()) ||
        world_.variableFor(ad, expr.name()))
      return std::nullopt;
    return readObstacle({definition, ad, isTargets ? term.my : term.target}, depth + 1);
  }
  for (const Term& part : needed) {
    TermReading reading = read(part);
    if (reading.value.isTrue()) continue;
    if (reading.value.isUnknown() || reading.wholeAd) return std::nullopt;
    std::optional<TermReading> smaller = readObstacle(part, depth + 1);
    return smaller ? std::move(smaller) : std::move(reading);
  }
  return std::nullopt;
}

TrialResult Trial::checkOperands(const Condition& condition) {
  TrialResult finding;
  std::vector<Value> values;
  bool wholeAd = false;
  for (const Quantity& operand : condition.operands) {
    TermReading reading = read(operand.term);
    if (condition.form == ConditionForm::Is && condition.outcome == Outcome::True &&
        !reading.value.isTrue()) {
      if (std::optional<TermReading> obstacle = readObstacle(operand.term, 0)) reading = *std::move(obstacle);
    }
    addAll(finding.reads, reading.variables);
    wholeAd = wholeAd || reading.wholeAd;
    values.push_back(std::move(reading.value));
  }
  if (!std::ranges::all_of(finding.reads, [this](VariableId variable) { return isSet(variable); })) {
    finding.status = Status::Pending;
  } else if (wholeAd || std::ranges::any_of(values, &Value::isUnknown)) {
    finding.status = Status::Unsure;
  } else if (!operandsSatisfy(condition, values)) {
    finding.status = Status::Fails;
  }
  return finding;
}

// One part with the decisive status settles it; the other status takes all the parts.
TrialResult Trial::checkParts(const std::vector<Condition>& parts, Status decisive) {
  TrialResult whole{opposite(decisive)};
  for (const Condition& part : parts) {
    TrialResult finding = check(part);
    if (finding.status == decisive || finding.status == Status::Pending) return finding;
    if (finding.status == Status::Unsure) whole.status = Status::Unsure;
    addAll(whole.reads, finding.reads);
  }
  return whole;
}

TrialResult Trial::check(const Condition& condition) {
  if (condition.form == ConditionForm::All) return checkParts(condition.parts, Status::Fails);
  if (condition.form == ConditionForm::Any) return checkParts(condition.parts, Status::Holds);
  if (condition.form != ConditionForm::Not) return checkOperands(condition);
  TrialResult finding = check(condition.parts[0]);
  finding.status = opposite(finding.status);
  return finding;
}

const TrialResult& Trial::checkDemand(std::size_t index) {
  demands_.resize(std::max(demands_.size(), index + 1));
  Kept<TrialResult>& kept = demands_[index];
  if (!isCurrent(kept.inputs)) {
    const std::vector<Condition>& goals = world_.goals();
    inputs_ = {.readIn = move_};
    kept.made = check(index < goals.size() ? goals[index] : world_.laws()[index - goals.size()].condition);
    kept.inputs = std::move(inputs_);
  }
  return kept.made;
}

TrialResult Trial::checkAll() {
  TrialResult goals;
  std::size_t index = 0;
  for (; index < world_.goals().size(); ++index) {
    const TrialResult& goal = checkDemand(index);
    if (goal.status == Status::Fails || goal.status == Status::Pending) return goal;
    if (goal.status == Status::Unsure) goals.status = Status::Unsure;
    addAll(goals.reads, goal.reads);
  }
  for (; goals.status == Status::Holds && index < demandCount(); ++index) {
    if (const TrialResult& law = checkDemand(index); law.status != Status::Holds) return law;
  }
  return goals;
}

}  // namespace condor_policy::solve
