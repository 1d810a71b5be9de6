#include "rules/knobs/settings.h"

#include "engine/config/macro_syntax.h"
#include "rules/knobs/arm_values.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// It had built in the macros of the example file, from which many sites' files descend.
constexpr CondorVersion kStockFilesEra{8, 4, 0};

// The knob that a name was meant to be, where its value tells better than its spelling.
std::optional<std::string> meantByValue(const NamedSetting& setting, const pool::Host& host) {
  const pool::Knob& knob = host.knob(setting.name);
  const bool isList = endsWithIgnoreCase(setting.name, "_NAMES");
  // A concurrency limit is a number, so this is the start of a longer name.
  const bool isCutShort = setting.facts && endsWithIgnoreCase(setting.name, "_LIMIT") && !knob.number();
  if (!knob.isKnown() || knob.list().empty() || (!isList && !isCutShort)) return std::nullopt;
  for (const facts::KnobFacts& known : facts::allKnobs(host.version())) {
    if (known.isPattern()) continue;
    if (isCutShort && startsWithIgnoreCase(known.name, setting.name + "_")) return std::string(known.name);
    if (!isList || !known.name.ends_with("_NAMES")) continue;
    const std::string entry = cat(known.name.substr(0, known.name.rfind('_') + 1), knob.list().back());
    if (host.knob(entry).isWritten() && !host.knob(known.name).lists(knob.list().back()))
      return std::string(known.name);
  }
  return std::nullopt;
}

void classifySetting(NamedSetting& setting, const NameUse& use, const pool::Pool& pool,
                     const pool::Host& host) {
  const CondorVersion version = host.version();
  const std::string& name = setting.name;
  setting.facts = use.findKnob(name, version);
  const auto hasStatus = [&](facts::KnobStatus status) {
    return setting.facts && setting.facts->status == status;
  };
  const bool isKnown = setting.facts && !hasStatus(facts::KnobStatus::NeverRead);
  if (isKnown && !setting.facts->loose) {
    setting.standing = NameStanding::Known;
  } else if (use.isReferredTo(name) || pool.isSiteKnob(name) || pool.isSiteKnob(withoutPrefix(name))) {
    setting.standing = NameStanding::SiteOwn;
  } else if (hasStatus(facts::KnobStatus::NeverRead)) {
    setting.standing = NameStanding::NeverRead;
  } else if (const std::optional<std::string> meant = meantByValue(setting, host)) {
    setting.standing = NameStanding::Misspelt;
    setting.spelling = *meant;
  } else if (const auto nearest = facts::nearestKnob(name, version, use.site())) {
    setting.standing = NameStanding::Misspelt;
    setting.spelling = nearest->name;
  } else if (isKnown || facts::findKnob(name, kStockFilesEra)) {
    setting.standing = isKnown ? NameStanding::Known : NameStanding::Stock;
  }
}

}  // namespace

Settings::Settings(lint::RuleContext& context, const pool::Host& host) {
  std::map<std::string_view, std::size_t, LessIgnoreCase> indexes;
  for (const auto& entry : context.shared<WrittenStatements>(host).all) {
    const config::Statement& statement = *entry.statement;
    if (!statement.assigns() || isMisread(statement)) continue;
    if (entry.followsUnfinished && !facts::findKnob(statement.name, host.version())) continue;
    const auto [found, isNew] = indexes.try_emplace(statement.name, all.size());
    if (isNew) all.push_back({statement.name, {}});
    all[found->second].assignments.push_back(&statement);
  }
  const auto& use = context.shared<NameUse>();
  for (NamedSetting& setting : all) classifySetting(setting, use, context.pool(), host);

  // A name that is dead is so under any settings of the template.
  for (const config::Statement& statement : host.config().statements()) {
    if (!isDormant(statement) || statement.kind != config::StatementKind::Assignment ||
        isMisread(statement) || !config::isLegalName(statement.name) ||
        statement.name.find(config::kHoleText) != std::string::npos ||
        !indexes.try_emplace(statement.name, all.size()).second) {
      continue;
    }
    NamedSetting setting{statement.name, {&statement}};
    classifySetting(setting, use, context.pool(), host);
    if (setting.standing == NameStanding::Misspelt || setting.standing == NameStanding::NeverRead)
      all.push_back(std::move(setting));
  }
}

std::vector<lint::Edit> renameSetting(const NamedSetting& setting, const std::string& name) {
  std::vector<lint::Edit> edits;
  for (const config::Statement* statement : setting.assignments) {
    if (!equalsIgnoreCase(statement->nameSpan.text(), setting.name)) return {};
    edits.push_back({statement->nameSpan, name});
    for (const config::SelfReference& self : statement->selfReferences) {
      if (!equalsIgnoreCase(self.name, setting.name) || self.span == statement->opSpan) continue;
      const std::size_t begin = self.span.begin + std::string_view("$(").size();
      edits.push_back({{self.span.file, begin, begin + self.name.size()}, name});
    }
  }
  return edits;
}

}  // namespace condor_policy::rules
