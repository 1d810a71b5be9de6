#include "editor/hover.h"

#include <map>
#include <set>

#include "editor/jinja_bindings.h"
#include "editor/navigation.h"
#include "editor/requests.h"
#include "editor/variables.h"
#include "engine/classad/unparse.h"
#include "engine/config/left_out.h"
#include "engine/facts/defaults.h"
#include "engine/facts/submit_commands.h"
#include "engine/repository/common/file_survey.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "lint/report/rule_pages.h"
#include "lint/selection.h"
#include "rules/all_rules.h"

namespace condor_policy::editor {
namespace {

using config::Statement;

// Its assignments as this host took them, with the arguments filled in.
void describeTemplate(const config::TemplateUse& use, const Occurrence& symbol, HoverText& text) {
  const config::Config& config = symbol.host->config();
  const std::string category = symbol.statement->words.str();
  const std::optional<facts::Template> known =
      facts::findTemplate(trim(category), use.name, config.version());
  if (!known) return;
  text.heading(cat("use ", known->category, " : ", known->name),
               cat("template of HTCondor ", config.version().text()));
  std::string lines;
  for (const Statement& made : config.statements()) {
    if (made.provider != config::Provider::Template || made.span != use.span || !made.assigns()) continue;
    const std::vector<const Statement*> all = config.assignmentsTo(made.name);
    const auto replaces = [&](const Statement* later) {
      return later->position > made.position && later->span != use.span && later->selfReferences.empty() &&
             later->taken == config::Taken::Yes;
    };
    if (const auto* later = firstThat(all, replaces))
      lines += cat("# overridden at ", (*later)->span.place(), ":\n");
    lines += cat(made.name, " = ", made.value.display(), "\n");
  }
  text.paragraph(lines.empty() ? cat("It sets nothing on ", symbol.host->name(), ". Its text is:")
                               : cat("On ", symbol.host->name(), " it sets:"));
  text.code(lines.empty() ? known->body : lines);
}

void describeInclude(const Occurrence& include, const Cursor& cursor, HoverText& text) {
  std::set<std::string> lines;
  for (const SourceFile* file : filesIncludedBy(include, cursor)) lines.insert("reads " + file->name());
  for (const pool::Host* host : cursor.in.hosts) {
    for (const config::UnreadFile& unread : host->config().unreadFiles()) {
      if (unread.statement != nullptr && unread.statement->span == include.statement->span)
        lines.insert(config::describeLeftOut(unread));
    }
  }
  for (const std::string& line : lines) text.item(line);
}

void describeVariable(const Occurrence& variable, const Cursor& cursor, HoverText& text) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> hostsByValue;
  const JinjaBindings bindings = jinjaBindingsOf(variable.span);
  const std::string unsettled = bindings.isCertain
                                    ? "set in the template at " + bindings.names.front().place()
                                    : "the repository does not settle it";
  for (const Printing& printing : printingsOf(variable, cursor)) {
    const std::string name(printing.variable.text());
    const std::string origin =
        printing.variable ? cat("from ", name, " at ", printing.variable.place()) : unsettled;
    hostsByValue[{origin, hideSecretValue(name, hideSecretValue(variable.name, printing.text))}].insert(
        printing.host->name());
  }
  const std::vector<Span> definitions = definitionsOfVariable(variable, cursor);
  if (hostsByValue.empty() && definitions.empty()) return;
  text.heading(variable.name, "variable of a template");
  constexpr std::size_t kMostShown = 12;
  std::size_t shown = 0;
  for (const auto& [value, hosts] : hostsByValue) {
    if (++shown > kMostShown) break;
    text.paragraph(cat("On ", listHosts({hosts.begin(), hosts.end()}), ": ", value.first));
    text.code(value.second);
  }
  for (const Span& definition : definitions) {
    if (hostsByValue.empty() && ++shown <= kMostShown) text.item("it is set at " + definition.place());
  }
}

void describeLocalMacro(const Occurrence& macro, const Cursor& cursor, HoverText& text) {
  const std::vector<Span> definitions = definitionsOf(macro, cursor);
  if (definitions.empty()) return;
  text.heading(macro.name, cursor.in.isSubmitFile ? "macro of this submit file" : "macro of this transform");
  std::string lines;
  for (const Span& span : definitions) lines += cat(trim(shownLineOf(span).text), "\n");
  text.code(lines);
}

void describeSubmitCommand(const Occurrence& command, const Cursor& cursor, HoverText& text) {
  const std::optional<std::string> unread = facts::whySubmitCommandIsUnread(command.name, cursor.version());
  text.heading(command.name,
               unread ? cat("a submit command that ", cursor.version().text(), " does not read: ", *unread)
                      : "submit command");
  const schedd::SubmitSurvey survey = surveyOf(*cursor.in.file, cursor.in.checked->pool);
  const auto isHere = [&command](const schedd::SubmitLine& one) { return one.name.span == command.span; };
  const schedd::SubmitLine* const line = firstThat(survey.lines, isHere);
  for (const schedd::SubmittedJob& job : survey.submission.jobs) {
    const auto written = job.commands->find(command.name);
    const bool isEarlier = job.queue.file == command.span.file && job.queue.end < command.span.begin;
    if (written == job.commands->end() || isEarlier) continue;
    if (line != nullptr && !line->span.contains(written->second.span)) continue;
    std::string lines;
    for (const auto& [name, span] : *job.spans) {
      if (const classad::Expr value = job.ad.find(name); value && span == written->second.span)
        lines += cat(name, " = ", classad::unparse(value), "\n");
    }
    if (lines.empty()) return;
    text.paragraph("In the ad of the first job that this line affects:");
    return text.code(lines);
  }
}

void describeRule(const Occurrence& name, HoverText& text) {
  const Result<lint::Rules> found = lint::findRules(name.name, rules::allRules());
  if (!found) return;
  const lint::Rule& rule = *found->front();
  if (!equalsIgnoreCase(rule.name, name.name)) return text.heading(rule.group->name, rule.group->title);
  text.heading(rule.name, replaceAll(rule.summary, "`", ""));
  const std::string why = replaceAll(lint::withLinesJoined(rule.why), "`", "");
  for (const std::string_view paragraph : splitAny(why, "\n")) text.paragraph(paragraph);
}

void describeSymbol(const Occurrence& symbol, const Cursor& cursor, HoverText& text) {
  switch (symbol.kind) {
    case SymbolKind::Macro: return describeKnob(symbol, cursor, text);
    case SymbolKind::LocalMacro: return describeLocalMacro(symbol, cursor, text);
    case SymbolKind::Attribute: return describeAttribute(symbol, cursor, text);
    case SymbolKind::Include: return describeInclude(symbol, cursor, text);
    case SymbolKind::Variable: return describeVariable(symbol, cursor, text);
    case SymbolKind::SubmitCommand: return describeSubmitCommand(symbol, cursor, text);
    case SymbolKind::Rule: return describeRule(symbol, text);
    case SymbolKind::Function: {
      const classad::Function& function = *classad::findFunction(symbol.name);
      text.heading(function.name, summariseFunction(function));
      if (!function.releases.include(cursor.version()))
        text.paragraph(cat("HTCondor ", cursor.version().text(), " does not have it."));
      return;
    }
    case SymbolKind::Template:
      for (const config::TemplateUse& use : symbol.statement->templates) {
        if (symbol.name.empty() || use.span == symbol.span) describeTemplate(use, symbol, text);
      }
  }
}

// The hosts on which every daemon passes over the statement.
std::vector<std::string> hostsThatSkip(const Statement& statement, const Cursor& cursor) {
  std::vector<std::string> names;
  for (const pool::Host* host : cursor.in.hosts) {
    std::set<bool> outcomes;
    for (const pool::Daemon* daemon : host->daemons()) {
      for (const Statement& one : daemon->config().statements()) {
        if (one.provider == config::Provider::File && one.span == statement.span)
          outcomes.insert(one.branch != nullptr && one.branch->taken == config::Taken::No);
      }
    }
    if (outcomes == std::set{true}) names.push_back(host->name());
  }
  return names;
}

void describeWhereUnread(const Occurrence& symbol, const Cursor& cursor, HoverText& text) {
  const bool isAlone = isReadByNoHost(cursor);
  if (isAlone)
    text.paragraph(
        "No host reads this file, as far as the folder shows. What follows is true of the file alone.");
  if (symbol.statement == nullptr) return;
  const std::vector<std::string> hosts = hostsThatSkip(*symbol.statement, cursor);
  if (!hosts.empty())
    text.paragraph(
        cat("This line is in a branch that is not taken", isAlone ? "" : " on " + listHosts(hosts), "."));
}

}  // namespace

bool isReadByNoHost(const Cursor& cursor) {
  if (cursor.in.hosts.empty() || !cursor.revision.root().isFolder()) return false;
  if (cursor.in.checked != &cursor.revision.pools().front()) return true;
  // The folder may have no other config.
  const std::string name(fileName(cursor.in.file->name()));
  const std::vector<config::ReadFile>& files = cursor.in.hosts.front()->config().files();
  return repository::isBackupName(name) && repository::isSkippedByHTCondor(name) && !files.empty() &&
         files.front().file == cursor.in.file;
}

std::string summariseFunction(const classad::Function& function) {
  const std::size_t least = function.leastArguments;
  const std::size_t most = function.mostArguments;
  const std::string arguments = least == most                 ? counted(least, "argument")
                                : most == classad::kAnyNumber ? cat(least, " or more arguments")
                                                              : cat(least, " to ", most, " arguments");
  return cat("function of ", arguments,
             function.result ? cat(" (", classad::typeName(*function.result), ")") : "");
}

std::string listHosts(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNamed = 5;
  return listInWords(names, "and", kMostNamed);
}

Json hover(const Cursor& cursor, const Json& /*params*/) {
  const std::optional<Occurrence> symbol = occurrenceAt(cursor);
  if (!symbol) return {};
  HoverText text(cursor.revision.settings().takesMarkdown);
  describeWhereUnread(*symbol, cursor, text);
  const std::size_t preface = text.str().size();
  describeSymbol(*symbol, cursor, text);
  if (text.str().size() == preface) return {};
  const Json contents =
      Json::object({{"kind", text.isMarkdown() ? "markdown" : "plaintext"}, {"value", text.str()}});
  return Json::object({{"contents", contents}, {"range", cursor.revision.rangeOf(symbol->span)}});
}

}  // namespace condor_policy::editor
