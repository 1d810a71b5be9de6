// Turns a site's own template (Jinja, ERB, EPP, placeholders) into config text with holes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/rendered_text.h"

namespace condor_policy::config {

// Nothing if the text has no tags. For `values`, see LoadOptions::templateValues.
std::optional<RenderedText> readSiteTemplate(const Span& source,
                                             const std::map<std::string, std::string>& values);

}  // namespace condor_policy::config
