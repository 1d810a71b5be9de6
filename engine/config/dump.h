// Output of `condor_config_val -dump` or `-summary`, as people paste it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "engine/config/config.h"
#include "engine/source/condor_version.h"
#include "engine/source/text.h"

namespace condor_policy::config {

struct Dump {
  // Where its heading starts. What comes before, such as a shell prompt, is not part of it.
  std::size_t begin = 0;
  std::optional<CondorVersion> version;
};

std::optional<Dump> recogniseDump(std::string_view text);

// The knobs that a dump made with -expand only seems to set: each has the value to which its default expands.
NameSet findExpandedDefaults(const Config& config);

}  // namespace condor_policy::config
