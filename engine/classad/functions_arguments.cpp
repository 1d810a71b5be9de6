#include <map>
#include <utility>

#include "engine/classad/call.h"

// A job's arguments and environment. Version 1 of their syntax has no quoting; version 2 has single quotes,
// within which '' is a quote.
namespace condor_policy::classad {
namespace {

constexpr Releases kArgumentFunctions = {{8, 3, 5}};
constexpr std::string_view kWordSeparators = " \t\r\n";

bool separatesWords(char c) { return kWordSeparators.find(c) != std::string_view::npos; }

// Nothing if a quote is left open.
std::optional<std::vector<std::string>> splitQuotedWords(std::string_view text) {
  std::vector<std::string> words;
  bool inWord = false;
  bool inQuote = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!inQuote && separatesWords(text[at])) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    if (inQuote && text.substr(at).starts_with("''")) {
      words.back() += text[at++];
    } else if (text[at] == '\'') {
      inQuote = !inQuote;
    } else {
      words.back() += text[at];
    }
  }
  return inQuote ? std::nullopt : std::optional(words);
}

// Only the runs of characters that need quotes get them.
std::string quoteWord(std::string_view word) {
  if (word.empty()) return "''";
  std::string text;
  bool inQuote = false;
  for (const char c : word) {
    const bool needsQuote = c == '\'' || separatesWords(c);
    if (std::exchange(inQuote, needsQuote) != needsQuote) text += '\'';
    text.append(c == '\'' ? 2 : 1, c);
  }
  return inQuote ? text + '\'' : text;
}

std::optional<int> syntaxVersionOf(Call& call) {
  const Value version = call.count() == 2 ? call.argument(1) : Value::integer(2);
  const int number = version.type() == Type::Integer ? static_cast<int>(version.asInteger()) : 0;
  return number == 1 || number == 2 ? std::optional(number) : std::nullopt;
}

Value callArgsToList(Call& call) {
  const std::optional<int> syntax = syntaxVersionOf(call);
  const Value text = syntax ? call.argument(0) : Value();
  if (!isString(text)) return Value::error();
  if (syntax == 1)
    return call.list(mapEach(splitAny(text.asString(), kWordSeparators), Value::borrowedString));
  const std::optional<std::vector<std::string>> words = splitQuotedWords(text.asString());
  return words ? call.list(mapEach(*words, Value::borrowedString))
               : call.fail("a single quote is never closed");
}

Value callListToArgs(Call& call) {
  const std::optional<int> syntax = syntaxVersionOf(call);
  const Value list = syntax ? call.argument(0) : Value();
  if (list.type() != Type::List) return Value::error();
  std::string text;
  for (const Expr& item : itemsOf(list)) {
    const Value word = call.item(list, item);
    if (!isString(word)) return Value::error();
    if (syntax == 1 && word.asString().find_first_of(kWordSeparators) != std::string_view::npos) {
      return call.fail("version 1 of the syntax cannot hold a space in an argument");
    }
    if (!text.empty()) text += ' ';
    text += syntax == 1 ? std::string(word.asString()) : quoteWord(word.asString());
  }
  return Value::string(std::move(text));
}

class JobEnvironment {
 public:
  // NAME=value, or a $$() that stands for one.
  bool add(std::string_view setting) {
    const std::size_t sign = setting.find('=');
    if (sign == 0 || (sign == std::string_view::npos && !hasText(setting, "$$"))) return false;
    settings_[std::string(setting.substr(0, sign))] = setting;
    return true;
  }

  Value text() const {
    return Value::string(
        join(mapEach(settings_, [](const auto& each) { return quoteWord(each.second); }), " "));
  }

 private:
  std::map<std::string, std::string> settings_;
};

constexpr std::string_view kBadSetting = "an environment setting must be NAME=value";

Value callEnvV1ToV2(Call& call) {
  const Value value = call.argument(0);
  if (!isString(value)) return undefinedOrError(value);
  std::string_view text = value.asString();
  // The text may start with the separator that it uses.
  char separator = ';';
  if (text.find_first_of("!#$%&*+,-/:;<>?@^`|~\x1F") == 0) {
    separator = text.front();
    text.remove_prefix(1);
  }
  JobEnvironment environment;
  for (const std::string_view part : splitAny(text, cat(separator, '\n'))) {
    if (!trimLeft(part).empty() && !environment.add(trimLeft(part))) return call.fail(kBadSetting);
  }
  return environment.text();
}

Value callMergeEnvironment(Call& call) {
  JobEnvironment environment;
  for (std::size_t i = 0; i < call.count(); ++i) {
    const Value value = call.argument(i);
    if (value.isUndefined()) continue;
    const auto settings = isString(value) ? splitQuotedWords(value.asString()) : std::nullopt;
    if (!settings) return Value::error();
    for (const std::string& setting : *settings) {
      if (!environment.add(setting)) return call.fail(kBadSetting);
    }
  }
  return environment.text();
}

}  // namespace

std::vector<Function> argumentFunctions() {
  return {
      {"argsToList", 1, 2, Type::List, callArgsToList, kArgumentFunctions},
      {"listToArgs", 1, 2, Type::String, callListToArgs, kArgumentFunctions},
      {"envV1ToV2", 1, 1, Type::String, callEnvV1ToV2, kArgumentFunctions},
      {"mergeEnvironment", 0, kAnyNumber, Type::String, callMergeEnvironment, kArgumentFunctions},
  };
}

}  // namespace condor_policy::classad
