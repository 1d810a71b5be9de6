#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/slot_tests.h"
#include "engine/pool/host.h"

// What a startd does to a running job, of its own accord or because the negotiator has given its slot away.
namespace condor_policy::negotiator {

// WANT_SUSPEND, SUSPEND, CONTINUE, PREEMPT, KILL and WANT_VACATE with their _VANILLA forms, WANT_HOLD,
// MaxJobRetirementTime and MachineMaxVacateTime, as attributes. The startd keeps them in the slot's ad, where
// they can name each other, but publishes only the last two.
struct StartdPolicy {
  classad::Ad knobs;
};

StartdPolicy readStartdPolicy(const pool::Daemon& startd);

// Trees over the slot (MY) and its running job (TARGET), as in slot_tests.h. The policy's knobs are part of
// them; one that it lacks is read from the slot. For a vanilla job a _VANILLA form replaces the plain one,
// unless it is undefined.
struct StartdTests {
  NamedTest wantSuspend;
  NamedTest suspend;
  NamedTest resume;  // CONTINUE
  NamedTest preempt;
  NamedTest wantHold;
  NamedTest wantVacate;
  NamedTest kill;

  // For a busy slot WANT_SUSPEND picks which of these two is looked at. For a suspended one, `preempt` is.
  NamedTest suspendsBusyJob;
  NamedTest evictsBusyJob;

  // Whole seconds. The run time that the job is promised: the slot's offer, unless the job asks for less.
  classad::Expr retirementTime;
  classad::Expr machineVacateTime;
  // The time to vacate that the job asks for, or else the machine's.
  classad::Expr jobVacateTime;
  // The run time before which no eviction sends a signal: retirementTime - jobVacateTime, or 0.
  classad::Expr protectedTime;
};

StartdTests startdTests(const StartdPolicy& policy);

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

// For a job whose slot the negotiator gives away. The slot's own attributes outrank the policy's, and its
// RetirementTimeRemaining, if it has one, is believed. The job may be an empty ad.
EvictionTimes evictionTimes(const StartdPolicy& policy, const classad::Ad& slot, const classad::Ad& job,
                            const classad::Context& context = {});

// Seconds of retirement that the job has left after the slot's TotalJobRunTime; nothing if that is Unknown.
std::optional<std::int64_t> retirementLeft(const classad::Ad& slot, const classad::Ad& job,
                                           const classad::Context& context = {});

enum class StartdAction : std::uint8_t { None, Suspend, Resume, Evict, Hold, CannotTell };

struct StartdVerdict {
  StartdAction action = StartdAction::None;
  // The knob that decided, in the form that applied: "PREEMPT_VANILLA". For Hold, the PREEMPT that led to it.
  std::string knob;
  // For Evict and Hold.
  EvictionTimes times;
  // The slot with the policy's knobs, as it was evaluated.
  classad::Ad slot;
};

// What the startd does when it next polls a slot whose Activity is "Suspended" or, otherwise, busy.
StartdVerdict pollStartd(const StartdPolicy& policy, const classad::Ad& slot, const classad::Ad& job,
                         const classad::Context& context = {});

}  // namespace condor_policy::negotiator
