// Any job on its way through the transforms: each attribute as an expression over what was submitted.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/schedd/queue_invariant.h"

namespace condor_policy::schedd {

// Nothing but operators, the job's own attributes, and the functions that only look at them.
bool isPlainOverJob(const classad::Expr& expr);

class SymbolicJob {
 public:
  SymbolicJob(const pool::Daemon& schedd, const QueueQuestion& question);

  // The outcome is that of a run on any job.
  void follow(const TransformOutcome& outcome);
  // From here on, any attribute may have been changed in any way.
  void forget();
  QueueModel finish() &&;

  // Whether the attribute keeps, for as long as the job is queued, the value that it came in with.
  bool lasts(std::string_view name) const;

 private:
  struct Edited {
    // Empty if it is not known. A name without kAsSubmitted is looked up when the value is used.
    classad::Expr value;
    const pool::Knob* transform = nullptr;
    bool takesUndefinedForAbsent = false;
    // RENAME has taken it away. The queue still has it as it was submitted, unless another statement set it.
    bool isRenamed = false;
    bool isSet = false;
  };

  classad::Expr written(const std::string& name) const;
  // With each name replaced by its present value. Empty if that is not known.
  classad::Expr present(const classad::Expr& expr, int depth = 0);
  classad::Expr guardOf(const TransformOutcome& outcome);
  void addSubmitAttributes();
  bool mayVary(const classad::Expr& expr) const;
  void give(std::string name, const classad::Expr& value, bool isKept);
  void follow(const TransformStep& step);
  void followSet(const TransformStep& step);
  void followMove(const TransformStep& step);
  void set(const std::string& name, classad::Expr value);
  void leaveOut(std::string name, bool isOverwritten = false);
  classad::Expr overQueuedJob(const classad::Expr& expr, std::vector<classad::Expr>& domains) const;

  const pool::Daemon& schedd_;
  const QueueQuestion& question_;
  std::map<std::string, Edited, LessIgnoreCase> edited_;
  // The names whose submitted value decides more than whether it stays.
  NameSet consulted_;
  // Those that are given as an expression whose value may vary.
  NameSet varying_;
  bool isForgotten_ = false;
  // Of the transform and the statement in hand. The guard is empty if the transform runs for every job.
  const Transform* transform_ = nullptr;
  const TransformStatement* statement_ = nullptr;
  classad::Expr guard_;
  bool isGuardExact_ = true;
  QueueModel model_;
};

}  // namespace condor_policy::schedd
