#include "engine/config/macro_syntax.h"
#include "engine/config/statement_parser.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

lint::Finding describeMisread(const config::Statement& statement) {
  const std::string& name = statement.name;
  const std::string& words = statement.words.str();
  const auto finding = [](std::string message, Span span, const std::string& text, const std::string& shown) {
    return lint::Finding{.message = std::move(message),
                         .primary = span,
                         .fix = lint::Fix::replace(span, text, "write " + shown)};
  };
  if (equalsIgnoreCase(name, "use")) {
    const std::string message =
        "the template is not applied: with '=' this line only sets a macro called 'use'";
    return words.empty() ? finding(message, config::cover(statement.nameSpan, statement.opSpan), "use",
                                   "it without the '='")
                         : finding(message, statement.opSpan, ":", "':' in place of '='");
  }
  if (words.empty()) {
    const Span op{statement.opSpan.file, statement.opSpan.begin,
                  statement.valueSpan.begin + statement.value.str().find('=') + 1};
    return finding(
        cat(name, " is set to ", quoteValue(statement.value.str()), ": HTCondor has no '", op.text(), "'"),
        op, "=", "a single '='");
  }
  const Span op = config::cover(statement.words.span(), statement.opSpan);
  if (const std::optional<std::string> separator = config::appendSeparator(op.text())) {
    const std::string extension = cat("= $(", name, ")", trimRight(*separator));
    return finding(cat(name, " is replaced, not extended: HTCondor has no '", op.text(), "' before 25.11"),
                   op, extension + (statement.valueSpan.begin == op.end ? " " : ""),
                   cat(name, " ", extension, " ..."));
  }
  if (matchesAnyWildcard(name, {"export", "set", "setenv", "define"}) && config::isLegalName(words)) {
    return finding(cat(words, " is not set: this line sets a macro called '", name, "'"),
                   config::cover(statement.nameSpan, statement.words.span()), words,
                   cat("it without '", name, "'"));
  }
  return {
      .message = cat("this line sets ", name, ": HTCondor ignores ", quoteValue(words), " before the '",
                     statement.op, "'"),
      .primary = statement.words.span(),
      .fix = lint::Fix::advice("write NAME = value, with no space in the name, or start the line with '#'")};
}

void checkMisreadAssignment(lint::RuleContext& context, const pool::Host& host) {
  for (const auto& entry : context.shared<WrittenStatements>(host).all) {
    // The rest of a value that was cut short is for broken-continuation to report.
    if (entry.statement->assigns() && isMisread(*entry.statement) && !entry.followsUnfinished)
      context.add(describeMisread(*entry.statement));
  }
}

}  // namespace

extern const lint::Rule kMisreadAssignment{
    .name = "misread-assignment",
    .group = &lint::kSyntax,
    .summary = "A line that HTCondor accepts as an assignment, but not as the one that was meant.",
    .why = R"(The name is the first word, the value is whatever follows the first `=` or `:`, and anything
between is ignored. So before HTCondor 25.11 `+=` replaces the value, `==` stores one that starts with
`=`, and `use ROLE = Execute` and `export NAME=x` set macros called `use` and `export`.)",
    .exceptions = "`==` later in the value is a comparison.",
    .bad = "DAEMON_LIST += DEFRAG\n",
    .good = "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .supersedes = "expression-syntax unquoted-string invalid-value overwritten-setting",
    .checkHost = checkMisreadAssignment,
};

}  // namespace condor_policy::rules
