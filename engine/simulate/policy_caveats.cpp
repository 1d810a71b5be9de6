#include "engine/simulate/policy_caveats.h"

#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/simulate/unmodelled.h"
#include "engine/source/text.h"

namespace condor_policy::simulate {
namespace {

void noteSource(const pool::Pool& pool, pool::DaemonKind kind, Simulation& simulation) {
  const std::string daemon = toLower(pool::subsystemName(kind));
  const std::vector<const pool::Daemon*> given = pool.daemons(kind);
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
  for (const std::string& knob : unknown) {
    simulation.assumptions.push_back(cat(knob, " has its default, since its value cannot be known"));
  }
  for (const auto& [knob, bearing] : unmodelledKnobs(daemon, facts::kChangesCycle)) {
    // Two daemons may read one line.
    const Span line = knob->nameSpan();
    if (std::ranges::any_of(simulation.warnings,
                            [&line](const Diagnostic& said) { return said.span == line; }))
      continue;
    simulation.warnings.push_back(
        {.message = cat(knob->name(), " is not modelled, and the answer ignores it"),
         .span = knob->nameSpan(),
         .severity = Severity::Warning});
  }
}

}  // namespace

void addPolicyCaveats(const pool::Pool& pool, Simulation& simulation) {
  using pool::DaemonKind;
  noteSource(pool, DaemonKind::Negotiator, simulation);
  // A schedd's own choice shows only in what it does with leftovers.
  if (simulation.waitingJobs > 1 && std::any_of(simulation.slotsBefore.begin(), simulation.slotsBefore.end(),
                                                negotiator::isPartitionable)) {
    noteSource(pool, DaemonKind::Schedd, simulation);
  }
  noteKnobs(pool.daemonOrDefaults(DaemonKind::Negotiator), simulation.policy.unknownKnobs, simulation);
  noteKnobs(pool.daemonOrDefaults(DaemonKind::Schedd), simulation.scheddPolicy.unknownKnobs, simulation);
}

}  // namespace condor_policy::simulate
