#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

using pool::DaemonKind;

constexpr std::string_view kDrainRate = "DEFRAG_DRAINING_MACHINES_PER_HOUR";
constexpr std::int64_t kLongestDefragInterval = 3600;

// Where DAEMON_LIST names the daemon, for a finding about a default.
Span listingOf(const pool::Daemon& defrag) {
  const pool::Knob& list = defrag.host().knob("DAEMON_LIST");
  for (const config::TracedText& item : list.items()) {
    if (containsIgnoreCase(item.str(), "DEFRAG")) return item.span();
  }
  return list.valueSpan();
}

void reportIdleDefrag(lint::RuleContext& context, const pool::Daemon& defrag, const pool::Knob& knob,
                      std::string_view why, std::string remedy) {
  const bool isListed = defrag.presence() == pool::Presence::Listed;
  lint::Finding finding{.message = cat("the defrag daemon never drains a machine: ", why),
                        .primary = knob.isDefault() ? listingOf(defrag) : knob.valueSpan(),
                        .knob = knob.name(),
                        .fix = lint::Fix::advice(std::move(remedy)),
                        .host = &defrag.host(),
                        .restsOn = {&knob},
                        .isAboutMissing = knob.isDefault()};
  if (isListed && !knob.isDefault())
    finding.related.push_back({listingOf(defrag), "the daemon is started here"});
  context.add(std::move(finding));
}

void checkDefragSettings(lint::RuleContext& context, const pool::Daemon& defrag) {
  const pool::Knob& rate = defrag.knob(kDrainRate);
  const pool::Knob& interval = defrag.knob("DEFRAG_INTERVAL");
  // A fragment that only tunes the daemon does not show that it runs, nor that no other file gives a rate.
  if (defrag.presence() != pool::Presence::Listed && rate.isDefault()) return;
  if (rate.isKnown() && (!rate.isSet() || rate.number() == 0.0)) {
    return reportIdleDefrag(context, defrag, rate,
                            cat(kDrainRate, rate.isDefault() ? " is 0 by default" : " is 0"),
                            cat("set ", kDrainRate, " above 0; a fraction such as 0.5 will do"));
  }
  if (const std::optional<std::int64_t> seconds = interval.integer(); seconds > kLongestDefragInterval) {
    reportIdleDefrag(context, defrag, interval, "a DEFRAG_INTERVAL of over an hour resets its rate to 0",
                     "set DEFRAG_INTERVAL to 3600 or less, and lower the rate to drain less often");
  } else if (seconds && *seconds <= 0) {
    reportIdleDefrag(context, defrag, interval, cat("a DEFRAG_INTERVAL of ", *seconds, " turns it off"),
                     "set DEFRAG_INTERVAL to between 1 and 3600");
  }
  for (const char* name : {"DEFRAG_MAX_CONCURRENT_DRAINING", "DEFRAG_MAX_WHOLE_MACHINES"}) {
    const pool::Knob& limit = defrag.knob(name);
    if (limit.integer() != 0) continue;
    reportIdleDefrag(context, defrag, limit, cat(name, " is 0"),
                     cat("raise ", name, ", or set it to -1 for no limit"));
  }
}

// The daemon usually runs on the central manager, so without that host's whole DAEMON_LIST nothing is
// certain.
void checkDefragRuns(lint::RuleContext& context, const pool::Host& host) {
  const pool::Pool& pool = context.pool();
  const pool::Knob& rate = host.knob(kDrainRate);
  if (!rate.isWritten() || !(rate.number() > 0.0) || !pool.daemonsWith(host, DaemonKind::Defrag).empty())
    return;
  const std::vector<const pool::Daemon*> negotiators = pool.daemonsWith(host, DaemonKind::Negotiator);
  if (negotiators.empty() || !host.statesItsDaemons()) return;
  const pool::Host& manager = host.runs(DaemonKind::Negotiator) ? host : negotiators.front()->host();
  const pool::Knob& list = manager.knob("DAEMON_LIST");
  if (!manager.statesItsDaemons() || containsIgnoreCase(list.text(), "DEFRAG")) return;
  context.add({.message = cat(kDrainRate, " has no effect: no host runs the defrag daemon"),
               .primary = rate.valueSpan(),
               .related = {{list.valueSpan(), "the central manager's DAEMON_LIST does not have DEFRAG"}},
               .fix = lint::Fix::advice("on one host, add DAEMON_LIST = $(DAEMON_LIST) DEFRAG and the rate"),
               .host = &manager,
               .restsOn = {&rate, &list},
               .isAboutMissing = true});
}

void checkDefrag(lint::RuleContext& context, const pool::Host& host) {
  for (const pool::Daemon* daemon : host.daemons()) {
    if (daemon->kind() == DaemonKind::Defrag) checkDefragSettings(context, *daemon);
  }
  checkDefragRuns(context, host);
}

}  // namespace

extern const lint::Rule kDefragNeverDrains{
    .name = "defrag-never-drains",
    .group = &lint::kSlots,
    .summary = "Defragmentation that is set up but never drains a machine.",
    .why = R"(The defrag daemon drains DEFRAG_DRAINING_MACHINES_PER_HOUR machines an hour, which by
default is none. A DEFRAG_INTERVAL of over an hour resets that rate to 0, and a limit of 0 on draining or
whole machines stops it too. The daemon then only logs that it has nothing to do, while jobs that need
many cores wait behind small ones.

A rate also does nothing unless some host lists DEFRAG among its daemons.)",
    .exceptions = "Draining is paused on purpose, or the daemon runs on a host that was not given.",
    .bad = R"(use ROLE : CentralManager
DAEMON_LIST = $(DAEMON_LIST) DEFRAG
DEFRAG_MAX_WHOLE_MACHINES = 4
)",
    .good = R"(use ROLE : CentralManager
DAEMON_LIST = $(DAEMON_LIST) DEFRAG
DEFRAG_MAX_WHOLE_MACHINES = 4
DEFRAG_DRAINING_MACHINES_PER_HOUR = 0.5
)",
    .upstream = "defrag.cpp: Defrag::config, Defrag::poll",
    .checkHost = checkDefrag,
};

}  // namespace condor_policy::rules
