#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

constexpr CondorVersion kSkipsRetiringSlots{8, 0};
// A job's first moment, and one by which any grace period in PREEMPT is likely to be over.
constexpr std::array<std::int64_t, 2> kAges = {0, 1200};

Note retirementNote(const pool::Knob& retirement, const startd::EvictionTimes& times) {
  return {retirement.valueSpan(),
          cat(retirement.isFromTemplate() ? "this template grants " : "jobs are granted ",
              lengthInWords(times.retirementLeft), " of retirement")};
}

void checkPreferredJobWaits(lint::RuleContext& context, const prove::Contest& contest) {
  const prove::Negotiator& manager = *contest.negotiator;
  const pool::Knob& early = manager.daemon().knob("NEGOTIATOR_CONSIDER_EARLY_PREEMPTION");
  if (manager.isAssumed() || manager.policy().earlyPreemption ||
      manager.policy().version < kSkipsRetiringSlots)
    return;
  const startd::EvictionTimes times = contest.sample->retirement();
  if (!isLongRetirement(times)) return;
  const negotiator::Choice choice = contest.choose(contest.fullMachine({.justStarted = true}));
  if (choice.uncertain || choice.winner() != nullptr) return;

  const pool::Knob& retirement = contest.sample->knob("MaxJobRetirementTime");
  if (!retirement.isWritten() && !contest.cause().isWritten()) return;
  const std::string length = lengthInWords(times.retirementLeft);
  context.add({
      .message = cat("a job that ", contest.cause().name(),
                     " favours cannot even queue for a busy slot until the job there has run for ", length),
      .primary = retirement.valueSpan(),
      .related =
          {contest.causeNote(),
           {early.valueSpan(),
            "without NEGOTIATOR_CONSIDER_EARLY_PREEMPTION, a slot with retirement left is not offered"}},
      .evidence = {cat("only after those ", length, ", ", contest.describe())},
      .fix = assign(manager.daemon(), early, "True",
                    cat("set NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = True", onHost(context, manager.daemon()),
                        "; the running job keeps its retirement, and the favoured one is next")),
      .restsOn = {&retirement, &early, &contest.cause(), &manager.preemptionSwitch()},
  });
}

// A plain job that outgrows its slot, or whose machine is wanted back, and still has its retirement.
std::optional<solve::Witness> findUrgentEviction(const prove::SampleSlot& kind, const classad::Ad& slot,
                                                 const NameSet& read) {
  static const NameSet kUsage = {"MemoryUsage", "ResidentSetSize", "ProportionalSetSizeKb", "ImageSize",
                                 "DiskUsage"};
  static const NameSet kMachine = {"KeyboardIdle", "ConsoleIdle", "Disk", "TotalDisk"};
  solve::PairedAds urgent{solve::thisSlot(slot), solve::thisJob(kind.plainJob()), kind.options()};
  for (const std::string& name : read) {
    if (kUsage.contains(name)) urgent.target->free.push_back(name);
    if (kMachine.contains(name) && !(endsWithIgnoreCase(name, "Disk") && read.contains("DiskUsage"))) {
      urgent.my.free.push_back(name);
    }
  }
  if (urgent.my.free.empty() && urgent.target->free.empty()) return std::nullopt;

  solve::Question question = solve::questionAbout(urgent);
  for (const std::string& name : urgent.target->free) {
    // The startd copies these from the job, so MY.ImageSize is the job's too.
    question.derive(solve::kMy, name, {classad::Expr::attribute(name, classad::Scope::My), solve::kTarget});
  }
  const startd::PolicyTests& tests = startd::policyTests();
  const classad::Expr hour = classad::Expr::literal(classad::Value::integer(prove::kHour));
  question.require(solve::isTrue(solve::termIn(urgent, tests.evictsBusyJob)));
  question.require(solve::atLeast({solve::termIn(urgent, tests.retirementTime)}, {{hour}}));
  return solve::ask(question).witness;
}

void checkPreemptWaits(lint::RuleContext& context, const prove::SampleSlot& kind) {
  const pool::Knob& preempt = kind.vanillaKnob("PREEMPT");
  const pool::Knob& retirement = kind.knob("MaxJobRetirementTime");
  if (preempt.isDefault() || (!preempt.isWritten() && !retirement.isWritten())) return;
  const startd::EvictionTimes times = kind.retirement();
  if (!isLongRetirement(times)) return;

  const NameSet read = kind.namesBehind({"PREEMPT", "PREEMPT_VANILLA"});
  for (const std::int64_t age : kAges) {
    const std::optional<classad::Ad> slot = kind.withPlainJob(age);
    // What evicts every job is a run-time limit, and is meant to wait.
    if (!slot || startd::decide(*slot, kind.plainJob(), kind.context()).action != startd::PolicyAction::None)
      return;
    const std::optional<solve::Witness> witness = findUrgentEviction(kind, *slot, read);
    if (!witness) continue;
    const startd::PolicyDecision verdict =
        startd::decide(witness->ads[solve::kMy], witness->ads[solve::kTarget], witness->context());
    if (verdict.times.signalAfter == 0) continue;

    const std::string size =
        read.contains("Memory")
            ? cat(" on a slot of ", negotiator::integerIn(*slot, "Memory").value_or(0), " MiB")
            : "";
    const bool hasOneReason = classad::flatten(preempt.expr(), classad::Op::Or).size() == 1;
    context.add({
        .message = cat("a job that PREEMPT should evict runs on for up to ",
                       lengthInWords(times.retirementLeft), ": PREEMPT only starts its retirement"),
        .primary = writtenPlace(preempt, retirement),
        .related = {preempt.isWritten() ? retirementNote(retirement, times)
                                        : Note{preempt.valueSpan(), "this template sets PREEMPT"}},
        .evidence = {cat(verdict.knob, " is true for ", witness->describe(), size,
                         ", but the job gets its first signal only after ",
                         lengthInWords(verdict.times.signalAfter))},
        .fix = lint::Fix::advice(cat("make retirement yield: MaxJobRetirementTime = ifThenElse((",
                                     hasOneReason ? cat("$(", preempt.name(), ')') : "THAT CONDITION",
                                     ") =?= True, -1, $(MaxJobRetirementTime))")),
        .restsOn = {&preempt, &retirement},
    });
    return;
  }
}

void checkRetirementDelays(lint::RuleContext& context, const pool::Daemon& startd) {
  const prove::SampleSlot* reported = nullptr;
  for (const prove::Contest& contest : context.shared<Contests>(startd)) {
    // RANK and PREEMPTION_REQUIREMENTS wait for the same reason.
    if (std::exchange(reported, contest.sample) != contest.sample) checkPreferredJobWaits(context, contest);
  }
  for (const prove::SampleSlot& kind : context.shared<SampleSlots>(startd)) checkPreemptWaits(context, kind);
}

}  // namespace

extern const lint::Rule kRetirementDelaysPreemption{
    .name = "retirement-delays-preemption",
    .group = &lint::kPreemption,
    .summary = "A long MaxJobRetirementTime holds up an eviction that the policy asks for.",
    .why = R"(Retirement is a promise that a job may run for that long, and it outranks every reason to
evict.

From 8.0 the negotiator does not offer a slot that has retirement left. A job that RANK or
PREEMPTION_REQUIREMENTS favours cannot even queue for it, and when the running job ends its claim goes on
to the same user's next job. NEGOTIATOR_CONSIDER_EARLY_PREEMPTION lets the favoured job wait there. Keep
retirement well above MachineMaxVacateTime, since the eviction starts that long before retirement ends.

A PREEMPT on memory, disk or the keyboard only starts retirement, so the job stays. `use POLICY :
Always_Run_Jobs` grants 68 years of it.)",
    .exceptions = R"(Retirement of under an hour is not reported. Nor is one that falls to 0 or -1 on
PREEMPT's condition, as the PREEMPT_IF templates arrange, or a PREEMPT that is a run-time limit.)",
    .bad = R"(use ROLE : Execute
MaxJobRetirementTime = 24 * 3600
PREEMPT = MemoryUsage > Memory
)",
    .good = R"(use ROLE : Execute
MaxJobRetirementTime = 24 * 3600
use POLICY : Preempt_If_Memory_Exceeded
)",
    .upstream =
        "condor_negotiator.V6/matchmaker.cpp, `trimStartdAds_PreemptionLogic`; "
        "condor_startd.V6/Resource.cpp, `retirementExpired`",
    .daemon = pool::DaemonKind::Startd,
    .check = checkRetirementDelays,
};

}  // namespace condor_policy::rules
