// What HTCondor has compiled in: default values and `use` templates, as in the x86-64 Linux build.
// All names are matched without regard to case, and every string_view is valid for the life of the
// program. Values that HTCondor detects at start-up (FULL_HOSTNAME, DETECTED_CPUS) are not here,
// and neither is CONDOR_VERSION, which is `version.text()`.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// One entry of HTCondor's table of defaults.
struct Default {
  std::string_view subsystem;  // Empty in the entry that holds for every subsystem.
  std::string_view name;       // In HTCondor's spelling, without the subsystem.
  std::string_view value;      // Unexpanded. Empty when the table lists the knob with no value.
};

// The table's entry for `name`: the one for `subsystem` if there is one, else the general one.
// A dotted name ("MASTER.IsMaster") finds only that subsystem's own entry.
std::optional<Default> findDefault(std::string_view name, CondorVersion version,
                                   std::string_view subsystem = {});

// Every entry, subsystems' own included.
std::vector<Default> allDefaults(CondorVersion version);

// What `use CATEGORY : NAME` stands for.
struct Template {
  std::string_view category;  // "ROLE", "POLICY", "FEATURE", "SECURITY" and so on.
  std::string_view name;
  // Configuration statements, each on an indented line of its own, with no comments and no final
  // newline. It has `if`, `use`, `error` and `@=` lines, and arguments such as $(1), $(2:x), $(3?).
  // HTCondor trims each line, in `@=` blocks too.
  std::string_view body;
};

std::optional<Template> findTemplate(std::string_view category, std::string_view name, CondorVersion version);
std::vector<Template> allTemplates(CondorVersion version);

}  // namespace condor_policy::facts
