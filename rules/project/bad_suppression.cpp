#include "lint/rule.h"
#include "lint/selection.h"

namespace condor_policy::rules {
namespace {

void checkBadSuppression(lint::RuleContext& context, const lint::Suppression& suppression,
                         const lint::Coverage& coverage) {
  const auto add = [&context](const std::string& why, const Span& span) {
    context.add(
        {.message = "this comment does not suppress what it means to: " + why,
         .primary = span,
         .fix = lint::Fix::advice("write '# condor-policy: ignore RULE -- reason', or 'ignore-file'")});
  };
  if (!suppression.hasKnownVerb()) return add("it has neither 'ignore' nor 'ignore-file'", suppression.verb);
  if (suppression.names.empty()) return add("it names no rule", suppression.verb);
  for (const lint::Suppression::NamedRule& name : suppression.names) {
    const Result<lint::Rules> rules = lint::findRules(name.span.text(), coverage.known);
    // A reason that lacks its dashes would otherwise give a finding for each word.
    if (!rules) return add(rules.error().message, name.span);
  }
}

}  // namespace

extern const lint::Rule kBadSuppression{
    .name = "bad-suppression",
    .group = &lint::kProject,
    .summary = "A `condor-policy:` comment that is not understood.",
    .why = "A comment that misspells a rule, names none or lacks `ignore` sets nothing aside.",
    .exceptions = "The reason, after `--`, is free text and may be left out.",
    .bad = R"(# condor-policy: ignore syntax-eror
START_GOES_HERE
)",
    .good = R"(# condor-policy: ignore syntax-error -- filled in on deployment
START_GOES_HERE
)",
    .checkComment = checkBadSuppression,
};

}  // namespace condor_policy::rules
