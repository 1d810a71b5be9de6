#include "rules/security/security_settings.h"

namespace condor_policy::rules {
namespace {

lint::Fix allowDaemonFix(const pool::Knob& writers) {
  const auto isAnyone = [](const SecurityItem& item) {
    return AccessEntry::parse(item.text).matchesAnyone();
  };
  if (std::ranges::any_of(securityItems(writers), isAnyone))
    return lint::Fix::advice(
        "name the pool's daemons in ALLOW_DAEMON, or use the recommended security template");
  const std::string line = cat("ALLOW_DAEMON = $(", writers.statement()->name, ")");
  return lint::Fix::insertLineAfter(
      writers.statement()->span, line,
      cat("add ", line, " to admit the same peers, as releases before 9.0 did"));
}

void checkAllowDaemonMissing(lint::RuleContext& context, const pool::Daemon& collector) {
  // A fragment that does not say what its host runs is not all of that host's security either.
  if (collector.presence() != pool::Presence::Listed) return;
  const pool::Knob& writers = accessList(collector, "ALLOW", "WRITE").knob();
  if (!writers.isSet() || !writers.isWritten()) return;
  lint::Finding finding{.message = cat("no machine can join the pool: ALLOW_DAEMON is not set, and from 9.0 ",
                                       writers.name(), " does not stand in for it"),
                        .primary = writers.nameSpan(),
                        .restsOn = {&collector.knob("LEGACY_ALLOW_SEMANTICS")},
                        .isAboutMissing = true};
  for (const std::string_view level : {"ADVERTISE_STARTD", "ADVERTISE_SCHEDD", "ADVERTISE_MASTER"}) {
    const SecuritySetting allowed = accessList(collector, "ALLOW", level);
    if (allowed.isSet()) return;
    addAll(finding.restsOn, allowed.tried);
  }
  finding.fix = allowDaemonFix(writers);
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kAllowDaemonMissing{
    .name = "allow-daemon-missing",
    .group = &lint::kSecurity,
    .severity = Severity::Error,
    .summary = "A collector that lets no machine advertise.",
    .why = R"(A machine joins the pool at an `ADVERTISE_*` level, which falls back to `DAEMON`. Before 9.0
that fell back to `WRITE` in turn, so `ALLOW_WRITE` was enough. Now a level that is not set admits nobody.)",
    .exceptions = R"(The security templates set `ALLOW_DAEMON`, so pass the file that has your `use
SECURITY` line too. `LEGACY_ALLOW_SEMANTICS = True` restores the old fallback.)",
    .bad = R"(use ROLE : CentralManager
ALLOW_WRITE = *.example.org
)",
    .good = R"(use ROLE : CentralManager
ALLOW_WRITE = *.example.org
ALLOW_DAEMON = condor@example.org
)",
    .upstream = "condor_io/condor_secman.cpp, `getSecSetting`; condor_io/condor_ipverify.cpp, `Init`",
    .since = CondorVersion{9, 0},
    .daemon = pool::DaemonKind::Collector,
    .check = checkAllowDaemonMissing,
};

}  // namespace condor_policy::rules
