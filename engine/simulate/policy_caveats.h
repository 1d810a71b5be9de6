#pragma once

#include "engine/simulate/simulation.h"

namespace condor_policy::simulate {

inline Diagnostic warningThat(std::string message, const Span& span = {}, std::vector<Note> notes = {}) {
  return {std::move(message), span, std::move(notes), Severity::Warning};
}

// Adds to a finished simulation what its policies assume, and the settings of theirs that it has ignored.
void addPolicyCaveats(const pool::Pool& pool, const Snapshot& snapshot, Simulation& simulation);

}  // namespace condor_policy::simulate
