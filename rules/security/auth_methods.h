#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/pool/knob.h"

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
  bool worksBetweenMachinesIn(CondorVersion version) const { return existsIn(version) && name != "FS"; }
};

// Those of every release.
std::span<const AuthMethod> allAuthMethods();
// In any letter case; null if no release has it.
const AuthMethod* findAuthMethod(std::string_view spelling);
// The names of those in the list that two machines could use, in the order of preference.
std::vector<std::string> methodsBetweenMachines(const pool::Knob& list, CondorVersion version);

}  // namespace condor_policy::rules
