// Findings as an editor shows them.
#pragma once

#include <string>
#include <vector>

#include "editor/revision.h"

namespace condor_policy::editor {

// A finding at one of its places.
struct RuleDiagnostic {
  // Null for a file that could not be checked.
  const lint::Rule* rule = nullptr;
  Diagnostic diagnostic;
};

CheckStage stageOf(const lint::Rule& rule);

// Keeps the findings in the revision. An abandoned one gives none.
Revision::Findings runRules(Revision& revision, CheckStage stage);
// Waits for the first that are published, but never for a slow rule.
Revision::Findings findingsSoFar(Revision& revision);

RuleDiagnostic diagnosticAt(const lint::Report& report, const lint::FindingPlace& place,
                            const pool::Pool& pool);
std::vector<RuleDiagnostic> diagnosticsOf(Revision& revision, const Revision::Findings& findings);

// An earlier revision's diagnostic where its text now stands; nothing if that text was edited.
std::optional<RuleDiagnostic> carryOver(RuleDiagnostic earlier, Revision& revision);

Json toProtocol(const RuleDiagnostic& found, const Revision& revision);

}  // namespace condor_policy::editor
