#include "explain/job/kept_job.h"

#include "engine/negotiator/ads.h"

namespace condor_policy::explanation {
namespace {

std::string knobBehind(const schedd::KeptJob& job) {
  return job.refusal ? job.refusal->knob : job.passage.closed ? job.passage.closed->name : "";
}

}  // namespace

Explanation explainKeptJob(const schedd::KeptJob& job, CondorVersion version) {
  Explanation answer{negotiator::idOf(job.ad).text(), negotiator::submitterOf(job.ad), version};
  const std::string subject =
      cat("Job ", answer.job, " (", negotiator::stringIn(job.ad, "Owner").value_or("?"), ")");
  const std::optional<Diagnostic> cause = job.cause();
  ReasoningStep step{Topic::Claim,
                     "The schedd runs a job of the scheduler or the local universe itself, with no slot."};
  if (job.refusal) {
    answer.verdict = cat(subject, " would be refused by the schedd: ", job.refusal->cause.message, ".");
    step.text = job.refusal->message.empty()
                    ? "It never reaches the queue."
                    : "It never reaches the queue, and condor_submit prints: " + job.refusal->message;
    step.remarks = {"`condor-policy job` shows each transform and submit requirement."};
  } else if (cause) {
    answer.verdict = cat(subject, " would stay idle: ", cause->message, ".");
    if (!job.passage.runsOnSubmitHost) step.text = "The schedd asks for no slot for it, and gives it none.";
  } else {
    answer.uncertain = job.passage.doubt.has_value();
    answer.verdict = job.passage.doubt
                         ? cat(subject, " may start on the submit host: ", job.passage.doubt->message, ".")
                         : subject + " would start on the submit host.";
    answer.assumptions = {"the submit host runs no other such job, and is large enough"};
  }
  if (cause && cause->span) {
    const std::string term(cause->span.text());
    step.citations.push_back({knobBehind(job), cause->span.place(), cause->span, term, term});
  }
  answer.steps.push_back(std::move(step));
  return answer;
}

void addKeptJob(Json& report, const schedd::KeptJob& job) {
  const char* const outcome = job.refusal ? "refused" : job.passage.closed ? "kept-idle" : "runs";
  report.set("schedd",
             Json::object({{"outcome", outcome}, {"cause", job.cause() ? Json(knobBehind(job)) : Json()}}));
  if (!job.cause()) report.set("outcome", "submit-host");
}

}  // namespace condor_policy::explanation
