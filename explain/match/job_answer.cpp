// The answer for a job in a whole cycle: which steps to give, and in what order.
#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/running_jobs.h"
#include "engine/source/parallel.h"
#include "explain/match/citations.h"
#include "explain/match/remedies.h"
#include "explain/match/steps.h"
#include "explain/match/verdict.h"

namespace condor_policy::explanation {
namespace {

using negotiator::IdleReason;
using negotiator::Stop;

Result<const negotiator::SlotVerdict*> findSlot(const Scene& scene, const std::string& name) {
  const std::vector<negotiator::SlotVerdict>& verdicts = scene.verdicts();
  std::vector<const negotiator::SlotVerdict*> found;
  std::vector<std::string> onMachine;
  for (const negotiator::SlotVerdict& verdict : verdicts) {
    if (equalsIgnoreCase(verdict.name, name)) return &verdict;
    if (equalsIgnoreCase(withoutDomain(verdict.name), name)) found.push_back(&verdict);
    if (equalsIgnoreCase(withoutDomain(verdict.name.substr(verdict.name.rfind('@') + 1)),
                         withoutDomain(name))) {
      onMachine.push_back(scene.slotName(verdict.name));
    }
  }
  if (found.size() == 1) return found.front();

  if (!found.empty()) {
    return Diagnostic{
        cat("'", name, "' could be ", listInWords(mapEach(found, &negotiator::SlotVerdict::name), "or", 4))};
  }
  if (!onMachine.empty()) {
    return Diagnostic{
        cat("'", name, "' is a machine; name one of its slots: ", listInWords(onMachine, "or", 4))};
  }
  const bool hasDomain = withoutDomain(name) != name;
  const std::vector<std::string> names = mapEach(verdicts, [&](const negotiator::SlotVerdict& verdict) {
    return hasDomain ? verdict.name : scene.slotName(verdict.name);
  });
  return Diagnostic{cat("there is no slot '", name, "' among the ", counted(verdicts.size(), "slot"),
                        didYouMean(name, names))};
}

// The reasons for waiting that stand for one test of a slot.
constexpr std::pair<IdleReason, Stop> kReasonsByStop[] = {
    {IdleReason::NoSlots, Stop::SlotConstraint},
    {IdleReason::JobRequirements, Stop::JobRequirements},
    {IdleReason::SlotRequirements, Stop::SlotRequirements},
    {IdleReason::PreemptionOff, Stop::PreemptionOff},
    {IdleReason::Retirement, Stop::Retirement},
    {IdleReason::Rival, Stop::Rival},
    {IdleReason::PreemptionRequirements, Stop::PreemptionRequirements},
    {IdleReason::LowerRank, Stop::LowerRank}};

bool slotsAreToBlame(IdleReason reason) {
  return reason != IdleReason::Constraint && reason != IdleReason::ConcurrencyLimit &&
         reason != IdleReason::DepthFirst && reason != IdleReason::ClaimRefused &&
         reason != IdleReason::ParallelQueued && reason != IdleReason::ParallelTooFewSlots;
}

class JobAccount {
 public:
  JobAccount(Scene& scene, const Original& original)
      : scene_(scene),
        original_(original),
        cycle_(original.cycle),
        trace_(*original.cycle.trace),
        answer_(scene.answer) {
    if (!trace_.turns.empty()) answer_.turn = trace_.turns[trace_.turnOfChoice.value_or(0)];
    gatherMatches();
  }

  // Once, and without remedies. `asked` may be null.
  void give(const negotiator::SlotVerdict* asked) {
    if (asked != nullptr && !gets(asked->name)) {
      giveOtherSlot(*asked);
    } else {
      if (asked != nullptr) answer_.askedSlot = {.taken = true};
      if (trace_.parallel) scene_.add(parallelStep(scene_, *trace_.parallel));
      answer_.outcome ? giveStart() : giveWaiting();
    }
    doubtCronOutput();
  }

  // After give().
  std::vector<Remedy> findRemedies() const {
    switch (trouble_) {
      case Trouble::Evicts: return remediesForEviction(scene_, original_);
      case Trouble::Waits: return remediesForWaiting(scene_, original_, idle_.reason, survey_);
      case Trouble::None: break;
    }
    return {};
  }

 private:
  enum class Trouble : std::uint8_t { None, Evicts, Waits };

  void gatherMatches() {
    answer_.outcome = cycle_.outcomeOf(original_.job);
    for (std::size_t index = 0; index < cycle_.matches.size(); ++index) {
      const negotiator::Match& made = cycle_.matches[index];
      if (made.job != original_.job) continue;
      answer_.slots.push_back(made.slot);
      answer_.tie |= made.tie;
      answer_.uncertain |= made.uncertain;
      merges_ |= made.merges();
      for (const std::string& victim : made.victims) answer_.victims.push_back(victimOf(index, victim));
    }
    wasMatched_ = !answer_.slots.empty();
    for (const simulate::Start& start : cycle_.starts) {
      if (start.job == original_.job && (start.fromLeftovers || !wasMatched_))
        answer_.slots.push_back(start.slot);
    }
    if (answer_.outcome) return;
    idle_ = *firstWith(cycle_.idle, &negotiator::IdleJob::job, original_.job);
    answer_.idleReason = idle_.reason;
  }

  Victim victimOf(std::size_t made, const std::string& slot) const {
    const negotiator::SlotVerdict* verdict = scene_.verdictOn(slot);
    Victim victim = victimIn(slot, verdict != nullptr ? verdict->slot : classad::Ad());
    for (const simulate::Eviction& eviction : cycle_.evictions) {
      if (eviction.match != made || eviction.slot != slot) continue;
      victim = victimIn(slot, eviction.ad);
      victim.times = eviction.times;
    }
    return victim;
  }

  bool gets(const std::string& slot) const {
    return hasItem(answer_.slots, slot) || hasItem(answer_.victims, slot, &Victim::slot);
  }

  void giveOtherSlot(const negotiator::SlotVerdict& slot) {
    const std::string goesTo = answer_.outcome && !answer_.slots.empty() ? answer_.slots.front() : "";
    answer_.outcome.reset();
    answer_.slots.clear();
    answer_.victims.clear();
    answer_.tie = false;
    const std::vector<classad::Ad>& jobs = original_.snapshot.jobs;
    const std::optional<std::size_t> running = simulate::RunningJobs(jobs).on(slot.slot);
    answerForOtherSlot(scene_, slot, goesTo, running ? jobs[*running] : classad::Ad());

    if (const negotiator::Match* made = matchOf(slot.name); made != nullptr && slot.stop == Stop::Taken)
      answer_.steps.back().remarks.push_back(cat("That is ", jobOf(*made), "."));
    if (slot.stop == Stop::ConcurrencyLimit && trace_.fullLimit)
      scene_.add(limitStep(scene_, *trace_.fullLimit));
    if (slot.matches() && trace_.parallel) scene_.add(parallelStep(scene_, *trace_.parallel));
    if (slot.stop == Stop::Share || (slot.matches() && goesTo.empty())) addShareSteps(scene_, cycle_);
  }

  const negotiator::Match* matchOf(const std::string& slot) const {
    return firstWith(cycle_.matches, &negotiator::Match::slot, slot);
  }

  std::string jobOf(const negotiator::Match& made) const {
    return scene_.jobName(original_.snapshot.jobs[made.job]);
  }

  void giveStart() {
    answer_.verdict = verdictOnStart(scene_);

    const negotiator::SlotVerdict* winner = scene_.choice().winner();
    if (!wasMatched_) {
      if (!trace_.parallel) addLeftovers();
    } else if (winner == nullptr || !gets(winner->name)) {
      scene_.add({Topic::Claim,
                  "The negotiator finds the slot for a job of this submitter that has one "
                  "already, so the schedd gives it to this job, which fits."});
    } else {
      addSlotSteps(scene_, *winner, answer_.slots.size() > 1);
      addSortingSteps(scene_);
      addLacking(scene_, winner->slot);
    }
    if (wasMatched_) addShareSteps(scene_, cycle_);
    addTiming(scene_, merges_);
    // A parallel job evicts because it was set up to.
    if (!answer_.victims.empty() && !trace_.parallel) trouble_ = Trouble::Evicts;
  }

  // The answer rests on a slot attribute that was taken from the config, and that a cron job may replace.
  void doubtCronOutput() {
    const config::Premise* program = cycle_.grounds.find(config::PremiseKind::CronOutput);
    if (program == nullptr) return;
    answer_.uncertain = true;
    answer_.verdict += cat(" That may change: ", program->clause, ".");
  }

  void addLeftovers() {
    const std::string& slot = answer_.slots.front();
    // A dynamic slot is named after its parent: slot1_3@node1.
    const std::size_t at = std::min(slot.find('@'), slot.size());
    const negotiator::Match* earlier =
        matchOf(slot.substr(0, std::min(slot.rfind('_', at), at)) + slot.substr(at));
    const pool::Daemon& schedd = scene_.pool().daemonOrDefaults(pool::DaemonKind::Schedd);
    scene_.restOn(schedd, "CLAIM_PARTITIONABLE_LEFTOVERS");
    if (earlier != nullptr) {
      scene_.add({Topic::Claim, cat("The negotiator gives ", scene_.slotName(earlier->slot), " to ",
                                    jobOf(*earlier), ", and makes no match for this job.")});
    }
    scene_.add({Topic::Claim, cat("The schedd starts it on what is left of that partitionable slot, under "
                                  "CLAIM_PARTITIONABLE_LEFTOVERS (",
                                  schedd.knob("CLAIM_PARTITIONABLE_LEFTOVERS").origin(),
                                  "). No share, quota or sort key is consulted.")});
  }

  void giveWaiting() {
    // Doubt about the order of the slots is no doubt that the job waits.
    answer_.uncertain = std::ranges::any_of(scene_.verdicts(), &negotiator::SlotVerdict::cannotTell);
    if (wasMatched_ && trace_.parallel) addNodesHeld();
    answer_.idleReason = idle_.reason;
    answer_.verdict = verdictOnWaiting(scene_, idle_);
    if (slotsAreToBlame(idle_.reason) && !answer_.funnel.empty()) scene_.add(funnelStep(scene_));
    switch (idle_.reason) {
      case IdleReason::JobRequirements:
      case IdleReason::SlotRequirements:
      case IdleReason::NoRoom: addRequirements(); break;
      case IdleReason::ConcurrencyLimit:
        if (trace_.fullLimit) scene_.add(limitStep(scene_, *trace_.fullLimit));
        break;
      case IdleReason::SlotsTaken:
      case IdleReason::Share:
      case IdleReason::Ceiling:
      case IdleReason::GroupQuota:
        addTakers(scene_, cycle_);
        // A better place in the queue would only make another job wait.
        if (idle_.reason == IdleReason::SlotsTaken && addLeftoverLimit(scene_, cycle_)) return;
        addQueueOrder(scene_, cycle_, original_.snapshot.jobs);
        addShareSteps(scene_, cycle_);
        break;
      case IdleReason::DepthFirst:
        scene_.add(
            {Topic::Claim,
             "After matching a partitionable slot, the negotiator skips as many like jobs as its cores and "
             "memory would hold, counting on the schedd to start them there.",
             citeSetting(scene_.negotiatorKnob("NEGOTIATOR_DEPTH_FIRST"))});
        break;
      case IdleReason::Constraint:
        scene_.add({Topic::Offer, cat(idle_.subject, " is not true for it."),
                    citeSetting(scene_.negotiatorKnob(idle_.subject))});
        break;
      default: addExample(); break;
    }
    addTiming(scene_, merges_);
    trouble_ = Trouble::Waits;
  }

  void addNodesHeld() {
    scene_.add(
        {Topic::Parallel, cat("It gets ", scene_.slotNames(answer_.slots),
                              ", which it keeps unused while it waits. What follows is for the next node.")});

    // Slots that went to its own nodes are not why it waits: the last test that any other slot reaches is.
    const auto wentToAnother = [this](const negotiator::SlotVerdict& verdict) {
      return verdict.stop == Stop::Taken && !gets(verdict.name);
    };
    if (idle_.reason != IdleReason::SlotsTaken || std::ranges::any_of(scene_.verdicts(), wentToAnother))
      return;
    for (const FunnelStage& stage : answer_.funnel) {
      for (const auto& [reason, stop] : kReasonsByStop) {
        if (stop == stage.stop) idle_.reason = reason;
      }
    }
    if (surveyClauses(scene_).tooFull != nullptr) idle_.reason = IdleReason::NoRoom;
  }

  void addRequirements() {
    survey_ = surveyClauses(scene_);
    if (survey_.nearest == nullptr) return;
    if (idle_.reason == IdleReason::NoRoom && survey_.tooFull != nullptr) return addTooFull(*survey_.tooFull);
    if (idle_.reason != IdleReason::SlotRequirements) return addClauseSteps(scene_, survey_);
    const auto* refusing = firstThat(scene_.verdicts(), [](const negotiator::SlotVerdict& verdict) {
      return verdict.stop == Stop::SlotRequirements || verdict.stop == Stop::Consumption;
    });
    if (refusing != nullptr) addSlotSteps(scene_, *refusing);
  }

  void addTooFull(const negotiator::SlotVerdict& slot) {
    const std::size_t first = answer_.steps.size();
    addSlotSteps(scene_, slot);
    answer_.steps[first].remarks.emplace_back("The job would fit that slot if it were empty.");
    if (!scene_.policy().considerPreemption || scene_.policy().pslotPreemption) return;
    scene_.add({Topic::Merge, cat("No one dynamic slot fits the job, and several are not evicted together: "
                                  "ALLOW_PSLOT_PREEMPTION is off (",
                                  scene_.negotiatorKnob("ALLOW_PSLOT_PREEMPTION").origin(), ").")});
  }

  // The story of one slot that is ruled out for the job's reason; of retiring ones, the first to be free.
  void addExample() {
    const auto* behind = firstWith(kReasonsByStop, &std::pair<IdleReason, Stop>::first, idle_.reason);
    const std::optional<Stop> stop = behind != nullptr ? std::optional(behind->second) : std::nullopt;
    const auto retirementOf = [](const negotiator::SlotVerdict& verdict) {
      return negotiator::integerIn(verdict.slot, "RetirementTimeRemaining");
    };
    const negotiator::SlotVerdict* example = nullptr;
    for (const negotiator::SlotVerdict& verdict : scene_.verdicts()) {
      if (idle_.reason == IdleReason::CannotTell ? !verdict.cannotTell : verdict.stop != stop) continue;
      if (example == nullptr || (stop == Stop::Retirement && retirementOf(verdict) < retirementOf(*example)))
        example = &verdict;
    }
    if (example != nullptr) addSlotSteps(scene_, *example);
  }

  Scene& scene_;
  const Original& original_;
  const simulate::Simulation& cycle_;
  const negotiator::JobTrace& trace_;
  Explanation& answer_;
  // The negotiator gave it a slot, and one of those is a merge of dynamic slots.
  bool wasMatched_ = false;
  bool merges_ = false;
  negotiator::IdleJob idle_;
  ClauseSurvey survey_;
  Trouble trouble_ = Trouble::None;
};

}  // namespace

Result<Explanation> explainJob(const pool::Pool& pool, const simulate::Snapshot& snapshot,
                               const simulate::Simulation& cycle, const JobQuestion& question) {
  const classad::Ad& job = snapshot.jobs.at(question.job);
  const bool waits = hasItem(cycle.idle, question.job, &negotiator::IdleJob::job);
  if (!cycle.trace || (!waits && !cycle.outcomeOf(question.job))) {
    return Diagnostic{cat("job ", negotiator::idOf(job).text(), " is not waiting for a slot")};
  }
  Scene scene(pool, cycle.policy, cycle.trace->choice, job, {.now = snapshot.now}, question.submitted);
  const Result<const negotiator::SlotVerdict*> asked =
      question.slot ? findSlot(scene, *question.slot) : nullptr;
  if (!asked) return asked.error();
  const Original original{snapshot, cycle, question.job};
  JobAccount account(scene, original);
  account.give(*asked);
  std::vector<Remedy> remedies;
  runTogether(
      [&] {
        if (question.wantsRemedies) remedies = account.findRemedies();
      },
      [&] {
        if (question.meanwhile) question.meanwhile(scene.answer);
      });
  scene.answer.remedies = std::move(remedies);
  return std::move(scene.answer);
}

}  // namespace condor_policy::explanation
