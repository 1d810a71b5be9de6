#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "engine/source/condor_version.h"

namespace condor_policy::rules {

// One spelling of an authentication method.
struct AuthMethod {
  std::string_view spelling;
  // The same for all the spellings of one method.
  std::string_view name;
  std::optional<CondorVersion> since = {};
  std::optional<CondorVersion> until = {};

  bool existsIn(CondorVersion version) const {
    return (!since || version >= *since) && (!until || version < *until);
  }
  bool worksBetweenMachines() const { return name != "FS"; }
};

// Those of every release.
std::span<const AuthMethod> allAuthMethods();
// In any letter case; null if no release has it.
const AuthMethod* findAuthMethod(std::string_view spelling);

}  // namespace condor_policy::rules
