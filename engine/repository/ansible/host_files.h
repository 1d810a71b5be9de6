// The files that tasks have put on one host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/repository/ansible/variables.h"
#include "engine/repository/common/deployment.h"

namespace condor_policy::repository::ansible {

// A task, with its module's arguments as they are written.
struct ModuleCall {
  std::string module;
  Data arguments;
  // What is not key=value, such as a shell command.
  Data freeForm;
  Span span;
};

class HostFiles {
 public:
  explicit HostFiles(HostState& state) : state_(state) {}

  static bool handles(std::string_view module);
  void run(const ModuleCall& call, const TaskScope& scope);
  // For text that goes we know not where.
  void addTemplate(const std::string& path, const TaskScope& scope, const Span& span);
  void addText(const Data& text, const TaskScope& scope);
  void addUnseen(const Span& span, std::string clause);
  Deployment finish() &&;

 private:
  struct PlacedFile {
    Installation installation;
    // Rendered only once it lies where HTCondor may read it.
    std::optional<TracedText> pending = {};
    jinja::JinjaSettings settings = {};
    TaskScope scope = {};
    // Of blockinfile.
    std::string marker = {};
  };
  // A call with its variables.
  struct Invocation {
    const ModuleCall& call;
    const TaskScope& scope;
    TaskVariables& variables;
    std::string destination;

    Data argument(std::string_view name) const { return variables.expand(call.arguments[name]); }
  };

  void place(PlacedFile file);
  PlacedFile fileFor(const Invocation& task, const std::string& source) const;
  PlacedFile blockFor(const Invocation& task, const Data& text) const;
  void copy(const Invocation& task);
  void assemble(const Invocation& task);
  void editBlock(const Invocation& task);
  void editLine(const Invocation& task);
  void changeFile(const Invocation& task);
  void runScript(const Invocation& task);
  // Empty if the file is no shell script.
  TracedText scriptIn(const PlacedFile& file) const;
  void followScript(const Invocation& task, const TracedText& script);
  void applyConfigMap(const Invocation& task);
  // Copies what lies at or under `from` on the host. Returns whether there was anything.
  bool copyOnHost(const Invocation& task, const std::string& from);
  // Blanks the lines of the file that match: all, or the last.
  void removeLines(const Invocation& task, const Data& pattern, bool all);

  HostState& state_;
  std::vector<PlacedFile> files_;
  Deployment deployment_;
};

}  // namespace condor_policy::repository::ansible
