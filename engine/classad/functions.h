#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/classad/value.h"
#include "engine/source/condor_version.h"

namespace condor_policy::classad {

class Call;

// The releases that have something: all from `since`, and those of an older stable series from `backport`.
struct Releases {
  CondorVersion since = {0, 0, 0};
  std::optional<CondorVersion> backport = {};

  constexpr bool include(CondorVersion version) const {
    return version >= since || (backport && version >= *backport &&
                                version < CondorVersion(backport->major, backport->minor + 1));
  }
};

inline constexpr std::size_t kAnyNumber = SIZE_MAX;

struct Function {
  std::string_view name;  // as the manual spells it
  // A call with fewer or more arguments is ERROR.
  std::size_t leastArguments;
  std::size_t mostArguments;
  // The type of an ordinary result, if it is always the same.
  std::optional<Type> result;
  Value (*implementation)(Call&);
  // In any other release a call parses and is ERROR. What 8.2 had is taken to have been there always.
  Releases releases = {};
  // Which argument is a regular expression.
  std::optional<std::size_t> patternArgument = {};
};

// Every function of any release.
std::span<const Function> allFunctions();
// Ignores case; null if there is none.
const Function* findFunction(std::string_view name);

// Why a call of this name with so many arguments is always ERROR in that release, if it is:
// "substr() takes 2 or 3 arguments, not 1".
std::optional<std::string> callProblem(std::string_view name, std::size_t arguments, CondorVersion version);
// Why PCRE2 refuses a regular expression, if it does. `options` are regexp()'s letters.
std::optional<std::string> patternProblem(std::string_view pattern, std::string_view options = {});

}  // namespace condor_policy::classad
