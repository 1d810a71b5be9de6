// Which of a job's attributes and expressions keep their value while it is queued, and can be put to a
// solver.
#pragma once

#include <string_view>

#include "engine/classad/expr.h"
#include "engine/pool/host.h"
#include "engine/source/text.h"

namespace condor_policy::schedd {

// Nothing but operators, the job's own attributes, and functions of their arguments alone. `withClock` allows
// time() too.
bool isPlainOverJob(const classad::Expr& expr, bool withClock = false);
// Whether it has a function that a solver can only try values on, such as regexp().
bool isHardToSolve(const classad::Expr& expr);

// The test of the type that a proof takes a standard attribute to have, or "".
std::string_view typeTestOf(std::string_view name, CondorVersion version);
// Whether a proof has any job with that value for the attribute.
bool isInRange(std::string_view name, const classad::Value& value, CondorVersion version);
// A proof has no job that lacks one of these.
bool isAlwaysThere(std::string_view name);

struct LastingValues {
  const pool::Daemon& schedd;
  // The slots' own attributes, which a bare name in a job's expression may come to read.
  const NameSet& inSlots;
  // The attributes that a job may be given as an expression whose value varies.
  NameSet varying = {};

  // Whether it stays as the value or the expression that it came into the queue with, and a proof lets a job
  // have it.
  bool staysWritten(std::string_view name) const;
  // Whether it also keeps its value.
  bool lasts(std::string_view name) const { return staysWritten(name) && !varying.contains(name); }
  // These two are for an expression that a job keeps.
  bool readsSlot(const classad::Expr& expr) const;
  bool mayVary(const classad::Expr& expr) const;
  // The same for one that cannot be parsed, since it has macros whose text is not known.
  bool mayVary(std::string_view text) const;
};

}  // namespace condor_policy::schedd
