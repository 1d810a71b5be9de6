// The search behind contest.h. Each result has been replayed on the matchmaker.
#pragma once

#include <optional>

#include "rules/scene/contest.h"

namespace condor_policy::scene {

// A job of the worker's dedicated scheduler against a serial one, if RANK prefers it for being that.
std::optional<Contest> findParallelContest(const Manager& manager, const SlotKind& kind);
std::optional<Contest> findRankContest(const Manager& manager, const SlotKind& kind);
std::optional<Contest> findPriorityContest(const Manager& manager, const SlotKind& kind);

}  // namespace condor_policy::scene
