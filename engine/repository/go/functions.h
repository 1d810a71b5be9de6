// Go's own functions, and those of Sprig and Helm that need nothing but their arguments.
#pragma once

#include "engine/repository/common/values.h"

namespace condor_policy::repository::go {

using Given = const Data::Items&;
struct GoFunction {
  // With spaces between them.
  std::string_view names;
  std::size_t leastArguments;
  Data (*apply)(Given arguments);
};
std::vector<GoFunction> textFunctions();
std::vector<GoFunction> dataFunctions();

// Unknown for a function that we do not have.
Data applyFunction(std::string_view name, const Data::Items& arguments);

Truth truthOf(const Data& value);
// As `%v` prints it. Nil is a hole: it is a value that the chart leaves to its user.
TracedText printedForm(const Data& value);
TracedText asYaml(const Data& value);
TracedText asJson(const Data& value);
TracedText between(std::string_view open, const TracedText& text, std::string_view close);

}  // namespace condor_policy::repository::go
