#include "engine/history/run.h"

#include <algorithm>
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
  const auto event =
      std::find_if(events.rbegin(), events.rend(), [&](const auto& e) { return e.type == type; });
  return event == events.rend() ? nullptr : &*event;
}

View& Run::viewOf(LogAuthor witness) {
  if (witness == LogAuthor::Startd) return startd;
  return witness == LogAuthor::Shadow ? shadow : schedd;
}

std::string Run::machine() const {
  const std::string_view named = machineOf(slot);
  // A StartLog gives only "slot1_2".
  if (!named.empty() && (named != slot || !startd || startd->slot != slot)) return std::string(named);
  const std::string_view alias = aliasOf(address);
  return std::string(alias.empty() ? hostOf(address) : alias);
}

std::optional<std::int64_t> Run::seconds() const {
  if (!start || !end) return std::nullopt;
  return secondsElapsed(*start, *end);
}

void Run::learnPlace(const std::string& slotName, const std::string& slotAddress) {
  if (slot.empty() || (!mentions(slot, "@") && mentions(slotName, "@"))) slot = slotName;
  if (address.empty()) address = slotAddress;
}

const JobEvent* JobHistory::submission() const {
  return !between.empty() && between.front().type == EventType::Submitted ? &between.front() : nullptr;
}

std::string JobHistory::owner() const {
  for (const char* name : {"User", "Owner"}) {
    if (ad != nullptr && !ad->string(name).empty()) return ad->string(name);
  }
  for (const Run& run : runs) {
    for (const View& view : {run.startd, run.schedd}) {
      if (view && !view->owner.empty()) return view->owner;
    }
  }
  return {};
}

}  // namespace condor_policy::history
