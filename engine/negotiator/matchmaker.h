#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/negotiator/judge.h"
#include "engine/negotiator/outcome.h"

namespace condor_policy::negotiator {

// What a submitter may still take in its turn, in slot weight. By default, anything.
struct Allowance {
  double limit = std::numeric_limits<double>::max();
  double unclaimedLimit = std::numeric_limits<double>::max();
  double used = 0;
  double unclaimedUsed = 0;
  // Whether a first match may exceed a limit that is above zero.
  bool roundsUp = true;
  bool rankOnly = false;

  bool permits(double cost) const { return fits(used, cost, limit); }
  bool permitsUnclaimed(double cost) const { return fits(unclaimedUsed, cost, unclaimedLimit); }

 private:
  bool fits(double taken, double cost, double most) const {
    return taken + cost <= most || (roundsUp && taken <= 0 && most > 0);
  }
};

// The slot that a request gets.
struct Pick {
  Judgement judgement;
  bool tie = false;
  // As Match::doubt; empty if the choice is certain.
  std::string doubt;
};

struct Refusal {
  IdleReason reason = IdleReason::NoSlots;
  std::string subject = {};
};

// Finds slots for requests and hands them out. Like the negotiator it keeps the sorted
// candidates of the last request for identical ones that follow, which changes results as well as saving
// time.
class Matchmaker {
 public:
  struct Search {
    Request request;
    // Equal for requests that may share candidates. Parallel jobs have none.
    std::optional<std::size_t> autocluster;
    Allowance allowance;
    // Whether choice() will be asked for.
    bool traced = false;
  };

  Matchmaker(const Policy& policy, const std::vector<classad::Ad>& slots, Accountant& accountant,
             const classad::Context& context, std::optional<std::uint64_t> seed = {});
  Matchmaker(const Matchmaker&) = delete;
  Matchmaker& operator=(const Matchmaker&) = delete;

  const Offers& offers() const { return offers_; }
  // False if every search would find nothing, and pass over nothing for a limit.
  bool mayFindAny(bool rankOnly) const;

  // See NegotiatorState.
  void reopen(std::int64_t now);
  void advertise(const classad::Ad& slot) { judge_.forget(offers_.advertise(slot)); }
  void invalidate(const std::string& slot) { offers_.invalidate(slot); }

  // The rest of these concern the last search.
  std::optional<Pick> find(const Search& search);
  // The slot as its schedd gets it.
  classad::Ad slotOf(const Pick& pick) const { return judge_.slotOf(pick.judgement); }
  double costOf(const Pick& pick) const { return judge_.costOf(pick.judgement); }
  // The slot as the negotiator will have it after take().
  classad::Ad slotAfter(const Pick& pick) const;
  // Hands the slot out and charges for it. Returns the cost.
  double take(const Pick& pick);
  Refusal refusal();
  // With `isLast`, no later choice will be asked for, and the verdicts are handed over without a copy.
  Choice choice(const std::optional<Pick>& pick, bool isLast);
  std::vector<std::string> victimsOf(const Judgement& judgement) const;
  const std::optional<FullLimit>& fullLimit() const { return fullLimit_; }
  // Whether it passed over a slot for the submitter's limit. A search that looks at no slot leaves this
  // alone.
  bool metLimit() const { return metLimit_; }

  // As find(), but with no limit on the submitter and no effect on later searches but to drop the candidates.
  std::optional<Pick> review(const Request& request, bool traced);

  void beginTurn() { metLimit_ = false; }
  void dropCandidates();

 private:
  struct CacheKey {
    std::size_t autocluster = 0;
    AccountId account = 0;
    std::string schedd;
    bool rankOnly = false;

    friend bool operator==(const CacheKey&, const CacheKey&) = default;
  };

  std::optional<Pick> search(const Search& search, bool spendsChildren);
  void scan(bool spendsChildren);
  void scanInParallel();
  void consider(std::size_t offer, bool spendsChildren);
  void addCandidate(Judgement judgement);
  void applyLimits(Judgement& judgement);
  bool hasRoomInLimits(const classad::Ad* slot);
  bool candidatesAreFresh();
  void bringBestForward();
  std::optional<Pick> popCandidate(bool retests);
  std::string doubtAbout(const Judgement& best) const;
  void retest(Judgement& cached);
  void putBack(const Judgement& taken, const classad::Ad& remaining);
  void chargeFor(const Judgement& taken, const classad::Ad& slot, double cost);
  void noteStop(const Judgement& judgement);
  void record(const Judgement& judgement);
  void describe(const Judgement& judgement, SlotVerdict& verdict) const;
  bool anyFitsButFor(Stop bar);

  const Policy& policy_;
  Accountant& accountant_;
  classad::Context context_;
  SlotTests tests_;
  Offers offers_;
  Judge judge_;

  Allowance allowance_;
  bool traced_ = false;
  bool triedEveryOffer_ = false;
  bool limitsDependOnSlot_ = false;
  bool stoppedByLimits_ = false;
  bool metLimit_ = false;
  std::optional<FullLimit> fullLimit_;

  // The state of the last scan. The candidates from `next_` on are still to be had.
  std::optional<CacheKey> cacheKey_;
  std::vector<Judgement> candidates_;
  std::size_t next_ = 0;
  bool sorted_ = false;
  bool anyKeyUnknown_ = false;
  bool candidatesMetLimit_ = false;
  std::array<bool, static_cast<std::size_t>(Stop::ConcurrencyLimit) + 1> stopsSeen_ = {};
  std::optional<Stop> firstDoubt_;
  std::vector<SlotVerdict> verdicts_;
};

}  // namespace condor_policy::negotiator
