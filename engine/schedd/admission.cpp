#include "engine/schedd/admission.h"

#include <utility>

#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

void noteOnce(Submission& submission, Diagnostic note, Severity severity) {
  constexpr std::size_t kMostNotes = 200;
  note.severity = severity;
  if (submission.notes.size() < kMostNotes && !hasItem(submission.notes, note.message, &Diagnostic::message))
    submission.notes.push_back(std::move(note));
}

void noteDoubts(const Arrival& arrival, Submission& submission) {
  for (const Diagnostic& doubt : arrival.doubts) noteOnce(submission, doubt, Severity::Warning);
  for (const RequirementOutcome& outcome : arrival.requirements) {
    if (outcome.kind != RequirementResult::Warns) continue;
    const Span span = outcome.requirement->knob->valueSpan();
    noteOnce(submission, {"the schedd accepts the job with a warning: " + outcome.message, span},
             Severity::Warning);
  }
  // The others are told of wherever the config is read.
  for (const config::Premise& premise : arrival.grounds.premises()) {
    if (premise.kind != config::PremiseKind::NewerRelease && premise.kind != config::PremiseKind::Hardware)
      noteOnce(submission, {"the schedd may make something else of the job: " + premise.clause, premise.span},
               Severity::Note);
  }
}

}  // namespace

std::optional<SubmitRefusal> admit(const SubmitHost& host, Submission& submission, std::int64_t now) {
  // Of the latest job that went through the transforms.
  const SubmittedJob* model = nullptr;
  for (SubmittedJob& job : submission.jobs) {
    if (model != nullptr && model->commands == job.commands) {
      classad::AdBuilder ad(model->ad);
      for (const char* name : {"ProcId", "GlobalJobId"}) ad.set(name, job.ad.find(name));
      job.ad = ad.build();
      job.spans = model->spans;
      continue;
    }
    const Arrival arrival = host.receive(job.ad, now, job.isFromFactory);
    if (arrival.refusal) return arrival.refusal;
    noteDoubts(arrival, submission);
    const std::vector<AttributeChange> changes = changesBetween(job.ad, arrival.queued, arrival.transforms);
    if (!changes.empty()) {
      SpansByName spans = *job.spans;
      for (const AttributeChange& change : changes) spans[change.edit.attribute] = change.span;
      job.spans = std::make_shared<const SpansByName>(std::move(spans));
    }
    job.ad = arrival.queued;
    model = arrival.readsJobNumber ? nullptr : &job;
  }
  return std::nullopt;
}

std::optional<SubmitRefusal> refusalOfCount(const pool::Daemon& schedd, double jobs) {
  for (const char* name : {"MAX_JOBS_SUBMITTED", "MAX_JOBS_PER_OWNER", "MAX_JOBS_PER_SUBMISSION"}) {
    const pool::Knob& limit = schedd.knob(name);
    const std::optional<double> most = limit.number();
    if (!most || *most < 0 || jobs <= *most || limit.mayBeChangedBy() != nullptr) continue;
    return SubmitRefusal{
        name,
        {cat("the submission has ", jobs, " jobs, and ", name, " is ", *most), limit.valueSpan()},
        cat("Number of submitted jobs would exceed ", name)};
  }
  return std::nullopt;
}

}  // namespace condor_policy::schedd
