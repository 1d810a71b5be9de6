// A job that the schedd never offers to the negotiator, and the answer of `explain` for it.
#pragma once

#include <cstddef>
#include <optional>

#include "engine/schedd/gates.h"
#include "explain/match/explanation.h"

namespace condor_policy::explanation {

struct KeptJob {
  classad::Ad ad;
  // It never reaches the queue. Otherwise the passage says why it needs no slot, or gets none.
  std::optional<schedd::SubmitRefusal> refusal = {};
  schedd::Passage passage = {};
  bool isFromSubmitFile = false;
  // How many of the jobs that are negotiated for come before it.
  std::size_t position = 0;

  // Why it does not run, if it does not.
  std::optional<Diagnostic> cause() const;
};

Explanation explainKeptJob(const KeptJob& job, CondorVersion version);
// {"outcome": "refused", "knob": ...}, and the outcome "submit-host" for a job that runs there.
void addKeptJob(Json& report, const KeptJob& job);

}  // namespace condor_policy::explanation
