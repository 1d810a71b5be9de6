#include "engine/startd/ad_values.h"

#include <cmath>

#include "engine/source/collections.h"
#include "engine/startd/clock.h"

namespace condor_policy::startd {

classad::Value valueIn(const classad::Ad& ad, classad::Name name) {
  classad::Ad::Definition definition;
  if (!ad.lookUp(name, definition) || definition.expr == nullptr) return definition.plain;
  return classad::evaluateAttribute(name, ad);
}

std::optional<std::string> stringIn(const classad::Ad& ad, classad::Name name) {
  return valueIn(ad, name).toString();
}

std::optional<std::int64_t> integerIn(const classad::Ad& ad, classad::Name name) {
  return valueIn(ad, name).toInteger();
}

std::optional<double> numberIn(const classad::Ad& ad, classad::Name name) {
  return valueIn(ad, name).toNumber();
}

std::vector<std::string_view> textsOf(const std::vector<classad::Value>& values) {
  return mapEach(values, [](const classad::Value& value) {
    return value.type() == classad::Type::String ? value.asString() : "";
  });
}

std::vector<classad::Expr> itemsIn(const classad::Ad& ad, classad::Name name) {
  const classad::Expr list = ad.find(name);
  if (!list || list.kind() != classad::Kind::List) return {};
  return {list.children().begin(), list.children().end()};
}

void copyAttribute(const classad::Ad& from, classad::Name name, classad::AdBuilder& to) {
  classad::Ad::Definition definition;
  if (!from.lookUp(name, definition)) return;
  if (definition.expr != nullptr) {
    to.set(name, *definition.expr);
  } else {
    to.set(name, definition.plain);
  }
}

classad::Value amountValue(double amount) {
  const bool whole = amount == std::floor(amount) && std::abs(amount) < 1e18;
  return whole ? classad::Value::integer(static_cast<std::int64_t>(amount)) : classad::Value::real(amount);
}

classad::Expr isNumberTest(const classad::Expr& expr) {
  using classad::Expr;
  const Expr zero = Expr::literal(classad::Value::integer(0));
  return Expr::call("isBoolean", {Expr::binary(classad::Op::Less, Expr::parentheses(expr), zero)});
}

std::int64_t timeOf(const classad::Context& context, const classad::Ad& slot) {
  return context.now ? *context.now : integerIn(slot, "MyCurrentTime").value_or(kDefaultNow);
}

classad::Context timed(classad::Context context, const classad::Ad& slot) {
  context.now = timeOf(context, slot);
  return context;
}

void setClock(classad::AdBuilder& ad, const classad::Ad& slot, std::int64_t now) {
  constexpr std::int64_t kDay = 1440;
  constexpr std::int64_t kWeek = 7 * kDay;
  // The epoch was a Thursday, and ClockDay counts from Sunday.
  std::int64_t minute = now / 60 + 4 * kDay;
  const auto then = integerIn(slot, "MyCurrentTime");
  const auto day = integerIn(slot, "ClockDay");
  const auto minuteOfDay = integerIn(slot, "ClockMin");
  if (then && day && minuteOfDay) minute = *day % 7 * kDay + *minuteOfDay % kDay + now / 60 - *then / 60;
  minute = (minute % kWeek + kWeek) % kWeek;
  ad.setInteger("MyCurrentTime", now).setInteger("LastHeardFrom", now);
  ad.setInteger("ClockDay", minute / kDay).setInteger("ClockMin", minute % kDay);
}

}  // namespace condor_policy::startd
