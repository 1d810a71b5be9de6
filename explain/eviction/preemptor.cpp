#include "explain/eviction/preemptor.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

using history::LoggedMatch;

// From a match to the startd's acting on it.
constexpr std::int64_t kClaimSeconds = 30;
// The default time to vacate, and some more.
constexpr std::int64_t kVacateSeconds = 900;

// "lab.physics.alice@example.org" is a name of "alice" and of "alice@example.org".
bool isNameOf(std::string_view submitter, std::string_view owner) {
  const std::string_view name = history::before(submitter, "@");
  const std::string_view user = history::before(owner, "@");
  return name == user || name.ends_with(cat('.', user));
}

class MatchSearch {
 public:
  MatchSearch(const history::Logs& all, const JobHistory& history, const Run& run,
              const std::vector<LoggedMatch>& matches, const history::MatchIndex& index)
      : all_(all),
        history_(history),
        run_(run),
        matches_(matches),
        index_(index),
        owner_(history.owner()),
        decided_(*run.end) {
    for (const history::SignKind kind :
         {history::SignKind::Preempting, history::SignKind::PriorityClaim, history::SignKind::RankClaim}) {
      const history::Sign* sign = run.startd.find(kind);
      if (sign != nullptr) decided_ = sign->line.time.plus(run.startd.offset);
    }
    // A submit file may charge the job to another name.
    if (history.ad != nullptr) account_ = history.ad->string("AccountingGroup");
  }

  const LoggedMatch* best(bool preempted) const {
    // Any match that names the successor outranks all that do not.
    if (const auto named = bestAmong(placesOfSuccessor(), preempted); named.second < 0) return named.first;
    const auto [near, cost] = bestAmong(likelyPlaces(preempted), preempted);
    // Only a match in an unknown time zone lies elsewhere, and it is the last resort.
    if (!preempted || cost < kInAnotherZone) return near;
    std::vector<std::size_t> everywhere(matches_.size());
    std::iota(everywhere.begin(), everywhere.end(), 0);
    return bestAmong(everywhere, preempted).first;
  }

 private:
  static constexpr std::int64_t kFarthestZone = 27 * 3600;
  static constexpr int kInAnotherZone = 2;

  std::vector<std::size_t> placesOfSuccessor() const {
    std::vector<std::size_t> places;
    if (run_.startd && run_.startd->successor && run_.startd->successor->job)
      index_.findOfCluster(run_.startd->successor->job->cluster, places);
    return places;
  }

  // Those of the successor, and those near the eviction by the run's clock or by that of a log that has its
  // start.
  std::vector<std::size_t> likelyPlaces(bool preempted) const {
    std::vector<std::size_t> places;
    index_.findOfCluster(history_.job.cluster, places);
    std::set<std::int64_t> offsets = {0};
    for (const std::size_t place : std::exchange(places, {}))
      offsets.insert(offsetOfLog(matches_[place]).value_or(0));
    std::int64_t before = history::kClockSkew + (run_.startd ? kClaimSeconds : kVacateSeconds);
    if (!run_.startd && preempted && run_.start)
      before += std::abs(history::secondsBetween(*run_.start, decided_));
    for (const std::int64_t offset : offsets)
      index_.findAround(decided_.plus(-offset), before, history::kClockSkew, places);
    std::ranges::copy(placesOfSuccessor(), std::back_inserter(places));
    std::sort(places.begin(), places.end());
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  }

  // With how far-fetched it is.
  std::pair<const LoggedMatch*, int> bestAmong(const std::vector<std::size_t>& places, bool preempted) const {
    const LoggedMatch* found = nullptr;
    std::pair<int, std::int64_t> leastCost = {INT32_MAX, 0};
    for (const std::size_t place : places) {
      const LoggedMatch& match = matches_[place];
      if (!takesSlot(match)) continue;
      const std::int64_t lead = history::secondsBetween(match.line.time, decided_);
      if (lead < -kFarthestZone || lead > run_.seconds().value_or(0) + kFarthestZone) continue;
      const std::optional<std::int64_t> offset = offsetOfLog(match);
      std::pair<int, std::int64_t> cost;
      if (offset && fits(match, *offset, kClaimSeconds / 3, preempted)) {
        cost = {0, std::abs(lead - *offset)};
      } else if ((!offset || preempted) && fits(match, 0, history::kClockSkew, preempted)) {
        cost = {1, std::abs(lead)};
      } else if (preempted && history::isZoneAndSkew(lead) && (!offset || namesSuccessor(match))) {
        cost = {kInAnotherZone, std::abs(lead - history::zonePart(lead))};
      } else {
        continue;
      }
      if (namesSuccessor(match)) cost.first -= 3;
      if (!match.contest) ++cost.second;  // a MatchLog's line says less than its twin in the NegotiatorLog
      if (cost < leastCost) found = &match;
      leastCost = std::min(cost, leastCost);
    }
    return {found, leastCost.first};
  }

  bool namesSuccessor(const LoggedMatch& match) const {
    return run_.startd && run_.startd->successor && match.job && match.job == run_.startd->successor->job;
  }

  bool isParent(const LoggedMatch& match) const {
    return history::localSlotName(run_.slot).starts_with(cat(history::localSlotName(match.slot), '_'));
  }

  bool takesSlot(const LoggedMatch& match) const {
    if (!match.preempts() || match.job == history_.job) return false;
    if (run_.startd && run_.startd->successor && !isNameOf(match.submitter, run_.startd->successor->owner) &&
        run_.startd->successor->job && match.job &&
        match.job->cluster != run_.startd->successor->job->cluster) {
      return false;  // the machine saw someone else come
    }
    if (match.merged) return isParent(match);
    const bool victimFits = history_.ad == nullptr || owner_.empty() || isNameOf(match.victim, owner_) ||
                            isNameOf(match.victim, account_);
    return victimFits && equalsIgnoreCase(match.slot, run_.slot);
  }

  // What to add to the times of the match's log, from the match there that led to a run of the job.
  std::optional<std::int64_t> offsetOfLog(const LoggedMatch& preemption) const {
    const std::optional<history::LogTime>& began = run_.staged ? run_.staged : run_.start;
    if (!began) return std::nullopt;
    const std::size_t series = all_.files[preemption.line.file].series;
    if (const auto known = offsets_.find(series); known != offsets_.end()) return known->second;
    std::optional<std::int64_t>& offset = offsets_[series];
    std::vector<std::int64_t> gaps;
    std::vector<std::size_t> ofCluster;
    index_.findOfCluster(history_.job.cluster, ofCluster);
    for (const std::size_t place : ofCluster) {
      const LoggedMatch& match = matches_[place];
      if (all_.files[match.line.file].series != series) continue;
      if (match.slot != run_.slot && !isParent(match)) continue;
      const std::int64_t gap = history::secondsBetween(match.line.time, *began);
      if (history::isZoneAndSkew(gap)) gaps.push_back(gap);
    }
    const auto nearer = [](std::int64_t a, std::int64_t b) { return std::abs(a) < std::abs(b); };
    if (!gaps.empty()) offset = *std::min_element(gaps.begin(), gaps.end(), nearer);
    return offset;
  }

  bool fits(const LoggedMatch& match, std::int64_t offset, std::int64_t slack, bool preempted) const {
    const history::LogTime time = match.line.time.plus(offset);
    const std::int64_t lead = history::secondsBetween(time, decided_);
    if (lead < -slack || (run_.start && history::secondsBetween(time, *run_.start) > slack)) return false;
    // Merged slots are killed at once. Otherwise the job may retire for as long as it is allowed to.
    if (match.merged || run_.startd) return lead <= slack + kClaimSeconds;
    return (preempted && run_.start) || lead <= slack + kVacateSeconds;
  }

  const history::Logs& all_;
  const JobHistory& history_;
  const Run& run_;
  const std::vector<LoggedMatch>& matches_;
  const history::MatchIndex& index_;
  std::string owner_;
  std::string account_;
  // When the machine learnt of the preemption, or else when the run ended.
  history::LogTime decided_;
  mutable std::map<std::size_t, std::optional<std::int64_t>> offsets_;
};

}  // namespace

const LoggedMatch* findPreemptingMatch(const history::Logs& all, const JobHistory& history, const Run& run,
                                       bool preempted) {
  const auto matches = all.matches.find(toLower(history::machineOf(run.slot)));
  if (!run.end || matches == all.matches.end()) return nullptr;
  return MatchSearch(all, history, run, matches->second, all.matchIndexes.at(matches->first)).best(preempted);
}

}  // namespace condor_policy::eviction
