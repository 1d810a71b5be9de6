#include <algorithm>
#include <map>
#include <utility>

#include "editor/requests.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"

namespace condor_policy::editor {
namespace {

using config::Statement;
using config::StatementKind;

// The protocol's SymbolKind.
enum class OutlineIcon {
  File = 1,
  Module = 2,
  Namespace = 3,
  Property = 7,
  Function = 12,
  Variable = 13,
  Event = 24
};

struct OutlineEntry {
  std::string name;
  std::string detail;
  OutlineIcon icon = OutlineIcon::Variable;
  Span whole;
  Span label;
  std::vector<OutlineEntry> children = {};
};

std::string shortened(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  const std::string hidden = hideSecrets(text);
  std::string line = printable(join(splitAny(hidden, " \t\r\n"), " "));
  if (line.size() <= kLongest) return line;
  const std::size_t cut = line.rfind(' ', kLongest);
  return cut == std::string::npos ? "..." : line.substr(0, cut) + " ...";
}

std::optional<OutlineEntry> entryFor(const Statement& statement, CondorVersion version) {
  const Span label = statement.span.contains(statement.nameSpan) ? statement.nameSpan : statement.span;
  const auto wholeLine = [&](OutlineIcon icon) {
    return OutlineEntry{printable(trim(statement.span.text())), "", icon, statement.span, label};
  };
  switch (statement.kind) {
    case StatementKind::Assignment: break;
    case StatementKind::Use: return wholeLine(OutlineIcon::Module);
    case StatementKind::Include: return wholeLine(OutlineIcon::File);
    case StatementKind::If:
    case StatementKind::Elif:
    case StatementKind::Else: return wholeLine(OutlineIcon::Namespace);
    default: return std::nullopt;
  }
  const std::optional<facts::KnobFacts> knob = facts::findKnob(statement.name, version);
  const OutlineIcon icon = holdsTransform(withoutPrefix(statement.name)) ? OutlineIcon::Function
                           : knob && !knob->loose                        ? OutlineIcon::Property
                                                                         : OutlineIcon::Variable;
  return OutlineEntry{printable(statement.nameUnknown ? label.text() : statement.name),
                      shortened(hideSecretValue(statement.name, statement.value.display())), icon,
                      statement.span, label};
}

std::vector<OutlineEntry> outlineOfConfig(const Cursor& cursor) {
  std::map<std::size_t, const Statement*> inOrder;
  for (const pool::Host* host : cursor.in.hosts) {
    for (const Statement& statement : host->config().statements()) {
      if (statement.provider == config::Provider::File && statement.span.file == cursor.in.file)
        inOrder.try_emplace(statement.span.begin, &statement);
    }
  }
  // The file, and then each arm that is open.
  std::vector<OutlineEntry> open(1);
  const auto closeArm = [&open] {
    OutlineEntry arm = std::move(open.back());
    open.pop_back();
    for (const OutlineEntry& child : arm.children) arm.whole.end = std::max(arm.whole.end, child.whole.end);
    open.back().children.push_back(std::move(arm));
  };
  for (const auto& [begin, statement] : inOrder) {
    using Kind = StatementKind;
    const Kind kind = statement->kind;
    if (open.size() > 1 && (kind == Kind::Elif || kind == Kind::Else || kind == Kind::Endif)) closeArm();
    std::optional<OutlineEntry> entry = entryFor(*statement, cursor.version());
    if (!entry || entry->name.empty()) continue;
    constexpr std::size_t kDeepest = 64;
    (entry->icon == OutlineIcon::Namespace && open.size() < kDeepest ? open : open.back().children)
        .push_back(*std::move(entry));
  }
  while (open.size() > 1) closeArm();
  return std::move(open.front().children);
}

std::vector<OutlineEntry> outlineOfSubmitFile(const Cursor& cursor) {
  const SourceFile& file = *cursor.in.file;
  std::map<std::size_t, OutlineEntry> inOrder;
  for (const schedd::SubmitLine& line : surveyOf(file, cursor.in.checked->pool).lines) {
    if (line.span.file != &file || !line.span.contains(line.name.span)) continue;
    inOrder[line.span.begin] = {printable(line.name.span.text()),
                                shortened(hideSecretValue(line.name.text, line.value.text)),
                                OutlineIcon::Property, line.span, line.name.span};
  }
  for (const std::string_view line : splitAny(file.text(), "\r\n")) {
    const std::vector<std::string_view> words = splitAny(line, " \t");
    const Span span = file.spanOf(trim(line));
    if (!words.empty() && equalsIgnoreCase(words.front(), "queue"))
      inOrder.try_emplace(span.begin, OutlineEntry{shortened(line), "", OutlineIcon::Event, span, span});
  }
  return mapEach(inOrder, [](const auto& entry) { return entry.second; });
}

void addEntries(const std::vector<OutlineEntry>& entries, const Revision& revision, Json& list) {
  for (const OutlineEntry& entry : entries) {
    Json symbol = Json::object({{"name", entry.name}, {"kind", static_cast<int>(entry.icon)}});
    if (!revision.settings().takesNestedOutline) {
      list.push(symbol.set("location", revision.locationOf(entry.whole)));
      addEntries(entry.children, revision, list);
      continue;
    }
    Json children = Json::array();
    addEntries(entry.children, revision, children);
    list.push(symbol.set("detail", entry.detail)
                  .set("range", revision.rangeOf(entry.whole))
                  .set("selectionRange", revision.rangeOf(entry.label))
                  .set("children", std::move(children)));
  }
}

}  // namespace

Json outline(const Cursor& cursor, const Json& /*params*/) {
  Json list = Json::array();
  addEntries(cursor.in.isSubmitFile ? outlineOfSubmitFile(cursor) : outlineOfConfig(cursor), cursor.revision,
             list);
  return list;
}

}  // namespace condor_policy::editor
