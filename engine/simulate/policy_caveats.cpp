#include "engine/simulate/policy_caveats.h"

#include <algorithm>
#include <set>

#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/references.h"
#include "engine/simulate/unmodelled.h"
#include "engine/source/text.h"
#include "engine/startd/claim.h"
#include "engine/startd/published.h"

namespace condor_policy::simulate {
namespace {

// Those of the negotiator's pool, unless the answer's slots come from the others too.
std::vector<const pool::Daemon*> startdsInPlay(const pool::Pool& pool, const Snapshot& snapshot) {
  const pool::Host& manager = pool.daemonOrDefaults(pool::DaemonKind::Negotiator).host();
  const std::vector<const pool::Daemon*> own = pool.daemonsWith(manager, pool::DaemonKind::Startd);
  return manager.isStandIn() || snapshot.machines || own.empty() ? pool.daemons(pool::DaemonKind::Startd)
                                                                 : own;
}

void noteSource(const pool::Pool& pool, pool::DaemonKind kind, Simulation& simulation) {
  const std::string daemon = toLower(pool::subsystemName(kind));
  std::vector<const pool::Daemon*> given = pool.daemons(kind);
  // Which negotiator was taken tells which pool the answer is about, so all of those count.
  if (!given.empty() && kind != pool::DaemonKind::Negotiator)
    given = pool.daemonsWith(pool.daemonOrDefaults(kind).host(), kind);
  if (given.empty()) {
    simulation.assumptions.push_back(cat("the ", daemon, " has the built-in defaults",
                                         pool.layout().overrides.empty() ? "" : " apart from --set",
                                         " (give --config the output of condor_config_val -", daemon,
                                         " -dump)"));
  } else if (given.size() > 1) {
    simulation.assumptions.push_back(cat("of the ", counted(given.size(), daemon),
                                         " given, the config of the one on ", given.front()->host().name(),
                                         " applies to every job"));
  }
}

void noteKnobs(const pool::Daemon& daemon, const std::vector<std::string>& unknown, Simulation& simulation) {
  for (const std::string& knob : unknown)
    simulation.assumptions.push_back(cat(knob, " has its default, since its value cannot be known"));
  for (const UnmodelledKnob& ignored : unmodelledKnobs(daemon, facts::kChangesCycle)) {
    // Two daemons may read one line.
    if (!hasItem(simulation.warnings, ignored.knob->nameSpan(), &Diagnostic::span))
      simulation.warnings.push_back(ignored.warning());
  }
}

void noteSlotsMaps(const pool::Pool& pool, const Snapshot& snapshot, Simulation& simulation) {
  for (const pool::Daemon* startd : startdsInPlay(pool, snapshot)) {
    const pool::Knob& maps = startd->knob("STARTD_CLASSAD_USER_MAP_NAMES");
    if (!maps.isSet()) continue;
    simulation.warnings.push_back(warningThat(
        maps.name() + " is not modelled: userMap() finds nothing in a slot's policy", maps.nameSpan()));
    return;
  }
}

void addUnreadFiles(const pool::Daemon& daemon, config::Grounds& grounds) {
  // Such a file may set any knob, and nothing sets this one after it.
  for (const config::Premise& premise : daemon.knob("DAEMON_SHUTDOWN").grounds().premises()) {
    if (premise.kind == config::PremiseKind::UnreadFile) grounds.add(premise);
  }
}

// A recorded slot has what the cron jobs printed. One that is made from the config does not.
void addCronJobs(const pool::Daemon& startd, const Snapshot& snapshot, Simulation& simulation) {
  const startd::PublishedNames published(startd);
  if (!published.runsPrograms()) return;
  NameSet wanted = {"Requirements", "Start", "Rank"};
  NameSet ofJobs;
  for (const classad::Ad& job : snapshot.jobs) {
    for (const std::string_view name : job.names()) ofJobs.emplace(name);
    for (const classad::Expr& own : {job.find("Requirements"), job.find("Rank")}) {
      for (const classad::Expr& name : own ? classad::references(own) : std::vector<classad::Expr>()) {
        if (name.scope() != classad::Scope::My && !job.has(name.key())) wanted.emplace(name.name());
      }
    }
  }
  std::set<startd::SlotIdentity> slots;
  for (const classad::Ad& slot : simulation.slotsBefore) slots.insert(startd::SlotIdentity::of(slot));
  for (const startd::SlotIdentity slot : slots) {
    const classad::Ad configured = startd::ClaimRules::of(startd, slot).configured;
    for (const std::string& name : negotiator::withOwnReferences(configured, wanted)) {
      // A name that the jobs have is theirs.
      if (ofJobs.contains(name) && !configured.has(name)) continue;
      if (std::optional<config::Premise> program = published.programThatMaySet(name))
        simulation.grounds.add(*std::move(program));
    }
  }
}

void noteGrounds(const pool::Pool& pool, const Snapshot& snapshot, Simulation& simulation) {
  for (const pool::DaemonKind kind : {pool::DaemonKind::Negotiator, pool::DaemonKind::Schedd})
    addUnreadFiles(pool.daemonOrDefaults(kind), simulation.grounds);
  for (const pool::Daemon* startd : startdsInPlay(pool, snapshot)) {
    addUnreadFiles(*startd, simulation.grounds);
    if (snapshot.machines) addCronJobs(*startd, snapshot, simulation);
  }
  for (const config::Premise& premise : simulation.grounds.premises()) {
    simulation.assumptions.push_back(
        premise.kind == config::PremiseKind::CronOutput
            ? cat(premise.name, " is as the config has it, although ", premise.clause,
                  " (give --slots the output of condor_status -long)")
            : cat("what was not read changes nothing here (", premise.clause, ')'));
  }
}

}  // namespace

void addPolicyCaveats(const pool::Pool& pool, const Snapshot& snapshot, Simulation& simulation) {
  using pool::DaemonKind;
  noteGrounds(pool, snapshot, simulation);
  noteSlotsMaps(pool, snapshot, simulation);
  noteSource(pool, DaemonKind::Negotiator, simulation);
  // A schedd's own choice shows only in what it does with leftovers.
  if (simulation.waitingJobs > 1 && std::ranges::any_of(simulation.slotsBefore, negotiator::isPartitionable))
    noteSource(pool, DaemonKind::Schedd, simulation);
  noteKnobs(pool.daemonOrDefaults(DaemonKind::Negotiator), simulation.policy.unknownKnobs, simulation);
  noteKnobs(pool.daemonOrDefaults(DaemonKind::Schedd), simulation.scheddPolicy.unknownKnobs, simulation);
}

}  // namespace condor_policy::simulate
