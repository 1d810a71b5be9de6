// The file has "_rule" in its name because the build takes any *_test.cpp for a test.

#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

constexpr std::string_view kPriorityTest = "RemoteUserPrio > 1.2 * SubmitterUserPrio";

// It says when, and nothing about whose job is running or waiting.
bool isAboutTime(std::string_view name, CondorVersion version) {
  static const NameSet kOthers = {"CurrentTime", "ClockDay", "ClockMin", "State", "Activity"};
  if (kOthers.contains(name)) return true;
  const std::optional<facts::Attribute> known = facts::findAttribute(name, version);
  return known && (known->unit == facts::Unit::Seconds || known->unit == facts::Unit::Timestamp);
}

// The matchmaker's verdict on the witness, for a newcomer whose priority is far worse.
bool worseUserEvicts(const prove::Negotiator& manager, const solve::Witness& witness) {
  const classad::Ad slot = classad::AdBuilder(witness.ads[solve::kMy])
                               .setBoolean("Requirements", true)
                               .setReal("Rank", 0)
                               .setReal("CurrentRank", 0)
                               .setString("RemoteUser", "holder@example.org")
                               .build();
  const classad::Ad job = witness.ads[solve::kTarget].with("Requirements", classad::Value::boolean(true));
  negotiator::Policy policy = manager.policy();
  // The slot is no particular one of the pool's.
  policy.slotConstraint = {};
  const negotiator::Priorities priorities = {
      {"holder@example.org", {.priority = prove::kGoodPriority}},
      {negotiator::submitterOf(job), {.priority = prove::kBadPriority}}};
  const negotiator::Choice choice = negotiator::chooseSlot(policy, job, {slot}, priorities, witness.now);
  return choice.winner() != nullptr && choice.winner()->kind == negotiator::MatchKind::PriorityPreemption;
}

lint::Fix addPriorityTest(const pool::Daemon& negotiator, const pool::Knob& requirements) {
  if (!requirements.isSet()) {
    return assign(negotiator, requirements, "False",
                  cat("write False for no preemption by priority, or ", kPriorityTest));
  }
  const bool isConstant = classad::stripParentheses(requirements.expr()).kind() == classad::Kind::Literal;
  const std::string value = isConstant ? std::string(kPriorityTest)
                                       : cat('(', requirements.valueSpan().text(), ") && ", kPriorityTest);
  return assign(negotiator, requirements, value, cat("require ", kPriorityTest));
}

void checkPriorityTest(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& manager = context.shared<prove::Negotiator>(negotiator);
  const pool::Knob& requirements = manager.requirements();
  if (!manager.preemptionIsOn() || !requirements.isWritten() || !requirements.isKnown()) return;
  // If a missing macro empties it, that is the fault to report.
  if (!requirements.expansion().undefinedMacros().empty()) return;
  const auto isTime = [&negotiator](const std::string& name) {
    return isAboutTime(name, negotiator.version());
  };
  if (!std::ranges::all_of(classad::referencedNames(manager.tests().preemptionRequirements), isTime)) return;
  const std::optional<solve::Witness>& witness = manager.requirementsCanHold().witness;
  if (!witness || !worseUserEvicts(manager, *witness)) return;

  context.add({
      .message = cat("any user can evict any other, even one with a better priority: ",
                     requirements.isSet() ? "PREEMPTION_REQUIREMENTS does not compare priorities"
                                          : "an empty PREEMPTION_REQUIREMENTS lifts the condition"),
      .primary = requirements.valueSpan(),
      .related = {{{}, "the negotiator has had no priority test of its own since HTCondor 8.7.9"}},
      .evidence = {cat("a user of priority ", prove::kBadPriority, " evicts one of priority ",
                       prove::kGoodPriority, " (lower is better)",
                       witness->choices.empty() ? "" : ", given " + witness->describe())},
      .fix = addPriorityTest(negotiator, requirements),
      .restsOn = {&requirements, &manager.preemptionSwitch()},
  });
}

}  // namespace

extern const lint::Rule kPreemptionWithoutPriorityTest{
    .name = "preemption-without-priority-test",
    .group = &lint::kPreemption,
    .summary = "A PREEMPTION_REQUIREMENTS that lets a user of worse priority evict one of better.",
    .why = R"(Up to 8.7.8 the negotiator preempted only for a user of better priority, and
PREEMPTION_REQUIREMENTS added to that test. From 8.7.9 the expression is the whole test, although the
manual still promises the old one. With `True` or a bare timer, any submitter within its share may evict
any other, and two users can evict each other in turn.

An empty value does not restore the default of False. It lifts the condition.)",
    .exceptions = R"(It is silent if the expression reads anything but times: a priority, a quota, a name,
a group or any other attribute of the slot or the job.)",
    .bad = R"(use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = time() - EnteredCurrentState > 3600
)",
    .good = R"(use ROLE : CentralManager
PREEMPTION_REQUIREMENTS = time() - EnteredCurrentState > 3600 && \
  RemoteUserPrio > 1.2 * SubmitterUserPrio
)",
    .upstream = "condor_negotiator.V6/matchmaker.cpp, `matchmakingAlgorithm` and `reinitialize`",
    .since = CondorVersion{8, 7, 9},
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkPriorityTest,
};

}  // namespace condor_policy::rules
