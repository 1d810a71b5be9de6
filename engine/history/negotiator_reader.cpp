#include "engine/history/negotiator_reader.h"

#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// A figure of "(user prio=500.00, startd rank=4.00)".
std::optional<double> figureAfter(std::string_view text, std::string_view name) {
  text = textAfter(text, name);
  return parseReal(text.substr(0, text.find_first_of(",)")));
}

}  // namespace

bool NegotiatorReader::read(std::string_view message) {
  if (consume(message, "Matched pslot ")) {
    readMergeable(message);
  } else if (consume(message, "Matched ")) {
    readMatched(message);
  } else if (opensWith(message, "Preempting ") && hasText(message, " (user prio=")) {
    readPreempting(textAfter(message, " "));
  } else if (consume(message, "Rejected ")) {
    const std::optional<JobKey> job = JobKey::parse(message);
    if (!job) return false;
    if (keeper_.wants(*job) && !keeper_.wantsAll()) {
      keeper_.add(*job, Rejection{keeper_.keep(), withoutSecrets(textAfter(message, ">: "))});
    }
  } else if (opensWith(message, "PREEMPTION_REQUIREMENTS = ")) {
    requirements_ = std::make_shared<const Line>(keeper_.keep());
  } else if (opensWith(message, "Successfully matched with ")) {
    finish();
  } else if (opensWith(message, "---------- Started Negotiation")) {
    pending_.reset();  // the match was never made
    mergeable_.clear();
  } else if (opensWith(message, "Initiating ") && hasText(message, " draining of ")) {
    std::string_view machine = machineOf(textAfter(message, " draining of "));
    if (machine.ends_with('.')) machine.remove_suffix(1);
    keeper_.recognise(LogKind::Defrag);
    if (keeper_.wantsPreemptionsOn(machine, {})) {
      keeper_.add(DefragRequest{keeper_.keep(), std::string(machine)});
    }
    return true;
  } else {
    return false;
  }
  keeper_.recognise(LogKind::Negotiator);
  return true;
}

// "slot1@node1 by startd rank preempting 4 dynamic slots"
void NegotiatorReader::readMergeable(std::string_view text) {
  const SignKind kind = hasText(text, " by priority ") ? SignKind::PriorityClaim : SignKind::RankClaim;
  mergeable_.insert_or_assign(std::string(textBefore(text, " ")), Sign{kind, keeper_.keep()});
}

// "alice (user prio=9.00, startd rank=0.00) on slot1@node1 for bob (user prio=5.00, startd rank=4.00)"
void NegotiatorReader::readPreempting(std::string_view text) {
  const std::string_view rest = textAfter(text, ") on ");
  pending_.reset();
  if (!keeper_.wantsSlot(textBefore(rest, " "))) return;
  const std::optional<double> victimPriority = figureAfter(text, "prio=");
  const std::optional<double> victimRank = figureAfter(text, "rank=");
  const std::optional<double> priority = figureAfter(rest, "prio=");
  const std::optional<double> rank = figureAfter(rest, "rank=");
  if (!victimPriority || !victimRank || !priority || !rank || !rest.ends_with(')')) return;
  const std::string_view victim = textBefore(text, " (");
  LoggedMatch match{.line = keeper_.keep(), .merged = victim == "various_dSlot_users"};
  match.slot = textBefore(rest, " ");
  match.submitter = textBefore(textAfter(rest, " for "), " (");
  if (!match.merged) match.victim = victim;
  match.contest = {*victimPriority, *victimRank, *priority, *rank};
  match.contestLine = match.line;
  match.requirements = requirements_;
  if (const Sign* stated = valueAt(mergeable_, match.slot); stated && match.merged) match.stated = *stated;
  pending_ = std::move(match);
}

// "3.0 bob@example.org <schedd> preempting alice@example.org <startd> slot1_2@node1"
void NegotiatorReader::readMatched(std::string_view text) {
  const std::optional<JobKey> job = JobKey::parse(text);
  if (!job) return;
  keeper_.wants(*job);
  const std::string_view rest = textAfter(text, "> preempting ");
  const bool idle = opensWith(rest, "none ");
  if (idle && !pending_ && !keeper_.wantsMatchesOf(*job)) return;
  const std::string_view slot = textBefore(textAfter(rest, "> "), " ");
  const std::string_view address = addressIn(rest);
  const bool confirms = pending_ && pending_->slot == slot;
  LoggedMatch match = confirms ? std::move(*pending_) : LoggedMatch();
  pending_.reset();
  if (slot.empty() || !keeper_.wantsSlot(slot) || !keeper_.wantsPreemptionsOn(machineOf(slot), address))
    return;

  match.line = keeper_.keep();
  match.job = job;
  match.submitter = textBefore(textAfter(text, " "), " <");
  match.slot = slot;
  match.address = address;
  match.merged = textBefore(rest, " <").ends_with(" dslots") || opensWith(rest, "various_dSlot_users");
  if (!idle && !match.merged) match.victim = textBefore(rest, " ");
  keeper_.add(std::move(match));
}

void NegotiatorReader::finish() {
  if (pending_ && keeper_.wantsPreemptionsOn(machineOf(pending_->slot), {}))
    keeper_.add(std::move(*pending_));
  pending_.reset();
}

}  // namespace condor_policy::history
