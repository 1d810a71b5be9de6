// Plays and roles.
#include <algorithm>

#include "engine/repository/ansible/runner.h"
#include "engine/repository/jinja/values.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::ansible {
namespace {

constexpr std::size_t kMaxPlays = 1000;

void addPlays(const Tree& tree, const Play& outer, std::set<std::string>& imported, std::vector<Play>& plays,
              std::size_t& left) {
  for (const Data& entry : tree.yaml(outer.file).items()) {
    if (left == 0) return;
    --left;
    if (entry.find("hosts") != nullptr) plays.push_back({entry, outer.file, outer.imports});
    for (const auto& [key, name] : entry.members()) {
      if ((!key.ends_with("import_playbook") && key != "include") || outer.imports.size() > 10) continue;
      const std::vector<TracedText> words = wordsOf(name.asText());
      Play inner{
          {}, pathIn(pathIn(outer.file, ".."), words.empty() ? "" : words.front().str()), outer.imports};
      inner.imports.push_back(entry);
      const std::size_t before = plays.size();
      if (inner.file != outer.file) addPlays(tree, inner, imported, plays, left);
      if (plays.size() > before) imported.insert(inner.file);
    }
  }
}

// What an item of `roles` gives the role beside its keywords.
Data parametersOf(const Data& entry) {
  return Data::map(allThat(entry.members(), [](const auto& member) {
    return !matchesAnyWildcard(
        member.first, {"role", "name", "when", "tags", "vars", "become*", "*_from", "public", "apply"});
  }));
}

}  // namespace

std::vector<Play> playsIn(const Tree& tree, const std::string& path, std::set<std::string>& imported) {
  std::vector<Play> plays;
  std::size_t left = kMaxPlays;
  addPlays(tree, {{}, path}, imported, plays, left);
  return plays;
}

TaskRunner::TaskRunner(HostState& state) : state_(state), files_(state) {
  state.inventory = state.site.variablesOf(state.host);
  state.hasHiddenVariables = hasItem(state.inventory, DataKind::Unknown, &Data::kind);
}

std::vector<std::string> patternOf(const Play& play, const AnsibleSite& site, const Data& given,
                                   const RunChoices& choices, jinja::JinjaBudget& budget) {
  TaskScope scope{.variables = {play.fields["vars"]}};
  for (const Data& entry : play.imports) scope.parameters.push_back(entry["vars"]);
  // The variables of hosts have no say in which hosts are meant.
  const InventoryHost nobody;
  HostState state{site, nobody, given, choices, budget};
  const Data pattern = TaskVariables(state, scope).expand(play.fields["hosts"]);
  return pattern.isKnown() && !jinja::isOpaque(pattern) ? patternParts(pattern)
                                                        : std::vector<std::string>{"all"};
}

void TaskRunner::loadVariableFiles(const Data& names, const TaskScope& scope) {
  for (const Data& entry : listOrText(names)) {
    std::optional<std::string> path;
    // Of a list within the list, the first file that exists.
    for (const Data& name : oneOrMany(entry)) {
      TaskVariables variables(state_, scope);
      if (!path) path = variables.findFile(variables.expand(name), "vars");
    }
    state_.playVariables.push_back(path ? state_.site.tree().yaml(*path) : Data());
    if (state_.playVariables.back().is(DataKind::Unknown)) state_.hasHiddenVariables = true;
  }
}

void TaskRunner::runPlay(const Play& play) {
  if (!isSelected(state_.host, patternOf(play, state_.site, state_.given, state_.choices, state_.budget)))
    return;
  state_.usedFiles.insert(play.file);
  state_.playDefaults.clear();
  state_.playRoleVariables.clear();
  rolesDone_.clear();
  state_.playVariables = oneOrMany(play.fields["vars"]);
  for (const Data& prompt : listAt(play.fields, "vars_prompt"))
    state_.playVariables.push_back(Data::map({{prompt["name"].str(), Data()}}));
  TaskScope scope{.playbookFolder = pathIn(play.file, ".."), .file = play.file};
  for (const Data& entry : play.imports) state_.playVariables.push_back(entry["vars"]);
  loadVariableFiles(play.fields["vars_files"], scope);

  std::vector<RoleUse> roles;
  for (const Data& entry : listAt(play.fields, "roles")) {
    roles.push_back(roleUse(entry, scope));
    addRoleVariables(roles.back(), scope, state_.playDefaults, state_.playRoleVariables);
  }
  for (const Data& entry : play.imports) applyCondition(entry["when"], scope);
  runTasks(play.fields["pre_tasks"], scope);
  for (const RoleUse& role : roles) runRole(role, scope, true);
  runTasks(play.fields["tasks"], scope);
  runTasks(play.fields["post_tasks"], scope);
}

void TaskRunner::runRole(const std::string& folder) {
  runRole({Data::map({}), folder, folder, {}}, {.playbookFolder = folder}, true);
}

void TaskRunner::runStray(const std::string& path, const std::string& role) {
  TaskScope scope{.playbookFolder = state_.site.folder()};
  if (!role.empty()) {
    addRoleVariables({Data::map({}), role, role, {}}, scope, scope.defaults, scope.variables);
    scope.roles.push_back(role);
  }
  isYamlName(path) ? runFile(path, scope) : files_.addTemplate(path, scope, {});
}

TaskRunner::RoleUse TaskRunner::roleUse(const Data& entry, const TaskScope& scope) {
  const Data written = entry.is(DataKind::Map) ? firstMember(entry, {"role", "name", "src"}) : entry;
  const Data name = TaskVariables(state_, scope).expand(written);
  std::vector<std::string> from{scope.playbookFolder, "."};
  if (!scope.roles.empty()) from.push_back(pathIn(scope.roles.back(), ".."));
  state_.budget.spend(20);
  return {entry, name.isKnown() ? name.str() : written.str(),
          name.isKnown() ? state_.site.findRole(name.str(), from) : std::nullopt, written.asText().span()};
}

std::vector<TaskRunner::RoleUse> TaskRunner::dependenciesOf(const RoleUse& role, const TaskScope& scope) {
  if (!role.folder) return {};
  VariableLayers meta;
  addVariableFiles(state_.site.tree(), pathIn(*role.folder, "meta/main"), meta);
  const Data entries = meta.empty() ? Data() : meta.front()["dependencies"];
  TaskScope inside = scope;
  inside.roles.push_back(*role.folder);
  return mapEach(entries.items(), [&](const Data& entry) { return roleUse(entry, inside); });
}

void TaskRunner::addRoleVariables(const RoleUse& role, const TaskScope& scope, VariableLayers& defaults,
                                  VariableLayers& variables) {
  if (!role.folder) {
    state_.hasAbsentRole = true;
    if (containsIgnoreCase(role.name, "condor")) state_.hasHiddenVariables = true;
    return;
  }
  if (std::count(active_.begin(), active_.end(), *role.folder) > 1 || active_.size() > kMaxNesting ||
      !state_.budget.spend(20))
    return;
  active_.push_back(*role.folder);
  for (const RoleUse& needed : dependenciesOf(role, scope))
    addRoleVariables(needed, scope, defaults, variables);
  active_.pop_back();
  const auto stem = [&role](std::string_view kind) {
    const Data from = role.fields[cat(kind, "_from")];
    return pathIn(*role.folder, cat(kind, '/', from.is(DataKind::Text) ? from.str() : "main"));
  };
  addVariableFiles(state_.site.tree(), stem("defaults"), defaults);
  addVariableFiles(state_.site.tree(), stem("vars"), variables);
  if (!variables.empty() && variables.back().is(DataKind::Unknown)) state_.hasHiddenVariables = true;
}

void TaskRunner::runRole(const RoleUse& role, TaskScope scope, bool once) {
  const Data parameters = parametersOf(role.fields);
  const std::string identity = cat(role.name, jinja::spelt(parameters), jinja::spelt(role.fields["vars"]),
                                   jinja::spelt(role.fields["when"]));
  if ((once && !rolesDone_.insert(identity).second) || active_.size() > kMaxNesting ||
      !state_.budget.spend(20))
    return;
  addRoleVariables(role, scope, scope.defaults, scope.variables);
  scope.variables.push_back(role.fields["vars"]);
  scope.parameters.push_back(parameters);
  applyCondition(role.fields["when"], scope);
  if (!role.folder) return noteAbsentRole(role, scope);

  active_.push_back(*role.folder);
  const std::vector<RoleUse> dependencies = dependenciesOf(role, scope);
  scope.roles.push_back(*role.folder);
  for (const RoleUse& needed : dependencies) runRole(needed, scope, true);
  const Data from = TaskVariables(state_, scope).expand(role.fields["tasks_from"]);
  const std::string stem =
      pathIn(*role.folder, "tasks/" + (from.is(DataKind::Undefined) ? "main" : from.str()));
  for (const std::string_view ending : {".yml", ".yaml", ""}) runFile(cat(stem, ending), scope);
  active_.pop_back();
}

// Such a role takes its template, or the text itself, through a variable.
void TaskRunner::noteAbsentRole(const RoleUse& role, const TaskScope& scope) {
  if (!containsIgnoreCase(role.name, "condor") || scope.taken == config::Taken::No) return;
  files_.addUnseen(role.span, cat("the role ", role.name, " is not in the repository"));
  std::set<std::string> names;
  for (const VariableLayers& layers : {std::cref(state_.inventory), std::cref(state_.playVariables),
                                       std::cref(scope.variables), std::cref(scope.parameters)}) {
    for (const auto& [name, value] : variablesIn(layers)) {
      if (containsIgnoreCase(name, "condor")) names.insert(name);
    }
  }
  TaskVariables variables(state_, scope);
  for (const std::string& name : names) {
    const Data written = variables.written(name).value_or(Data());
    if (trim(written.str()).find('\n') != std::string_view::npos) {
      const auto isPrinted = [&](const std::string& path) {
        return !isYamlName(path) && state_.site.tree().mentions(path, name);
      };
      if (looksLikeConfig(written.str()) && std::ranges::none_of(state_.usedFiles, isPrinted))
        files_.addText(written, scope);
      continue;
    }
    for (const Data& each : oneOrMany(variables.variable(name))) {
      const Data source = each.is(DataKind::Map) ? each["src"] : each;
      const std::optional<std::string> path =
          source.isKnown() ? variables.findFile(source, "templates") : std::nullopt;
      const SourceFile* const file =
          path && !state_.usedFiles.contains(*path) ? state_.site.tree().open(*path) : nullptr;
      if (file != nullptr && looksLikeConfig(file->text()))
        files_.addTemplate(file->name(), scope, written.variable());
    }
  }
}

}  // namespace condor_policy::repository::ansible
