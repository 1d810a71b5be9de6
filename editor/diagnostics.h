// Findings as an editor shows them.
#pragma once

#include <vector>

#include "editor/revision.h"

namespace condor_policy::editor {

// A finding at one of its places.
struct RuleDiagnostic {
  // Null for a file that could not be checked.
  const lint::Rule* rule = nullptr;
  Diagnostic diagnostic;
};

RuleDiagnostic diagnosticAt(const lint::Report& report, const lint::FindingPlace& place,
                            const pool::Pool& pool);
std::vector<RuleDiagnostic> diagnosticsOf(Revision& revision, const Revision::Findings& findings);

// An earlier revision's diagnostic where its text now stands; nothing if that text was edited.
std::optional<RuleDiagnostic> carryOver(RuleDiagnostic earlier, Revision& revision);

Json toProtocol(const RuleDiagnostic& found, const Revision& revision);

}  // namespace condor_policy::editor
