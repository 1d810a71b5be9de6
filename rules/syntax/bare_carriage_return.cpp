#include "engine/config/causes.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

std::string consequenceOfOneLine(std::string_view line, const config::Statement* statement,
                                 const config::Config& config) {
  if (trimLeft(line).starts_with('#')) return "HTCondor takes all of them for one comment";
  if (statement == nullptr || isRefused(statement, config)) return "HTCondor will not start";
  return cat("HTCondor takes all of them for ",
             statement->assigns() ? "the value of " + statement->name : std::string("one statement"));
}

void checkLine(lint::RuleContext& context, const config::Config& config, const Span& line) {
  const std::string_view text = line.text();
  std::vector<lint::Edit> edits;
  for (std::size_t at = 0; (at = config::findBareCarriageReturn(text, at)) != std::string_view::npos; ++at)
    edits.push_back({{line.file, line.begin + at, line.begin + at + 1}, "\n"});
  const config::Statement* const holder =
      firstThat(config.statements(),
                [&edits](const config::Statement& one) { return one.span.contains(edits.front().span); });
  const Span first{line.file, line.begin + (text.size() - trimLeft(text).size()), edits.front().span.begin};
  context.add({.message = cat(edits.size() + 1, " lines here are parted only by carriage returns, so ",
                              consequenceOfOneLine(text, holder, config)),
               .primary = first.begin < first.end ? first : edits.front().span,
               .fix = lint::Fix{"end each line with a line feed", std::move(edits)}});
}

void checkBareCarriageReturn(lint::RuleContext& context, const pool::Host& host) {
  const config::Config& config = host.config();
  std::set<std::pair<const SourceFile*, std::size_t>> seen;
  const auto look = [&](const Span& span) {
    const std::size_t at = config::findBareCarriageReturn(span.text());
    if (at == std::string_view::npos) return;
    const Span line = span.file->lineAt(span.begin + at);
    if (seen.emplace(line.file, line.begin).second) checkLine(context, config, line);
  };
  for (const config::Statement& statement : config.statements()) look(statement.span);
  for (const config::Comment& comment : config.comments()) look(comment.span);
}

}  // namespace

extern const lint::Rule kBareCarriageReturn{
    .name = "bare-carriage-return",
    .group = &lint::kSyntax,
    .severity = Severity::Error,
    .summary = "Lines that end in a carriage return alone, which HTCondor reads as one line.",
    .why =
        R"(HTCondor ends a line only at a line feed. In a file that was saved with the line ends of the classic
Mac OS, the first line swallows all the others: after a comment nothing is set, after a setting the rest becomes its
value, and after a `use` line HTCondor does not start.)",
    .exceptions = "The line ends of Windows, a carriage return and a line feed, are read as meant.",
    .bad = "START = True\rRANK = 0\n",
    .good = R"(START = True
RANK = 0
)",
    .upstream = "condor_utils/config.cpp, `getline_implementation`",
    .supersedes =
        "syntax-error expression-syntax unquoted-string invalid-value undefined-macro trailing-comment "
        "misread-assignment unused-setting",
    .checkHost = checkBareCarriageReturn,
};

}  // namespace condor_policy::rules
