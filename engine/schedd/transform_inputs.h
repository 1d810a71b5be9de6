// What a transform looks at in a job.
#pragma once

#include <vector>

#include "engine/schedd/transform.h"

namespace condor_policy::schedd {

// The expressions that decide what a transform does: its REQUIREMENTS, the attributes that it tests for, and
// the values that it works out. Each is in terms of the job, with the config's macros expanded.
struct TransformInputs {
  classad::Expr condition = {};
  std::vector<classad::Expr> tests = {};
  std::vector<classad::Expr> values = {};
};

TransformInputs inputsOf(const Transform& transform, const pool::Daemon& daemon);

}  // namespace condor_policy::schedd
