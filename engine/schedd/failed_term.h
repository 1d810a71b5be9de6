// The part of a condition that keeps it from being true.
#pragma once

#include <string>

#include "engine/classad/evaluate.h"
#include "engine/pool/knob.h"

namespace condor_policy::schedd {

struct FailedTerm {
  classad::Expr term;
  // "RequestGpus > 0 is UNDEFINED, since RequestGpus is not defined"
  std::string words;
};

// `text` is what the condition was parsed from, if its ranges apply.
FailedTerm findFailedTerm(const classad::Expr& condition, std::string_view text, const classad::Ad& my,
                          const classad::Ad* target, const classad::Context& context);
// The words, and the term's place in the config, for a test that was parsed from the knob's value.
Diagnostic whyNotTrue(const pool::Knob& knob, const classad::Expr& test, const classad::Ad& my,
                      const classad::Ad& target, const classad::Context& context);

// JOB.x, SLOT.x and the like, which some of the schedd's knobs may use, as MY.x and TARGET.x.
classad::Expr withPlainScopes(const classad::Expr& expr, std::string_view my, std::string_view target);

}  // namespace condor_policy::schedd
