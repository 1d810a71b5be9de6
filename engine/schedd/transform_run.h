// Runs transforms on one job, or on any job, and records what each statement did.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/schedd/transform.h"
#include "engine/schedd/transform_state.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {

// For all the transforms of one job: the bytes that their macros expand to.
inline constexpr std::size_t kMaxTransformBytes = std::size_t{8} << 20;

struct AttributeEdit {
  std::string attribute;
  // Empty for none.
  classad::Expr before;
  classad::Expr after;

  bool leavesUnknown() const { return after && after.hasUnknown(); }
};

struct TransformStep {
  enum class Reach : std::uint8_t {
    Sure,
    Possible,  // Under a condition that is unknown.
    Dormant,   // Under one that today's macros make false. Only a run on any job looks there.
  };
  enum class Effect : std::uint8_t {
    Done,
    Skipped,  // HTCondor passes over the statement in silence.
    Fails,    // So does the transform.
    MayFail,  // It does for some values of what is unknown.
    Fatal,    // The daemon exits.
  };

  const TransformStatement* statement = nullptr;
  Reach reach = Reach::Sure;
  Effect effect = Effect::Done;
  // Why it is not Done.
  Diagnostic problem = {};
  // The statement's value or condition. For an Assign it is expanded only in a run on any job.
  config::Expansion value = {};
  // The value as it was parsed, if it was, and the text after it that HTCondor drops.
  classad::Expr expr = {};
  std::optional<classad::Range> dropped = {};
  std::vector<AttributeEdit> edits = {};

  void fail(Effect how, Diagnostic why) {
    effect = how;
    problem = std::move(why);
  }
};

enum class TransformFate : std::uint8_t { NotLoaded, NotMatched, Applied, MayApply, Failed };

struct TransformOutcome {
  const Transform* transform = nullptr;
  TransformFate fate = TransformFate::Applied;
  // The job that its REQUIREMENTS saw.
  classad::Ad before = {};
  std::vector<TransformStep> steps = {};

  // The step that ended it, or null.
  const TransformStep* failure() const { return fate == TransformFate::Failed ? &steps.back() : nullptr; }
  // The first step that may end it, or null.
  const TransformStep* doubt() const {
    return firstWith(steps, &TransformStep::effect, TransformStep::Effect::MayFail);
  }
  // These two in words. `daemon` is "the schedd" or "the router".
  Diagnostic describeFailure(const TransformStep& step, std::string_view daemon) const;
  Diagnostic describeDoubt(const TransformStep& step) const;
};

class TransformRun {
 public:
  enum class RunSubject : std::uint8_t {
    OneJob,
    AnyJob,  // Every arm is followed, and a failure ends nothing.
    NoJob,   // As the job router checks a route: only macros and conditions count.
  };

  TransformRun(const pool::Daemon& daemon, const classad::Ad& job, const classad::Context& context);
  TransformRun(const pool::Daemon& daemon, RunSubject subject);
  TransformRun(const TransformRun&) = delete;
  TransformRun& operator=(const TransformRun&) = delete;

  // If its REQUIREMENTS let it. Macros carry over from one transform to the next.
  TransformOutcome apply(const Transform& transform);
  // Whatever its REQUIREMENTS say.
  TransformOutcome force(const Transform& transform);
  // For any job: one of these runs, and we cannot tell which. With none, it may be any route at all.
  std::vector<TransformOutcome> forceOneOf(const std::vector<const Transform*>& transforms);

  const classad::Ad& ad() const { return state_.ad(); }
  // The expanded value of a macro that the transforms have set.
  std::optional<config::TracedText> macro(const std::string& name) const;
  const classad::Reads& reads() const { return reads_; }
  const config::Grounds& grounds() const { return grounds_; }

 private:
  class Pass;

  const pool::Daemon& daemon_;
  RunSubject subject_;
  classad::Reads reads_;
  TransformState state_;
  config::Grounds grounds_;
  std::size_t bytes_ = 0;
};

}  // namespace condor_policy::schedd
