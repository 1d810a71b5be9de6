// Macros that come before the configuration's own, as those of a job transform do.
#pragma once

#include <optional>
#include <string_view>

#include "engine/classad/expr.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

class LocalMacros {
 public:
  struct Macro {
    // Unexpanded.
    TracedText text;
    // If not, the name has no value, and the configuration is not asked either.
    bool defined = true;
  };

  virtual ~LocalMacros() = default;
  // Nothing leaves the name to the configuration.
  virtual std::optional<Macro> find(std::string_view name) const = 0;
  // For $EVAL(). Nothing if the evaluation fails as a whole.
  virtual std::optional<classad::Value> evaluate(const classad::Expr& expr) const = 0;
};

}  // namespace condor_policy::config
