#include <set>
#include <utility>

#include "explain/cycle/report.h"

namespace condor_policy::cycle {
namespace {

Json matchJson(const MatchRow& row) {
  const negotiator::Match& match = row.match;
  return Json::object({{"cycle", match.cycle},
                       {"job", row.job},
                       {"submitter", match.submitter},
                       {"slot", match.slot},
                       {"outcome", negotiator::kindName(match.kind)},
                       {"victims", Json::array(match.victims)},
                       {"tie", match.tie},
                       {"uncertain", match.uncertain}});
}

Json startJson(const StartRow& row) {
  return Json::object({{"cycle", row.start.cycle},
                       {"job", row.job},
                       {"slot", row.start.slot},
                       {"machine", row.start.machine},
                       {"from_leftovers", row.start.fromLeftovers}});
}

Json placementJson(const std::vector<StartRow>& starts) {
  std::vector<Json::Member> members;
  std::set<std::size_t> placed;
  for (const StartRow& row : starts) {
    if (row.runs && placed.insert(row.start.job).second) members.emplace_back(row.job, row.start.machine);
  }
  return Json::object(std::move(members));
}

Json evictionJson(const EvictionRow& row) {
  const startd::EvictionTimes& times = row.times;
  const auto ifKnown = [&times](Json value) { return times.cannotTell ? Json() : std::move(value); };
  return Json::object({{"cycle", row.cycle},
                       {"job", textOrNull(row.job)},
                       {"submitter", row.submitter},
                       {"slot", row.slot},
                       {"by", row.by},
                       {"cause", negotiator::kindName(row.kind)},
                       {"graceful", ifKnown(times.graceful)},
                       {"signal_after", ifKnown(times.signalAfter)},
                       {"kill_after", ifKnown(times.killAfter)}});
}

Json idleJson(const std::vector<IdleGroup>& groups) {
  Json jobs = Json::array();
  for (const IdleGroup& group : groups) {
    for (const auto& [submitter, names] : group.jobsBySubmitter) {
      for (const std::string& job : names) {
        jobs.push(Json::object({{"job", job},
                                {"submitter", submitter},
                                {"reason", negotiator::reasonName(group.reason)},
                                {"message", group.why}}));
      }
    }
  }
  return jobs;
}

Json machineJson(const MachineLoad& machine) {
  return Json::object({{"name", machine.name},
                       {"cores", machine.cores},
                       {"busy_cores", machine.busyCores},
                       {"new_cores", machine.newCores},
                       {"jobs", machine.jobs},
                       {"new_jobs", machine.newJobs}});
}

Json submitterJson(const SubmitterTally& submitter) {
  return Json::object({{"name", submitter.name},
                       {"priority", submitter.priority},
                       {"priority_assumed", submitter.priorityAssumed},
                       {"running", submitter.running},
                       {"started", submitter.started},
                       {"evicted", submitter.evicted},
                       {"idle", submitter.idle}});
}

Json groupJson(const negotiator::GroupStanding& group) {
  return Json::object({{"name", group.name},
                       {"quota", group.quota},
                       {"demand", group.demand},
                       {"allocated", group.allocated},
                       {"limit", group.limit},
                       {"usage", group.usage}});
}

}  // namespace

Json toJson(const Summary& summary) {
  return Json::object({{"condor_version", summary.version.text()},
                       {"cycles", summary.cycles},
                       {"waiting_jobs", summary.waitingJobs},
                       {"started_jobs", summary.startedJobs},
                       {"matches", Json::array(summary.matches, matchJson)},
                       {"starts", Json::array(summary.starts, startJson)},
                       {"placement", placementJson(summary.starts)},
                       {"evictions", Json::array(summary.evictions, evictionJson)},
                       {"idle", idleJson(summary.idle)},
                       {"machines", Json::array(summary.machines, machineJson)},
                       {"submitters", Json::array(summary.submitters, submitterJson)},
                       {"groups", Json::array(summary.groups, groupJson)},
                       {"assumptions", Json::array(summary.assumptions)}});
}

}  // namespace condor_policy::cycle
