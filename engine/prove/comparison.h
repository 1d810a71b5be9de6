// Whether a rewrite of a policy expression changes what a daemon does.
//
//   const Comparison result = compare({old.expr(), oldKind.attributes}, {now.expr(), newKind.attributes},
//                                     Reader::SlotAndJob, solve::Use::Truth, {.version = pool.version()});
//
// slotKindsOf(startd) gives each slot's configured attributes.
#pragma once

#include <cstdint>
#include <string>

#include "engine/solve/solve.h"

namespace condor_policy::prove {

// One version of an expression, and the configured attributes of the slot in which it is evaluated.
struct Variant {
  classad::Expr expr;
  classad::Ad slot = {};
};

enum class Reader : std::uint8_t {
  SlotAndJob,  // MY is a slot and TARGET a job: START, RANK, PREEMPTION_REQUIREMENTS
  SlotAlone,   // NEGOTIATOR_SLOT_CONSTRAINT, IS_OWNER
  JobAlone,    // SYSTEM_PERIODIC_HOLD
};

enum class Likeness : std::uint8_t { Same, Different, Unknown };

struct Comparison {
  Likeness likeness = Likeness::Unknown;
  // If Different: `a job with Lab = "optics"`, its ads (the slot as it was before), and the two values.
  std::string example = {};
  classad::Ad slot = {};
  classad::Ad job = {};
  classad::Value before = {};
  classad::Value after = {};
  // If Unknown, a clause that says why.
  std::string reason = {};
};

// Over every job and every state of the slot.
Comparison compare(const Variant& before, const Variant& after, Reader reader, solve::Use use,
                   const solve::Options& options = {});

}  // namespace condor_policy::prove
