#include "lint/report/annotations.h"

#include <algorithm>
#include <map>

#include "lint/baseline.h"
#include "lint/report/scope.h"

namespace condor_policy::lint {
namespace {

// `special` are the characters that would end the value.
std::string escapeForGitHub(std::string_view text, std::string_view special) {
  return percentEncode(text, [special](char c) { return c == '%' || hasItem(special, c); });
}

std::string gitHubPlace(const Span& span, const RepositoryPaths& paths) {
  if (!span) return "";
  const std::size_t line = span.position().line;
  const std::size_t endLine = span.file->position(span.end).line;
  std::string text = cat("file=", escapeForGitHub(printable(paths.of(span)), ":,"), ",line=", line,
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

Json gitLabIssue(std::string_view check, const std::string& description, const std::string& fingerprint,
                 Severity severity, const std::string& path, std::size_t line) {
  const Json lines = Json::object({{"begin", std::max<std::size_t>(line, 1)}});
  return Json::object({{"type", "issue"},
                       {"check_name", check},
                       {"description", description},
                       {"fingerprint", fingerprint},
                       {"severity", gitLabSeverity(severity)},
                       {"location", Json::object({{"path", path}, {"lines", lines}})}});
}

std::string fullText(const Report& report, const RepositoryPaths& paths) {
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
  for (std::string& line : lines) line = printable(paths.inText(line));
  return join(lines, "\n");
}

}  // namespace

std::vector<Annotation> annotationsOf(const LintOutcome& outcome, const RepositoryPaths& paths) {
  std::vector<Annotation> annotations;
  std::map<std::string, std::size_t> repeats;
  for (const Report& report : outcome.reports) {
    const std::string text = fullText(report, paths);
    for (const FindingPlace& place : report.places) {
      const std::string key = cat(paths.of(place.span), ":", fingerprint(*report.rule, place.statement));
      annotations.push_back({&report, place, digest(cat(key, ":", ++repeats[key])), text});
    }
  }
  return annotations;
}

std::vector<FileNotice> fileNoticesOf(const pool::Pool& pool, const RepositoryPaths& paths) {
  std::vector<FileNotice> notices;
  for (const config::UnreadFile* file : leftOutOf(pool).all()) {
    if (file->reason == config::UnreadReason::Elsewhere) continue;
    config::UnreadFile renamed = *file;
    renamed.name = paths.of(file->name);
    const bool isAskedFor = file->span && file->span.file->origin() == Origin::File;
    notices.push_back({file->mayDefine ? "not-read" : "absent", printable(config::describeLeftOut(renamed)),
                       isAskedFor ? paths.of(file->span) : renamed.name,
                       isAskedFor ? file->span.position().line : 0});
  }
  return notices;
}

std::size_t characterColumn(const SourceFile& file, std::size_t offset) {
  const std::size_t bytes = file.position(offset).column - 1;
  const std::string_view before = file.text().substr(offset - bytes, bytes);
  return 1 + std::ranges::count_if(before, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string renderGitHub(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths) {
  std::string text;
  for (const Annotation& annotation : annotationsOf(outcome, paths)) {
    const Report& report = *annotation.report;
    text += cat("::", report.severity == Severity::Note ? "notice" : severityName(report.severity), " ",
                gitHubPlace(annotation.place.span, paths), "title=", report.rule->name,
                "::", escapeForGitHub(annotation.text, "\n"), "\n");
  }
  for (const FileNotice& notice : fileNoticesOf(pool, paths)) {
    text += cat("::notice file=", escapeForGitHub(printable(notice.path), ":,"),
                notice.line > 0 ? cat(",line=", notice.line) : "", ",title=", notice.kind,
                "::", escapeForGitHub(notice.message, ""), "\n");
  }
  return text;
}

std::string renderGitLab(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths) {
  Json issues = Json::array();
  for (const auto& [report, place, fingerprint, text] : annotationsOf(outcome, paths)) {
    issues.push(gitLabIssue(report->rule->name, printable(paths.inText(report->message)), fingerprint,
                            report->severity, paths.of(place.span), place.span.position().line));
  }
  for (const FileNotice& notice : fileNoticesOf(pool, paths)) {
    issues.push(gitLabIssue(notice.kind, notice.message, digest(cat(notice.path, ":", notice.message)),
                            Severity::Note, notice.path, notice.line));
  }
  return issues.dump() + "\n";
}

}  // namespace condor_policy::lint
