#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/negotiator/concurrency.h"
#include "engine/negotiator/policy.h"
#include "engine/negotiator/priorities.h"
#include "engine/negotiator/quotas.h"

namespace condor_policy::negotiator {

using AccountId = std::size_t;

struct Account {
  std::string name;
  GroupId group = kRootGroup;
  double priority = 0;
  double factor = 1;
  bool priorityAssumed = false;
  std::optional<double> ceiling;
  double floor = 0;
  // In slot weight.
  double usage = 0;
  double usageBeforeMatches = 0;
};

// Each submitter's and group's priority and usage.
class Accountant {
 public:
  Accountant(const Policy& policy, const Priorities& priorities);

  // Opens the account if it is new.
  AccountId accountOf(const std::string& submitter);
  const Account& operator[](AccountId id) const { return accounts_[id]; }

  // A negative weight is a release.
  void charge(AccountId id, double weight);
  double groupUsage(GroupId group) const { return groupUsage_[group]; }
  double subtreeUsage(GroupId group) const;
  // Changes with every charge.
  std::uint64_t revision() const { return revision_; }

  // Once the pool's size is known.
  void divideQuotas(double poolWeight);
  const std::vector<Quota>& quotas() const { return quotas_; }
  // The quota that policy expressions see. With regrouping, the root group's is the whole pool.
  double publishedQuota(GroupId group) const;

  LimitUsage& limits() { return limits_; }
  const LimitUsage& limits() const { return limits_; }

  // What is charged after beginMatches() is taken back by forgetMatches().
  void beginMatches();
  void forgetMatches();

  // The present usage goes on for a while, and the priorities follow.
  void age(std::int64_t seconds);
  // As they now stand.
  Priorities priorities() const;

 private:
  double defaultFactor(const std::string& submitter, GroupId group) const;

  const Policy& policy_;
  const Priorities& priorities_;
  std::deque<Account> accounts_;
  std::unordered_map<std::string, AccountId> ids_;
  std::vector<double> groupUsage_;
  std::vector<Quota> quotas_;
  LimitUsage limits_;
  std::uint64_t revision_ = 0;
  // How much is left of the priorities that were given.
  double decay_ = 1;

  std::vector<double> groupUsageBeforeMatches_;
  LimitUsage limitsBeforeMatches_;
};

}  // namespace condor_policy::negotiator
