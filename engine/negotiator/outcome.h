#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/negotiator/choice.h"

// What a negotiation cycle decides, and its record of why. A job is an index into the jobs that were given.
namespace condor_policy::negotiator {

// Why a job was left idle. Where slots refuse it for different reasons, the one nearest to a match is given.
enum class IdleReason : std::uint8_t {
  NoSlots,                 // the negotiator sees none
  JobRequirements,         // it accepts no slot
  SlotRequirements,        // no slot that it accepts accepts it
  NoRoom,                  // it would fit a partitionable slot if that were emptier
  PreemptionOff,           // the slots that match are claimed, and...
  Rival,                   // ...by the same submitter (before 8.7.9, by one of no worse priority)
  LowerRank,               // ...prefer the jobs that they have
  Retirement,              // ...have retirement time left
  PreemptionRequirements,  // ...PREEMPTION_REQUIREMENTS is not true
  SlotsTaken,              // the slots that match went to other jobs in this cycle
  ConcurrencyLimit,        // subject: the limit
  Share,                   // subject: the submitter
  Ceiling,                 // subject: the submitter
  GroupQuota,              // subject: the group
  DepthFirst,              // NEGOTIATOR_DEPTH_FIRST counted on the schedd to start it from leftovers
  Constraint,              // subject: NEGOTIATOR_JOB_CONSTRAINT or NEGOTIATOR_SUBMITTER_CONSTRAINT
  ParallelTooFewSlots,     // the dedicated scheduler sees too few slots, so it asks for none
  ParallelQueued,          // subject: the earlier parallel job that it waits behind
  ClaimRefused,            // it was matched, but the startd would not or could not give it the slot; subject
  AwaitingRetirement,      // it was matched, and waits for its victim to retire; subject: the slot
  Evicted,                 // in the last cycle
  NotArrived,              // the simulation ended before it was released
  CannotTell,              // subject: the test that was Unknown
};

// "no-room", "group-quota" and so on, for JSON.
std::string_view reasonName(IdleReason reason);

struct IdleJob {
  std::size_t job = 0;
  IdleReason reason = IdleReason::NoSlots;
  std::string subject = {};
};

// A slot that the negotiator hands to a schedd.
struct Match {
  // Counts from 1.
  std::size_t cycle = 1;
  std::size_t job = 0;
  std::string submitter;
  std::string slot;
  MatchKind kind = MatchKind::Idle;
  // Slot names: `slot` itself, or its dynamic slots that are merged.
  std::vector<std::string> victims;
  // Another slot, or other victims, would have done as well.
  bool tie = false;
  // As Choice::uncertain.
  bool uncertain = false;
  // If so, the test or sort key that was Unknown: "NEGOTIATOR_POST_JOB_RANK".
  std::string doubt = {};

  bool merges() const { return !victims.empty() && victims.front() != slot; }
};

// All amounts are in slot weight, which by default counts cores.
struct GroupStanding {
  std::string name;
  double quota = 0;
  // Its idle and running jobs.
  double demand = 0;
  // Its demand up to its quota, plus any surplus.
  double allocated = 0;
  // The whole number up to which it negotiates, which a parent's quota may lower; 0 if it gets no turn.
  double limit = 0;
  double usage = 0;
};

// A submitter's turn in one spin of the pie, as it stood at the start of the turn.
struct Turn {
  std::size_t cycle = 1;
  // Counts from 1 each time that a group, or the pool, is divided.
  std::size_t spin = 1;
  bool floorRound = false;
  // Its second chance, in the root group, under GROUP_AUTOREGROUP.
  bool regrouped = false;
  // Its place in the order, from 1, among all who share the pie.
  std::size_t position = 1;
  std::size_t submitters = 1;
  // Another of them has the same priority and usage, so that their order is chance.
  bool orderTie = false;

  double priority = 0;
  // The priorities given do not list it, so it has a newcomer's.
  bool priorityAssumed = false;
  // The pool's weight or the group's limit, and the fraction of that which is the submitter's.
  double pie = 0;
  double share = 0;
  double usage = 0;
  // What it may add in this turn: share * pie - usage, within what is left. Its first match may exceed that.
  double limit = 0;
  // The same for slots that need no eviction, which must also fit the group's limit.
  double unclaimedLimit = 0;
  std::optional<double> ceiling;
  std::optional<GroupStanding> group;

  // Whether the turn got as far as the watched job, and if so, what the submitter's earlier jobs had taken
  // and whether that left it only rank preemptions.
  bool reachedJob = false;
  double taken = 0;
  bool rankOnly = false;
};

// How the dedicated scheduler saw the slots when it last planned for a parallel job.
struct ParallelPlan {
  // "DedicatedScheduler@ap.example.org"
  std::string scheduler;
  std::size_t nodes = 0;
  // The slots that advertise it as their DedicatedScheduler.
  std::size_t slots = 0;
  // Nodes for which it has idle claims already, and for which it found other slots that the job accepts. It
  // counts a partitionable slot once for each free core, whatever a node needs.
  std::size_t held = 0;
  std::size_t found = 0;
  // What it overlooks, and so never asks to preempt: busy dynamic slots, and parents with no core free.
  std::vector<std::string> overlooked;
  // Whether it asked the negotiator for the `found` nodes. It does so only if they complete the job.
  bool asked = false;
};

// The record for one watched job.
struct JobTrace {
  std::string submitter;
  // Every turn of that submitter until the job was matched. There is none if its group was given nothing.
  std::vector<Turn> turns;
  // With quotas: its group, in the last round of allocation before the job was matched.
  std::optional<GroupStanding> group;

  // The verdict of every slot when the job was matched, or else when it or an identical job was last refused.
  // For a parallel job: for the node that was refused, or else the first that evicts, or else the last.
  Choice choice;
  // The index in `turns` of that choice. If absent, the negotiator never looked for a slot for the job, and
  // the choice is what it would have found at the end of the cycle with no limit on its share.
  std::optional<std::size_t> turnOfChoice;
  // The limit that stopped it, if one did.
  std::optional<FullLimit> fullLimit;
  std::optional<ParallelPlan> parallel;
};

}  // namespace condor_policy::negotiator
