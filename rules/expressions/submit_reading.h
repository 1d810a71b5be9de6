// A submit file as the engine reads it for the pool's submit host.
#pragma once

#include "engine/schedd/jobs.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// A command whose value is a ClassAd expression, with its macros expanded.
struct SubmitExpression {
  // "periodic_remove", "+Project"
  std::string command;
  config::TracedText text;
  // The first job that has it.
  const schedd::SubmittedJob* job = nullptr;
};

// For RuleContext::shared.
class SubmitReading {
 public:
  SubmitReading(lint::RuleContext& context, const SourceFile& file);

  // That of a stand-in host, if the pool has none.
  const pool::Daemon& schedd() const { return schedd_; }
  const schedd::SubmitSurvey& survey() const { return survey_; }
  const std::vector<schedd::SubmittedJob>& jobs() const { return survey_.submission.jobs; }
  // One for each line, from the first job that has the line.
  const std::vector<SubmitExpression>& expressions() const { return expressions_; }
  // The attributes that any line sets, or that any of its jobs has.
  const NameSet& attributes() const { return attributes_; }

 private:
  const pool::Daemon& schedd_;
  schedd::SubmitSurvey survey_;
  std::vector<SubmitExpression> expressions_;
  NameSet attributes_;
};

}  // namespace condor_policy::rules
