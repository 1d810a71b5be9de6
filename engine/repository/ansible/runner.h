// Follows plays, roles and tasks for one host.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/repository/ansible/host_files.h"

namespace condor_policy::repository::ansible {

struct Play {
  Data fields;
  std::string file;
  // The `vars` and `when` of the imports that lead to it.
  std::vector<Data> imports = {};
};

// With the playbooks that it imports written out, and added to `imported`. None if it is no playbook.
std::vector<Play> playsIn(const Tree& tree, const std::string& path, std::set<std::string>& imported);

// The parts of its `hosts`, or "all" if that is unknown.
std::vector<std::string> patternOf(const Play& play, const AnsibleSite& site, const Data& given,
                                   const RunChoices& choices, jinja::JinjaBudget& budget);

class TaskRunner {
 public:
  explicit TaskRunner(HostState& state);

  void runPlay(const Play& play);
  void runRole(const std::string& folder);
  // For what nothing names: a file of tasks or a template, with the variables of the role if it has one.
  void runStray(const std::string& path, const std::string& role);
  Deployment finish() && { return std::move(files_).finish(); }

 private:
  // An item of `roles` or `dependencies`, or the arguments of include_role.
  struct RoleUse {
    Data fields;
    std::string name;
    std::optional<std::string> folder;
    Span span;
  };

  RoleUse roleUse(const Data& entry, const TaskScope& scope);
  std::vector<RoleUse> dependenciesOf(const RoleUse& role, const TaskScope& scope);
  void addRoleVariables(const RoleUse& role, const TaskScope& scope, VariableLayers& defaults,
                        VariableLayers& variables);
  void runRole(const RoleUse& role, TaskScope scope, bool once);
  void noteAbsentRole(const RoleUse& role, const TaskScope& scope);
  void loadVariableFiles(const Data& names, const TaskScope& scope);

  void runFile(const std::string& path, TaskScope scope);
  void runTasks(const Data& tasks, const TaskScope& scope);
  void runTask(const Data& task, const TaskScope& outer);
  void runLoop(const Data& task, const ModuleCall& call, const TaskScope& scope);
  void runModule(const Data& task, const ModuleCall& call, TaskScope scope);
  void includeVariables(const ModuleCall& call, const TaskScope& scope);
  void applyCondition(const Data& when, TaskScope& scope);
  void setVariables(std::map<std::string, Data>& to, const Data& values, const TaskScope& scope);

  HostState& state_;
  HostFiles files_;
  // The roles and files that are being run.
  std::vector<std::string> active_;
  // The roles that this play has run, with their parameters.
  std::set<std::string> rolesDone_;
};

}  // namespace condor_policy::repository::ansible
