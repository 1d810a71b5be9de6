#include "rules/knobs/settings.h"

namespace condor_policy::rules {
namespace {

struct Neglect {
  std::string why;
  lint::Fix fix;
};

Neglect explainNeglect(const NamedSetting& setting) {
  const facts::Knob& knob = *setting.facts;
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

void checkKnobNeverRead(lint::Context& context, const pool::Host& host) {
  for (const NamedSetting& setting : context.shared<Settings>(host).all) {
    if (setting.standing != Standing::NeverRead) continue;
    Neglect neglect = explainNeglect(setting);
    context.add({.message = cat(setting.name, " has no effect: ", neglect.why),
                 .primary = setting.last().nameSpan,
                 .fix = std::move(neglect.fix)});
  }
}

}  // namespace

extern const lint::Rule kKnobNeverRead{
    .name = "knob-never-read",
    .group = &lint::kKnobs,
    .severity = Severity::Warning,
    .summary = "A knob that the manual describes, or that looks like a real one, and that nothing acts on.",
    .why =
        "The manual describes DEFRAG_SCHEDULE, but the daemon reads DEFRAG_DRAINING_SCHEDULE. "
        "SYSTEM_PERIODIC_VACATE is loaded and never evaluated. START has no `_VANILLA` form, and the `_VM` "
        "forms of the other policies work only if STARTD_ATTRS lists them.",
    .exceptions = "A name that another value refers to is the site's own macro.",
    .bad = "DEFRAG_SCHEDULE = quick\n",
    .good = "DEFRAG_DRAINING_SCHEDULE = quick\n",
    .upstream =
        "defrag/defrag.cpp, `Defrag::config`; condor_startd.V6/ResMgr.cpp, `init_config_classad`; "
        "condor_utils/user_job_policy.cpp, `AnalyzeSinglePeriodicPolicy`",
    .checkHost = checkKnobNeverRead,
};

}  // namespace condor_policy::rules
