#include "engine/startd/requirements_clauses.h"

#include <algorithm>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"

namespace condor_policy::startd {
namespace {

using classad::Expr;
using classad::Op;

constexpr std::string_view kEverySlotsClauses = "SLOT_REQUIREMENTS_CLAUSES";
// Despite its name, a static slot reads it too.
constexpr std::string_view kParentClauses = "PSLOT_REQUIREMENTS_CLAUSES";
constexpr std::string_view kDynamicClauses = "DSLOT_REQUIREMENTS_CLAUSES";

// A name with no value is logged and passed over, and the two that are always there are not repeated.
std::vector<SlotAttribute> clausesIn(const pool::Daemon& startd, int type, std::string_view listName) {
  const pool::Knob& list = knobForType(startd, type, listName);
  std::vector<SlotAttribute> clauses;
  for (const std::string& name : list.list()) {
    const pool::Knob& knob = knobForType(startd, type, name);
    if (knob.isSet() && !matchesAnyWildcard(name, {"Start", "WithinResourceLimits"}))
      clauses.push_back({name, knob.expr(), &knob, true, &list});
  }
  return clauses;
}

std::vector<Expr> referencesTo(const pool::Daemon& startd, int type, std::string_view listName) {
  std::vector<Expr> terms;
  for (const SlotAttribute& clause : clausesIn(startd, type, listName))
    terms.push_back(Expr::attribute(clause.name));
  if (!knobForType(startd, type, listName).isKnown()) terms.push_back(Expr::unknown());
  return terms;
}

// The knob is a list, with or without its braces. Anything else is logged and passed over.
std::vector<SlotAttribute> healthAttributes(const pool::Daemon& startd) {
  const pool::Knob& knob = startd.knob("STARTD_HEALTH_EXPRS");
  if (!knob.isSet()) return {};
  if (!knob.isKnown()) return {{"Healthy", Expr::unknown(), &knob}};
  const auto parsed = classad::parse(cat('{', knob.text(), '}'), {.version = startd.version()});
  if (!parsed || parsed->kind() != classad::Kind::List) return {};
  std::vector<Expr> checks(parsed->children().begin(), parsed->children().end());
  const Expr factor = classad::parseBuiltIn(cat("sum(HealthExprs) / ", checks.size(), ".0"));
  // With a 1 among them, checks that are all UNDEFINED leave the machine healthy.
  checks.push_back(Expr::literal(classad::Value::integer(1)));
  return {{"Healthy", Expr::call("min", {Expr::list(checks)}), &knob},
          {"HealthExprs", *parsed, &knob},
          {"HealthFactor", factor, &knob}};
}

bool publishesHealthy(const pool::Daemon& startd) {
  const auto listsIt = [&startd](std::string_view list) { return startd.knob(list).lists("Healthy"); };
  const auto lists = {kEverySlotsClauses, kParentClauses, kDynamicClauses, std::string_view("STARTD_ATTRS")};
  return !healthAttributes(startd).empty() ||
         (startd.knob("Healthy").isSet() && std::ranges::any_of(lists, listsIt));
}

}  // namespace

std::vector<SlotAttribute> clauseAttributes(const pool::Daemon& startd, int type) {
  if (startd.version() < kRequirementsClauses) return {};
  std::vector<SlotAttribute> attributes;
  for (const std::string_view list : {kEverySlotsClauses, kParentClauses, kDynamicClauses})
    addAll(attributes, clausesIn(startd, type, list));
  addAll(attributes, healthAttributes(startd));
  return attributes;
}

Expr withRequirementsClauses(const Expr& usual, const pool::Daemon& startd, int type) {
  if (startd.version() < kRequirementsClauses) return usual;
  std::vector<Expr> terms = referencesTo(startd, type, kEverySlotsClauses);
  if (publishesHealthy(startd)) {
    std::erase_if(terms, [](const Expr& term) { return term.isAttribute("Healthy"); });
    terms.insert(terms.begin(), Expr::attribute("Healthy"));
  }
  terms.push_back(usual);

  const std::vector<Expr> ofParent = referencesTo(startd, type, kParentClauses);
  const std::vector<Expr> ofChild = referencesTo(startd, type, kDynamicClauses);
  const auto all = [](const std::vector<Expr>& some) {
    return some.empty() ? Expr::literal(classad::Value::boolean(true)) : classad::chain(Op::And, some);
  };
  if (!isPartitionableType(startd, type)) {
    addAll(terms, ofParent);
  } else if (!ofParent.empty() || !ofChild.empty()) {
    terms.push_back(
        Expr::conditional(classad::parseBuiltIn("MY.DynamicSlot =?= true"), all(ofChild), all(ofParent)));
  }
  return classad::chain(Op::And, terms);
}

}  // namespace condor_policy::startd
