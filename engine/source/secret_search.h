// Finds secrets in a text of any language, by what stands before them or by their own form.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "engine/source/secret_names.h"

namespace condor_policy {

struct SecretSearch {
  // A file may also say `name: value` or `name value`, which in a message is prose.
  bool isFile = false;
  std::function<Secrecy(std::string_view name)> secrecyOf = secrecyOfName;
};

// Views into the text, in order and apart. They include a value that only names a variable.
std::vector<std::string_view> findSecrets(std::string_view text, const SecretSearch& search = {});

// A value as its own text, and the macros and variables that it uses: $(X), ${X}, {{ x }}, <%= @x %>.
struct SecretParts {
  std::vector<std::string_view> literals;
  std::vector<std::string_view> variables;
};

SecretParts partsOfSecret(std::string_view value);

}  // namespace condor_policy
