#include "engine/history/schedd_reader.h"

#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// The shadow's exit statuses.
constexpr int kShadowException = 4;
constexpr int kJobExited = 100;
constexpr int kJobKilled = 102;
constexpr int kJobDumpedCore = 103;
constexpr int kJobShouldRequeue = 107;
constexpr int kJobNotStarted = 108;
constexpr int kJobShouldHold = 112;
constexpr int kJobShouldRemove = 113;
constexpr int kJobExitedAndClaimClosing = 115;
constexpr int kReconnectFailed = 116;

}  // namespace

RunSighting* ScheddReader::openRun(LogAuthor witness, JobKey job) {
  return keeper_.wants(job) ? valueAt(runs_, std::pair(witness, job)) : nullptr;
}

// `place` is "slot1@node1 <address> for alice", with any part missing.
void ScheddReader::open(LogAuthor witness, JobKey job, std::string_view place) {
  if (!keeper_.wants(job)) return;
  const std::string_view slot = place.starts_with('<') ? std::string_view() : textBefore(place, " ");
  if (RunSighting* earlier = openRun(witness, job)) {
    // A parallel job asks for each of its nodes, a restarted schedd reconnects, and a reused claim is
    // announced twice: none is a new run.
    const bool sameSlot = slot == earlier->slot;
    const bool atOnce = secondsBetween(earlier->start.time, keeper_.keep().time) <= 5;
    if (!earlier->end && (slot.empty() || (witness == LogAuthor::Shadow ? atOnce : sameSlot))) return;
    keeper_.add(job, std::move(*earlier));
  }
  const std::string_view owner = textAfter(place, "> for ");
  runs_[{witness, job}] = {.witness = witness,
                           .start = keeper_.keep(),
                           .slot = std::string(slot),
                           .address = std::string(addressIn(place)),
                           .owner = std::string(owner.substr(0, owner.find_first_of(",)")))};
}

void ScheddReader::addSign(RunSighting& sighting, SignKind kind) {
  if (!sighting.has(kind)) sighting.signs.push_back({kind, keeper_.keep()});
}

void ScheddReader::addEvent(RunSighting& sighting, JobEvent event) {
  if (hasItem(sighting.events, event.type, &JobEvent::type)) return;  // it repeats itself
  event.line = keeper_.keep();
  if (!sighting.end) sighting.end = event.line.time;
  sighting.events.push_back(std::move(event));
}

bool ScheddReader::readShadowLine(std::string_view message) {
  // "(1.0) (15741): "
  if (message.size() < 2 || message[0] != '(' || !isDigit(message[1])) return false;
  const std::optional<JobKey> job = JobKey::parse(message.substr(1));
  if (!job) return false;
  keeper_.recognise(LogKind::Shadow);
  if (!keeper_.wants(*job)) return true;
  message = trimLeft(textAfter(message, "):"));
  if (consume(message, "Request to run on ")) {
    if (message.ends_with("was ACCEPTED")) open(LogAuthor::Shadow, *job, message);
  } else if (RunSighting* sighting = openRun(LogAuthor::Shadow, *job)) {
    followShadow(*sighting, message);
    if (sighting->end && (hasText(message, "EXITING WITH STATUS") || hasText(message, " terminated: "))) {
      keeper_.add(*job, std::move(*sighting));
      runs_.erase({LogAuthor::Shadow, *job});
    }
  }
  return true;
}

void ScheddReader::followShadow(RunSighting& sighting, std::string_view message) {
  if (opensWith(message, "Got SIGTERM. Performing graceful")) {
    addSign(sighting, SignKind::AskedGently);
  } else if (opensWith(message, "Requesting graceful removal")) {
    addSign(sighting, SignKind::ShadowKilled);
  } else if (consume(message, "Reconnect FAILED: ")) {
    addEvent(sighting, {.type = EventType::ReconnectFailed, .reason = withoutSecrets(message)});
  } else if (consume(message, "ERROR \"")) {
    addEvent(sighting, {.type = EventType::ShadowException,
                        .reason = withoutSecrets(textBefore(message, "\" at line"))});
  } else if (consume(message, "Job ") && JobKey::parse(message)) {
    message = textAfter(message, " ");
    if (opensWith(message, "is being evicted")) {
      addEvent(sighting, {.type = EventType::Evicted});
    } else if (consume(message, "going into Hold state (code ")) {
      addEvent(sighting, {.type = EventType::Held,
                          .reason = withoutSecrets(textAfter(message, "): ")),
                          .code = leadingNumber(message).value_or(0),
                          .subcode = leadingNumber(textAfter(message, ",")).value_or(0)});
    } else if (consume(message, "is being removed: ")) {
      addEvent(sighting, {.type = EventType::Aborted, .reason = withoutSecrets(message)});
    } else if (consume(message, "is being put back in the job queue: ")) {
      addEvent(sighting, {.type = EventType::Evicted, .reason = withoutSecrets(message), .requeued = true});
    } else if (consume(message, "terminated: ")) {
      addEvent(sighting, {.type = EventType::Terminated,
                          .exitCode = leadingNumber(textAfter(message, "with status ")),
                          .signal = leadingNumber(textAfter(message, "by signal "))});
    }
  }
}

bool ScheddReader::readScheddLine(std::string_view message) {
  if (consume(message, "Started shadow for job ")) {
    if (const auto job = JobKey::parse(message)) open(LogAuthor::Schedd, *job, textAfter(message, " on "));
  } else if (consume(message, "match (")) {
    const std::optional<JobKey> job = JobKey::parse(textAfter(message, ") switching to job "));
    if (job) open(LogAuthor::Schedd, *job, message);
  } else if (consume(message, "Shadow pid ")) {
    const std::optional<JobKey> job = JobKey::parse(textAfter(message, " for job "));
    if (job && openRun(LogAuthor::Schedd, *job)) {
      readShadowExit(*job, leadingNumber(message.substr(message.rfind(' ') + 1)).value_or(0));
    }
  } else if (consume(message, "Job ")) {
    const std::optional<JobKey> job = JobKey::parse(message);
    RunSighting* sighting = job ? openRun(LogAuthor::Schedd, *job) : nullptr;
    if (!sighting || !hasText(message, " put on hold: ")) return false;
    addEvent(*sighting,
             {.type = EventType::Held, .reason = withoutSecrets(textAfter(message, " put on hold: "))});
  } else if (opensWith(message, "Called preempt(")) {
    for (auto& [key, sighting] : runs_) {
      if (key.first == LogAuthor::Schedd) addSign(sighting, SignKind::ScheddShutdown);
    }
  } else {
    return false;
  }
  keeper_.recognise(LogKind::Schedd);
  return true;
}

void ScheddReader::readShadowExit(JobKey job, int status) {
  RunSighting sighting = std::move(runs_.extract({LogAuthor::Schedd, job}).mapped());
  switch (status) {
    case kJobNotStarted: return;
    case kJobExited:
    case kJobDumpedCore:
    case kJobExitedAndClaimClosing: addEvent(sighting, {.type = EventType::Terminated}); break;
    case kShadowException: addEvent(sighting, {.type = EventType::ShadowException}); break;
    case kReconnectFailed: addEvent(sighting, {.type = EventType::ReconnectFailed}); break;
    case kJobKilled: addSign(sighting, SignKind::ShadowKilled); break;
    case kJobShouldRequeue: addSign(sighting, SignKind::ShadowRequeued); break;
    case kJobShouldHold: addSign(sighting, SignKind::ShadowHeld); break;
    case kJobShouldRemove: addSign(sighting, SignKind::ShadowRemoved); break;
    default: break;
  }
  sighting.end = keeper_.keep().time;
  keeper_.add(job, std::move(sighting));
}

void ScheddReader::finish() {
  for (auto& [key, sighting] : runs_) keeper_.add(key.second, std::move(sighting));
  runs_.clear();
}

}  // namespace condor_policy::history
