#include "engine/config/condition.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "engine/facts/defaults.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

using ConditionResult = Result<Taken, std::string>;

// HTCondor tells the forms of condition apart by which classes of character they hold.
struct CharacterClasses {
  bool letters = false;
  bool digits = false;
  // The point or exponent of a number.
  bool fraction = false;
  bool namePunctuation = false;
  bool spaces = false;
  bool comparison = false;
  bool colon = false;
  bool other = false;

  explicit CharacterClasses(std::string_view text) {
    if (text.starts_with('-')) text.remove_prefix(1);
    for (std::size_t at = 0; at < text.size(); ++at)
      add(text[at], at + 1 < text.size() ? text[at + 1] : '\0');
  }

  bool isWord() const { return !spaces && !comparison && !colon && !other; }
  bool isNumber() const { return digits && !letters && !namePunctuation && isWord(); }
  bool isName() const { return letters && isWord() && (digits || !fraction); }
  bool suitsVersion() const { return spaces && comparison && digits && !namePunctuation && !colon && !other; }
  bool suitsDefined() const { return spaces && !comparison && !other && (digits ? !colon : !fraction); }

 private:
  void add(char c, char next) {
    if (isDigit(c)) {
      digits = true;
    } else if (c == '.') {
      ((isNumber() && !fraction) || next == '\0' || isDigit(next) ? fraction : namePunctuation) = true;
    } else if (isLetter(c)) {
      (toLower(c) == 'e' && isNumber() ? fraction : letters) = true;
    } else if (c == '_' || c == '/') {
      namePunctuation = true;
    } else if (c == '<' || c == '=' || c == '>' || (c == '!' && next == '=')) {
      comparison = true;
    } else if (isSpace(c)) {
      spaces = true;
    } else if (c == ':') {
      colon = true;
    } else if ((c != '-' && c != '+') || !isNumber() || !fraction) {
      other = true;
    }
  }
};

Taken takenIf(bool condition) { return condition ? Taken::Yes : Taken::No; }

std::optional<bool> truthWord(std::string_view text) {
  const std::string word = toLower(text);
  if (word == "true" || word == "yes" || word == "t") return true;
  if (word == "false" || word == "no" || word == "f") return false;
  return std::nullopt;
}

std::optional<std::string_view> afterKeyword(std::string_view text, std::string_view keyword) {
  if (!startsWithIgnoreCase(text, keyword)) return std::nullopt;
  const std::string_view rest = text.substr(keyword.size());
  if (!rest.empty() && (isLetter(rest.front()) || isDigit(rest.front()))) return std::nullopt;
  return trimLeft(rest);
}

ConditionResult testVersion(std::string_view test, CondorVersion ours) {
  const auto take = [&test](std::string_view choices) {
    if (test.empty() || choices.find(test.front()) == std::string_view::npos) return '\0';
    const char taken = test.front();
    test.remove_prefix(1);
    return taken;
  };
  const bool negated = take("!") != '\0';
  const char relation = take("<=>");
  const bool orEqual = take("=") != '\0';
  test = trimLeft(test);
  take("vV");
  // With two numbers, the third is not compared.
  CondorVersion named{0, 0, ours.patch};
  constexpr int kFirstMajor = 6;
  if (std::sscanf(std::string(test).c_str(), "%9d.%9d.%9d", &named.major, &named.minor, &named.patch) < 2 ||
      named.major < kFirstMajor) {
    return std::string("a version needs at least two numbers, as in 'version >= 23.0'");
  }
  const bool holds = relation == '<' ? ours < named : (relation == '>' ? ours > named : ours == named);
  return takenIf((holds || (orEqual && ours == named)) != negated);
}

ConditionResult testTemplateDefined(std::string_view name, CondorVersion version) {
  if (name.find_first_of(" \t\r") != std::string_view::npos) {
    return std::string("'defined use CATEGORY:Template' takes no space around the colon");
  }
  const std::string_view category = textBefore(name, ":");
  const std::string_view wanted = textAfter(name, ":");
  return takenIf(std::ranges::any_of(facts::allTemplates(version), [&](const facts::Template& each) {
    return equalsIgnoreCase(each.category, category) &&
           (wanted.empty() || equalsIgnoreCase(each.name, wanted));
  }));
}

ConditionResult testDefined(std::string_view argument, const ConditionFacts& facts) {
  if (argument.empty()) return Taken::No;
  const CharacterClasses classes(argument);
  if (classes.isNumber() || truthWord(argument).has_value()) return Taken::Yes;
  if (classes.isName()) return facts.isDefined(argument);
  if (startsWithIgnoreCase(argument, "use ")) {
    return testTemplateDefined(trimLeft(argument.substr(argument.find(' '))), facts.version);
  }
  return std::string("'defined' takes one name");
}

std::string whyNoCondition(std::string_view text, const CharacterClasses& classes) {
  if (text.empty()) return "there is nothing to test";
  if (hasText(text, "#")) return "'#' starts a comment only at the start of a line";
  if (hasText(text, "&&") || hasText(text, "||")) {
    return "'if' has no && or ||; nest two of them, or put the expression in a macro and test $INT(macro)";
  }
  if (afterKeyword(text, "version")) return "a version test is written with spaces, as in 'version >= 23.0'";
  if (afterKeyword(text, "defined")) return "'defined' takes one name, with no parentheses";
  if (classes.isName())
    return cat("a bare name is not looked up; write $(", text, ") or 'defined ", text, "'");
  return cat("'if' cannot ", classes.comparison ? "compare values" : "evaluate an expression",
             "; put that in a macro and test $INT(macro)");
}

ConditionResult testProper(std::string_view text, const ConditionFacts& facts) {
  const CharacterClasses classes(text);
  if (classes.isNumber()) return takenIf(std::strtod(std::string(text).c_str(), nullptr) != 0);
  if (const std::optional<bool> truth = truthWord(text)) return takenIf(*truth);
  if (const auto test = afterKeyword(text, "version"); test && classes.suitsVersion()) {
    return testVersion(*test, facts.version);
  }
  if (const auto argument = afterKeyword(text, "defined");
      argument && (argument->empty() || classes.suitsDefined())) {
    return testDefined(*argument, facts);
  }
  return whyNoCondition(text, classes);
}

// No value of a macro makes `$(HOSTNAME) == node1` a condition, but a site template's tag may be anything.
bool isHopelessDespiteHoles(const TracedText& condition) {
  const std::string_view text = conditionProper(condition.str());
  return !hasItem(condition.segments(), Hole::SiteTemplate, &Segment::hole) &&
         !afterKeyword(text, "version") && text.find_first_of("<=>&|") != std::string_view::npos;
}

}  // namespace

std::string_view conditionProper(std::string_view condition) {
  condition = trim(condition);
  return trimLeft(condition.substr(condition.starts_with('!') ? 1 : 0));
}

Result<Taken, std::string> testCondition(const TracedText& expanded, bool hadMacros,
                                         const ConditionFacts& facts) {
  if (expanded.hasHole() && !isHopelessDespiteHoles(expanded)) return Taken::Unknown;
  const std::string_view text = conditionProper(expanded.str());
  ConditionResult verdict = text.empty() && hadMacros ? Taken::No : testProper(text, facts);
  if (!verdict || *verdict == Taken::Unknown || !trimLeft(expanded.str()).starts_with('!')) return verdict;
  return takenIf(*verdict == Taken::No);
}

}  // namespace condor_policy::config
