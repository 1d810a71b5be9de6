#include "engine/history/startd_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr std::size_t kMostSignsPerRun = 200;
constexpr std::size_t kMostDeparted = 512;
constexpr std::size_t kMostSlots = 100'000;

struct Phrase {
  std::string_view start;
  SignKind kind;
};

// What follows "State change: ", from 7.6 on.
constexpr std::array kStateChanges = {
    Phrase{"preempting claim based on machine rank", SignKind::RankClaim},
    Phrase{"preempting claim based on user priority", SignKind::PriorityClaim},
    Phrase{"PREEMPT is TRUE", SignKind::PreemptTrue},
    Phrase{"WANT_HOLD is TRUE", SignKind::WantHold},
    Phrase{"KILL is TRUE", SignKind::Killed},
    Phrase{"received VACATE_CLAIM", SignKind::VacateCommand},
    Phrase{"claim lease expired", SignKind::LeaseExpired},
    Phrase{"claim no longer recognized", SignKind::LeaseExpired},
};

constexpr std::array kSlotMessages = {
    Phrase{"Called deactivate_claim()", SignKind::Deactivated},
    Phrase{"Called deactivate_claim_forcibly()", SignKind::DeactivatedForcibly},
    Phrase{"Called deactivate_claim_job_done()", SignKind::JobDone},
    Phrase{"Changing activity: Busy -> Retiring", SignKind::Retiring},
    Phrase{"Evicting job with ", SignKind::RetirementCutShort},
    Phrase{"Changing state and activity: Claimed/Busy -> Preempting", SignKind::Preempting},
    Phrase{"Changing state and activity: Claimed/Retiring -> Preempting", SignKind::Preempting},
    Phrase{"Changing state and activity: Claimed/Suspended -> Preempting", SignKind::Preempting},
};

template <std::size_t N>
std::optional<SignKind> kindOfPhrase(const std::array<Phrase, N>& phrases, std::string_view text) {
  for (const Phrase& phrase : phrases) {
    if (text.starts_with(phrase.start)) return phrase.kind;
  }
  return std::nullopt;
}

void addSign(RunSighting& sighting, Sign sign) {
  if (sighting.signs.size() >= kMostSignsPerRun) sighting.signs.erase(sighting.signs.begin());
  sighting.signs.push_back(std::move(sign));
}

void withdraw(RunSighting& sighting, std::initializer_list<SignKind> kinds) {
  if (sighting.end || sighting.find(SignKind::Preempting)) return;
  std::erase_if(sighting.signs, [&](const Sign& sign) { return hasItem(kinds, sign.kind); });
}

}  // namespace

bool StartdReader::readSlotLine(std::string_view message) {
  // "slot1_2: " or "slot1_2[3.0]: "; the site may choose another word for "slot".
  std::size_t end = 0;
  while (end < message.size() && isWordCharacter(message[end])) ++end;
  if (end < 2 || end == message.size() || !isDigit(message[end - 1]) || !isLetter(message[0])) return false;
  if (message[end] == '[') return true;
  if (message[end] != ':') return false;
  inDrainRequest_ = false;
  readAbout(message.substr(0, end), trimLeft(message.substr(end + 1)));
  return true;
}

bool StartdReader::readAbout(std::string_view slot, std::string_view message) {
  if (consume(message, "Remote job ID is ")) {
    if (const std::optional<JobKey> job = JobKey::parse(message)) activate(slot, *job);
  } else if (consume(message, "Remote owner is ")) {
    noteOwner(slot, message);
  } else if (opensWith(message, "State change: slot is no longer draining")) {
    drain_.reset();
  } else if (const auto watch = watches_.find(slot); watch != watches_.end()) {
    follow(watch->first, watch->second, message);
  }
  if (!opensWith(message, "State change: ") && !opensWith(message, "Changing ")) return false;
  keeper_.recognise(LogKind::Startd);
  return true;
}

void StartdReader::noteOwner(std::string_view slot, std::string_view owner) {
  if (owners_.size() >= kMostSlots) owners_.clear();
  const auto known = owners_.find(slot);
  (known != owners_.end() ? known->second : owners_[std::string(slot)]) = owner;
  for (auto& [name, watch] : watches_) {
    // The slot that merged ones make is claimed in the same breath as they are killed.
    if (std::exchange(watch.awaitsMergedSlot, false) && name != slot &&
        secondsBetween(watch.sighting.signs.back().line.time, keeper_.keep().time) <= 2) {
      watch.heir = slot;
    }
    if (watch.heir == slot && !watch.sighting.successor) {
      watch.sighting.successor = Successor{withoutSecrets(owner), keeper_.keep()};
    }
  }
}

void StartdReader::activate(std::string_view slot, JobKey job) {
  keeper_.recognise(LogKind::Startd);
  const auto nameSuccessor = [&](WatchedRun& watch) {
    if (watch.heir != slot || !watch.sighting.successor) return;
    watch.sighting.successor->job = job;
    watch.heir.reset();
  };
  for (auto& [name, watch] : watches_) nameSuccessor(watch);
  for (WatchedRun& watch : departed_) nameSuccessor(watch);
  if (WatchedRun* watch = valueAt(watches_, slot)) {
    addSign(watch->sighting, {SignKind::ClaimMovedOn, keeper_.keep()});
    retire(slot);
  }
  if (!keeper_.wants(job)) return;

  RunSighting sighting{.witness = LogAuthor::Startd, .start = keeper_.keep(), .slot = std::string(slot)};
  sighting.address = address_;
  if (const std::string* owner = valueAt(owners_, slot)) sighting.owner = *owner;
  if (drain_) sighting.signs.push_back(*drain_);  // a draining machine may take jobs that it will evict
  watches_.emplace(slot, WatchedRun{job, std::move(sighting)});
}

void StartdReader::follow(const std::string& slot, WatchedRun& watch, std::string_view message) {
  RunSighting& sighting = watch.sighting;
  if (consume(message, "State change: ")) return followStateChange(slot, watch, message);
  if (message.ends_with("no longer needed, deleting")) return retire(slot);
  const std::optional<SignKind> kind = kindOfPhrase(kSlotMessages, message);
  // Old shadows report the job's end only after the starter has gone.
  if (!kind || (sighting.end && kind != SignKind::JobDone)) return;
  watch.awaitsMergedSlot = kind == SignKind::Preempting && message.ends_with("Killing") &&
                           hasText(slot, "_") && sighting.signs.empty();
  addSign(sighting, {*kind, keeper_.keep()});
}

void StartdReader::followStateChange(const std::string& slot, WatchedRun& watch, std::string_view change) {
  RunSighting& sighting = watch.sighting;
  if (consume(change, "claim-activation protocol successful, Starter ")) {
    sighting.starterPid = leadingNumber(change);
  } else if (opensWith(change, "starter exited")) {
    if (!sighting.end) sighting.end = keeper_.keep().time;
  } else if (opensWith(change, "preempting claim exists")) {
    watch.heir = slot;
  } else if (opensWith(change, "received RELEASE_CLAIM command from preempting claim")) {
    withdraw(sighting, {SignKind::RankClaim, SignKind::PriorityClaim});
  } else if (opensWith(change, "unretiring")) {
    withdraw(sighting, {SignKind::RankClaim, SignKind::PriorityClaim, SignKind::Drain, SignKind::Retiring});
  } else if (change == "received RELEASE_CLAIM command") {
    addSign(sighting, {SignKind::ClaimMovedOn, keeper_.keep()});
  } else if (const std::optional<SignKind> kind = kindOfPhrase(kStateChanges, change);
             kind && !sighting.end) {
    addSign(sighting, {*kind, keeper_.keep()});
  }
}

bool StartdReader::read(std::string_view message) {
  inDrainRequest_ = false;
  if (opensWith(message, "Processing drain request")) {
    // It may yet be refused, so it counts only once draining is initiated.
    request_ = Sign{SignKind::Drain, keeper_.keep()};
    inDrainRequest_ = true;
  } else if (opensWith(message, "Initiating ") && message.ends_with(" draining.")) {
    drain_ = request_.value_or(Sign{SignKind::Drain, keeper_.keep()});
    request_.reset();
    signRunning(*drain_);
  } else if (opensWith(message, "Processing cancel drain request")) {
    drain_.reset();
    for (auto& [slot, watch] : watches_) withdraw(watch.sighting, {SignKind::Drain});
  } else if (opensWith(message, "State change: received VACATE_ALL")) {
    signRunning({SignKind::VacateCommand, keeper_.keep()});
  } else if (consume(message, "command_coalesce_slots(): coalescing ")) {
    if (WatchedRun* watch = valueAt(watches_, textBefore(message, "...")))
      addSign(watch->sighting, {SignKind::Coalesced, keeper_.keep()});
  } else if (consume(message, "Starter pid ") && hasText(message, " died on signal")) {
    for (auto& [slot, watch] : watches_) {
      if (watch.sighting.starterPid != leadingNumber(message)) continue;
      addSign(watch.sighting, {SignKind::StarterDied, keeper_.keep()});
    }
  } else if (opensWith(message, "Got SIGQUIT.") || opensWith(message, "Got SIGTERM. Performing graceful")) {
    signRunning({SignKind::Shutdown, keeper_.keep()});
  } else {
    return readAbout({}, message);  // an old machine with one slot does not name it
  }
  return true;
}

bool StartdReader::readContinuation(std::string_view line) {
  if (!inDrainRequest_ || !request_) return false;
  if (consume(line, "DrainReason = \"")) request_->detail = withoutSecrets(line.substr(0, line.rfind('"')));
  return true;
}

void StartdReader::signRunning(const Sign& sign) {
  for (auto& [slot, watch] : watches_) {
    if (!watch.sighting.end) addSign(watch.sighting, sign);
  }
}

void StartdReader::restart(const Line& banner, std::string_view address) {
  // The logs of several machines may have been joined into one stream.
  const bool sameMachine =
      address_.empty() || (aliasOf(address_) == aliasOf(address) && hostOf(address_) == hostOf(address));
  if (sameMachine) signRunning({SignKind::Restarted, banner});
  finish();
  address_ = address;
}

void StartdReader::retire(std::string_view slot) {
  const auto watch = watches_.find(slot);
  departed_.push_back(std::move(watch->second));
  watches_.erase(watch);
  release(kMostDeparted);
}

void StartdReader::release(std::size_t keep) {
  const auto waiting = std::stable_partition(
      departed_.begin(), departed_.end(),
      [&](const WatchedRun& watch) { return !watch.heir || !watch.sighting.successor; });
  const auto end = departed_.size() > keep ? departed_.end() : waiting;
  for (auto watch = departed_.begin(); watch != end; ++watch) {
    keeper_.add(watch->job, std::move(watch->sighting));
  }
  departed_.erase(departed_.begin(), end);
}

void StartdReader::finish() {
  while (!watches_.empty()) retire(watches_.begin()->first);
  release(0);
  owners_.clear();
  address_.clear();
  drain_.reset();
  request_.reset();
}

}  // namespace condor_policy::history
