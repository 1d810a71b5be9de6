// The variables that a task sees, with Ansible's precedence, and the files that it can name.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/config/statement.h"
#include "engine/repository/ansible/site.h"
#include "engine/repository/jinja/render.h"

namespace condor_policy::repository::ansible {

// One of the ways in which a playbook or role may be run.
struct RunChoices {
  std::vector<std::string> labels = {};
  // Values for a role's switches.
  Data switches = Data::map({});
  // For the tags in a file's name that we cannot evaluate, what they are taken to print.
  std::map<std::string, std::string> fileNames = {};
};

// What lasts from task to task on one host.
struct HostState {
  const AnsibleSite& site;
  const InventoryHost& host;
  const Data& given;
  const RunChoices& choices;
  jinja::JinjaBudget& budget;
  VariableLayers inventory = {};
  // The play's own, and those that its roles share with all of its tasks.
  VariableLayers playDefaults = {};
  VariableLayers playVariables = {};
  VariableLayers playRoleVariables = {};
  std::map<std::string, Data> included = {};
  std::map<std::string, Data> facts = {};
  // A vault, a missing file of variables or an absent role for HTCondor.
  bool hasHiddenVariables = false;
  bool hasAbsentRole = false;

  // What the run has shown.
  bool readsHostName = false;
  // Tasks, templates and other files.
  std::set<std::string> usedFiles = {};
  // For each variable, the texts that it is compared with.
  std::map<std::string, std::set<std::string>> compared = {};
  // For the first tags that RunChoices::fileNames lacks, what they may print.
  std::optional<std::pair<std::string, std::set<std::string>>> openFileName = {};
};

// What the roles, blocks and includes around a task add.
struct TaskScope {
  VariableLayers defaults = {};
  // Of roles, blocks and tasks.
  VariableLayers variables = {};
  // Of roles, includes and loops, which outrank facts.
  VariableLayers parameters = {};
  // The innermost last.
  std::vector<std::string> roles = {};
  // That hold the task.
  std::string playbookFolder = {};
  std::string file = {};
  config::Taken taken = config::Taken::Yes;
};

// Evaluates a variable when it is first used. Make a new one once the state has changed.
class TaskVariables : public jinja::JinjaContext {
 public:
  TaskVariables(HostState& state, const TaskScope& scope)
      : JinjaContext(state.budget), state_(state), scope_(scope) {}

  Data variable(const std::string& name) override;
  bool isLeftToCaller(const std::string& name) override;
  Data lateMember(const Data& owner, const std::string& key) override;
  std::optional<TracedText> templateNamed(const std::string& name) override;
  Data query(const std::string& plugin, const Data::Items& terms) override;
  void noteComparison(const std::string& name, const Data& value) override;

  // Before it is evaluated.
  std::optional<Data> written(const std::string& name) const;
  Data expand(const Data& value) { return jinja::expand(value, *this); }
  // For a task that looks in folders named `kind`, such as "templates". It may be a folder.
  std::optional<std::string> findFile(const Data& name, std::string_view kind);
  // The template's own folder is searched for those that it includes.
  void startTemplate(const std::string& path) { template_ = path; }

 private:
  std::optional<Data> magic(const std::string& name);
  std::vector<std::string> searchPath(std::string_view kind) const;
  std::optional<std::string> findOpenName(const TracedText& name, std::string_view kind);
  Data queryFiles(const std::string& plugin, const Data::Items& terms);
  Data firstFound(const Data::Items& terms);

  HostState& state_;
  const TaskScope& scope_;
  std::map<std::string, Data> values_;
  std::string template_;
};

}  // namespace condor_policy::repository::ansible
