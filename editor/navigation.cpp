#include "editor/navigation.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "editor/early_value.h"
#include "editor/variables.h"
#include "explain/knob/history.h"
#include "lint/statement_index.h"

namespace condor_policy::editor {
namespace {

Json locationsOf(std::vector<Span> spans, const Revision& revision) {
  std::erase_if(spans, [](const Span& span) { return !isInFile(span); });
  std::set<std::tuple<std::string, std::size_t>> seen;
  Json locations = Json::array();
  for (const Span& span : spans) {
    if (seen.emplace(revision.uriOf(*span.file), span.begin).second)
      locations.push(revision.locationOf(span));
  }
  return locations;
}

std::vector<Occurrence> namesakesOf(const Occurrence& symbol, const Cursor& cursor) {
  if (symbol.kind == SymbolKind::Variable) return occurrencesOfVariable(symbol, cursor);
  std::vector<Occurrence> found;
  const auto keep = [&](const std::vector<Occurrence>& all) {
    std::copy_if(all.begin(), all.end(), std::back_inserter(found),
                 [&symbol](const Occurrence& one) { return symbol.namesTheSameAs(one); });
  };
  const pool::Pool& pool = cursor.in.checked->pool;
  for (const pool::Host* host : cursor.poolHosts()) keep(occurrencesOn(*host));
  for (const SourceFile* file : lint::submitFilesOf(pool)) {
    if (file == cursor.in.file || symbol.kind == SymbolKind::Attribute)
      keep(occurrencesInSubmitFile(*file, pool));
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
    return !one.isDefinition && knobsListedBy(bareName(one.statement->name), one.host->version());
  };
  if (std::none_of(macros.begin(), macros.end(), isListed)) return {};
  std::erase_if(macros, [&isListed](const Occurrence& one) { return !one.isDefinition && !isListed(one); });
  return macros;
}

std::vector<Occurrence> occurrencesOf(const Occurrence& symbol, const Cursor& cursor) {
  std::vector<Occurrence> found = namesakesOf(symbol, cursor);
  for (Occurrence& one : publishersOf(symbol, cursor)) found.push_back(std::move(one));
  return found;
}

// Those that lead to any of the same files.
std::vector<Span> includesLike(const Occurrence& include, const Cursor& cursor) {
  const std::vector<const SourceFile*> files = filesIncludedBy(include, cursor);
  std::vector<Span> spans = {include.span};
  for (const pool::Host* host : cursor.poolHosts()) {
    for (const config::ReadFile& read : host->config().files()) {
      if (read.via != nullptr && !read.via->span.contains(include.span) &&
          std::count(files.begin(), files.end(), read.file) > 0)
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
    const auto add = [](std::vector<const SourceFile*>& to, const SourceFile* file) {
      if (std::count(to.begin(), to.end(), file) == 0) to.push_back(file);
    };
    const std::string_view name = include.name.empty() ? include.statement->value.str() : include.name;
    for (const config::ReadFile& read : host->config().files()) {
      const bool isLedTo = read.via != nullptr && read.via->span == include.statement->span;
      if (isLedTo) add(files, read.file);
      // A file that discovery has given the host is not read again for the line that names it.
      if ((isLedTo || read.via == nullptr) && read.file != cursor.in.file &&
          fileName(read.file->name()) == fileName(trim(name)))
        add(namesakes, read.file);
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
    const std::vector<EarlyValue> early = earlyValuesOf(symbol, cursor);
    for (const EarlyValue& value : early) {
      for (const config::Statement* assignment : value.assignments) spans.push_back(assignment->nameSpan);
    }
    if (early.empty()) spans = assignmentsInForce(symbol, cursor);
    if (!early.empty() || !spans.empty()) return spans;
  }
  for (const Occurrence& one : occurrencesOf(symbol, cursor)) {
    if (one.isDefinition) spans.push_back(one.span);
  }
  return spans;
}

Json findDefinitions(const Cursor& cursor) {
  const std::optional<Occurrence> symbol = occurrenceAt(cursor);
  return locationsOf(symbol ? definitionsOf(*symbol, cursor) : std::vector<Span>(), cursor.revision);
}

Json findReferences(const Cursor& cursor, bool withDefinitions) {
  const std::optional<Occurrence> symbol = occurrenceAt(cursor);
  if (!symbol) return Json::array();
  std::vector<Span> spans;
  if (symbol->kind == SymbolKind::Include) {
    spans = includesLike(*symbol, cursor);
  } else {
    for (const Occurrence& one : occurrencesOf(*symbol, cursor)) {
      if (withDefinitions || !one.isDefinition) spans.push_back(one.span);
    }
  }
  std::erase_if(spans, [](const Span& span) { return !isInFile(span); });
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
    return std::tie(a.file->name(), a.begin) < std::tie(b.file->name(), b.begin);
  });
  return locationsOf(spans, cursor.revision);
}

}  // namespace condor_policy::editor
