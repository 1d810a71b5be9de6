// $INT, $ENV, $Fpn and the other macro functions.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/config/local_macros.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/macro_table.h"
#include "engine/source/result.h"

namespace condor_policy::config {

struct FunctionValue {
  std::string text;
  Hole hole = Hole::None;
  bool varies = false;
};

// HTCondor exits, or crashes, where we give one of these.
struct FunctionFault {
  std::string cause;
};

struct KnobText {
  std::string expanded;
  // Before it was expanded.
  bool heldDollar = false;
};

// Nothing if there is no such knob.
using KnobReader = std::function<std::optional<KnobText>(std::string_view name)>;

Result<FunctionValue, FunctionFault> callFunction(const MacroCall& call, const Viewer& viewer,
                                                  const KnobReader& readKnob,
                                                  const LocalMacros* locals = nullptr);

}  // namespace condor_policy::config
