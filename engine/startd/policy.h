// The startd's tests of a slot and its job. They are expression trees over the slot (MY) and the job
// (TARGET): the evaluator runs them for slot.h, and the solver reads the very same trees. Each reads the
// policy from the slot's ad, so that must be the startd's own: see withPolicy().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/classad/evaluate.h"
#include "engine/facts/policy.h"

namespace condor_policy::startd {

// Ours, not HTCondor's: what MachineMaxVacateTime was when the job started, which is what the job is given.
inline constexpr std::string_view kPledgedVacateTime = "_PledgedMaxVacateTime";

// A test is true or false, never UNDEFINED or ERROR; it is Unknown only if the input has a hole.
struct PolicyTests {
  // The slot's Requirements. The startd asks when it is claimed, and again when the job is to start.
  classad::Expr accepts;
  classad::Expr isOwner;

  classad::Expr wantSuspend;
  classad::Expr suspend;
  classad::Expr resume;  // CONTINUE
  classad::Expr preempt;
  classad::Expr wantHold;
  classad::Expr wantVacate;
  classad::Expr kill;
  // HIBERNATE names a sleep state.
  classad::Expr hibernates;

  // For a busy slot WANT_SUSPEND picks which of these two is looked at.
  classad::Expr suspendsBusyJob;
  classad::Expr evictsBusyJob;
  // The latter, or for a suspended job `preempt`.
  classad::Expr evictsJob;

  // Whole seconds. The run time that the slot offers, and the same unless the job asks for less.
  classad::Expr retirementOffer;
  classad::Expr retirementTime;
  classad::Expr retirementLeft;
  classad::Expr machineVacateTime;
  // The time to vacate that the job asks for, or else the machine's.
  classad::Expr jobVacateTime;
  // A test: a job that is retiring must go now, if it is to have vacated when its retirement ends.
  classad::Expr retirementIsOver;
};

const PolicyTests& policyTests();

// What the startd gets when it reads a policy expression for a job: its _VANILLA or _VM form if that applies,
// and a number of seconds as it is after being cut to 32 bits.
classad::Expr effectiveValue(const facts::PolicyExpression& policy);

// Seconds from the decision to evict, if the policy's values stay as they are.
struct EvictionTimes {
  std::int64_t retirementLeft = 0;
  // When it is asked to go, and when it is killed if it has not gone.
  std::int64_t signalAfter = 0;
  std::int64_t killAfter = 0;
  // False if it is killed with no warning: by WANT_VACATE or KILL, or because dynamic slots are merged.
  bool graceful = true;
  // One of the values is Unknown, and so are these times.
  bool cannotTell = false;
};

// For a job whose slot the negotiator gives away. The slot's RetirementTimeRemaining, if it has one, is
// believed. The job may be an empty ad.
EvictionTimes evictionTimes(const classad::Ad& slot, const classad::Ad& job,
                            const classad::Context& context = {});

enum class PolicyAction : std::uint8_t { None, Suspend, Resume, Evict, Hold, CannotTell };

struct PolicyDecision {
  PolicyAction action = PolicyAction::None;
  // The knob that decided, in the form that applied: "PREEMPT_VANILLA". For Hold, the PREEMPT that led to it.
  std::string knob;
  // For Evict and Hold.
  EvictionTimes times = {};
};

// What the policy says of a job whose slot's Activity is "Suspended" or, otherwise, busy.
PolicyDecision decide(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context = {});

}  // namespace condor_policy::startd
