#include "explain/findings/bearing.h"

#include <algorithm>

#include "engine/source/text.h"
#include "explain/eviction/settings.h"

namespace condor_policy::explanation {
namespace {

// Another execute machine's settings had no part in the run.
bool isOnDecidingHost(const lint::Report& report, const pool::Daemon* startd) {
  return std::ranges::any_of(report.hosts, [startd](const pool::Host* host) {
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
  return std::ranges::any_of(verdict.settings, [&](const eviction::CitedSetting& setting) {
    return setting.span && report.place().statement.contains(setting.span);
  });
}

bool bearsOnStory(const lint::Report& report, const eviction::LogInquiry& inquiry,
                  const eviction::JobStory& story) {
  if (story.setbacks.empty()) {
    const lint::RuleGroup* group = report.rule->group;
    return report.severity != Severity::Note &&
           (group == &lint::kPreemption || group == &lint::kPlacement || group == &lint::kParallel ||
            startsWithIgnoreCase(report.knob, "SYSTEM_PERIODIC_VACATE") ||
            equalsIgnoreCase(report.knob, "RANK"));
  }
  return std::ranges::any_of(story.setbacks, [&](const eviction::Setback& setback) {
    const pool::Daemon* startd =
        setback.run ? eviction::startdOf(inquiry, story.history.runs[*setback.run]) : nullptr;
    return isOnDecidingHost(report, startd) && bearsOnEviction(report, story.verdictOf(setback));
  });
}

// Whether a rule of this group can have anything to say of such an answer.
bool mayBearOn(const lint::RuleGroup& group, const Explanation& answer) {
  const auto hasTopic = [&answer](Topic topic) {
    return hasItem(answer.steps, topic, &ReasoningStep::topic);
  };
  if (&group == &lint::kParallel) return hasTopic(Topic::Parallel);
  if (&group == &lint::kPlacement) return !answer.victims.empty() || hasTopic(Topic::Claim);
  return &group != &lint::kSchedd && &group != &lint::kTransforms && &group != &lint::kSubmit &&
         &group != &lint::kSecurity && &group != &lint::kProject;
}

bool bearsOn(const lint::Report& report, const Explanation& answer) {
  if (report.rule->group == &lint::kParallel) return true;
  const bool isOnItsHosts = std::ranges::any_of(
      report.hosts, [&](const pool::Host* host) { return matchesAnyWildcard(host->name(), answer.hosts); });
  if (report.rule->group != &lint::kKnobs)
    return isOnItsHosts && matchesAnyWildcard(report.knob, answer.knobs);
  // A knob that is misspelt or on the wrong host is why the real one has its default.
  const auto namesItsKnob = [&answer](const Note& note) {
    return std::ranges::any_of(splitAny(note.message),
                               [&](std::string_view word) { return hasItem(answer.knobs, word); });
  };
  return matchesAnyWildcard(report.knob, answer.knobs) || closestName(report.knob, answer.knobs) ||
         std::ranges::any_of(report.related, namesItsKnob);
}

// A finding about the negotiator needs some execute host for its example.
std::vector<std::string> hostsBehind(const Explanation& answer, const pool::Pool& pool) {
  std::vector<std::string> hosts = answer.hosts;
  const std::vector<const pool::Daemon*> startds = pool.daemons(pool::DaemonKind::Startd);
  const auto isBehind = [&](const pool::Daemon* startd) {
    return matchesAnyWildcard(startd->host().name(), hosts);
  };
  if (!startds.empty() && std::ranges::none_of(startds, isBehind))
    hosts.push_back(startds.front()->host().name());
  return hosts;
}

}  // namespace

std::vector<lint::Report> findingsBearingOn(const Explanation& answer, const pool::Pool& pool,
                                            lint::RunOptions options) {
  const auto others =
      std::stable_partition(options.rules.begin(), options.rules.end(),
                            [&](const lint::Rule* rule) { return mayBearOn(*rule->group, answer); });
  options.unselected.insert(options.unselected.end(), others, options.rules.end());
  options.rules.erase(others, options.rules.end());
  // Findings about parallel jobs bear on the answer from any host.
  if (!mayBearOn(lint::kParallel, answer)) options.hostsAskedAbout = hostsBehind(answer, pool);
  std::vector<lint::Report> reports = lint::run(pool, options).reports;
  std::erase_if(reports, [&](const lint::Report& report) { return !bearsOn(report, answer); });
  return reports;
}

std::vector<lint::Report> findingsBearingOn(const eviction::JobStory& story,
                                            const eviction::LogInquiry& inquiry,
                                            const lint::RunOptions& options) {
  std::vector<lint::Report> reports = lint::run(inquiry.pool, options).reports;
  std::erase_if(reports, [&](const lint::Report& report) { return !bearsOnStory(report, inquiry, story); });
  return reports;
}

std::string renderFindingInBrief(const lint::Report& report) {
  const Span& span = report.place().span;
  return wrap(cat(span ? span.place() + ": " : "", report.message, " [", report.rule->name, "]"), "  - ");
}

}  // namespace condor_policy::explanation
