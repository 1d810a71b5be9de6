// Go's own functions, and those of Sprig and Helm that need nothing but their arguments.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include "engine/repository/common/data.h"

namespace condor_policy::repository::go {

struct GoFunction {
  std::size_t leastArguments = 0;
  Data (*apply)(const Data::Items&) = nullptr;
};
using GoFunctions = std::map<std::string_view, GoFunction>;
const GoFunctions& textFunctions();
const GoFunctions& dataFunctions();

// Unknown for a function that we do not have.
Data applyFunction(std::string_view name, const Data::Items& arguments);

bool isNil(const Data& value);
std::optional<bool> truthOf(const Data& value);
// As `%v` prints it. Nil is a hole: it is a value that the chart leaves to its user.
TracedText printedForm(const Data& value);
TracedText asYaml(const Data& value);
TracedText asJson(const Data& value);
// As Go ranges over them.
Data::Members sortedMembers(const Data& map);

}  // namespace condor_policy::repository::go
