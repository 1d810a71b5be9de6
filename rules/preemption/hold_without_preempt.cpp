#include "engine/classad/walk.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// One that is true of a healthy job only chooses what PREEMPT's evictions do.
bool onlyChoosesHowToEvict(const prove::SampleSlot& kind) {
  const startd::PolicyTests& tests = startd::policyTests();
  const std::optional<classad::Ad> slot = kind.withPlainJob();
  return slot && classad::evaluate(tests.wantHold, *slot, &kind.plainJob(), kind.context()).isTrue() &&
         !solve::neverTrue(tests.preempt, kind.anyVanillaJob());
}

// The terms of which one must be true: a and b for `(a || b) =?= True`.
std::vector<classad::Expr> alternativesOf(const classad::Expr& condition) {
  std::vector<classad::Expr> found;
  for (const classad::Expr& term : classad::flatten(condition, classad::Op::Or)) {
    static const classad::Expr kTrue = classad::parseBuiltIn("true");
    const bool testsForTrue = term.op() == classad::Op::Is && classad::sameExpression(term.child(1), kTrue);
    addAll(found, testsForTrue ? classad::flatten(term.child(0), classad::Op::Or) : std::vector{term});
  }
  return found;
}

// The usual way to write it, which needs no solver.
bool listsEveryCondition(const pool::Knob& preempt, const pool::Knob& hold) {
  if (!preempt.isSet()) return false;
  const std::vector<classad::Expr> listed = alternativesOf(preempt.expr());
  return std::ranges::all_of(alternativesOf(hold.expr()), [&listed](const classad::Expr& term) {
    return std::ranges::any_of(
        listed, [&term](const classad::Expr& one) { return classad::sameExpression(one, term); });
  });
}

lint::Fix evictOnHoldCondition(const pool::Knob& hold, const pool::Knob& preempt) {
  // The line below would make a cycle of the one, and of the other a PREEMPT that holds every job.
  if (lint::usesMacro(hold, preempt.name()) || constantTruth(hold) == true)
    return lint::Fix::advice(cat("put the condition for a hold in ", preempt.name()));
  const std::string name = preempt.isDefault() ? preempt.name() : preempt.expansion().setting.name;
  const std::string line = cat(name, " = ($(", name, ")) || ($(", hold.name(), "))");
  return lint::Fix::insertLineAfter((preempt.isDefault() ? hold : preempt).statement()->written().span, line);
}

void checkHoldWithoutPreempt(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& hold = kind.knob("WANT_HOLD");
  const pool::Knob& preempt = kind.vanillaKnob("PREEMPT");
  if (!hold.isSet() || hold.isDefault() || constantTruth(hold) == false ||
      (!hold.isWritten() && !preempt.isWritten()) || listsEveryCondition(preempt, hold))
    return;

  const startd::PolicyTests& tests = startd::policyTests();
  const solve::PairedAds vanilla = kind.anyVanillaJob();
  solve::Question question = solve::questionAbout(vanilla);
  question.require(solve::isTrue(solve::termIn(vanilla, tests.wantHold)));
  question.require(solve::notTrue(solve::termIn(vanilla, tests.preempt)));
  // A job with a string where another term wants a number can spoil any PREEMPT.
  question.require(solve::negated(solve::is(solve::Outcome::Error, solve::termIn(vanilla, preempt.expr()))));
  const std::optional<solve::Witness> unheld = prove::findExample(question);
  if (!unheld || onlyChoosesHowToEvict(kind)) return;

  context.add({
      .message = cat("a job that meets WANT_HOLD is not held: only an eviction by ", preempt.name(),
                     " becomes a hold"),
      .primary = hold.valueSpan(),
      .knob = hold.name(),
      .related = {{preempt.valueSpan(), cat(preempt.name(), preempt.isDefault() ? " is False by default"
                                                                                : " lacks that condition")}},
      .evidence = {"the job runs on, although WANT_HOLD is true for " + describePolicyExample(*unheld)},
      .fix = evictOnHoldCondition(hold, preempt),
      .restsOn = {&hold, &preempt},
      .isAboutMissing = preempt.isDefault(),
  });
}

}  // namespace

extern const lint::Rule kHoldWithoutPreempt{
    .name = "hold-without-preempt",
    .group = &lint::kPreemption,
    .summary = "A WANT_HOLD condition that PREEMPT lacks, so that it holds nothing.",
    .why = R"(WANT_HOLD does not start an eviction. It only turns one that PREEMPT has started into a
hold. By itself it holds nothing, not even on `condor_vacate`, so the condition has to be in both.)",
    .exceptions = R"(A WANT_HOLD that is true for ordinary jobs, such as `True`, beside a PREEMPT that can
be true, only chooses how jobs are evicted and is not reported. The HOLD_IF templates set both knobs.)",
    .bad = R"(use ROLE : Execute
WANT_HOLD = MemoryUsage > Memory
)",
    .good = R"(use ROLE : Execute
WANT_HOLD = MemoryUsage > Memory
PREEMPT = ($(PREEMPT)) || ($(WANT_HOLD))
)",
    .upstream = "condor_startd.V6/ResState.cpp, `enter_action`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkHoldWithoutPreempt>,
};

}  // namespace condor_policy::rules
