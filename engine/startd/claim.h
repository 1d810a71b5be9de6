// What a startd does to a slot's ad when a job arrives, runs and leaves. All of it works on recorded ads,
// with or without the host's config. The time is `context.now`, or else the slot's MyCurrentTime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::startd {

// The startd's knobs that bear on a claim and are not in the slot's ad. Make them once for many claims.
struct ClaimRules {
  // MODIFY_REQUEST_EXPR_<attribute>, in the order applied.
  struct Rounding {
    std::string attribute;
    classad::Expr expr;
  };
  std::vector<Rounding> roundings;
  // MUST_MODIFY_REQUEST_EXPRS: a job that fits only before rounding is refused.
  bool mustRound = false;
  // STARTD_JOB_ATTRS and HTCondor's own list: copied from the job to the slot.
  std::vector<std::string> jobAttributes;
  // What the config gives the slot, with the policy that the startd does not publish.
  classad::Ad configured;
  // CLAIM_PARTITIONABLE_LEFTOVERS
  bool sendsLeftovers = true;
  // Seconds from one evaluation of a claim's policy to the next, and between ads that only time has changed.
  std::int64_t pollingInterval = 5;
  std::int64_t updateInterval = 300;

  static ClaimRules of(const pool::Daemon& startd, SlotIdentity slot);
};

// The ad in which the startd evaluates its policy: the slot with PREEMPT, WANT_SUSPEND, IsOwner and the rest.
classad::Ad withPolicy(const ClaimRules& rules, const classad::Ad& slot);

// Under a consumption policy, the job as the slot's Requirements see it: asking for what it would be given.
classad::Ad asConsumed(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context);

// The two halves of claim(): the slot is Claimed and Idle, and then Busy.
classad::Ad claimIdle(const classad::Ad& slot, const classad::Ad& job, const ClaimRules& rules,
                      const classad::Context& context);
classad::Ad activate(const classad::Ad& claimed, const classad::Ad& job, const classad::Context& context);

// The slot, Claimed and Busy with a job that has just started; nothing is left of an earlier claim.
// RemoteUser and AccountingGroup come from the job, as do RemoteGroup, RemoteNegotiatingGroup and
// RemoteAutoregroup, which the negotiator puts there. This does not test whether the slot would accept the
// job: slot.h does.
classad::Ad claim(const classad::Ad& slot, const classad::Ad& job, const ClaimRules& rules,
                  const classad::Context& context);

// The slot, Unclaimed and Idle. A dynamic slot goes back to its parent instead: see partition.h.
classad::Ad unclaim(const classad::Ad& slot, const ClaimRules& rules, const classad::Context& context);

// The slot at a later time, its job having run on: the clock, the run times and the retirement that is left.
// `job` may be null; the retirement then just counts down.
classad::Ad advance(const classad::Ad& slot, const classad::Ad* job, const classad::Context& context);

// The slot's Rank for a job, as the startd takes it: 0 if it is not a number. A real, or Unknown.
classad::Value rankOf(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context);

// The value of PolicyTests::retirementLeft. An integer, or Unknown.
classad::Value retirementLeft(const classad::Ad& slot, const classad::Ad& job,
                              const classad::Context& context);
// The slot with that for its RetirementTimeRemaining.
classad::Ad withRetirementLeft(const classad::Ad& slot, const classad::Ad& job,
                               const classad::Context& context);

}  // namespace condor_policy::startd
