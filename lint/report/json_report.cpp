#include "lint/report/json_report.h"

#include "engine/pool/roles.h"
#include "lint/edits.h"
#include "lint/report/scope.h"

namespace condor_policy::lint {
namespace {

Json fixJson(const Fix& fix) {
  const auto editJson = [](const Edit& edit) {
    return Json::object({{"span", toJson(edit.span)}, {"replacement", replacementText(edit)}});
  };
  return Json::object({{"description", fix.description},
                       {"safe", !fix.edits.empty() && fix.safety == Safety::Safe},
                       {"edits", Json::array(editsToShow(fix), editJson)}});
}

Json hostJson(const pool::Host* host) {
  const auto daemonJson = [](const pool::Daemon* daemon) {
    return Json::object({{"subsystem", daemon->subsystem()},
                         {"local_name", textOrNull(daemon->localName())},
                         {"inferred", daemon->presence() == pool::Presence::Inferred}});
  };
  const auto unreadJson = [](const config::UnreadFile& file) { return config::toJson(file); };
  return Json::object({{"name", host->name()},
                       {"role", pool::describeRole(*host)},
                       {"condor_version", host->version().text()},
                       {"grouped_because", textOrNull(host->layout().reason)},
                       {"checked_alone", host->layout().alone},
                       {"sample", host->layout().isSample},
                       {"pool", textOrNull(host->layout().pool)},
                       {"daemons", Json::array(host->daemons(), daemonJson)},
                       {"files", Json::array(filesOf(*host))},
                       {"unread", Json::array(host->config().unreadFiles(), unreadJson)}});
}

Json skippedJson(const Skipped& skipped) {
  return Json::object({{"missing_daemon", pool::subsystemName(skipped.missing)},
                       {"rules", Json::array(skipped.rules, [](const Rule* rule) { return rule->name; })}});
}

}  // namespace

Json toJson(const Report& report) {
  const FindingPlace& place = report.place();
  const auto noteJson = [](const Note& note) {
    return Json::object({{"message", note.message}, {"span", toJson(note.span)}});
  };
  const std::vector<FindingPlace> others(report.places.begin() + 1, report.places.end());
  return Json::object(
      {{"rule", report.rule->name},
       {"group", report.rule->group->name},
       {"severity", severityName(report.severity)},
       {"message", report.message},
       {"host", report.hosts.front()->name()},
       {"hosts", Json::array(hostNames(report))},
       {"file", place.span ? Json(place.span.file->name()) : Json()},
       {"line", place.span ? Json(place.statement.position().line) : Json()},
       {"knob", textOrNull(report.knob)},
       {"span", toJson(place.span)},
       {"also_at", Json::array(others, [](const FindingPlace& other) { return toJson(other.span); })},
       {"related", Json::array(report.related, noteJson)},
       {"evidence", Json::array(report.evidence)},
       {"fix", report.fix ? fixJson(*report.fix) : Json()}});
}

Json hostsJson(const pool::Pool& pool) { return Json::array(pool.hosts(), hostJson); }

Json toJson(const pool::Pool& pool, const LintOutcome& outcome) {
  const auto passedJson = [](const pool::PassedOver& file) {
    return Json::object({{"file", file.path}, {"reason", file.why}, {"doubtful", file.isDoubtful}});
  };
  return Json::object(
      {{"condor_version", pool.version().text()},
       {"findings", Json::array(outcome.reports, [](const Report& report) { return toJson(report); })},
       {"summary", Json::object({{"errors", outcome.count(Severity::Error)},
                                 {"warnings", outcome.count(Severity::Warning)},
                                 {"notes", outcome.count(Severity::Note)},
                                 {"suppressed", outcome.suppressed},
                                 {"baselined", outcome.baselined},
                                 {"mended_since_baseline", outcome.mended},
                                 {"not_read", leftOutOf(pool).unread().size()}})},
       {"project_file", textOrNull(pool.layout().projectFile)},
       {"unlisted", Json::array(unlistedFiles(pool))},
       {"hosts", hostsJson(pool)},
       {"passed_over", Json::array(pool.layout().passedOver, passedJson)},
       {"assumptions", Json::array(assumptionsOf(pool))},
       {"skipped", Json::array(outcome.skipped, skippedJson)}});
}

}  // namespace condor_policy::lint
