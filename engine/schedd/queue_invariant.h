// What is true of every job that a submit host lets into its queue.
#pragma once

#include <string>
#include <vector>

#include "engine/schedd/submit_host.h"

namespace condor_policy::schedd {

struct QueueInvariant {
  // Of the queued ad, as MY.
  classad::Expr condition;
  // The submit requirement or the transform that makes it so.
  const pool::Knob* knob = nullptr;
};

// One for each submit requirement, and for each constant that a transform gives. Whatever cannot be put in
// terms of the queued ad is left out, so other jobs than the real ones may meet them all.
std::vector<QueueInvariant> queueInvariants(const SubmitHost& host);

}  // namespace condor_policy::schedd
