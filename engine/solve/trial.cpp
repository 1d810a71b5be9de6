#include "engine/solve/trial.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "engine/classad/walk.h"

namespace condor_policy::solve {
namespace {

using classad::Value;

void append(std::vector<VariableId>& to, const std::vector<VariableId>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

bool areSame(const Value& a, const Value& b) {
  if (a.type() != classad::Type::Real || b.type() != classad::Type::Real) return a == b;
  return a.asReal() == b.asReal() || (std::isnan(a.asReal()) && std::isnan(b.asReal()));
}

bool operandsSatisfy(const Condition& condition, const std::vector<Value>& values) {
  if (condition.form == Condition::Form::Is) return hasOutcome(values[0], condition.outcome);
  if (condition.form == Condition::Form::Same) return areSame(values[0], values[1]);
  const double higher = numberOf(values[0], condition.operands[0]);
  const double lower = numberOf(values[1], condition.operands[1]);
  return condition.form == Condition::Form::Above ? higher > lower : higher >= lower;
}

Status opposite(Status status) {
  if (status == Status::Holds) return Status::Fails;
  return status == Status::Fails ? Status::Holds : status;
}

}  // namespace

classad::Context contextFor(const Options& options, std::int64_t now) {
  return {.now = now, .version = options.version, .userMaps = options.userMaps};
}

bool hasOutcome(const Value& value, Outcome outcome) {
  switch (outcome) {
    case Outcome::True: return value.isTrue();
    case Outcome::False: return value.isFalse();
    case Outcome::NotTrue: return !value.isTrue();
    case Outcome::Undefined: return value.isUndefined();
    case Outcome::Error: return value.isError();
    case Outcome::Number: return value.isNumber();
    case Outcome::BooleanTrue: return value == Value::boolean(true);
    case Outcome::BooleanFalse: break;
  }
  return value == Value::boolean(false);
}

double numberOf(const Value& value, const Quantity& quantity) {
  const std::optional<double> number = value.toNumber();
  if (!number || !quantity.singlePrecision) return number.value_or(quantity.otherwise);
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(*number, -kLargest, kLargest));
}

Trial::Trial(World& world, const Assignment& assignment, std::vector<classad::Ad> bases)
    : world_(world), assignment_(assignment), ads_(std::move(bases)) {
  const bool wholeAds = !ads_.empty();
  const Question& question = world.question();
  std::vector<classad::AdBuilder> builders;
  for (AdId ad = 0; ad < question.subjects.size(); ++ad) {
    builders.emplace_back(ads_.empty() ? world.fixedPart(ad) : ads_[ad]);
  }
  for (const auto& [id, setting] : assignment) {
    const Variable& variable = world.variables()[id];
    if (!setting) continue;
    for (const AdId ad : variable.holders) builders[ad].set(variable.domain.name, *setting);
  }
  for (const Derivation& derivation : question.derivations) {
    builders[derivation.ad].set(derivation.name, Value::unknown());
  }
  ads_.clear();
  for (const classad::AdBuilder& builder : builders) ads_.push_back(builder.build());

  for (const Derivation& derivation : question.derivations) {
    if (!wholeAds && !world.mayRead(derivation.name)) {
      derived_.push_back({Value::unknown()});
      continue;
    }
    Reading reading = read(derivation.source.term);
    if (derivation.form == Derivation::Form::Number && !reading.value.isUnknown()) {
      reading.value = Value::real(numberOf(reading.value, derivation.source));
    }
    if (world.derivationFor(derivation.ad, derivation.name) == derived_.size()) {
      classad::Ad& ad = ads_[derivation.ad];
      const bool lacks = derivation.form == Derivation::Form::ValueIfDefined && reading.value.isUndefined();
      ad = lacks ? ad.without(derivation.name) : ad.with(derivation.name, reading.value);
    }
    derived_.push_back(std::move(reading));
  }
}

Trial::Reading Trial::read(const Term& term) {
  if (!term.expr) return {};
  const Options& options = world_.question().options;
  classad::Reads reads;
  classad::Context context = contextFor(options, world_.timeIn(assignment_));
  context.reads = &reads;
  Reading reading{
      classad::evaluate(term.expr, ads_[term.my], term.target ? &ads_[*term.target] : nullptr, context)};
  reading.wholeAd = reads.wholeAd;
  if (reads.limitReached) world_.meetLimit(reads.limit);
  if (reads.clock && !options.now) reading.variables.push_back(kClock);
  for (const classad::AttributeRead& attribute : reads.attributes) {
    const std::optional<AdId> ad = attribute.side == classad::Side::My ? term.my : term.target;
    if (!ad) continue;
    if (const auto derivation = world_.derivationFor(*ad, attribute.name)) {
      if (*derivation >= derived_.size()) continue;
      append(reading.variables, derived_[*derivation].variables);
      reading.wholeAd = reading.wholeAd || derived_[*derivation].wholeAd;
    } else if (const auto variable = world_.variableFor(*ad, attribute.name)) {
      // The dates to try are counted back from the clock, so it is set first.
      if (world_.variables()[*variable].domain.date && !options.now) reading.variables.push_back(kClock);
      reading.variables.push_back(*variable);
    }
  }
  return reading;
}

// Of a term that is not true, the smallest part that would have to be true and is not. It reads fewer
// variables than the whole, so the search need not try the others.
std::optional<Trial::Reading> Trial::readObstacle(const Term& term, int depth) {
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
    Reading reading = read(part);
    if (reading.value.isTrue()) continue;
    if (reading.value.isUnknown() || reading.wholeAd) return std::nullopt;
    std::optional<Reading> smaller = readObstacle(part, depth + 1);
    return smaller ? std::move(smaller) : std::move(reading);
  }
  return std::nullopt;
}

TrialResult Trial::checkOperands(const Condition& condition) {
  TrialResult finding;
  std::vector<Value> values;
  bool wholeAd = false;
  for (const Quantity& operand : condition.operands) {
    Reading reading = read(operand.term);
    if (condition.form == Condition::Form::Is && condition.outcome == Outcome::True &&
        !reading.value.isTrue()) {
      if (std::optional<Reading> obstacle = readObstacle(operand.term, 0)) reading = *std::move(obstacle);
    }
    append(finding.reads, reading.variables);
    wholeAd = wholeAd || reading.wholeAd;
    values.push_back(std::move(reading.value));
  }
  const auto isUnset = [this](VariableId variable) { return !assignment_.contains(variable); };
  if (std::any_of(finding.reads.begin(), finding.reads.end(), isUnset)) {
    finding.status = Status::Pending;
  } else if (wholeAd || std::any_of(values.begin(), values.end(), std::mem_fn(&Value::isUnknown))) {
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
    append(whole.reads, finding.reads);
  }
  return whole;
}

TrialResult Trial::check(const Condition& condition) {
  if (condition.form == Condition::Form::All) return checkParts(condition.parts, Status::Fails);
  if (condition.form == Condition::Form::Any) return checkParts(condition.parts, Status::Holds);
  if (condition.form != Condition::Form::Not) return checkOperands(condition);
  TrialResult finding = check(condition.parts[0]);
  finding.status = opposite(finding.status);
  return finding;
}

TrialResult Trial::checkAll() {
  TrialResult goals = checkParts(world_.goals(), Status::Fails);
  // Checking a law may add others.
  for (std::size_t index = 0; goals.status == Status::Holds && index < world_.laws().size(); ++index) {
    TrialResult law = check(world_.laws()[index].condition);
    if (law.status != Status::Holds) return law;
  }
  return goals;
}

}  // namespace condor_policy::solve
