// Jobs and slots at one or more moments, as a question for the solver. This is the model of docs/promises.md.
//
// The solver has one clock, which is the first moment. Each ad has its own moment as CurrentTime, and every
// time() of the policy is made to read that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/facts/attribute_lives.h"
#include "engine/prove/negotiator.h"
#include "engine/prove/property.h"
#include "engine/prove/slot_kind.h"
#include "engine/schedd/queue_invariant.h"
#include "engine/solve/solve.h"
#include "engine/source/text.h"

namespace condor_policy::prove {

using solve::AdId;

// About 30 years: longer than any run, and shorter than a retirement that is meant to be endless.
inline constexpr std::int64_t kLongestRun = 1'000'000'000;

// What a startd's cron jobs are taken to publish.
enum class CronAttributes : std::uint8_t { None, Any };

// What holds for a whole pool.
struct Surroundings {
  solve::Options options = {};
  CronAttributes cron = CronAttributes::None;
  // A defrag daemon may drain a machine.
  bool mayDrain = false;
  // What the startd measures may change between a match and the start.
  bool machineMayChange = false;
  // The attributes that a submit host may give a job as an expression which follows the clock or the job's
  // usage, with those expressions. One that is Unknown may come to anything.
  std::map<std::string, std::vector<classad::Expr>, LessIgnoreCase> givenExpressions = {};
  // For each submit host, what it makes true of every job in its queue. Empty if a job may be any at all.
  std::vector<std::pair<const pool::Daemon*, std::vector<schedd::QueueInvariant>>> queues = {};
  // The expressions over a slot that every submit host gives every job.
  classad::Ad inEveryJob = {};
  // The attributes that a submit host may give a job.
  NameSet givenNames = {};
  // Of kJobsOwnTimes, those that the queues settle.
  NameSet givenTimes = {};
  // What the site's policy reads of a job, and the schedd sends to the negotiator only if the job refers to
  // it.
  NameSet withheld = {};
  // ACCOUNTING_DOMAIN, if a submit host has one of its own.
  std::string accountingDomain = {};
  // SYSTEM_JOB_MACHINE_ATTRS: what every submit host notes in a job of the slot that it starts on.
  NameSet notedOfSlot = {};
};

// A job on a static or dynamic slot, at one moment.
struct Placement {
  AdId slot;
  AdId job;
};

// A later moment of a run.
struct Phase {
  // For telling its values from those of other moments: "when it is suspended".
  std::string name;
  bool wasSuspended = false;
  bool retiring = false;
  // If given, the slot's ad is as this negotiator sees it.
  const Negotiator* seenBy = nullptr;
  // The moment that it comes after, besides the start.
  std::optional<Placement> after = {};
  // The job whose claim waits for the slot.
  std::optional<AdId> preemptedFor = {};
};

// The startd's own tests of a match: when it is asked for the slot, and when the job is to start.
struct ClaimSteps {
  Placement asked;
  Placement activated;
  // The claimed slot, and the job before its start.
  Placement claimed;
  solve::Condition pass;
};

class Scenario {
 public:
  // Which copy of an ad it is, and when. That settles which of the standard attributes it can have.
  enum class Stage : std::uint8_t {
    Offered,   // As the collector or the queue has it, before a match.
    Asked,     // The startd's own, when it is asked for the claim.
    Claimed,   // The startd's own, when the first job of that claim is to start.
    Starting,  // The same for a claim of any age.
    Reused,    // The same, with what an earlier job has left in it.
    Running,
  };

  // What an ad of the question stands for.
  struct Part {
    // Null for a job.
    const SlotKind* kind = nullptr;
    // The first ad of the same job or slot, and of the same machine.
    AdId self = 0;
    AdId machine = 0;
    std::string moment = {};
    bool dynamic = false;
    Stage stage = Stage::Offered;
    bool isSeenByNegotiator = false;
  };

  explicit Scenario(Surroundings surroundings);

  // Each takes its time from `clock`, another ad, or else is at the first moment.
  AdId addJob(const std::string& role, const Selector& selector, std::optional<AdId> clock = {});
  // An idle job, as the negotiator sees it.
  AdId addRequest(const std::string& role, const Selector& selector, const Negotiator& negotiator,
                  std::optional<AdId> clock = {});
  // An unclaimed static slot, or a partitionable one with any part of it in use.
  AdId addIdleSlot(const std::string& role, const SlotKind& kind, const Negotiator* seenBy,
                   std::optional<AdId> clock = {});
  // The partitionable slot of a dynamic one, at the same moment.
  AdId addParent(AdId dynamicSlot, const Negotiator* seenBy);
  // What a running job's slot was before it was claimed: the same static slot, or the partitionable one.
  AdId addUnclaimed(AdId slot, const Negotiator* seenBy);
  // An idle slot again, with other amounts of its resources.
  AdId addResized(AdId slot);
  // The same ad but for one attribute.
  AdId addVariant(AdId ad, const std::string& name, classad::Value value);
  // The job is in the queue of that submit host, and not of any.
  void queueAt(AdId job, const pool::Daemon& schedd) { submitHosts_[parts_[job].self] = &schedd; }
  // The job as the schedd sends it to the negotiator.
  AdId asOffered(AdId job);
  // These two are taken as they are. The slot is one from a witness, and so has its own CurrentTime.
  AdId addGivenJob(const classad::Ad& job);
  AdId addGivenSlot(const SlotKind& kind, const classad::Ad& slot);

  // In scenario_run.cpp.
  // The first moment: the slot, claimed for the job's submitter, accepts the job.
  Placement addStart(const std::string& role, const SlotKind& kind, const Selector& selector);
  // The job is still there, less than `within` seconds after its start.
  Placement addLater(Placement start, const Selector& selector, const Phase& phase,
                     std::optional<std::int64_t> within = {});

  // The job as the shadow has it. The startd's copy does not show a suspension.
  AdId asShadowed(Placement later);

  // In scenario_claim.cpp.
  // The claim was made for the earlier job, which has ended.
  void reuseClaim(Placement start, AdId earlierJob);
  // Under a consumption policy, the job as the two Requirements see it.
  AdId asConsumed(AdId slot, AdId job);
  // What follows when an idle slot is matched with the job, which takes no time.
  ClaimSteps addClaimSteps(AdId slot, AdId matched);

  solve::Term term(const classad::Expr& expr, AdId my, std::optional<AdId> target = {});
  solve::Term term(std::string_view text, AdId my, std::optional<AdId> target = {});
  template <typename Expression>
  solve::Condition isTrue(const Expression& expr, AdId my, std::optional<AdId> target = {}) {
    return solve::isTrue(term(expr, my, target));
  }
  void require(solve::Condition condition) { question_.require(std::move(condition)); }
  template <typename Expression>
  void require(const Expression& expr, AdId my, std::optional<AdId> target = {}) {
    require(isTrue(expr, my, target));
  }
  // The example must say what a job has of these, although no condition reads them.
  void mention(const NameSet& names);
  // An example meets it if one can.
  void prefer(solve::Term term) { preference_ = std::move(term); }
  void fixClock(std::int64_t now) { question_.options.now = now; }

  // A parallel job is given only a slot that names a dedicated scheduler.
  solve::Condition suitsUniverse(AdId slot, AdId job);

  // In scenario_question.cpp.
  solve::Answer ask() const;
  // For lint, which wants an example among everyday jobs and no proof: what takes Z3 long to find is none.
  // `alsoRead` is what the site's policy reads besides START and RANK.
  solve::Answer askForEveryday(const NameSet& alsoRead = {}) const;

  const std::vector<Part>& parts() const { return parts_; }
  const NameSet& withheld() const { return surroundings_.withheld; }
  const solve::Subject& subject(AdId ad) const { return question_.subjects[ad]; }
  // The names that the conditions read, directly or through the slots' attributes.
  NameSet namesRead() const;
  // Of those, the ones that may be looked up in a slot and that a program there may set.
  config::Grounds programsRead() const;
  // Of those, the ones that a daemon writes between a match and the start, with a value that is left open.
  NameSet openAtStart() const;
  // What the questions take for granted of the queues, as clauses.
  std::vector<std::string> assumptions() const;

 private:
  enum class SlotForm : std::uint8_t { Offered, Running };

  AdId add(solve::Subject subject, Part part, std::optional<AdId> clock);
  AdId addCopy(AdId ad);
  AdId addRounded(AdId parent, AdId job, std::vector<solve::Condition>& tests);
  AdId addStarted(Placement claimed, const NameSet& read);
  AdId addEntered(AdId slot, std::string_view state);
  bool siteReadsOfJob(std::string_view name) const;
  // For each submit host, those that bear on the names read.
  std::vector<std::vector<const schedd::QueueInvariant*>> invariantsInPlay() const;
  void requireQueuedJobs(solve::Question& question) const;
  void settleSlotName(solve::Question& question, AdId ad, const std::string& name,
                      facts::SlotLife life) const;
  solve::Question finished() const;
  AdId addOffered(AdId slot, const Negotiator* seenBy);
  solve::Subject jobSubject(const std::string& role) const;
  solve::Subject slotSubject(const std::string& role, const SlotKind& kind, SlotForm form,
                             const Negotiator* seenBy) const;
  void constrainJob(AdId job, const Selector& selector);
  void constrainSlot(AdId slot);
  void deriveGroup(AdId ad, const std::string& name, AdId job, const negotiator::GroupTree& groups);
  // These read the question's own clock, which is the first moment.
  void derive(AdId ad, const std::string& name, std::string_view text, AdId from);
  void deriveClaim(Placement placement);
  void derivePendingClaim(AdId slot, AdId waiting, AdId matched);
  void followGivenExpressions(AdId start, AdId later);
  void deriveRunTimes(Placement start, Placement later, const Phase& phase);

  solve::Question question_;
  Surroundings surroundings_;
  std::vector<Part> parts_;
  std::optional<solve::Term> preference_;
  // Each moment of the jobs that come from a submit host's queue, and the hosts that are known.
  std::vector<AdId> queued_;
  std::map<AdId, const pool::Daemon*> submitHosts_;
  // The negotiator's copies of jobs.
  std::map<AdId, AdId> offered_;
  // The jobs' attributes that a start writes in a way that is not modelled.
  NameSet writtenAtStart_;
  // What term() was given.
  std::vector<solve::Term> terms_;
  // Each holds, but is asked for only if a term reads that attribute.
  std::vector<std::pair<std::string, solve::Condition>> laws_;
};

// A condition of the model's own, whose names do not count as read by the policy.
solve::Condition modelSays(std::string_view text, AdId my, std::optional<AdId> target = {});
inline classad::Expr ownAttribute(std::string_view name) {
  return classad::Expr::attribute(name, classad::Scope::My);
}

// The ad lacks those of the attributes that are not fixed.
template <typename Names>
void leaveOut(solve::Subject& subject, const Names& names) {
  for (const std::string_view name : names) {
    if (!subject.fixed.has(name)) subject.absent.emplace_back(name);
  }
}

// The expression with each time() made to read the moment of the ad that it is evaluated in.
classad::Expr withOwnClock(const classad::Expr& expr);

// The whole part of the amount or, if it is no number, the other.
classad::Expr wholeOr(const classad::Expr& amount, classad::Expr otherwise);

// Over a slot with a consumption policy and a job: no amount is negative, and one is positive.
classad::Expr consumesProperly(const SlotKind& kind);

// The most of a resource that a machine of unstated size has. A job asks for less.
double largestAmountOf(std::string_view resource);

// Over a job: whether its universe is standard, vanilla, Java, parallel or VM.
inline constexpr std::string_view kRunsOnSlot = "member(JobUniverse, {1, 5, 10, 11, 13})";
// Over a job: the name under which it is accounted, if it has a group.
inline constexpr std::string_view kGroupSubmitter =
    R"((MY.AccountingGroup != "") =?= true ? strcat(MY.AccountingGroup, "@", splitUserName(MY.User)[1]) : undefined)";

// Over a partitionable slot: the name of its first dynamic slot.
inline constexpr std::string_view kDynamicSlotName =
    R"(strcat(splitSlotName(MY.Name)[0], "_1@", splitSlotName(MY.Name)[1]))";

// By these a job may waive some of its retirement.
inline constexpr std::string_view kJobsOwnTimes = "MaxJobRetirementTime JobMaxVacateTime KillSigTimeout";
// Ours, not HTCondor's: how long the claim had lasted when the job started, and the present activity has.
inline constexpr std::string_view kClaimAge = "ClaimAgeAtStart";
inline constexpr std::string_view kActivityAge = "TimeInActivity";
// How much of that claim's time had gone by with no job running.
inline constexpr std::string_view kClaimIdleTime = "ClaimIdleTimeAtStart";
// Whether one of a job's own expressions names the attributes that the schedd would else withhold.
inline constexpr std::string_view kNamesWithheld = "_NamesWithheld";

}  // namespace condor_policy::prove
