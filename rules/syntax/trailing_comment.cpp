#include "rules/knobs/continuation.h"
#include "rules/knobs/live_values.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// From the first `#` that follows white space to the end of its line, without a final backslash.
Span findTrailingComment(const config::Statement& statement) {
  const std::string text = maskStrings(statement.value.str());
  // What follows `//` is a comment to the ClassAd parser.
  const std::size_t end = std::min(text.find(" //"), text.size());
  for (std::size_t at = text.find('#'); at < end; at = text.find('#', at + 1)) {
    const Span mark = statement.value.spanOf({at, at + 1});
    if (!mark || mark.begin == 0 || !isSpace(mark.file->text()[mark.begin - 1])) continue;
    for (const config::PhysicalLine& line : statement.lines) {
      if (line.role != config::PhysicalLine::Role::Text || !line.span.contains(mark)) continue;
      const Span rest{mark.file, mark.begin, line.span.end - (line.continued ? 1 : 0)};
      return mark.file->spanOf(trimRight(rest.text()));
    }
  }
  return {};
}

lint::Fix moveCommentUp(const config::Statement& statement, Span comment, lint::Safety safety) {
  const SourceFile& file = *comment.file;
  const std::size_t lineStart = file.lineAt(statement.span.begin).begin;
  const Span indent{&file, lineStart, statement.span.begin};
  const Span gap{&file, trimRight(file.text().substr(0, comment.begin)).size(), comment.end};
  return {"move the comment to a line of its own",
          {{{&file, lineStart, lineStart}, cat(indent.text(), comment.text(), "\n")}, {gap, ""}},
          safety};
}

void checkCommentInValue(lint::RuleContext& context, const pool::Host& host,
                         const config::Statement& statement, Span comment) {
  const std::vector<const LiveValue*> fed = context.shared<LiveValues>(host).fedBy(statement);
  const auto* const broken = firstThat(fed, &LiveValue::failsToParse);
  if (broken == nullptr) {
    context.add({.message = cat("this is not a comment: it is part of the value of ", statement.name),
                 .primary = comment,
                 .fix = moveCommentUp(statement, comment, lint::Safety::ChangesBehaviour)});
    return;
  }
  const LiveValue& value = **broken;
  const bool stops = value.stopsItsReader() && value.isReadHere;
  context.add(
      {.message = cat(stops ? value.reader() + " will exit: " : "", value.knob->name(),
                      " does not parse, because this comment is part of its value"),
       .primary = comment,
       .fix = moveCommentUp(statement, comment, stops ? lint::Safety::Safe : lint::Safety::ChangesBehaviour),
       .severity = Severity::Error});
}

void checkTrailingComment(lint::RuleContext& context, const pool::Host& host) {
  using Kind = config::StatementKind;
  for (const auto& entry : context.shared<WrittenStatements>(host).all) {
    const config::Statement& statement = *entry.statement;
    const Span comment = statement.op == "@=" ? Span() : findTrailingComment(statement);
    if (!comment || statement.kind == Kind::Error || statement.kind == Kind::Warning) continue;
    if (statement.assigns()) {
      checkCommentInValue(context, host, statement, comment);
    } else if (statement.kind != Kind::Assignment &&
               (statement.kind == Kind::Include || isRefused(&statement, *entry.config))) {
      const std::string_view part = statement.kind == Kind::Use       ? "as more template names"
                                    : statement.kind == Kind::Include ? "as part of the file's name"
                                                                      : "as part of the condition";
      const bool isOptional = containsIgnoreCase(statement.words.str(), "ifexist");
      context.add(
          {.message = cat(isOptional ? "the file is not read: HTCondor" : "HTCondor will not start: it",
                          " reads this comment ", part),
           .primary = comment,
           .fix = moveCommentUp(statement, comment,
                                isOptional ? lint::Safety::ChangesBehaviour : lint::Safety::Safe),
           .severity = isOptional ? Severity::Warning : Severity::Error});
    }
  }
}

}  // namespace

extern const lint::Rule kTrailingComment{
    .name = "trailing-comment",
    .group = &lint::kSyntax,
    .summary = "A comment after a value, which HTCondor takes for part of the value.",
    .why = R"(`#` starts a comment only at the start of a line. After an expression, a number or a
boolean, or on a `use` or `if` line, the prose does not parse and the finding is an error. After a path or
a list it quietly becomes part of the path, or more items.)",
    .exceptions = "A `#` in a quoted string, or with no space before it, is taken to be meant.",
    .bad = "MAX_JOBS_RUNNING = 4000  # limited by memory\n",
    .good = R"(# limited by memory
MAX_JOBS_RUNNING = 4000
)",
    .upstream = "condor_utils/config.cpp, `getline_implementation`",
    .supersedes = "syntax-error expression-syntax unquoted-string invalid-value undefined-macro",
    .checkHost = checkTrailingComment,
};

}  // namespace condor_policy::rules
