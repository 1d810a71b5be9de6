#pragma once

#include <string>
#include <string_view>

namespace condor_policy::lint {

// A unified diff that `patch -p0` applies. It holds the file's bytes as they are, and has less
// context where a line with a secret is near.
std::string unifiedDiff(std::string_view name, std::string_view before, std::string_view after);

}  // namespace condor_policy::lint
