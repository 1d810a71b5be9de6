#include "rules/scene/contest_search.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "rules/scene/wording.h"

namespace condor_policy::scene {
namespace {

using classad::Ad;
using classad::Expr;
using classad::Value;

constexpr std::int64_t kParallelUniverse = 11;

// The subjects of the question, in the order in which they are added.
constexpr solve::AdId kIdleSlot = 0;
constexpr solve::AdId kRunning = 1;
constexpr solve::AdId kWaiting = 2;
constexpr solve::AdId kClaimedSlot = 3;

Expr mine(std::string_view name) { return Expr::attribute(name, classad::Scope::My); }

solve::Quantity rankFor(solve::AdId job) { return {{mine("Rank"), kIdleSlot, job}}; }

// What the config does not settle about the machine: its state, what it detects, and what cron jobs publish.
std::vector<std::string> openAttributes(const SlotKind& kind, const negotiator::NameSet& names) {
  const bool runsCronJobs = kind.startd().knob("STARTD_CRON_JOBLIST").isSet();
  const negotiator::NameSet ranked = namesBehind(kind.configured(), {"Rank"});
  std::vector<std::string> open;
  for (const std::string& name : names) {
    if (kind.configured().has(name)) continue;
    const Expr value = kind.idle().find(name);
    const bool mayBePublished =
        runsCronJobs && !ranked.contains(name) && !facts::findAttribute(name, kind.startd().version());
    if (value ? machineState().contains(name) || value.hasUnknown() : mayBePublished) open.push_back(name);
  }
  return open;
}

// Two jobs that the slot would take.
solve::Question twoJobs(const SlotKind& kind, solve::Subject running, solve::Subject waiting) {
  static const Expr kFits = classad::parseBuiltIn(
      "MY.RequestCpus >= 1 && MY.RequestCpus <= TARGET.Cpus && MY.RequestMemory >= 1 && "
      "MY.RequestMemory <= TARGET.Memory");
  solve::Question question{kind.options()};
  // An example that Z3 finds would rest on the unknown part, and so fail its replay.
  if (const Expr start = kind.configured().find("Start"); start && start.hasUnknown())
    question.options.proofLimit = 0;
  question.add(
      solve::thisSlot(kind.idle(), openAttributes(kind, namesBehind(kind.configured(), {"Start", "Rank"}))));
  question.add(std::move(running));
  question.add(std::move(waiting));
  for (const solve::AdId job : {kRunning, kWaiting}) {
    question.require(solve::isTrue({mine("Requirements"), kIdleSlot, job}));
    question.require(solve::isTrue({kFits, job, kIdleSlot}));
  }
  // The negotiator compares the newcomer's rank as it is, while the startd has stored 0 for what is no
  // number.
  question.require(solve::is(solve::Outcome::Number, rankFor(kWaiting).term));
  return question;
}

bool namesSubmitter(const solve::Witness& witness, solve::AdId job) {
  return std::any_of(witness.choices.begin(), witness.choices.end(), [job](const solve::Choice& choice) {
    return choice.ad == job &&
           (equalsIgnoreCase(choice.name, "Owner") || equalsIgnoreCase(choice.name, "User"));
  });
}

// Gives the jobs different submitters, unless the example needs them to have the same one.
void partSubmitters(Contest& contest, const solve::Witness& witness) {
  if (negotiator::submitterOf(contest.running) != negotiator::submitterOf(contest.waiting)) return;
  const solve::AdId renamed = namesSubmitter(witness, kRunning) ? kWaiting : kRunning;
  if (namesSubmitter(witness, renamed)) return;
  Ad& job = renamed == kRunning ? contest.running : contest.waiting;
  const std::string owner = negotiator::stringIn(job, "Owner") == "bob" ? "carol" : "bob";
  job = classad::AdBuilder(job).setString("Owner", owner).setString("User", owner + "@example.org").build();
}

std::string circumstancesOf(const solve::Witness& witness) {
  std::vector<std::string> settings;
  for (const solve::AdId slot : {kIdleSlot, kClaimedSlot}) {
    if (slot < witness.ads.size() && !witness.settings(slot).empty())
      settings.push_back(witness.settings(slot));
  }
  return settings.empty() ? "" : cat(" (which has ", join(settings, ", "), ')');
}

// A job by what the deciding knob reads of it. What it lacks is said only if there is nothing else to say.
std::string jobInWords(const solve::Witness& witness, solve::AdId job, const negotiator::NameSet& deciding) {
  solve::Witness shown = narrowedTo(witness, deciding);
  const auto isPresent = [job](const solve::Choice& choice) { return choice.ad == job && choice.value; };
  if (std::any_of(shown.choices.begin(), shown.choices.end(), isPresent)) {
    std::erase_if(shown.choices, std::not_fn(isPresent));
  }
  return shown.settings(job).empty() ? "a job" : shown.describe(job);
}

Contest stage(const Manager& manager, const SlotKind& kind, negotiator::MatchKind how,
              const solve::Witness& found) {
  negotiator::NameSet deciding = namesBehind(kind.configured(), {"Rank"});
  if (how == negotiator::MatchKind::PriorityPreemption) {
    const std::vector<std::string> names =
        classad::referencedNames(manager.tests().preemptionRequirements.expr);
    deciding = {names.begin(), names.end()};
  }
  negotiator::NameSet read = namesBehind(kind.configured(), {"Start", "Rank"});
  read.insert(deciding.begin(), deciding.end());
  const solve::Witness witness = narrowedTo(found, read);
  Contest contest{.manager = &manager,
                  .kind = &kind,
                  .how = how,
                  .policy = manager.policy(),
                  .idle = witness.ads[kIdleSlot],
                  .running = wantingOnlyRoom(witness.ads[kRunning]),
                  .waiting = wantingOnlyRoom(witness.ads[kWaiting]),
                  .runningInWords = how == negotiator::MatchKind::RankPreemption
                                        ? jobInWords(witness, kRunning, deciding)
                                        : "another submitter's job",
                  .waitingInWords = jobInWords(witness, kWaiting, deciding),
                  .circumstances = circumstancesOf(witness)};
  partSubmitters(contest, witness);
  contest.priorities[negotiator::submitterOf(contest.running)].priority =
      contest.isByRank() ? kGoodPriority : kBadPriority;
  contest.priorities[negotiator::submitterOf(contest.waiting)].priority =
      contest.isByRank() ? kBadPriority : kGoodPriority;
  return contest;
}

std::optional<Contest> confirmed(Contest contest) {
  const negotiator::Choice choice = contest.choose(contest.fullMachine({}));
  if (!evicts(choice) || choice.winner()->kind != contest.how) return std::nullopt;
  return contest;
}

bool isConstant(const pool::Knob& rank) { return !rank.isSet() || classad::references(rank.expr()).empty(); }

// Usage and quotas come from a history that the example does not have, so the witness's figures stand in.
Expr withAccountantsFigures(const Expr& requirements, const solve::Witness& witness) {
  return classad::rewrite(requirements, [&witness](const Expr& node) {
    if (node.kind() != classad::Kind::Attribute) return Expr();
    const std::optional<facts::Attribute> known = facts::findAttribute(node.name(), witness.version);
    const bool isAccountants = (known && known->addedByNegotiator) ||
                               startsWithIgnoreCase(node.name(), "Remote") ||
                               startsWithIgnoreCase(node.name(), "Submitter");
    return isAccountants ? Expr::literal(witness.evaluate({node, kClaimedSlot, kWaiting})) : Expr();
  });
}

// The slot with a claim of which nothing is settled.
solve::Subject anyClaimOn(const SlotKind& kind, const Expr& requirements) {
  const std::vector<std::string> names = classad::referencedNames(requirements);
  solve::Subject slot = solve::anySlot(kind.withPlainJob().value_or(kind.idle()));
  slot.free = openAttributes(kind, {names.begin(), names.end()});
  const std::vector<std::string>& copied = kind.claimRules().jobAttributes;
  const negotiator::NameSet ofTheJob(copied.begin(), copied.end());
  for (const std::string& name : names) {
    const bool isOfClaim = slot.fixed.has(name) && !kind.idle().has(name);
    if (isOfClaim || ofTheJob.contains(name) || startsWithIgnoreCase(name, "EnteredCurrent"))
      slot.free.push_back(name);
  }
  return slot;
}

// A claim and a job that meet PREEMPTION_REQUIREMENTS are known already. With their values given, the cheap
// search mostly settles the rest.
solve::Question startingFrom(const solve::Witness& known, solve::Question question) {
  for (const solve::Choice& choice : known.choices) {
    if (!choice.value || choice.date) continue;
    const solve::AdId ad = choice.ad == solve::kMy ? kClaimedSlot : kWaiting;
    question.conditions.insert(question.conditions.begin(),
                               solve::sameValue({mine(choice.name), ad}, {Expr::literal(*choice.value), ad}));
  }
  question.options.proofLimit = 0;
  return question;
}

}  // namespace

std::optional<Contest> findParallelContest(const Manager& manager, const SlotKind& kind) {
  const Expr scheduler = kind.configured().find("DedicatedScheduler");
  if (!scheduler || isConstant(kind.knob("RANK"))) return std::nullopt;
  const Value name = classad::evaluate(scheduler, kind.idle());
  if (!name.toString()) return std::nullopt;
  const Ad parallel =
      classad::AdBuilder().set("Scheduler", name).setInteger("JobUniverse", kParallelUniverse).build();
  const auto rankOf = [&kind](const Ad& job) {
    return startd::rankOf(kind.idle(), job, kind.context()).toNumber();
  };
  const std::optional<double> serialRank = rankOf(kind.plainJob());
  if (!serialRank || rankOf(classad::AdBuilder(kind.plainJob()).setAll(parallel).build()) <= serialRank) {
    return std::nullopt;
  }

  solve::Subject serial =
      solve::anyJob(classad::AdBuilder().setInteger("JobUniverse", kVanillaUniverse).build());
  serial.absent = {"Scheduler"};
  solve::Question question = twoJobs(kind, std::move(serial), solve::anyJob(parallel));
  question.require(solve::above(rankFor(kWaiting), rankFor(kRunning)));
  const solve::Answer answer = solve::ask(question);
  if (!answer.witness) return std::nullopt;
  Contest contest = stage(manager, kind, negotiator::MatchKind::RankPreemption, *answer.witness);
  contest.isParallel = true;
  contest.runningInWords = "a serial job";
  contest.waitingInWords = "a parallel job";
  return confirmed(std::move(contest));
}

std::optional<Contest> findRankContest(const Manager& manager, const SlotKind& kind) {
  if (isConstant(kind.knob("RANK"))) return std::nullopt;
  solve::Question question = twoJobs(kind, solve::anyJob(), solve::anyJob());
  question.require(solve::above(rankFor(kWaiting), rankFor(kRunning)));
  const auto attempt = [&]() -> std::optional<Contest> {
    const solve::Answer answer = solve::ask(question);
    if (!answer.witness) return std::nullopt;
    return confirmed(stage(manager, kind, negotiator::MatchKind::RankPreemption, *answer.witness));
  };
  if (std::optional<Contest> contest = attempt()) return contest;

  // A claimed slot has copies of some of its job's attributes, and a bare name finds those first. The two
  // jobs must then differ in something else.
  const negotiator::NameSet ranked = namesBehind(kind.configured(), {"Rank"});
  const std::size_t before = question.conditions.size();
  for (const std::string& name : kind.claimRules().jobAttributes) {
    if (ranked.contains(name))
      question.require(solve::sameValue({mine(name), kRunning}, {mine(name), kWaiting}));
  }
  return question.conditions.size() > before ? attempt() : std::nullopt;
}

std::optional<Contest> findPriorityContest(const Manager& manager, const SlotKind& kind) {
  if (!manager.requirementsCanHold().found()) return std::nullopt;
  const Expr& requirements = manager.tests().preemptionRequirements.expr;
  solve::Question question = twoJobs(kind, solve::anyJob(), solve::anyJob());
  question.add(anyClaimOn(kind, requirements));
  question.require(solve::tied(rankFor(kWaiting), rankFor(kRunning)));
  question.require(solve::negated(solve::sameValue({mine("User"), kRunning}, {mine("User"), kWaiting})));
  question.require(solve::isTrue({requirements, kClaimedSlot, kWaiting}));
  solve::Answer answer = solve::ask(startingFrom(*manager.requirementsCanHold().witness, question));
  if (!answer.witness) answer = solve::ask(question);
  if (!answer.witness) return std::nullopt;

  const solve::Witness& witness = *answer.witness;
  Contest contest = stage(manager, kind, negotiator::MatchKind::PriorityPreemption, witness);
  Expr& knob = contest.policy.preemptionRequirements;
  if (knob) knob = withAccountantsFigures(knob, witness);
  classad::AdBuilder state;
  for (const std::string& name : question.subjects[kClaimedSlot].free) {
    // Who holds the claim is settled by the running job.
    const Expr value = witness.ads[kClaimedSlot].find(name);
    if (value && !startsWithIgnoreCase(name, "Remote")) state.set(name, value);
  }
  for (const solve::Choice& choice : witness.choices) {
    if (choice.ad == kClaimedSlot && choice.value && !startsWithIgnoreCase(choice.name, "Remote")) {
      state.set(choice.name, *choice.value);
    }
  }
  contest.claimState = state.build();

  return confirmed(std::move(contest));
}

}  // namespace condor_policy::scene
