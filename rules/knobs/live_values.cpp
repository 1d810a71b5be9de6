#include "rules/knobs/live_values.h"

#include "engine/pool/roles.h"
#include "rules/knobs/arm_values.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// These are fetched unexpanded, and their `$()` are in the language of transforms and submit files.
bool isFetchedRaw(const facts::KnobFacts& knob) {
  return knob.name.ends_with("_TRANSFORM_<name>") || knob.name == "JOB_ROUTER_ROUTE_<name>" ||
         knob.name == "SUBMIT_TEMPLATE_<name>";
}

bool hasReader(const pool::Host& host, const facts::KnobFacts& knob) {
  const auto runsHere = [&host](std::string_view reader) {
    const pool::DaemonKind kind = daemonBehind(reader);
    return kind == pool::DaemonKind::Other ? reader != "TOOL" : host.runs(kind);
  };
  return knob.readers.empty() || std::ranges::any_of(knob.readers, runsHere) ||
         knob.readers == std::vector<std::string_view>{"TOOL"};
}

// The value of an assigned name, for a daemon that both sees that name and reads the knob.
const pool::Knob& asItsReaderSees(const pool::Host& host, const std::string& name,
                                  const std::optional<facts::KnobFacts>& knob) {
  const std::string prefix = knob ? knob->prefix : "";
  const std::string bare = name.substr(prefix.empty() ? 0 : prefix.size() + 1);
  if (facts::findSubsystem(prefix, host.version())) return host.viewAs(prefix).knob(bare);
  for (const pool::Daemon* daemon : host.daemons()) {
    const bool reads = prefix.empty()
                           ? knob && !knob->readers.empty() && knob->mayBeReadBy(daemon->subsystem())
                           : equalsIgnoreCase(prefix, daemon->localName());
    if (reads) return daemon->knob(bare);
  }
  // With no reader named, any daemon may be the one that takes the branch which assigns it.
  for (const pool::Daemon* daemon : host.daemons()) {
    if (!daemon->config().assignmentsTo(name).empty()) return daemon->knob(name);
  }
  return host.knob(name);
}

}  // namespace

pool::DaemonKind daemonBehind(std::string_view subsystem) {
  if (isWordOf(subsystem, "STARTER KBDD")) return pool::DaemonKind::Startd;
  if (isWordOf(subsystem, "SHADOW GRIDMANAGER DAGMAN JOB_ROUTER")) return pool::DaemonKind::Schedd;
  return pool::daemonKind(subsystem);
}

bool LiveValue::failsToParse() const {
  return isParsed() && knob->parseError() != nullptr && !knob->parseError()->holeMayBeCause;
}

bool LiveValue::stopsItsReader() const {
  if (!facts || facts->lenient) return false;
  return isNumberOrBoolean() || (isParsed() && !facts->mayBeReadBy("SCHEDD") &&
                                 (facts->mayBeReadBy("STARTD") || facts->mayBeReadBy("NEGOTIATOR")));
}

std::string LiveValue::reader() const {
  std::vector<std::string_view> readers = facts ? facts->readers : std::vector<std::string_view>();
  std::erase(readers, "TOOL");
  return readers.size() == 1 ? "the " + toLower(readers.front()) : "HTCondor";
}

LiveValues::LiveValues(lint::RuleContext& context, const pool::Host& host) {
  const auto& use = context.shared<NameUse>();
  NameSet names;
  std::set<const pool::Knob*> seen;
  const auto& arms = context.shared<ArmValues>(*host.daemons().front());
  for (const config::Config* config : readingsOf(host)) {
    for (const std::string& name : config->assignedNames()) {
      if (!names.insert(name).second) continue;
      std::optional<facts::KnobFacts> knob = use.findKnob(name, host.version());
      if (knob && (!knob->isRead() || (knob->loose && use.isExpanded(name)))) knob.reset();
      if (knob ? isFetchedRaw(*knob) : !use.isPublished(withoutPrefix(name))) continue;
      const bool isReadHere = !knob || !host.statesItsDaemons() || hasReader(host, *knob);
      const pool::Knob& value = asItsReaderSees(host, name, knob);
      if (seen.insert(&value).second) all.push_back({&value, knob, isReadHere});
      for (const pool::Knob* arm : arms.of(name)) all.push_back({arm, knob, isReadHere});
    }
  }
}

std::vector<const LiveValue*> LiveValues::fedBy(const config::Statement& statement) const {
  // Each daemon has statements of its own, so they are told apart by their places.
  const auto isIt = [&statement](const config::Setting& setting) {
    return setting.statement != nullptr && setting.statement->span == statement.span;
  };
  std::vector<const LiveValue*> fed;
  for (const LiveValue& value : all) {
    const config::Expansion& expansion = value.knob->expansion();
    if (isIt(expansion.setting) ||
        std::ranges::any_of(expansion.references, isIt, &config::Reference::setting))
      fed.push_back(&value);
  }
  return fed;
}

}  // namespace condor_policy::rules
