#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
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
  bool rankOnly = false;

  bool permits(double cost) const { return fits(used, cost, limit); }
  bool permitsUnclaimed(double cost) const { return fits(unclaimedUsed, cost, unclaimedLimit); }

 private:
  // A first match may exceed a limit that is above zero.
  static bool fits(double taken, double cost, double most) {
    return taken + cost <= most || (taken <= 0 && most > 0);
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

struct SlotSearch {
  classad::Ad job;
  AccountId account = 0;
  // The group whose turn it is.
  GroupId group = kRootGroup;
  // Equal for requests that may share candidates. Parallel jobs have none.
  std::optional<std::size_t> autocluster;
  Allowance allowance;
  // Whether Matchmaker::choice() will be asked for.
  bool traced = false;
};

// Finds slots for requests and hands them out. Like the negotiator it keeps the sorted candidates of the last
// request for identical ones that follow, which changes results as well as saving time.
//
// It lasts from cycle to cycle, with the accounts, the slots as the collector has them, and what is known of
// which jobs they match. A cycle then costs only as much as has changed.
class Matchmaker {
 public:
  // The policy and the priorities must outlive it. Of equal slots the first given wins, or with a seed in the
  // context any one, the same in each cycle.
  Matchmaker(const Policy& policy, const std::vector<classad::Ad>& slots, const Priorities& priorities,
             const classad::Context& context);
  Matchmaker(const Matchmaker&) = delete;
  Matchmaker& operator=(const Matchmaker&) = delete;

  const Policy& policy() const { return policy_; }
  const classad::Context& context() const { return context_; }
  Accountant& accountant() { return accountant_; }
  const Offers& offers() const { return offers_; }
  void divideQuotas() { accountant_.divideQuotas(offers_.poolSize().forQuotas); }
  // False if every search would find nothing, and pass over nothing for a limit.
  bool mayFindAny(bool rankOnly) const;

  // Before each cycle but the first. The usage that the last one left has gone on until now. Its matches are
  // then forgotten, since the slots show those that became claims.
  void reopen(std::int64_t now);
  // A new slot, or a new ad for one of that name.
  void advertise(const classad::Ad& slot) { judge_.forget(offers_.advertise(slot)); }
  void invalidate(const std::string& slot) { offers_.invalidate(slot); }

  // The rest of these concern the last search.
  std::optional<Pick> find(const SlotSearch& search);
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
  std::optional<Pick> review(const classad::Ad& job, AccountId account, bool traced);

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

  Request requestFor(const SlotSearch& search) const;
  std::optional<Pick> search(const SlotSearch& search, bool spendsChildren);
  void scan(bool spendsChildren);
  void scanInParallel();
  void consider(std::size_t offer, bool spendsChildren);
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
  Accountant accountant_;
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
