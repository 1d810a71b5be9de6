// Output of `condor_config_val -dump` or `-summary`, as people paste it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "engine/source/condor_version.h"

namespace condor_policy::config {

struct Dump {
  // Where its heading starts. What comes before, such as a shell prompt, is not part of it.
  std::size_t begin = 0;
  std::optional<CondorVersion> version;
};

std::optional<Dump> recogniseDump(std::string_view text);

}  // namespace condor_policy::config
