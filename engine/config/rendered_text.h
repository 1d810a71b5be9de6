// Config text that a template, or a block within another file, gives. Its spans are those of the file that
// people edit. engine/repository makes these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/config/statement.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

enum class ControlTagKind : std::uint8_t { Open, Next, Close };

// A template's condition around whole statements.
struct ControlTag {
  ControlTagKind kind = ControlTagKind::Open;
  // Its place in RenderedText::text.
  std::size_t offset = 0;
  Span span;
  // Unknown, or No for an arm that other settings would take.
  Taken taken = Taken::Unknown;
};

struct RenderedText {
  TracedText text;
  std::vector<ControlTag> tags = {};
};

}  // namespace condor_policy::config
