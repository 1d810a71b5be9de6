#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "editor/diagnostics.h"
#include "editor/requests.h"
#include "engine/source/collections.h"
#include "lint/edits.h"
#include "lint/fix/judge.h"

namespace condor_policy::editor {
namespace {

// Nothing where a comment would not reach the finding.
std::optional<lint::Fix> suppressionOf(const lint::Report& report, const lint::FindingPlace& place) {
  const SourceFile& file = *place.statement.file;
  const Span line = file.lineAt(place.statement.begin);
  const bool isContinuation = line.begin > 0 && trim(file.lineAt(line.begin - 1).text()).ends_with('\\');
  if (report.rule->checkComment != nullptr || isContinuation) return std::nullopt;
  const std::string_view text = withoutByteOrderMark(line.text());
  const std::size_t begin = file.spanOf(text).begin;
  const bool isAboutMark = begin > line.begin && place.span.file == &file && place.span.begin < begin;
  if (isAboutMark) return std::nullopt;
  const std::string_view indent = text.substr(0, text.size() - trimLeft(text).size());
  return lint::Fix::replace({&file, begin, begin},
                            cat(indent, "# condor-policy: ignore ", report.rule->name, "\n"),
                            lint::Safety::Safe, cat("Ignore ", report.rule->name, " here"));
}

lint::Fix judged(lint::Report report, lint::Fix fix, const CheckedPool& checked) {
  report.fix = std::move(fix);
  std::vector<lint::Report> reports = {std::move(report)};
  lint::judgeFixes(reports, lint::EditedPool::unedited(checked.pool), checked.reload);
  return *std::move(reports.front().fix);
}

// Null if the editor would see no change, as when a byte-order mark is removed.
Json workspaceEditOf(const lint::Fix& fix, const Revision& revision) {
  std::map<std::string, std::vector<Json>> byUri;
  std::set<std::tuple<std::string, std::size_t, std::string>> seen;
  for (const lint::Edit& edit : fix.edits) {
    const std::string uri = revision.uriOf(*edit.span.file);
    const Json range = revision.rangeOf(edit.span);
    const bool isEmpty = edit.replacement.empty() && range["start"].dump() == range["end"].dump();
    if (!isEmpty && seen.emplace(uri, edit.span.begin, edit.replacement).second)
      byUri[uri].push_back(Json::object({{"range", range}, {"newText", lint::replacementText(edit)}}));
  }
  Json changes = Json::object();
  for (const auto& [uri, edits] : byUri) changes.set(uri, Json::array(edits));
  return byUri.empty() ? Json() : Json::object({{"changes", changes}});
}

std::string titleOf(const lint::Fix& fix) {
  std::set<std::string> files;
  for (const lint::Edit& edit : fix.edits) files.insert(edit.span.file->name());
  const char* const safety = fix.edits.empty()                  ? ""
                             : fix.safety == lint::Safety::Safe ? " (safe)"
                                                                : " (changes behaviour)";
  return printable(cat("Fix", safety, ": ", fix.description,
                       files.size() > 1 ? cat(", in ", files.size(), " files") : ""));
}

}  // namespace

Json codeActions(const Cursor& cursor, const Json& params) {
  const std::vector<Json>& only = params["context"]["only"].items();
  const auto isOurs = [](const Json& kind) { return kind.string().empty() || kind.string() == "quickfix"; };
  if (!only.empty() && std::ranges::none_of(only, isOurs)) return Json::array();
  Revision& revision = cursor.revision;
  const SourceFile& file = *cursor.in.file;
  const std::size_t end = std::max(cursor.offset, revision.offsetIn(file, params["range"]["end"]));
  // A selection of whole lines ends at the start of the next.
  const bool endsLine = end > cursor.offset && file.lineAt(end).begin == end;
  const Span lines{&file, file.lineAt(cursor.offset).begin, file.lineAt(end - (endsLine ? 1 : 0)).end};
  const auto isAskedFor = [&](const lint::FindingPlace& place) {
    return isInFile(place.span) && place.span.begin <= lines.end && lines.begin <= place.span.end &&
           revision.uriOf(*place.span.file) == cursor.document.uri;
  };
  const Revision::Findings findings = revision.findingsSoFar();

  std::vector<Json> fixes;
  std::vector<Json> suppressions;
  std::set<std::pair<const lint::Rule*, std::size_t>> suppressed;
  // Each trial reads the pool again.
  constexpr std::size_t kMostFindings = 12;
  std::size_t count = 0;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const CheckedPool& checked = revision.pools()[i];
    for (const lint::Report& report : findings[i]) {
      const lint::FindingPlace* const place = firstThat(report.places, isAskedFor);
      if (place == nullptr || ++count > kMostFindings) continue;
      const Json diagnostics =
          Json::array().push(toProtocol(diagnosticAt(report, *place, checked.pool), revision));
      const auto action = [&diagnostics](const std::string& title) {
        return Json::object({{"title", title}, {"kind", "quickfix"}, {"diagnostics", diagnostics}});
      };
      if (report.fix && lint::canApply(*report.fix)) {
        const lint::Fix fix = judged(report, *report.fix, checked);
        if (const Json edit = workspaceEditOf(fix, revision); !edit.isNull()) {
          fixes.push_back(
              action(titleOf(fix)).set("edit", edit).set("isPreferred", fix.safety == lint::Safety::Safe));
        } else if (revision.settings().takesDisabledActions) {
          fixes.push_back(
              action(titleOf(fix)).set("disabled", Json::object({{"reason", "it must be done by hand"}})));
        }
      }
      const std::optional<lint::Fix> comment = suppressionOf(report, *place);
      if (!comment || !suppressed.emplace(report.rule, place->statement.begin).second) continue;
      if (const Json edit = workspaceEditOf(judged(report, *comment, checked), revision); !edit.isNull())
        suppressions.push_back(action(comment->description).set("edit", edit));
    }
  }
  addAll(fixes, suppressions);
  return Json::array(fixes);
}

}  // namespace condor_policy::editor
