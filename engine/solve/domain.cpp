#include "engine/solve/domain.h"

#include <algorithm>
#include <cmath>

#include "engine/classad/unparse.h"
#include "engine/facts/policy.h"
#include "engine/solve/ordinary.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Value;
using facts::AttributeType;

constexpr double kMostEnumerated = 16;

// Where HTCondor states no limit, one that no pool comes near and that keeps ordinary arithmetic within 64
// bits: an exbibyte, 272 years, the year 2242, a million million.
double largestAmount(facts::Unit unit) {
  switch (unit) {
    case facts::Unit::Bytes: return 0x1p60;
    case facts::Unit::KiB: return 0x1p50;
    case facts::Unit::MiB: return 0x1p40;
    case facts::Unit::Seconds:
    case facts::Unit::Minutes:
    case facts::Unit::Timestamp: return 0x1p33;
    case facts::Unit::None: break;
  }
  return 0x1p40;
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(names, [name](const std::string& each) { return equalsIgnoreCase(each, name); });
}

facts::Carrier sideOf(AdKind kind) {
  return kind == AdKind::Slot ? facts::Carrier::Slot : facts::Carrier::Job;
}

Domain standardDomain(const facts::Attribute& attribute, std::string_view name, AdKind kind) {
  Domain domain{.name = std::string(attribute.isPattern() ? name : attribute.name),
                .standard = true,
                .type = attribute.type,
                .date = attribute.unit == facts::Unit::Timestamp,
                .least = attribute.minimum.value_or(-largestAmount(attribute.unit)),
                .most = attribute.maximum.value_or(largestAmount(attribute.unit))};
  for (const std::string_view text : attribute.values) {
    if (domain.type == AttributeType::String) {
      domain.values.push_back(Value::string(std::string(text)));
    } else if (const auto number = parseInteger(text); number && domain.type == AttributeType::Integer) {
      domain.values.push_back(Value::integer(*number));
    }
  }
  if (domain.date) domain.least = 0;
  if (const std::optional<double> least = leastOf(name)) domain.least = *least;
  if (const Ordinary* ordinary = findOrdinary(kind, name)) {
    domain.optional = ordinary->presence == Commonness::Sometimes;
    domain.shape = ordinary->shape;
    domain.date = domain.date || ordinary->shape == TextShape::PastDate;
    if (!domain.date) domain.typical = ordinary->value(kOrdinaryTime);
  }
  return domain;
}

const Limit* findLimit(const Subject& subject, std::string_view name) {
  return firstThat(subject.limits, [name](const Limit& limit) { return equalsIgnoreCase(limit.name, name); });
}

Domain limitedDomain(const Limit& limit, const std::optional<facts::Attribute>& known, AdKind kind) {
  const bool real = known && known->type == AttributeType::Real;
  const Ordinary* ordinary = findOrdinary(kind, limit.name);
  const double usual = ordinary != nullptr ? ordinary->value(kOrdinaryTime).toNumber().value_or(0) : 0;
  const double typical = std::max(limit.least, std::min(usual, limit.most));
  return {.name = limit.name,
          .standard = known.has_value(),
          .limited = true,
          .optional = false,
          .type = real ? AttributeType::Real : AttributeType::Integer,
          .duration = known && known->unit == facts::Unit::Seconds,
          .least = limit.least,
          .most = limit.most,
          .typical = real ? Value::real(typical) : Value::integer(std::llround(typical))};
}

std::string rangeInWords(const Domain& domain) { return cat(" from ", domain.least, " to ", domain.most); }

std::string valuesInWords(const Domain& domain) {
  const auto text = [](const Value& value) { return classad::unparse(value); };
  if (!domain.values.empty()) return cat("one of ", join(mapEach(domain.values, text), ", "));
  switch (domain.type) {
    case AttributeType::Boolean: return "a boolean";
    case AttributeType::Integer: return "an integer" + rangeInWords(domain);
    case AttributeType::Real: return "a real" + rangeInWords(domain);
    case AttributeType::String:
      if (domain.shape == TextShape::Address) return "a name with a domain";
      return domain.shape == TextShape::BareName ? "a name with no domain" : "a string";
    case AttributeType::List: return "a list";
    case AttributeType::Ad: return "an ad";
    case AttributeType::Unknown: break;
  }
  return "a fixed value of any type";
}

}  // namespace

bool hasShape(std::string_view text, TextShape shape) {
  if (shape != TextShape::Address && shape != TextShape::BareName) return true;
  return hasText(text, "@") == (shape == TextShape::Address);
}

bool Domain::contains(const AttributeValue& setting) const {
  if (!setting || setting->isUndefined()) return optional;
  const Value& value = *setting;
  if (!values.empty()) return hasItem(values, value);
  const auto inRange = [&] { return value.toNumber() >= least && value.toNumber() <= most; };
  switch (type) {
    case AttributeType::Boolean: return value.type() == classad::Type::Boolean;
    case AttributeType::Integer: return value.type() == classad::Type::Integer && inRange();
    case AttributeType::Real: return value.type() == classad::Type::Real && inRange();
    case AttributeType::String:
      return value.type() == classad::Type::String && hasShape(value.asString(), shape);
    case AttributeType::List: return value.type() == classad::Type::List;
    case AttributeType::Ad: return value.type() == classad::Type::Record;
    case AttributeType::Unknown: break;
  }
  return !value.isUnknown() && (value.type() != classad::Type::Real || std::isfinite(value.asReal()));
}

std::optional<std::vector<AttributeValue>> Domain::enumerate() const {
  std::vector<AttributeValue> all(values.begin(), values.end());
  if (values.empty() && type == AttributeType::Boolean) {
    all = {Value::boolean(false), Value::boolean(true)};
  } else if (values.empty() && type == AttributeType::Integer && most - least < kMostEnumerated) {
    for (std::int64_t each = std::llround(least); each <= std::llround(most); ++each) {
      all.emplace_back(Value::integer(each));
    }
  }
  if (all.empty()) return std::nullopt;
  if (optional) all.insert(all.end(), {std::nullopt, Value::undefined()});
  return all;
}

AttributeValue Domain::ordinary(std::int64_t now) const {
  if (optional) return std::nullopt;
  return date ? Value::integer(now) : typical;
}

std::string Domain::describe() const {
  return cat(name, " is ", optional ? "absent or " : "", valuesInWords(*this));
}

Domain clockDomain() {
  return {.name = "time()",
          .standard = true,
          .optional = false,
          .type = AttributeType::Integer,
          .least = 1e9,
          .most = largestAmount(facts::Unit::Timestamp),
          .typical = Value::integer(kOrdinaryTime)};
}

bool isNamedFree(const Subject& subject, std::string_view name) {
  return lists(subject.free, name) || findLimit(subject, name) != nullptr;
}

bool isLeftOpen(const Subject& subject, std::string_view name) {
  if (lists(subject.absent, name)) return false;
  return isNamedFree(subject, name) || (subject.lacking != Lacking::Absent && !subject.fixed.has(name));
}

std::optional<Domain> domainOf(const Subject& subject, std::string_view name, const Options& options) {
  if (!isLeftOpen(subject, name) || isReservedName(name)) return std::nullopt;
  const bool named = isNamedFree(subject, name);
  std::optional<facts::Attribute> known = facts::findAttribute(name, options.version, options.resources);
  if (known && facts::isOnlyInMessages(name)) known.reset();
  if (const Limit* limit = findLimit(subject, name)) return limitedDomain(*limit, known, subject.kind);
  // A name of HTCondor's whose place is not known may be in any ad. Users give their jobs such names, as Tag.
  if (known && known->sides.empty() && subject.kind == AdKind::Job && subject.lacking == Lacking::Anything)
    known.reset();
  if (known && (named || known->sides.empty() || known->isOn(sideOf(subject.kind)))) {
    return standardDomain(*known, name, subject.kind);
  }
  const bool ofOtherKind = known && (known->isOn(facts::Carrier::Slot) || known->isOn(facts::Carrier::Job));
  if (named || (subject.lacking == Lacking::Anything && !ofOtherKind)) return Domain{std::string(name)};
  return std::nullopt;
}

}  // namespace condor_policy::solve
