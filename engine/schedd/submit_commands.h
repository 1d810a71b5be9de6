// What a submit file says of one job, with its macros expanded.
#pragma once

#include <map>
#include <string>

#include "engine/config/traced_text.h"
#include "engine/source/source_file.h"
#include "engine/source/text.h"

namespace condor_policy::schedd {

struct SubmitValue {
  // With config::kHoleText for what cannot be known.
  std::string text;
  Span span = {};

  // To condor_submit, a value that is empty is not given.
  explicit operator bool() const { return !text.empty(); }
  SubmitValue orElse(const SubmitValue& other) const { return *this ? *this : other; }
  bool hasHole() const { return hasText(text, config::kHoleText); }
  friend bool operator==(const SubmitValue&, const SubmitValue&) = default;
};

// By command. `+Attr` is under "MY.Attr".
using SubmitCommands = std::map<std::string, SubmitValue, LessIgnoreCase>;

inline constexpr std::string_view kCustomAttributePrefix = "MY.";

}  // namespace condor_policy::schedd
