#include "engine/config/statement_parser.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

using Keyword = std::pair<std::string_view, StatementKind>;

constexpr std::string_view kBlanks = " \t\n\v\f\r";
constexpr std::array<Keyword, 4> kControlWords = {{{"if", StatementKind::If},
                                                   {"elif", StatementKind::Elif},
                                                   {"else", StatementKind::Else},
                                                   {"endif", StatementKind::Endif}}};
// These are keywords only before a colon.
constexpr std::array<Keyword, 4> kColonWords = {{{"use", StatementKind::Use},
                                                 {"include", StatementKind::Include},
                                                 {"error", StatementKind::Error},
                                                 {"warning", StatementKind::Warning}}};

std::optional<StatementKind> keywordKind(std::string_view word, std::span<const Keyword> keywords) {
  for (const auto& [spelling, kind] : keywords) {
    if (equalsIgnoreCase(word, spelling)) return kind;
  }
  return std::nullopt;
}

void takeValue(const TracedText& line, std::size_t after, Statement& statement) {
  const std::size_t begin = std::min(line.str().find_first_not_of(kBlanks, after), line.size());
  statement.value = line.slice({begin, line.size()});
  statement.valueSpan = statement.value.span();
  if (statement.value.empty()) {
    statement.valueSpan = line.spanOf({after - 1, after});
    statement.valueSpan.begin = statement.valueSpan.end;
  }
}

// A colon may hide `if` and its body from releases that do not have them.
std::size_t hidingColon(std::string_view text, bool insideIf) {
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  return text.starts_with(':') && (insideIf || word == ":if") ? 1 : 0;
}

std::string_view operatorAt(std::string_view text) {
  if (text.starts_with('+')) return text.substr(0, text.find('=') + 1);
  return text.substr(0, text.starts_with('@') ? 2 : 1);
}

}  // namespace

std::optional<std::string> appendSeparator(std::string_view op) {
  if (!op.starts_with('+') || !op.ends_with('=')) return std::nullopt;
  const std::string_view marks = op.substr(1, op.size() - 2);
  if (marks.empty()) return " ";
  if (marks.size() > 2 || marks.front() != marks.back() || marks.find_first_not_of(",;|&*") == 0)
    return std::nullopt;
  return marks.size() == 1 ? std::string(marks) : cat(' ', marks, ' ');
}

ParsedLine parseLine(const TracedText& line, LineSyntax syntax) {
  const std::string_view text = line.str();
  const auto firstOf = [text](std::string_view characters, std::size_t from) {
    return std::min(text.find_first_of(characters, from), text.size());
  };
  ParsedLine parsed;
  Statement& statement = parsed.statement;
  Range name{hidingColon(text, syntax.insideIf), 0};
  name.end = firstOf(kBlanks, name.begin);
  const std::optional<StatementKind> control = keywordKind(name.of(text), kControlWords);
  if (!control) name.end = std::min(name.end, firstOf("=:", name.begin));
  parsed.name = line.slice(name);
  statement.nameSpan = line.spanOf(name);
  if (control) {
    statement.kind = *control;
    takeValue(line, name.end, statement);
    return parsed;
  }

  const std::size_t at = firstOf(syntax.appends ? "=:@+" : syntax.blocks ? "=:@" : "=:", name.end);
  statement.words = line.slice({name.end, at}).trimmed();
  const std::string_view op = operatorAt(text.substr(at));
  if (op != "=" && op != ":" && op != "@=" && !appendSeparator(op)) {
    if (name.end == text.size() && name.of(text).starts_with('[')) statement.kind = StatementKind::Heading;
    return parsed;
  }
  statement.op = op;
  statement.opSpan = line.spanOf({at, at + op.size()});
  takeValue(line, at + op.size(), statement);
  const std::string_view word = name.of(text).substr(name.of(text).starts_with('@') ? 1 : 0);
  std::optional<StatementKind> keyword = op == ":" ? keywordKind(word, kColonWords) : std::nullopt;
  if (!syntax.messages && (keyword == StatementKind::Error || keyword == StatementKind::Warning))
    keyword.reset();
  statement.kind = keyword.value_or(StatementKind::Assignment);
  return parsed;
}

bool isControl(const Statement& statement) {
  return hasItem(kControlWords, statement.kind, &Keyword::second);
}

}  // namespace condor_policy::config
