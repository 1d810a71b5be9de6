#include "engine/config/causes.h"
#include "rules/knobs/continuation.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

std::optional<lint::Fix> mendSyntax(const config::SyntaxError& error, const config::Statement* previous) {
  const std::string_view text = error.span.text();
  if (const auto odd = config::findOddCharacter(text); odd && odd->range.of(text) == text) {
    return lint::Fix::replace(error.span, std::string(odd->plain), lint::Safety::Safe,
                              odd->plain.empty() ? "remove it" : "use the plain character");
  }
  const bool continuesPrevious =
      previous != nullptr && (isUnfinished(*previous) || text.starts_with("&&") || text.starts_with("||"));
  if (continuesPrevious && previous->op == "=" &&
      previous->lines.back().role == config::PhysicalLine::Role::Text)
    return addBackslash(*previous);
  return std::nullopt;
}

// The assignment on the line above one that is not a statement at all.
const config::Statement* assignmentAbove(const config::SyntaxError& error, const config::Config& config) {
  using Kind = config::SyntaxErrorKind;
  const bool isStrayLine = error.kind == Kind::MissingOperator || error.kind == Kind::IllegalName;
  if (!isStrayLine || error.statement == nullptr || error.statement->position == 0) return nullptr;
  const config::Statement& above = config.statements()[error.statement->position - 1];
  const bool isAdjacent = WrittenStatement{&above, &config}.next() == error.statement;
  return isAdjacent && above.assigns() && !above.lines.empty() ? &above : nullptr;
}

void checkSyntaxError(lint::RuleContext& context, const pool::Host& host) {
  // A line under `if $(IsStartd)` is an error only as the startd reads it.
  for (const pool::Daemon* daemon : host.daemons()) {
    for (const config::SyntaxError& error : daemon->config().errors()) {
      const config::Statement* const above = assignmentAbove(error, daemon->config());
      lint::Finding finding{.message = "HTCondor will not start: " + error.message,
                            .primary = error.span,
                            .fix = mendSyntax(error, above)};
      // So that broken-continuation, which points at the comment, takes this finding's place.
      if (above != nullptr && endingComment(*above) != nullptr)
        finding.restsOn = {&daemon->knob(above->name)};
      context.add(std::move(finding));
    }
  }
}

}  // namespace

extern const lint::Rule kSyntaxError{
    .name = "syntax-error",
    .group = &lint::kSyntax,
    .severity = Severity::Error,
    .summary = "A line that HTCondor cannot read.",
    .why = R"(Every daemon and every command stops at the first such line, so one stray line takes the
whole host out of the pool at its next restart.

The usual causes are a line with no `=`, a lost backslash, an `if` with no `endif`, an `@=` block that is
never closed, and a misspelt template. An `if` cannot compare values: put the comparison in a macro and
test `if $INT(macro)`.)",
    .exceptions = "HTCondor accepts a `[heading]` line, and the old form `NAME : value`.",
    .bad = "START True\n",
    .good = "START = True\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkSyntaxError,
};

}  // namespace condor_policy::rules
