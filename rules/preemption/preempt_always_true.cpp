#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// True at noon only is a matter for start-preempt-loop.
bool dependsOnClock(const prove::SampleSlot& kind, const classad::Ad& slot) {
  const solve::PairedAds anyHour{solve::thisSlot(slot, {"ClockMin", "ClockDay"}),
                                 solve::thisJob(kind.plainJob()), kind.options()};
  return solve::canBe(solve::Outcome::NotTrue, startd::policyTests().evictsBusyJob, anyHour).found();
}

// As on a node that is kept for the very jobs that PREEMPT spares.
bool startKeepsVictimsOut(const prove::SampleSlot& kind) {
  return solve::canBothBeTrue(kind.configured().find("Start"), startd::policyTests().evictsBusyJob,
                              kind.anySlot())
      .impossible();
}

void checkPreemptAlwaysTrue(lint::RuleContext& context, const prove::SampleSlot& kind) {
  if (kind.vanillaKnob("PREEMPT").isDefault()) return;
  const std::optional<classad::Ad> slot = kind.withPlainJob();
  if (!slot) return;
  const startd::PolicyDecision verdict = startd::decide(*slot, kind.plainJob(), kind.context());
  const bool holds = verdict.action == startd::PolicyAction::Hold;
  if (verdict.action != startd::PolicyAction::Evict && !holds) return;
  const pool::Knob& preempt = kind.knob(verdict.knob);
  if (!isShortRetirement(kind.retirement()) || dependsOnClock(kind, *slot) || startKeepsVictimsOut(kind))
    return;

  const bool isAboutParallelJobs = kind.namesBehind({verdict.knob}).contains("Scheduler");
  const std::int64_t after = verdict.times.signalAfter;
  context.add({
      .message = cat("every ", isAboutParallelJobs ? "serial" : "ordinary", " job is ",
                     holds ? "put on hold" : "evicted",
                     after > 0 ? " after " + formatDuration(after) : " as soon as it starts",
                     isAboutParallelJobs ? ", whether or not a parallel job is waiting" : ""),
      .primary = preempt.valueSpan(),
      .related = {{{},
                   cat("the startd tests ", verdict.knob,
                       " against the running job every few seconds, and cannot see the queue")}},
      .evidence = {cat(verdict.knob,
                       " is true for a one-core vanilla job that has just started on a quiet machine")},
      .fix = lint::Fix::advice(
          cat("set ", verdict.knob, " = False, and say in RANK which jobs may displace others")),
      .restsOn = {&preempt, &kind.vanillaKnob("WANT_SUSPEND"), &kind.knob("MaxJobRetirementTime")},
  });
}

}  // namespace

extern const lint::Rule kPreemptAlwaysTrue{
    .name = "preempt-always-true",
    .group = &lint::kPreemption,
    .summary = "A PREEMPT that evicts ordinary jobs the moment they start.",
    .why = R"(PREEMPT does not mean that a job may be preempted. The startd evaluates it against the
running job alone, and evicts the job when it is true. It cannot see the queue, so `Scheduler =!=
$(DedicatedScheduler)` evicts each serial job within seconds, whether or not a parallel job is waiting.)",
    .exceptions = R"(With an hour or more of MaxJobRetirementTime, `PREEMPT = True` is a run-time limit
and is not reported. Nor is a PREEMPT that is true only for jobs that START refuses, or one that
WANT_SUSPEND keeps from being evaluated.)",
    .bad = R"(use ROLE : Execute
DedicatedScheduler = "DedicatedScheduler@ap.example.org"
PREEMPT = Scheduler =!= $(DedicatedScheduler)
)",
    .good = R"(use ROLE : Execute
DedicatedScheduler = "DedicatedScheduler@ap.example.org"
PREEMPT = False
RANK = Scheduler =?= $(DedicatedScheduler)
)",
    .upstream = "condor_startd.V6/ResState.cpp, `eval_policy`",
    .supersedes = "start-preempt-loop",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkPreemptAlwaysTrue>,
};

}  // namespace condor_policy::rules
