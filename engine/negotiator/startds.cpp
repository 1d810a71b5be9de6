#include "engine/negotiator/startds.h"

#include "engine/negotiator/ads.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::negotiator {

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
  const pool::Daemon& startd = of(machineOf(slot));
  const int type = startd::SlotIdentity::of(slot).type;
  const auto [entry, isNew] = claimRules_.try_emplace({&startd, type});
  if (isNew) entry->second = startd::ClaimRules::of(startd, type);
  return entry->second;
}

const StartdPolicy& Startds::policy(const classad::Ad& slot) {
  const pool::Daemon& startd = of(machineOf(slot));
  const auto [entry, isNew] = policies_.try_emplace(&startd);
  if (isNew) entry->second = readStartdPolicy(startd);
  return entry->second;
}

}  // namespace condor_policy::negotiator
