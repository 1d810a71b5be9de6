// The trace of the watched job.
#include <utility>

#include "engine/negotiator/negotiation.h"

namespace condor_policy::negotiator {

void Negotiation::noteReach(const Allowance& allowance) {
  Turn& turn = trace_.turns.back();
  turn.reachedJob = true;
  turn.taken = allowance.used;
  turn.rankOnly = allowance.rankOnly;
}

void Negotiation::noteSearch(Choice choice, std::optional<std::size_t> turn) {
  if (choice.winner() == nullptr) {
    refused_ = {std::move(choice), turn, matchmaker_.fullLimit()};
    return;
  }
  refused_.reset();
  if (!granted_ || granted_->choice.winner()->kind == MatchKind::Idle) granted_ = {std::move(choice), turn};
}

JobTrace Negotiation::trace(const std::string& submitter, const classad::Ad& request, bool jobStarts) {
  const AccountId account = accountant_.accountOf(submitter);
  trace_.submitter = submitter;
  if (!standings_.empty() && (!granted_ || !trace_.group))
    trace_.group = standings_[accountant_[account].group];
  if (!refused_ && !granted_)
    noteSearch(matchmaker_.choice(matchmaker_.review(request, account, true), true), {});
  // A parallel job that starts may have had nodes refused, and got them from leftovers.
  WatchedSearch& search = granted_ && (jobStarts || !refused_) ? *granted_ : *refused_;
  trace_.choice = std::move(search.choice);
  trace_.turnOfChoice = search.turn;
  trace_.fullLimit = search.fullLimit;
  return std::move(trace_);
}

}  // namespace condor_policy::negotiator
