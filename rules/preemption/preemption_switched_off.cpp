#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

void checkSwitchedOff(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  if (!manager.preemptionIsOff()) return;

  std::vector<const pool::Knob*> dead;
  std::vector<std::string> evidence;
  const pool::Knob& requirements = manager.requirements();
  if (requirements.isWritten() && requirements.isSet()) {
    if (const std::optional<solve::Witness>& witness = manager.requirementsCanHold().witness) {
      dead.push_back(&requirements);
      if (!witness->choices.empty()) evidence.push_back("it would be true for " + witness->describe());
    }
  }
  for (const char* name : {"ALLOW_PSLOT_PREEMPTION", "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION"}) {
    const pool::Knob& knob = negotiator.knob(name);
    if (knob.isWritten() && knob.boolean() == true) dead.push_back(&knob);
  }
  if (dead.empty()) return;

  const pool::Knob& gate = manager.preemptionSwitch();
  lint::Finding finding{
      .message = cat(dead.front()->name(), " has no effect: the negotiator never preempts"),
      .primary = dead.front()->valueSpan(),
      .related = {{gate.valueSpan(), gate.isFromTemplate()
                                         ? "this template sets NEGOTIATOR_CONSIDER_PREEMPTION = False"
                                         : "preemption is turned off here"}},
      .evidence = std::move(evidence),
      .fix =
          assign(negotiator, gate, "True",
                 "set NEGOTIATOR_CONSIDER_PREEMPTION = True if running jobs may be evicted; otherwise delete "
                 "this setting"),
      .restsOn = {&gate, dead.front()},
  };
  for (std::size_t index = 1; index < dead.size(); ++index) {
    finding.related.push_back({dead[index]->valueSpan(), "this has no effect either"});
  }
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kPreemptionSwitchedOff{
    .name = "preemption-switched-off",
    .group = &lint::kPreemption,
    .summary = "A preemption setting that the negotiator never consults.",
    .why = R"(With NEGOTIATOR_CONSIDER_PREEMPTION false, the negotiator drops claimed slots before it
matches. A user with a better priority waits, whatever PREEMPTION_REQUIREMENTS, ALLOW_PSLOT_PREEMPTION and
NEGOTIATOR_CONSIDER_EARLY_PREEMPTION say. `use POLICY : Always_Run_Jobs` on the central manager turns that
switch off too.)",
    .exceptions = R"(RANK still steers placement and PREEMPT belongs to the startd, so neither is
reported. Suppress it if preemption is paused and the condition is kept for later.)",
    .bad = R"(use ROLE : CentralManager
NEGOTIATOR_CONSIDER_PREEMPTION = False
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
)",
    .good = R"(use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = RemoteUserPrio > 1.2 * SubmitterUserPrio
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `trimStartdAds_PreemptionLogic`",
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkSwitchedOff,
};

}  // namespace condor_policy::rules
