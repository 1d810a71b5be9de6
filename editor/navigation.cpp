#include "editor/navigation.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "editor/early_value.h"
#include "editor/requests.h"
#include "editor/variables.h"
#include "engine/source/collections.h"
#include "explain/knob/history.h"
#include "lint/statement_index.h"

namespace condor_policy::editor {
namespace {

Json locationsOf(const std::vector<Span>& spans, const Revision& revision) {
  std::set<std::tuple<std::string, std::size_t>> seen;
  Json locations = Json::array();
  for (const Span& span : spans) {
    if (isInFile(span) && seen.emplace(revision.uriOf(*span.file), span.begin).second)
      locations.push(revision.locationOf(span));
  }
  return locations;
}

std::vector<Occurrence> namesakesOf(const Occurrence& symbol, const Cursor& cursor) {
  if (symbol.kind == SymbolKind::Variable) return occurrencesOfVariable(symbol, cursor);
  std::vector<Occurrence> found;
  const auto isNamesake = [&symbol](const Occurrence& one) { return symbol.namesTheSameAs(one); };
  const pool::Pool& pool = cursor.in.checked->pool;
  for (const pool::Host* host : cursor.poolHosts()) addAll(found, allThat(occurrencesOn(*host), isNamesake));
  for (const SourceFile* file : lint::submitFilesOf(pool)) {
    if (file == cursor.in.file || symbol.kind == SymbolKind::Attribute)
      addAll(found, allThat(occurrencesInSubmitFile(*file, pool), isNamesake));
  }
  return found;
}

std::vector<Span> assignmentsInForce(const Occurrence& macro, const Cursor& cursor) {
  using explain::AssignmentEffect;
  std::vector<Span> spans;
  for (const pool::Host* host : cursor.in.hosts) {
    for (const pool::Daemon* daemon : host->daemons()) {
      for (const explain::KnobAssignment& each : explain::historyOfKnob(daemon->config(), macro.name)) {
        if (each.statement != nullptr && each.effect <= AssignmentEffect::Conditional)
          spans.push_back(each.statement->nameSpan);
      }
    }
  }
  return spans;
}

// STARTD_ATTRS and its kin make an attribute of a macro: its assignments, and the items that list it.
std::vector<Occurrence> publishersOf(const Occurrence& attribute, const Cursor& cursor) {
  if (attribute.kind != SymbolKind::Attribute) return {};
  std::vector<Occurrence> macros = namesakesOf({SymbolKind::Macro, attribute.name}, cursor);
  const auto isListed = [](const Occurrence& one) {
    return !one.isDefinition && knobsListedBy(withoutPrefix(one.statement->name), one.host->version());
  };
  if (std::ranges::none_of(macros, isListed)) return {};
  std::erase_if(macros, [&isListed](const Occurrence& one) { return !one.isDefinition && !isListed(one); });
  return macros;
}

std::vector<Occurrence> occurrencesOf(const Occurrence& symbol, const Cursor& cursor) {
  std::vector<Occurrence> found = namesakesOf(symbol, cursor);
  addAll(found, publishersOf(symbol, cursor));
  return found;
}

// Those that lead to any of the same files.
std::vector<Span> includesLike(const Occurrence& include, const Cursor& cursor) {
  const std::vector<const SourceFile*> files = filesIncludedBy(include, cursor);
  std::vector<Span> spans = {include.span};
  for (const pool::Host* host : cursor.poolHosts()) {
    for (const config::ReadFile& read : host->config().files()) {
      if (read.via != nullptr && !read.via->span.contains(include.span) && hasItem(files, read.file))
        spans.push_back(read.via->span);
    }
  }
  return spans;
}

}  // namespace

std::vector<const SourceFile*> filesIncludedBy(const Occurrence& include, const Cursor& cursor) {
  std::vector<const SourceFile*> files;
  if (cursor.in.isSubmitFile) {
    const auto file =
        cursor.revision.sources().open(joinPath(parentPath(cursor.in.file->name()), include.name));
    if (file) files.push_back(*file);
  }
  std::vector<const SourceFile*> namesakes;
  for (const pool::Host* host : cursor.in.hosts) {
    const std::string_view name = include.name.empty() ? include.statement->value.str() : include.name;
    for (const config::ReadFile& read : host->config().files()) {
      const bool isLedTo = read.via != nullptr && read.via->span == include.statement->span;
      if (isLedTo) addOnce(files, read.file);
      // A file that discovery has given the host is not read again for the line that names it.
      if ((isLedTo || read.via == nullptr) && read.file != cursor.in.file &&
          fileName(read.file->name()) == fileName(trim(name)))
        addOnce(namesakes, read.file);
    }
  }
  const bool isOneOfSeveral = include.statement != nullptr && include.statement->value.split().size() > 1;
  return files.empty() || (isOneOfSeveral && !namesakes.empty()) ? namesakes : files;
}

std::vector<Span> definitionsOf(const Occurrence& symbol, const Cursor& cursor) {
  if (symbol.kind == SymbolKind::Variable) return definitionsOfVariable(symbol, cursor);
  std::vector<Span> spans;
  if (symbol.kind == SymbolKind::Include) {
    for (const SourceFile* file : filesIncludedBy(symbol, cursor)) spans.push_back({file, 0, 0});
    return spans;
  }
  if (symbol.kind == SymbolKind::Macro) {
    const std::vector<explain::KnobReading> early = earlyValuesOf(symbol, cursor);
    for (const explain::KnobReading& value : early) {
      for (const explain::KnobAssignment& each : value.history) spans.push_back(each.statement->nameSpan);
    }
    if (early.empty()) spans = assignmentsInForce(symbol, cursor);
    if (!early.empty() || !spans.empty()) return spans;
  }
  for (const Occurrence& one : occurrencesOf(symbol, cursor)) {
    if (one.isDefinition) spans.push_back(one.span);
  }
  return spans;
}

Json findDefinitions(const Cursor& cursor, const Json& /*params*/) {
  const std::optional<Occurrence> symbol = occurrenceAt(cursor);
  return locationsOf(symbol ? definitionsOf(*symbol, cursor) : std::vector<Span>(), cursor.revision);
}

Json findReferences(const Cursor& cursor, const Json& params) {
  const std::optional<Occurrence> symbol = occurrenceAt(cursor);
  if (!symbol) return Json::array();
  std::vector<Span> spans;
  if (symbol->kind == SymbolKind::Include) {
    spans = includesLike(*symbol, cursor);
  } else {
    const bool withDefinitions = params["context"]["includeDeclaration"].boolean();
    for (const Occurrence& one : occurrencesOf(*symbol, cursor)) {
      if (withDefinitions || !one.isDefinition) spans.push_back(one.span);
    }
  }
  std::erase_if(spans, [](const Span& span) { return !isInFile(span); });
  std::ranges::sort(spans, {}, [](const Span& span) { return std::tie(span.file->name(), span.begin); });
  return locationsOf(spans, cursor.revision);
}

}  // namespace condor_policy::editor
