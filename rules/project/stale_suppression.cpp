#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

void checkStaleSuppression(lint::RuleContext& context, const lint::Suppression& suppression,
                           const lint::Coverage& coverage) {
  if (!suppression.hasKnownVerb()) return;
  // The rule may have had nothing to say only because it did not run.
  const auto isStale = [&coverage](const lint::Suppression::NamedRule& name) {
    return !name.isUsed && coverage.hasChecked(name.span.text());
  };
  // Inside a continued value even a comment counts, so only one that stands apart is deleted.
  const bool canDelete = (suppression.isForFile() || !suppression.scope.contains(suppression.comment)) &&
                         std::ranges::all_of(suppression.names, isStale);
  const char* const why = !suppression.scope        ? "no statement follows it"
                          : suppression.isForFile() ? "this file has no such finding"
                                                    : "the next statement has no such finding";
  for (const lint::Suppression::NamedRule& name : suppression.names) {
    if (!isStale(name)) continue;
    context.add(
        {.message = cat("this comment no longer suppresses ", name.span.text(), ": ", why),
         .primary = name.span,
         .fix = canDelete
                    ? lint::Fix::removeLines(suppression.comment, lint::Safety::Safe, "delete the comment")
                    : lint::Fix::advice(cat("take ", name.span.text(), " out of the comment"))});
  }
}

}  // namespace

extern const lint::Rule kStaleSuppression{
    .name = "stale-suppression",
    .group = &lint::kProject,
    .summary = "A `condor-policy: ignore` comment with nothing to ignore.",
    .why = R"(The fault has been mended or the line has moved. Left in place, the comment would hide the
next real finding of its kind.)",
    .exceptions = R"(A rule that did not run, because it was not selected, does not apply to the release
or lacked a host, makes no comment stale.)",
    .bad = R"(# condor-policy: ignore syntax-error -- mended long ago
START = True
)",
    .good = R"(# condor-policy: ignore syntax-error -- filled in on deployment
START_GOES_HERE
)",
    .checkComment = checkStaleSuppression,
};

}  // namespace condor_policy::rules
