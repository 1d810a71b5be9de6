// Whether two forms of a policy expression make HTCondor act alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"
#include "engine/source/text.h"

namespace condor_policy::prove {

enum class Sameness : std::uint8_t { Same, Differs, Unknown };

struct Equivalence {
  Sameness verdict = Sameness::Unknown;
  // For Differs, the ads that are treated differently, and what each form gives for them.
  std::string example = {};
  std::string before = {};
  std::string after = {};
  // For Unknown, a clause.
  std::string reason = {};

  static Equivalence same() { return {Sameness::Same}; }
  bool isSame() const { return verdict == Sameness::Same; }
  bool differs() const { return verdict == Sameness::Differs; }
};

template <typename... Parts>
Equivalence notSettled(const Parts&... reason) {
  return {.reason = cat(reason...)};
}

// The knob is one that facts::findPolicyExpression() knows. Each daemon reads it with all that it depends on.
Equivalence comparePolicy(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after);

// The site's own slot attributes that the knob reads, directly or through each other.
std::vector<std::string> siteAttributesBehind(std::string_view knob, const pool::Daemon& daemon);
// Equal for two daemons that comparePolicy() cannot tell apart.
std::string policyFingerprint(std::string_view knob, const pool::Daemon& daemon);

}  // namespace condor_policy::prove
