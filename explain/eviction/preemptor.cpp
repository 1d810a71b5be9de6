#include "explain/eviction/judging.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

using history::LoggedMatch;
using Candidates = history::MachineMatches::Found;

// From a match to the startd's acting on it.
constexpr std::int64_t kClaimSeconds = 30;
// The default time to vacate, and some more.
constexpr std::int64_t kVacateSeconds = 900;

// "lab.physics.alice@example.org" is a name of "alice" and of "alice@example.org".
bool isNameOf(std::string_view submitter, std::string_view owner) {
  const std::string_view name = textBefore(submitter, "@");
  const std::string_view user = textBefore(owner, "@");
  return name == user || name.ends_with(cat('.', user));
}

class MatchSearch {
 public:
  MatchSearch(const history::Logs& all, const JobHistory& history, const Run& run,
              const history::MachineMatches& matches)
      : all_(all),
        history_(history),
        run_(run),
        matches_(matches),
        owner_(history.owner()),
        account_(history.adString("AccountingGroup")),
        decided_(*run.end) {
    for (const SignKind kind : {SignKind::Preempting, SignKind::PriorityClaim, SignKind::RankClaim}) {
      const Sign* sign = run.startd.find(kind);
      if (sign != nullptr) decided_ = sign->line.time.plus(run.startd.offset);
    }
    if (run.startd && run.startd->successor) successor_ = run.startd->successor->job;
  }

  const LoggedMatch* best(bool preempted) const {
    // Any match that names the successor outranks all that do not.
    if (const auto named = bestAmong(ofSuccessor(), preempted); named.second < 0) return named.first;
    const auto [near, cost] = bestAmong(likely(preempted), preempted);
    // Only a match in an unknown time zone lies elsewhere, and it is the last resort.
    if (!preempted || cost < kInAnotherZone) return near;
    return bestAmong(mapEach(matches_.all(), [](const LoggedMatch& one) { return &one; }), preempted).first;
  }

 private:
  static constexpr std::int64_t kFarthestZone = 27 * 3600;
  static constexpr int kInAnotherZone = 2;

  Candidates ofSuccessor() const {
    return successor_ ? matches_.ofCluster(successor_->cluster) : Candidates();
  }

  // Those of the successor, and those near the eviction by the run's clock or by that of a log that has its
  // start.
  Candidates likely(bool preempted) const {
    std::set<std::int64_t> offsets = {0};
    for (const LoggedMatch* own : matches_.ofCluster(history_.job.cluster))
      offsets.insert(offsetOfLog(*own).value_or(0));
    std::int64_t before = history::kClockSkew + (run_.startd ? kClaimSeconds : kVacateSeconds);
    if (!run_.startd && preempted && run_.start)
      before += std::abs(history::secondsBetween(*run_.start, decided_));
    Candidates found = ofSuccessor();
    for (const std::int64_t offset : offsets)
      addAll(found, matches_.around(decided_.plus(-offset), before, history::kClockSkew));
    sortAndDropRepeats(found);
    return found;
  }

  // With how far-fetched it is.
  std::pair<const LoggedMatch*, int> bestAmong(const Candidates& candidates, bool preempted) const {
    const LoggedMatch* found = nullptr;
    std::pair<int, std::int64_t> leastCost = {INT32_MAX, 0};
    for (const LoggedMatch* candidate : candidates) {
      const LoggedMatch& match = *candidate;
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

  bool namesSuccessor(const LoggedMatch& match) const { return successor_ && match.job == successor_; }

  bool isParent(const LoggedMatch& match) const {
    return history::localSlotName(run_.slot).starts_with(cat(history::localSlotName(match.slot), '_'));
  }

  bool takesSlot(const LoggedMatch& match) const {
    if (!match.preempts() || match.job == history_.job) return false;
    if (successor_ && match.job && match.job->cluster != successor_->cluster &&
        !isNameOf(match.submitter, run_.startd->successor->owner))
      return false;  // the machine saw someone else come
    if (match.merged) return isParent(match);
    const bool victimFits = history_.ad == nullptr || owner_.empty() || isNameOf(match.victim, owner_) ||
                            isNameOf(match.victim, account_);
    return victimFits && equalsIgnoreCase(match.slot, run_.slot);
  }

  // What to add to the times of the match's log, from the match there that led to a run of the job.
  std::optional<std::int64_t> offsetOfLog(const LoggedMatch& preemption) const {
    const std::optional<history::LogTime> began = run_.began();
    if (!began) return std::nullopt;
    const std::size_t series = all_.files[preemption.line.file].series;
    if (const auto known = offsets_.find(series); known != offsets_.end()) return known->second;
    std::optional<std::int64_t>& offset = offsets_[series];
    for (const LoggedMatch* match : matches_.ofCluster(history_.job.cluster)) {
      if (all_.files[match->line.file].series != series) continue;
      if (match->slot != run_.slot && !isParent(*match)) continue;
      const std::int64_t gap = history::secondsBetween(match->line.time, *began);
      if (history::isZoneAndSkew(gap) && (!offset || std::abs(gap) < std::abs(*offset))) offset = gap;
    }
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
  const history::MachineMatches& matches_;
  std::string owner_;
  // A submit file may charge the job to another name.
  std::string account_;
  // The job that the machine ran next.
  std::optional<history::JobKey> successor_;
  // When the machine learnt of the preemption, or else when the run ended.
  history::LogTime decided_;
  mutable std::map<std::size_t, std::optional<std::int64_t>> offsets_;
};

}  // namespace

const LoggedMatch* findPreemptingMatch(const history::Logs& all, const JobHistory& history, const Run& run,
                                       bool preempted) {
  const history::MachineMatches* matches = valueAt(all.matches, toLower(history::machineOf(run.slot)));
  return run.end && matches != nullptr ? MatchSearch(all, history, run, *matches).best(preempted) : nullptr;
}

}  // namespace condor_policy::eviction
