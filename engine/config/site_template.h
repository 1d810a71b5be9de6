// Turns a site's own template (Jinja, ERB, EPP, placeholders) into config text with holes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/traced_text.h"

namespace condor_policy::config {

// A tag of a control block that holds whole statements.
struct ControlTag {
  enum class Kind : std::uint8_t { Open, Next, Close };
  Kind kind = Kind::Open;
  // Its place in SiteTemplate::text.
  std::size_t offset = 0;
  Span span;
  // For Open: up to the closing tag.
  Span blockSpan;
};

struct SiteTemplate {
  // Its spans are those of the template. A block that starts or ends inside a statement is one hole.
  TracedText text;
  std::vector<ControlTag> tags;
};

// Nothing if the text has no tags. For `values`, see LoadOptions::templateValues.
std::optional<SiteTemplate> readSiteTemplate(const Span& source,
                                             const std::map<std::string, std::string>& values);

}  // namespace condor_policy::config
