// Everything in a pool's policy that can end a running job.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/prove/preemption.h"

namespace condor_policy::prove {

struct EvictorStep {
  Teller tell;
  // The job that the slot is wanted for.
  std::optional<AdId> waiting = {};
};

struct Evictor {
  // What is proved if it never acts: "PREEMPT does not evict it".
  std::string ruledOut;
  // The job may use up its retirement before it has to go.
  bool waitsForRetirement = false;
  // Adds that it acts on the running job.
  std::function<EvictorStep(Scenario&, Placement start, Placement running)> add;
  const Negotiator* seenBy = nullptr;
  // It is not known whether it acts. So an example is no counterexample, but this doubt.
  std::optional<Note> doubt = {};
};

// Whether a slot's retirement time depends on the claim that waits for it.
bool retirementReadsClaim(const SlotKind& kind);
// The knob that replaces START on a machine that this daemon drains, or null if no job starts there.
const pool::Knob* drainingStart(const pool::Daemon& defrag, const pool::Daemon& startd);

// Those that can reach a kind of slot. Any that are not modelled become doubts.
std::vector<Evictor> evictorsOf(Inquiry& inquiry, const SlotKind& kind);

// The startd exits, with all its jobs, if IS_OWNER is neither true nor false.
void doubtUndecidedOwner(Inquiry& inquiry, const SlotKind& kind);

// The machines in a COLLECTOR_HOST, without ports.
std::set<std::string> collectorsOf(const pool::Daemon& daemon);

// The knob, such as SYSTEM_PERIODIC_HOLD, and its named forms: those that are set and that HTCondor can read.
std::vector<const pool::Knob*> periodicKnobs(Inquiry& inquiry, const pool::Daemon& reader,
                                             std::string_view base);

}  // namespace condor_policy::prove
