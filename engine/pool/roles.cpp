#include "engine/pool/roles.h"

#include <algorithm>
#include <array>
#include <set>

#include "engine/facts/knobs.h"
#include "engine/source/collections.h"

namespace condor_policy::pool {
namespace {

constexpr std::array kModelledKinds = {DaemonKind::Master, DaemonKind::Collector, DaemonKind::Negotiator,
                                       DaemonKind::Schedd, DaemonKind::Startd,    DaemonKind::Defrag};

struct DaemonRole {
  DaemonKind kind;
  std::string subsystem;
  std::string localName;
};

struct RoleWords {
  std::string_view words;
  std::vector<DaemonKind> daemons;
};

std::string localNameOf(const Daemon& master, const std::string& entry) {
  const std::vector<std::string_view> arguments = splitAny(master.knob(entry + "_ARGS").text(), " \t\"");
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
    if (arguments[i].starts_with("-local")) return std::string(arguments[i + 1]);
  }
  return {};
}

// A second negotiator is listed under a name of the site's choosing, whose value is the negotiator's program.
DaemonRole roleOf(const Daemon& master, const std::string& entry) {
  std::string subsystem = toUpper(entry);
  std::string localName = localNameOf(master, entry);
  if (daemonKind(entry) != DaemonKind::Other) return {daemonKind(entry), subsystem, localName};

  constexpr std::string_view kProgramPrefix = "condor_";
  const std::string_view program = fileName(master.knob(entry).text());
  const DaemonKind kind = program.starts_with(kProgramPrefix)
                              ? daemonKind(program.substr(kProgramPrefix.size()))
                              : DaemonKind::Other;
  if (kind == DaemonKind::Other) return {kind, subsystem, localName};
  // The master gives such a daemon its entry as a local name, unless its arguments give one.
  return {kind, std::string(subsystemName(kind)), localName.empty() ? entry : localName};
}

// Whether some assignment starts the list afresh, or a role template fills it.
bool setsWholeList(const config::Config& config) {
  return std::ranges::any_of(config.assignmentsTo("DAEMON_LIST"), [](const config::Statement* assignment) {
    return assignment->selfReferences.empty() || startsWithIgnoreCase(assignment->templateName, "ROLE");
  });
}

// The daemons that alone read a knob that the files set.
std::vector<DaemonKind> soleReaders(const config::Config& config) {
  std::set<DaemonKind> readers;
  for (const config::Statement& statement : config.statements()) {
    if (!statement.assigns()) continue;
    const std::optional<facts::KnobFacts> knob = facts::findKnob(statement.name, config.version());
    if (!knob || knob->loose || !knob->isRead() || statement.provider == config::Provider::Template) continue;
    std::set<DaemonKind> kinds;
    for (const std::string_view reader : knob->readers) kinds.insert(daemonKind(reader));
    kinds.erase(DaemonKind::Other);
    if (kinds.size() == 1) readers.insert(*kinds.begin());
  }
  return {readers.begin(), readers.end()};
}

}  // namespace

DaemonKind daemonKind(std::string_view subsystem) {
  for (const DaemonKind kind : kModelledKinds) {
    if (equalsIgnoreCase(subsystem, subsystemName(kind))) return kind;
  }
  return DaemonKind::Other;
}

void Host::findDaemons() {
  const auto add = [this](const DaemonRole& role, Presence presence) {
    running_.push_back(&views_.emplace_back(*this, role.kind, role.subsystem, role.localName, presence));
  };
  add({DaemonKind::Master, "MASTER", ""}, Presence::Listed);
  const Knob& list = knob("DAEMON_LIST");
  const bool seesEveryFile = !layout_.rootFile.empty() && list.mayBeChangedBy() == nullptr;
  statesItsDaemons_ = list.isKnown() && (setsWholeList(config_) || (seesEveryFile && !list.isDefault()));
  // Old releases run a schedd and a startd by default, but a fragment's missing root file would have said.
  if (!list.isDefault() || seesEveryFile) {
    NameSet seen;
    for (const std::string& entry : list.list()) {
      const DaemonRole role = roleOf(*running_.front(), entry);
      if (role.kind != DaemonKind::Master && seen.insert(entry).second) add(role, Presence::Listed);
    }
  }
  if (statesItsDaemons_) return;
  const std::vector<DaemonKind>& suggested = layout_.suggestedDaemons;
  for (const DaemonKind kind : suggested.empty() ? soleReaders(config_) : suggested) {
    // A second daemon of the kind, under a local name, does not stand for the ordinary one.
    const auto isOrdinary = [kind](const Daemon* one) {
      return one->kind() == kind && one->localName().empty();
    };
    if (std::ranges::none_of(running_, isOrdinary))
      add({kind, std::string(subsystemName(kind)), ""}, Presence::Inferred);
  }
}

std::vector<DaemonKind> daemonsSuggestedBy(std::string_view name) {
  const std::array<RoleWords, 5> roles = {{
      {"cm manager centralmanager central", {DaemonKind::Collector, DaemonKind::Negotiator}},
      {"collector collectors", {DaemonKind::Collector}},
      {"negotiator", {DaemonKind::Negotiator}},
      {"ap submit submitter submitters submitnode schedd schedds scheduler access accesspoint login",
       {DaemonKind::Schedd}},
      {"ep exec execute executor executenode worker workers workernode wn startd compute glidein pilot",
       {DaemonKind::Startd}},
  }};
  std::string letters = toLower(name);
  std::ranges::replace_if(letters, std::not_fn(isLetter), ' ');

  std::set<DaemonKind> daemons;
  for (const std::string_view word : splitAny(letters)) {
    for (const RoleWords& role : roles) {
      if (isWordOf(word, role.words)) daemons.insert(role.daemons.begin(), role.daemons.end());
    }
  }
  return {daemons.begin(), daemons.end()};
}

std::string describeRole(const Host& host) {
  std::vector<std::string> roles;
  const bool negotiates = host.runs(DaemonKind::Negotiator);
  if (host.runs(DaemonKind::Collector)) {
    roles.emplace_back(negotiates ? "central manager" : "collector");
  } else if (negotiates) {
    roles.emplace_back("negotiator");
  }
  if (host.runs(DaemonKind::Schedd)) roles.emplace_back("submit");
  if (host.runs(DaemonKind::Startd)) roles.emplace_back("execute");
  if (roles.empty()) return host.statesItsDaemons() ? "no policy daemon" : "no role stated";
  const bool guessed = hasItem(host.daemons(), Presence::Inferred, &Daemon::presence);
  return cat(guessed ? "probably " : "", listInWords(roles));
}

}  // namespace condor_policy::pool
