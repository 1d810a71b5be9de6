#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/accountant.h"
#include "engine/negotiator/choice.h"
#include "engine/negotiator/offer_set.h"
#include "engine/source/text_numbers.h"

namespace condor_policy::negotiator {

enum class TestResult : std::uint8_t { No, Yes, Unknown };

// What the value of a MatchTest says.
TestResult answerOf(const classad::Value& value);

// A slot as the negotiator holds it during a cycle.
struct Offer {
  // Why no job can have it.
  Stop barred = Stop::None;
  // A test that would bar it but is Unknown.
  Stop doubt = Stop::None;
  TestResult claimed = TestResult::No;
  bool partitionable = false;
  // By ALLOW_PSLOT_PREEMPTION.
  bool mayMerge = false;
  bool hasConsumptionPolicy = false;
  bool countsInPool = false;
  double weight = 1;
  double weightForQuotas = 0;
  // Of equal slots, the one with the lower number wins.
  std::uint64_t order = 0;
  // Whom a preemption would displace, and who is being charged for it.
  std::optional<AccountId> holder;
  std::optional<AccountId> payer;
  // How many more times it can be handed out.
  std::int64_t claims = 1;
  // For a partitionable slot that a schedd has claimed as a whole.
  std::optional<std::string> onlySchedd;
  std::string name;
  // Without the holder's priority and usage: see CurrentAds.
  classad::Ad ad;
};

// The pool's size for shares and quotas.
struct PoolSize {
  double weight = 0;
  // As above, but when slot weights are off a partitionable slot still counts its cores.
  double forQuotas = 0;
  double lightestSlot = std::numeric_limits<double>::max();
};

// The offers that are not barred, by the ways in which a job might get them.
struct Openings {
  OfferSet idle;
  OfferSet byRank;
  OfferSet byPriority;
  // Those that are not judged on their ads as they stand, or whose claim is Unknown.
  OfferSet irregular;
};

// The slots as the negotiator has them, at first in the order given. Their claims are charged to the
// accountant.
class Offers {
 public:
  Offers(const std::vector<classad::Ad>& slots, const Policy& policy, const SlotTests& tests,
         Accountant& accountant, const classad::Context& context);

  std::size_t size() const { return offers_.size(); }
  const Offer& operator[](std::size_t index) const { return offers_[index]; }
  std::optional<std::size_t> find(const std::string& name) const;
  const PoolSize& poolSize() const { return poolSize_; }
  bool anyOpen() const { return open_ > 0; }
  const Openings& openings() const;

  // What the accountant now says of a holder, as attributes for its slots.
  classad::Ad describeHolder(AccountId account) const;
  // Whether describeHolder() gives an attribute of this name, and whether its value moves during a cycle.
  static bool describesHolder(classad::Name name);
  static bool describesUsage(classad::Name name);
  // How often reopen() has been called.
  std::size_t cycle() const { return cycle_; }
  const Accountant& accountant() const { return accountant_; }

  double weightOf(const classad::Ad& slot) const;

  void withdraw(std::size_t index);
  // One claim is used, and the slot stays on offer with what is left.
  void consume(std::size_t index, std::optional<classad::Ad> remaining);

  // These are for between cycles, and give the offers whose ads change. The first undoes the two above.
  std::vector<std::size_t> reopen(std::int64_t now);
  std::size_t advertise(const classad::Ad& slot);
  void invalidate(const std::string& name);

 private:
  // Numbers in Ledger::submitters.
  struct LedgerEntry {
    std::optional<std::size_t> holder;
    std::optional<std::size_t> payer;
    bool holdsLimits = false;
  };
  // The entries of consecutive slots. Several are written at once, and then entered in order.
  struct Ledger {
    TextNumbers submitters;
    std::vector<LedgerEntry> entries;
  };

  Offer makeOffer(const classad::Ad& slot) const;
  std::optional<std::string> findHolder(const classad::Ad& slot, Offer& offer) const;
  LedgerEntry describe(const classad::Ad& slot, Offer& offer, TextNumbers& submitters) const;
  void weighInPool(Offer& offer) const;
  TestResult ask(const MatchTest& test, const classad::Ad& slot) const;
  void enter(const Ledger& ledger, std::size_t firstOffer);
  // `times` is 1, or -1 to take it out again.
  void count(const Offer& offer, int times);
  void chargeLimits(const Offer& offer, int times);
  void addNegotiatorAttributes(Offer& offer) const;
  void indexNames() const;
  void noteOpenings(std::size_t index) const;

  const Policy& policy_;
  const SlotTests& tests_;
  Accountant& accountant_;
  classad::Context context_;
  std::vector<Offer> offers_;
  mutable std::unordered_map<std::string, std::size_t> byName_;
  PoolSize poolSize_;
  std::size_t open_ = 0;
  // How many offers have each weight.
  std::map<double, std::size_t> weights_;
  // Made when it is first wanted.
  mutable std::optional<Openings> openings_;

  std::uint64_t nextOrder_ = 0;
  std::size_t cycle_ = 0;
  std::vector<std::size_t> vacant_;
  // What this cycle has changed, as it was before.
  std::vector<std::pair<std::size_t, Offer>> handedOut_;
};

// The ads of offers with what the accountant now says of their holders. Each thread needs its own.
class CurrentAds {
 public:
  explicit CurrentAds(const Offers& offers) : offers_(offers) {}

  classad::Ad operator[](std::size_t offer) const;
  // Only what the accountant says, of an offer that has a holder. Unless `withUsage`, the usage in it may be
  // of earlier in the cycle.
  const classad::Ad& holderOf(std::size_t offer, bool withUsage) const;

 private:
  const Offers& offers_;
  mutable std::unordered_map<AccountId, classad::Ad> holders_;
  mutable std::uint64_t revision_ = 0;
  mutable std::size_t cycle_ = 0;
};

}  // namespace condor_policy::negotiator
