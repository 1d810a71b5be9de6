#include "engine/schedd/lasting_values.h"

#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/schedd/transform.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;

constexpr std::string_view kSolvedFunctions =
    "ifThenElse is* member min max int real floor ceiling round quantize";
constexpr std::string_view kOtherPureFunctions =
    "stringList* regexp regexps replace* toLower toUpper strcmp stricmp strcat size substr split* join "
    "string pow";

bool isRequest(std::string_view name) {
  return startsWithIgnoreCase(name, "Request") && !startsWithIgnoreCase(name, "Requested");
}

bool isOnlyOfSlots(std::string_view name, CondorVersion version) {
  const std::optional<facts::Attribute> known = facts::findAttribute(name, version);
  return known && known->isOn(facts::Carrier::Slot) && !known->isOn(facts::Carrier::Job) &&
         !facts::isOnlyInMessages(name);
}

}  // namespace

bool isPlainOverJob(const Expr& expr, bool withClock) {
  return !expr.hasUnknown() && !hasNode(expr, [withClock](const Expr& node) {
    switch (node.kind()) {
      case classad::Kind::Call:
        return !facts::isListedIn(kSolvedFunctions, node.name()) &&
               !facts::isListedIn(kOtherPureFunctions, node.name()) && !(withClock && node.isCall("time"));
      // These are names of scopes.
      case classad::Kind::Attribute:
        return facts::isListedIn("other my target self parent root", node.name()) ||
               (!withClock && node.isAttribute("CurrentTime"));
      case classad::Kind::Select:
      case classad::Kind::Record: return true;
      default: return false;
    }
  });
}

bool isHardToSolve(const Expr& expr) {
  return hasNode(expr, [](const Expr& node) {
    if (node.isCall("member"))
      return node.children().size() != 2 || node.child(1).kind() != classad::Kind::List;
    return node.kind() == classad::Kind::Call && facts::isListedIn(kOtherPureFunctions, node.name());
  });
}

std::string_view typeTestOf(std::string_view name, CondorVersion version) {
  if (isRequest(name)) return "isInteger";
  const facts::Attribute known = facts::findAttribute(name, version).value_or(facts::Attribute());
  switch (known.sides.empty() ? facts::AttributeType::Unknown : known.type) {
    case facts::AttributeType::Boolean: return "isBoolean";
    case facts::AttributeType::Integer: return "isInteger";
    case facts::AttributeType::Real: return "isReal";
    case facts::AttributeType::String: return "isString";
    default: return "";
  }
}

bool isInRange(std::string_view name, const classad::Value& value, CondorVersion version) {
  constexpr double kLargest = 0x1p31;
  const std::string_view test = typeTestOf(name, version);
  if (test.empty()) return true;
  if (!classad::evaluate(Expr::call(test, {Expr::literal(value)})).isTrue()) return false;
  const facts::Attribute known = facts::findAttribute(name, version).value_or(facts::Attribute());
  const std::string text = value.toString().value_or(cat(value.toInteger().value_or(0)));
  if (!known.values.empty()) return hasItem(known.values, text);
  const double number = value.toNumber().value_or(0);
  return number >= known.minimum.value_or(isRequest(name) ? 0 : -kLargest) &&
         number <= known.maximum.value_or(kLargest);
}

bool isAlwaysThere(std::string_view name) {
  return facts::isListedIn("RequestCpus RequestMemory RequestDisk JobPrio Cmd JobUniverse QDate", name);
}

bool LastingValues::staysWritten(std::string_view name) const {
  return facts::jobLifeOf(name, schedd.version()) == facts::JobLife::Submitted &&
         !isOnlyOfSlots(name, schedd.version()) && !schedd.knob(cat("SCHEDD_ROUND_ATTR_", name)).isSet();
}

bool LastingValues::readsSlot(const Expr& expr) const {
  return hasNode(expr, [this](const Expr& node) {
    if (node.kind() != classad::Kind::Attribute || node.scope() == classad::Scope::My) return false;
    return node.scope() == classad::Scope::Target || inSlots.contains(node.name()) ||
           isOnlyOfSlots(node.name(), schedd.version());
  });
}

bool LastingValues::mayVary(const Expr& expr) const {
  return readsSlot(expr) || hasNode(expr, [this](const Expr& node) {
           if (node.kind() == classad::Kind::Call) return facts::isListedIn("time random eval", node.name());
           return node.kind() == classad::Kind::Attribute &&
                  (node.isAttribute("CurrentTime") || !lasts(node.name()));
         });
}

bool LastingValues::mayVary(std::string_view text) const {
  const std::vector<std::string_view> words = splitAny(text, " \t\n(){}[]<>=!?:,;+-*/%&|^~\"'$.");
  return std::ranges::any_of(words, [this](std::string_view word) {
    return facts::isListedIn("time random eval TARGET other", word) ||
           (isAttributeName(word) && mayVary(Expr::attribute(word)));
  });
}

}  // namespace condor_policy::schedd
