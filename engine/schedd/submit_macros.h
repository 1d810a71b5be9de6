// The variables of a submit file. Their syntax is that of the config language.
#pragma once

#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {

class SubmitMacros {
 public:
  // With `isOpen`, a macro that nothing sets is a hole.
  SubmitMacros(const SubmitContext& submitter, bool isOpen)
      : config_(submitter.submitConfig()), version_(submitter.condorVersion()), isOpen_(isOpen) {}

  // `$(name)` in the value is replaced at once by what the name had until now.
  std::optional<Diagnostic> assign(const std::string& name, const SubmitValue& value);
  // For what differs between the jobs of one `queue`: $(Process), $(Item) and so on.
  void setForJob(const std::string& name, std::string value) { ofJob_[name] = std::move(value); }
  void endQueue() { ofJob_.clear(); }

  // Unexpanded.
  const SubmitCommands& assigned() const { return assigned_; }
  bool isDefined(std::string_view name) { return !lookUp(name).value_or("").empty(); }
  // Each name that was looked up, with the value that first asked for it if it was not set.
  const SpansByName& read() const { return read_; }

  Result<SubmitValue> expand(const SubmitValue& value);
  // Of the latest value that was expanded.
  bool differsByJob() const { return readJobVariable_; }

 private:
  std::optional<std::string> lookUp(std::string_view name);
  std::string expandText(std::string text, int depth);

  const pool::Daemon* config_;
  CondorVersion version_;
  bool isOpen_;
  SubmitCommands assigned_;
  SpansByName read_;
  std::map<std::string, std::string, LessIgnoreCase> ofJob_;
  // Of the expansion under way.
  Span expanding_;
  bool readJobVariable_ = false;
  std::size_t work_ = 0;
  std::string fault_;
};

}  // namespace condor_policy::schedd
