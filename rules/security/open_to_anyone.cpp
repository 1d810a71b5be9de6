#include "rules/security/security_settings.h"

namespace condor_policy::rules {
namespace {

struct LevelPower {
  std::string_view level;
  std::string_view power;
};

// The gravest first: a wildcard that several levels share is reported once, for the first of them.
constexpr std::array<LevelPower, 5> kLevelPowers = {{
    {"ADMINISTRATOR", "give administrator's commands, such as condor_off"},
    {"DAEMON", "act as one of the pool's daemons"},
    {"CONFIG", "change the settings that may be set remotely"},
    {"NEGOTIATOR", "act as the negotiator"},
    {"WRITE", "give write commands, such as claiming a slot"},
}};

// Whether the DENY list may shut out the peers that we would warn of.
bool mayBeDenied(const pool::Knob& denied, bool authenticated) {
  return std::ranges::any_of(securityItems(denied), [authenticated](const SecurityItem& item) {
    const AccessEntry entry = AccessEntry::parse(item.text);
    return item.hole != config::Hole::None || entry.matchesAnyone() ||
           (!authenticated && entry.host == "*" && matchesWildcard("unauthenticated@unmapped", entry.user));
  });
}

// A site macro is at fault itself. Another level's list may have its wildcard rightly, and then the fault is
// to copy it.
Span placeOfWildcard(const SecurityItem& item, const pool::Knob& allowed, const pool::Knob& authentication) {
  const bool isBorrowed = item.statement != nullptr && containsIgnoreCase(item.statement->name, "ALLOW_") &&
                          !equalsIgnoreCase(item.statement->name, allowed.expansion().setting.name);
  if (item.isWritten() && !isBorrowed) return item.span;
  if (allowed.isWritten() && isBorrowed) return allowed.valueSpan();
  if (item.isWritten()) return item.span;
  // A template's wildcard is safe until the administrator drops the authentication that goes with it.
  return authentication.isWritten() ? authentication.valueSpan() : Span();
}

void checkWildcard(lint::RuleContext& context, const pool::Daemon& daemon, const std::string& prefix,
                   const LevelPower& level) {
  const SecuritySetting allowed = accessList(daemon, prefix + "ALLOW", level.level);
  // Where DAEMON falls back to WRITE, the list is judged as that of WRITE.
  if (level.level != "WRITE" && containsIgnoreCase(allowed.knob().name(), "_WRITE")) return;
  const SecuritySetting authentication = securitySetting(daemon, level.level, "AUTHENTICATION");
  const SecurityDemand demand = authentication.demand();
  const bool authenticated = demand == SecurityDemand::Required || demand == SecurityDemand::Unknown;
  if (level.level == "WRITE" && authenticated) return;
  const SecuritySetting denied = accessList(daemon, prefix + "DENY", level.level);
  if (mayBeDenied(denied.knob(), authenticated)) return;

  for (const SecurityItem& item : securityItems(allowed.knob())) {
    if (!AccessEntry::parse(item.text).matchesAnyone()) continue;
    lint::Finding finding{
        .message = cat(authenticated ? "anyone who can authenticate" : "anyone who can reach this host",
                       " may ", level.power, ": ", allowed.knob().name(), " has ", item.text,
                       authenticated ? "" : " and authentication is not required"),
        .primary = placeOfWildcard(item, allowed.knob(), authentication.knob()),
        .fix = lint::Fix::advice(cat(authenticated ? "" : "set SEC_DEFAULT_AUTHENTICATION = REQUIRED, and ",
                                     "name the identities or hosts that are meant"))};
    if (finding.primary != item.span) finding.related = {{item.span, "the wildcard comes from here"}};
    addAll(finding.restsOn, allowed.tried);
    addAll(finding.restsOn, denied.tried);
    if (level.level == "WRITE") addAll(finding.restsOn, authentication.tried);
    if (finding.primary) context.addOncePerPlace(std::move(finding));
    return;
  }
}

void checkClaimToBe(lint::RuleContext& context, const pool::Daemon& daemon, std::string_view level) {
  if (securitySetting(daemon, level, "AUTHENTICATION").demand() == SecurityDemand::Never) return;
  const SecuritySetting methods = securitySetting(daemon, level, "AUTHENTICATION_METHODS");
  for (const SecurityItem& item : securityItems(methods.knob())) {
    if (!equalsIgnoreCase(item.text, "CLAIMTOBE") || !item.isWritten() || !item.span) continue;
    context.addOncePerPlace(
        {.message = cat("a peer may pose as any user, at the ", level,
                        " level: CLAIMTOBE believes whatever name it is offered"),
         .primary = item.span,
         .fix = lint::Fix::advice(
             "use IDTOKENS or SSL, and keep CLAIMTOBE for the READ and CLIENT levels at most"),
         .restsOn = methods.tried});
  }
}

void checkTrustedQueue(lint::RuleContext& context, const pool::Daemon& schedd) {
  const pool::Knob& trusted = schedd.knob("QUEUE_ALL_USERS_TRUSTED");
  if (!trusted.isWritten() || !trusted.boolean().value_or(false)) return;
  context.add({.message = "anyone who may submit may change or remove every job, and submit as any user",
               .primary = trusted.valueSpan(),
               .fix = lint::Fix::advice("list the identities that need this in QUEUE_SUPER_USERS instead"),
               .restsOn = {&trusted}});
}

void checkOpenToAnyone(lint::RuleContext& context, const pool::Host& host) {
  if (const pool::Daemon* const schedd = host.daemon(pool::DaemonKind::Schedd))
    checkTrustedQueue(context, *schedd);
  const bool readsOldForm = lint::isKnobRead("HOSTALLOW_WRITE", host.version());
  for (const pool::Daemon* daemon : host.daemons()) {
    for (const LevelPower& level : kLevelPowers) {
      checkWildcard(context, *daemon, "", level);
      if (readsOldForm) checkWildcard(context, *daemon, "HOST", level);
    }
    if (!assignsAny(*daemon, "_METHODS", [](const pool::Knob& knob) { return knob.lists("CLAIMTOBE"); }))
      continue;
    for (const std::string_view level : kLevelsAboveRead) checkClaimToBe(context, *daemon, level);
  }
}

}  // namespace

extern const lint::Rule kOpenToAnyone{
    .name = "open-to-anyone",
    .group = &lint::kSecurity,
    .summary = "An access level that any peer can have.",
    .why = R"(`*` in an `ALLOW_*` list passes every peer, and the `ADMINISTRATOR` and `DAEMON` levels
include `WRITE`. The method `CLAIMTOBE` believes any name that it is offered, which makes a list of users
worthless. `QUEUE_ALL_USERS_TRUSTED` turns off the schedd's check of who owns a job.)",
    .exceptions = R"(`ALLOW_READ = *` is usual. So is `ALLOW_WRITE = *` where authentication is required,
as in the recommended template. Suppress the rule for a pool on a network of its own, such as a test
container.)",
    .bad = "ALLOW_ADMINISTRATOR = *\n",
    .good = R"(SEC_DEFAULT_AUTHENTICATION = REQUIRED
ALLOW_ADMINISTRATOR = root@example.org
)",
    .upstream = "condor_io/condor_ipverify.cpp, `Init`; condor_io/condor_auth_claim.cpp",
    .checkHost = checkOpenToAnyone,
};

}  // namespace condor_policy::rules
