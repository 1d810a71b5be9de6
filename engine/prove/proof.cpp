#include "engine/prove/proof.h"

namespace condor_policy::prove {

std::string_view verdictName(Verdict verdict) {
  switch (verdict) {
    case Verdict::Holds: return "holds";
    case Verdict::Fails: return "fails";
    case Verdict::Unknown: break;
  }
  return "unknown";
}

std::string_view causeName(Cause cause) {
  switch (cause) {
    case Cause::RankPreemption: return "rank-preemption";
    case Cause::PriorityPreemption: return "priority-preemption";
    case Cause::StartdPreempt: return "startd-preempt";
    case Cause::StartdHold: return "startd-hold";
    case Cause::SystemHold: return "system-hold";
    case Cause::SystemRemove: return "system-remove";
    case Cause::SystemVacate: return "system-vacate";
    case Cause::Drain: return "drain";
    case Cause::Hibernate: return "hibernate";
    case Cause::Starts: return "starts";
    case Cause::Refused: break;
  }
  return "refused";
}

}  // namespace condor_policy::prove
