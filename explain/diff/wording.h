// The sentences that the text and the Markdown report share.
#pragma once

#include <string>
#include <vector>

#include "explain/diff/difference.h"
#include "explain/diff/parts.h"

namespace condor_policy::diff {

// "1 policy behaves differently; 1 promise is broken; 2 new findings."
std::string headline(const Difference& difference);
// "host cm was added", and the like.
std::vector<std::string> describeHosts(const Difference& difference);

// "on cm and worker, for the STARTD, through IsAlert"
std::string describeScope(const ValueChange& change);
std::string describeScope(const LayoutChange& layout);
// One of the change's two values, with any secret hidden.
std::string shownValue(const ValueChange& change, const KnobValue& value);
ChangedParts changedPartsOf(const ValueChange& change);
// "node.conf.j2:3, from pool_writers at group_vars/all.yml:1"
std::string describeOrigin(const KnobValue& value);
// The lines under the two values: what differs in them, and to what effect.
std::vector<std::string> remarksOn(const ValueChange& change);
// "same behaviour", or the example, or why there is neither.
std::string describeBehaviour(const prove::Equivalence& behaviour);
// A line for each default that differs between the releases, and one for each knob that defaults follow.
std::vector<std::string> describeDefaults(const Difference& difference);

std::string describePromise(const PromiseChange& promise);
std::string describeReplay(const Replay& replay);
// "starts on node1, by evicting"
std::string describeFate(const Fate& fate);
// The first few jobs that fare differently, as a table with its heading. Empty if none does.
std::vector<std::vector<std::string>> jobRows(const Replay& replay);

}  // namespace condor_policy::diff
