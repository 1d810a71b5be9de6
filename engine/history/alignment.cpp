#include "engine/history/joining.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// Daemons log one start or end within this of each other.
constexpr std::int64_t kTightSeconds = 4;
constexpr std::size_t kSampledSightings = 16;
constexpr std::size_t kMostOffsetsTried = 64;

bool differ(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && !equalsIgnoreCase(a, b);
}

bool sameStarter(const Run& run, const RunSighting& sighting) {
  return run.starterPid && run.starterPid == sighting.starterPid;
}

bool samePlace(const Run& run, const RunSighting& sighting) {
  // Only one of a parallel job's nodes is kept from each log.
  if (run.has(EventType::NodeExecuting)) return sighting.witness != LogAuthor::Startd;
  if (run.starterPid && sighting.starterPid && !sameStarter(run, sighting)) return false;
  const bool byStartd = sighting.witness == LogAuthor::Startd;
  // The schedd may name the partitionable slot that the run's was cut from.
  const std::string_view local = localSlotName(run.slot);
  const std::string parent = cat(local.substr(0, local.rfind('_')), '@', textAfter(run.slot, "@"));
  const bool namesParent = sighting.witness == LogAuthor::Schedd && equalsIgnoreCase(parent, sighting.slot);
  if (!namesParent && differ(byStartd ? local : run.slot, sighting.slot)) return false;
  const std::string_view alias = aliasOf(run.address);
  if (!alias.empty() && !aliasOf(sighting.address).empty()) return !differ(alias, aliasOf(sighting.address));
  return !differ(hostOf(run.address), hostOf(sighting.address));
}

// The offsets that would make their starts agree, and their ends.
struct Gaps {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end;

  Gaps(const Run& run, const RunSighting& sighting) {
    if (const auto began = run.began()) start = secondsBetween(sighting.start.time, *began);
    if (run.end && sighting.end) end = secondsBetween(*sighting.end, *run.end);
  }

  static std::int64_t miss(const std::optional<std::int64_t>& gap, std::int64_t offset) {
    return gap ? std::abs(*gap - offset) : INT32_MAX;
  }
  std::int64_t error(std::int64_t offset) const { return std::min(miss(start, offset), miss(end, offset)); }
  int agreements(std::int64_t offset) const {
    return (miss(start, offset) <= kTightSeconds ? 1 : 0) + (miss(end, offset) <= kTightSeconds ? 1 : 0);
  }
};

struct Pairing {
  Gaps gaps;
  bool certain;
};

std::optional<std::int64_t> bestOffset(const std::vector<Run*>& runs,
                                       const std::vector<const RunSighting*>& sightings) {
  std::vector<std::vector<Pairing>> samples;
  std::set<std::pair<std::int64_t, std::int64_t>> offsets;  // nearest to zero first
  const std::size_t step = sightings.size() / kSampledSightings + 1;
  for (std::size_t i = 0; i < sightings.size(); i += step) {
    std::vector<Pairing>& pairings = samples.emplace_back();
    for (Run* run : runs) {
      if (run->viewOf(sightings[i]->witness) || !samePlace(*run, *sightings[i])) continue;
      const Pairing& pairing =
          pairings.emplace_back(Pairing{{*run, *sightings[i]}, sameStarter(*run, *sightings[i])});
      for (const std::optional<std::int64_t>& gap : {pairing.gaps.start, pairing.gaps.end}) {
        if (gap && (pairing.certain || isZoneAndSkew(*gap))) offsets.emplace(std::abs(*gap), *gap);
      }
    }
  }
  std::optional<std::int64_t> best;
  int bestScore = 0;
  std::size_t tried = 0;
  for (const auto& [size, offset] : offsets) {
    if (++tried > kMostOffsetsTried) break;
    int score = 0;
    for (const std::vector<Pairing>& pairings : samples) {
      int most = 0;
      for (const Pairing& pairing : pairings) {
        most = std::max(most, pairing.gaps.agreements(offset) * (pairing.certain ? 3 : 1));
      }
      score += most;
    }
    if (score > bestScore) best = offset;
    bestScore = std::max(score, bestScore);
  }
  return best;
}

}  // namespace

void attach(Run& run, const RunSighting& sighting, std::int64_t offset) {
  run.viewOf(sighting.witness) = {&sighting, offset};
  const std::string_view alias = aliasOf(sighting.address.empty() ? run.address : sighting.address);
  const bool lacksMachine = sighting.witness == LogAuthor::Startd && !sighting.slot.empty() && !alias.empty();
  run.learnPlace(lacksMachine ? cat(sighting.slot, '@', alias) : sighting.slot, sighting.address);
  if (!run.starterPid) run.starterPid = sighting.starterPid;
  if (!run.start) run.start = sighting.start.time.plus(offset);
  if (!run.end && sighting.end) run.end = sighting.end->plus(offset);
  if (run.endIsLogged) return;
  for (JobEvent event : sighting.events) {
    event.line.time = event.line.time.plus(offset);
    if (!run.has(event.type)) run.events.push_back(std::move(event));
  }
}

Alignment align(const std::vector<Run*>& runs, const std::vector<const RunSighting*>& sightings) {
  Alignment alignment{bestOffset(runs, sightings), {}};
  if (!alignment.offset) return {std::nullopt, sightings};
  const std::int64_t offset = *alignment.offset;
  std::size_t cursor = 0;  // both are mostly in order, so the search starts after the last pair
  for (const RunSighting* sighting : sightings) {
    std::optional<std::size_t> best;
    std::int64_t leastError = kClockSkew + 1;
    for (std::size_t n = 0; n < runs.size() && leastError > 1; ++n) {
      const std::size_t i = (cursor + n) % runs.size();
      if (runs[i]->viewOf(sighting->witness) || !samePlace(*runs[i], *sighting)) continue;
      const std::int64_t error =
          sameStarter(*runs[i], *sighting) ? 0 : Gaps(*runs[i], *sighting).error(offset);
      if (error < leastError) best = i;
      leastError = std::min(error, leastError);
    }
    if (!best) {
      alignment.unplaced.push_back(sighting);
      continue;
    }
    // One clock may have changed for daylight saving since the other pairs.
    const Gaps gaps(*runs[*best], *sighting);
    attach(*runs[*best], *sighting, gaps.error(offset) <= kClockSkew ? offset : gaps.start.value_or(offset));
    cursor = *best + 1;
  }
  return alignment;
}

}  // namespace condor_policy::history
