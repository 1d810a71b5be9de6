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
  struct FileTask {
    const ModuleCall& call;
    const TaskScope& scope;
    TaskVariables& variables;
    std::string destination;

    bool has(std::string_view name) const { return call.arguments.find(name) != nullptr; }
    Data argument(std::string_view name) const { return variables.expand(call.arguments[name]); }
  };

  void place(PlacedFile file);
  // What the task does to its file cannot be followed.
  void noteUnseen(const FileTask& task, std::string clause);
  PlacedFile fileFor(const FileTask& task, const std::string& source) const;
  PlacedFile blockFor(const FileTask& task, const Data& text) const;
  void copy(const FileTask& task);
  void assemble(const FileTask& task);
  void editBlock(const FileTask& task);
  void editLine(const FileTask& task);
  void changeFile(const FileTask& task);
  void runScript(const FileTask& task);
  // Empty if the file is no shell script.
  TracedText scriptIn(const PlacedFile& file) const;
  void followScript(const FileTask& task, const TracedText& script);
  void applyConfigMap(const FileTask& task);
  // Copies what lies at or under `from` on the host. Returns whether there was anything.
  bool copyOnHost(const FileTask& task, const std::string& from);
  // Blanks the lines of the file that match: all, or the last.
  void removeLines(const FileTask& task, const Data& pattern, bool all);

  HostState& state_;
  std::vector<PlacedFile> files_;
  Deployment deployment_;
};

}  // namespace condor_policy::repository::ansible
