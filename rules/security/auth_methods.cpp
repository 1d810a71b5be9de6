#include "rules/security/auth_methods.h"

#include <array>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::rules {
namespace {

constexpr CondorVersion kFirstWithTokens{8, 9, 2};

constexpr std::array<AuthMethod, 16> kAuthMethods = {{
    {"ANONYMOUS", "ANONYMOUS"},
    {"CLAIMTOBE", "CLAIMTOBE"},
    {"FS", "FS"},
    {"FS_REMOTE", "FS_REMOTE"},
    {"GSI", "GSI", {}, CondorVersion{10, 0}},
    {"IDTOKENS", "IDTOKENS", kFirstWithTokens},
    {"IDTOKEN", "IDTOKENS", kFirstWithTokens},
    {"TOKENS", "IDTOKENS", kFirstWithTokens},
    {"TOKEN", "IDTOKENS", kFirstWithTokens},
    {"KERBEROS", "KERBEROS"},
    {"MUNGE", "MUNGE", CondorVersion{8, 7}},
    {"NTSSPI", "NTSSPI"},
    {"PASSWORD", "PASSWORD"},
    {"SCITOKENS", "SCITOKENS", kFirstWithTokens},
    {"SCITOKEN", "SCITOKENS", kFirstWithTokens},
    {"SSL", "SSL"},
}};

}  // namespace

std::span<const AuthMethod> allAuthMethods() { return kAuthMethods; }

const AuthMethod* findAuthMethod(std::string_view spelling) {
  return firstThat(kAuthMethods, [spelling](const AuthMethod& method) {
    return equalsIgnoreCase(method.spelling, spelling);
  });
}

std::vector<std::string> methodsBetweenMachines(const pool::Knob& list, CondorVersion version) {
  std::vector<std::string> names;
  for (const std::string& item : list.list()) {
    const AuthMethod* const method = findAuthMethod(item);
    if (method != nullptr && method->worksBetweenMachinesIn(version)) names.emplace_back(method->name);
  }
  return names;
}

}  // namespace condor_policy::rules
