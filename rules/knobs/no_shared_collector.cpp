#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

bool isLoopbackAddress(std::string_view address) {
  if (address.starts_with('<')) address.remove_prefix(1);
  if (address == "::1" || address.starts_with("[::1]")) return true;
  const std::string_view name = address.substr(0, address.find_first_of(":?"));
  return name.starts_with("127.") || matchesAnyWildcard(name, {"localhost", "localhost.localdomain"});
}

// It names no collector that another machine could share.
bool isCutOff(const pool::Knob& collectors) {
  return collectors.isKnown() && collectors.mayBeChangedBy() == nullptr &&
         std::ranges::all_of(collectors.list(), isLoopbackAddress);
}

// Another host that shows there to be a pool to join: its central manager, or else a host that names one.
const pool::Host* findPoolMember(const pool::Pool& pool, const pool::Host& host) {
  const bool hasOwnCollector = host.runs(pool::DaemonKind::Collector);
  const pool::Host* found = nullptr;
  for (const pool::Host* other : pool.hosts()) {
    if (other == &host || other->layout().alone || other->layout().pool != host.layout().pool) continue;
    const bool namesCollector = !isCutOff(other->knob("COLLECTOR_HOST"));
    const bool isPersonal = !namesCollector && other->runs(pool::DaemonKind::Startd);
    if (other->runs(pool::DaemonKind::Collector) && !isPersonal) return other;
    if (found == nullptr && namesCollector && !hasOwnCollector) found = other;
  }
  return found;
}

void checkNoSharedCollector(lint::RuleContext& context, const pool::Host& host) {
  if (host.layout().alone) return;
  for (const pool::DaemonKind kind : {pool::DaemonKind::Startd, pool::DaemonKind::Schedd}) {
    const pool::Daemon* const daemon = host.daemon(kind);
    if (daemon == nullptr || daemon->presence() != pool::Presence::Listed) continue;
    const pool::Knob& collectors = daemon->knob("COLLECTOR_HOST");
    const pool::Host* const member = isCutOff(collectors) ? findPoolMember(context.pool(), host) : nullptr;
    if (member == nullptr) continue;
    const pool::Knob& cause = collectors.isDefault() ? daemon->knob("CONDOR_HOST") : collectors;
    const std::string why = collectors.isSet()  ? cat(cause.name(), " is ", cause.text(), ", the host itself")
                            : cause.isDefault() ? "neither CONDOR_HOST nor COLLECTOR_HOST is set"
                                                : cause.name() + " is empty";
    context.add({.message = cat("the ", toLower(daemon->subsystem()), " will not join the pool: ", why),
                 .primary = cause.valueSpan(),
                 .knob = cause.name(),
                 .fix = lint::Fix::advice(
                     cat("set ", cause.name(), " to the name of the central manager",
                         member->runs(pool::DaemonKind::Collector) ? cat(" (", member->name(), ")") : "")),
                 .restsOn = {&collectors}});
    return;
  }
}

}  // namespace

extern const lint::Rule kNoSharedCollector{
    .name = "no-shared-collector",
    .group = &lint::kKnobs,
    .severity = Severity::Error,
    .summary = "An execute or submit host that does not name the pool's collector.",
    .why = R"(CONDOR_HOST has no default, and `use ROLE : Personal` points it at the host itself. The
daemon logs one warning and runs on outside the pool, so its slots or jobs are never matched.)",
    .exceptions = "It is silent for a single host, and when a file that was not read may set the name.",
    .bad = R"(# host: cm
use ROLE : CentralManager
CONDOR_HOST = cm.example.org
# host: ep
use ROLE : Execute
)",
    .good = R"(# host: cm
use ROLE : CentralManager
CONDOR_HOST = cm.example.org
# host: ep
use ROLE : Execute
CONDOR_HOST = cm.example.org
)",
    .upstream = "condor_daemon_client/daemon_list.cpp, `CollectorList::create`",
    .checkHost = checkNoSharedCollector,
};

}  // namespace condor_policy::rules
