#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/pool/pool.h"
#include "engine/startd/claim.h"

namespace condor_policy::simulate {

// The startd behind each slot of a pool. A machine of no known host has the built-in defaults and the
// overrides that name no host.
class Startds {
 public:
  explicit Startds(pool::Pool pool) : pool_(std::move(pool)) {}

  // For a machine whose name does not lead to its host.
  void assign(const std::string& machine, const pool::Daemon& startd) { byMachine_[machine] = &startd; }
  const pool::Daemon& of(const std::string& machine);
  const pool::Daemon& defaults();

  const startd::ClaimRules& claimRules(const classad::Ad& slot);

 private:
  pool::Pool pool_;
  std::optional<pool::Pool> withoutHosts_;
  std::unordered_map<std::string, const pool::Daemon*> byMachine_;
  std::map<std::pair<const pool::Daemon*, startd::SlotIdentity>, startd::ClaimRules> claimRules_;
};

}  // namespace condor_policy::simulate
