#include "editor/symbols.h"

#include <algorithm>
#include <utility>

#include "editor/variables.h"
#include "engine/classad/functions.h"
#include "engine/config/macro_syntax.h"
#include "engine/facts/policy.h"
#include "engine/schedd/submit_vocabulary.h"
#include "engine/schedd/transform.h"
#include "engine/source/collections.h"
#include "lint/suppression.h"
#include "rules/expressions/submit_reading.h"
#include "rules/knobs/name_use.h"

namespace condor_policy::editor {
namespace {

using config::Statement;
using config::StatementKind;
using config::TracedText;

std::size_t endOfWord(std::string_view text, std::size_t at) {
  while (at < text.size() && isWordCharacter(text[at])) ++at;
  return at;
}

// The place after the string or the `$NAME(...)` that starts here.
std::size_t endOfStringOrMacro(std::string_view text, std::size_t at) {
  if (text[at] == '"') {
    for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    return at + 1;
  }
  at = endOfWord(text, at + 1);
  if (!text.substr(at).starts_with('(')) return at;
  for (int depth = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) break;
  }
  return at + 1;
}

// Collects the occurrences of one statement. It reads words and not trees, so that an expression which is
// half typed, or is only a piece of one, still has them.
class OccurrenceScanner {
 public:
  OccurrenceScanner(std::vector<Occurrence>& found, const Statement* statement, const pool::Host* host)
      : found_(found), statement_(statement), host_(host) {}

  void add(SymbolKind kind, std::string name, const Span& span, bool isDefinition = false,
           std::string scope = {}) {
    if (isInFile(span))
      found_.push_back({kind, std::move(name), span, isDefinition, statement_, host_, std::move(scope)});
  }

  // Not what a template's tag has printed.
  void addWritten(SymbolKind kind, const TracedText& name, bool isDefinition = false,
                  std::string scope = {}) {
    if (config::isLegalName(name.str()) && name.span().text() == name.str())
      add(kind, name.str(), name.span(), isDefinition, std::move(scope));
  }

  void scanExpression(const TracedText& traced) {
    const std::string_view text = traced.str();
    std::string scope;
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = endOfWord(text, at);
      if (end == at) {
        at = text[at] == '"' || text[at] == '$' ? endOfStringOrMacro(text, at) : at + 1;
        continue;
      }
      const std::string_view word = text.substr(at, end - at);
      const bool isScope = text.substr(end).starts_with('.') && facts::isListedIn("MY TARGET", word);
      const bool isField = at > 0 && text[at - 1] == '.' && scope.empty();
      if (trimLeft(text.substr(end)).starts_with('(')) {
        if (classad::findFunction(word) != nullptr) addWritten(SymbolKind::Function, traced.slice({at, end}));
      } else if (!isScope && !isField && !isDigit(word.front()) &&
                 !facts::isListedIn("true false undefined error is isnt", word)) {
        addWritten(SymbolKind::Attribute, traced.slice({at, end}), false, scope);
      }
      scope = isScope ? toUpper(word) : "";
      at = end;
    }
  }

  // `$(MY.Attr)` reads the job, and `$$(Attr)` the slot.
  void scanLocalMacros(const TracedText& traced, const std::function<bool(std::string_view)>& isLocal) {
    const std::string_view text = traced.str();
    for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
      const std::size_t open = endOfWord(text, at + 1);
      const bool isOfSlot = at > 0 && text[at - 1] == '$';
      if (!text.substr(open).starts_with('(') || text.substr(at, open - at) == "$ENV") continue;
      const bool isOfJob = startsWithIgnoreCase(text.substr(open + 1), "MY.");
      const std::size_t begin = open + (isOfJob ? 4 : 1);
      const TracedText name = traced.slice({begin, endOfWord(text, begin)});
      if (isOfJob || isOfSlot) {
        addWritten(SymbolKind::Attribute, name, false, isOfJob ? "MY" : "TARGET");
      } else if (isLocal(name.str())) {
        addWritten(SymbolKind::LocalMacro, name);
      }
    }
  }

  void scanStatement() {
    const Statement& statement = *statement_;
    for (const config::TemplateUse& use : statement.templates) add(SymbolKind::Template, use.name, use.span);
    if (statement.kind == StatementKind::Use)
      add(SymbolKind::Template, "", config::cover(statement.nameSpan, statement.words.span()));
    if (statement.kind == StatementKind::Include) add(SymbolKind::Include, "", statement.span);
    // A name that still lacks its operator.
    if (statement.kind == StatementKind::Invalid && config::isLegalName(statement.nameSpan.text()))
      add(SymbolKind::Macro, std::string(statement.nameSpan.text()), statement.nameSpan);
    if (statement.kind != StatementKind::Assignment || statement.nameUnknown) return;

    add(SymbolKind::Macro, statement.name, statement.nameSpan, true);
    const std::string_view knob = withoutPrefix(statement.name);
    const CondorVersion version = host_->version();
    if (facts::isListedIn("LOCAL_CONFIG_FILE LOCAL_CONFIG_DIR", knob)) {
      for (const TracedText& item : statement.value.split())
        add(SymbolKind::Include, item.str(), item.span());
    } else if (const std::optional<ListedKnobs> listed = knobsListedBy(knob, version)) {
      for (const TracedText& item : statement.value.split()) {
        if (config::isLegalName(item.str()) && !item.hasHole())
          add(SymbolKind::Macro, cat(listed->before, item.str(), listed->after), item.span());
      }
    } else if (holdsTransform(knob) && !trimLeft(statement.value.str()).starts_with('[')) {
      scanTransform();
    } else if (holdsExpression(knob, statement.value.str())) {
      scanExpression(statement.value);
    }
  }

 private:
  bool holdsExpression(std::string_view knob, std::string_view text) const {
    using facts::KnobType;
    if (facts::findPolicyExpression(knob) || holdsTransform(knob)) return true;
    const std::optional<facts::KnobFacts> known = facts::findKnob(knob, host_->version());
    if (known && !known->loose && known->type != KnobType::Unknown)
      return known->type != KnobType::List && known->type != KnobType::Path &&
             known->type != KnobType::String;
    // For a name that HTCondor does not read, the text must tell.
    if (facts::findAttribute(trim(text), host_->version())) return true;
    for (std::size_t at = 0; at < text.size(); at = text[at] == '$' ? endOfStringOrMacro(text, at) : at + 1) {
      if (hasItem(std::string_view("<>&|?(!"), text[at])) return true;
      for (const std::string_view sign : {"==", " + ", " - ", " * ", " / "}) {
        if (text.substr(at).starts_with(sign)) return true;
      }
    }
    return containsIgnoreCase(text, "MY.") || containsIgnoreCase(text, "TARGET.");
  }

  void scanTransform() {
    using schedd::Verb;
    schedd::Transform transform;
    schedd::readStatements(statement_->value, host_->version(), transform);
    NameSet locals;
    for (const schedd::TransformCondition& condition : transform.conditions) scanExpression(condition.text);
    for (const schedd::TransformStatement& step : transform.statements) {
      const bool setsMacro = step.verb == Verb::Assign || step.verb == Verb::EvalMacro;
      const bool setsAttribute =
          step.verb == Verb::Set || step.verb == Verb::Default || step.verb == Verb::EvalSet;
      const bool moves = step.verb == Verb::Copy || step.verb == Verb::Rename;
      if (setsMacro) locals.insert(step.name.str());
      if (setsMacro) addWritten(SymbolKind::LocalMacro, step.name, true);
      if (setsAttribute || moves || step.verb == Verb::Delete)
        addWritten(SymbolKind::Attribute, step.name, setsAttribute, "MY");
      if (moves) addWritten(SymbolKind::Attribute, step.value.trimmed(), true, "MY");
      if (setsAttribute || step.verb == Verb::EvalMacro) scanExpression(step.value);
    }
    scanLocalMacros(statement_->value, [&locals](std::string_view name) { return locals.contains(name); });
  }

  std::vector<Occurrence>& found_;
  const Statement* statement_;
  const pool::Host* host_;
};

std::optional<facts::Carrier> sideOfRole(facts::AdRole role) {
  using facts::AdRole;
  if (role == AdRole::Slot || role == AdRole::BusySlot) return facts::Carrier::Slot;
  if (role == AdRole::Job) return facts::Carrier::Job;
  if (role == AdRole::Schedd) return facts::Carrier::Schedd;
  return role == AdRole::Submitter ? std::optional(facts::Carrier::Submitter) : std::nullopt;
}

// `$(nproc)` in a script is the shell's, and HTCondor sees only what it prints.
bool isInShellCommand(const config::Mention& mention) {
  const auto holdsIt = [&mention](const config::Segment& segment) {
    if (segment.hole != config::Hole::SiteTemplate || !segment.span.contains(mention.span)) return false;
    const std::string_view text = segment.span.text();
    // Terraform's `${...}` may print a macro, from a quoted string.
    return text.starts_with("$(") || text.starts_with('`') ||
           (text.starts_with("${") && !hasText(text, "\""));
  };
  return std::ranges::any_of(mention.statement->value.segments(), holdsIt);
}

// Of the items to choose from, only a lone one names a macro.
bool isLiteralArgument(const config::Mention& mention) {
  if (mention.kind != config::MentionKind::FunctionArgument) return false;
  const std::string_view text = mention.span.file->text();
  const std::size_t open = text.rfind('(', mention.span.begin);
  if (open == std::string_view::npos) return false;
  const std::string_view before = text.substr(0, open);
  const std::string_view body = text.substr(open, text.find(')', open) - open);
  const auto commas = std::ranges::count(body, ',');
  if (endsWithIgnoreCase(before, "$RANDOM_CHOICE")) return commas > 0;
  return endsWithIgnoreCase(before, "$CHOICE") && commas > 1 && text.find(',', open) < mention.span.begin;
}

void keepNarrowest(const std::vector<Occurrence>& candidates, const Cursor& cursor,
                   std::optional<Occurrence>& best) {
  const auto rank = [&cursor](const Span& span) {
    return std::pair(span.end - span.begin, span.end == cursor.offset);
  };
  for (const Occurrence& one : candidates) {
    if (cursor.touches(one.span) && (!best || rank(one.span) < rank(best->span))) best = one;
  }
}

}  // namespace

bool Occurrence::namesTheSameAs(const Occurrence& other) const {
  return kind == other.kind && equalsIgnoreCase(withoutPrefix(name), withoutPrefix(other.name)) &&
         (kind != SymbolKind::LocalMacro ||
          (statement == nullptr ? span.file == other.span.file : statement->span.contains(other.span)));
}

CondorVersion Cursor::version() const {
  if (!in.hosts.empty()) return in.hosts.front()->version();
  if (in.checked != nullptr) return in.checked->pool.version();
  if (!revision.pools().empty()) return revision.pools().front().pool.version();
  return revision.settings().version.value_or(CondorVersion());
}

std::vector<const pool::Host*> Cursor::poolHosts() const {
  std::vector<const pool::Host*> hosts = in.hosts;
  if (in.checked == nullptr) return hosts;
  const pool::Pool& pool = in.checked->pool;
  const std::set<const pool::Host*> readers(hosts.begin(), hosts.end());
  for (const pool::Host* host : pool.hosts()) {
    const auto isWithIt = [&](const pool::Host* reader) { return pool.together(*reader, *host); };
    if (!readers.contains(host) && (readers.empty() || std::ranges::any_of(readers, isWithIt)))
      hosts.push_back(host);
  }
  return hosts;
}

std::optional<Occurrence> occurrenceAt(const Cursor& cursor) {
  if (std::optional<Occurrence> variable = variableAt(cursor)) return variable;
  const CheckedPool* const checked = cursor.in.checked;
  if (checked == nullptr) return std::nullopt;
  for (const lint::Suppression& suppression : lint::findSuppressions(checked->pool)) {
    for (const lint::Suppression::NamedRule& name : suppression.names) {
      if (cursor.touches(name.span))
        return Occurrence{SymbolKind::Rule, std::string(name.span.text()), name.span};
    }
  }
  std::optional<Occurrence> best;
  if (cursor.in.isSubmitFile)
    keepNarrowest(occurrencesInSubmitFile(*cursor.in.file, checked->pool), cursor, best);
  // A file that holds several blocks may give each to another host.
  const auto isHere = [&cursor](const Statement& statement) { return cursor.touches(statement.span); };
  for (const pool::Host* host : cursor.in.hosts) {
    if (std::ranges::none_of(host->config().statements(), isHere)) continue;
    keepNarrowest(occurrencesOn(*host), cursor, best);
    break;
  }
  return best;
}

std::vector<Occurrence> occurrencesOn(const pool::Host& host) {
  std::vector<Occurrence> found;
  for (const Statement& statement : host.config().statements()) {
    if (statement.provider == config::Provider::File) {
      OccurrenceScanner(found, &statement, &host).scanStatement();
    } else if (statement.provider == config::Provider::Template && statement.assigns() &&
               isInFile(statement.span)) {
      // On the `use` line, and after the template's own occurrence, which is as narrow.
      found.push_back({SymbolKind::Macro, statement.name, statement.span, true, &statement, &host});
    }
  }
  std::set<std::pair<const SourceFile*, std::size_t>> ofTransforms;
  for (const Occurrence& one : found) {
    if (one.kind == SymbolKind::LocalMacro) ofTransforms.emplace(one.span.file, one.span.begin);
    if (one.scope == "MY") ofTransforms.emplace(one.span.file, one.span.begin - 3);
  }
  for (const config::Mention& mention : host.config().mentions()) {
    using Kind = config::MentionKind;
    const bool mayBeText = mention.kind == Kind::FunctionArgument || mention.kind == Kind::TemplateArgument;
    if (mention.statement->provider == config::Provider::File && isInFile(mention.span) &&
        !ofTransforms.contains({mention.span.file, mention.span.begin}) && !isInShellCommand(mention) &&
        !isLiteralArgument(mention) && (!mayBeText || host.config().lookup(mention.name).defined()))
      found.push_back({SymbolKind::Macro, mention.name, mention.span, false, mention.statement, &host});
  }
  return found;
}

std::vector<Occurrence> occurrencesInSubmitFile(const SourceFile& file, const pool::Pool& pool) {
  const schedd::SubmitSurvey survey = surveyOf(file, pool);
  std::vector<Occurrence> found;
  OccurrenceScanner scanner(found, nullptr, nullptr);
  for (const schedd::SubmitLine& line : survey.lines) {
    const std::string& name = line.name.text;
    if (startsWithIgnoreCase(name, schedd::kCustomAttributePrefix)) {
      scanner.add(SymbolKind::Attribute, std::string(withoutPrefix(name)), line.name.span, true, "MY");
    } else {
      scanner.add(schedd::isSubmitCommand(name) ? SymbolKind::SubmitCommand : SymbolKind::LocalMacro, name,
                  line.name.span, true);
    }
    if (schedd::takesExpression(name))
      scanner.scanExpression(TracedText::written(line.value.span.text(), line.value.span));
  }
  for (const std::string_view line : splitAny(file.text(), "\r\n")) {
    if (trimLeft(line).starts_with('#')) continue;
    const TracedText text = TracedText::written(line, file.spanOf(line));
    scanner.scanLocalMacros(text, [](std::string_view) { return true; });
    const std::vector<TracedText> words = text.split(" \t,");
    if (words.empty()) continue;
    if (equalsIgnoreCase(words.front().str(), "include") && hasText(line, ":"))
      scanner.add(SymbolKind::Include, std::string(trim(textAfter(line, ":"))), text.span());
    if (!equalsIgnoreCase(words.front().str(), "queue")) continue;
    for (const TracedText& word : words) {
      if (facts::isListedIn("in from matching", word.str())) break;
      if (survey.variables.contains(word.str())) scanner.addWritten(SymbolKind::LocalMacro, word, true);
    }
  }
  // A command can be read as a macro.
  for (Occurrence& one : found) {
    if (one.kind == SymbolKind::LocalMacro && schedd::isSubmitCommand(one.name) &&
        !survey.variables.contains(one.name))
      one.kind = SymbolKind::SubmitCommand;
  }
  return found;
}

schedd::SubmitSurvey surveyOf(const SourceFile& file, const pool::Pool& pool) {
  lint::RuleContext context(pool);
  return rules::SubmitReading(context, file).survey();
}

bool holdsTransform(std::string_view knob) {
  return facts::isListedIn(
             "JOB_TRANSFORM_* JOB_ROUTER_ROUTE_* JOB_ROUTER_TRANSFORM_* JOB_EXECUTION_TRANSFORM_* "
             "FORWARD_AD_TRANSFORM_*",
             knob) &&
         !facts::isListedIn("*_TRANSFORM_NAMES *_ROUTE_NAMES", knob);
}

std::optional<AdsInReach> adsOfKnob(std::string_view knob) {
  const std::optional<facts::PolicyName> policy = facts::findPolicyExpression(knob);
  if (!policy) return std::nullopt;
  return AdsInReach{sideOfRole(policy->expression->my), sideOfRole(policy->expression->target)};
}

std::optional<ListedKnobs> knobsListedBy(std::string_view list, CondorVersion version) {
  const auto without = [list](std::string_view end) {
    return toUpper(list.substr(0, list.size() - end.size()));
  };
  if (rules::publishesMacros(list, version) || facts::isListedIn("*SLOT_REQUIREMENTS_CLAUSES", list))
    return ListedKnobs{};
  if (facts::isListedIn("JOB_ROUTER_*_ROUTE_TRANSFORM_NAMES", list))
    return ListedKnobs{"JOB_ROUTER_TRANSFORM_"};
  if (facts::isListedIn("*_CRON_JOBLIST BENCHMARKS_JOBLIST", list))
    return ListedKnobs{without("JOBLIST"), "_EXECUTABLE"};
  if (facts::isListedIn(
          "*_TRANSFORM_NAMES JOB_ROUTER_ROUTE_NAMES SUBMIT_REQUIREMENT_NAMES SUBMIT_TEMPLATE_NAMES "
          "SYSTEM_PERIODIC_*_NAMES",
          list))
    return ListedKnobs{without("NAMES")};
  return std::nullopt;
}

}  // namespace condor_policy::editor
