#include "rules/security/auth_methods.h"
#include "rules/security/security_settings.h"

namespace condor_policy::rules {
namespace {

using pool::DaemonKind;

constexpr std::array<std::string_view, 3> kSecurityFeatures = {"AUTHENTICATION", "ENCRYPTION", "INTEGRITY"};

// One end of a connection: the CLIENT level for the caller, the command's level for the callee.
struct Endpoint {
  const pool::Daemon* daemon;
  std::string_view level;

  SecuritySetting setting(std::string_view feature) const { return securitySetting(*daemon, level, feature); }

  // The setting that rules a feature out: its own, or that of one which it depends on.
  std::optional<SecuritySetting> refusalOf(std::string_view feature) const {
    for (const std::string_view needed :
         {feature, kSecurityFeatures.front(), std::string_view("NEGOTIATION")}) {
      if (SecuritySetting found = setting(needed); found.demand() == SecurityDemand::Never) return found;
    }
    return std::nullopt;
  }
};

// A connection that the pool needs, between the host being checked and another.
struct Connection {
  Endpoint own;
  Endpoint peer;
  std::string failure;
};

// A match brings a session of its own, so those who have one skip the handshake.
bool usesMatchSessions(const pool::Daemon& daemon) {
  return daemon.knob("SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION").boolean().value_or(true);
}

// All that a caller brings to a handshake.
std::string mannerOf(const pool::Daemon& caller) {
  std::string text = cat(caller.version().text(), usesMatchSessions(caller) ? '+' : '-');
  for (const std::string_view feature :
       {"AUTHENTICATION", "ENCRYPTION", "INTEGRITY", "NEGOTIATION", "AUTHENTICATION_METHODS"}) {
    const pool::Knob& knob = securitySetting(caller, "CLIENT", feature).knob();
    text += cat('\0', knob.isDefault() ? 'd' : 'w', knob.isKnown() ? 'k' : 'u', knob.text());
  }
  return text;
}

// Every host of a pool may run a schedd. Callers of one manner clash with the same line of a host, which is
// reported once, so only the first of them need be tried.
class Callers {
 public:
  explicit Callers(const pool::Pool& pool) : pool_(pool) {
    std::map<std::string, std::size_t> manners;
    for (const DaemonKind kind : {DaemonKind::Schedd, DaemonKind::Negotiator}) {
      for (const pool::Daemon* daemon : pool.daemons(kind))
        all_.emplace_back(daemon, manners.try_emplace(mannerOf(*daemon), manners.size()).first->second);
    }
  }

  // The first of each manner on the other hosts of its pool.
  std::vector<const pool::Daemon*> of(const pool::Host& host, DaemonKind kind) const {
    std::vector<const pool::Daemon*> firsts;
    std::set<std::size_t> seen;
    for (const auto& [caller, manner] : all_) {
      const bool calls =
          caller->kind() == kind && &caller->host() != &host && pool_.together(host, caller->host());
      if (calls && seen.insert(manner).second) firsts.push_back(caller);
    }
    return firsts;
  }

 private:
  const pool::Pool& pool_;
  std::vector<std::pair<const pool::Daemon*, std::size_t>> all_;
};

std::vector<Connection> connectionsOf(lint::RuleContext& context, const pool::Daemon& daemon) {
  constexpr CondorVersion kNegotiatorHasSessions{8, 9, 3};
  const bool isStartd = daemon.kind() == DaemonKind::Startd;
  std::vector<Connection> connections;
  for (const pool::Daemon* collector : context.pool().daemonsWith(daemon.host(), DaemonKind::Collector)) {
    // A host with a collector of its own joins that one.
    if (daemon.host().runs(DaemonKind::Collector)) break;
    connections.push_back({{&daemon, "CLIENT"},
                           {collector, isStartd ? "ADVERTISE_STARTD" : "ADVERTISE_SCHEDD"},
                           "this host cannot join the pool"});
  }
  for (const pool::Daemon* caller :
       context.shared<Callers>().of(daemon.host(), isStartd ? DaemonKind::Schedd : DaemonKind::Negotiator)) {
    const bool mayHaveSession =
        isStartd || std::min(daemon.version(), caller->version()) >= kNegotiatorHasSessions;
    if (mayHaveSession && usesMatchSessions(daemon) && usesMatchSessions(*caller)) continue;
    connections.push_back(
        {{&daemon, isStartd ? "DAEMON" : "NEGOTIATOR"},
         {caller, "CLIENT"},
         isStartd ? "this host's slots cannot be claimed" : "this host's jobs cannot be matched"});
  }
  return connections;
}

lint::Finding clashBetween(const SecuritySetting& first, const SecuritySetting& second, std::string message,
                           std::string advice) {
  lint::Finding finding{.message = std::move(message),
                        .primary = first.knob().valueSpan(),
                        .related = {{second.knob().valueSpan(),
                                     cat(second.knob().name(), " is ", second.knob().text(), " here")}},
                        .fix = lint::Fix::advice(std::move(advice)),
                        .restsOn = first.tried,
                        .isAboutMissing = first.knob().isDefault() || second.knob().isDefault()};
  addAll(finding.restsOn, second.tried);
  return finding;
}

std::optional<lint::Finding> findSelfClash(const Endpoint& end) {
  for (const std::string_view feature : kSecurityFeatures) {
    const SecuritySetting demand = end.setting(feature);
    const std::optional<SecuritySetting> refusal = end.refusalOf(feature);
    if (demand.demand() != SecurityDemand::Required || !refusal) continue;
    const std::string message =
        cat(end.level == "CLIENT" ? "every outgoing connection" : cat("every ", end.level, " connection"),
            " fails: ", toLower(feature), " is required, which cannot be had while ", refusal->knob().name(),
            " is ", refusal->knob().text());
    const std::string advice = cat("set ", refusal->knob().name(), " to OPTIONAL or above");
    return refusal->knob().isWritten() ? clashBetween(*refusal, demand, message, advice)
                                       : clashBetween(demand, *refusal, message, advice);
  }
  return std::nullopt;
}

std::optional<lint::Finding> findDemandClash(const Connection& connection) {
  const std::string& peer = connection.peer.daemon->host().name();
  const char* const advice = "give both hosts the same level, or write OPTIONAL in place of NEVER";
  for (const std::string_view feature : kSecurityFeatures) {
    const SecuritySetting own = connection.own.setting(feature);
    const SecuritySetting theirs = connection.peer.setting(feature);
    const std::optional<SecuritySetting> ownRefusal = connection.own.refusalOf(feature);
    const std::optional<SecuritySetting> theirRefusal = connection.peer.refusalOf(feature);
    const std::string what = toLower(feature);
    if (ownRefusal && theirs.demand() == SecurityDemand::Required)
      return clashBetween(*ownRefusal, theirs,
                          cat(connection.failure, ": it refuses ", what, ", which ", peer, " requires"),
                          advice);
    if (theirRefusal && own.demand() == SecurityDemand::Required)
      return clashBetween(own, *theirRefusal,
                          cat(connection.failure, ": it requires ", what, ", which ", peer, " refuses"),
                          advice);
  }
  return std::nullopt;
}

std::string offerInWords(std::vector<std::string> methods) {
  sortAndDropRepeats(methods);
  return methods.empty() ? "none" : listInWords(methods);
}

std::optional<lint::Finding> findMethodClash(const Connection& connection) {
  SecuritySetting demand = connection.peer.setting("AUTHENTICATION");
  if (demand.demand() != SecurityDemand::Required) demand = connection.own.setting("AUTHENTICATION");
  if (demand.demand() != SecurityDemand::Required) return std::nullopt;
  const SecuritySetting own = connection.own.setting("AUTHENTICATION_METHODS");
  const SecuritySetting theirs = connection.peer.setting("AUTHENTICATION_METHODS");
  for (const SecuritySetting* methods : {&own, &theirs}) {
    // The default methods depend on the build.
    if (!methods->isSet() || methods->knob().isDefault() || !methods->knob().isKnown()) return std::nullopt;
  }
  const auto offered = methodsBetweenMachines(own.knob(), connection.own.daemon->version());
  const auto accepted = methodsBetweenMachines(theirs.knob(), connection.peer.daemon->version());
  if (std::ranges::find_first_of(offered, accepted) != offered.end()) return std::nullopt;
  const std::string& peer = connection.peer.daemon->host().name();
  lint::Finding finding =
      clashBetween(own, theirs, cat(connection.failure, ": it shares no authentication method with ", peer),
                   "list one method, such as IDTOKENS, on both hosts");
  finding.related.push_back({demand.knob().valueSpan(), "authentication is required here"});
  finding.evidence = {cat("of the methods that work between machines (FS does not), this host has ",
                          offerInWords(offered), " and ", peer, " has ", offerInWords(accepted))};
  addAll(finding.restsOn, demand.tried);
  return finding;
}

std::optional<lint::Finding> findClashWithPeer(const Connection& connection) {
  // A host at odds with itself has a finding of its own.
  if (findSelfClash(connection.own) || findSelfClash(connection.peer)) return std::nullopt;
  std::optional<lint::Finding> finding = findDemandClash(connection);
  return finding ? finding : findMethodClash(connection);
}

void checkSecurityMismatch(lint::RuleContext& context, const pool::Host& host) {
  const auto report = [&context](std::optional<lint::Finding> finding) {
    if (finding) context.addOncePerPlace(*std::move(finding));
  };
  const auto refuses = [](const pool::Knob& knob) {
    return SecuritySetting{{&knob}}.demand() == SecurityDemand::Never;
  };
  for (const pool::Daemon* daemon : host.daemons()) {
    if (assignsAny(*daemon, "SEC_", refuses)) {
      for (const std::string_view level : {"CLIENT", "READ"}) report(findSelfClash({daemon, level}));
      for (const std::string_view level : kLevelsAboveRead) report(findSelfClash({daemon, level}));
    }
    if (daemon->kind() != DaemonKind::Startd && daemon->kind() != DaemonKind::Schedd) continue;
    for (const Connection& connection : connectionsOf(context, *daemon))
      report(findClashWithPeer(connection));
  }
}

}  // namespace

extern const lint::Rule kSecurityMismatch{
    .name = "security-mismatch",
    .group = &lint::kSecurity,
    .severity = Severity::Error,
    .summary = "Security settings under which two daemons can never connect.",
    .why = R"(A connection begins with a handshake between the caller's `SEC_CLIENT_*` settings and those
of the command's level on the callee. It fails if one side has `REQUIRED` where the other has `NEVER`, or
if authentication is required and they share no method. `FS` works only within one machine, and `GSI` is
ignored from 10.0.

Encryption and integrity need the key that authentication yields, so a host that requires either with
authentication `NEVER` can connect to nothing.)",
    .exceptions = R"(`TOKEN`, `TOKENS`, `IDTOKEN` and `IDTOKENS` are one method. A host that keeps the
default methods is not compared. A schedd reaches a startd through the session that comes with their
match, so those two are compared only if `SEC_ENABLE_MATCH_PASSWORD_AUTHENTICATION` is off.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
SEC_DEFAULT_ENCRYPTION = REQUIRED
# host: worker
use ROLE : Execute
SEC_DEFAULT_ENCRYPTION = NEVER
)",
    .good = R"(# host: cm
use ROLE : CentralManager
SEC_DEFAULT_ENCRYPTION = REQUIRED
# host: worker
use ROLE : Execute
SEC_DEFAULT_ENCRYPTION = OPTIONAL
)",
    .upstream =
        "condor_io/condor_secman.cpp, `ReconcileSecurityAttribute`, `ReconcileSecurityDependency` and "
        "`ReconcileMethodLists`",
    .needs = pool::DaemonKind::Collector,
    .daemon = pool::DaemonKind::Startd,
    .checkHost = checkSecurityMismatch,
};

}  // namespace condor_policy::rules
