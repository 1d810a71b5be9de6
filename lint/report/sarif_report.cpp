#include "lint/report/sarif_report.h"

#include <algorithm>
#include <map>

#include "lint/edits.h"
#include "lint/report/annotations.h"
#include "lint/report/rule_pages.h"
#include "lint/report/scope.h"

namespace condor_policy::lint {
namespace {

// In a SARIF message "{0}" is a placeholder and "[text](target)" a link.
Json sarifMessage(std::string_view text) {
  const bool mayHoldLink = hasText(text, "](");
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (mayHoldLink && (c == '[' || c == ']' || c == '\\')) escaped += '\\';
    escaped += c;
  }
  return Json::object({{"text", escaped}});
}

Json sarifArtifact(const std::string& name) {
  const std::string path = percentEncode(
      name, [](char c) { return !isWordCharacter(c) && c != '/' && c != '.' && c != '-' && c != '~'; });
  return Json::object({{"uri", path.starts_with('/') ? "file://" + path : path}});
}

Json sarifRegion(const Span& span) {
  return Json::object({{"startLine", span.position().line},
                       {"startColumn", characterColumn(*span.file, span.begin)},
                       {"endLine", span.file->position(span.end).line},
                       {"endColumn", characterColumn(*span.file, span.end)}});
}

Json sarifLocation(const Span& span, const RepositoryPaths& paths) {
  return Json::object({{"physicalLocation", Json::object({{"artifactLocation", sarifArtifact(paths.of(span))},
                                                          {"region", sarifRegion(span)}})}});
}

Json sarifFix(const Fix& fix, const RepositoryPaths& paths) {
  std::map<std::string_view, std::vector<const Edit*>> byFile;
  for (const Edit& edit : fix.edits) byFile[edit.span.file->name()].push_back(&edit);
  const auto replacementJson = [](const Edit* edit) {
    return Json::object({{"deletedRegion", sarifRegion(edit->span)},
                         {"insertedContent", Json::object({{"text", replacementText(*edit)}})}});
  };
  Json changes = Json::array();
  for (const auto& [name, edits] : byFile) {
    changes.push(Json::object({{"artifactLocation", sarifArtifact(paths.of(edits.front()->span))},
                               {"replacements", Json::array(edits, replacementJson)}}));
  }
  return Json::object({{"description", sarifMessage(printable(describeFix(fix)))},
                       {"artifactChanges", changes},
                       {"properties", Json::object({{"safe", fix.safety == Safety::Safe}})}});
}

Json sarifResult(const Annotation& annotation, const Rules& rules, const RepositoryPaths& paths) {
  const Report& report = *annotation.report;
  Json result = Json::object(
      {{"ruleId", report.rule->name},
       {"ruleIndex", std::ranges::find(rules, report.rule) - rules.begin()},
       {"level", severityName(report.severity)},
       {"message", sarifMessage(annotation.text)},
       {"partialFingerprints", Json::object({{"condorPolicy/v1", annotation.fingerprint}})},
       {"properties",
        Json::object({{"hosts", Json::array(mapEach(annotation.place.hosts, &pool::Host::name))}})}});
  if (annotation.place.span)
    result.set("locations", Json::array().push(sarifLocation(annotation.place.span, paths)));
  Json related = Json::array();
  for (const Note& note : report.related) {
    if (!note.span || note.span.file->origin() != Origin::File) continue;
    related.push(sarifLocation(note.span, paths)
                     .set("id", related.items().size())
                     .set("message", sarifMessage(printable(paths.inText(note.message)))));
  }
  if (!related.items().empty()) result.set("relatedLocations", related);
  // The fix covers every place, so it goes with the first alone.
  if (report.fix && annotation.place.span == report.place().span && !editsToShow(*report.fix).empty()) {
    result.set("fixes", Json::array().push(sarifFix(*report.fix, paths)));
  }
  return result;
}

Json sarifNotification(const FileNotice& notice) {
  Json place = Json::object({{"artifactLocation", sarifArtifact(notice.path)}});
  if (notice.line > 0) place.set("region", Json::object({{"startLine", notice.line}}));
  return Json::object({{"level", notice.kind == "absent" ? "note" : "warning"},
                       {"message", sarifMessage(notice.message)},
                       {"locations", Json::array().push(Json::object({{"physicalLocation", place}}))}});
}

Json sarifRule(const Rule* rule) {
  return Json::object({{"id", rule->name},
                       {"shortDescription", sarifMessage(withLinesJoined(rule->summary))},
                       {"fullDescription", sarifMessage(withLinesJoined(rule->why))},
                       {"help", sarifMessage(renderRulePage(*rule, {}))},
                       {"defaultConfiguration", Json::object({{"level", severityName(rule->severity)}})},
                       {"properties", Json::object({{"tags", Json::array().push(rule->group->name)}})}});
}

}  // namespace

std::string renderSarif(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths,
                        const Rules& rules, std::string_view programVersion) {
  const Json driver = Json::object(
      {{"name", "condor-policy"}, {"version", programVersion}, {"rules", Json::array(rules, sarifRule)}});
  const auto resultJson = [&](const Annotation& annotation) { return sarifResult(annotation, rules, paths); };
  const Json invocation = Json::object(
      {{"executionSuccessful", true},
       {"toolExecutionNotifications", Json::array(fileNoticesOf(pool, paths), sarifNotification)}});
  const Json run = Json::object({{"tool", Json::object({{"driver", driver}})},
                                 {"invocations", Json::array().push(invocation)},
                                 {"columnKind", "unicodeCodePoints"},
                                 {"results", Json::array(annotationsOf(outcome, paths), resultJson)},
                                 {"properties", Json::object({{"condorVersion", pool.version().text()}})}});
  const char* const schema =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  const Json log =
      Json::object({{"$schema", schema}, {"version", "2.1.0"}, {"runs", Json::array().push(run)}});
  return log.dump() + "\n";
}

}  // namespace condor_policy::lint
