// Finds `$(NAME)`, `$(NAME:default)` and `$FUNCTION(...)` in text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "engine/config/traced_text.h"

namespace condor_policy::config {

enum class MacroFunction : std::uint8_t {
  None,  // a plain `$(NAME)`
  Env,
  RandomChoice,
  RandomInteger,
  Choice,
  Substr,
  Int,
  Real,
  String,
  Eval,
  Basename,
  Dirname,
  FileParts,  // $Fpnx and the like
};

// The parts of one macro. They are views into the text that was searched.
struct MacroCall {
  MacroFunction function = MacroFunction::None;
  // From the `$` to the `)`.
  std::string_view text;

  std::string_view functionName() const { return text.substr(1, text.find('(') - 1); }
  std::string_view body() const;
  // The body up to its first colon.
  std::string_view name() const { return body().substr(0, body().find(':')); }
  // Where in `text` the default is.
  std::optional<Range> defaultRange() const;
};

// Template arguments, such as $(1), $(2?) and $(3:x), have a syntax of their own.
enum class MacroSyntax : std::uint8_t { Knobs, TemplateArguments };

struct MacroSearch {
  MacroSyntax syntax = MacroSyntax::Knobs;
  // A macro that it turns down is passed over whole, with any macro inside it. Null accepts all.
  std::function<bool(const MacroCall&)> accept;
};

struct MacroMatch {
  std::optional<MacroCall> call;
  std::size_t begin = 0;
  // Text from here on may become a macro once this one is replaced, as `$(A_` does in `$(A_$(B))`.
  std::size_t unsettled = 0;
  // The bytes looked at, which can be many more than `begin`.
  std::size_t work = 0;
};

// The leftmost macro. It gives up, with no call, once the work passes kMaxScannedBytes.
MacroMatch findMacro(std::string_view text, const MacroSearch& search = {});

bool isNameCharacter(char c);
bool isLegalName(std::string_view name);

}  // namespace condor_policy::config
