#include "rules/knobs/name_use.h"
#include "rules/knobs/settings.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// A list with a hole in it may name any macro.
bool mayListAnyName(const pool::Host& host) {
  return std::ranges::any_of(host.config().assignedNames(), [&host](const std::string& name) {
    if (!publishesMacros(name, host.version())) return false;
    const config::Hole hole = host.knob(name).expansion().text.firstHole();
    return hole == config::Hole::SiteTemplate || hole == config::Hole::Environment;
  });
}

std::vector<std::string> namesWithNoValue(const config::Config& config) {
  std::vector<std::string> names;
  for (const config::Mention& mention : config.mentions()) {
    if (!config.lookup(mention.name).defined()) names.push_back(mention.name);
  }
  return names;
}

void reportUnused(lint::RuleContext& context, const NamedSetting& setting, const pool::Host& host) {
  lint::Finding finding{
      .message = cat(setting.name, " has no effect: HTCondor does not read it, and no other setting uses it"),
      .primary = setting.last().nameSpan,
      .fix = lint::Fix::advice(
          "delete it, or if it is meant as an attribute, list it in STARTD_ATTRS or the like")};
  if (const config::UnreadFile* file = firstThat(host.config().unreadFiles(), &config::UnreadFile::mayDefine))
    finding.related.push_back({file->span, cat(file->name, " may use it, and was not read: ", file->why)});
  context.add(std::move(finding));
}

void checkUnusedSetting(lint::RuleContext& context, const pool::Host& host) {
  const auto unused = allThat(context.shared<Settings>(host).all, [](const NamedSetting& setting) {
    return setting.standing == NameStanding::Unused;
  });
  if (unused.empty() || mayListAnyName(host)) return;
  // If it is what an undefined `$()` was meant to say, the fault is there.
  const std::vector<std::string> undefined = namesWithNoValue(host.config());
  for (const NamedSetting& setting : unused) {
    const bool isWanted = std::ranges::any_of(undefined, [&setting](const std::string& name) {
      return !equalsIgnoreCase(name, setting.name) && closestName(name, {setting.name});
    });
    if (!isWanted) reportUnused(context, setting, host);
  }
}

}  // namespace

extern const lint::Rule kUnusedSetting{
    .name = "unused-setting",
    .group = &lint::kKnobs,
    .severity = Severity::Note,
    .summary = "A name that HTCondor does not read and that no other setting uses.",
    .why = R"(HTCondor accepts any name as a macro, so an invented knob or a macro whose last use was
deleted looks like a setting and does nothing.)",
    .exceptions = R"(A script may fetch the value with `condor_config_val`; declare such names in the
project file. The names of HTCondor-CE, OSG and glideinWMS are known, as are the example macros of old
releases.)",
    .bad = "USE_CCB = True\n",
    .good = "CCB_ADDRESS = $(COLLECTOR_HOST)\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkUnusedSetting,
};

}  // namespace condor_policy::rules
