// "For every job there is a slot" is more than one question. We keep a list of slots, look for a job that
// none of them takes, and then for a slot that takes that job, until one of the two cannot be found.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "engine/prove/evictors.h"
#include "engine/prove/preemption.h"
#include "engine/prove/searches.h"
#include "engine/schedd/gates.h"
#include "engine/solve/domain.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

// Beyond one for each kind of slot.
constexpr std::size_t kMostOpenings = 12;

// Of a slot's standard attributes, those that are the machine's, and those whose change by a claim is
// modelled.
constexpr std::string_view kKnownThroughClaim = R"(
    Arch OpSys* Machine Detected* Has* KeyboardIdle ConsoleIdle *LoadAvg Clock* *CurrentTime Mips KFlops
    *Domain SlotID SlotTypeID Condor* Daemon* Monitor* Utsname* Microarch Cpu* Java* GPUs* CUDA*
    *VirtualMemory Memory Disk TotalCpus TotalMemory TotalDisk TotalGPUs TotalSlot* MyType Name State
    Activity EnteredCurrent* CurrentRank PartitionableSlot DynamicSlot SlotType NumDynamicSlots DSlotId
    RemoteUser RemoteOwner RemoteProject AccountingGroup ConcurrencyLimits Offline Draining Singularity*
    Docker* Hardware* IsLocalStartd)";

// Written into the job, or the job and the slot, once they are matched.
constexpr std::string_view kWrittenAtMatch = R"(
    MachineAttr* *Provisioned MATCH_* NegotiatorMatchExpr* NumJobMatches LastMatchTime RemoteHost
    RemoteSlotID RemotePool StartdPrincipal *ClaimId NumPids JobLastStartDate)";

// A slot in one state, and who offers it.
struct OfferedSlot {
  const SlotKind* kind;
  const Negotiator* negotiator;
  classad::Ad slot = {};
};

// The largest slot of a kind takes the most jobs, as a rule.
void requireLargest(Scenario& scenario, AdId slot) {
  for (const SlotResource& resource : scenario.parts()[slot].kind->resources) {
    const double most =
        resource.amount.value_or(resource.machineTotal.value_or(largestAmountOf(resource.name) / 2));
    scenario.require(cat("MY.", resource.name, " == ", std::llround(std::floor(most))), slot);
  }
}

// Both name their collectors, and share none. An address or "localhost" may be any machine.
bool reportApart(const pool::Daemon& one, const pool::Daemon& other) {
  const auto shortNames = [](const pool::Daemon& daemon) {
    std::set<std::string> names;
    if (!daemon.knob("COLLECTOR_HOST").isKnown()) return names;
    for (const std::string& machine : collectorsOf(daemon)) {
      std::string name = machine.substr(0, machine.find('.'));
      if (name == "localhost" || name.find_first_not_of("0123456789<[") == std::string::npos)
        return std::set<std::string>();
      names.insert(std::move(name));
    }
    return names;
  };
  const std::set<std::string> first = shortNames(one);
  const std::set<std::string> second = shortNames(other);
  return !first.empty() && !second.empty() &&
         std::find_first_of(first.begin(), first.end(), second.begin(), second.end()) == first.end();
}

// Negotiators were given, but none of them, and no submit host, is in the pool of these slots.
bool isInAnotherPool(const Inquiry& inquiry, const SlotKind& kind) {
  using pool::DaemonKind;
  const auto hasNone = [&](DaemonKind role) {
    const std::vector<const pool::Daemon*> daemons = inquiry.daemonsWith(*kind.startd, role);
    return std::all_of(daemons.begin(), daemons.end(),
                       [&kind](const pool::Daemon* daemon) { return reportApart(*kind.startd, *daemon); });
  };
  return !kind.startd->host().layout().alone && !inquiry.pool().daemons(DaemonKind::Negotiator).empty() &&
         hasNone(DaemonKind::Negotiator) && hasNone(DaemonKind::Schedd);
}

class StartCoverage {
 public:
  explicit StartCoverage(Inquiry& inquiry) : inquiry_(inquiry), selector_(inquiry.property().job) {
    for (const SlotKind& kind : inquiry.kinds()) {
      if (isInAnotherPool(inquiry, kind)) {
        elsewhere_.push_back(&kind);
        continue;
      }
      for (const Negotiator* negotiator : inquiry.negotiatorsFor(kind)) {
        offers_.push_back({&kind, negotiator});
      }
      doubtUndecidedOwner(inquiry, kind);
    }
  }

  std::optional<Counterexample> run() {
    if (offers_.empty()) {
      doubtOtherPools();
      return std::nullopt;
    }
    chooseUniverses();
    while (openings_.size() <= offers_.size() + kMostOpenings) {
      Scenario scenario = jobScenario();
      for (const OfferedSlot& opening : openings_) {
        const AdId slot = scenario.addGivenSlot(*opening.kind, opening.slot);
        scenario.require(solve::negated(startsOn(scenario, *opening.negotiator, slot, kJob)));
      }
      const solve::Answer answer = inquiry_.ask(scenario);
      if (answer.impossible()) {
        tellOpenings();
        for (const OfferedSlot& opening : openings_) doubtUnmodelledSteps(*opening.kind);
        inquiry_.doubtUnmodelled(facts::kBlocksJobs);
        inquiry_.doubtEditsOf({"Requirements", "JobStatus"});
        allowForPeriodicPolicy();
      }
      if (!answer.witness) return std::nullopt;
      const classad::Ad& job = answer.witness->ads[kJob];
      if (addOpeningFor(job)) continue;
      // That no slot takes it is a proof, and so is no better than what it rests on.
      inquiry_.doubtUnmodelled(facts::kAdmitsJobs);
      doubtOtherPools();
      if (inquiry_.hasDoubts()) return std::nullopt;
      return tellRefusal(scenario, *answer.witness);
    }
    inquiry_.doubt(
        {{}, "each job that was tried can start, but they need too many different slots to try them all"});
    return std::nullopt;
  }

 private:
  static constexpr AdId kJob = 0;

  Scenario jobScenario() const {
    Scenario scenario = inquiry_.scenario();
    scenario.fixClock(solve::kOrdinaryTime);
    scenario.addRequest("job", selector_, *offers_.front().negotiator);
    scenario.require(universes_, kJob);
    return scenario;
  }

  // On the way to the negotiator, and from the match to the start.
  void doubtUnmodelledSteps(const SlotKind& kind) {
    for (const pool::Daemon* collector : inquiry_.daemonsWith(*kind.startd, pool::DaemonKind::Collector)) {
      const pool::Knob& filter = collector->knob("COLLECTOR_REQUIREMENTS");
      if (filter.isSet() && filter.boolean() != true)
        inquiry_.doubt({filter.valueSpan(),
                        "COLLECTOR_REQUIREMENTS may keep the slots out of the pool, which is not modelled"});
    }
    for (const std::string& name : kind.namesBehind({"Start"})) {
      const auto known = facts::findAttribute(name, kind.startd->version());
      const bool isOpenInSlot = known && known->isOn(facts::Carrier::Slot) &&
                                !known->isOn(facts::Carrier::Job) &&
                                !facts::isListedIn(kKnownThroughClaim, name);
      if (kind.attributes.has(name) || !(isOpenInSlot || facts::isListedIn(kWrittenAtMatch, name))) continue;
      inquiry_.doubt({kind.knobOf("Start")->valueSpan(),
                      cat("START reads ", name,
                          ", and how that changes between the match and the start is not modelled")});
    }
  }

  void doubtOtherPools() {
    for (const SlotKind* kind : elsewhere_) {
      inquiry_.doubt(
          {kind->startd->knob("COLLECTOR_HOST").valueSpan(),
           cat(kind->hosts.front(), " reports to another collector than the negotiators that were given")});
    }
  }

  // Most sites hold some jobs for their history, so only a policy that spares no such job is a doubt.
  void allowForPeriodicPolicy() {
    std::set<const pool::Daemon*> seen;
    for (const OfferedSlot& opening : openings_) {
      for (const pool::Daemon* schedd :
           inquiry_.daemonsWith(*opening.kind->startd, pool::DaemonKind::Schedd)) {
        if (!seen.insert(schedd).second) continue;
        for (const char* base : {"SYSTEM_PERIODIC_HOLD", "SYSTEM_PERIODIC_REMOVE"}) {
          for (const pool::Knob* knob : periodicKnobs(inquiry_, *schedd, base)) allowForPeriodic(*knob);
        }
      }
    }
  }

  void allowForPeriodic(const pool::Knob& knob) {
    Scenario scenario = jobScenario();
    scenario.require(solve::notTrue(scenario.term(schedd::periodicTest(knob.expr()), kJob)));
    if (scenario.ask().impossible())
      inquiry_.doubt({knob.valueSpan(), cat(knob.name(), " is true of every such job while it waits")});
    inquiry_.assume("the job is not put on hold or removed while it waits");
  }

  // A promise about a user's jobs is not broken by a local job, or by a parallel one that it does not
  // mention.
  void chooseUniverses() {
    universes_ = selector_.reads("JobUniverse") ? kRunsOnSlot : "member(JobUniverse, {5, 10, 13})";
    if (!selector_.reads("JobUniverse")) {
      inquiry_.assume("the job is of the vanilla, Java or VM universe");
    } else if (inquiry_.isImpossible(jobScenario())) {
      universes_ = "true";
    }
  }

  // The job, and a slot of that kind at the same or a later time.
  std::pair<Scenario, AdId> meeting(const OfferedSlot& offer, const classad::Ad& job) const {
    Scenario scenario = inquiry_.scenario();
    scenario.addGivenJob(job);
    const AdId slot = scenario.addIdleSlot("slot", *offer.kind, offer.negotiator);
    scenario.require(cat("CurrentTime >= ", solve::kOrdinaryTime), slot);
    return {std::move(scenario), slot};
  }

  bool addOpeningFor(const classad::Ad& job) {
    for (const bool largest : {true, false}) {
      for (const OfferedSlot& offer : offers_) {
        auto [scenario, slot] = meeting(offer, job);
        if (largest) requireLargest(scenario, slot);
        scenario.require(startsOn(scenario, *offer.negotiator, slot, kJob));
        const solve::Answer answer = inquiry_.ask(scenario);
        if (!answer.witness) continue;
        openings_.push_back({offer.kind, offer.negotiator, answer.witness->ads[slot]});
        return true;
      }
    }
    return false;
  }

  void tellOpenings() {
    for (const OfferedSlot& opening : openings_) {
      inquiry_.ruleOut("for each such job there is an idle slot, in some state, that takes it",
                       opening.kind->hosts);
    }
  }

  static std::optional<Event> shortage(const SlotKind& kind, const classad::Ad& job) {
    if (negotiator::numberIn(job, "RequestGPUs") > 0 && kind.plan->findResource("GPUs") == nullptr)
      return Event{cat("on ", kind.hosts.front(), " no slot has GPUs, and the job asks for them")};
    for (const SlotResource& resource : kind.resources) {
      const double asked = negotiator::numberIn(job, "Request" + resource.name).value_or(0);
      const std::optional<double> most = resource.amount ? resource.amount : resource.machineTotal;
      if (!most || asked <= *most) continue;
      return Event{cat("on ", kind.hosts.front(), " a slot has at most ", resource.name, " = ", *most,
                       ", and the job asks for ", asked),
                   &kind.startd->host(), resource.knob.empty() ? nullptr : &kind.startd->knob(resource.knob),
                   resource.span};
    }
    return std::nullopt;
  }

  static void keepTold(Story& story, AdId slot, Counterexample& result) {
    result.events.push_back(story.result().events.back());
    result.slots.push_back(story.published(slot));
  }

  // False if the negotiator does not match the job in the first place.
  bool tellRefusedClaim(const OfferedSlot& offer, const classad::Ad& job, Counterexample& result) {
    const SlotKind& kind = *offer.kind;
    auto [scenario, slot] = meeting(offer, job);
    scenario.require(idleMatch(scenario, *offer.negotiator, slot, kJob));
    const ClaimSteps steps = scenario.addClaimSteps(slot, kJob);
    scenario.require(solve::negated(steps.pass));
    solve::Answer answer = scenario.ask();
    if (!answer.witness) return false;
    Story story(inquiry_.property(), scenario, std::move(*answer.witness));
    if (kind.partitionable && kind.hasConsumptionPolicy &&
        !story.valueOf(consumesProperly(kind), slot, kJob).isTrue()) {
      story.tell(cat("on ", kind.hosts.front(),
                     " the consumption policy gives the job less than 0 of a resource, or 0 of them all"),
                 *kind.startd, kind.startd->knob("CONSUMPTION_POLICY"));
      keepTold(story, slot, result);
      return true;
    }
    const bool isAskedInVain =
        !story.valueOf(startd::policyTests().accepts, steps.asked.slot, steps.asked.job).isTrue();
    if (!isAskedInVain &&
        story.valueOf(startd::policyTests().isOwner, steps.claimed.slot, steps.claimed.job).isTrue()) {
      story.tell(
          cat("on ", kind.hosts.front(),
              " the job is matched, but the startd gives the claim up at once, since IS_OWNER is true"),
          *kind.startd, kind.knobOf("IsOwner"), steps.claimed.slot, steps.claimed.job);
      keepTold(story, slot, result);
      return true;
    }
    const Placement at = isAskedInVain ? steps.asked : steps.activated;
    const bool startRefuses = !story.valueOf(classad::parseBuiltIn("MY.Start"), at.slot, at.job).isTrue();
    story.tell(cat("on ", kind.hosts.front(), " the job is matched, but ",
                   startRefuses ? "START is not true on " : "it does not fit ",
                   isAskedInVain && kind.partitionable ? "the dynamic slot that is made for it"
                                                       : "the slot once that is claimed"),
               *kind.startd, startRefuses ? kind.knobOf("Start") : nullptr, at.slot, at.job);
    keepTold(story, slot, result);
    return true;
  }

  // Why a slot that is large enough, if there is one, does not take the job.
  void tellRefusalBy(const OfferedSlot& offer, const classad::Ad& job, Counterexample& result) {
    const SlotKind& kind = *offer.kind;
    const std::optional<Event> tooSmall = shortage(kind, job);
    auto [scenario, slot] = meeting(offer, job);
    if (tooSmall) {
      result.events.push_back(*tooSmall);
      return;
    }
    if (kind.mayRefuseClaim() && tellRefusedClaim(offer, job, result)) return;
    scenario.require(offer.negotiator->tests().jobAccepts.expr, slot, kJob);
    solve::Answer answer = scenario.ask();
    if (!answer.witness) return;

    Story story(inquiry_.property(), scenario, std::move(*answer.witness));
    const pool::Daemon& negotiator = offer.negotiator->daemon();
    const std::string place = cat("on ", kind.hosts.front(), ' ');
    const classad::Value start = story.valueOf(classad::parseBuiltIn("MY.Start"), slot, kJob);
    const classad::Expr& jobConstraint = offer.negotiator->policy().jobConstraint;
    if (!start.isTrue()) {
      story.tell(cat(place, "START is ",
                     start.isFalse()       ? "false"
                     : start.isUndefined() ? "UNDEFINED"
                                           : "ERROR",
                     " for the job"),
                 *kind.startd, kind.knobOf("Start"), slot, kJob);
    } else if (kind.attributes.has("Offline") &&
               story.valueOf(classad::parseBuiltIn("MY.Offline"), slot).isTrue()) {
      story.tell(place + "the slots say that they are Offline, so they are never claimed", *kind.startd,
                 kind.knobOf("Offline"), slot, {});
    } else if (!story.valueOf(offer.negotiator->tests().inPool.expr, slot).isTrue()) {
      story.tell(place + "the negotiator leaves the slots out", negotiator,
                 &negotiator.knob("NEGOTIATOR_SLOT_CONSTRAINT"), slot, {});
    } else if (jobConstraint && !story.valueOf(jobConstraint, kJob).isTrue()) {
      story.tell("the negotiator leaves the job out", negotiator,
                 &negotiator.knob("NEGOTIATOR_JOB_CONSTRAINT"), kJob, {});
    } else if (negotiator::isParallel(job) && !kind.attributes.has("DedicatedScheduler")) {
      story.tell(place + "no slot names a DedicatedScheduler, which a parallel job needs");
    } else {
      story.tell(negotiator::needsSlot(job) ? place + "the slot's Requirements are not true for the job"
                                            : "a job of this universe runs on no execute slot");
    }
    keepTold(story, slot, result);
  }

  Counterexample tellRefusal(const Scenario& scenario, const solve::Witness& witness) {
    Story story(inquiry_.property(), scenario, witness);
    story.introduce(kJob, "job");
    Counterexample result = std::move(story.result());
    result.cause = Cause::Refused;
    result.summary = "there is such a job that no slot takes, in any state";
    result.now = witness.now;
    for (const OfferedSlot& offer : offers_) tellRefusalBy(offer, witness.ads[kJob], result);
    if (result.events.empty()) result.events.push_back({"no slot is large enough for the job"});
    const auto written = std::find_if(result.events.begin(), result.events.end(),
                                      [](const Event& event) { return bool(event.span); });
    if (written != result.events.end()) result.culprit = written - result.events.begin();
    result.startd = offers_.front().kind->startd;
    result.negotiation = {&offers_.front().negotiator->daemon(), result.actors.front().ad, result.slots};
    return result;
  }

  Inquiry& inquiry_;
  const Selector& selector_;
  std::string_view universes_;
  // Each kind of slot with each negotiator, and the states of them that have been found to take some job.
  std::vector<OfferedSlot> offers_;
  std::vector<OfferedSlot> openings_;
  std::vector<const SlotKind*> elsewhere_;
};

}  // namespace

std::optional<Counterexample> findRefusedJob(Inquiry& inquiry) {
  inquiry.assume("the job is in the queue, and its Requirements ask only for the resources that it requests");
  inquiry.assume("its submitter is within its share, its quota and its concurrency limits");
  inquiry.assume("a machine has what the job's universe needs, such as Java or a hypervisor");
  inquiry.assume("a machine whose config gives no size is as large as the job needs");
  return StartCoverage(inquiry).run();
}

}  // namespace condor_policy::prove
