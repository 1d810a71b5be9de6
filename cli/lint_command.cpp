#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/lint_options.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/source/collections.h"
#include "engine/source/file_writer.h"
#include "lint/edits.h"
#include "lint/fix/fixer.h"
#include "lint/report/annotations.h"
#include "lint/report/json_report.h"
#include "lint/report/junit_report.h"
#include "lint/report/patch.h"
#include "lint/report/sarif_report.h"
#include "lint/report/text_report.h"

namespace condor_policy::cli {
namespace {

ExitStatus lintStatus(const Invocation& invocation, const lint::LintOutcome& outcome) {
  const auto fails = [&](const lint::Report& report) { return failsOn(invocation, report.severity); };
  return std::ranges::any_of(outcome.reports, fails) ? ExitStatus::Findings : ExitStatus::Done;
}

// Where GitHub Actions and GitLab CI say that they have put the repository.
std::vector<std::string> checkoutsOfCi() {
  std::vector<std::string> folders;
  for (const char* variable : {"GITHUB_WORKSPACE", "CI_PROJECT_DIR"}) {
    if (const char* const folder = std::getenv(variable)) folders.emplace_back(folder);
  }
  return folders;
}

std::string renderForCi(const Invocation& invocation, const pool::Pool& pool,
                        const lint::LintOutcome& outcome, const lint::Rules& rules) {
  const lint::RepositoryPaths paths(pool, checkoutsOfCi());
  const std::string format = invocation.format();
  if (format == "sarif") return lint::renderSarif(pool, outcome, paths, rules, programVersion());
  if (format == "github") return lint::renderGitHub(pool, outcome, paths);
  if (format == "gitlab") return lint::renderGitLab(pool, outcome, paths);
  return lint::renderJUnit(pool, outcome, paths, rules, failOn(invocation));
}

// `extra` are further members for the JSON report.
void printLintReport(const Invocation& invocation, const pool::Pool& pool, const lint::LintOutcome& outcome,
                     const lint::Rules& rules, const std::vector<Json::Member>& extra = {}) {
  if (invocation.format() == "text")
    return Invocation::print(lint::renderText(pool, outcome, Invocation::palette()));
  if (!invocation.wantsJson()) return Invocation::print(renderForCi(invocation, pool, outcome, rules));
  Json report = lint::toJson(pool, outcome);
  for (const auto& [key, value] : extra) report.set(key, value);
  Invocation::printReport(report);
}

PoolRequest requestOfLint(const Invocation& invocation) {
  return {.paths = invocation.operands(), .required = true, .looksAround = true};
}

lint::LintOutcome lintAndJudge(const Invocation& invocation, const pool::Pool& pool,
                               const lint::RunOptions& options) {
  return lint::runAndJudge(lint::EditedPool::unedited(pool), options,
                           reloader(invocation, requestOfLint(invocation)));
}

void remark(std::string message) { Invocation::warn({std::move(message), {}, {}, Severity::Note}); }

std::string describeFixes(const lint::Fixed& fixed) {
  std::size_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [rule, count] : fixed.counts) {
    total += count;
    parts.push_back(cat(count, " ", rule));
  }
  return cat(counted(total, "finding"), " in ", counted(fixed.files.size(), "file"), ": ",
             listInWords(parts));
}

// In a pipe a patch must keep every byte; on a terminal the input must stay text.
void printPatch(std::string_view patch) {
  if (isatty(STDOUT_FILENO) == 0) return Invocation::print(patch);
  for (const std::string_view line : splitAny(patch, "\r\n")) {
    const std::string text = printable(line);
    const Colour colour = line[0] == '+' ? Colour::Green : line[0] == '-' ? Colour::Red : Colour::Dim;
    Invocation::print(Invocation::palette()(colour, text) + "\n");
  }
}

ExitStatus previewFixes(const Invocation& invocation, const pool::Pool& pool, const lint::RunOptions& options,
                        const lint::Fixed& fixed, lint::Safety upTo) {
  std::string patch;
  for (const lint::FixedFile& file : fixed.files)
    patch += lint::unifiedDiff(printable(file.name), file.before, file.after);
  const lint::LintOutcome outcome = lintAndJudge(invocation, pool, options);
  const auto isLeftOut = [upTo](const lint::Report& report) {
    return report.fix && report.fix->safety <= upTo && lint::touchesSecret(*report.fix);
  };
  const std::size_t leftOut = std::ranges::count_if(outcome.reports, isLeftOut);
  if (leftOut > 0)
    remark(cat("the patch leaves out ", counted(leftOut, "fix", "fixes"), " of a line with a secret"));
  if (invocation.wantsJson()) {
    printLintReport(invocation, pool, outcome, options.rules, {{"diff", patch}});
  } else if (!patch.empty() || leftOut == 0) {
    printPatch(patch);
    remark(!patch.empty() ? "this would fix " + describeFixes(fixed)
           : invocation.value("--fix") == "all"
               ? "no finding has a fix that can be applied"
               : "no finding has a safe fix; --fix=all --diff previews any others");
  }
  return lintStatus(invocation, outcome);
}

Result<ExitStatus> fixFiles(const Invocation& invocation, const pool::Pool& pool,
                            const lint::RunOptions& options) {
  if (hasItem(pool.layout().roots, "-")) return Diagnostic{"standard input cannot be fixed; name a file"};
  const lint::Safety upTo =
      invocation.value("--fix") == "all" ? lint::Safety::ChangesBehaviour : lint::Safety::Safe;
  const Result<lint::Fixed> fixed = lint::applyFixes(
      pool, options, reloader(invocation, requestOfLint(invocation)), {upTo, invocation.has("--diff")});
  if (!fixed) return fixed.error();
  if (invocation.has("--diff")) return previewFixes(invocation, pool, options, *fixed, upTo);

  std::vector<FileWrite> writes;
  for (const lint::FixedFile& file : fixed->files) {
    const Result<Contents> present = invocation.sources().fileSystem().read(file.name);
    if (!present || present->text != file.before) {
      return Diagnostic{cat(file.name, " was changed while it was being checked, so nothing was fixed")};
    }
    writes.push_back({file.name, file.after});
  }
  if (std::optional<Diagnostic> error = writeFiles(writes)) return *std::move(error);
  const Json names = Json::array(mapEach(writes, &FileWrite::path));
  printLintReport(invocation, fixed->edited.pool, fixed->outcome, options.rules, {{"fixed_files", names}});
  if (!writes.empty()) remark("fixed " + describeFixes(*fixed));
  return lintStatus(invocation, fixed->outcome);
}

// Nothing if there is no file, or an empty one.
Result<std::optional<lint::Baseline>> readEarlierBaseline(const std::string& path, Sources& sources) {
  if (sources.fileSystem().kind(path) != PathKind::File) return std::optional<lint::Baseline>();
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return file.error();
  if ((*file)->text().empty()) return std::optional<lint::Baseline>();
  // The option's value is easily taken for a path to lint.
  if (!hasText((*file)->text(), "baseline_version"))
    return Diagnostic{cat(path, " exists and is not a baseline, so it is left as it is")};
  const Result<lint::Baseline> baseline = lint::Baseline::read(**file, sources.fileSystem());
  if (baseline) return std::optional(*baseline);
  return errorWithHint(baseline.error().message,
                       "it is left as it is; correct it, or delete it to start afresh");
}

Result<ExitStatus> writeBaseline(const Invocation& invocation, const pool::Pool& pool,
                                 lint::RunOptions options) {
  const std::string path = *invocation.value("--write-baseline");
  const FileSystem& files = invocation.sources().fileSystem();
  const Result<std::optional<lint::Baseline>> earlier = readEarlierBaseline(path, invocation.sources());
  if (!earlier) return earlier.error();
  const std::vector<lint::Report> reports = lint::run(pool, options).reports;
  options.baseline = *earlier;
  const std::vector<lint::Baseline::AcceptedFinding> kept =
      options.baseline ? lint::run(pool, options).notLookedAt
                       : std::vector<lint::Baseline::AcceptedFinding>();
  const std::string text = lint::Baseline::write(reports, kept, path, files);
  if (std::optional<Diagnostic> error = writeFiles({{path, text}})) return *std::move(error);
  options.baseline = *lint::Baseline::read(*invocation.sources().add(path, text, Origin::File), files);
  printLintReport(invocation, pool, lint::run(pool, options), options.rules);
  remark(cat("wrote ", counted(options.baseline->size() - kept.size(), "finding"), " to ", path,
             kept.empty() ? "" : cat(", and kept ", kept.size(), " that this run did not look for"),
             "; pass it as --baseline, or name it under 'baseline:' in the project file"));
  return ExitStatus::Done;
}

Result<ExitStatus> runLint(Invocation& invocation) {
  const bool fixes = invocation.has("--fix") || invocation.has("--diff");
  if (fixes && invocation.has("--write-baseline"))
    return Diagnostic{"fix first, and write the baseline in a second run"};
  if (invocation.has("--diff") && !invocation.wantsJson() && invocation.format() != "text") {
    return Diagnostic{"--diff goes with --format text or json"};
  }
  const PoolRequest request = requestOfLint(invocation);
  const Result<project::Project> project = findProject(invocation, request);
  if (!project) return project.error();
  const Result<lint::RunOptions> options = readRunOptions(invocation, *project);
  if (!options) return options.error();
  const Result<pool::Pool> pool = loadPool(invocation, request);
  if (!pool) return pool.error();

  const Progress progress("checking " + counted(pool->hosts().size(), "host"));
  if (fixes) return fixFiles(invocation, *pool, *options);
  if (invocation.has("--write-baseline")) return writeBaseline(invocation, *pool, *options);
  const lint::LintOutcome outcome = lintAndJudge(invocation, *pool, *options);
  printLintReport(invocation, *pool, outcome, options->rules);
  return lintStatus(invocation, outcome);
}

}  // namespace

Command lintCommand() {
  const std::vector<Option> options = {
      {.name = "--fix",
       .value = "WHICH",
       .help = "apply the safe fixes, or also those that change behaviour",
       .choices = {"safe", "all"},
       .implied = "safe"},
      {"--diff", "", "print the fixes as a patch, and change nothing"},
      {"--baseline", "FILE", "set aside the findings that this file accepts, or 'none'"},
      {"--write-baseline", "FILE", "accept today's findings, so that only new ones are reported"},
  };
  return {.name = "lint",
          .summary = "Check a pool's configuration",
          .operands = {"PATH", "config files and folders; they are grouped into hosts"},
          .options = ruleOptions() + options + poolOptions(),
          .examples = {"condor-policy lint .", "condor-policy lint --fix=all --diff .",
                       "condor-policy lint --host cm=common.conf,cm.conf --host ep=common.conf,ep.conf",
                       "condor_config_val -summary | condor-policy lint -"},
          .run = runLint,
          .formats = {"text", "json", "sarif", "github", "gitlab", "junit"}};
}

}  // namespace condor_policy::cli
