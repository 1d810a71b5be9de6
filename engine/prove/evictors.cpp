#include "engine/prove/evictors.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/prove/given_policy.h"
#include "engine/schedd/periodic_policy.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using pool::Daemon;
using pool::DaemonKind;
using pool::Knob;

constexpr std::string_view kStartdExits =
    "the startd exits, with all its jobs, if this is neither true nor false";

bool losesDigits(double rank) { return asAdvertised(rank) < rank; }

bool rankMayLoseDigits(const SlotKind& kind, const Property& property) {
  if (const NameSet read = kind.namesBehind({"Rank"});
      std::ranges::all_of(read, [&kind](const std::string& name) { return kind.attributes.has(name); })) {
    const classad::Value constant = classad::evaluateAttribute("Rank", kind.attributes);
    if (constant.isNumber()) return losesDigits(constant.toNumber().value_or(0));
  }
  bool hasReal = false;
  bool hasLong = false;
  bool calculates = false;
  std::vector<classad::Expr> parts = {property.job.expr, property.by.expr};
  for (const std::string& name : kind.namesBehind({"Rank"})) parts.push_back(kind.attributes.find(name));
  for (const classad::Expr& part : parts) {
    classad::forEachNode(part, [&](const classad::Expr& node) {
      using classad::Op;
      hasReal |= node.literal().type() == classad::Type::Real || node.isCall("real");
      hasLong |= losesDigits(node.literal().toNumber().value_or(0));
      calculates |= node.op() == Op::Add || node.op() == Op::Subtract || node.op() == Op::Multiply ||
                    node.op() == Op::Divide;
    });
  }
  return hasLong || (hasReal && calculates);
}

// CurrentRank reaches the negotiator with 16 digits, so it may be less than the same RANK worked out afresh.
Evictor roundedRank(const Inquiry& inquiry, const SlotKind& kind, const Negotiator& negotiator) {
  const auto add = [&kind, &negotiator, &by = inquiry.property().by](Scenario& scenario, Placement,
                                                                     Placement running) -> EvictorStep {
    const AdId job = scenario.addRequest("waiting job", by, negotiator, running.slot);
    const negotiator::SlotTests& tests = negotiator.tests();
    for (const negotiator::MatchTest* test :
         {&tests.inPool, &tests.standsAlone, &tests.retired, &tests.jobAccepts, &tests.slotAccepts})
      scenario.require(*test, running.slot, scenario.asOffered(job));
    scenario.require(
        "MY.Rank == MY.CurrentRank && (MY.CurrentRank > 1e15 || MY.CurrentRank < -1e15 || "
        "MY.CurrentRank * 1024 != int(MY.CurrentRank * 1024))",
        running.slot, job);
    const Teller tell = [&kind, job, slot = running.slot](Story& story) {
      story.result().cause = Cause::RankPreemption;
      story.result().summary =
          "for a job of equal RANK, since the slot advertises a rank with too few digits";
      story.introduce(job, "waiting job");
      story.tell(cat(story.when(slot), " the waiting job takes ", story.nameOf(slot),
                     ": its RANK is more than the 16 digits of CurrentRank; use small whole numbers"),
                 *kind.startd, *kind.knobOf("Rank"));
      story.blame();
      return losesDigits(classad::evaluateAttribute("CurrentRank", story.ad(slot)).toNumber().value_or(0));
    };
    return {tell, job};
  };
  return {"no job of equal RANK takes its slot by a rounding error", negotiator.policy().earlyPreemption, add,
          &negotiator};
}

void addPreemptors(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  const Selector& by = inquiry.property().by;
  for (const Negotiator* negotiator : inquiry.negotiatorsFor(kind)) {
    const std::vector<Way> ways = waysToPreempt(inquiry, *negotiator, kind);
    if (ways.empty()) inquiry.ruleOut("the negotiator does not preempt at all", kind.hosts);
    for (const Way way : ways) {
      const bool byRank = way.kind == negotiator::MatchKind::RankPreemption;
      const auto add = [negotiator, way, byRank, &by](Scenario& scenario, Placement start,
                                                      Placement running) -> EvictorStep {
        const Preemption preemption = addPreemption(scenario, *negotiator, way, start, running, by);
        const Teller tell = [preemption, byRank](Story& story) {
          story.introduce(preemption.waiting, "waiting job");
          story.result().summary = byRank ? "for a job that RANK prefers" : "for another submitter's job";
          return tellPreemption(story, preemption);
        };
        return {tell, preemption.waiting};
      };
      evictors.push_back({byRank ? "no job takes its slot by RANK" : "no job takes its slot by user priority",
                          (negotiator->policy().earlyPreemption || retirementReadsClaim(kind)) && !way.merges,
                          add, negotiator});
    }
    if (!ways.empty() && rankMayLoseDigits(kind, inquiry.property()))
      evictors.push_back(roundedRank(inquiry, kind, *negotiator));
  }
}

EvictorStep addStartdPreempt(Scenario& scenario, Placement /*start*/, Placement running) {
  scenario.require(startd::policyTests().evictsJob, running.slot, running.job);
  return {[running](Story& story) {
    const auto [slot, job] = running;
    const SlotKind& kind = story.kindOf(slot);
    const startd::PolicyDecision verdict =
        startd::decide(story.ad(slot), story.ad(job), story.contextAt(slot));
    const bool holds = verdict.action == startd::PolicyAction::Hold;
    story.result().cause = holds ? Cause::StartdHold : Cause::StartdPreempt;
    story.result().summary = cat("by ", verdict.knob);
    story.tell(cat(story.when(slot), ' ', verdict.knob, " is true"), *kind.startd, kind.knobOf(verdict.knob),
               slot, job);
    story.blame();
    if (holds)
      story.tell("WANT_HOLD is true too, so the job is put on hold", *kind.startd, kind.knobOf("WANT_HOLD"),
                 slot, job);
    return holds || verdict.action == startd::PolicyAction::Evict;
  }};
}

Evictor systemPolicy(const Daemon& schedd, const Daemon& reader, const Knob& knob, Cause cause) {
  const auto add = [&schedd, &reader, &knob, cause](Scenario& scenario, Placement,
                                                    Placement running) -> EvictorStep {
    scenario.queueAt(running.job, schedd);
    const AdId job = scenario.asShadowed(running);
    scenario.require(schedd::periodicTest(knob.expr()), job);
    return {[&reader, &knob, cause, job](Story& story) {
      story.result().cause = cause;
      story.result().summary = cat("by ", knob.name());
      story.tell(cat(story.when(job), ' ', knob.name(), " is true, so the job is ",
                     cause == Cause::SystemHold ? "put on hold" : "removed"),
                 reader, &knob, job, {});
      story.blame();
      return story.holds(schedd::periodicTest(knob.expr()), job);
    }};
  };
  return {cat(knob.name(), " is never true while it runs"), false, add};
}

void addSystemPolicies(Inquiry& inquiry, const Daemon& schedd, const Daemon& reader,
                       std::set<std::string>& seen, std::vector<Evictor>& evictors) {
  for (const auto& [base, cause] : {std::pair("SYSTEM_PERIODIC_HOLD", Cause::SystemHold),
                                    std::pair("SYSTEM_PERIODIC_REMOVE", Cause::SystemRemove)}) {
    for (const Knob* knob : periodicKnobs(inquiry, reader, base)) {
      if (seen.insert(cat(schedd.host().name(), ' ', knob->name(), '=', knob->text())).second)
        evictors.push_back(systemPolicy(schedd, reader, *knob, cause));
    }
  }
  if (const Knob& vacate = reader.knob("SYSTEM_PERIODIC_VACATE"); vacate.isSet()) {
    inquiry.remark(
        {vacate.valueSpan(), "SYSTEM_PERIODIC_VACATE evicts nothing, since HTCondor never evaluates it"});
  }
}

// It picks a partitionable slot, and drains that slot's whole machine.
Evictor drain(Inquiry& inquiry, const Daemon& defrag, const SlotKind& picked) {
  const Knob& requirements = inquiry.consult(defrag.knob("DEFRAG_REQUIREMENTS"));
  const Knob& whole = inquiry.consult(defrag.knob("DEFRAG_WHOLE_MACHINE_EXPR"));
  const std::string schedule = toLower(inquiry.consult(defrag.knob("DEFRAG_DRAINING_SCHEDULE")).text());
  const bool graceful = schedule.empty() || schedule == "graceful";
  if (const Knob* start = drainingStart(defrag, *picked.startd)) {
    inquiry.doubt(start->valueSpan(),
                  "a job that starts on a draining machine is not promised its retirement, "
                  "which is not modelled");
  }
  const NameSet behindRetirement = picked.namesBehind({"MaxJobRetirementTime"});
  if (graceful && (behindRetirement.contains("Start") || behindRetirement.contains("Requirements"))) {
    inquiry.doubt(picked.knobOf("MaxJobRetirementTime")->valueSpan(),
                  "this reads START, which a drain replaces; that is not modelled");
  }
  const auto add = [&, graceful](Scenario& scenario, Placement, Placement running) -> EvictorStep {
    const AdId parent = scenario.parts()[running.slot].kind == &picked
                            ? scenario.addParent(running.slot, nullptr)
                            : scenario.addIdleSlot("partitionable slot", picked, nullptr, running.slot);
    if (requirements.isSet()) scenario.require(requirements.expr(), parent);
    scenario.require(solve::notTrue(scenario.term(whole.expr(), parent)));
    return {[&, graceful, parent](Story& story) {
      story.result().cause = Cause::Drain;
      story.result().summary = "when defrag drains its machine";
      story.introduce(parent, "partitionable slot");
      story.tell(cat(story.when(parent), " defrag drains its machine"), defrag,
                 defrag.knob("DEFRAG_DRAINING_MACHINES_PER_HOUR"));
      story.blame();
      if (!graceful)
        story.tell("this schedule leaves no time for retirement", defrag,
                   defrag.knob("DEFRAG_DRAINING_SCHEDULE"));
      return !story.holds(whole.expr(), parent) &&
             (!requirements.isSet() || story.holds(requirements.expr(), parent));
    }};
  };
  return {"defrag does not drain it", graceful, add};
}

void addDrains(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  const std::vector<const Daemon*> defrags =
      inquiry.pool().daemonsWith(kind.startd->host(), DaemonKind::Defrag);
  if (defrags.empty()) inquiry.assume("no host that was left out runs condor_defrag");
  for (const Daemon* defrag : defrags) {
    for (const char* name : {"DEFRAG_DRAINING_MACHINES_PER_HOUR", "DEFRAG_MAX_CONCURRENT_DRAINING",
                             "DEFRAG_MAX_WHOLE_MACHINES", "DEFRAG_INTERVAL"})
      inquiry.consult(defrag->knob(name));
    if (!drainsAtAll(*defrag)) continue;
    for (const SlotKind& other : inquiry.kinds()) {
      if (other.partitionable && std::ranges::find_first_of(other.hosts, kind.hosts) != other.hosts.end())
        evictors.push_back(drain(inquiry, *defrag, other));
    }
  }
}

// The machine sleeps if every slot says so, and the startd does not look at claims.
void addHibernation(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  const Knob& interval = inquiry.consult(kind.startd->knob("HIBERNATE_CHECK_INTERVAL"));
  if (!kind.attributes.has("HIBERNATE") || !interval.isSet() ||
      (interval.integer() && interval.integer() <= 0))
    return;
  const auto add = [&kind](Scenario& scenario, Placement, Placement running) -> EvictorStep {
    const classad::Expr& hibernates = startd::policyTests().hibernates;
    scenario.require(hibernates, running.slot, running.job);
    if (kind.partitionable) scenario.require(hibernates, scenario.addParent(running.slot, nullptr));
    return {[&kind, running](Story& story) {
      story.result().cause = Cause::Hibernate;
      story.result().summary = "when its machine goes to sleep";
      story.tell(cat(story.when(running.slot),
                     " HIBERNATE names a sleep state, and the startd kills every job, with no retirement"),
                 *kind.startd, kind.knobOf("HIBERNATE"), running.slot, running.job);
      story.blame();
      return story.holds(startd::policyTests().hibernates, running.slot, running.job);
    }};
  };
  evictors.push_back({"HIBERNATE does not put its machine to sleep", false, add});
}

// A startd takes a claim from any negotiator that sees its ad.
void addOtherPools(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  std::set<std::string> others = collectorsOf(*kind.startd);
  const std::vector<const Daemon*> negotiators =
      inquiry.pool().daemonsWith(kind.startd->host(), DaemonKind::Negotiator);
  if (others.size() <= std::max<std::size_t>(negotiators.size(), 1)) return;
  for (const Daemon* negotiator : negotiators) {
    for (const std::string& own : collectorsOf(*negotiator)) others.erase(own);
  }
  if (others.empty())
    return inquiry.assume("each of the pool's central managers has the negotiator config that was given");
  evictors.push_back(
      {.ruledOut = "its retirement keeps another pool's negotiator from its slot",
       .waitsForRetirement = true,
       .add = [](Scenario&, Placement, Placement) { return EvictorStep(); },
       .doubt = Note{kind.startd->knob("COLLECTOR_HOST").valueSpan(),
                     cat("the startd also reports to ", listInWords({others.begin(), others.end()}, "and", 3),
                         ", and a negotiator there, whose config was not given, may preempt")}});
}

void doubtOtherEndings(Inquiry& inquiry, const SlotKind& kind) {
  const Daemon& startd = *kind.startd;
  const Knob& reactivate = startd.host().viewAs("STARTER").knob("CHECK_REACTIVATE_AFTER_CHECKPOINT");
  if (reactivate.boolean() == true && inquiry.property().job.reads("SuccessCheckpointExitCode")) {
    inquiry.doubt(reactivate.valueSpan(),
                  "a job that exits to take a checkpoint is not restarted on a claim that has ended, which "
                  "is not modelled");
  } else if (reactivate.boolean() == true) {
    inquiry.assume(
        "the job does not exit to take a checkpoint, after which an old claim does not restart it");
  }
  doubtUndecidedOwner(inquiry, kind);
  // The eviction of a job that the promise does not cover may bring the startd down.
  const Knob* const wantVacate = kind.knobOf("WANT_VACATE");
  if (!wantVacate->isDefault() && (inquiry.property().job || inquiry.property().within)) {
    Scenario scenario = inquiry.scenario();
    const Placement other = scenario.addLater(scenario.addStart("job", kind, {}), {}, {});
    const classad::Expr value = startd::effectiveValue(
        *facts::findPolicyExpression("WANT_VACATE").value_or(facts::PolicyName()).expression);
    scenario.require(
        solve::negated(solve::is(solve::Outcome::Number, scenario.term(value, other.slot, other.job))));
    if (!inquiry.isImpossible(scenario)) inquiry.doubt(wantVacate->valueSpan(), std::string(kStartdExits));
  }
  if (kind.backfill) {
    inquiry.doubt(startd.knob(cat("SLOT_TYPE_", kind.planned.type, "_BACKFILL")).valueSpan(),
                  "a job on a backfill slot gives way to the other slots, which is not modelled");
  }
}

}  // namespace

void doubtUndecidedOwner(Inquiry& inquiry, const SlotKind& kind) {
  const Knob* const isOwner = kind.knobOf("IsOwner");
  if (isOwner->isDefault()) return;
  Scenario scenario = inquiry.scenario();
  const AdId slot = scenario.addIdleSlot("slot", kind, nullptr);
  scenario.require(solve::negated(solve::is(solve::Outcome::Number, scenario.term("MY.IsOwner", slot))));
  if (!inquiry.isImpossible(scenario)) inquiry.doubt(isOwner->valueSpan(), std::string(kStartdExits));
}

std::set<std::string> collectorsOf(const Daemon& daemon) {
  std::set<std::string> machines;
  for (const std::string& item : daemon.knob("COLLECTOR_HOST").list())
    machines.insert(toLower(item.substr(0, item.find_first_of(":?"))));
  return machines;
}

std::vector<const Knob*> periodicKnobs(Inquiry& inquiry, const Daemon& reader, std::string_view base) {
  if (reader.version() >= schedd::kFirstWithNamedPolicies)
    inquiry.consultSetting(reader.knob(cat(base, "_NAMES")));
  // One that does not parse is logged and ignored.
  return allThat(schedd::systemPolicyKnobs(reader, base), [&inquiry](const Knob* knob) {
    return inquiry.consult(*knob).isSet() && !isMalformed(*knob);
  });
}

bool retirementReadsClaim(const SlotKind& kind) {
  return std::ranges::any_of(kind.namesBehind({"MaxJobRetirementTime"}), [](const std::string& name) {
    return startsWithIgnoreCase(name, "Preempting");
  });
}

const Knob* drainingStart(const Daemon& defrag, const Daemon& startd) {
  const Knob& own = defrag.knob("DEFRAG_DRAINING_START_EXPR");
  const Knob& start = own.isSet() ? own : startd.knob("DEFAULT_DRAINING_START_EXPR");
  const bool isNever =
      !start.isSet() || (classad::references(start.expr()).empty() && start.boolean() == false);
  return isNever ? nullptr : &start;
}

std::vector<Evictor> evictorsOf(Inquiry& inquiry, const SlotKind& kind) {
  std::vector<Evictor> evictors;
  addPreemptors(inquiry, kind, evictors);
  if (kind.attributes.has("DedicatedScheduler")) {
    for (const Daemon* schedd : inquiry.pool().daemonsWith(kind.startd->host(), DaemonKind::Schedd)) {
      const Knob& knob = schedd->knob("SCHEDD_PREEMPTION_REQUIREMENTS");
      if (knob.isSet() && knob.boolean() != false && schedd->knob("SCHEDD_PREEMPTION_RANK").isSet()) {
        inquiry.doubt(knob.valueSpan(), "how one parallel job preempts another is not modelled");
      }
    }
  }
  addOtherPools(inquiry, kind, evictors);
  if (inquiry.property().by) return evictors;

  evictors.push_back({"PREEMPT does not evict it", true, addStartdPreempt});
  std::set<std::string> seen;
  for (const Daemon* schedd : inquiry.daemonsFor(kind, DaemonKind::Schedd)) {
    addSystemPolicies(inquiry, *schedd, *schedd, seen, evictors);
    addSystemPolicies(inquiry, *schedd, schedd->host().viewAs("SHADOW"), seen, evictors);
    addGivenPolicies(inquiry, *schedd, evictors);
  }
  if (seen.empty())
    inquiry.ruleOut("no submit host has a SYSTEM_PERIODIC_HOLD or SYSTEM_PERIODIC_REMOVE for it", kind.hosts);
  addDrains(inquiry, kind, evictors);
  addHibernation(inquiry, kind, evictors);
  doubtOtherEndings(inquiry, kind);
  return evictors;
}

}  // namespace condor_policy::prove
