#include "explain/eviction/json_report.h"

#include <array>

#include "engine/source/text.h"
#include "explain/eviction/advice.h"
#include "explain/eviction/timeline.h"
#include "explain/eviction/wording.h"

namespace condor_policy::eviction {
namespace {

// In the order of Ending.
constexpr std::array kEndingNames = {"running", "evicted", "exited", "requeued", "failed", "unclear"};

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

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

}  // namespace

Json evictionInBrief(const JobStory& story, std::size_t run) {
  const RunVerdict& verdict = story.verdicts[run];
  Json json = Json::object({{"job", story.history.job.text()},
                            {"cause", verdict.cause() ? Json(causeName(*verdict.cause())) : Json()},
                            {"possible", Json::array(verdict.possible, causeName)},
                            {"by", textOrNull(verdict.by)},
                            {"knob", textOrNull(verdict.knob)}});
  const Json place = runJson(story, run);
  for (const auto& [key, value] : place.members()) json.set(key, value);
  json.set("core_hours_lost", story.coreHoursLost(run));
  return json;
}

Json evictionInFull(const history::Logs& all, const JobStory& story, std::size_t run) {
  const RunVerdict& verdict = story.verdicts[run];
  const Advice advice = adviseOn(story, run);
  const auto evidenceJson = [&all](const Evidence& evidence) {
    return Json::object({{"file", all.files[evidence.line.file].path},
                         {"line", evidence.line.number},
                         {"text", evidence.line.text},
                         {"meaning", textOrNull(evidence.meaning)}});
  };
  const auto fetchJson = [](const Fetch& fetch) {
    return Json::object(
        {{"command", fetch.command}, {"purpose", fetch.purpose}, {"argument", fetch.argument}});
  };
  Json json = evictionInBrief(story, run);
  json.set("summary", cat("It was evicted ", explainEviction(story, run), "."))
      .set("by_job", verdict.byJob ? Json(verdict.byJob->text()) : Json())
      .set("by_elimination", verdict.byElimination)
      .set("reason", textOrNull(verdict.reason))
      .set("code", verdict.code)
      .set("subcode", verdict.subcode)
      .set("evidence", Json::array(verdict.evidence, evidenceJson))
      .set("settings", Json::array(verdict.settings, settingJson))
      .set("remarks", Json::array(verdict.remarks))
      .set("fetch", Json::array(verdict.fetches, fetchJson))
      .set("advice", Json::object({{"owner", Json::array(advice.owner)},
                                   {"administrator", Json::array(advice.administrator)}}));
  return json;
}

Json jobJson(const JobStory& story) {
  Json runs = Json::array();
  for (std::size_t i = 0; i < story.verdicts.size(); ++i) {
    runs.push(
        runJson(story, i).set("ending", kEndingNames.at(static_cast<std::size_t>(story.verdicts[i].ending))));
  }
  const auto momentJson = [](const Moment& moment) {
    return Json::object({{"time", timeJson(moment.time)}, {"what", trim(moment.what)}});
  };
  return Json::object({{"job", story.history.job.text()},
                       {"owner", textOrNull(story.history.owner())},
                       {"summary", summarise(story)},
                       {"seconds_lost", story.secondsLost()},
                       {"runs", std::move(runs)},
                       {"timeline", Json::array(timelineOf(story), momentJson)}});
}

Json filesJson(const history::Logs& all) {
  Json files = Json::array();
  for (const history::LogFile& file : all.files) {
    if (file.kinds.empty()) continue;
    files.push(Json::object({{"path", file.path},
                             {"kinds", Json::array(file.kinds, history::kindName)},
                             {"first", timeJson(file.first)},
                             {"last", timeJson(file.last)}}));
  }
  return files;
}

}  // namespace condor_policy::eviction
