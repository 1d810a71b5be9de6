#include "engine/history/event_reader.h"

#include <array>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr std::size_t kLongestEventStamp = 32;

std::optional<EventType> eventTypeOf(std::int64_t number) {
  constexpr std::array kTypes = {0, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 16, 21, 22, 23, 24, 40};
  return hasItem(kTypes, number) ? std::optional(static_cast<EventType>(number)) : std::nullopt;
}

bool carriesReason(EventType type) {
  return type == EventType::ShadowException || type == EventType::Aborted || type == EventType::Held ||
         type == EventType::Released || type == EventType::RemoteError || type == EventType::Disconnected ||
         type == EventType::ReconnectFailed;
}

// "Code 21 Subcode 42"
void readCodes(JobEvent& event, std::string_view text) {
  event.code = leadingNumber(textAfter(text, "Code ")).value_or(0);
  event.subcode = leadingNumber(textAfter(text, "Subcode ")).value_or(0);
}

// The scratch folder is named for the starter: ".../dir_15747/scratch".
std::optional<int> starterOfScratchFolder(std::string_view folder) {
  const std::size_t at = folder.rfind("dir_");
  return at == std::string_view::npos ? std::nullopt : leadingNumber(folder.substr(at + 4));
}

void takeSlotFromReason(JobEvent& event) {
  std::string_view reason = event.reason;
  if (!event.slot.empty() || !consume(reason, "Error from ")) return;
  const std::string_view slot = textBefore(reason, ": ");
  if (hasText(slot, "@") && !hasText(slot, " ")) event.slot = slot;
}

// Most events give their reason as the first line of prose, with no label. So does an eviction before 24.3.
bool isBareReason(const JobEvent& event, std::string_view text) {
  if (!event.reason.empty() || text.empty() || text.starts_with('(')) return false;
  return carriesReason(event.type) ||
         (event.type == EventType::Evicted && !opensWith(text, "Job terminated "));
}

}  // namespace

bool EventReader::isHeader(std::string_view line) {
  return line.size() > 5 && line[3] == ' ' && line[4] == '(' && isDigit(line[0]) && isDigit(line[1]) &&
         isDigit(line[2]);
}

void EventReader::readHeader(std::string_view line) {
  breakOff();
  headerLine_ = keeper_.lineNumber();
  const std::optional<JobKey> job = JobKey::parse(line.substr(5));
  const std::size_t close = line.find(')', 5);
  if (!job || close == std::string_view::npos) return;  // the global log's own header, or cut short
  keeper_.recognise(LogKind::Events);
  const std::string_view rest = trimLeft(line.substr(close + 1));
  lastStamp_ = rest.substr(0, kLongestEventStamp);
  if (!keeper_.file().first) {
    if (const std::optional<Stamp> stamp = parseStamp(rest)) keeper_.file().first = stamp->time;
  }
  std::optional<EventType> type = eventTypeOf(leadingNumber(line).value_or(-1));
  if (!keeper_.wants(*job) || !type) return;
  std::optional<Stamp> stamp = parseStamp(rest);
  if (!stamp) return keeper_.skip(headerLine_, "skipped an event whose time cannot be read");
  stamp->time.orderInDoubt = false;
  const std::string_view message = trimLeft(rest.substr(stamp->length));
  if (type == EventType::FileTransfer && opensWith(message, "Finished transferring output"))
    type = EventType::OutputSent;
  if (type == EventType::FileTransfer && !opensWith(message, "Started transferring input")) return;

  job_ = *job;
  usage_ = {};
  event_ = JobEvent{.type = *type, .line = keeper_.keep(stamp->time)};
  event_->address = addressIn(message);
  if (type == EventType::Evicted) readCodes(*event_, message);
  if (type == EventType::ImageSize) event_->use.imageSize = parseReal(textAfter(message, ": "));
  if (type == EventType::RemoteError) {
    event_->slot = textBefore(textAfter(message, " on "), ":");
    if (opensWith(message, "Warning") || opensWith(message, "Message")) event_.reset();
  }
}

void EventReader::readBody(std::string_view line) {
  if (opensWith(line, "...")) return close();
  if (event_) readDetail(*event_, trim(line.substr(0, kMaxKeptBytes)));
}

void EventReader::readDetail(JobEvent& event, std::string_view text) {
  if (consume(text, "SlotName: ")) {
    event.slot = text;
  } else if (consume(text, "Trying to reconnect to ") || consume(text, "Can not reconnect to ")) {
    event.slot = text.substr(0, text.find_first_of(" ,"));
    event.address = addressIn(text);
  } else if (consume(text, "CondorScratchDir = ")) {
    event.starterPid = starterOfScratchFolder(text);
  } else if (consume(text, "DAG Node: ")) {
    event.node = withoutSecrets(text);
  } else if (event.type == EventType::Executing && opensWith(text, "GLIDEIN_")) {
    event.pilot.learn(textBefore(text, " "), textAfter(text, " = "));
  } else if (event.type == EventType::FileTransfer && consume(text, "Transferring to host: ")) {
    event.address = addressIn(text);
  } else if (opensWith(text, "Code ") && hasText(text, " Subcode ")) {
    readCodes(event, text);
  } else if (consume(text, "(1) Normal termination (return value ")) {
    event.exitCode = leadingNumber(text);
  } else if (consume(text, "(0) Abnormal termination (signal ")) {
    event.signal = leadingNumber(text);
  } else if (hasText(text, ") Job terminated and was requeued")) {
    event.requeued = true;
  } else if (opensWith(text, "(1) Job was checkpointed")) {
    event.checkpointed = true;
  } else if ((event.type == EventType::Evicted && consume(text, "Reason: ")) ||
             (!usage_.read(text, event.use) && isBareReason(event, text))) {
    event.reason = withoutSecrets(text);
    event.reasonLine = keeper_.keep(event.line.time);
  }
}

void EventReader::close() {
  headerLine_ = 0;
  if (!event_) return;
  takeSlotFromReason(*event_);
  keeper_.add(job_, std::move(*event_));
  event_.reset();
}

void EventReader::breakOff() {
  if (!inEvent()) return;
  keeper_.skip(headerLine_, "this event is cut short; only its first part was read");
  if (event_) event_->cutShort = true;
  close();
}

void EventReader::finishFile() {
  breakOff();
  if (const std::optional<Stamp> stamp = parseStamp(lastStamp_)) keeper_.file().last = stamp->time;
  lastStamp_.clear();
}

std::optional<JobEvent> eventFromAd(const JobAd& ad) {
  std::optional<EventType> type = eventTypeOf(ad.integer("EventTypeNumber").value_or(-1));
  const std::optional<Stamp> stamp = parseStamp(ad.string("EventTime"));
  constexpr int kInputStarted = 2;
  constexpr int kOutputFinished = 6;
  if (type == EventType::FileTransfer && ad.integer("Type") == kOutputFinished) type = EventType::OutputSent;
  if (!type || !stamp) return std::nullopt;
  if (type == EventType::FileTransfer && ad.integer("Type") != kInputStarted) return std::nullopt;
  if (type == EventType::RemoteError && ad.integer("CriticalError") == 0) return std::nullopt;
  const auto number = [&](std::string_view name) -> std::optional<int> {
    const std::optional<std::int64_t> value = ad.integer(name);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
  };
  const auto firstString = [&](std::initializer_list<std::string_view> names) {
    const std::string_view* name = firstThat(names, [&](std::string_view one) { return ad.has(one); });
    return name != nullptr ? *name : std::string_view();
  };

  JobEvent event{.type = *type, .line = ad.lineOf("MyType")};
  event.code = number("ReasonCode").value_or(number("HoldReasonCode").value_or(0));
  event.subcode = number("ReasonSubCode").value_or(number("HoldReasonSubCode").value_or(0));
  event.line.time = stamp->time;
  event.line.text = cat(ad.string("MyType"), " at ", ad.string("EventTime"));
  if (event.code != 0) event.line.text += cat(", code ", event.code, " subcode ", event.subcode);
  const std::string_view reason =
      firstString({"Reason", "HoldReason", "Message", "ErrorMsg", "DisconnectReason"});
  if (!reason.empty()) {
    event.reason = ad.string(reason);
    event.reasonLine = ad.lineOf(reason);
  }
  const std::string host = ad.string(firstString({"ExecuteHost", "StartdAddr", "SubmitHost"}));
  event.address = addressIn(host);
  event.slot = type == EventType::RemoteError ? host : ad.string(firstString({"SlotName", "StartdName"}));
  takeSlotFromReason(event);
  event.use = ResourceUse::fromAd(ad.ad);
  event.node = ad.has("DAGNodeName") ? ad.string("DAGNodeName")
                                     : std::string(textAfter(ad.string("LogNotes"), "DAG Node: "));
  const classad::Value properties = classad::evaluateAttribute("ExecuteProps", ad.ad);
  if (properties.type() == classad::Type::Record) {
    const classad::Ad slot = classad::Ad::fromRecord(properties.asCompound());
    event.use.update(ResourceUse::fromAd(slot));
    event.pilot = Pilot::fromAd(slot);
    event.starterPid = starterOfScratchFolder(stringIn(slot, "CondorScratchDir"));
  }

  event.requeued = ad.integer("TerminatedAndRequeued") == 1;
  event.checkpointed = ad.integer("Checkpointed") == 1;
  if (type == EventType::Terminated || type == EventType::PostScript || event.requeued) {
    event.exitCode = ad.integer("TerminatedNormally") == 1 ? number("ReturnValue") : std::nullopt;
    event.signal = event.exitCode ? std::nullopt : number("TerminatedBySignal");
  }
  return event;
}

}  // namespace condor_policy::history
