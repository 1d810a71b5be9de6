// The search behind contest.h: a preemption in a scenario, which is then staged on a sample slot.
#include <algorithm>
#include <functional>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/contest.h"
#include "engine/prove/preemption.h"
#include "engine/source/text.h"
#include "engine/startd/clock.h"

namespace condor_policy::prove {
namespace {

// A claim, a size or a name is settled by the staging.
constexpr std::string_view kStaged =
    "Remote* Cpus Memory Disk GPUs Total*s TotalMemory *Disk TotalSlot* Name SlotID "
    "Total*RunTime ClaimAgeAtStart";

bool namesSubmitter(const solve::Witness& witness, AdId job) {
  return std::any_of(
      witness.choices.begin(), witness.choices.end(), [job](const solve::ChosenAttribute& choice) {
        return choice.ad == job &&
               (equalsIgnoreCase(choice.name, "Owner") || equalsIgnoreCase(choice.name, "User"));
      });
}

// Gives the jobs different submitters, unless the example needs them to have the same one.
void partSubmitters(Contest& contest, const solve::Witness& witness, const Preemption& found) {
  if (negotiator::submitterOf(contest.running) != negotiator::submitterOf(contest.waiting)) return;
  const bool runningIsNamed = namesSubmitter(witness, found.start.job);
  if (runningIsNamed && namesSubmitter(witness, found.waiting)) return;
  classad::Ad& job = runningIsNamed ? contest.waiting : contest.running;
  const std::string owner = negotiator::stringIn(job, "Owner") == "bob" ? "carol" : "bob";
  job = classad::AdBuilder(job).setString("Owner", owner).setString("User", owner + "@example.org").build();
}

// A job by what the deciding knob reads of it. What it lacks is said only if there is nothing else to say.
std::string jobInWords(const solve::Witness& witness, AdId job, const NameSet& deciding) {
  solve::Witness shown = narrowedTo(witness, deciding);
  const auto isPresent = [job](const solve::ChosenAttribute& choice) {
    return choice.ad == job && choice.value;
  };
  if (std::any_of(shown.choices.begin(), shown.choices.end(), isPresent))
    std::erase_if(shown.choices, std::not_fn(isPresent));
  shown.names[job] = "job";
  return shown.settings(job).empty() ? "a job" : shown.describe(job);
}

// Usage and quotas come from a history that the example does not have, so the witness's figures stand in.
classad::Expr withAccountantsFigures(const classad::Expr& requirements, const solve::Witness& witness,
                                     const Preemption& found) {
  return classad::rewrite(requirements, [&](const classad::Expr& node) {
    if (node.kind() != classad::Kind::Attribute ||
        !facts::isListedIn("Remote* Submitter* SubmittorPrio", node.name()))
      return classad::Expr();
    return classad::Expr::literal(witness.evaluate({node, found.running.slot, found.waiting}));
  });
}

// Gives the contest's slot the state that the witness needs.
void stageSlot(Contest& contest, const Scenario& scenario, const solve::Witness& witness,
               const NameSet& read) {
  classad::AdBuilder state;
  std::vector<std::string> settings;
  for (const solve::ChosenAttribute& choice : witness.choices) {
    if (scenario.parts()[choice.ad].kind == nullptr || !choice.value || !read.contains(choice.name)) continue;
    const bool isStaged = facts::isListedIn(kStaged, choice.name);
    if (!isStaged) state.set(choice.name, *choice.value);
    const std::string setting = cat(choice.name, " = ", classad::unparse(*choice.value));
    const bool isNews = !choice.ordinary && (!isStaged || choice.name.starts_with("Remote"));
    if (isNews && std::find(settings.begin(), settings.end(), setting) == settings.end())
      settings.push_back(setting);
  }
  contest.slotState = state.build();
  contest.idle = classad::AdBuilder(contest.sample->idle()).setAll(contest.slotState).build();
  if (!settings.empty()) contest.circumstances = cat(" (which has ", join(settings, ", "), ')');
  if (contest.age > 0) contest.circumstances += cat(" after ", formatDuration(contest.age));
}

std::optional<Contest> stage(Contest contest, const Scenario& scenario, const solve::Witness& witness,
                             const Preemption& found) {
  const Property none;
  const Story story(none, scenario, witness);
  NameSet read = contest.sample->kind().namesBehind({"Start", "Rank"});
  NameSet deciding = contest.sample->kind().namesBehind({"Rank"});
  if (!contest.isByRank()) {
    const std::vector<std::string> names =
        classad::referencedNames(contest.negotiator->tests().preemptionRequirements.expr);
    deciding = {names.begin(), names.end()};
    read.insert(names.begin(), names.end());
    classad::Expr& knob = contest.policy.preemptionRequirements;
    if (knob) knob = withAccountantsFigures(knob, witness, found);
  }
  contest.running =
      wantingOnlyRoom(story.published(contest.isByRank() ? found.start.job : found.running.job));
  contest.waiting = wantingOnlyRoom(story.published(found.waiting));

  contest.runningInWords = contest.isParallel   ? "a serial job"
                           : contest.isByRank() ? jobInWords(witness, found.start.job, deciding)
                                                : "another submitter's job";
  contest.waitingInWords =
      contest.isParallel ? "a parallel job" : jobInWords(witness, found.waiting, deciding);
  stageSlot(contest, scenario, witness, read);
  partSubmitters(contest, narrowedTo(witness, read), found);
  contest.priorities[negotiator::submitterOf(contest.running)].priority =
      contest.isByRank() ? kGoodPriority : kBadPriority;
  contest.priorities[negotiator::submitterOf(contest.waiting)].priority =
      contest.isByRank() ? kBadPriority : kGoodPriority;

  const negotiator::Choice choice = contest.choose(contest.fullMachine({}));
  if (!evicts(choice) || choice.winner()->kind != contest.how) return std::nullopt;
  return contest;
}

// It is the two jobs that differ: the machine stays as it is, and the claim is new.
void keepMachineSteady(Scenario& scenario, const Preemption& found, const SlotKind& kind) {
  for (const std::string& name : kind.namesBehind({"Rank"})) {
    const classad::Expr own = classad::Expr::attribute(name, classad::Scope::My);
    if (machineState().contains(name) || kind.published.programThatMaySet(name))
      scenario.require(solve::sameValue({own, found.start.slot}, {own, found.running.slot}));
  }
  scenario.require(cat(kClaimAge, " == 0"), found.start.slot);
  for (const AdId job : {found.start.job, found.waiting})
    scenario.require("RequestCpus >= 1 && RequestMemory >= 1 && RequestDisk >= 1", job);
}

std::optional<Contest> search(const Contest& contest, const Selector& running, const Selector& waiting,
                              ContestEffort& effort) {
  // Retirement only puts the eviction off, and merging only changes the form in which the slot is offered.
  SlotKind kind = contest.sample->asKind();
  kind.attributes = kind.attributes.with("MaxJobRetirementTime", classad::Value::integer(0));
  negotiator::Policy policy = contest.policy;
  policy.pslotPreemption = false;
  const Negotiator plain(contest.negotiator->daemon(), std::move(policy));
  Surroundings surroundings{contest.sample->options()};
  // An example that Z3 finds would rest on the unknown part, and so fail its replay.
  if (kind.attributes.find("Start").hasUnknown()) surroundings.options.proofLimit = 0;
  NameSet read;
  if (!contest.isByRank()) {
    const std::vector<std::string> names =
        classad::referencedNames(plain.tests().preemptionRequirements.expr);
    read = {names.begin(), names.end()};
    if (effort.requirementsDefeatSolver) surroundings.options.proofLimit = 0;
  }

  for (const CronAttributes cron : {CronAttributes::None, CronAttributes::Any}) {
    if (cron == CronAttributes::Any && !kind.published.runsPrograms()) break;
    surroundings.cron = cron;
    Scenario scenario(surroundings);
    const Placement start = scenario.addStart("running job", kind, running);
    const Placement later = scenario.addLater(start, running, {.seenBy = &plain});
    const Preemption found = addPreemption(scenario, plain, {contest.how}, start, later, waiting);
    keepMachineSteady(scenario, found, kind);
    const solve::Answer answer = scenario.askForEveryday(read);
    if (answer.unknown() && surroundings.options.proofLimit > 0) {
      effort.requirementsDefeatSolver |= !contest.isByRank();
      // More attributes make it no easier.
      break;
    }
    if (!answer.witness) continue;
    // The job's age is told only if the eviction needs it.
    Contest aged = contest;
    for (const std::int64_t age : {std::int64_t{0}, Story({}, scenario, *answer.witness).ageAt(later.slot)}) {
      aged.age = age;
      if (std::optional<Contest> staged = stage(aged, scenario, *answer.witness, found)) return staged;
    }
  }
  return std::nullopt;
}

// A job of the slot's dedicated scheduler against a serial one, if RANK prefers it for being that.
std::optional<Contest> searchParallel(Contest contest, ContestEffort& effort) {
  const SampleSlot& sample = *contest.sample;
  const classad::Value name = classad::evaluateAttribute("DedicatedScheduler", sample.configured());
  if (!name.toString()) return std::nullopt;
  const classad::Ad parallel =
      classad::AdBuilder(sample.plainJob()).set("Scheduler", name).setInteger("JobUniverse", 11).build();
  const std::optional<double> serialRank = contest.rankOf(sample.idle(), sample.plainJob());
  if (!serialRank || contest.rankOf(sample.idle(), parallel) <= serialRank) return std::nullopt;
  contest.isParallel = true;
  return search(contest, {classad::parseBuiltIn("JobUniverse == 5 && Scheduler is undefined")},
                {classad::parseBuiltIn(cat("JobUniverse == 11 && Scheduler =?= ", classad::unparse(name)))},
                effort);
}

}  // namespace

std::vector<Contest> findContests(const Negotiator& negotiator, const SampleSlot& sample,
                                  ContestEffort& effort) {
  Contest contest{.negotiator = &negotiator, .sample = &sample, .policy = negotiator.policy()};
  std::vector<Contest> found;
  const auto keep = [&found](std::optional<Contest> one) {
    if (one) found.push_back(std::move(*one));
  };
  const pool::Knob& rank = sample.knob("RANK");
  if (rank.isSet() && !classad::references(rank.expr()).empty()) {
    keep(searchParallel(contest, effort));
    if (found.empty() && !negotiator.isAssumed()) keep(search(contest, {}, {}, effort));
  }
  contest.how = negotiator::MatchKind::PriorityPreemption;
  if (!negotiator.isAssumed() && negotiator.requirementsCanHold().found())
    keep(search(contest, {}, {}, effort));
  return found;
}

}  // namespace condor_policy::prove
