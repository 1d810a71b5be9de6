#include "engine/source/diagnostic.h"

#include <algorithm>
#include <array>

#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

constexpr std::size_t kExcerptBytes = 140;
constexpr std::size_t kLeadBytes = 50;
// In the order of Severity.
constexpr std::array<std::string_view, 3> kSeverityNames = {"note", "warning", "error"};
constexpr std::array kSeverityColours = {Colour::Cyan, Colour::Magenta, Colour::Red};

std::string renderOne(Severity severity, const Span& span, std::string_view message, Palette palette) {
  std::string text;
  if (span) {
    const bool isFile = span.file->origin() == Origin::File;
    text = palette(Colour::Bold, printable(isFile ? cat(span.place(), ":", span.position().column, ": ")
                                                  : span.place() + ": "));
  }
  text += palette(kSeverityColours[static_cast<std::size_t>(severity)], cat(severityName(severity), ": "));
  text += severity == Severity::Note ? printable(message) : palette(Colour::Bold, printable(message));
  return text + "\n" + renderExcerpt(span, {}, {}, palette);
}

}  // namespace

std::string_view severityName(Severity severity) {
  return kSeverityNames[static_cast<std::size_t>(severity)];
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
