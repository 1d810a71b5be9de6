#include "engine/negotiator/watch.h"

namespace condor_policy::negotiator {

void Watch::setGroup(const GroupStanding& standing) {
  if (!granted_ || !trace_.group) trace_.group = standing;
}

void Watch::beginTurn(Turn turn) {
  if (turn.group && !turn.regrouped) trace_.group = turn.group;
  trace_.turns.push_back(std::move(turn));
}

void Watch::reach(double taken, bool rankOnly) {
  Turn& turn = trace_.turns.back();
  turn.reachedJob = true;
  turn.taken = taken;
  turn.rankOnly = rankOnly;
}

void Watch::record(Choice choice, std::optional<FullLimit> fullLimit, bool inTurn) {
  Look look{std::move(choice), std::move(fullLimit)};
  if (inTurn) look.turn = trace_.turns.size() - 1;
  if (look.choice.winner() == nullptr) {
    refused_ = std::move(look);
    return;
  }
  refused_.reset();
  if (!granted_ || granted_->choice.winner()->kind == MatchKind::Idle) granted_ = std::move(look);
}

JobTrace Watch::finish(bool jobStarts) {
  JobTrace trace = std::move(trace_);
  if (std::optional<Look>& look = granted_ && (jobStarts || !refused_) ? granted_ : refused_) {
    trace.choice = std::move(look->choice);
    trace.turnOfChoice = look->turn;
    if (trace.choice.winner() == nullptr) trace.fullLimit = look->fullLimit;
  }
  return trace;
}

}  // namespace condor_policy::negotiator
