#include "editor/diagnostics.h"

#include <utility>

#include "editor/channel.h"
#include "lint/report/scope.h"

namespace condor_policy::editor {
namespace {

// Text before and after the one stretch that differs is taken to have stayed.
Span movedSpan(const Span& span, Revision& revision) {
  if (!isInFile(span)) return {};
  const Result<const SourceFile*> file = revision.sources().open(span.file->name());
  if (!file) return {};
  const std::string_view before = span.file->text();
  const std::string_view after = (*file)->text();
  if (after.starts_with(before.substr(0, span.end))) return {*file, span.begin, span.end};
  if (!after.ends_with(before.substr(span.begin))) return {};
  return {*file, after.size() - (before.size() - span.begin), after.size() - (before.size() - span.end)};
}

}  // namespace

RuleDiagnostic diagnosticAt(const lint::Report& report, const lint::FindingPlace& place,
                            const pool::Pool& pool) {
  constexpr std::size_t kMostHostsNamed = 4;
  Diagnostic diagnostic{report.message, place.span, report.related, report.severity};
  for (const lint::FindingPlace& other : report.places) {
    constexpr std::size_t kMostLinked = 20;
    if (diagnostic.notes.size() >= report.related.size() + kMostLinked) break;
    if (other.span != place.span) diagnostic.notes.push_back({other.span, "the same here"});
  }
  const auto remark = [&diagnostic](std::string text) { diagnostic.notes.push_back({{}, std::move(text)}); };
  if (report.hosts.size() > 1 && report.hosts.size() < pool.hosts().size())
    remark("on " + listInWords(lint::hostNames(report), "and", kMostHostsNamed));
  for (const std::string& evidence : report.evidence) remark("evidence: " + evidence);
  // A fix with edits is a code action, and is judged when that is asked for.
  if (report.fix && report.fix->edits.empty()) remark(lint::describeFix(*report.fix));
  return {report.rule, std::move(diagnostic)};
}

std::vector<RuleDiagnostic> diagnosticsOf(Revision& revision, const Revision::Findings& findings) {
  std::vector<RuleDiagnostic> found;
  for (const Diagnostic& problem : revision.problems()) found.push_back({nullptr, problem});
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (const lint::Report& report : findings[i]) {
      for (const lint::FindingPlace& place : report.places) {
        if (isInFile(place.span)) found.push_back(diagnosticAt(report, place, revision.pools()[i].pool));
      }
    }
  }
  return found;
}

std::optional<RuleDiagnostic> carryOver(RuleDiagnostic earlier, Revision& revision) {
  Diagnostic& diagnostic = earlier.diagnostic;
  diagnostic.span = movedSpan(diagnostic.span, revision);
  if (!diagnostic.span) return std::nullopt;
  for (Note& note : diagnostic.notes) note.span = movedSpan(note.span, revision);
  return earlier;
}

Json toProtocol(const RuleDiagnostic& found, const Revision& revision) {
  const Diagnostic& diagnostic = found.diagnostic;
  std::string message = printable(diagnostic.message);
  Json related = Json::array();
  for (const Note& note : diagnostic.notes) {
    if (isInFile(note.span)) {
      related.push(
          Json::object({{"location", revision.locationOf(note.span)}, {"message", printable(note.message)}}));
      continue;
    }
    for (const std::string_view line : splitAny(note.message, "\n")) message += "\n" + printable(line);
  }
  Json result = Json::object({{"range", revision.rangeOf(diagnostic.span)},
                              {"severity", severityNumber(diagnostic.severity)},
                              {"source", "condor-policy"},
                              {"message", message}});
  if (found.rule != nullptr) result.set("code", found.rule->name);
  if (!related.items().empty()) result.set("relatedInformation", std::move(related));
  return result;
}

}  // namespace condor_policy::editor
