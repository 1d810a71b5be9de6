// Where a job goes and why, as data. report.h has its two views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/outcome.h"
#include "engine/pool/layout.h"
#include "engine/source/json.h"
#include "engine/startd/policy.h"

namespace condor_policy::explanation {

// The part of an expression that decided something.
struct Citation {
  // The knob or attribute: "RANK", "Requirements".
  std::string name;
  // "hosts/node1.conf:18", "built in", "the job's ad".
  std::string origin;
  // The term as someone wrote it in a config or submit file; nowhere if it was not written there.
  Span span;
  // The whole expression and the term, with macros expanded.
  std::string expression;
  std::string term;
  // What the term read: `Experiment is "Alert"`.
  std::vector<std::string> inputs = {};
};

// A cell is a string or a number.
struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Json>> rows = {};
  std::size_t rowsLeftOut = 0;
};

enum class Topic : std::uint8_t {
  Funnel,        // how many slots each test rules out
  Requirements,  // of the job or the slot
  Offer,         // whether the slot is on offer at all
  Rank,          // the slot's RANK, for the new job and the running one
  Priority,      // PREEMPTION_REQUIREMENTS, and who may evict whom
  Merge,         // dynamic slots that are evicted together
  Sorting,
  Tie,
  Share,
  Limit,
  Parallel,
  Claim,  // what the schedd and the startd make of a match
  Timing,
};

// One link in the reasoning: a sentence, then what supports it.
struct ReasoningStep {
  Topic topic;
  std::string text;
  std::vector<Citation> citations = {};
  std::optional<Table> table = {};
  std::vector<std::string> remarks = {};
};

struct Victim {
  std::string slot;
  // Whose job it is, and the name under which that is accounted.
  std::string user;
  std::string submitter;
  // Empty if the slot names none.
  std::string job;
  startd::EvictionTimes times;
};

struct FunnelStage {
  negotiator::Stop stop = negotiator::Stop::None;
  std::size_t ruledOut = 0;
  std::size_t left = 0;
};

// A change that has been replayed, and works.
struct Remedy {
  // "To prevent it".
  std::string goal;
  // "set on cm", and each line to write or run.
  std::string action;
  std::vector<std::string> lines;
  // The same as --set takes them, if it is a change to the config.
  std::vector<pool::Override> settings = {};
  // What the replay gave, as a clause: "the job takes slot1@node2, which is idle".
  std::string result = {};
  // What else it does, as a sentence.
  std::string sideEffect = {};
};

// The answer for one slot that was asked about.
struct SlotAnswer {
  bool taken = false;
  negotiator::Stop stop = negotiator::Stop::None;
  // The slot that the job takes instead, if any.
  std::string goesTo = {};
};

struct Explanation {
  // "2.0", and the name under which it is accounted.
  std::string job;
  std::string submitter;
  CondorVersion version;
  // One or two sentences that stand alone.
  std::string verdict = {};

  // Nothing if the job does not start. If a slot was asked about, these three are for that slot alone.
  std::optional<negotiator::MatchKind> outcome = {};
  // Those that it is given. A parallel job has one for each node, and may have some without starting.
  std::vector<std::string> slots = {};
  std::vector<Victim> victims = {};
  std::optional<SlotAnswer> askedSlot = {};

  std::optional<negotiator::IdleReason> idleReason = {};
  // Another slot, or other victims, would have done as well.
  bool tie = false;
  // A value that the input does not settle might change the answer.
  bool uncertain = false;
  // Only the tests that rule out a slot.
  std::vector<FunnelStage> funnel = {};
  // The turn in which the job was considered, or else its submitter's first.
  std::optional<negotiator::Turn> turn = {};

  std::vector<ReasoningStep> steps = {};
  std::vector<Remedy> remedies = {};
  // Clauses that can follow "assuming that".
  std::vector<std::string> assumptions = {};
  // The knobs that the steps rest on, and the hosts that they were read from.
  std::vector<std::string> knobs = {};
  std::vector<std::string> hosts = {};
};

}  // namespace condor_policy::explanation
