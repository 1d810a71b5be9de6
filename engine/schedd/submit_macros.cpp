#include "engine/schedd/submit_macros.h"

#include <algorithm>
#include <utility>

#include "engine/config/macro_functions.h"
#include "engine/config/macro_syntax.h"
#include "engine/pool/host.h"

namespace condor_policy::schedd {
namespace {

constexpr int kMaxMacroDepth = 100;
// Bytes scanned or written for one value.
constexpr std::size_t kMaxMacroWork = 16 << 20;
constexpr std::size_t kMaxSubmitValueBytes = 1 << 20;
// Stands for $(DOLLAR) until the end, so that it starts no macro.
constexpr char kDollarMark = '\x01';

const SubmitCommands& predefinedMacros() {
  static const SubmitCommands macros = {
      {"ARCH", {"X86_64"}},     {"OPSYS", {"LINUX"}},         {"IsLinux", {"true"}},
      {"IsWindows", {"false"}}, {"Node", {"#pArAlLeLnOdE#"}}, {"DOLLAR", {std::string(1, kDollarMark)}}};
  return macros;
}

std::string defaultIn(const config::MacroCall& call) {
  const std::optional<config::Range> range = call.defaultRange();
  return range ? std::string(range->of(call.text)) : "";
}

}  // namespace

std::optional<Diagnostic> SubmitMacros::assign(const std::string& name, const SubmitValue& value) {
  const config::MacroSearch selfReference{.accept = [&name](const config::MacroCall& call) {
    return call.function == config::MacroFunction::None && equalsIgnoreCase(call.name(), name);
  }};
  const auto earlier = assigned_.find(name);
  std::string text;
  for (std::string_view rest = value.text; !rest.empty();) {
    const config::MacroMatch match = config::findMacro(rest, selfReference);
    text += rest.substr(0, match.call ? match.begin : rest.size());
    if (text.size() > kMaxSubmitValueBytes)
      return Diagnostic{cat("the value of ", name, " is over 1 MiB"), value.span};
    if (!match.call) break;
    text += earlier != assigned_.end() ? earlier->second.text : defaultIn(*match.call);
    rest.remove_prefix(match.begin + match.call->text.size());
  }
  assigned_[name] = {std::move(text), value.span};
  return std::nullopt;
}

std::optional<std::string> SubmitMacros::lookUp(std::string_view name) {
  if (!read_.contains(name)) read_.emplace(name, Span());
  if (const auto found = ofJob_.find(name); found != ofJob_.end()) {
    readJobVariable_ = true;
    return found->second;
  }
  for (const SubmitCommands* table : {&std::as_const(assigned_), &predefinedMacros()}) {
    if (const auto found = table->find(name); found != table->end()) return found->second.text;
  }
  if (matchesAnyWildcard(name, {"SUBMIT_FILE", "SUBMIT_TIME", "Year", "Month", "Day", "OPSYS*VER"}))
    return std::string(config::kHoleText);
  if (config_ == nullptr || !config_->knob(name).isSet()) return std::nullopt;
  return config_->knob(name).expansion().text.str();
}

std::string SubmitMacros::expandText(std::string text, int depth) {
  const config::KnobReader read = [&](std::string_view name) -> std::optional<config::KnobText> {
    const std::optional<std::string> raw = lookUp(name);
    if (!raw) return std::nullopt;
    if (depth >= kMaxMacroDepth && fault_.empty()) fault_ = cat("$(", name, ") refers to itself");
    return config::KnobText{expandText(*raw, depth + 1), hasText(*raw, "$")};
  };
  for (std::size_t settled = 0; fault_.empty();) {
    const config::MacroMatch match = config::findMacro(std::string_view(text).substr(settled));
    if (!match.call) break;
    std::string value;
    if (match.call->function == config::MacroFunction::None) {
      const std::optional<config::KnobText> found = read(match.call->name());
      value =
          found && (found->heldDollar || !found->expanded.empty()) ? found->expanded : defaultIn(*match.call);
      if (!found && !match.call->defaultRange()) {
        if (Span& first = read_[std::string(match.call->name())]; !first) first = expanding_;
        if (isOpen_) value = config::kHoleText;
      }
    } else if (hasText(match.call->body(), config::kHoleText)) {
      value = config::kHoleText;
    } else {
      const auto result = config::callFunction(*match.call, {.version = version_}, read);
      if (result && result->hole == config::Hole::None) {
        value = result->text;
      } else if (result || isOpen_) {
        value = config::kHoleText;
      } else if (fault_.empty()) {
        fault_ = cat(match.call->text, ": ", result.error().cause);
      }
    }
    text.replace(settled + match.begin, match.call->text.size(), value);
    settled += match.unsettled;
    work_ += match.work + value.size() + 16;
    if (fault_.empty() && (work_ > kMaxMacroWork || text.size() > kMaxSubmitValueBytes)) {
      fault_ = "it grows to over 1 MiB, or takes too many steps";
    }
  }
  return text;
}

Result<SubmitValue> SubmitMacros::expand(const SubmitValue& value) {
  expanding_ = value.span;
  readJobVariable_ = false;
  work_ = 0;
  fault_.clear();
  std::string text(trim(expandText(value.text, 0)));
  if (!fault_.empty()) return Diagnostic{"this value cannot be expanded: " + fault_, value.span};
  std::ranges::replace(text, kDollarMark, '$');
  return SubmitValue{std::move(text), value.span};
}

}  // namespace condor_policy::schedd
