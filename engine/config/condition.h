// The few conditions that `if` understands.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/config/statement.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"

namespace condor_policy::config {

struct ConditionFacts {
  CondorVersion version;
  // Whether a macro has a value that is not empty.
  std::function<Taken(std::string_view name)> isDefined;
};

// `expanded` is the condition after its macros were expanded. If it had any, it may be empty, and is then
// false. The error is the cause in plain words.
Result<Taken, std::string> testCondition(const TracedText& expanded, bool hadMacros,
                                         const ConditionFacts& facts);

// The condition without white space at its ends or a leading `!`.
std::string_view conditionProper(std::string_view condition);

}  // namespace condor_policy::config
