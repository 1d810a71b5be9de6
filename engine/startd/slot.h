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
  ToOwner,
  ToUnclaimed,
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

  // Another job is to have the slot, once this one has retired.
  void retireFor(const classad::Ad& job, const std::string& submitter, const classad::Context& context);
  void drain();
  // The job has gone.
  void release(const ClaimRules& rules, const classad::Context& context);

  // Lets time pass, with no transition.
  void advance(const classad::Context& context);
  // Evaluates the policy, and makes at most one transition.
  Transition poll(const ClaimRules& rules, const classad::Context& context);

  // WANT_HOLD was true when PREEMPT ended the job.
  bool putsJobOnHold() const { return putsJobOnHold_; }
  EvictionTimes evictionTimes(const ClaimRules& rules, const classad::Context& context) const;

 private:
  classad::Ad ownAd(const ClaimRules& rules) const;
  bool isRetiring() const;
  Transition enter(Transition transition, std::string_view state, std::string_view activity,
                   std::int64_t now);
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
