// A job ad while condor_submit is making it.
#pragma once

#include "engine/facts/universes.h"
#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {

using facts::Universe;

// Keeps the first error and goes on, so that the steps that fill it in need not check.
class JobDraft {
 public:
  JobDraft(const SubmitCommands& commands, const SubmitContext& submitter)
      : commands_(commands), submitter_(submitter), config_(submitter.submitConfig()) {}

  const SubmitCommands& commands() const { return commands_; }
  const SubmitContext& submitter() const { return submitter_; }
  CondorVersion version() const { return submitter_.condorVersion(); }
  // The value of a command under either of its names. One that is not given has no text and no span.
  SubmitValue command(std::string_view name, std::string_view alias = {}) const;
  // Likewise a knob of the submit host, or its default.
  SubmitValue knob(std::string_view name) const;
  // It is an error if the value is neither true nor false.
  bool flag(std::string_view name, std::string_view alias = {});

  // It is an error if the value does not parse. `what` names the value in the message.
  classad::Expr parse(const SubmitValue& value, std::string_view what);
  void set(std::string_view attribute, classad::Expr expr, Span span = {});
  void set(std::string_view attribute, classad::Value value, Span span = {});
  void setExpression(std::string_view attribute, const SubmitValue& value);
  void setText(std::string_view attribute, const SubmitValue& value);
  // The ad so far.
  classad::Ad ad() const { return ad_.build(); }

  // As condor_submit would. None is recorded for a value that is not known.
  void refuse(Diagnostic error);
  // "priority must be a whole number, not 'high'"
  void refuseValue(std::string_view name, std::string_view expected, const SubmitValue& value);
  void warn(Diagnostic warning);
  // These are our own: what we cannot follow at all, and what we go on without.
  void giveUp(Diagnostic error);
  void assume(Diagnostic remark);
  const std::optional<SubmitFault>& fault() const { return fault_; }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  const SpansByName& spans() const { return spans_; }

 private:
  bool isKnown(const Span& value) const;

  const SubmitCommands& commands_;
  const SubmitContext& submitter_;
  const pool::Daemon* config_;
  classad::AdBuilder ad_;
  SpansByName spans_;
  std::optional<SubmitFault> fault_;
  std::vector<Diagnostic> warnings_;
};

// The draft of a job with all that condor_submit and the schedd give it, apart from its ProcId.
JobDraft draftJob(const SubmitCommands& commands, const SubmitContext& submitter);

// The steps of draftJob() that have files of their own.
void addFiles(JobDraft& job);
void addArguments(JobDraft& job);
void addRetries(JobDraft& job);
void checkCommands(JobDraft& job, Universe universe);
void addRequests(JobDraft& job);
void addRequirements(JobDraft& job, Universe universe);

// By its name in a submit file, or its number.
std::optional<Universe> universeNamed(std::string_view name);

// The text itself if it does not stand in double quotes.
std::string withoutQuotes(const std::string& text);

// With ProcId and GlobalJobId.
classad::Ad numberJob(const classad::Ad& job, const SubmitContext& submitter, std::int64_t proc);

}  // namespace condor_policy::schedd
