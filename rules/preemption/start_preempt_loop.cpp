#include "engine/classad/parser.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

// The subjects of the question, in the order in which they are added.
constexpr solve::AdId kUnclaimed = 0;
constexpr solve::AdId kJob = 1;
constexpr solve::AdId kBusy = 2;

// A state of the machine in which the unclaimed slot takes a plain job, and the busy one evicts it.
solve::Answer findLoop(const prove::SampleSlot& kind, const classad::Ad& busy) {
  // The keyboard's figure covers the console, and the machine's load covers the slot's.
  static const classad::Expr kConsistent =
      classad::parseBuiltIn("(KeyboardIdle <= ConsoleIdle) =!= false && (LoadAvg <= TotalLoadAvg) =!= false");
  const std::vector<std::string> state(prove::machineState().begin(), prove::machineState().end());
  const auto own = [](std::string_view name) { return classad::Expr::attribute(name, classad::Scope::My); };

  solve::Question question{kind.options()};
  question.add(solve::thisSlot(kind.idle(), state), "machine");
  question.add(solve::thisJob(kind.plainJob(), {"Owner", "User"}));
  question.add(solve::thisSlot(busy));
  for (const std::string& name : state) question.derive(kBusy, name, {own(name), kUnclaimed});
  question.require(solve::isTrue({startd::policyTests().evictsBusyJob, kBusy, kJob}));
  question.require(solve::isTrue({own("Start"), kUnclaimed, kJob}));
  question.require(solve::notTrue({own("IsOwner"), kUnclaimed}));
  question.require(solve::isTrue({kConsistent, kUnclaimed}));
  return solve::ask(question);
}

// If not, it is the job that PREEMPT objects to.
bool isSparedInAnotherState(const prove::SampleSlot& kind, const classad::Ad& busy, const classad::Ad& job) {
  const solve::PairedAds anyState{
      solve::thisSlot(busy, {prove::machineState().begin(), prove::machineState().end()}),
      solve::thisJob(job), kind.options()};
  return solve::canBe(solve::Outcome::NotTrue, startd::policyTests().evictsBusyJob, anyState).found();
}

void checkLoopOn(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& start = kind.knob("START");
  const pool::Knob& preempt = kind.vanillaKnob("PREEMPT");
  if (preempt.isDefault() || (!start.isWritten() && !preempt.isWritten())) return;
  const auto isState = [](const std::string& name) { return prove::machineState().contains(name); };
  if (std::ranges::none_of(kind.namesBehind({"PREEMPT", "PREEMPT_VANILLA"}), isState)) return;
  const std::optional<classad::Ad> busy = kind.withPlainJob();
  const solve::Answer answer = busy ? findLoop(kind, *busy) : solve::Answer();
  if (!busy || !answer.witness) return;
  const solve::Witness witness =
      prove::narrowedTo(*answer.witness, kind.namesBehind({"Start", "PREEMPT", "PREEMPT_VANILLA"}));
  const startd::PolicyDecision verdict =
      startd::decide(witness.ads[kBusy], witness.ads[kJob], witness.context());
  const bool holds = verdict.action == startd::PolicyAction::Hold;
  if (verdict.action != startd::PolicyAction::Evict && !holds) return;
  if (!isShortRetirement(verdict.times) || !isSparedInAnotherState(kind, *busy, witness.ads[kJob])) return;

  const Note cause = preempt.isWritten()
                         ? Note{start.valueSpan(), start.isDefault() ? "START is True by default"
                                                                     : "START does not exclude that state"}
                         : Note{preempt.valueSpan(), "this template sets PREEMPT"};
  context.add({
      .message = cat("the slot takes a job, ", holds ? "puts it on hold" : "evicts it",
                     " and takes the next, over and over: START and ", verdict.knob, " can be true at once"),
      .primary = writtenPlace(preempt, start),
      .related = {cause},
      .evidence = {cat("on ", witness.describe(kUnclaimed), ", START accepts ", witness.describe(kJob),
                       " and ", verdict.knob, " evicts it")},
      .fix = lint::Fix::advice(cat("make START false in that state, by adding the opposite of ", verdict.knob,
                                   "'s condition to it")),
      .restsOn = {&start, &preempt, &kind.vanillaKnob("WANT_SUSPEND"), &kind.knob("MaxJobRetirementTime")},
  });
}

}  // namespace

extern const lint::Rule kStartPreemptLoop{
    .name = "start-preempt-loop",
    .group = &lint::kPreemption,
    .summary = "In some state of the machine, START accepts the jobs that PREEMPT evicts.",
    .why = R"(Matching never looks at PREEMPT. If the keyboard, the load or the clock makes PREEMPT true
and leaves START true, the slot accepts a job, evicts it and accepts another for as long as that state
lasts. Each round costs a file transfer and gets no work done.)",
    .exceptions = R"(It is silent if PREEMPT also depends on the job's usage, its run time or its
suspension, and if the job has an hour or more of retirement.)",
    .bad = R"(use ROLE : Execute
PREEMPT = KeyboardIdle < 60
)",
    .good = R"(use ROLE : Execute
START = KeyboardIdle > 900
PREEMPT = KeyboardIdle < 60
)",
    .upstream = "condor_startd.V6/Reqexp.cpp; condor_startd.V6/ResState.cpp, `eval_policy`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkLoopOn>,
};

}  // namespace condor_policy::rules
