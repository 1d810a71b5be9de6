#include "engine/source/diagnostic.h"

#include <algorithm>

#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

constexpr std::size_t kExcerptBytes = 140;
constexpr std::size_t kLeadBytes = 50;

// Moves back to the start of a UTF-8 character, so that a cut splits none.
std::size_t characterStart(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return at;
}

Colour colourOf(Severity severity) {
  switch (severity) {
    case Severity::Error: return Colour::Red;
    case Severity::Warning: return Colour::Magenta;
    case Severity::Note: break;
  }
  return Colour::Cyan;
}

std::string renderOne(Severity severity, const Span& span, std::string_view message, Palette palette) {
  std::string text;
  if (span) {
    const bool isFile = span.file->origin() == Origin::File;
    text = palette(Colour::Bold, printable(isFile ? cat(span.place(), ":", span.position().column, ": ")
                                                  : span.place() + ": "));
  }
  text += palette(colourOf(severity), cat(severityName(severity), ": "));
  text += severity == Severity::Note ? printable(message) : palette(Colour::Bold, printable(message));
  return text + "\n" + renderExcerpt(span, {}, {}, palette);
}

}  // namespace

std::string_view severityName(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: break;
  }
  return "note";
}

std::optional<Severity> severityNamed(std::string_view name) {
  for (const Severity severity : {Severity::Note, Severity::Warning, Severity::Error}) {
    if (severityName(severity) == name) return severity;
  }
  return std::nullopt;
}

std::string render(const Diagnostic& diagnostic, Palette palette) {
  std::string text = renderOne(diagnostic.severity, diagnostic.span, diagnostic.message, palette);
  for (const Note& note : diagnostic.notes)
    text += renderOne(Severity::Note, note.span, note.message, palette);
  return text;
}

std::string renderExcerpt(const Span& span, std::string_view prefix, std::string_view label,
                          Palette palette) {
  if (!span) return {};
  const ShownLine shown = shownLineOf(span);
  const std::string_view line = shown.text;
  if (line.empty()) return {};

  const std::size_t begin = shown.begin;
  const bool fitsFromStart = line.size() <= kExcerptBytes || begin <= kExcerptBytes - kLeadBytes;
  const std::size_t from = fitsFromStart ? 0 : characterStart(line, begin - kLeadBytes);
  const std::size_t to = std::max(begin, characterStart(line, std::min(line.size(), from + kExcerptBytes)));
  const std::size_t end = std::clamp(shown.end, begin, to);

  const std::string before =
      cat(printable(prefix), from > 0 ? "..." : "", printable(line.substr(from, begin - from)));
  const std::string marked = printable(line.substr(begin, end - begin));
  const std::string caret = "^" + std::string(std::max<std::size_t>(displayWidth(marked), 1) - 1, '~');
  return cat(before, marked, printable(line.substr(end, to - end)), to < line.size() ? "..." : "", "\n",
             std::string(displayWidth(before), ' '),
             palette(Colour::Green, label.empty() ? caret : cat(caret, " ", printable(label))), "\n");
}

}  // namespace condor_policy
