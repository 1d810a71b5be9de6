#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

std::optional<solve::Witness> findJobThatMeets(const classad::Expr& test, const prove::SampleSlot& kind) {
  const solve::PairedAds vanilla = kind.anyVanillaJob();
  solve::Question question = solve::questionAbout(vanilla);
  question.require(solve::isTrue(solve::termIn(vanilla, test)));
  return prove::findExample(question);
}

// As the Desktop templates do, to evict the jobs that are not to be suspended.
bool preemptUsesSuspend(const prove::SampleSlot& kind, const pool::Knob& suspend) {
  const pool::Knob& preempt = kind.vanillaKnob("PREEMPT");
  return lint::usesMacro(preempt, suspend.name()) ||
         kind.namesBehind({preempt.name()}).contains(suspend.name());
}

void checkDeadSuspend(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& suspend = kind.vanillaKnob("SUSPEND");
  const pool::Knob& want = kind.vanillaKnob("WANT_SUSPEND");
  if (!suspend.isWritten() || constantTruth(suspend) == false) return;
  const startd::PolicyTests& tests = startd::policyTests();
  if (lint::usesMacro(want, suspend.name()) || preemptUsesSuspend(kind, suspend) ||
      !solve::neverTrue(tests.wantSuspend, kind.anyBusySlot()))
    return;
  const std::optional<solve::Witness> ignored = findJobThatMeets(tests.suspend, kind);
  if (!ignored) return;

  context.add({
      .message =
          cat("no job is ever suspended: ", suspend.name(), " is evaluated only while WANT_SUSPEND is true"),
      .primary = suspend.valueSpan(),
      .related = {{want.valueSpan(),
                   cat(want.name(), want.isDefault() ? " is False by default" : " is never true")}},
      .evidence = {cat("the job is not suspended, although ", suspend.name(), " is true for ",
                       describePolicyExample(*ignored))},
      .fix = lint::Fix::advice(cat("set ", want.name(), " = $(", suspend.name(),
                                   "), which leaves PREEMPT in force at other times")),
      .restsOn = {&suspend, &want},
      .isAboutMissing = want.isDefault(),
  });
}

void checkDeadPreempt(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& want = kind.vanillaKnob("WANT_SUSPEND");
  const pool::Knob& preempt = kind.vanillaKnob("PREEMPT");
  if (want.isDefault() || constantTruth(want) == false || constantTruth(preempt) == false) return;
  if (!want.isWritten() && !preempt.isWritten()) return;
  const startd::PolicyTests& tests = startd::policyTests();
  const solve::PairedAds vanilla = kind.anyVanillaJob();
  if (!solve::alwaysTrue(tests.wantSuspend, vanilla) || !solve::neverTrue(tests.suspend, vanilla)) return;
  const std::optional<solve::Witness> ignored = findJobThatMeets(tests.preempt, kind);
  if (!ignored) return;

  const pool::Knob& suspend = kind.vanillaKnob("SUSPEND");
  context.add({
      .message = cat(preempt.name(), " never evicts a job: while ", want.name(),
                     " is true, only SUSPEND is evaluated"),
      .primary = writtenPlace(want, preempt),
      .related = {{suspend.valueSpan(),
                   cat(suspend.name(), suspend.isDefault() ? " is False by default" : " is never true",
                       ", so no job gets to the suspended state in which PREEMPT would count")},
                  {want.isWritten() ? preempt.valueSpan() : want.valueSpan(),
                   want.isWritten() ? "this is never looked at" : "this template sets WANT_SUSPEND"}},
      .evidence = {cat("the job runs on, although ", preempt.name(), " is true for ",
                       describePolicyExample(*ignored))},
      .fix = assign(kind.startd(), want, "False", cat("set ", want.name(), " = False")),
      .restsOn = {&want, &suspend, &preempt},
      .isAboutMissing = suspend.isDefault(),
  });
}

void checkWantSuspend(lint::RuleContext& context, const prove::SampleSlot& kind) {
  checkDeadSuspend(context, kind);
  checkDeadPreempt(context, kind);
}

}  // namespace

extern const lint::Rule kWantSuspendMismatch{
    .name = "want-suspend-mismatch",
    .group = &lint::kPreemption,
    .summary = "WANT_SUSPEND keeps the startd from ever evaluating SUSPEND, or PREEMPT.",
    .why = R"(For a busy slot the startd evaluates only one of SUSPEND and PREEMPT, and WANT_SUSPEND picks
which. It is false by default, so SUSPEND alone suspends nothing. If it is always true, PREEMPT counts
only once a job is suspended, and with SUSPEND false that is never.)",
    .exceptions = R"(It is silent if PREEMPT reads SUSPEND, which is how the Desktop templates evict with
suspension turned off.)",
    .bad = R"(use ROLE : Execute
START = KeyboardIdle > 900
SUSPEND = KeyboardIdle < 60
CONTINUE = KeyboardIdle > 300
)",
    .good = R"(use ROLE : Execute
START = KeyboardIdle > 900
SUSPEND = KeyboardIdle < 60
CONTINUE = KeyboardIdle > 300
WANT_SUSPEND = $(SUSPEND)
)",
    .upstream = "condor_startd.V6/ResState.cpp, `eval_policy`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkWantSuspend>,
};

}  // namespace condor_policy::rules
