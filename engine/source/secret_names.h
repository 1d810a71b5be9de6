// Which settings hold secrets, by their names and the look of their values.
#pragma once

#include <cstdint>
#include <string_view>

namespace condor_policy {

enum class Secrecy : std::uint8_t {
  None,
  IfRandom,   // SITE_KEY: only a long value of letters and digits, or user:password.
  IfOneWord,  // DB_PASS, API_TOKEN_PROD: not a number, a list or an expression.
  Token,      // API_TOKEN: anything but a small number, which counts something.
  Password,
};

// The name may be in any style (DB_PASSWORD, dbPassword, db-password), and a little misspelt.
Secrecy secrecyOfName(std::string_view name);

// For a variable that a secret is made of: false if its name is that of a host or a file, or is so general
// that many things bear it.
bool mayHoldSecret(std::string_view variable);

// A path or a truth value is no secret under any name.
bool isSecretValue(Secrecy secrecy, std::string_view value);

}  // namespace condor_policy
