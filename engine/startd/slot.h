// One slot as the startd's state machine. Its clock is `context.now`, which only the caller moves.
//
//   Slot slot(idleAd);
//   if (const auto refusal = slot.start(job, rules, context)) ...
//   slot.advance(later);
//   while (slot.poll(rules, later) != Transition::None) ...
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/source/result.h"
#include "engine/startd/claim.h"
#include "engine/startd/policy.h"

namespace condor_policy::startd {

enum class Transition : std::uint8_t {
  None,
  Suspend,
  Resume,
  Retire,  // It is to go once its retirement is over.
  Vacate,  // It gets its signal.
  Kill,    // It must be gone: call release().
  CannotTell,
};

class Slot {
 public:
  // The ad is as the collector has it. For a slot that is busy already, see setJob().
  explicit Slot(classad::Ad ad) : ad_(std::move(ad)) {}

  const classad::Ad& ad() const { return ad_; }
  // Empty if it has none, or if that was not given.
  const classad::Ad& job() const { return job_; }
  // What is measured and not decided: the keyboard, the load, a job's usage, a parent's Child lists.
  void setAd(classad::Ad ad) { ad_ = std::move(ad); }
  void setJob(classad::Ad job) {
    job_ = std::move(job);
    hasJob_ = true;
  }

  // Why it would turn down a claim as it stands. A partitionable slot says so in carve().
  std::optional<std::string> objection(const classad::Ad& job, const classad::Context& context) const;
  // Claims a slot that is not partitionable and starts the job, in place of any other. If the slot's
  // Requirements are not true once it is claimed, it is left unclaimed, and the reason is returned.
  std::optional<std::string> start(const classad::Ad& job, const ClaimRules& rules,
                                   const classad::Context& context);
  // The same for a partitionable slot, which gives the job a new dynamic slot. See partition.h for the id.
  Result<Slot> carve(const classad::Ad& job, const ClaimRules& rules, const classad::Context& context,
                     std::optional<int> dynamicId = {});

  // The next job on the same claim.
  std::optional<std::string> reuse(const classad::Ad& job, const ClaimRules& rules,
                                   const classad::Context& context);
  // The running job's ad has changed, and the slot copies what it copies of that.
  void measure(const classad::Ad& job, const ClaimRules& rules, const classad::Context& context);

  // Another job is to have the slot, once this one has retired.
  void retireFor(const classad::Ad& job, const std::string& submitter, const classad::Context& context);
  // That job has stopped waiting.
  void dropWaitingClaim(const classad::Context& context);
  void drain();
  void stopDraining(const classad::Context& context);
  // The job has gone, and the claim stays.
  void finishJob(const classad::Context& context);
  // Whether it can take no further job: it is retiring, or older than CLAIM_WORKLIFE.
  bool isClaimClosing(const ClaimRules& rules, const classad::Context& context) const;
  // The claim has gone.
  void release(const ClaimRules& rules, const classad::Context& context);

  // Lets time pass, with no transition.
  void advance(const classad::Context& context);
  // Evaluates the policy for its job, and makes at most one transition.
  Transition poll(const ClaimRules& rules, const classad::Context& context);
  // A quick test for a slot with a job: if it is false, poll() does nothing however long the job runs.
  bool mayAct(const ClaimRules& rules) const;
  // After a poll() that did nothing: when the next one may. See startd::nextChange().
  std::optional<std::int64_t> nextChange(const ClaimRules& rules, const classad::Context& context,
                                         std::int64_t horizon) const;

  bool preemptWasTrue() const { return preemptWasTrue_; }
  // WANT_HOLD was true when PREEMPT ended the job.
  bool putsJobOnHold() const { return putsJobOnHold_; }
  EvictionTimes evictionTimes(const ClaimRules& rules, const classad::Context& context) const;

 private:
  classad::Ad ownAd(const ClaimRules& rules) const;
  bool isRetiring() const;
  void unretire(const classad::Context& context);
  Transition enter(Transition transition, std::string_view state, std::string_view activity,
                   const classad::Context& context);
  Transition pollClaimed(const classad::Ad& own, const classad::Context& context);

  classad::Ad ad_;
  classad::Ad job_;
  std::optional<std::int64_t> pledgedVacateTime_;
  std::int64_t killAt_ = 0;
  bool hasJob_ = false;
  bool preemptWasTrue_ = false;
  bool putsJobOnHold_ = false;
};

}  // namespace condor_policy::startd
