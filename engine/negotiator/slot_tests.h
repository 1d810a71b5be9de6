#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/negotiator/policy.h"

// The negotiator's tests of one slot, and its sort keys, as expression trees over the slot (MY) and the job
// (TARGET). The matchmaker evaluates these very trees, and the solver translates them. A knob's own tree is
// part of them unchanged, so its nodes keep their ranges.
//
// Besides the ads' own attributes they may read those that the negotiator adds:
//   to a claimed slot  RemoteUserPrio, RemoteUserResourcesInUse and, with quotas, RemoteGroup,
//                      RemoteGroupQuota, RemoteGroupResourcesInUse; CurrentRank becomes any PreemptingRank
//   to the job         SubmitterUserPrio (also spelt SubmittorPrio), SubmitterUserResourcesInUse,
//                      SubmitterNegotiatingGroup, SubmitterAutoregroup and, with quotas, SubmitterGroup,
//                      SubmitterGroupQuota, SubmitterGroupResourcesInUse; and kSubmitterAttribute
namespace condor_policy::negotiator {

// Ours, not HTCondor's: the job's submitter, in the form of a slot's AccountingGroup or RemoteUser.
inline constexpr std::string_view kSubmitterAttribute = "_SubmitterName";

// In rising order of the negotiator's preference.
enum class MatchKind : std::uint8_t { PriorityPreemption, RankPreemption, Idle };

// "priority-preemption", "rank-preemption", "idle".
std::string_view kindName(MatchKind kind);

// Evaluates to true or false, never to UNDEFINED or ERROR; to Unknown only if the input has a hole.
using MatchTest = classad::Expr;

// Higher is better.
struct NamedKey {
  std::string_view name;
  classad::Expr expr;
  // The key when `expr` is not a number. A boolean counts as one.
  double fallback = 0;
  // Whether a number is rounded to a 32-bit float before it is compared.
  bool singlePrecision = false;
};

// Indexes into SlotTests::keys, in the order in which they are compared.
enum Key : std::uint8_t { kPreJobRank, kJobRank, kPostJobRank, kKind, kPreemptionRank };
inline constexpr std::size_t kKeyCount = 5;

struct SlotTests {
  // Whether the slot is on offer. These do not read the job.
  MatchTest inPool;       // NEGOTIATOR_SLOT_CONSTRAINT
  MatchTest standsAlone;  // not a dynamic slot that is offered only as part of its parent
  MatchTest preemptible;  // unclaimed, or preemption is on
  MatchTest retired;      // no retirement time is left, or early preemption is on

  MatchTest jobAccepts;   // the job's Requirements
  MatchTest slotAccepts;  // the slot's Requirements, and so START

  MatchTest claimed;                 // taking the slot is a preemption
  MatchTest rankPrefers;             // Rank > CurrentRank
  MatchTest rival;                   // another submitter; before 8.7.9, one of worse priority
  MatchTest preemptionRequirements;  // true if the knob is empty
  MatchTest rankAllows;              // Rank >= CurrentRank

  // If PREEMPTION_REQUIREMENTS is a chain of &&: for each term, a test that must pass for the whole to.
  std::vector<classad::Expr> preemptionTerms;

  // The tests above combined: whether the job could take the slot in each way, if its submitter is within its
  // share. At most one is true. Merging dynamic slots and consumption policies are not part of these.
  MatchTest idleMatch;
  MatchTest rankPreemption;
  MatchTest priorityPreemption;

  // The kind has no expression: it is the MatchKind. PREEMPTION_RANK is compared only between preemptions.
  std::array<NamedKey, kKeyCount> keys;
};

SlotTests slotTests(const Policy& policy);

// Whom a preemption would displace, as SlotTests::claimed reads it; "" for nobody or if that is Unknown.
std::string holderOf(const classad::Ad& slot);

}  // namespace condor_policy::negotiator
