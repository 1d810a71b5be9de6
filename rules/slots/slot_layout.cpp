#include "rules/slots/slot_layout.h"

namespace condor_policy::rules {

lint::Finding findingOf(const startd::PlanProblem& problem) {
  lint::Finding finding{.message = problem.message,
                        .primary = problem.span,
                        .related = problem.related,
                        .fix = lint::Fix::advice(problem.remedy),
                        .restsOn = problem.restsOn,
                        .isAboutMissing = problem.kind == startd::PlanProblemKind::TypeWithoutCount ||
                                          !problem.undeclared.empty()};
  if (!problem.consequence.empty())
    finding.related.insert(finding.related.begin(), {{}, problem.consequence});
  if (problem.replacement)
    finding.fix = lint::Fix::replace(problem.span, *problem.replacement, problem.remedy);
  return finding;
}

}  // namespace condor_policy::rules
