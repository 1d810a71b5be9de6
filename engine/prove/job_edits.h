// The statements of a submit host's transforms that the model of a job leaves out.
#pragma once

#include <string>
#include <vector>

#include "engine/schedd/queue_invariant.h"

namespace condor_policy::prove {

struct UntranslatedEdit {
  // Empty if it may be any attribute.
  std::string attribute;
  const pool::Knob* transform = nullptr;
  Span span = {};
};

// All that set or remove an attribute, but for those that one of `translated` stands for.
std::vector<UntranslatedEdit> untranslatedEdits(const schedd::SubmitHost& host,
                                                const std::vector<schedd::QueueInvariant>& translated);

}  // namespace condor_policy::prove
