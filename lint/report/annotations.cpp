#include "lint/report/annotations.h"

#include <algorithm>
#include <map>

#include "lint/baseline.h"
#include "lint/report/scope.h"

namespace condor_policy::lint {
namespace {

// `special` are the characters that would end the value.
std::string escapeForGitHub(std::string_view text, std::string_view special) {
  return percentEncode(text,
                       [special](char c) { return c == '%' || special.find(c) != std::string_view::npos; });
}

std::string gitHubPlace(const Span& span) {
  if (!span) return "";
  const std::size_t line = span.position().line;
  const std::size_t endLine = span.file->position(span.end).line;
  std::string text = cat("file=", escapeForGitHub(printable(span.file->name()), ":,"), ",line=", line,
                         ",endLine=", endLine, ",");
  // GitHub takes columns only for an annotation on one line, and its end column is the last one marked.
  if (line != endLine) return text;
  const std::size_t column = characterColumn(*span.file, span.begin);
  return cat(text, "col=", column, ",endColumn=", std::max(column, characterColumn(*span.file, span.end) - 1),
             ",");
}

std::string_view gitLabSeverity(Severity severity) {
  return severity == Severity::Error ? "critical" : severity == Severity::Warning ? "major" : "info";
}

}  // namespace

std::vector<Annotation> annotationsOf(const Outcome& outcome) {
  std::vector<Annotation> annotations;
  std::map<std::string, std::size_t> repeats;
  for (const Report& report : outcome.reports) {
    for (const Place& place : report.places) {
      const std::string key = cat(place.fileName(), ":", fingerprint(*report.rule, place.statement));
      annotations.push_back({&report, place, digest(cat(key, ":", ++repeats[key]))});
    }
  }
  return annotations;
}

std::string fullText(const Report& report) {
  constexpr std::size_t kMostHostsListed = 6;
  std::vector<std::string> lines = {report.message};
  for (const Note& note : report.related)
    lines.push_back(cat(note.span ? note.span.place() + ": " : "", note.message));
  for (const std::string& evidence : report.evidence) {
    const std::string text = "evidence: " + evidence;
    for (const std::string_view line : splitAny(text, "\n")) lines.emplace_back(line);
  }
  if (report.hosts.size() > 1)
    lines.push_back("hosts: " + listInWords(hostNames(report), "and", kMostHostsListed));
  if (report.fix) lines.push_back(describeFix(*report.fix));
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

std::size_t characterColumn(const SourceFile& file, std::size_t offset) {
  const std::size_t bytes = file.position(offset).column - 1;
  const std::string_view before = file.text().substr(offset - bytes, bytes);
  return 1 + std::count_if(before.begin(), before.end(), [](char c) { return (c & 0xC0) != 0x80; });
}

std::string renderGitHub(const Outcome& outcome) {
  std::string text;
  for (const Annotation& annotation : annotationsOf(outcome)) {
    const Report& report = *annotation.report;
    text += cat("::", report.severity == Severity::Note ? "notice" : severityName(report.severity), " ",
                gitHubPlace(annotation.place.span), "title=", report.rule->name,
                "::", escapeForGitHub(fullText(report), "\n"), "\n");
  }
  return text;
}

std::string renderGitLab(const Outcome& outcome) {
  const auto issueJson = [](const Annotation& annotation) {
    const Report& report = *annotation.report;
    const std::size_t line = std::max<std::size_t>(annotation.place.span.position().line, 1);
    return Json::object({{"type", "issue"},
                         {"check_name", report.rule->name},
                         {"description", printable(report.message)},
                         {"fingerprint", annotation.fingerprint},
                         {"severity", gitLabSeverity(report.severity)},
                         {"location", Json::object({{"path", annotation.place.fileName()},
                                                    {"lines", Json::object({{"begin", line}})}})}});
  };
  return Json::array(annotationsOf(outcome), issueJson).dump() + "\n";
}

}  // namespace condor_policy::lint
