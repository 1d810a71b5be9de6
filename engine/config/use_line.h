// `use CATEGORY : One, Two(argument, ...)`
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/config/statement.h"

namespace condor_policy::config {

// The templates that the text after the colon names.
std::vector<TemplateUse> parseTemplateList(const TracedText& list);

// A template's body with $(1), $(2:default), $(0#) and the like replaced. Its own text is placed at the use's
// span, and each argument where it was written. Nothing if arguments keep producing more such macros.
std::optional<TracedText> applyArguments(std::string_view body, const TemplateUse& use);

}  // namespace condor_policy::config
