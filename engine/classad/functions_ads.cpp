#include <algorithm>
#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/parser.h"
#include "engine/classad/pattern.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"

// The functions that steer the evaluation, or look at ads and at the daemon.
namespace condor_policy::classad {
namespace {

bool isReference(const Expr& expr) { return expr.kind() == Kind::Attribute || expr.kind() == Kind::Select; }

Value callIfThenElse(Call& call) {
  const Value condition = call.argument(0);
  return condition.isNumber() ? call.argument(condition.isTrue() ? 1 : 2) : undefinedOrError(condition);
}

Value callDebug(Call& call) { return call.argument(0); }

Value callEval(Call& call) {
  const std::optional<std::string> text = call.text(call.argument(0));
  // A byte of text may become a node.
  if (!text || !call.evaluator().charge(2 * text->size())) return Value::error();
  const Result<Expr, ParseError> expr = parse(*text, {.version = call.version(), .syntax = Syntax::New});
  if (!expr) return call.fail("the string does not parse: " + expr.error().message);
  const OwnerChange elsewhere(call.evaluator().recorder());
  const Environment* here = call.place().current;
  return call.evaluator().evaluateNested(call.evaluator().keep(*expr), {here, here});
}

// Only a bare name of the caller's own ad is found.
Value callUnparse(Call& call) {
  const Expr& reference = call.expr().child(0);
  if (!isReference(reference)) return call.fail("unparse() takes the name of an attribute");
  const Referent found = call.evaluator().lookUpHere(*call.place().current, unparse(reference, Style::New));
  if (!found.exists) return Value::borrowedString("");
  const Expr* definition = found.definition.expr;
  if (definition == nullptr) return Value::string(unparse(found.definition.plain, Style::Indented));
  if (definition->hasUnknown()) return Value::unknown();
  std::string text = unparse(*definition, Style::Indented);
  call.evaluator().charge(text.size());
  return Value::string(std::move(text));
}

// The names that an expression reads, through any attributes, and that its own ad lacks.
class UnresolvedNames {
 public:
  explicit UnresolvedNames(Call& call) : call_(call) {}

  // False where HTCondor gives up, as on a cycle.
  bool collect(const Referent& referent, int depth = 0) {
    if (referent.definition.expr == nullptr) return true;
    bool isSound = depth < kMaxReferenceDepth;
    walk(*referent.definition.expr, [&](const Expr& node) {
      isSound = isSound && call_.evaluator().charge(1);
      if (node.kind() == Kind::Unknown) call_.seen(Value::unknown());
      if (isSound && isReference(node)) isSound = collectReference(node, *referent.where, depth);
      return isSound && !isReference(node);
    });
    return isSound;
  }

  const NameSet& names() const { return names_; }

 private:
  bool collectReference(const Expr& node, const Environment& here, int depth) {
    Evaluator& evaluator = call_.evaluator();
    const Environment* scope = &here;
    if (node.kind() == Kind::Select || !node.qualifier().empty()) {
      const Expr base = node.kind() == Kind::Select ? node.child(0) : Expr::attribute(node.qualifier());
      const OwnerChange elsewhere(evaluator.recorder());
      const Value ad =
          call_.seen(evaluator.recover(evaluator.evaluate(evaluator.keep(base), {&here, &here})));
      if (ad.isUndefined()) names_.insert(unparse(node, Style::New));
      if (ad.type() != Type::Record) return ad.isUndefined();
      scope = ad.environment();
    }
    const Referent found = node.scope() == Scope::Root ? evaluator.resolve(node, {&here, &here})
                                                       : evaluator.lookUp(*scope, node.key());
    if (!found.exists) names_.emplace(node.name());
    return collect(found, depth + 1);
  }

  Call& call_;
  NameSet names_;
};

// (attribute) lists them, and (attribute, pattern) says whether one matches.
Value callUnresolved(Call& call) {
  constexpr std::string_view kTargetPrefix = "target.";
  const Expr& reference = call.expr().child(0);
  if (!isReference(reference)) return call.fail("unresolved() takes the name of an attribute");
  Referent referent = call.evaluator().resolve(reference, call.place());
  if (!referent.exists || call.evaluator().stopped()) return call.evaluator().recover(Value::undefined());
  const Value pattern = call.count() == 2 ? call.argument(1) : Value::borrowedString("");
  if (!isString(pattern)) return call.evaluator().abort("the pattern must be a string");

  UnresolvedNames finder(call);
  std::vector<std::string_view> names;
  if (finder.collect(referent)) {
    for (const std::string_view name : finder.names()) {
      names.push_back(name.substr(startsWithIgnoreCase(name, kTargetPrefix) ? kTargetPrefix.size() : 0));
    }
  }
  if (call.count() == 1) return Value::string(join(names, ","));
  // (*NOTEMPTY), since an empty match does not count.
  const auto compiled = call.expr().patterns().compiled(cat("(*NOTEMPTY)", pattern.asString()), "i");
  if (compiled->problem()) return call.fail("the regular expression is malformed: " + *compiled->problem());
  return Value::boolean(std::ranges::any_of(names, [&](std::string_view name) {
    return call.match(*compiled, name).outcome == PatternOutcome::Found;
  }));
}

// The first argument as evaluated in one ad of the list. If that is the name of an attribute, its definition
// is evaluated there instead.
Value evaluateInAd(Call& call, const Referent& named, const Value& ad) {
  Evaluator& evaluator = call.evaluator();
  if (ad.type() != Type::Record) return evaluator.recover(undefinedOrError(ad));
  if (named.exists && named.definition.expr == nullptr) return named.definition.plain;
  const Expr& expr = named.exists ? *named.definition.expr : call.expr().child(0);
  const Place place = {evaluator.withFallback(*ad.environment()),
                       named.exists ? named.where : call.place().written};
  const OwnerChange elsewhere(named.exists ? evaluator.recorder() : nullptr);
  return call.seen(evaluator.recover(evaluator.evaluateNested(expr, place)));
}

template <bool Counts>
Value callInEachAd(Call& call) {
  Evaluator& evaluator = call.evaluator();
  const Expr& first = call.expr().child(0);
  Referent named = isReference(first) ? evaluator.resolve(first, call.place()) : Referent();
  named.definition.plain = evaluator.recover(named.definition.plain);
  // HTCondor stays where its search for the attribute ended, and reads the list from there: the ad that has
  // it, or else the outermost scope, which in a match is neither ad.
  const Environment* here = named.exists && named.where != nullptr ? named.where : call.place().current;
  while (isReference(first) && !named.exists && here->parent != nullptr) here = here->parent;
  const Value list =
      call.seen(evaluator.recover(evaluator.evaluate(call.expr().child(1), {here, call.place().written})));
  if (list.isUndefined()) return Counts ? Value::integer(0) : list;
  if (list.type() != Type::List) return Value::error();
  std::vector<Value> results;
  for (const Expr& item : itemsOf(list)) {
    Value ad;
    {
      const OwnerChange elsewhere(evaluator.recorder());
      ad = call.seen(evaluator.evaluate(item, {here, list.environment()}));
    }
    results.push_back(evaluateInAd(call, named, ad));
  }
  if (!Counts) return call.list(results);
  return Value::integer(std::ranges::count_if(results, &Value::isTrue));
}

// Of a map's comma-separated items, the preferred one if it is there, else the first.
Value chooseMappedItem(Call& call, std::string_view list, const Value& preferred) {
  const std::vector<std::string_view> items = splitTrimmed(list, ",");
  if (items.empty()) return call.because(Value::undefined(), "the list is empty");
  for (const std::string_view item : items) {
    if (isString(preferred) && equalsIgnoreCase(item, preferred.asString()))
      return Value::string(std::string(item));
  }
  return Value::string(std::string(items.front()));
}

// (map, user, preferred, default)
Value callUserMap(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (given[0].isError() || given[1].isError()) return Value::error();
  const UserMapper* const mapper = call.evaluator().context().userMapper;
  if (mapper != nullptr && isString(given[0]) && isString(given[1])) {
    const Value items = mapper->map(given[0].asString(), given[1].asString());
    if (items.isUnknown()) return call.because(items, "it depends on a user map that was not read");
    Value found =
        isString(items) && given.size() > 2 ? chooseMappedItem(call, items.asString(), given[2]) : items;
    if (isString(found)) return found;
    return given.size() == 4 ? given[3] : call.because(Value::undefined(), "the user map has no such entry");
  }
  if (isString(given[0]) && isString(given[1])) {
    // "map.method" is the map's lines for one method.
    for (const std::string& map : call.evaluator().context().userMaps) {
      if (equalsIgnoreCase(map, textBefore(given[0].asString(), ".")))
        return call.because(Value::unknown(), "it depends on the daemon's user map");
    }
  }
  return given.size() == 4 ? given[3] : call.because(Value::undefined(), "no user map has this name");
}

// (user, default), as with CLASSAD_ENABLE_USER_HOME left off.
Value callUserHome(Call& call) {
  Value otherwise = call.count() == 2 ? call.evaluator().recover(call.argument(1)) : Value();
  const Value user = call.evaluator().recover(call.argument(0));
  if (isString(otherwise) && !otherwise.asString().empty()) return otherwise;
  return isString(user) ? call.because(Value::undefined(), "home folders are not looked up")
                        : undefinedOrError(user);
}

// The startd and the negotiator add functions that look at their own state.
Value callOfDaemon(Call& call) {
  return call.because(Value::unknown(), "only the running daemon can work it out");
}

}  // namespace

std::vector<Function> adFunctions() {
  return {
      {"ifThenElse", 3, 3, {}, callIfThenElse},
      {"debug", 1, 1, {}, callDebug},
      {"eval", 1, 1, {}, callEval},
      {"unparse", 1, 1, Type::String, callUnparse},
      {"unresolved", 1, 2, {}, callUnresolved, {{8, 9, 12}, CondorVersion{8, 8, 13}}, 1},
      {"evalInEachContext", 2, 2, Type::List, callInEachAd<false>, {{9, 7, 0}}},
      {"countMatches", 2, 2, Type::Integer, callInEachAd<true>, {{9, 8, 0}}},
      {"userMap", 2, 4, {}, callUserMap, {{8, 5, 6}}},
      {"userHome", 1, 2, Type::String, callUserHome, {{8, 3, 6}}},
      {"SlotEval", 2, 2, {}, callOfDaemon, {{8, 9, 7}}},
      {"ResourcesInUseByUser", 1, 1, Type::Real, callOfDaemon},
      {"ResourcesInUseByUsersGroup", 1, 1, Type::Real, callOfDaemon},
  };
}

}  // namespace condor_policy::classad
