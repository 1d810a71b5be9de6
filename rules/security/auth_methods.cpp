#include "rules/security/auth_methods.h"

#include <array>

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
  for (const AuthMethod& method : kAuthMethods) {
    if (equalsIgnoreCase(method.spelling, spelling)) return &method;
  }
  return nullptr;
}

}  // namespace condor_policy::rules
