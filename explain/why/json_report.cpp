#include "explain/why/json_report.h"

#include <array>

#include "engine/source/text.h"
#include "explain/eviction/advice.h"
#include "explain/eviction/wording.h"
#include "explain/match/report.h"
#include "explain/why/summary.h"
#include "explain/why/timeline.h"
#include "lint/report/json_report.h"

namespace condor_policy::why {
namespace {

using eviction::CitedSetting;
using eviction::JobStory;
using eviction::RunVerdict;
using eviction::Setback;
using history::Run;

// In the order of Ending.
constexpr std::array kEndingNames = {"running", "evicted", "exited", "requeued", "failed", "unclear"};

Json timeJson(const std::optional<history::LogTime>& time) { return time ? Json(time->text()) : Json(); }

Json runJson(const JobStory& story, std::size_t index) {
  const Run& run = story.history.runs[index];
  return Json::object({{"run", index + 1},
                       {"slot", textOrNull(run.slot)},
                       {"machine", textOrNull(run.machine())},
                       {"start", timeJson(run.start)},
                       {"end", timeJson(run.end)},
                       {"seconds", run.seconds()}});
}

Json settingJson(const CitedSetting& setting) {
  return Json::object({{"knob", setting.knob},
                       {"host", textOrNull(setting.host)},
                       {"value", setting.value},
                       {"origin", setting.origin},
                       {"span", toJson(setting.span)},
                       {"clause", textOrNull(setting.clause)},
                       {"remarks", Json::array(setting.remarks)}});
}

Json adviceJson(const eviction::Advice& advice) {
  return Json::object(
      {{"owner", Json::array(advice.owner)}, {"administrator", Json::array(advice.administrator)}});
}

Json diagnosisJson(const std::optional<hold::Diagnosis>& found) {
  if (!found) return {};
  return Json::object({{"kind", found->kind},
                       {"what", found->what},
                       {"fix", textOrNull(found->fix)},
                       {"subject", textOrNull(found->subject)},
                       {"command", textOrNull(found->command)},
                       {"suggested_mb", found->megabytes > 0 ? Json(found->megabytes) : Json()}});
}

// What evictions and holds both have.
void addProof(Json& json, const history::Logs& all, const JobStory& story, const Setback& setback) {
  const RunVerdict& verdict = story.verdictOf(setback);
  const auto evidenceJson = [&all](const eviction::Evidence& evidence) {
    return Json::object({{"file", all.files[evidence.line.file].path},
                         {"line", evidence.line.number},
                         {"text", evidence.line.text},
                         {"meaning", textOrNull(evidence.meaning)}});
  };
  json.set("summary", cat("It ", eviction::describeSetback(story, setback), "."))
      .set("reason", textOrNull(verdict.reason))
      .set("code", verdict.code)
      .set("subcode", verdict.subcode)
      .set("diagnosis", diagnosisJson(verdict.diagnosis))
      .set("evidence", Json::array(verdict.evidence, evidenceJson))
      .set("settings", Json::array(verdict.settings, settingJson))
      .set("remarks", Json::array(verdict.remarks))
      .set("advice", adviceJson(eviction::adviseOn(story, setback)));
}

Json evictionInFull(const history::Logs& all, const JobStory& story, const Setback& setback) {
  constexpr std::array kPilotEnds = {"", "unknown", "on-time", "early"};
  const RunVerdict& verdict = story.verdictOf(setback);
  const auto fetchJson = [](const eviction::Fetch& fetch) {
    return Json::object(
        {{"command", fetch.command}, {"purpose", fetch.purpose}, {"argument", fetch.argument}});
  };
  Json json = evictionInBrief(story, *setback.run);
  addProof(json, all, story, setback);
  const Json pilot = Json::object({{"site", textOrNull(story.history.runs[*setback.run].pilot.site)},
                                   {"end", kPilotEnds.at(static_cast<std::size_t>(verdict.pilotEnd))}});
  return json.set("by_job", verdict.byJob ? Json(verdict.byJob->text()) : Json())
      .set("by_elimination", verdict.byElimination)
      .set("pilot", verdict.pilotEnd == eviction::PilotEnd::None ? Json() : pilot)
      .set("fetch", Json::array(verdict.fetches, fetchJson));
}

Json holdJson(const history::Logs& all, const JobStory& story, const Setback& setback) {
  Json json = Json::object({{"job", story.history.job.text()},
                            {"run", setback.run ? Json(*setback.run + 1) : Json()},
                            {"time", timeJson(setback.time)},
                            {"machine", textOrNull(setback.machine)},
                            {"knob", textOrNull(story.verdictOf(setback).knob)},
                            {"released", setback.release.has_value()}});
  addProof(json, all, story, setback);
  return json;
}

Json jobJson(const JobAnswer& job) {
  const JobStory& story = job.story;
  Json runs = Json::array();
  for (std::size_t i = 0; i < story.verdicts.size(); ++i)
    runs.push(
        runJson(story, i).set("ending", kEndingNames.at(static_cast<std::size_t>(story.verdicts[i].ending))));
  const auto momentJson = [](const Moment& moment) {
    return Json::object({{"time", timeJson(moment.time)}, {"what", trim(moment.what)}});
  };
  const auto patternJson = [](const RunPattern& pattern) {
    return Json::object({{"kind", pattern.kind}, {"what", pattern.what}, {"advice", pattern.advice}});
  };
  return Json::object({{"job", story.history.job.text()},
                       {"owner", textOrNull(story.history.owner())},
                       {"submit_host", textOrNull(story.history.submitHost())},
                       {"node", textOrNull(story.history.node())},
                       {"state", stateName(story.state)},
                       {"trouble", textOrNull(job.trouble)},
                       {"summary", job.summary},
                       {"patterns", Json::array(job.patterns, patternJson)},
                       {"advice", adviceJson(job.advice())},
                       {"waiting", job.waiting ? explanation::toJson(*job.waiting) : Json()},
                       {"seconds_lost", story.secondsLost()},
                       {"runs", std::move(runs)},
                       {"timeline", Json::array(timelineOf(story), momentJson)}});
}

Json dagJson(const DagProgress& dag) {
  const auto nodeJson = [](const OpenNode& node) {
    return Json::object({{"node", node.name},
                         {"job", node.job.text()},
                         {"state", node.state},
                         {"summary", cat("It ", node.what, ".")}});
  };
  return Json::object({{"name", textOrNull(dag.name)},
                       {"dagman_cluster", dag.manager},
                       {"nodes_done", dag.done},
                       {"open_nodes", Json::array(dag.open, nodeJson)}});
}

}  // namespace

Json evictionInBrief(const JobStory& story, std::size_t run) {
  const RunVerdict& verdict = story.verdicts[run];
  Json json = Json::object({{"job", story.history.job.text()},
                            {"cause", verdict.cause() ? Json(eviction::causeName(*verdict.cause())) : Json()},
                            {"possible", Json::array(verdict.possible, eviction::causeName)},
                            {"by", textOrNull(verdict.by)},
                            {"knob", textOrNull(verdict.knob)}});
  const Json place = runJson(story, run);
  for (const auto& [key, value] : place.members()) json.set(key, value);
  const eviction::LostWork lost = story.lostIn(run);
  json.set("seconds_lost", lost.seconds)
      .set("core_hours_lost", lost.coreHours)
      .set("gpu_hours_lost", lost.gpuHours);
  return json;
}

Json answerJson(const history::Logs& all, const WhyAnswer& answer) {
  Json evictions = Json::array();
  Json holds = Json::array();
  for (const JobAnswer& job : answer.jobs) {
    for (const Setback& setback : job.story.setbacks) {
      if (job.story.isEviction(setback)) evictions.push(evictionInFull(all, job.story, setback));
      if (setback.held) holds.push(holdJson(all, job.story, setback));
    }
  }
  const auto idOf = [&answer](std::size_t job) { return answer.jobs[job].story.history.job.text(); };
  const auto groupJson = [&idOf](const TroubleGroup& group) {
    return Json::object({{"cause", group.cause}, {"jobs", Json::array(group.jobs, idOf)}});
  };
  const auto findingJson = [](const lint::Report& report) { return lint::toJson(report); };
  Json cycle = answer.cycle ? explanation::toJson(answer.cycle->answer) : Json();
  if (answer.cycle) cycle.set("agrees_with_logs", answer.cycle->agreesWithLogs);
  return Json::object({{"evictions", std::move(evictions)},
                       {"holds", std::move(holds)},
                       {"jobs", Json::array(answer.jobs, jobJson)},
                       {"jobs_seen", answer.jobsSeen},
                       {"groups", Json::array(answer.groups, groupJson)},
                       {"dags", Json::array(answer.dags, dagJson)},
                       {"cycle", std::move(cycle)},
                       {"findings", Json::array(answer.findings, findingJson)}});
}

void addCommands(Json& report, const live::PoolQuery& query, const std::vector<std::string>& gaps) {
  const auto callJson = [](const live::ToolCall& call) {
    return Json::object({{"command", call.command},
                         {"file", call.printed ? Json(call.file) : Json()},
                         {"failure", textOrNull(call.failure)}});
  };
  Json missing = Json::array(describeFailures(query));
  for (const std::string& gap : gaps) missing.push(gap);
  report.set("commands", query.lacksTools() ? Json::array() : Json::array(query.calls(), callJson));
  report.set("missing", std::move(missing));
}

void addFiles(Json& report, const history::Logs& all) {
  Json files = Json::array();
  for (const history::LogFile& file : all.files) {
    if (file.kinds.empty()) continue;
    files.push(Json::object({{"path", file.path},
                             {"kinds", Json::array(file.kinds, history::kindName)},
                             {"first", timeJson(file.first)},
                             {"last", timeJson(file.last)}}));
  }
  report.set("files", std::move(files));
  report.set("warnings", Json::array(all.warnings, [](const Diagnostic& one) { return toJson(one); }));
}

}  // namespace condor_policy::why
