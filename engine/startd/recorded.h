// A host's config set against slot ads that were recorded from it.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::pool {
class Daemon;
class Knob;
}  // namespace condor_policy::pool

namespace condor_policy::startd {

// The job that runs on a slot, or null if it was not given.
using RunningJobOf = std::function<const classad::Ad*(const classad::Ad& slot)>;

struct Reconfigured {
  // In the order given.
  std::vector<classad::Ad> slots;
  // The change bears on the number or size of slots, which recorded ads cannot follow: see makeSlots().
  bool layoutChanged = false;
  // What could not be worked out, such as CurrentRank with no running job.
  std::vector<Diagnostic> notes;
};

// One host's slots as if it had always had the config `after`. Only attributes that differ from `before`, or
// that an override sets, are overlaid; for the rest the recording stands. CurrentRank,
// RetirementTimeRemaining and the parents' Child lists follow.
Reconfigured reconfigure(const std::vector<classad::Ad>& slots, const pool::Daemon& before,
                         const pool::Daemon& after, const RunningJobOf& runningJob,
                         const classad::Context& context);

// An attribute on which the config and the ads differ.
struct Disagreement {
  std::string attribute;
  const pool::Knob* knob = nullptr;
  classad::Expr configured;
  // Empty if the ad lacks it.
  classad::Expr recorded;
  // The first slot that differs so, where its ad says it, and how many slots do.
  std::string slot;
  Span recordedSpan;
  std::size_t slotCount = 0;

  // A warning at the knob's line.
  Diagnostic toDiagnostic() const;
};

// For one host's slots. Unknown values, attributes that a cut-down dump lacks, and what draining overrides
// are passed over.
std::vector<Disagreement> findDisagreements(const std::vector<classad::Ad>& slots,
                                            const pool::Daemon& startd);

}  // namespace condor_policy::startd
