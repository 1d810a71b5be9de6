#include "rules/knobs/live_values.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/settings.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

using pool::DaemonKind;

// The one daemon without which a host has no use for the knob.
std::optional<DaemonKind> soleReader(const facts::KnobFacts& knob, const pool::Host& host) {
  std::set<DaemonKind> kinds;
  for (const std::string_view reader : knob.readers) {
    if (reader != "TOOL") kinds.insert(daemonBehind(reader));
  }
  if (kinds.size() != 1 || kinds.contains(DaemonKind::Other)) return std::nullopt;
  // Tools only report on the negotiator's and the startd's policy, but they act on a schedd's knobs.
  if (knob.mayBeReadBy("TOOL") && !kinds.contains(DaemonKind::Negotiator) &&
      !kinds.contains(DaemonKind::Startd))
    return std::nullopt;
  const bool isReadHere =
      host.runs(*kinds.begin()) || std::ranges::any_of(host.daemons(), [&knob](const auto* daemon) {
        return knob.mayBeReadBy(daemon->subsystem());
      });
  return isReadHere ? std::nullopt : std::optional(*kinds.begin());
}

bool mayAgree(const pool::Knob& ours, const pool::Daemon& reader) {
  const pool::Knob& theirs = reader.knob(ours.name());
  if (!theirs.isKnown() || theirs.mayBeChangedBy() != nullptr) return true;
  if (lint::isSameValue(ours.text(), theirs.text(), reader.version())) return true;
  if (ours.number() && ours.number() == theirs.number()) return true;
  // The same line, shared or copied, was meant for the reader, even if its host then overrides it.
  return std::ranges::any_of(reader.config().assignmentsTo(ours.name()), [&](const config::Statement* one) {
    return one->span == ours.statement()->span || one->value.str() == ours.statement()->value.str();
  });
}

struct Misplaced {
  const pool::Knob* knob;
  const pool::Daemon* reader;
};

lint::Finding describeMisplaced(const std::vector<Misplaced>& group) {
  const auto& [knob, reader] = group.front();
  const pool::Knob& theirs = reader->knob(knob->name());
  const std::string daemon = toLower(reader->subsystem());
  const std::string& there = reader->host().name();
  lint::Finding finding{.primary = knob->nameSpan(), .restsOn = {knob}};
  if (group.size() > 1) {
    std::vector<std::string> others;
    for (std::size_t i = 1; i < group.size(); ++i) others.push_back(group[i].knob->name());
    finding.message =
        cat(knob->name(), " and ", others.size(), " more settings in this file have no effect: the ", daemon,
            " reads them on ", there, ", where they differ");
    finding.related.push_back({group[1].knob->nameSpan(), "the others are " + listInWords(others, "and", 8)});
  } else {
    finding.message = cat(knob->name(), " has no effect on this host: the ", daemon, " reads it on ", there,
                          ", where it is ", theirs.isSet() ? quoteValue(theirs.text()) : "not set");
    if (!theirs.isDefault())
      finding.related.push_back({theirs.valueSpan(), cat("the value that the ", daemon, " uses")});
  }
  finding.fix = lint::Fix::advice(cat("move ", group.size() > 1 ? "them" : "it", " to ", there));
  return finding;
}

void checkKnobOnWrongHost(lint::RuleContext& context, const pool::Host& host) {
  if (!host.statesItsDaemons() || context.pool().hosts().size() < 2) return;
  const auto& use = context.shared<NameUse>();
  std::map<std::pair<std::string, DaemonKind>, std::vector<Misplaced>> byFile;
  for (const NamedSetting& setting : context.shared<Settings>(host).all) {
    if (setting.standing != NameStanding::Known || !setting.facts->isRead() || setting.facts->loose) continue;
    const std::optional<DaemonKind> kind = soleReader(*setting.facts, host);
    const std::string_view bare = setting.bareName();
    if (!kind || use.isExpanded(bare) || use.isPublished(bare)) continue;
    const std::vector<const pool::Daemon*> readers = context.pool().daemonsWith(host, *kind);
    if (readers.empty()) continue;
    const pool::Knob& knob = host.viewAs(*kind).knob(bare);
    const auto agrees = [&knob](const pool::Daemon* reader) { return mayAgree(knob, *reader); };
    if (!knob.isWritten() || knob.statement()->span != setting.last().span || !knob.isKnown() ||
        std::ranges::any_of(readers, agrees)) {
      continue;
    }
    byFile[{knob.nameSpan().file->name(), *kind}].push_back({&knob, readers.front()});
  }
  // More than a few in one file are one mistake: a block in the wrong place.
  constexpr std::size_t kMostReportedSingly = 3;
  for (const auto& [key, group] : byFile) {
    if (group.size() > kMostReportedSingly) {
      context.add(describeMisplaced(group));
    } else {
      for (const Misplaced& one : group) context.add(describeMisplaced({one}));
    }
  }
}

}  // namespace

extern const lint::Rule kKnobOnWrongHost{
    .name = "knob-on-wrong-host",
    .group = &lint::kKnobs,
    .summary = "A knob set on a host that does not run the daemon that reads it.",
    .why = R"(Each daemon reads its own machine's files only. Quotas and PREEMPTION_REQUIREMENTS on an
execute host, or START on the central manager, change nothing.)",
    .exceptions = R"(It is silent if the reader's host was not given or has the same value, as with one
shared file; if a template made the setting; and for knobs that two kinds of daemon read.)",
    .bad = R"(# host: cm
use ROLE : CentralManager
# host: ep
use ROLE : Execute
NEGOTIATOR_CONSIDER_PREEMPTION = False
)",
    .good = R"(# host: cm
use ROLE : CentralManager
NEGOTIATOR_CONSIDER_PREEMPTION = False
# host: ep
use ROLE : Execute
)",
    .upstream =
        "condor_negotiator.V6/matchmaker.cpp, `reinitialize`; condor_startd.V6/ResMgr.cpp, "
        "`init_config_classad`; condor_schedd.V6/schedd.cpp, `Scheduler::Init`",
    .checkHost = checkKnobOnWrongHost,
};

}  // namespace condor_policy::rules
