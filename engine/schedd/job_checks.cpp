// What condor_submit refuses or warns of among commands that otherwise need no thought.
#include <algorithm>

#include "engine/classad/evaluate.h"
#include "engine/schedd/job_draft.h"
#include "engine/schedd/transform.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

// The place of the word among `words`, which the command must be one of.
std::optional<std::size_t> chosenWord(JobDraft& job, std::string_view command,
                                      const std::vector<std::string>& words) {
  const SubmitValue value = job.command(command);
  if (!value) return std::nullopt;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (equalsIgnoreCase(value.text, words[at])) return at;
  }
  job.refuseValue(command, listInWords(words, "or"), value);
  return std::nullopt;
}

void checkNotification(JobDraft& job) {
  const std::optional<std::size_t> when =
      chosenWord(job, "notification", {"Never", "Always", "Complete", "Error", "Start"});
  job.set("JobNotification", classad::Value::integer(static_cast<std::int64_t>(when.value_or(0))));
  if (const auto user = job.command("notify_user"); matchesAnyWildcard(user.text, {"never", "false"})) {
    job.warn({cat("mail goes to a user named '", user.text, "'; to get none, write notification = never"),
              user.span});
  }
}

void checkTransfer(JobDraft& job) {
  const SubmitValue should = job.command("should_transfer_files");
  const SubmitValue when = job.command("when_to_transfer_output");
  const bool isOff = matchesAnyWildcard(should.text, {"no", "false"});
  if (isOff) {
    for (const char* name : {"transfer_input_files", "transfer_output_files", "when_to_transfer_output"}) {
      const SubmitValue value = job.command(name);
      if (value && !equalsIgnoreCase(value.text, "NEVER"))
        job.refuse({cat(name, " cannot be used with should_transfer_files = ", should.text), value.span});
    }
    if (job.flag("transfer_executable"))
      job.refuse(
          {"the executable cannot be transferred with should_transfer_files = " + should.text, should.span});
  } else if (chosenWord(job, "when_to_transfer_output", {"ON_EXIT", "ON_EXIT_OR_EVICT", "ON_SUCCESS"}) == 1 &&
             equalsIgnoreCase(should.text, "IF_NEEDED")) {
    job.refuse({"ON_EXIT_OR_EVICT cannot be used with should_transfer_files = IF_NEEDED; write YES there",
                when.span});
  }
  const SubmitValue remaps = job.command("transfer_output_remaps");
  if (remaps && !isOff && withoutQuotes(remaps.text) == remaps.text)
    job.refuse({"transfer_output_remaps must stand in double quotes", remaps.span});
  const SubmitValue destination = job.command("output_destination");
  if (destination && job.command("output_directory"))
    job.refuse({"output_destination and output_directory cannot be used together", destination.span});
}

void checkUniverse(JobDraft& job, Universe universe) {
  const SubmitValue written = job.command("universe");
  const SubmitValue image = job.command("container_image");
  if (image && (job.command("docker_image") || equalsIgnoreCase(written.text, "docker"))) {
    job.refuse({"container_image cannot be used with docker_image or the docker universe", image.span});
  }
  if (universe == facts::kGridUniverse && !job.command("grid_resource", "GridResource"))
    job.refuse({"a grid job needs grid_resource", written.span});
  if (universe == facts::kJavaUniverse && !job.command("arguments", "Args"))
    job.refuse({"a java job needs the name of its class, as the first of its arguments", written.span});
}

void checkNumbers(JobDraft& job) {
  constexpr std::int64_t kShortestLease = 20;
  const SubmitValue lease = job.command("job_lease_duration");
  if (const std::optional<std::int64_t> seconds = parseInteger(lease.text);
      seconds > 0 && seconds < kShortestLease) {
    job.warn({cat("job_lease_duration is raised to ", kShortestLease, " seconds, which is the least"),
              lease.span});
    job.set("JobLeaseDuration", classad::Value::integer(kShortestLease), lease.span);
  }
  for (const char* name : {"deferral_time", "deferral_window", "deferral_prep_time"}) {
    const SubmitValue value = job.command(name);
    const classad::Expr expr = value ? job.parse(value, name) : classad::Expr();
    if (expr && expr.kind() == classad::Kind::Literal && !(expr.literal().toInteger() >= 0))
      job.refuseValue(name, "a number of seconds", value);
  }
  const SubmitValue policy = job.knob("SUBMIT_REQUEST_MISSING_UNITS");
  for (const char* name : {"request_memory", "request_disk", "gpus_minimum_memory"}) {
    const SubmitValue value = job.command(name);
    if (!policy || !parseReal(value.text) || job.version() < CondorVersion{23, 4}) continue;
    Diagnostic problem{cat("this submit host wants a unit after ", name, ", such as M or G"),
                       value.span,
                       {{policy.span, "SUBMIT_REQUEST_MISSING_UNITS is set here"}}};
    if (equalsIgnoreCase(policy.text, "error")) {
      job.refuse(std::move(problem));
    } else {
      job.warn(std::move(problem));
    }
  }
}

void checkSignals(JobDraft& job) {
  constexpr std::string_view kSignals =
      "ABRT ALRM BUS CHLD CONT EMT FPE HUP ILL INFO INT IO KILL PIPE PROF QUIT SEGV STKFLT STOP SYS TERM "
      "TRAP TSTP TTIN TTOU URG USR1 USR2 WINCH XCPU XFSZ";
  for (const char* name : {"kill_sig", "remove_kill_sig", "hold_kill_sig"}) {
    const SubmitValue value = job.command(name);
    // What a number means depends on the platform.
    if (!value || isDigit(value.text.front())) continue;
    const std::string signal = toUpper(value.text);
    if (!signal.starts_with("SIG") || !hasItem(splitAny(kSignals), signal.substr(3)))
      job.refuseValue(name, "a signal such as SIGTERM", value);
  }
}

void checkFactoryLimits(JobDraft& job) {
  for (const char* name : {"max_materialize", "max_idle"}) {
    const SubmitValue value = job.command(name);
    if (value && !classad::evaluate(job.parse(value, name)).isNumber())
      job.refuseValue(name, "a whole number", value);
  }
}

void checkContainerServices(JobDraft& job) {
  const SubmitValue services = job.command("container_service_names");
  if (!job.command("container_image") && !job.command("docker_image")) return;
  for (const std::string_view service : splitAny(services.text)) {
    const std::string port = cat(service, "_container_port");
    if (!job.command(port)) job.refuse({cat("the service ", service, " needs ", port), services.span});
  }
}

void checkConflicts(JobDraft& job) {
  if (const auto own = job.command("requirements"); own && job.command("MY.Requirements"))
    job.warn({"requirements has no effect, since +Requirements replaces it", own.span});
  if (job.flag("nice_user") && job.command("accounting_group") && job.version() >= CondorVersion{8, 9, 9})
    job.warn({"nice_user has no effect together with accounting_group", job.command("nice_user").span});
  const SubmitValue limits = job.command("concurrency_limits");
  for (const std::string_view limit : splitAny(limits.text)) {
    const std::vector<std::string_view> parts = split(textBefore(limit, ":"), '.');
    if (parts.size() > 2 || !std::ranges::all_of(parts, isAttributeName))
      job.refuse({cat("'", limit, "' is not a concurrency limit; write NAME, NAME:COUNT or GROUP.NAME"),
                  limits.span});
  }
}

}  // namespace

void checkCommands(JobDraft& job, Universe universe) {
  checkNotification(job);
  checkTransfer(job);
  checkUniverse(job, universe);
  checkNumbers(job);
  checkSignals(job);
  checkFactoryLimits(job);
  checkContainerServices(job);
  checkConflicts(job);
}

// Any of these commands makes condor_submit write OnExitRemove.
void addRetries(JobDraft& job) {
  const SubmitValue until = job.command("retry_until");
  const SubmitValue most = job.command("max_retries", "JobMaxRetries");
  const SubmitValue code = job.command("success_exit_code", "JobSuccessExitCode");
  if (!until && !most && !code) return;
  if (!most) job.setExpression("JobMaxRetries", job.knob("DEFAULT_JOB_MAX_RETRIES").orElse({"2"}));
  std::string test =
      cat("NumJobCompletions > JobMaxRetries || ExitCode =?= ", code ? "JobSuccessExitCode" : "0");
  if (until && job.parse(until, "retry_until"))
    test += parseInteger(until.text) ? " || ExitCode =?= " + until.text : cat(" || (", until.text, ")");
  const SubmitValue own = job.command("on_exit_remove", "OnExitRemove");
  if (own && job.parse(own, "on_exit_remove")) test += cat(" || (", own.text, ")");
  job.setExpression("OnExitRemove", {test, own.orElse(until).span});
}

}  // namespace condor_policy::schedd
