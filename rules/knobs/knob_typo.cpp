#include "rules/knobs/settings.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

lint::Fix respell(const NamedSetting& setting, const pool::Host& host) {
  const pool::Knob& inForce = lint::knobInForce(*host.daemons().front(), setting.spelling);
  const pool::Knob& meant = host.knob(setting.name);
  const bool changesNothing = inForce.isKnown() && meant.isKnown() && inForce.mayBeChangedBy() == nullptr &&
                              lint::isSameValue(inForce.text(), meant.text(), host.version());
  return {cat("write ", setting.spelling, changesNothing ? "" : ", and the setting will take effect"),
          renameSetting(setting, setting.spelling),
          changesNothing ? lint::Safety::Safe : lint::Safety::ChangesBehaviour};
}

void checkKnobTypo(lint::RuleContext& context, const pool::Host& host) {
  for (const NamedSetting& setting : context.shared<Settings>(host).all) {
    if (setting.standing != NameStanding::Misspelt) continue;
    lint::Finding finding{.message = cat(setting.name, " has no effect: it is not a knob; did you mean ",
                                         setting.spelling, "?"),
                          .primary = setting.last().nameSpan,
                          .fix = respell(setting, host)};
    const pool::Knob& real = host.knob(setting.spelling);
    if (real.isWritten()) {
      finding.related.push_back({real.nameSpan(), cat(setting.spelling, " is set here")});
      if (real.statement()->position > setting.last().position && real.statement()->selfReferences.empty())
        finding.fix = lint::Fix::advice(cat("delete this line, or merge it into ", setting.spelling));
    }
    context.add(std::move(finding));
  }
}

}  // namespace

extern const lint::Rule kKnobTypo{
    .name = "knob-typo",
    .group = &lint::kKnobs,
    .summary = "A name that nothing uses and that is a slip away from a real knob.",
    .why = R"(HTCondor accepts any name as a macro. A misspelt knob draws no complaint, and the real one
keeps the value it had.

The fix is safe when the real knob already has the value that was meant. Otherwise it wakes a setting that
has never been in force.)",
    .exceptions = R"(Letter case never matters. A name that another value refers to is the site's own, as
is one that the project file declares.)",
    .bad = "PREEEMPT_VANILLA = False\n",
    .good = "PREEMPT_VANILLA = False\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkKnobTypo,
};

}  // namespace condor_policy::rules
