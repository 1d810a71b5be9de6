#include "lint/report/text_report.h"

#include <algorithm>
#include <map>

#include "engine/pool/roles.h"
#include "lint/report/scope.h"

namespace condor_policy::lint {
namespace {

constexpr std::size_t kMostListed = 6;
constexpr std::size_t kMostHostRows = 24;

std::string renderEvidence(std::string_view evidence) {
  const std::vector<std::string_view> lines = split(trimRight(evidence), '\n');
  std::string text = wrap(lines.front(), "  evidence: ");
  for (std::size_t i = 1; i < lines.size(); ++i) text += cat("    ", printable(lines[i]), "\n");
  return text;
}

// The deepest folder that holds every file, with its slash; empty if it is the working folder or the root.
std::string commonFolder(const pool::Pool& pool) {
  std::optional<std::string_view> common;
  for (const pool::Host* host : pool.hosts()) {
    for (const config::ReadFile& read : host->config().files()) {
      const std::string_view name = read.file->name();
      const std::string_view soFar = common.value_or(name);
      common = std::string_view(soFar.begin(),
                                std::mismatch(soFar.begin(), soFar.end(), name.begin(), name.end()).first);
    }
  }
  const std::size_t slash = common ? common->rfind('/') : 0;
  return slash == 0 || slash == std::string_view::npos ? "" : std::string(common->substr(0, slash + 1));
}

// Files of one folder go together: "config.d/ (4 files)".
std::string summariseFiles(std::vector<std::string> files, std::string_view within) {
  for (std::string& file : files) file.erase(0, within.size());
  std::vector<std::string> parts;
  for (auto file = files.begin(); file != files.end();) {
    const std::string folder = parentPath(*file);
    const auto end = std::find_if(file, files.end(),
                                  [&folder](const std::string& next) { return parentPath(next) != folder; });
    const bool isRun = end - file > 2;
    const std::string count = cat(end - file, " files");
    parts.push_back(!isRun ? *file : folder == "." ? count : cat(folder, "/ (", count, ")"));
    file = isRun ? end : file + 1;
  }
  return join(parts, ", ");
}

std::vector<std::string> doubtfulFiles(const pool::Pool& pool) {
  std::vector<std::string> files;
  for (const pool::PassedOver& file : pool.layout().passedOver) {
    if (file.isDoubtful) files.push_back(cat(file.path, " (", file.why, ")"));
  }
  return files;
}

// What would let the next run see more.
std::string renderNextSteps(const pool::Pool& pool) {
  std::vector<std::string> steps;
  if (!doubtfulFiles(pool).empty()) steps.emplace_back("name a file that was left out to have it checked");
  const auto isUnclear = [](const pool::Host* host) {
    return host->layout().alone && !host->layout().isSample;
  };
  if (pool.layout().projectFile.empty() && std::ranges::any_of(pool.hosts(), isUnclear))
    steps.emplace_back("'condor-policy init' writes the hosts down, for you to correct");
  return steps.empty() ? "" : wrap(join(steps, "; ") + ".", "Next: ");
}

std::string_view hostThatRuns(pool::DaemonKind kind) {
  switch (kind) {
    case pool::DaemonKind::Collector:
    case pool::DaemonKind::Negotiator: return "the central manager's";
    case pool::DaemonKind::Schedd: return "a submit host's";
    case pool::DaemonKind::Startd: return "an execute host's";
    default: return "that host's";
  }
}

// One sentence: which checks were skipped, and what to pass to get them.
std::string describeSkipped(const Skipped& skipped) {
  const auto names = mapEach(skipped.rules, [](const Rule* rule) { return std::string(rule->name); });
  return cat(listInWords(names, "and", 2), " (pass ", hostThatRuns(skipped.missing), " files too)");
}

// "1 error and 2 warnings", "no findings".
std::string describeCounts(const LintOutcome& outcome) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    if (outcome.count(severity) > 0)
      counts.push_back(counted(outcome.count(severity), severityName(severity)));
  }
  return counts.empty() ? "no findings" : listInWords(counts);
}

std::string renderTotal(const LintOutcome& outcome, const config::LeftOut& leftOut) {
  std::string text = withCapital(describeCounts(outcome));
  if (outcome.reports.empty() && !leftOut.unread().empty())
    text = "Nothing was found, but not everything was read";
  if (outcome.suppressed > 0) text += cat("; ", outcome.suppressed, " suppressed");
  if (outcome.baselined > 0) text += cat("; ", outcome.baselined, " in the baseline");
  if (outcome.mended > 0) text += cat("; ", outcome.mended, " of the baseline no longer found");
  return text + ".";
}

// One finding, in the manner of a compiler. `nameHosts` is for pools of several.
std::string renderReport(const Report& report, bool nameHosts, Palette palette) {
  std::string text = render({cat(report.message, " [", report.rule->name, "]"), report.place().span,
                             report.related, report.severity},
                            palette);
  for (const std::string& evidence : report.evidence) text += renderEvidence(evidence);
  if (nameHosts && report.hosts.size() > 1)
    text += wrap(listInWords(hostNames(report), "and", kMostListed), "  hosts: ");
  std::vector<std::string> others;
  for (std::size_t i = 1; i < report.places.size(); ++i) others.push_back(report.places[i].span.place());
  if (!others.empty()) text += wrap(listInWords(others, "and", kMostListed), "  also at: ");
  // Not wrapped, so that a line that it quotes can be copied.
  if (report.fix) text += cat("  ", printable(describeFix(*report.fix)), "\n");
  return text;
}

// An old stock file has dozens of findings of one kind, which must not bury the others: after the first few
// of a rule in a file, each gets one line.
std::string renderReports(const std::vector<Report>& reports, bool nameHosts, Palette palette) {
  constexpr std::size_t kMostInFull = 5;
  std::map<std::pair<const Rule*, const SourceFile*>, std::size_t> counts;
  std::string text;
  bool wasBrief = false;
  for (const Report& report : reports) {
    const Span& span = report.place().span;
    const bool isBrief = ++counts[{report.rule, span.file}] > kMostInFull && report.evidence.empty();
    if (wasBrief && !isBrief) text += "\n";
    const std::string full = renderReport(report, nameHosts, palette);
    text += isBrief ? full.substr(0, full.find('\n') + 1) : full + "\n";
    wasBrief = isBrief;
  }
  return wasBrief ? text + "\n" : text;
}

std::string renderFixable(const LintOutcome& outcome) {
  std::size_t safe = 0;
  std::size_t all = 0;
  for (const Report& report : outcome.reports) {
    if (!report.fix || report.fix->edits.empty()) continue;
    ++all;
    if (report.fix->safety == Safety::Safe) ++safe;
  }
  if (all == 0) return "";
  const std::string withAll = safe == 0    ? cat(all, " can be fixed with --fix=all")
                              : all > safe ? cat(", ", all, " with --fix=all")
                                           : "";
  return cat(" ", safe > 0 ? cat(safe, " can be fixed with --fix") : "", withAll, "; add --diff to preview.");
}

}  // namespace

std::string renderGrouping(const pool::Pool& pool) {
  const std::size_t submitFiles = pool.layout().submitFiles.size();
  if (pool.hosts().empty() && submitFiles > 0)
    return cat("Read ", counted(submitFiles, "submit file"), " as HTCondor ", pool.version().text(),
               ", with no pool's configuration.\n");
  const std::string folder = commonFolder(pool);
  std::vector<std::vector<std::string>> rows;
  for (const pool::Host* host : pool.hosts()) {
    if (rows.size() == kMostHostRows) break;
    const std::string version =
        host->version() == pool.version() ? "" : cat(" (", host->version().text(), ")");
    const char* const alone = host->layout().isSample ? " (an example or a test: notes only)"
                              : host->layout().alone  ? " (checked alone)"
                                                      : "";
    rows.push_back(
        {host->name(), pool::describeRole(*host) + version, summariseFiles(filesOf(*host), folder) + alone});
  }
  const std::string& project = pool.layout().projectFile;
  const std::size_t more = pool.hosts().size() - rows.size();
  return cat("Read ", submitFiles > 0 ? counted(submitFiles, "submit file") + " and " : "",
             counted(pool.hosts().size(), "host"), folder.empty() ? "" : " in " + printable(folder),
             " as HTCondor ", pool.version().text(), project.empty() ? "" : ", with " + printable(project),
             ":\n", table(rows, "lll", "  "),
             more > 0 ? cat("  and ", more, " more, which --format json lists\n") : "");
}

std::string renderText(const pool::Pool& pool, const LintOutcome& outcome, Palette palette) {
  const config::LeftOut leftOut = leftOutOf(pool);
  std::string text = renderReports(outcome.reports, pool.hosts().size() > 1, palette) + renderGrouping(pool) +
                     leftOut.renderElsewhere() + leftOut.render();
  const auto addList = [&text](std::string_view lead, const std::vector<std::string>& files,
                               std::string_view end) {
    if (!files.empty()) text += wrap(cat(listInWords(files, "and", kMostListed), end), lead);
  };
  addList("Not checked: ", unlistedFiles(pool), ", which no host in the project file reads.");
  addList("Left out: ", doubtfulFiles(pool), ".");
  addList("Findings are shown only for: ", pool.layout().namedFiles, ".");
  const std::vector<std::string> assumptions = assumptionsOf(pool);
  if (!assumptions.empty()) text += wrap(join(assumptions, "; ") + ".", "Assumed: ");
  const std::vector<std::string> skipped = mapEach(outcome.skipped, describeSkipped);
  if (!skipped.empty()) text += wrap(join(skipped, "; ") + ".", "Skipped: ");
  text += renderNextSteps(pool);
  text += palette(Colour::Bold, renderTotal(outcome, leftOut));
  text += renderFixable(outcome);
  if (!outcome.reports.empty())
    text += cat("\nFor more on a rule: condor-policy rule ", outcome.reports.front().rule->name);
  return text + "\n";
}

}  // namespace condor_policy::lint
