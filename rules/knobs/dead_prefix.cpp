#include "engine/pool/roles.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/settings.h"

namespace condor_policy::rules {
namespace {

// The release that stopped looking up SUBSYS.LOCALNAME.knob.
constexpr CondorVersion kSinglePrefixSince{8, 5, 8};

std::optional<std::string> nearestPrefix(std::string_view prefix, const NameUse& use, CondorVersion version) {
  std::vector<std::string> prefixes = use.site().daemons;
  for (const facts::Subsystem& subsystem : facts::allSubsystems(version))
    prefixes.emplace_back(subsystem.name);
  // SCHEDD2 is a second daemon, perhaps started by hand, and no slip.
  return isDigit(prefix.back()) ? std::nullopt : closestName(prefix, prefixes);
}

std::optional<lint::Finding> judgePrefix(const NamedSetting& setting, const NameUse& use,
                                         CondorVersion version) {
  const facts::KnobFacts& knob = *setting.facts;
  const std::string& prefix = knob.prefix;
  const std::string bare(setting.bareName());
  const auto finding = [&setting](const std::string& why, const std::string& better) {
    return lint::Finding{.message = cat(setting.name, " has no effect: ", why),
                         .primary = setting.last().nameSpan,
                         .fix = lint::Fix{cat("write ", better), renameSetting(setting, better)}};
  };
  if (const std::size_t dot = prefix.find('.'); dot != std::string::npos) {
    if (version < kSinglePrefixSince || use.isLocalName(prefix)) return std::nullopt;
    return finding(cat("since ", kSinglePrefixSince.text(),
                       " a name takes one prefix, not a subsystem and a local name"),
                   setting.name.substr(dot + 1));
  }
  if (!facts::findSubsystem(prefix, version)) {
    if (use.isLocalName(prefix)) return std::nullopt;
    const std::optional<std::string> meant = nearestPrefix(prefix, use, version);
    if (!meant) return std::nullopt;
    return finding(cat("no daemon is called ", prefix, "; did you mean ", *meant, "?"),
                   cat(*meant, '.', bare));
  }
  // A daemon's other knobs may expand it, and the readers of the lesser daemons' knobs are less sure.
  const bool hasOneMainReader =
      knob.readers.size() == 1 && pool::daemonKind(knob.readers.front()) != pool::DaemonKind::Other;
  if (!hasOneMainReader || knob.mayBeReadBy(prefix) || use.isReferredTo(bare)) return std::nullopt;
  return finding(cat("only the ", toLower(prefix), " sees it, and only the ", toLower(knob.readers.front()),
                     " reads ", bare),
                 bare);
}

// A second daemon's block of settings is one mistake.
lint::Finding mergeAlike(std::vector<lint::Finding> alike) {
  lint::Finding first = alike.front();
  if (alike.size() == 1) return first;
  first.related.push_back(
      {alike[1].primary, cat("this prefix is on ", counted(alike.size() - 1, "more setting"))});
  first.fix->description += ", and likewise for the others";
  for (std::size_t i = 1; i < alike.size(); ++i) addAll(first.fix->edits, alike[i].fix->edits);
  return first;
}

void checkDeadPrefix(lint::RuleContext& context, const pool::Host& host) {
  const auto& use = context.shared<NameUse>();
  std::map<std::pair<const SourceFile*, std::string>, std::vector<lint::Finding>> byPrefix;
  for (const NamedSetting& setting : context.shared<Settings>(host).all) {
    if (setting.standing != NameStanding::Known || setting.facts->prefix.empty() || !setting.facts->isRead())
      continue;
    if (use.isExpandedAsWritten(setting.name) || context.pool().isSiteKnob(setting.name)) continue;
    if (auto finding = judgePrefix(setting, use, host.version()))
      byPrefix[{setting.last().span.file, toUpper(setting.facts->prefix)}].push_back(*std::move(finding));
  }
  for (auto& [prefix, alike] : byPrefix) context.add(mergeAlike(std::move(alike)));
}

}  // namespace

extern const lint::Rule kDeadPrefix{
    .name = "dead-prefix",
    .group = &lint::kKnobs,
    .summary = "A knob with a prefix under which its reader never looks.",
    .why = R"(A daemon looks for `LOCALNAME.knob`, then `SUBSYSTEM.knob`, then the plain name. The old
form `SUBSYSTEM.LOCALNAME.knob`, a misspelt subsystem, and the subsystem of a daemon that does not read
the knob all define a macro that nothing uses.)",
    .exceptions = R"(A prefix that is like no subsystem may be the local name of a daemon started by hand,
and is left alone. So is a name that another value expands.)",
    .bad = "STARTD.SLEEPER.STARTD_NAME = sleeper\n",
    .good = "SLEEPER.STARTD_NAME = sleeper\n",
    .upstream = "condor_utils/config.cpp, `lookup_macro`; condor_utils/condor_config.cpp, `validate_config`",
    .checkHost = checkDeadPrefix,
};

}  // namespace condor_policy::rules
