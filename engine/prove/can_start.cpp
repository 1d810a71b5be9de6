// "For every job there is a slot" is more than one question. We keep a list of slots, look for a job that
// none of them takes, and then for a slot that takes that job, until one of the two cannot be found.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/prove/evictors.h"
#include "engine/prove/folded_start.h"
#include "engine/prove/preemption.h"
#include "engine/prove/refused_job.h"
#include "engine/prove/searches.h"
#include "engine/schedd/periodic_policy.h"
#include "engine/solve/domain.h"

namespace condor_policy::prove {
namespace {

// Beyond one for each kind of slot.
constexpr std::size_t kMostOpenings = 12;

// Of the standard attributes that a submit host may give a job, those by which no daemon keeps it from
// starting, or that are modelled or assumed.
constexpr std::string_view kHarmlessToStart = R"(
    RequestCpus RequestMemory RequestDisk RequestGPUs Requirements JobStatus Rank Acct* AccountingGroup NiceUser ProjectName ConcurrencyLimits
    *JobPrio* Periodic* OnExit* Allowed*Duration MaxJobRetirementTime JobMaxVacateTime *KillSig* JobLeaseDuration
    LeaveJobInQueue KeepClaimIdle JobMachineAttrs* LastMatchListLength JobAdInformationAttrs JobMaxRetries Env Environment
    JobBatchName JobDescription JobNotification NotifyUser EmailAttributes CoreSize StackSize WantGracefulRemoval
    WantIOProxy x509* Num* *Usage ImageSize)";

// The largest slot of a kind takes the most jobs, as a rule.
void requireLargest(Scenario& scenario, AdId slot) {
  for (const SlotResource& resource : scenario.parts()[slot].kind->resources) {
    const double most = resource.most().value_or(largestAmountOf(resource.name) / 2);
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
  return !first.empty() && !second.empty() && std::ranges::find_first_of(first, second) == first.end();
}

// Negotiators were given, but none of them, and no submit host, is in the pool of these slots.
bool isInAnotherPool(const Inquiry& inquiry, const SlotKind& kind) {
  using pool::DaemonKind;
  const auto hasNone = [&](DaemonKind role) {
    return std::ranges::all_of(inquiry.daemonsWith(*kind.startd, role), [&kind](const pool::Daemon* daemon) {
      return reportApart(*kind.startd, *daemon);
    });
  };
  return !kind.startd->host().layout().alone && !inquiry.pool().daemons(DaemonKind::Negotiator).empty() &&
         hasNone(DaemonKind::Negotiator) && hasNone(DaemonKind::Schedd);
}

class StartCoverage {
 public:
  StartCoverage(Inquiry& inquiry, const SubmitGates& host)
      : inquiry_(inquiry), selector_(inquiry.property().job), schedd_(host.schedd), gates_(host.gates) {
    for (const Gate& gate : gates_) inquiry.consult(*gate.knob);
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
    for (const OfferedSlot& offer : offers_) {
      Scenario scenario = inquiry.scenario();
      scenario.addRequest("job", {}, *offer.negotiator);
      starts(scenario, offer, scenario.addIdleSlot("slot", *offer.kind, offer.negotiator));
      namesRead_.merge(scenario.namesRead());
    }
  }

  std::optional<Counterexample> run() {
    if (offers_.empty()) {
      doubtOtherPools();
      return std::nullopt;
    }
    chooseUniverses();
    std::set<std::string> tried;
    while (openings_.size() <= offers_.size() + kMostOpenings) {
      Scenario scenario = jobScenario();
      for (const OfferedSlot& opening : openings_) {
        const AdId slot = scenario.addGivenSlot(*opening.kind, opening.slot);
        scenario.require(solve::negated(starts(scenario, opening, slot)));
      }
      const solve::Answer answer = inquiry_.ask(scenario);
      if (answer.impossible()) {
        tellOpenings();
        for (const OfferedSlot& opening : openings_) {
          doubtCollector(*opening.kind);
          doubtThreads(opening);
          if (const std::optional<std::string> doubt = doubtAboutFolding(opening.kind->attributes))
            inquiry_.doubt(opening.kind->knobOf("Start")->valueSpan(), *doubt);
        }
        doubtSubmitHostsElsewhere();
        inquiry_.doubtUnmodelled(facts::kBlocksJobs);
        inquiry_.doubtEditsOf({"Requirements", "JobStatus"});
        allowForPeriodicPolicy();
        doubtGivenAttributes();
      }
      if (!answer.witness) return std::nullopt;
      const classad::Ad& job = answer.witness->ads[kWaitingJob];
      // Only what is left open can make a job fail on a slot that was found to take it.
      if (!tried.insert(classad::toLongForm(job)).second) return doubtOpenSteps(scenario);
      if (addOpeningFor(job)) continue;
      // That no slot takes it is a proof, and so is no better than what it rests on.
      inquiry_.doubtUnmodelled(facts::kAdmitsJobs);
      doubtOtherPools();
      if (inquiry_.hasDoubts()) return std::nullopt;
      return tellRefusal(inquiry_, offers_, gates_, scenario, *answer.witness);
    }
    inquiry_.doubt(
        Span(), "each job that was tried can start, but they need too many different slots to try them all");
    return std::nullopt;
  }

 private:
  Scenario jobScenario() const {
    Scenario scenario = inquiry_.scenario();
    scenario.fixClock(solve::kOrdinaryTime);
    scenario.addRequest("job", selector_, *offers_.front().negotiator);
    scenario.require(universes_, kWaitingJob);
    scenario.mention(namesRead_);
    if (schedd_ != nullptr) scenario.queueAt(kWaitingJob, *schedd_);
    return scenario;
  }

  solve::Condition starts(Scenario& scenario, const OfferedSlot& offer, AdId slot) const {
    std::vector<solve::Condition> all = {startsOn(scenario, *offer.negotiator, slot, kWaitingJob)};
    for (const Gate& gate : gates_) all.push_back(passesGate(scenario, gate, kWaitingJob, slot));
    return solve::allOf(std::move(all));
  }

  std::nullopt_t doubtOpenSteps(const Scenario& scenario) {
    const NameSet open = scenario.openAtStart();
    inquiry_.doubt(
        openings_.back().kind->knobOf("Start")->valueSpan(), "whether the job starts turns on ",
        open.empty() ? "what" : listInWords({open.begin(), open.end()}, "or", 4) + ", and how that",
        " changes between the match and the start is not modelled");
    return std::nullopt;
  }

  void doubtCollector(const SlotKind& kind) {
    for (const pool::Daemon* collector : inquiry_.daemonsWith(*kind.startd, pool::DaemonKind::Collector)) {
      const pool::Knob& filter = collector->knob("COLLECTOR_REQUIREMENTS");
      if (filter.isSet() && filter.boolean() != true)
        inquiry_.doubt(filter.valueSpan(),
                       "COLLECTOR_REQUIREMENTS may keep the slots out of the pool, which is not modelled");
    }
  }

  void doubtThreads(const OfferedSlot& opening) {
    const pool::Knob& threads = opening.negotiator->daemon().knob("NEGOTIATOR_NUM_THREADS");
    if (opening.kind->hasConsumptionPolicy && threads.integer() > 1)
      inquiry_.doubt(threads.valueSpan(),
                     "with several threads, the negotiator matches a job by what it requests and not by what "
                     "it consumes, which is not modelled");
  }

  // The negotiator knows only of the queues that report to its collector.
  void doubtSubmitHostsElsewhere() {
    const std::vector<const pool::Daemon*> schedds = inquiry_.pool().daemons(pool::DaemonKind::Schedd);
    for (const OfferedSlot& opening : openings_) {
      const auto isApart = [&opening](const pool::Daemon* schedd) {
        return reportApart(*schedd, opening.negotiator->daemon());
      };
      if (!schedds.empty() && std::ranges::all_of(schedds, isApart))
        inquiry_.doubt(schedds.front()->knob("COLLECTOR_HOST").valueSpan(),
                       "no submit host reports to the negotiator's collector, and flocking is not modelled");
    }
  }

  void doubtGivenAttributes() {
    for (const schedd::GivenValue& given : inquiry_.queues().given()) {
      const facts::Attribute known =
          facts::findAttribute(given.attribute, inquiry_.pool().version()).value_or(facts::Attribute());
      const bool steers = facts::isListedIn("_condor_* OCUWanted TimerRemove", given.attribute) ||
                          (known.isOn(facts::Carrier::Job) && !known.isPattern() &&
                           !facts::isListedIn(kHarmlessToStart, given.attribute));
      if (steers || given.attribute.empty()) {
        inquiry_.doubt(given.knob->nameSpan(), given.knob->name(), " may give a job ",
                       given.attribute.empty() ? "any attribute" : "its " + given.attribute,
                       ", and how that bears on its start is not modelled");
      } else if (hasText(classad::unparse(given.value), "$$(") ||
                 (given.value.hasUnknown() && hasText(given.knob->text(), "$$("))) {
        inquiry_.doubt(given.knob->nameSpan(),
                       "a job is put on hold if its slot lacks what $$() names in its ", given.attribute);
      } else if (equalsIgnoreCase(given.attribute, "ConcurrencyLimits")) {
        doubtLimits(given);
      } else if (facts::isListedIn("PeriodicHold PeriodicRemove", given.attribute)) {
        allowForPeriodic(given.value, *given.knob,
                         cat("the ", given.attribute, " that ", given.knob->name(), " gives"));
      }
    }
  }

  // A limit that is too small for one job is full even in an empty pool.
  void doubtLimits(const schedd::GivenValue& given) {
    const classad::Value list = classad::evaluate(given.value);
    for (const OfferedSlot& opening : openings_) {
      if (negotiator::LimitUsage().firstFull(list.toString().value_or(""),
                                             opening.negotiator->policy().limits))
        inquiry_.doubt(given.knob->nameSpan(), given.knob->name(), " may give a job the ConcurrencyLimits ",
                       classad::unparse(list), ", which is more than the negotiator allows even for one job");
    }
  }

  void doubtOtherPools() {
    for (const SlotKind* kind : elsewhere_) {
      inquiry_.doubt(kind->startd->knob("COLLECTOR_HOST").valueSpan(), kind->hosts.front(),
                     " reports to another collector than the negotiators that were given");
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
          for (const pool::Knob* knob : periodicKnobs(inquiry_, *schedd, base))
            allowForPeriodic(knob->expr(), *knob, std::string(knob->name()));
        }
      }
    }
  }

  void allowForPeriodic(const classad::Expr& policy, const pool::Knob& knob, const std::string& name) {
    Scenario scenario = jobScenario();
    scenario.require(solve::notTrue(scenario.term(schedd::periodicTest(policy), kWaitingJob)));
    if (scenario.ask().impossible())
      inquiry_.doubt(knob.valueSpan(), name, " is true of every such job while it waits");
    inquiry_.assume("the job is not put on hold or removed while it waits");
  }

  // A promise about a user's jobs is not broken by a local job, or by a parallel one that it does not
  // mention.
  void chooseUniverses() {
    universes_ = selector_.reads("JobUniverse") ? kRunsOnSlot : "member(JobUniverse, {5, 10, 13})";
    if (!selector_.reads("JobUniverse"))
      return inquiry_.assume("the job is of the vanilla, Java or VM universe");
    if (inquiry_.isImpossible(jobScenario())) universes_ = "true";
    Scenario other = jobScenario();
    other.require("JobUniverse != 13", kWaitingJob);
    const auto runsMachines = [](const OfferedSlot& offer) {
      return offer.kind->startd->knob("VM_TYPE").isSet();
    };
    if (std::ranges::none_of(offers_, runsMachines) && inquiry_.isImpossible(other))
      inquiry_.doubt(selector_.text,
                     "no host sets VM_TYPE, without which a startd refuses a job of the VM universe");
  }

  bool addOpeningFor(const classad::Ad& job) {
    for (const bool largest : {true, false}) {
      for (const OfferedSlot& offer : offers_) {
        auto [scenario, slot] = meeting(inquiry_, offer, job);
        if (largest) requireLargest(scenario, slot);
        scenario.require(starts(scenario, offer, slot));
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
      for (const std::string& name : namesRead_) {
        const facts::SlotLife life = facts::slotLifeOf(name, inquiry_.pool().version());
        if ((life == facts::SlotLife::Steady || life == facts::SlotLife::Probed) &&
            opening.kind->plan->findResource(name) == nullptr && !opening.kind->attributes.has(name) &&
            !facts::isListedIn("Cpus Memory Disk GPUs Total* SlotID SlotType* MyType TargetType", name))
          inquiry_.assume(cat("a machine has the ", name, " that the policy asks for"));
        if (life == facts::SlotLife::Measured && name != "MyCurrentTime")
          inquiry_.assume(cat("a machine at times has the ", name, " that the policy asks for"));
      }
    }
  }

  Inquiry& inquiry_;
  const Selector& selector_;
  const pool::Daemon* schedd_;
  const std::vector<Gate>& gates_;
  // By the policy that stands between a job and its start.
  NameSet namesRead_;
  std::string_view universes_;
  // Each kind of slot with each negotiator, and the states of them that have been found to take some job.
  std::vector<OfferedSlot> offers_;
  std::vector<OfferedSlot> openings_;
  std::vector<const SlotKind*> elsewhere_;
};

}  // namespace

std::optional<Counterexample> findRefusedJob(Inquiry& inquiry) {
  inquiry.assume("the job is in the queue, and its submit file requires only the resources that it requests");
  inquiry.assume("its submitter is within its share, its quota and its concurrency limits");
  inquiry.assume("the daemons can reach one another, and trust one another");
  inquiry.assume("a machine has the submit host's platform, and what the job's universe needs, such as Java");
  inquiry.assume("a machine whose size is not stated is as large as the job needs");
  for (const SubmitGates& gates : inquiry.queues().gates()) {
    if (auto refused = StartCoverage(inquiry, gates).run()) return refused;
  }
  return std::nullopt;
}

}  // namespace condor_policy::prove
