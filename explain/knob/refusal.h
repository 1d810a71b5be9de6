// Why HTCondor would not read the files at all.
#pragma once

#include <string>
#include <vector>

#include "engine/source/json.h"
#include "explain/knob/answer.h"

namespace condor_policy::explain {

struct ConfigRefusal {
  Diagnostic diagnostic;
  // As in config::SyntaxError.
  std::string reportedFile;
  int reportedLine = 0;
};

// Each once, however many viewers meet it.
std::vector<ConfigRefusal> refusalsOf(const std::vector<KnobViewer>& viewers);

Json configRefusalToJson(const ConfigRefusal& refusal);

}  // namespace condor_policy::explain
