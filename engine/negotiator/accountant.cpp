#include "engine/negotiator/accountant.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace condor_policy::negotiator {
namespace {

constexpr double kBestRealPriority = 0.5;

// The accountant keeps usage as text with six decimals, so fractional weights do not leave crumbs behind.
void addUsage(double& usage, double weight) {
  usage = std::max(0.0, std::nearbyint((usage + weight) * 1e6) / 1e6);
}

// `kept` is the part of the old priority that is left.
void agePriority(Account& account, double kept) {
  // A priority that was given outright may be below what any history leads to.
  const double real = account.priority / account.factor;
  const double next = std::max(real * kept + account.usage * (1 - kept), std::min(real, kBestRealPriority));
  if (next == real) return;
  account.priority = next * account.factor;
  account.priorityAssumed = false;
}

}  // namespace

Accountant::Accountant(const Policy& policy, const Priorities& priorities)
    : policy_(policy),
      priorities_(priorities),
      groupUsage_(policy.quotas.groups.size()),
      quotas_(policy.quotas.groups.size()) {}

AccountId Accountant::accountOf(const std::string& submitter) {
  const auto [entry, isNew] = ids_.try_emplace(submitter, accounts_.size());
  if (!isNew) return entry->second;

  const auto listed = priorities_.find(submitter);
  const Standing standing = listed == priorities_.end() ? Standing() : listed->second;
  const GroupId group = policy_.quotas.groups.groupOf(submitter);
  const double factor = standing.factor.value_or(defaultFactor(submitter, group));
  Account& account =
      accounts_.emplace_back(Account{.name = submitter,
                                     .group = group,
                                     .priority = standing.priority.value_or(kBestRealPriority * factor),
                                     .factor = factor,
                                     .priorityAssumed = !standing.priority,
                                     .ceiling = standing.ceiling,
                                     .floor = standing.floor});
  agePriority(account, decay_);
  return entry->second;
}

void Accountant::charge(AccountId id, double weight) {
  addUsage(accounts_[id].usage, weight);
  addUsage(groupUsage_[accounts_[id].group], weight);
  ++revision_;
}

double Accountant::subtreeUsage(GroupId group) const {
  double usage = 0;
  for (const GroupId child : policy_.quotas.groups[group].children) usage += subtreeUsage(child);
  return usage + groupUsage_[group];
}

void Accountant::divideQuotas(double poolWeight) {
  quotas_ = negotiator::divideQuotas(policy_.quotas.groups, poolWeight, policy_.quotas.oversubscribe);
}

double Accountant::publishedQuota(GroupId group) const {
  return group == kRootGroup && policy_.quotas.anyRegroups ? quotas_[group].subtree : quotas_[group].own;
}

void Accountant::beginMatches() {
  for (Account& account : accounts_) account.usageBeforeMatches = account.usage;
  groupUsageBeforeMatches_ = groupUsage_;
  limitsBeforeMatches_ = limits_;
}

void Accountant::forgetMatches() {
  for (Account& account : accounts_) account.usage = account.usageBeforeMatches;
  groupUsage_ = groupUsageBeforeMatches_;
  limits_ = limitsBeforeMatches_;
  ++revision_;
}

void Accountant::age(std::int64_t seconds) {
  const double kept = std::pow(0.5, static_cast<double>(seconds) / policy_.accounting.halfLife);
  for (Account& account : accounts_) agePriority(account, kept);
  decay_ *= kept;
  ++revision_;
}

Priorities Accountant::priorities() const {
  Priorities result = priorities_;
  for (const Account& account : accounts_) {
    if (!account.priorityAssumed) result[account.name].priority = account.priority;
  }
  return result;
}

double Accountant::defaultFactor(const std::string& submitter, GroupId group) const {
  const AccountingPolicy& accounting = policy_.accounting;
  const std::string_view domain = std::string_view(submitter).substr(submitter.find('@') + 1);
  double factor = accounting.defaultFactor;
  if (submitter.starts_with("nice-user")) {
    factor = accounting.niceUserFactor;
  } else if (policy_.quotas.groups[group].priorityFactor != 0) {
    factor = policy_.quotas.groups[group].priorityFactor;
  } else if (!accounting.localDomain.empty() && domain != accounting.localDomain) {
    factor = accounting.remoteFactor;
  }
  return std::max(factor, 1.0);
}

}  // namespace condor_policy::negotiator
