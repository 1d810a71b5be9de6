// The variables of a submit file. Their syntax is that of the config language.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/schedd/jobs.h"
#include "engine/schedd/submit_commands.h"
#include "engine/source/result.h"

namespace condor_policy::schedd {

class SubmitMacros {
 public:
  // With `isOpen`, a macro that nothing sets is a hole.
  SubmitMacros(const SubmitContext& submitter, bool isOpen);

  // `$(name)` in the value is replaced at once by what the name had until now.
  std::optional<Diagnostic> assign(const std::string& name, const SubmitValue& value);
  // For what differs between the jobs of one `queue`: $(Process), $(Item) and so on.
  void setForJob(const std::string& name, std::string value);
  void endQueue() { ofJob_.clear(); }

  // Unexpanded.
  const SubmitCommands& assigned() const { return assigned_; }
  bool isDefined(std::string_view name);
  // Each name that was looked up, with the value that first asked for it if it was not set.
  const std::map<std::string, Span, LessIgnoreCase>& read() const { return read_; }

  struct Expanded {
    SubmitValue value;
    bool differsByJob = false;
  };
  Result<Expanded> expand(const SubmitValue& value);

 private:
  std::optional<std::string> lookUp(std::string_view name);
  std::string expandText(std::string text, int depth);

  const pool::Daemon* config_;
  CondorVersion version_;
  bool isOpen_;
  SubmitCommands assigned_;
  std::map<std::string, Span, LessIgnoreCase> read_;
  std::map<std::string, std::string, LessIgnoreCase> ofJob_;
  // Of the expansion under way.
  Span expanding_;
  bool readJobVariable_ = false;
  std::size_t work_ = 0;
  std::string fault_;
};

}  // namespace condor_policy::schedd
