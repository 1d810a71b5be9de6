#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"
#include "engine/classad/pattern.h"

namespace condor_policy::classad {
namespace {

constexpr Releases kReplaceFunctions = {{8, 9, 1}};

std::string_view optionsAt(const std::vector<Value>& given, std::size_t at) {
  return at < given.size() ? given[at].asString() : "";
}

// The result of a call whose arguments are not all strings.
Value notAllStrings(const std::vector<Value>& given) {
  return !anyIs(Type::Error, given) && anyIs(Type::Undefined, given) ? Value::undefined() : Value::error();
}

std::shared_ptr<const Pattern> patternOf(const Call& call, const Value& text, std::string_view options) {
  return call.expr().patterns().compiled(text.asString(), options);
}

// One slot after another asks the same of one job, and the slots of one machine have one name.
struct RecentMatch {
  static constexpr std::size_t kLongest = 256;

  std::string pattern;
  std::string options;
  std::string subject;
  std::size_t work = 0;
  std::optional<bool> isFound;

  // The one place where this match may be kept.
  static RecentMatch& placeOf(std::string_view pattern, std::string_view subject) {
    thread_local std::array<RecentMatch, 61> recent;
    const std::hash<std::string_view> hash;
    return recent[(hash(pattern) * 3 + hash(subject)) % recent.size()];
  }
};

Value callRegexp(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!allAre(Type::String, given)) return notAllStrings(given);
  const std::string_view pattern = given[0].asString();
  const std::string_view subject = given[1].asString();
  const std::string_view options = optionsAt(given, 2);
  RecentMatch& recent = RecentMatch::placeOf(pattern, subject);
  if (recent.isFound && recent.pattern == pattern && recent.subject == subject && recent.options == options)
    return call.chargeForMatch(recent.work) ? Value::boolean(*recent.isFound) : Value::error();

  const PatternMatch match = call.match(*patternOf(call, given[0], options), subject);
  if (match.outcome == PatternOutcome::Failed) return Value::error();
  const bool isFound = match.outcome == PatternOutcome::Found;
  if (pattern.size() + subject.size() + options.size() <= RecentMatch::kLongest)
    recent = {std::string(pattern), std::string(options), std::string(subject), match.work, isFound};
  return Value::boolean(isFound);
}

// A pattern that does not compile matches no item.
Value callRegexpMember(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!isString(given[0]) || given[1].type() != Type::List || (given.size() == 3 && !isString(given[2]))) {
    return notAllStrings(given);
  }
  const std::shared_ptr<const Pattern> pattern = patternOf(call, given[0], optionsAt(given, 2));
  Value result = Value::boolean(false);
  for (const Expr& item : itemsOf(given[1])) {
    const Value subject = call.item(given[1], item);
    if (subject.isUndefined() && kRegexpMemberSkipsUndefined.include(call.version())) {
      result = subject;
    } else if (!isString(subject)) {
      return call.evaluator().recover(Value::error());
    } else if (!pattern->problem() &&
               call.match(*pattern, subject.asString()).outcome == PatternOutcome::Found) {
      return Value::boolean(true);
    }
  }
  return result;
}

// (pattern, list, separators, options), and here the options may be capitals.
Value callStringListRegexpMember(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!allAre(Type::String, given)) return Value::error();
  const std::shared_ptr<const Pattern> pattern = patternOf(call, given[0], toLower(optionsAt(given, 3)));
  if (pattern->problem()) return call.fail("the regular expression is malformed: " + *pattern->problem());
  const std::vector<std::string_view> items =
      splitTrimmed(given[1].asString(), given.size() > 2 ? given[2].asString() : ", ");
  if (items.empty()) return call.because(Value::undefined(), "the list is empty");
  for (const std::string_view item : items) {
    if (call.match(*pattern, item).outcome == PatternOutcome::Found) return Value::boolean(true);
  }
  return Value::boolean(false);
}

// Fills in \0 to \9. False if there is no such group.
bool appendSubstitute(Call& call, std::string_view substitute, std::string_view subject,
                      const std::vector<Range>& groups, std::string& result) {
  for (std::size_t at = 0; at < substitute.size(); ++at) {
    if (substitute[at] != '\\' || at + 1 == substitute.size() || !isDigit(substitute[at + 1])) {
      result += substitute[at];
      continue;
    }
    const std::size_t group = substitute[++at] - '0';
    if (group >= groups.size()) {
      call.fail(cat("the match has no group ", group));
      return false;
    }
    const std::string_view matched = groups[group].of(subject);
    if (!call.evaluator().charge(1 + stepsForText(matched.size()))) return false;
    result += matched;
  }
  return call.evaluator().charge(stepsForText(substitute.size()));
}

// (pattern, subject, substitute, options). The option f keeps the text around a match, and g goes on after
// it.
template <bool AlwaysKeeps, bool AlwaysGoesOn>
Value callSubstitute(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!allAre(Type::String, given)) return notAllStrings(given);
  const std::string_view options = optionsAt(given, 3);
  const bool keeps = AlwaysKeeps || hasText(options, "f");
  const bool goesOn = AlwaysGoesOn || hasText(options, "g");
  const std::shared_ptr<const Pattern> pattern = patternOf(call, given[0], options);
  const std::string_view subject = given[1].asString();

  std::string result;
  std::size_t at = 0;
  bool afterEmptyMatch = false;
  do {
    const PatternMatch match = call.match(*pattern, subject, at, afterEmptyMatch);
    if (match.outcome == PatternOutcome::Failed) return Value::error();
    if (match.outcome == PatternOutcome::NotFound) {
      if (!afterEmptyMatch) break;
      if (at == subject.size())
        return call.fail("the pattern matches the empty text at the end, and HTCondor fails");
      result += subject[at++];
      afterEmptyMatch = false;
      continue;
    }
    const Range whole = match.groups.front();
    if (keeps && whole.begin > at) result += subject.substr(at, whole.begin - at);
    if (!appendSubstitute(call, given[2].asString(), subject, match.groups, result)) return Value::error();
    at = whole.end;
    afterEmptyMatch = afterEmptyMatch || whole.begin == whole.end;
  } while (goesOn);
  if (keeps) result += subject.substr(at);
  return Value::string(std::move(result));
}

}  // namespace

std::vector<Function> patternFunctions() {
  return {
      {"regexp", 2, 3, Type::Boolean, callRegexp, {}, 0},
      {"regexpMember", 2, 3, Type::Boolean, callRegexpMember, {}, 0},
      {"stringList_regexpMember", 2, 4, Type::Boolean, callStringListRegexpMember, {}, 0},
      {"regexps", 3, 4, Type::String, callSubstitute<false, false>, {}, 0},
      {"replace", 3, 4, Type::String, callSubstitute<true, false>, kReplaceFunctions, 0},
      {"replaceAll", 3, 4, Type::String, callSubstitute<true, true>, kReplaceFunctions, 0},
  };
}

}  // namespace condor_policy::classad
