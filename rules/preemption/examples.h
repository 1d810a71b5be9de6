// The engine's examples, each found once however many rules ask for it.
#pragma once

#include <functional>

#include "engine/prove/contest.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// For RuleContext::shared. At least one. If the slots do not fit the machine it is a stand-in, and its plan
// is not known().
struct SampleSlots {
  explicit SampleSlots(const pool::Daemon& startd) : all(prove::sampleSlotsOf(startd)) {}

  auto begin() const { return all.begin(); }
  auto end() const { return all.end(); }

  std::vector<prove::SampleSlot> all;
};

// The kinds of slot that a negotiator certainly has in its pool.
std::vector<const prove::SampleSlot*> knownSlotsUnder(lint::RuleContext& context,
                                                      const pool::Daemon& negotiator);
// The first of them that is partitionable, or null.
const prove::SampleSlot* findPartitionable(lint::RuleContext& context, const pool::Daemon& negotiator);

// The slot, which is of that kind, on a second machine like its own.
classad::Ad onAnotherMachine(const classad::Ad& slot, const prove::SampleSlot& kind);

// The wanted slots of the hosts that were asked about. Many hosts are alike, so a slow search is made only on
// the first slot of each kind.
struct SlotsByKind {
  SlotsByKind(lint::RuleContext& context, const std::vector<const pool::Daemon*>& startds,
              const std::function<bool(const prove::SampleSlot&)>& isWanted);

  std::vector<const prove::SampleSlot*> firstOfKind;
  // Each slot, with its kind as an index into the above.
  std::vector<std::pair<const prove::SampleSlot*, std::size_t>> all;
};

// For RuleContext::shared: those on an execute host, for each negotiator that preempts and each sample slot.
// If no negotiator was given there are only parallel ones: see Negotiator::isAssumed.
struct Contests {
  Contests(lint::RuleContext& context, const pool::Daemon& startd);

  auto begin() const { return all.begin(); }
  auto end() const { return all.end(); }

  std::vector<prove::Contest> all;
};

// Those of one negotiator, on all its execute hosts.
std::vector<const prove::Contest*> contestsUnder(lint::RuleContext& context, const pool::Daemon& negotiator);

// The release of the dedicated scheduler that first claims several dynamic slots for one node.
inline constexpr CondorVersion kParallelJobsMergeSlots{8, 7, 7};
// The release of the schedd that serves a contest's parallel job, or else the execute host's own.
CondorVersion scheddVersion(const lint::RuleContext& context, const prove::Contest& contest);

}  // namespace condor_policy::rules
