#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/source_file.h"
#include "engine/source/terminal.h"

namespace condor_policy {

enum class Severity { Note, Warning, Error };

std::string_view severityName(Severity severity);
std::optional<Severity> severityNamed(std::string_view name);

// Another place that bears on a diagnostic, or with no span a further remark.
struct Note {
  Span span;
  std::string message;
};

// Messages start in lower case and end without a full stop, as a compiler's do.
struct Diagnostic {
  std::string message;
  Span span = {};
  std::vector<Note> notes = {};
  Severity severity = Severity::Error;
};

// "file:line:column: error: message", the line with a caret under the span, then each note likewise.
std::string render(const Diagnostic& diagnostic, Palette palette = {});

// The span's first line behind `prefix`, and under it a caret followed by `label`. A long line is cut down to
// the part around the span.
std::string renderExcerpt(const Span& span, std::string_view prefix = {}, std::string_view label = {},
                          Palette palette = {});

}  // namespace condor_policy
