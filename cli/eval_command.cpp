#include <ctime>
#include <utility>

#include "cli/command.h"
#include "engine/classad/ad_file.h"
#include "engine/classad/parser.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "explain/eval/report.h"

namespace condor_policy::cli {
namespace {

// The first ad of the option's file, if it was given.
Result<std::optional<classad::AdFile>> readEvalAd(const Invocation& invocation, std::string_view option,
                                                  CondorVersion version) {
  const std::optional<std::string> path = invocation.value(option);
  if (!path) return std::optional<classad::AdFile>();
  Result<classad::AdFile> file = classad::readAds(invocation.sources(), *path, version);
  if (!file) return file.error();
  if (file->ads.size() != 1) {
    const std::string message = file->ads.empty()
                                    ? cat(*path, " holds no ad, so an empty one is used")
                                    : cat(*path, " holds ", file->ads.size(), " ads, and the first is used");
    file->warnings.push_back({.message = message, .severity = Severity::Warning});
  }
  file->ads.resize(1);
  return std::optional(*std::move(file));
}

Result<ExitStatus> runEval(Invocation& invocation) {
  const CondorVersion version = invocation.version().value_or(CondorVersion());
  const Result<std::optional<std::int64_t>> now = invocation.integer("--now", 0, INT64_MAX);
  if (!now) return now.error();
  const auto my = readEvalAd(invocation, "--my", version);
  if (!my) return my.error();
  const auto target = readEvalAd(invocation, "--target", version);
  if (!target) return target.error();

  // The expression names what the user wants to see.
  const SecretsShown shown;
  const SourceFile* source =
      invocation.sources().add("<expression>", invocation.operands().front(), Origin::CommandLine);
  explanation::Evaluation evaluation = {.text = {source, 0, source->text().size()}, .version = version};
  const auto expr = classad::parse(source->text(), {.version = version});
  if (!expr) {
    const Diagnostic error = expr.error().toDiagnostic(evaluation.text);
    if (invocation.wantsJson()) {
      Invocation::printReport(explanation::syntaxErrorJson(error, version));
    } else {
      Invocation::warn(error);
    }
    return ExitStatus::Findings;
  }

  if (*my) evaluation.my = (*my)->ads.front();
  if (*target) evaluation.target = (*target)->ads.front();
  const std::int64_t clock = now->value_or(std::time(nullptr));
  classad::Reads reads;
  evaluation.trace = classad::trace(*expr, evaluation.my, *target ? &evaluation.target : nullptr,
                                    {.now = clock, .version = version, .seed = clock, .reads = &reads});
  if (reads.limitReached) return Diagnostic{reads.limit};

  if (const std::optional<classad::Range> ignored = classad::ignoredText(source->text(), *expr)) {
    evaluation.warnings.push_back(
        {.message = "HTCondor ignores this text, which follows a complete 'a ? b : c'",
         .span = source->spanOf(ignored->of(source->text())),
         .severity = Severity::Warning});
  }
  for (const std::optional<classad::AdFile>& file : {*my, *target}) {
    if (!file) continue;
    addAll(evaluation.warnings, file->warnings);
    addAll(evaluation.warnings, classad::unreadableAttributes(*file));
  }

  if (invocation.wantsJson()) {
    Invocation::printReport(explanation::evaluationJson(evaluation, invocation.has("--trace")));
    return ExitStatus::Done;
  }
  for (const Diagnostic& warning : evaluation.warnings) Invocation::warn(warning);
  Invocation::print(
      explanation::renderEvaluation(evaluation, invocation.has("--trace"), Invocation::palette()));
  return ExitStatus::Done;
}

}  // namespace

Command evalCommand() {
  return {
      .name = "eval",
      .summary = "Evaluate a ClassAd expression",
      .operands = {"EXPR", "an expression, in the syntax of a config file", 1, 1},
      .options = {{"--my", "FILE", "the ad in which it is evaluated"},
                  {"--target", "FILE", "the other ad of the match"},
                  {"--trace", "", "show the terms that decided the value, and each step"},
                  {"--now", "EPOCH", "the value of time(), and the seed of random() (default: the present)"}},
      .examples = {"condor-policy eval 'quantize(3000, {1024, 4096})'",
                   "condor-policy eval --my slot.ad --target job.ad --trace Requirements"},
      .run = runEval};
}

}  // namespace condor_policy::cli
