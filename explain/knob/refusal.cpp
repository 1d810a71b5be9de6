#include "explain/knob/refusal.h"

#include <set>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy::explain {

std::vector<ConfigRefusal> refusalsOf(const std::vector<KnobViewer>& viewers) {
  std::vector<ConfigRefusal> refusals;
  std::set<std::string> seen;
  for (const KnobViewer& viewer : viewers) {
    for (const config::SyntaxError& error : viewer.config.errors()) {
      if (!seen.insert(error.span.place() + error.message).second) continue;
      const bool isOurLimit = error.kind == config::SyntaxErrorKind::Limit;
      Diagnostic diagnostic{cat(isOurLimit ? "" : "HTCondor will not start: ", error.message), error.span};
      // Whoever comes here from HTCondor's message has its line number in hand.
      const bool linesDiffer = error.span && error.span.file->name() == error.reportedFile &&
                               std::cmp_greater(error.reportedLine, error.span.position().line);
      if (linesDiffer && !isOurLimit)
        diagnostic.notes.push_back({{}, cat("HTCondor reports this at line ", error.reportedLine)});
      refusals.push_back({std::move(diagnostic), error.reportedFile, error.reportedLine});
    }
  }
  return refusals;
}

Json configRefusalToJson(const ConfigRefusal& refusal) {
  return toJson(refusal.diagnostic)
      .set("reported_file", refusal.reportedFile)
      .set("reported_line", refusal.reportedLine);
}

}  // namespace condor_policy::explain
