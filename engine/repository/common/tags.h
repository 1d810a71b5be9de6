// Finds what looks like a template's tags, in any language and without reading them.
#pragma once

#include <string_view>
#include <vector>

namespace condor_policy::repository {

// Each `{{ }}`, `{% %}`, `{# #}`, `<% %>`, `%{ }` and `${ }`, in order, as a view into the text.
std::vector<std::string_view> findTags(std::string_view text);

}  // namespace condor_policy::repository
