#include "engine/prove/evictors.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using pool::Daemon;
using pool::DaemonKind;
using pool::Knob;

// A job's own policy, which the submit host may write into it.
constexpr std::string_view kJobPolicyAttributes =
    "PeriodicHold PeriodicRemove PeriodicVacate TimerRemove AllowedJobDuration AllowedExecuteDuration "
    "MaxJobRetirementTime JobMaxVacateTime";

void addPreemptors(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  const Selector& by = inquiry.property().by;
  for (const Negotiator* negotiator : inquiry.negotiatorsFor(kind)) {
    const std::vector<Way> ways = waysToPreempt(inquiry, *negotiator, kind);
    if (ways.empty()) inquiry.ruleOut("the negotiator does not preempt at all", kind.hosts);
    for (const Way way : ways) {
      const bool byRank = way.kind == negotiator::MatchKind::RankPreemption;
      const auto add = [negotiator, way, byRank, &by](Scenario& scenario, Placement start,
                                                      Placement running) -> Teller {
        const Preemption preemption = addPreemption(scenario, *negotiator, way, start, running, by);
        return [preemption, byRank](Story& story) {
          story.introduce(preemption.waiting, "waiting job");
          story.result().summary = byRank ? "for a job that RANK prefers" : "for another submitter's job";
          return tellPreemption(story, preemption);
        };
      };
      evictors.push_back({byRank ? "no job takes its slot by RANK" : "no job takes its slot by user priority",
                          negotiator->policy.earlyPreemption && !way.merges, add, negotiator});
    }
  }
}

Teller addStartdPreempt(Scenario& scenario, Placement /*start*/, Placement running) {
  scenario.require(startd::policyTests().evictsJob, running.slot, running.job);
  return [running](Story& story) {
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
  };
}

Evictor systemPolicy(const Daemon& reader, const Knob& knob, Cause cause) {
  const auto add = [&reader, &knob, cause](Scenario& scenario, Placement, Placement running) -> Teller {
    scenario.require(knob.expr(), running.job);
    return [&reader, &knob, cause, job = running.job](Story& story) {
      story.result().cause = cause;
      story.result().summary = cat("by ", knob.name());
      story.tell(cat(story.when(job), ' ', knob.name(), " is true, so the job is ",
                     cause == Cause::SystemHold ? "put on hold" : "removed"),
                 reader, &knob, job, {});
      story.blame();
      return story.valueOf(knob.expr(), job).isTrue();
    };
  };
  return {cat(knob.name(), " is never true while it runs"), false, add};
}

void addSystemPolicies(Inquiry& inquiry, const Daemon& reader, std::set<std::string>& seen,
                       std::vector<Evictor>& evictors) {
  for (const auto& [base, cause] : {std::pair("SYSTEM_PERIODIC_HOLD", Cause::SystemHold),
                                    std::pair("SYSTEM_PERIODIC_REMOVE", Cause::SystemRemove)}) {
    std::vector<std::string> names = {base};
    if (reader.version() >= CondorVersion{9, 7, 0}) {
      const Knob& list = inquiry.consult(reader.knob(cat(base, "_NAMES")));
      if (!list.isKnown()) inquiry.doubt({list.valueSpan(), cat(list.name(), " is not known")});
      for (const std::string& tag : list.list()) {
        if (!equalsIgnoreCase(tag, "NAMES")) names.push_back(cat(base, '_', tag));
      }
    }
    for (const std::string& name : names) {
      const Knob& knob = inquiry.consult(reader.knob(name));
      // One that does not parse is logged and ignored.
      const bool ignored = knob.parseError() != nullptr && !knob.parseError()->holeMayBeCause;
      if (knob.isSet() && !ignored && seen.insert(cat(name, '=', knob.text())).second) {
        evictors.push_back(systemPolicy(reader, knob, cause));
      }
    }
  }
  if (const Knob& vacate = reader.knob("SYSTEM_PERIODIC_VACATE"); vacate.isSet()) {
    inquiry.remark(
        {vacate.valueSpan(), "SYSTEM_PERIODIC_VACATE evicts nothing, since HTCondor never evaluates it"});
  }
}

void doubtJobEdits(Inquiry& inquiry, const Daemon& schedd) {
  std::vector<const Knob*> edits = {&schedd.knob("SUBMIT_ATTRS"), &schedd.knob("SUBMIT_EXPRS")};
  for (const std::string& name : schedd.knob("JOB_TRANSFORM_NAMES").list())
    edits.push_back(&schedd.knob("JOB_TRANSFORM_" + name));
  for (const Knob* edit : edits) {
    for (const std::string_view attribute : splitAny(kJobPolicyAttributes)) {
      if (!containsIgnoreCase(edit->text(), attribute)) continue;
      inquiry.doubt(
          {edit->nameSpan(), cat(edit->name(), " may set a job's ", attribute, ", which is not modelled")});
    }
  }
}

bool drainsAtAll(Inquiry& inquiry, const Daemon& defrag) {
  const auto isZero = [&](std::string_view name) { return inquiry.consult(defrag.knob(name)).number() == 0; };
  return !isZero("DEFRAG_DRAINING_MACHINES_PER_HOUR") && !isZero("DEFRAG_MAX_CONCURRENT_DRAINING") &&
         !isZero("DEFRAG_MAX_WHOLE_MACHINES");
}

// It picks a partitionable slot, and drains that slot's whole machine.
Evictor drain(Inquiry& inquiry, const Daemon& defrag, const SlotKind& picked) {
  const Knob& requirements = inquiry.consult(defrag.knob("DEFRAG_REQUIREMENTS"));
  const Knob& whole = inquiry.consult(defrag.knob("DEFRAG_WHOLE_MACHINE_EXPR"));
  const std::string schedule = toLower(inquiry.consult(defrag.knob("DEFRAG_DRAINING_SCHEDULE")).text());
  const bool graceful = schedule.empty() || schedule == "graceful";
  if (const Knob& start = defrag.knob("DEFRAG_DRAINING_START_EXPR");
      start.isSet() && start.boolean() != false) {
    inquiry.doubt({start.valueSpan(),
                   "a job that starts on a draining machine is not promised its retirement, "
                   "which is not modelled"});
  }
  const auto add = [&, graceful](Scenario& scenario, Placement, Placement running) -> Teller {
    const AdId parent = scenario.parts()[running.slot].kind == &picked
                            ? scenario.addParent(running.slot, nullptr)
                            : scenario.addIdleSlot("partitionable slot", picked, nullptr, running.slot);
    if (requirements.isSet()) scenario.require(requirements.expr(), parent);
    scenario.require(solve::notTrue(scenario.term(whole.expr(), parent)));
    return [&, graceful, parent](Story& story) {
      story.result().cause = Cause::Drain;
      story.result().summary = "when defrag drains its machine";
      story.introduce(parent, "partitionable slot");
      story.tell(cat(story.when(parent), " defrag drains its machine"), defrag,
                 defrag.knob("DEFRAG_DRAINING_MACHINES_PER_HOUR"));
      story.blame();
      if (!graceful)
        story.tell("this schedule leaves no time for retirement", defrag,
                   defrag.knob("DEFRAG_DRAINING_SCHEDULE"));
      return !story.valueOf(whole.expr(), parent).isTrue() &&
             (!requirements.isSet() || story.valueOf(requirements.expr(), parent).isTrue());
    };
  };
  return {"defrag does not drain it", graceful, add};
}

void addDrains(Inquiry& inquiry, const SlotKind& kind, std::vector<Evictor>& evictors) {
  const std::vector<const Daemon*> defrags =
      inquiry.pool().daemonsWith(kind.startd->host(), DaemonKind::Defrag);
  if (defrags.empty()) inquiry.assume("no host that was left out runs condor_defrag");
  for (const Daemon* defrag : defrags) {
    if (!drainsAtAll(inquiry, *defrag)) continue;
    for (const SlotKind& other : inquiry.kinds()) {
      if (other.partitionable && other.startd == kind.startd)
        evictors.push_back(drain(inquiry, *defrag, other));
    }
  }
}

void doubtOtherEndings(Inquiry& inquiry, const SlotKind& kind) {
  const Daemon& startd = *kind.startd;
  for (const Daemon* daemon : {&startd, startd.host().daemons().front()}) {
    for (const char* name : {"DAEMON_SHUTDOWN", "DAEMON_SHUTDOWN_FAST"}) {
      const Knob& knob = daemon->knob(name);
      if (knob.isSet() && knob.boolean() != false) {
        inquiry.doubt(
            {knob.valueSpan(), cat(name, " may stop the startd while a job runs, which is not modelled")});
      }
    }
  }
  if (kind.backfill) {
    inquiry.doubt({startd.knob(cat("SLOT_TYPE_", kind.type, "_BACKFILL")).valueSpan(),
                   "a job on a backfill slot gives way to the other slots, which is not modelled"});
  }
}

}  // namespace

std::vector<Evictor> evictorsOf(Inquiry& inquiry, const SlotKind& kind) {
  std::vector<Evictor> evictors;
  addPreemptors(inquiry, kind, evictors);
  if (kind.attributes.has("DedicatedScheduler")) {
    for (const Daemon* schedd : inquiry.pool().daemonsWith(kind.startd->host(), DaemonKind::Schedd)) {
      const Knob& knob = schedd->knob("SCHEDD_PREEMPTION_REQUIREMENTS");
      if (knob.isSet() && knob.boolean() != false && schedd->knob("SCHEDD_PREEMPTION_RANK").isSet()) {
        inquiry.doubt({knob.valueSpan(), "how one parallel job preempts another is not modelled"});
      }
    }
  }
  if (inquiry.property().by) return evictors;

  evictors.push_back({"PREEMPT does not evict it", true, addStartdPreempt});
  std::set<std::string> seen;
  for (const Daemon* schedd : inquiry.daemonsFor(kind, DaemonKind::Schedd)) {
    addSystemPolicies(inquiry, *schedd, seen, evictors);
    addSystemPolicies(inquiry, schedd->host().viewAs("SHADOW"), seen, evictors);
    doubtJobEdits(inquiry, *schedd);
  }
  if (seen.empty())
    inquiry.ruleOut("the schedd has no SYSTEM_PERIODIC_HOLD or SYSTEM_PERIODIC_REMOVE", kind.hosts);
  addDrains(inquiry, kind, evictors);
  doubtOtherEndings(inquiry, kind);
  return evictors;
}

}  // namespace condor_policy::prove
