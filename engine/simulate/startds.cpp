#include "engine/simulate/startds.h"

#include "engine/negotiator/ads.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::simulate {

const pool::Daemon& Startds::of(const std::string& machine) {
  const pool::Daemon*& startd = byMachine_[machine];
  if (startd == nullptr) {
    const pool::Host* host = pool_.hostOfMachine(machine);
    startd = host != nullptr ? &host->viewAs(pool::DaemonKind::Startd) : &defaults();
  }
  return *startd;
}

const pool::Daemon& Startds::defaults() {
  if (pool_.daemons(pool::DaemonKind::Startd).empty())
    return pool_.daemonOrDefaults(pool::DaemonKind::Startd);
  if (!withoutHosts_) {
    pool::Layout layout{.version = pool_.version(), .overrides = pool_.layout().overrides};
    std::erase_if(layout.overrides, [](const pool::Override& change) { return !change.host.empty(); });
    // This reads no file and names no host, so it cannot fail.
    withoutHosts_ = *pool::Pool::load(std::move(layout), pool_.sources());
  }
  return withoutHosts_->daemonOrDefaults(pool::DaemonKind::Startd);
}

const startd::ClaimRules& Startds::claimRules(const classad::Ad& slot) {
  const pool::Daemon& startd = of(negotiator::machineOf(slot));
  const startd::SlotIdentity identity = startd::SlotIdentity::of(slot);
  const auto [entry, isNew] = claimRules_.try_emplace({&startd, identity});
  if (isNew) entry->second = startd::ClaimRules::of(startd, identity);
  return entry->second;
}

}  // namespace condor_policy::simulate
