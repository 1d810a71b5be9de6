// Tasks: blocks, conditions, loops, includes and the modules that set variables.
#include <algorithm>

#include "engine/repository/ansible/runner.h"
#include "engine/repository/jinja/values.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::ansible {
namespace {

bool steersTheRun(std::string_view module) {
  return module == "set_fact" || module == "include" || module.starts_with("include_") ||
         module.starts_with("import_");
}

// Nothing if the task's module has no bearing on files or variables.
std::optional<ModuleCall> moduleCallIn(const Data& task) {
  for (const auto& [key, value] : task.members()) {
    ModuleCall call{key, value, value, value.variable()};
    if (key == "action") {
      const std::vector<TracedText> words = wordsOf(value.asText());
      call.module = words.empty() ? value["module"].str() : words.front().str();
      if (!words.empty())
        call.freeForm =
            Data::text(value.asText().trimmed().slice({call.module.size(), value.str().size()}).trimmed());
    }
    if (call.module.starts_with("ansible.") || call.module.starts_with("community.") ||
        call.module.starts_with("kubernetes."))
      call.module.erase(0, call.module.rfind('.') + 1);
    if (!steersTheRun(call.module) && !HostFiles::handles(call.module)) continue;
    const bool isCommand = isWordOf(call.module, "shell command raw");
    if (!value.is(DataKind::Map))
      call.arguments = isCommand ? Data::map({}) : assignmentsIn(wordsOf(call.freeForm.asText()));
    if (task["args"].is(DataKind::Map)) call.arguments = task["args"].mergedWith(call.arguments, false);
    return call;
  }
  return std::nullopt;
}

// The file that include_tasks or include_vars names.
Data fileArgument(const ModuleCall& call) {
  if (const Data* const file = call.arguments.find("file")) return *file;
  const std::vector<TracedText> words = wordsOf(call.freeForm.asText());
  return words.empty() ? Data() : Data::text(words.front());
}

void lowerTo(config::Taken& taken, std::optional<bool> isMet) {
  if (isMet == false) taken = config::Taken::No;
  if (!isMet && taken == config::Taken::Yes) taken = config::Taken::Unknown;
}

}  // namespace

void TaskRunner::applyCondition(const Data& when, TaskScope& scope) {
  if (when.is(DataKind::Undefined) || when.is(DataKind::Null)) return;
  TaskVariables variables(state_, scope);
  for (const Data& written : oneOrMany(when)) {
    const Data condition = variables.expand(written);
    lowerTo(scope.taken, condition.is(DataKind::Text) ? jinja::isMet(condition.asText(), variables)
                                                      : jinja::truthOf(condition));
    if (scope.taken == config::Taken::No) return;
  }
}

void TaskRunner::setVariables(std::map<std::string, Data>& to, const Data& values, const TaskScope& scope) {
  if (scope.taken == config::Taken::No) return;
  TaskVariables before(state_, scope);
  for (const auto& [name, value] : values.members()) {
    const bool isSure =
        scope.taken == config::Taken::Yes || before.written(name).value_or(Data()).isSameAs(value);
    to[name] = isSure ? value : Data();
  }
}

void TaskRunner::runFile(const std::string& path, TaskScope scope) {
  if (!state_.site.tree().hasFile(path) || active_.size() > kMaxNesting || hasItem(active_, path)) return;
  state_.usedFiles.insert(path);
  const Data& tasks = state_.site.tree().yaml(path);
  if (tasks.is(DataKind::Unknown) && scope.taken != config::Taken::No && state_.site.tree().mentions(path))
    files_.addUnseen({}, cat(path, " is encrypted or is not valid YAML"));
  scope.file = path;
  active_.push_back(path);
  runTasks(tasks, scope);
  active_.pop_back();
}

void TaskRunner::runTasks(const Data& tasks, const TaskScope& scope) {
  // Blocks count towards the limit on nesting too.
  active_.emplace_back();
  for (const Data& task : tasks.items()) {
    if (state_.budget.spend(2) && active_.size() <= kMaxNesting) runTask(task, scope);
  }
  active_.pop_back();
}

void TaskRunner::runTask(const Data& task, const TaskScope& outer) {
  const bool hasBlock = task["block"].is(DataKind::List);
  const std::optional<ModuleCall> call = hasBlock ? std::nullopt : moduleCallIn(task);
  if (hasBlock || call) {
    TaskScope scope = outer;
    state_.budget.spend((scope.defaults.size() + scope.variables.size() + scope.parameters.size()) / 4);
    const bool includes = call && call->module.starts_with("include") && call->module != "include_vars";
    (includes ? scope.parameters : scope.variables).push_back(task["vars"]);
    const Data tags = task["tags"];
    if (tags.str() == "never" || (tags.is(DataKind::List) && jinja::holds(tags, Data::text("never")) == true))
      scope.taken = config::Taken::No;
    if (call) {
      runLoop(task, *call, scope);
    } else {
      applyCondition(task["when"], scope);
      runTasks(task["block"], scope);
      runTasks(task["always"], scope);
      scope.taken = config::Taken::No;
      runTasks(task["rescue"], scope);
    }
  }
  if (const Data* const name = task.find("register")) state_.facts[name->str()] = {};
}

void TaskRunner::runLoop(const Data& task, const ModuleCall& call, const TaskScope& scope) {
  const auto* const loop = firstThat(task.members(), [](const auto& member) {
    return member.first == "loop" || member.first.starts_with("with_");
  });
  if (loop == nullptr) return runModule(task, call, scope);
  TaskVariables variables(state_, scope);
  Data items = variables.expand(loop->second);
  if (loop->first != "loop" && !jinja::isOpaque(items) && (items.isKnown() || !items.is(DataKind::Text)))
    items = variables.query(
        loop->first.substr(std::max(loop->first.rfind('.') + 1, std::string_view("with_").size())),
        oneOrMany(items));

  const Data control = task["loop_control"];
  const std::string name = control.find("loop_var") != nullptr ? control["loop_var"].str() : "item";
  const bool isOpen = !items.is(DataKind::List);
  const Data::Items all = isOpen ? Data::Items{Data()} : items.items();
  for (std::size_t i = 0; i < all.size() && state_.budget.spend(10); ++i) {
    TaskScope pass = scope;
    if (isOpen) lowerTo(pass.taken, std::nullopt);
    pass.parameters.push_back(Data::map(
        {{name, all[i]},
         {control["index_var"].str(), isOpen ? Data() : Data::integer(static_cast<std::int64_t>(i))}}));
    runModule(task, call, std::move(pass));
  }
}

void TaskRunner::runModule(const Data& task, const ModuleCall& call, TaskScope scope) {
  const Tree& tree = state_.site.tree();
  std::optional<RoleUse> role;
  if (call.module.ends_with("_role")) role = roleUse(call.arguments, scope);
  // An imported role's variables are there for the whole play, and so for its own condition.
  if (role && (call.module == "import_role" || call.arguments["public"].asBoolean()))
    addRoleVariables(*role, scope, state_.playDefaults, state_.playRoleVariables);
  applyCondition(task["when"], scope);
  if (role) return runRole(*role, std::move(scope), false);
  if (call.module == "include_vars") return includeVariables(call, scope);

  TaskVariables variables(state_, scope);
  if (call.module == "set_fact") {
    Data::Members facts;
    for (const auto& [name, value] : call.arguments.members())
      facts.emplace_back(variables.expand(Data::text(name)).str(), variables.expand(value));
    setVariables(state_.facts, Data::map(std::move(facts)), scope);
  } else if (steersTheRun(call.module)) {
    const Data name = fileArgument(call);
    const std::optional<std::string> path = variables.findFile(variables.expand(name), "tasks");
    if (!path && scope.taken != config::Taken::No && containsIgnoreCase(name.str(), "condor"))
      files_.addUnseen(call.span, cat("the tasks in ", name.str(), " are not in the repository"));
    if (call.module == "include") scope.parameters.push_back(call.arguments);
    if (path && tree.hasFile(*path)) runFile(*path, std::move(scope));
  } else if (task.find("delegate_to") == nullptr || call.module == "k8s") {
    files_.run(call, scope);
  }
}

void TaskRunner::includeVariables(const ModuleCall& call, const TaskScope& scope) {
  TaskVariables variables(state_, scope);
  const bool isFolder = call.arguments.find("dir") != nullptr;
  const std::optional<std::string> path =
      variables.findFile(variables.expand(isFolder ? call.arguments["dir"] : fileArgument(call)), "vars");
  VariableLayers layers;
  if (path) addVariableFiles(state_.site.tree(), *path, layers);
  if (!path) layers.emplace_back();
  for (const Data& layer : layers) {
    if (layer.is(DataKind::Unknown) && scope.taken != config::Taken::No) state_.hasHiddenVariables = true;
    const Data* const name = call.arguments.find("name");
    setVariables(state_.included, name != nullptr ? Data::map({{name->str(), layer}}) : layer, scope);
  }
}

}  // namespace condor_policy::repository::ansible
