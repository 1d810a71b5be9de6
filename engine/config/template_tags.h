// Finds the tags of Jinja, ERB and EPP, and plain placeholders, in a file that has not been rendered.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/config/traced_text.h"

namespace condor_policy::config {

struct TemplateTag {
  enum class Kind : std::uint8_t {
    Output,  // {{ x }}, <%= x %>, ${X}, {% include %}
    Silent,  // a comment, or code that opens and closes no block
    Open,
    Next,  // else, elif, elsif, when
    Close,
  };
  Kind kind = Kind::Silent;
  Range range;
  // What stands between its brackets, trimmed.
  std::string_view code;
};

// `$VAR`, `${VAR}` and `@VAR@` count only in a file named as a template of no particular language (.in,
// .template, .tmpl, .tpl), or with a line that is just `@VAR@`. The brackets of Jinja and ERB are told by
// their shape in any file. A tag that opens or closes several blocks is listed once for each, with an empty
// range after the first.
std::vector<TemplateTag> findTemplateTags(std::string_view text, std::string_view fileName);

// Whether its extension is that of any kind of template.
bool isNamedAsTemplate(std::string_view fileName);

}  // namespace condor_policy::config
