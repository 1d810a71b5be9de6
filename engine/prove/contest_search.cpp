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
#include "engine/source/collections.h"
#include "engine/source/parallel.h"
#include "engine/source/text.h"
#include "engine/startd/clock.h"

namespace condor_policy::prove {
namespace {

// A claim, a size or a name is settled by the staging.
constexpr std::string_view kStaged =
    "Remote* Cpus Memory Disk GPUs Total*s TotalMemory *Disk TotalSlot* Name SlotID "
    "Total*RunTime ClaimAgeAtStart";

bool namesSubmitter(const solve::Witness& witness, AdId job) {
  return std::ranges::any_of(witness.choices, [job](const solve::ChosenAttribute& choice) {
    return choice.ad == job && facts::isListedIn("Owner User", choice.name);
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
  if (std::ranges::any_of(shown.choices, isPresent)) std::erase_if(shown.choices, std::not_fn(isPresent));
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
    if (!choice.ordinary && (!isStaged || choice.name.starts_with("Remote")))
      addOnce(settings, cat(choice.name, " = ", classad::unparse(*choice.value)));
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
    deciding = namesIn(contest.negotiator->tests().preemptionRequirements);
    read.insert(deciding.begin(), deciding.end());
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
    const classad::Expr own = ownAttribute(name);
    if (machineState().contains(name) || kind.published.programThatMaySet(name))
      scenario.require(solve::sameValue({own, found.start.slot}, {own, found.running.slot}));
  }
  scenario.require(cat(kClaimAge, " == 0"), found.start.slot);
  for (const AdId job : {found.start.job, found.waiting})
    scenario.require("RequestCpus >= 1 && RequestMemory >= 1 && RequestDisk >= 1", job);
}

struct ContestSearch {
  std::optional<Contest> found = {};
  bool z3GaveUp = false;
};

ContestSearch search(const Contest& contest, const Selector& running = {}, const Selector& waiting = {},
                     bool mayAskZ3 = true) {
  // Retirement only puts the eviction off, and merging only changes the form in which the slot is offered.
  SlotKind kind = contest.sample->asKind();
  kind.attributes = kind.attributes.with("MaxJobRetirementTime", classad::Value::integer(0));
  negotiator::Policy policy = contest.policy;
  policy.pslotPreemption = false;
  const Negotiator plain(contest.negotiator->daemon(), std::move(policy));
  Surroundings surroundings{contest.sample->options()};
  // An example that Z3 finds would rest on the unknown part, and so fail its replay.
  if (!mayAskZ3 || kind.attributes.find("Start").hasUnknown()) surroundings.options.proofLimit = 0;
  const NameSet read = contest.isByRank() ? NameSet() : namesIn(plain.tests().preemptionRequirements);

  for (const CronAttributes cron : {CronAttributes::None, CronAttributes::Any}) {
    if (cron == CronAttributes::Any && !kind.published.runsPrograms()) break;
    surroundings.cron = cron;
    Scenario scenario(surroundings);
    const Placement start = scenario.addStart("running job", kind, running);
    const Placement later = scenario.addLater(start, running, {.seenBy = &plain});
    const Preemption found = addPreemption(scenario, plain, {contest.how}, start, later, waiting);
    keepMachineSteady(scenario, found, kind);
    const solve::Answer answer = scenario.askForEveryday(read);
    // More attributes would make it no easier.
    if (answer.unknown() && surroundings.options.proofLimit > 0) return {.z3GaveUp = true};
    if (!answer.witness) continue;
    // The job's age is told only if the eviction needs it.
    Contest aged = contest;
    for (const std::int64_t age : {std::int64_t{0}, Story({}, scenario, *answer.witness).ageAt(later.slot)}) {
      aged.age = age;
      if (std::optional<Contest> staged = stage(aged, scenario, *answer.witness, found))
        return {std::move(staged)};
    }
  }
  return {};
}

// A job of the slot's dedicated scheduler against a serial one, if RANK prefers it for being that.
std::optional<Contest> searchParallel(Contest contest) {
  const SampleSlot& sample = *contest.sample;
  const classad::Value name = classad::evaluateAttribute("DedicatedScheduler", sample.configured());
  if (!name.toString()) return std::nullopt;
  const classad::Ad parallel =
      classad::AdBuilder(sample.plainJob()).set("Scheduler", name).setInteger("JobUniverse", 11).build();
  const std::optional<double> serialRank = contest.rankOf(sample.idle(), sample.plainJob());
  if (!serialRank || contest.rankOf(sample.idle(), parallel) <= serialRank) return std::nullopt;
  contest.isParallel = true;
  return search(contest, {classad::parseBuiltIn("JobUniverse == 5 && Scheduler is undefined")},
                {classad::parseBuiltIn(cat("JobUniverse == 11 && Scheduler =?= ", classad::unparse(name)))})
      .found;
}

Contest contestOn(const Negotiator& negotiator, const SampleSlot& sample, negotiator::MatchKind how) {
  return {.negotiator = &negotiator, .sample = &sample, .how = how, .policy = negotiator.policy()};
}

std::optional<Contest> searchByRank(const Negotiator& negotiator, const SampleSlot& sample) {
  const pool::Knob& rank = sample.knob("RANK");
  if (!rank.isSet() || classad::references(rank.expr()).empty()) return std::nullopt;
  const Contest contest = contestOn(negotiator, sample, negotiator::MatchKind::RankPreemption);
  const std::optional<Contest> parallel = searchParallel(contest);
  return parallel || negotiator.isAssumed() ? parallel : search(contest).found;
}

// Once Z3 has given up on PREEMPTION_REQUIREMENTS for one sample, it is spared those that follow.
std::vector<ContestSearch> searchByPriority(const Negotiator& negotiator,
                                            const std::vector<const SampleSlot*>& samples) {
  std::vector<ContestSearch> searches(samples.size());
  const auto searchAt = [&](std::size_t index, bool mayAskZ3) {
    const Contest contest = contestOn(negotiator, *samples[index], negotiator::MatchKind::PriorityPreemption);
    searches[index] = search(contest, {}, {}, mayAskZ3);
    return searches[index].z3GaveUp;
  };
  const std::size_t defeat =
      findFirstTask(samples.size(), [&](std::size_t index) { return searchAt(index, true); });
  forEachTask(samples.size(), [&](std::size_t index) {
    if (index > defeat) searchAt(index, false);
  });
  return searches;
}

}  // namespace

std::vector<std::vector<Contest>> findContests(const Negotiator& negotiator,
                                               const std::vector<const SampleSlot*>& samples) {
  std::vector<std::vector<Contest>> contests(samples.size());
  const auto keep = [&contests](std::size_t index, std::optional<Contest> found) {
    if (found) contests[index].push_back(*std::move(found));
  };
  forEachTask(samples.size(),
              [&](std::size_t index) { keep(index, searchByRank(negotiator, *samples[index])); });
  if (samples.empty() || negotiator.isAssumed() || !negotiator.requirementsCanHold().found()) return contests;
  std::vector<ContestSearch> byPriority = searchByPriority(negotiator, samples);
  for (std::size_t index = 0; index < samples.size(); ++index)
    keep(index, std::move(byPriority[index].found));
  return contests;
}

}  // namespace condor_policy::prove
