// Any job on its way through the transforms: each attribute as an expression over what was submitted.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/schedd/lasting_values.h"
#include "engine/schedd/queue_invariant.h"

namespace condor_policy::schedd {

class SymbolicJob {
 public:
  // It adds to `values.varying`. What it finds holds only if it has had nothing to add.
  SymbolicJob(LastingValues& values, const NameSet& leftToSite);

  // The outcome is that of a run on any job.
  void follow(const TransformOutcome& outcome);
  QueueModel finish() &&;

 private:
  // Both are empty if they are not known.
  struct Held {
    // A name without kAsSubmitted is looked up when the value is used.
    classad::Expr value;
    // Whether the job has the attribute at all, be it UNDEFINED.
    classad::Expr isThere;
  };

  struct Edited {
    Held held;
    // The expression over a slot that the last statement gave every job, if it did.
    classad::Expr overSlot;
    const pool::Knob* transform = nullptr;
    bool takesUndefinedForAbsent = false;
    // RENAME has taken it away. The queue still has it as it was submitted, unless another statement set it.
    bool isRenamed = false;
    bool maybeSet = false;
    bool surelySet = false;
  };

  void addSubmitAttributes(const NameSet& leftToSite);
  // A statement with a pattern or a hole may have changed it.
  bool isLost(std::string_view name) const;
  Held held(const std::string& name) const;
  // With each name replaced by its present value. Empty if that is not known.
  classad::Expr present(const classad::Expr& expr, int depth = 0);
  classad::Expr guardOf(const TransformOutcome& outcome);
  void follow(const TransformStep& step);
  classad::Expr valueOf(const TransformStep& step);
  void followSet(const TransformStep& step);
  void followMove(const TransformStep& step);
  void remove(const std::string& name);
  void set(const std::string& name, Held after);
  void give(std::string name, const classad::Expr& value, bool mayVary, bool readsItsAd = false);
  void loseEverything();
  classad::Expr overQueuedJob(const classad::Expr& expr, std::vector<classad::Expr>& domains) const;
  classad::Expr finished(const QueueInvariant& invariant) const;

  LastingValues& values_;
  std::map<std::string, Edited, LessIgnoreCase> edited_;
  // The names whose submitted value decides more than whether it stays.
  NameSet consulted_;
  // Of the transform and the statement in hand. The guard is empty if the statement runs for every job.
  const Transform* transform_ = nullptr;
  const TransformStatement* statement_ = nullptr;
  classad::Expr guard_;
  classad::Expr overSlot_;
  bool isGuardExact_ = true;
  QueueModel model_;
};

}  // namespace condor_policy::schedd
