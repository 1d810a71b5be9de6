#include "engine/negotiator/outcome.h"

namespace condor_policy::negotiator {

std::string_view reasonName(IdleReason reason) {
  switch (reason) {
    case IdleReason::NoSlots: return "no-slots";
    case IdleReason::JobRequirements: return "job-requirements";
    case IdleReason::SlotRequirements: return "slot-requirements";
    case IdleReason::NoRoom: return "no-room";
    case IdleReason::PreemptionOff: return "preemption-off";
    case IdleReason::Rival: return "not-a-rival";
    case IdleReason::LowerRank: return "lower-rank";
    case IdleReason::Retirement: return "retirement";
    case IdleReason::PreemptionRequirements: return "preemption-requirements";
    case IdleReason::SlotsTaken: return "slots-taken";
    case IdleReason::ConcurrencyLimit: return "concurrency-limit";
    case IdleReason::Share: return "share";
    case IdleReason::Ceiling: return "ceiling";
    case IdleReason::GroupQuota: return "group-quota";
    case IdleReason::DepthFirst: return "depth-first";
    case IdleReason::Constraint: return "negotiator-constraint";
    case IdleReason::ParallelTooFewSlots: return "parallel-too-few-slots";
    case IdleReason::ParallelQueued: return "parallel-queued";
    case IdleReason::ClaimRefused: return "claim-refused";
    case IdleReason::AwaitingRetirement: return "awaiting-retirement";
    case IdleReason::Evicted: return "evicted";
    case IdleReason::NotArrived: return "not-arrived";
    case IdleReason::CannotTell: break;
  }
  return "cannot-tell";
}

}  // namespace condor_policy::negotiator
