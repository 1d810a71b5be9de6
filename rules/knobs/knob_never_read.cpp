#include "rules/knobs/settings.h"

namespace condor_policy::rules {
namespace {

struct Neglect {
  std::string why;
  lint::Fix fix;
};

Neglect explainNeglect(const NamedSetting& setting) {
  const facts::KnobFacts& knob = *setting.facts;
  if (knob.name.starts_with("SYSTEM_PERIODIC_VACATE")) {
    return {"no release of HTCondor evaluates it, although the manual describes it",
            lint::Fix::advice("use the job's own periodic_vacate, or PREEMPT on the execute hosts")};
  }
  if (knob.name.ends_with("_VM")) {
    return {"the startd looks for it in the slot's ad, but never puts it there",
            lint::Fix::advice(cat("list it in STARTD_ATTRS, or test JobUniverse == 13 in ", knob.successor))};
  }
  if (knob.name.ends_with("_VANILLA")) {
    return {cat(knob.successor, " has no form for one universe"),
            lint::Fix::advice(cat("test JobUniverse == 5 in ", knob.successor))};
  }
  if (knob.successor.empty())
    return {"the manual describes it, but no code reads it", lint::Fix::advice("delete it")};
  const std::string real = cat(knob.prefix, knob.prefix.empty() ? "" : ".", knob.successor);
  return {cat("the manual has this name, but the code reads ", knob.successor),
          {cat("write ", real), renameSetting(setting, real)}};
}

// A template's variable may be given another value, and would then be ignored.
bool saysTheSame(const pool::Knob& dead, const pool::Knob& real, CondorVersion version) {
  const bool isFixed =
      std::ranges::none_of(dead.expansion().text.segments(), [](const config::Segment& segment) {
        return segment.provider == config::Provider::File && !segment.verbatim;
      });
  const std::optional<facts::KnobFacts> known = facts::findKnob(real.name(), version);
  const std::string_view inForce = real.isSet() || !known ? std::string_view(real.text()) : known->fallback;
  return isFixed && dead.isKnown() && real.isKnown() &&
         lint::isSameValue(dead.text(), std::string(inForce), version);
}

void checkKnobNeverRead(lint::RuleContext& context, const pool::Host& host) {
  for (const NamedSetting& setting : context.shared<Settings>(host).all) {
    if (setting.standing != NameStanding::NeverRead) continue;
    Neglect neglect = explainNeglect(setting);
    const std::string& real = setting.facts->successor;
    const bool losesNothing = !real.empty() && setting.last().taken == config::Taken::Yes &&
                              saysTheSame(host.knob(setting.name), host.knob(real), host.version());
    context.add({.message = cat(setting.name, " has no effect: ", neglect.why),
                 .primary = setting.last().nameSpan,
                 .fix = std::move(neglect.fix),
                 .severity = losesNothing ? Severity::Note : Severity::Warning});
  }
}

}  // namespace

extern const lint::Rule kKnobNeverRead{
    .name = "knob-never-read",
    .group = &lint::kKnobs,
    .summary = "A knob that the manual describes, or that looks like a real one, and that nothing acts on.",
    .why = R"(The manual describes DEFRAG_SCHEDULE, but the daemon reads DEFRAG_DRAINING_SCHEDULE.
SYSTEM_PERIODIC_VACATE is loaded and never evaluated. START has no `_VANILLA` form, and the `_VM` forms of
the other policies work only if STARTD_ATTRS lists them.)",
    .exceptions = R"(A name that another value refers to is the site's own macro. It is a note if the real
knob has the same value.)",
    .bad = "DEFRAG_SCHEDULE = quick\n",
    .good = "DEFRAG_DRAINING_SCHEDULE = quick\n",
    .upstream =
        "defrag/defrag.cpp, `Defrag::config`; condor_startd.V6/ResMgr.cpp, `init_config_classad`; "
        "condor_utils/user_job_policy.cpp, `AnalyzeSinglePeriodicPolicy`",
    .checkHost = checkKnobNeverRead,
};

}  // namespace condor_policy::rules
