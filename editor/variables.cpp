#include "editor/variables.h"

#include <algorithm>
#include <set>

#include "editor/jinja_bindings.h"
#include "engine/facts/policy.h"
#include "engine/repository/common/tags.h"
#include "engine/source/collections.h"

namespace condor_policy::editor {
namespace {

// "port" for `htcondor::port`, `$port` and `"port"`.
std::string_view lastWordOf(std::string_view text) {
  while (!text.empty() && !isWordCharacter(text.back())) text.remove_suffix(1);
  std::size_t begin = text.size();
  while (begin > 0 && isWordCharacter(text[begin - 1])) --begin;
  return text.substr(begin);
}

Span wordAt(const Cursor& cursor) {
  const std::string_view text = cursor.in.file->text();
  Span word{cursor.in.file, cursor.offset, cursor.offset};
  if (word.end < text.size() && (text[word.end] == '@' || text[word.end] == '$')) word.begin = ++word.end;
  while (word.begin > 0 && isWordCharacter(text[word.begin - 1])) --word.begin;
  while (word.end < text.size() && isWordCharacter(text[word.end])) ++word.end;
  return word;
}

std::vector<Span> wordsIn(const Span& span, std::string_view word) {
  const std::string_view text = span.file->text().substr(0, span.end);
  std::vector<Span> found;
  for (std::size_t at = text.find(word, span.begin); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !isWordCharacter(text[at - 1])) && (end == text.size() || !isWordCharacter(text[end])))
      found.push_back({span.file, at, end});
  }
  return found;
}

std::vector<const pool::Host*> everyHost(const Cursor& cursor) {
  std::vector<const pool::Host*> hosts;
  for (const CheckedPool& checked : cursor.revision.pools()) addAll(hosts, checked.pool.hosts());
  return hosts;
}

std::vector<Printing> printingsOn(const std::vector<const pool::Host*>& hosts) {
  std::vector<Printing> found;
  for (const pool::Host* host : hosts) {
    for (const config::Statement& statement : host->config().statements()) {
      if (statement.provider != config::Provider::File || statement.taken == config::Taken::No) continue;
      const std::size_t first = found.size();
      for (const config::Segment& segment : statement.value.segments()) {
        const bool isPrinted = segment.variable || segment.hole == config::Hole::SiteTemplate;
        if (!isPrinted || !isInFile(segment.span)) continue;
        if (found.size() == first || found.back().tag != segment.span ||
            found.back().variable != segment.variable)
          found.push_back({host, segment.span, "", segment.variable});
        found.back().text += statement.value.slice(segment.range).display();
      }
    }
  }
  return found;
}

// `name: value`, `name = value`, `$name = value` or `variable "name"`.
bool isKey(const Span& word) {
  const Span line = word.file->lineAt(word.begin);
  const std::string_view before = trim(Span{word.file, line.begin, word.begin}.text());
  std::string_view after = Span{word.file, word.end, line.end}.text();
  if (before.starts_with('#')) return false;
  if (before == "variable \"") return true;
  after.remove_prefix(std::min(after.find_first_not_of("\"'] \t"), after.size()));
  if (hasText(before, "(") || hasText(before, "{")) return false;
  if (after.starts_with(':')) return !after.starts_with("::") && !hasText(before, ": ");
  return after.starts_with('=') && !after.starts_with("==") && !after.starts_with("=~");
}

bool maySetVariables(const std::string& path) {
  return facts::isListedIn(
      "*.yml *.yaml *.json *.ini *.pp *.rb *.tf *.tfvars *.env *group_vars/* *host_vars/* *inventor* *hosts",
      path);
}

std::vector<Span> keysNamed(std::string_view name, const Cursor& cursor) {
  std::vector<Span> keys;
  Revision& revision = cursor.revision;
  for (const std::string& path : revision.files().pathsRead()) {
    const Result<Contents> contents = maySetVariables(path) ? revision.files().read(path) : Diagnostic();
    if (!contents || !hasText(contents->text, name)) continue;
    const Result<const SourceFile*> file = revision.sources().open(path);
    if (!file) continue;
    addAll(keys, allThat(wordsIn((*file)->spanOf((*file)->text()), name), isKey));
  }
  return keys;
}

std::vector<Span> usesNamed(std::string_view name, const Cursor& cursor) {
  std::set<const SourceFile*> files;
  for (const pool::Host* host : everyHost(cursor)) {
    for (const config::ReadFile& read : host->config().files()) files.insert(read.file);
    for (const config::InstalledFile& file : host->layout().installed)
      files.insert(file.sources.begin(), file.sources.end());
  }
  std::vector<Span> uses;
  for (const SourceFile* file : files) {
    for (const std::string_view tag : repository::findTags(file->text()))
      addAll(uses, wordsIn(file->spanOf(tag), name));
  }
  return uses;
}

}  // namespace

std::optional<Occurrence> variableAt(const Cursor& cursor) {
  const Span word = wordAt(cursor);
  if (word.text().empty() || cursor.in.isSubmitFile) return std::nullopt;
  Occurrence found{SymbolKind::Variable, std::string(word.text()), word};
  const bool isConfig = !cursor.in.hosts.empty();
  for (const Printing& printing : printingsOn(isConfig ? cursor.in.hosts : everyHost(cursor))) {
    found.isDefinition = printing.variable && printing.variable.contains(word);
    // A value of whole lines keeps its own place, and is configuration there.
    const bool isTag = printing.tag.contains(word) && printing.tag.text() != printing.text;
    if (found.isDefinition || (isTag && lastWordOf(printing.variable.text()) == found.name)) return found;
  }
  if (!isConfig) {
    found.isDefinition = true;
    return isKey(word) && !usesNamed(found.name, cursor).empty() ? std::optional(found) : std::nullopt;
  }
  constexpr std::string_view kKeywords =
      "if elif elsif else endif unless then end for endfor each do in is not and or defined range with "
      "Values";
  if (facts::isListedIn(kKeywords, found.name) || isDigit(found.name.front())) return std::nullopt;
  const auto holdsIt = [&word](std::string_view tag) { return word.file->spanOf(tag).contains(word); };
  if (std::ranges::none_of(repository::findTags(word.file->text()), holdsIt)) return std::nullopt;
  return found;
}

std::vector<Printing> printingsOf(const Occurrence& variable, const Cursor& cursor) {
  std::vector<Printing> printings = printingsOn(variable.isDefinition ? everyHost(cursor) : cursor.in.hosts);
  std::erase_if(printings, [&variable](const Printing& printing) {
    return !(variable.isDefinition ? printing.variable : printing.tag).contains(variable.span);
  });
  return printings;
}

std::vector<Span> definitionsOfVariable(const Occurrence& variable, const Cursor& cursor) {
  if (variable.isDefinition) return {variable.span};
  const JinjaBindings bindings = jinjaBindingsOf(variable.span);
  if (bindings.isCertain) return bindings.names;
  std::vector<Span> namesakes;
  std::vector<Span> others;
  for (const Printing& printing : printingsOf(variable, cursor))
    (lastWordOf(printing.variable.text()) == variable.name ? namesakes : others).push_back(printing.variable);
  if (namesakes.empty()) namesakes = keysNamed(variable.name, cursor);
  namesakes.insert(namesakes.begin(), bindings.names.begin(), bindings.names.end());
  // The name may be a loop's, or a parameter that another variable fills.
  return namesakes.empty() ? others : namesakes;
}

std::vector<Occurrence> occurrencesOfVariable(const Occurrence& variable, const Cursor& cursor) {
  std::vector<Occurrence> found;
  const auto add = [&](const std::vector<Span>& spans, bool isDefinition) {
    for (const Span& span : spans) found.push_back({SymbolKind::Variable, variable.name, span, isDefinition});
  };
  const JinjaBindings own = jinjaBindingsOf(variable.span);
  for (const Span& use : usesNamed(variable.name, cursor)) {
    const JinjaBindings its = jinjaBindingsOf(use);
    const bool sharesBinding = std::ranges::find_first_of(own.names, its.names) != own.names.end();
    if (sharesBinding || (!own.isCertain && !its.isCertain)) add({use}, its.names == std::vector{use});
  }
  if (own.isCertain) return found;
  add(keysNamed(variable.name, cursor), true);
  // A script's `$NAME` is no tag, and a Dockerfile's ARG no key.
  for (const Printing& printing : printingsOn(everyHost(cursor))) {
    if (!printing.variable || lastWordOf(printing.variable.text()) != variable.name) continue;
    add(wordsIn(printing.variable, variable.name), true);
    for (const Span& use : wordsIn(printing.tag, variable.name)) {
      if (!jinjaBindingsOf(use).isCertain) add({use}, false);
    }
  }
  return found;
}

}  // namespace condor_policy::editor
