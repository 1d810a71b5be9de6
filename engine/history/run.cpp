#include "engine/history/run.h"

#include <cstdlib>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::history {

std::int64_t zonePart(std::int64_t seconds) {
  constexpr std::int64_t kQuarterHour = 900;
  return (seconds + (seconds < 0 ? -kQuarterHour : kQuarterHour) / 2) / kQuarterHour * kQuarterHour;
}

bool isZoneAndSkew(std::int64_t seconds) {
  constexpr std::int64_t kWidestZoneGap = 26 * 3600;
  return std::abs(zonePart(seconds)) <= kWidestZoneGap && std::abs(seconds - zonePart(seconds)) <= kClockSkew;
}

const JobEvent* Run::find(EventType type) const {
  return lastThat(events, [type](const JobEvent& event) { return event.type == type; });
}

View& Run::viewOf(LogAuthor witness) {
  if (witness == LogAuthor::Startd) return startd;
  return witness == LogAuthor::Shadow ? shadow : schedd;
}

bool Run::isOnAPilot() const { return pilot.isKnown() || hasText(slot, "glidein_"); }

std::string Run::machine() const {
  const std::string_view named = machineOf(slot);
  // A StartLog gives only "slot1_2".
  if (!named.empty() && (named != slot || !startd || startd->slot != slot)) return std::string(named);
  return std::string(nameOfAddress(address));
}

std::optional<std::int64_t> Run::seconds() const {
  if (!start || !end) return std::nullopt;
  return secondsElapsed(*start, *end);
}

std::optional<std::int64_t> Run::unsavedSeconds() const {
  if (unsavedShare) return unsavedShare;
  if (neverStarted) return 0;
  return lastCheckpoint && end ? std::optional(secondsElapsed(*lastCheckpoint, *end)) : seconds();
}

void Run::learnPlace(const std::string& slotName, const std::string& slotAddress) {
  if (slot.empty() || (!hasText(slot, "@") && hasText(slotName, "@"))) slot = slotName;
  if (address.empty()) address = slotAddress;
}

const JobEvent* JobHistory::submission() const {
  return !between.empty() && between.front().type == EventType::Submitted ? &between.front() : nullptr;
}

std::string JobHistory::owner() const {
  for (const char* name : {"User", "Owner"}) {
    if (!adString(name).empty()) return adString(name);
  }
  for (const Run& run : runs) {
    for (const View& view : {run.startd, run.schedd}) {
      if (view && !view->owner.empty()) return view->owner;
    }
  }
  return {};
}

void JobHistory::inOrder(const std::function<void(const JobEvent&)>& onEvent,
                         const std::function<void(std::size_t)>& onRun) const {
  auto next = between.begin();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::optional<LogTime>& begins = runs[i].start ? runs[i].start : runs[i].end;
    const auto isEarlier = [&](const JobEvent& event) {
      if (event.type == EventType::Submitted) return true;
      if (!begins) return false;
      const std::int64_t lead = secondsBetween(event.line.time, *begins);
      if (lead != 0) return lead > 0;
      // Within one second: nothing follows a removal, and a release follows its hold.
      return event.type != EventType::Aborted && (event.type != EventType::Held || event.undated) &&
             !(event.type == EventType::Released && runs[i].end == begins && runs[i].has(EventType::Held));
    };
    for (; next != between.end() && isEarlier(*next); ++next) onEvent(*next);
    onRun(i);
  }
  for (; next != between.end(); ++next) onEvent(*next);
}

std::string JobHistory::submitHost() const {
  if (const std::string id = adString("GlobalJobId"); hasText(id, "#"))
    return std::string(textBefore(id, "#"));
  return std::string(submission() != nullptr ? nameOfAddress(submission()->address) : "");
}

std::string JobHistory::node() const {
  if (submission() != nullptr && !submission()->node.empty()) return submission()->node;
  return adString("DAGNodeName");
}

std::optional<LogTime> JobHistory::lastTime() const {
  const std::optional<LogTime> ran = runs.empty() ? std::nullopt : runs.back().lastTime();
  if (between.empty() || between.back().undated) return ran;
  return ran && secondsBetween(between.back().line.time, *ran) > 0 ? *ran : between.back().line.time;
}

std::int64_t JobHistory::zone() const {
  const std::optional<std::int64_t> queued = adInteger("QDate");
  if (!queued || submission() == nullptr) return 0;
  const std::int64_t gap = secondsBetween(LogTime::fromEpoch(*queued), submission()->line.time);
  return isZoneAndSkew(gap) ? zonePart(gap) : 0;
}

std::optional<LogTime> JobHistory::timeIn(const JobAd& one, std::string_view name) const {
  const std::int64_t seconds = one.integer(name).value_or(0);
  return seconds > 0 ? std::optional(LogTime::fromEpoch(seconds).plus(zone())) : std::nullopt;
}

ResourceUse JobHistory::useOf(const Run& run) const {
  const JobAd* nearest = run.ad != nullptr ? run.ad : ad;
  ResourceUse use = nearest != nullptr ? ResourceUse::fromAd(nearest->ad) : ResourceUse();
  // The ad is of a later run, so only the number of cores and GPUs is likely to hold.
  if (run.ad == nullptr)
    use = {.cpus = {.requested = use.cpus.requested}, .gpus = {.requested = use.gpus.requested}};
  use.update(run.use);
  return use;
}

}  // namespace condor_policy::history
