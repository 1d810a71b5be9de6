// A job that the schedd never offers to the negotiator.
#pragma once

#include <cstddef>
#include <optional>

#include "engine/schedd/gates.h"

namespace condor_policy::schedd {

struct KeptJob {
  classad::Ad ad;
  // It never reaches the queue. Otherwise the passage says why it needs no slot, or gets none.
  std::optional<SubmitRefusal> refusal = {};
  Passage passage = {};
  bool isFromSubmitFile = false;
  // How many of the jobs that are negotiated for come before it.
  std::size_t position = 0;

  // Why it does not run, if it does not.
  std::optional<Diagnostic> cause() const {
    if (refusal) return refusal->cause;
    return passage.closed ? std::optional(passage.closed->cause) : std::nullopt;
  }
};

}  // namespace condor_policy::schedd
