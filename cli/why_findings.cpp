#include "cli/why_findings.h"

#include <algorithm>
#include <utility>

#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "engine/source/text.h"
#include "explain/eviction/settings.h"

namespace condor_policy::cli {
namespace {

// Another execute machine's settings had no part in the run.
bool isOnDecidingHost(const lint::Report& report, const pool::Daemon* startd) {
  return std::any_of(report.hosts.begin(), report.hosts.end(), [startd](const pool::Host* host) {
    return (startd != nullptr && host == &startd->host()) || !host->runs(pool::DaemonKind::Startd) ||
           host->runs(pool::DaemonKind::Negotiator) || host->runs(pool::DaemonKind::Schedd);
  });
}

bool bearsOnEviction(const lint::Report& report, const eviction::RunVerdict& verdict) {
  // With many causes open, nearly every finding would.
  if (verdict.possible.size() > 2) return false;
  for (const eviction::StopCause cause : verdict.possible) {
    const std::vector<std::string> knobs = eviction::knobsBehind(cause);
    const bool isMisspelt = report.rule->group == &lint::kKnobs && closestName(report.knob, knobs);
    if (isMisspelt || matchesAnyWildcard(report.knob, knobs)) return true;
  }
  return std::any_of(verdict.settings.begin(), verdict.settings.end(),
                     [&](const eviction::CitedSetting& setting) {
                       return setting.span && report.place().statement.contains(setting.span);
                     });
}

bool bearsOnStory(const lint::Report& report, const eviction::LogInquiry& inquiry,
                  const eviction::JobStory& story) {
  if (story.setbacks.empty()) {
    const lint::Group* group = report.rule->group;
    return report.severity != Severity::Note &&
           (group == &lint::kPreemption || group == &lint::kPlacement || group == &lint::kParallel ||
            startsWithIgnoreCase(report.knob, "SYSTEM_PERIODIC_VACATE") ||
            equalsIgnoreCase(report.knob, "RANK"));
  }
  return std::any_of(story.setbacks.begin(), story.setbacks.end(), [&](const eviction::Setback& setback) {
    const pool::Daemon* startd =
        setback.run ? eviction::startdOf(inquiry, story.history.runs[*setback.run]) : nullptr;
    return isOnDecidingHost(report, startd) && bearsOnEviction(report, story.verdictOf(setback));
  });
}

}  // namespace

Result<std::vector<lint::Report>> findingsBearingOn(const Invocation& invocation,
                                                    const eviction::LogInquiry& inquiry,
                                                    const eviction::JobStory& story) {
  const pool::Pool& pool = inquiry.pool;
  if (pool.hosts().empty()) return std::vector<lint::Report>();
  const Result<project::Project> project = findProject(invocation);
  if (!project) return project.error();
  const Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  std::vector<lint::Report> reports = lint::run(pool, *options).reports;
  std::erase_if(reports, [&](const lint::Report& report) { return !bearsOnStory(report, inquiry, story); });
  // What was gathered from the machines is in no file that could be fixed.
  if (inquiry.hostsAreMachines) return reports;
  lint::judgeFixes(reports, lint::EditedPool::unedited(pool),
                   reloader(invocation, {.version = pool.version()}));
  return reports;
}

}  // namespace condor_policy::cli
