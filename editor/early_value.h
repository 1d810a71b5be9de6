// The macros that HTCondor replaces as it reads a line, and not when all files are read: those in `if`,
// `include`, `error` and `warning`, in a knob's name, and in an assignment to the macro itself.
#pragma once

#include <string>
#include <vector>

#include "editor/symbols.h"

namespace condor_policy::editor {

// A macro as one daemon of one host has it on reaching the line.
struct EarlyValue {
  const pool::Daemon* daemon = nullptr;
  config::Provider provider = config::Provider::Nowhere;
  std::string name = {};
  // In a self-reference the other macros stay, since they are replaced later.
  std::string text = {};
  // Those that give the value, in reading order.
  std::vector<const config::Statement*> assignments = {};
  std::vector<Note> notes = {};
};

// None if this use of the macro gets its final value.
std::vector<EarlyValue> earlyValuesOf(const Occurrence& macro, const Cursor& cursor);

}  // namespace condor_policy::editor
