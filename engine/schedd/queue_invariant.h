// What is true of every job that a submit host lets into its queue.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/schedd/submit_host.h"
#include "engine/source/text.h"

namespace condor_policy::schedd {

// Ours, not HTCondor's. Before a name, it stands for the value with which the job was submitted.
inline constexpr std::string_view kAsSubmitted = "_Submitted_";

struct QueueInvariant {
  // Of the queued ad, as MY.
  classad::Expr condition;
  // The submit requirement or the transform that makes it so.
  const pool::Knob* knob = nullptr;
  // The attribute whose value it gives. Empty if it says which jobs are refused.
  std::string attribute = {};
  // It takes an attribute that is UNDEFINED for one that is absent, as DEFAULT and COPY do not.
  bool takesUndefinedForAbsent = false;
  // The attribute is an expression whose value varies, so this must be asked of each moment.
  bool mayVary = false;
};

// A statement that the invariants do not follow to the full, so that a job may meet them and not be real.
struct UnmodelledEdit {
  // Empty if it may be any attribute, or any that matches the statement's pattern.
  std::string attribute;
  const pool::Knob* transform = nullptr;
  const TransformStatement* statement = nullptr;
  // The daemons write the attribute later on, so the statement only sees to it that a job has it.
  bool isOverwritten = false;
  // What is not followed is which jobs it runs for.
  bool hasOpenCondition = false;
  // Of those that match its pattern, the ones that the invariants do follow.
  NameSet followed = {};

  bool mayChange(std::string_view name) const;
};

// What SUBMIT_ATTRS, a default request or a statement of a transform may put in a job.
struct GivenValue {
  // Empty if it may be any attribute.
  std::string attribute;
  // Unknown if we cannot tell.
  classad::Expr value;
  const pool::Knob* knob = nullptr;
  // The job keeps it as an expression, and that may come to another value later on.
  bool mayVary = false;
  // Of the queued ad: it is true of each job that is given the value. Empty if we know of nothing.
  classad::Expr onlyIf = {};
  // It may be an expression that reads its ad, so that a copy in another ad comes to another value.
  bool readsItsAd = false;
};

struct QueueQuestion {
  // The slots' own attributes, which a bare name in a job's expression may come to read.
  NameSet inSlots = {};
  // The attributes that no submit file sets, so that only the site does.
  NameSet leftToSite = {};
};

// It points into the SubmitHost.
struct QueueModel {
  std::vector<QueueInvariant> invariants;
  std::vector<UnmodelledEdit> edits;
  std::vector<GivenValue> given;
  // The expressions over a slot that every job has. No invariant can stand for one.
  classad::Ad inEveryJob;
};

QueueModel modelQueue(const SubmitHost& host, const QueueQuestion& question);

}  // namespace condor_policy::schedd
