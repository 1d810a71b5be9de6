#include "engine/facts/attributes.h"
#include "engine/schedd/submit_vocabulary.h"
#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

// "memory" for request_memory, and "requestmemory" likewise.
std::optional<std::string> commandMeant(const std::string& name, const std::vector<std::string>& commands) {
  if (std::optional<std::string> meant = closestName(name, commands)) return meant;
  for (const std::string& longer : {"request_" + name, "request_" + name + "s", name + "_files"}) {
    if (matchesAnyWildcard(longer, commands)) return toLower(longer);
  }
  return std::nullopt;
}

void checkUnusedLines(lint::RuleContext& context, const SubmitReading& reading,
                      const std::vector<std::string>& commands) {
  const schedd::SubmitSurvey& survey = reading.survey();
  std::vector<std::string> unset;
  for (const auto& [name, firstUse] : survey.macrosRead) {
    if (firstUse) unset.push_back(name);
  }
  for (const schedd::SubmitLine* line : survey.unusedLines(&reading.schedd())) {
    const std::string& name = line->name.text;
    const std::optional<std::string> meant = commandMeant(name, commands);
    // The rest of the file was not read, or the slip is in the macro's use.
    if (!meant && (survey.fault || closestName(name, unset))) continue;
    const bool isAttribute = facts::findAttribute(name, reading.schedd().version()).has_value();
    context.add(
        {.message = cat(name, " has no effect: it is no submit command, and nothing uses it as a macro",
                        meant ? cat("; did you mean ", *meant, "?") : ""),
         .primary = line->name.span,
         .fix = meant ? lint::Fix::rewrite(line->name.span, name, *meant)
                      : lint::Fix::advice(cat(isAttribute ? "" : "delete it, or ", "write +", name,
                                              " to give the job an attribute"))});
  }
}

// Any request_NAME is taken for a resource of the site's.
void checkRequestNames(lint::RuleContext& context, const SubmitReading& reading) {
  constexpr std::string_view kPrefix = "request_";
  for (const schedd::SubmitLine& line : reading.survey().lines) {
    if (!startsWithIgnoreCase(line.name.text, kPrefix)) continue;
    const std::string resource = line.name.text.substr(kPrefix.size());
    const std::vector<std::string> standard = {"cpus", "memory", "disk", "gpus"};
    // condor_submit has a warning of its own for the singular, and TPUs are no slip.
    if (matchesAnyWildcard(resource, standard) || matchesAnyWildcard(resource, {"cpu", "gpu", "?pus"}) ||
        (resource.size() == 4 && endsWithIgnoreCase(resource, "pus")))
      continue;
    std::optional<std::string> meant = closestName(resource, standard);
    if (matchesAnyWildcard(resource, {"mem", "ram"})) meant = "memory";
    if (matchesAnyWildcard(resource, {"cores", "core"})) meant = "cpus";
    if (!meant || reading.survey().macrosRead.contains(line.name.text)) continue;
    context.add({.message = cat("the job will match no slot: ", line.name.text, " asks for a resource named ",
                                resource, "; did you mean ", kPrefix, *meant, "?"),
                 .primary = line.name.span,
                 .fix = lint::Fix::rewrite(line.name.span, line.name.text, cat(kPrefix, *meant))});
  }
}

void checkMacroNames(lint::RuleContext& context, const schedd::SubmitSurvey& survey) {
  std::vector<std::string> known = {"Cluster", "ClusterId", "Process", "ProcId", "ItemIndex", "Step"};
  addAll(known, survey.variables);
  for (const schedd::SubmitLine* line : survey.unusedLines(nullptr)) known.push_back(line->name.text);
  for (const auto& [name, firstUse] : survey.macrosRead) {
    const std::optional<std::string> meant = firstUse ? closestName(name, known) : std::nullopt;
    if (!meant || equalsIgnoreCase(*meant, name) || isDigit(name.back()) || isDigit(meant->back())) continue;
    context.add(
        {.message = cat("$(", name,
                        ") expands to nothing, unless a DAG or the command line sets it; did you mean $(",
                        *meant, ")?"),
         .primary = firstUse});
  }
}

void checkSubmitLines(lint::RuleContext& context, const SourceFile& file) {
  const auto& reading = context.shared<SubmitReading>(file);
  const schedd::SubmitSurvey& survey = reading.survey();
  checkUnusedLines(context, reading, schedd::submitCommandNames(reading.schedd().version()));
  checkRequestNames(context, reading);
  checkMacroNames(context, survey);
  const auto late = std::ranges::find_if(survey.lines, [](const schedd::SubmitLine& line) {
    return line.isAfterLastQueue && schedd::isSubmitCommand(line.name.text);
  });
  if (late == survey.lines.end() || survey.fault) return;
  const auto others = static_cast<std::size_t>(survey.lines.end() - late - 1);
  context.add(
      {.message = cat(late->name.span.text(),
                      others > 0 ? cat(" and the ", counted(others, "line"), " after it have") : " has",
                      " no effect: no queue statement follows"),
       .primary = late->name.span,
       .fix = lint::Fix::advice("move it above the queue statement")});
}

}  // namespace

extern const lint::Rule kSubmitLineUnused{
    .name = "submit-line-unused",
    .group = &lint::kSubmit,
    .summary = R"(A misspelt command or macro in a submit file, or a command after the last `queue`.)",
    .why =
        R"(Any name that is no command sets a macro, and any `request_NAME` asks for a resource of that name. A
macro that is not set expands to nothing. A `queue` statement uses only the lines above it.)",
    .exceptions =
        R"(A site's own commands pass when the submit host's config, with its EXTENDED_SUBMIT_COMMANDS, is
given too.)",
    .bad = R"(# submit: job
executable = run.sh
transfer_input_file = data.csv
queue
)",
    .good = R"(# submit: job
executable = run.sh
transfer_input_files = data.csv
queue
)",
    .upstream = "condor_utils/submit_utils.cpp, `warn_unused`",
    .checkSubmitFile = checkSubmitLines,
};

}  // namespace condor_policy::rules
