#include "engine/config/macro_functions.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/config/dialect.h"
#include "engine/config/file_parts.h"
#include "engine/config/printf_format.h"

namespace condor_policy::config {
namespace {

using FunctionResult = Result<FunctionValue, FunctionFault>;

// The size of HTCondor's buffer for a formatted number.
constexpr std::size_t kLongestNumber = 55;

// The text before the first comma, and the rest if there is a comma.
std::pair<std::string_view, std::optional<std::string_view>> cutAtComma(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) return {text, std::nullopt};
  return {text.substr(0, comma), text.substr(comma + 1)};
}

// The integer that the text starts with, as strtol reads it.
std::optional<std::int64_t> leadingInteger(std::string_view item) {
  const std::string text(item);
  char* end = nullptr;
  const std::int64_t number = std::strtoll(text.c_str(), &end, 10);
  return end != text.c_str() ? std::optional(number) : std::nullopt;
}

class FunctionCall {
 public:
  FunctionCall(const MacroCall& call, const Viewer& viewer, const KnobReader& readKnob,
               const LocalMacros* locals)
      : call_(call), viewer_(viewer), readKnob_(readKnob), locals_(locals) {}

  FunctionResult run() {
    FunctionResult result = dispatch();
    if (dependsOnHost_) return FunctionValue{.hole = Hole::HostDetail};
    return result;
  }

 private:
  FunctionResult dispatch() {
    switch (call_.function) {
      case MacroFunction::Env: return environment();
      case MacroFunction::RandomChoice: return randomChoice();
      case MacroFunction::RandomInteger: return randomInteger();
      case MacroFunction::Choice: return choice();
      case MacroFunction::Substr: return substring();
      case MacroFunction::Int:
      case MacroFunction::Real: return number();
      case MacroFunction::String: return string();
      case MacroFunction::Eval: return evaluated();
      default: return fileParts();
    }
  }

  std::optional<std::string> knob(std::string_view name) const {
    const std::optional<KnobText> text = readKnob_(name);
    return text ? std::optional(text->expanded) : std::nullopt;
  }

  // An argument is a knob's name if there is such a knob, and otherwise stands for itself.
  std::string argument(std::string_view text) const { return knob(text).value_or(std::string(text)); }

  std::optional<classad::Value> evaluate(const std::string& text) {
    const auto expr = classad::parse(text, {.version = viewer_.version});
    if (!expr) return std::nullopt;
    std::optional<classad::Value> value =
        locals_ != nullptr && call_.function == MacroFunction::Eval
            ? locals_->evaluate(*expr)
            : classad::evaluate(*expr, {}, nullptr, {.version = viewer_.version});
    // As with time() or random().
    dependsOnHost_ |= value && value->isUnknown();
    return value;
  }

  // C's own number syntax is tried first, so `010` is ten although it is no ClassAd expression.
  std::optional<std::int64_t> toInteger(const std::string& text) {
    char* end = nullptr;
    const std::int64_t number = std::strtoll(text.c_str(), &end, 10);
    if (end != text.c_str() && trim(end).empty()) return number;
    return evaluate(text).value_or(classad::Value()).toInteger();
  }

  std::optional<double> toReal(const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (end != text.c_str() && trim(end).empty()) return number;
    return evaluate(text).value_or(classad::Value()).toNumber();
  }

  Result<std::int64_t, FunctionFault> indexArgument(std::string_view written, std::string_view role) {
    const std::string text = argument(written);
    const std::optional<std::int64_t> index = toInteger(text);
    if (index && *index >= INT_MIN && *index <= INT_MAX) return *index;
    return FunctionFault{cat("the ", role, " '", text, "' is not an integer of 32 bits")};
  }

  FunctionResult environment() const {
    if (!viewer_.environment) return FunctionValue{.hole = Hole::Environment};
    const auto variable = viewer_.environment->find(std::string(call_.name()));
    if (variable != viewer_.environment->end()) return FunctionValue{variable->second};
    const std::optional<Range> fallback = call_.defaultRange();
    return FunctionValue{std::string(fallback ? fallback->of(call_.text) : "UNDEFINED")};
  }

  FunctionResult randomChoice() const {
    std::vector<std::string_view> items = splitTrimmed(call_.body(), ",");
    const std::optional<std::string> list = items.size() == 1 ? knob(items.front()) : std::nullopt;
    if (list) items = splitTrimmed(*list, ", \t\r\n");
    if (items.empty()) return FunctionFault{"there is nothing to choose from"};
    const bool varies = std::ranges::adjacent_find(items, std::not_equal_to<>()) != items.end();
    return FunctionValue{.text = std::string(items.front()), .varies = varies};
  }

  FunctionResult randomInteger() const {
    std::vector<std::string_view> items = splitTrimmed(call_.body(), ",");
    if (items.size() == 2) items.emplace_back("1");
    items.resize(3);
    const auto least = leadingInteger(items[0]);
    const auto most = leadingInteger(items[1]);
    const auto step = leadingInteger(items[2]);
    if (!least || !most) return FunctionFault{"it needs two bounds, written as plain integers"};
    if (!step || *step < 1) return FunctionFault{"the step must be a positive integer"};
    if (*least > *most) return FunctionFault{"the lower bound is above the upper"};
    const std::uint64_t width = static_cast<std::uint64_t>(*most) - static_cast<std::uint64_t>(*least);
    return FunctionValue{.text = cat(*least), .varies = width >= static_cast<std::uint64_t>(*step)};
  }

  FunctionResult choice() {
    std::vector<std::string> items;
    const bool keepsEmpty = Dialect(viewer_.version).choiceKeepsEmptyItems;
    for (const std::string_view item : keepsEmpty ? split(call_.body(), ',') : splitAny(call_.body(), ","))
      items.emplace_back(trim(item));
    if (items.size() < 2) return FunctionFault{"it needs an index and a list"};
    const auto index = indexArgument(items.front(), "index");
    if (!index) return index.error();
    items.erase(items.begin());
    if (items.size() == 1) {
      const std::optional<std::string> list = knob(items.front());
      if (!list) return FunctionFault{cat("there is no list named '", items.front(), "'")};
      items.clear();
      for (const std::string_view item : split(*list, ',')) {
        if (keepsEmpty || !trim(item).empty()) items.emplace_back(trim(item));
      }
    }
    if (*index < 0 || static_cast<std::size_t>(*index) >= items.size()) {
      return FunctionFault{cat("index ", *index, " is outside a list of ", counted(items.size(), "item"))};
    }
    return FunctionValue{items[*index]};
  }

  FunctionResult substring() {
    const auto [name, bounds] = cutAtComma(call_.body());
    if (!bounds) return FunctionFault{"it needs a start after the name"};
    const auto [startText, lengthText] = cutAtComma(*bounds);
    const auto start = indexArgument(startText, "start");
    if (!start) return start.error();
    const auto length = lengthText ? indexArgument(*lengthText, "length") : std::int64_t{INT_MAX};
    if (!length) return length.error();
    // A negative number counts from the end.
    const auto within = [](std::int64_t count, const std::string& text) {
      const auto size = static_cast<std::int64_t>(text.size());
      return std::clamp<std::int64_t>(count < 0 ? size + count : count, 0, size);
    };
    std::string text = knob(name).value_or("");
    text.erase(0, within(*start, text));
    text.resize(within(*length, text));
    return FunctionValue{text};
  }

  FunctionResult number() {
    const auto [name, format] = cutAtComma(call_.body());
    const std::string text = argument(name);
    const bool isInteger = call_.function == MacroFunction::Int;
    std::optional<std::string> printed;
    if (isInteger) {
      const std::optional<std::int64_t> value = toInteger(text);
      if (!value) return FunctionFault{cat("'", text, "' does not evaluate to an integer")};
      printed = formatInteger(format.value_or("%lld"), *value);
    } else {
      const std::optional<double> value = toReal(text);
      if (!value) return FunctionFault{cat("'", text, "' does not evaluate to a number")};
      printed = formatReal(format.value_or("%.16G"), *value);
    }
    if (!printed) return badFormat(format.value_or(""), isInteger ? "%d" : "%f");
    std::string result = printed->substr(0, kLongestNumber);
    if (!isInteger && format && !hasText(result, ".")) result += ".0";
    return FunctionValue{result};
  }

  FunctionResult string() {
    const auto [name, format] = cutAtComma(call_.body());
    std::string text = argument(name);
    text = evaluate(text).value_or(classad::Value()).toString().value_or(text);
    const std::optional<std::string> printed = formatString(format.value_or("%s"), text);
    if (!printed) return badFormat(format.value_or(""), "%s");
    return FunctionValue{*printed};
  }

  FunctionResult evaluated() {
    const std::string body(call_.body());
    const auto [text, heldDollar] = readKnob_(body).value_or(KnobText{body, hasText(body, "$")});
    const std::optional<classad::Value> value = evaluate(text);
    if (value) return FunctionValue{value->toString().value_or(unparse(*value, classad::Style::New))};
    // What does not parse is dropped, unless it had macros to expand.
    return FunctionValue{heldDollar ? text : ""};
  }

  FunctionResult fileParts() const {
    std::string_view name = call_.body();
    std::optional<std::string_view> suffix;
    const std::size_t comma = name.rfind(',');
    if (call_.function == MacroFunction::Basename && comma != std::string_view::npos &&
        Dialect(viewer_.version).basenameSuffix) {
      suffix = trimLeft(name.substr(comma + 1));
      name = name.substr(0, comma);
    }
    std::string_view letters = call_.functionName().substr(1);
    if (call_.function != MacroFunction::FileParts)
      letters = call_.function == MacroFunction::Basename ? "nx" : "p";
    const std::optional<std::string> parts = selectFileParts(argument(name), letters, suffix);
    if (!parts) return FunctionFault{"the path has fewer folders than were asked for"};
    return FunctionValue{*parts};
  }

  static FunctionFault badFormat(std::string_view format, std::string_view example) {
    return {cat("'", format, "' is not a format for one such value, as ", example, " is")};
  }

  const MacroCall& call_;
  const Viewer& viewer_;
  const KnobReader& readKnob_;
  const LocalMacros* locals_;
  bool dependsOnHost_ = false;
};

}  // namespace

Result<FunctionValue, FunctionFault> callFunction(const MacroCall& call, const Viewer& viewer,
                                                  const KnobReader& readKnob, const LocalMacros* locals) {
  return FunctionCall(call, viewer, readKnob, locals).run();
}

}  // namespace condor_policy::config
