#include "rules/upgrades/dated_knobs.h"

namespace condor_policy::rules {
namespace {

void checkKnobTooNew(lint::RuleContext& context, const pool::Host& host) {
  for (const DatedKnob& knob : context.shared<DatedKnobs>(host).all) {
    if (knob.facts.status != facts::KnobStatus::NotYet || !knob.facts.since) continue;
    const std::string since = releaseName(*knob.facts.since);
    lint::Finding finding = knob.finding(cat(knob.first().name, " has no effect in ", host.version().text(),
                                             ": HTCondor reads it from ", since));
    finding.fix = lint::Fix::advice(cat("upgrade, or put it behind 'if version >= ", since, "'"));
    // A release that lacks a feature has it off already.
    if (equalsIgnoreCase(host.knob(knob.first().name).text(), "false")) finding.severity = Severity::Note;
    context.add(std::move(finding));
  }
}

}  // namespace

extern const lint::Rule kKnobTooNew{
    .name = "knob-too-new",
    .group = &lint::kUpgrades,
    .summary = "A knob that only later releases read.",
    .why = R"(The manual on the web is that of the newest release. An older one accepts its knobs without
a word, and does nothing with them.)",
    .exceptions = R"(A setting behind `if version`, as in a file that hosts of several releases share. It
is a note if it only turns the new feature off.)",
    .bad = R"(# version: 8.8.17
use ROLE : Submit
SYSTEM_PERIODIC_REMOVE_NAMES = Old
)",
    .good = R"(# version: 25.7.2
use ROLE : Submit
SYSTEM_PERIODIC_REMOVE_NAMES = Old
)",
    .upstream = "each release's knob table and look-ups",
    .checkHost = checkKnobTooNew,
};

}  // namespace condor_policy::rules
