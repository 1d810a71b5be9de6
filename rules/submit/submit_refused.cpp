#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

void checkSubmitFileIsTaken(lint::RuleContext& context, const SourceFile& file) {
  const schedd::SubmitSurvey& survey = context.shared<SubmitReading>(file).survey();
  for (const Diagnostic& warning : survey.submission.notes) {
    if (warning.severity != Severity::Warning) continue;
    context.add({.message = warning.message,
                 .primary = warning.span,
                 .related = warning.notes,
                 .severity = Severity::Warning});
  }
  if (!survey.fault) return;
  const Diagnostic& cause = survey.fault->cause;
  context.add({.message = cat(survey.fault->isOurs ? "the file is checked only this far: "
                                                   : "condor_submit refuses the file: ",
                              cause.message),
               .primary = cause.span,
               .related = cause.notes,
               .severity = survey.fault->isOurs ? Severity::Note : Severity::Error});
}

}  // namespace

extern const lint::Rule kSubmitRefused{
    .name = "submit-refused",
    .group = &lint::kSubmit,
    .severity = Severity::Error,
    .summary =
        R"(condor_submit refuses the file, warns of a command, or passes over one that its release lacks.)",
    .why =
        R"(The file is read as that release's condor_submit reads it, with the submit host's config if one is
given. An expression that does not parse, a bad size, badly quoted arguments and commands that contradict each other
all stop the submission. As in condor_submit, only the first is reported.)",
    .exceptions =
        R"(A macro that the file does not set may come from a DAG or the command line, so a value that has one
passes. Whether the job's files exist is not checked. Where the file cannot be followed, as at `use` or an included
command, a note says so.)",
    .bad = R"(# submit: job
executable = run.sh
request_memory = 2 gigs
queue
)",
    .good = R"(# submit: job
executable = run.sh
request_memory = 2 GB
queue
)",
    .upstream = "condor_utils/submit_utils.cpp",
    .checkSubmitFile = checkSubmitFileIsTaken,
};

}  // namespace condor_policy::rules
