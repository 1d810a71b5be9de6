#include "engine/repository/ansible/variables.h"

namespace condor_policy::repository::ansible {
namespace {

// hostvars['x'] is this text and the host's name, until a member is taken from it.
const std::string kHostVariables = cat(config::kHoleText, " hostvars ");
// Likewise.
const std::string kFacts = cat(config::kHoleText, " ansible_facts");

bool isFact(std::string_view name) {
  return name.starts_with("ansible_") || name.starts_with("facter_") || name.starts_with("template_") ||
         name.starts_with("inventory_") || isWordOf(name, "play_hosts omit vars role_names");
}

}  // namespace

std::optional<Data> TaskVariables::written(const std::string& name) const {
  std::optional<Data> value;
  const auto lay = [&](const Data& over) {
    const bool merges =
        state_.site.mergesMaps() && value && value->is(DataKind::Map) && over.is(DataKind::Map);
    value = merges ? value->mergedWith(over, true) : over;
  };
  const auto layAll = [&](const VariableLayers& layers) {
    for (const Data& layer : layers) {
      budget().spend(layer.members().size() / 64);
      if (const Data* const found = layer.find(name)) lay(*found);
    }
  };
  // From the weakest to the strongest.
  layAll(state_.playDefaults);
  layAll(scope_.defaults);
  layAll({state_.choices.switches});
  layAll(state_.inventory);
  layAll(state_.playVariables);
  layAll(state_.playRoleVariables);
  layAll(scope_.variables);
  if (state_.included.contains(name)) lay(state_.included[name]);
  if (state_.facts.contains(name)) lay(state_.facts[name]);
  layAll(scope_.parameters);
  layAll({state_.given});
  return value;
}

Data TaskVariables::variable(const std::string& name) {
  // One that needs itself finds Unknown here.
  const auto [known, isNew] = values_.try_emplace(name);
  if (!isNew || !budget().spend(4)) return known->second;
  if (const std::optional<Data> value = written(name)) return known->second = expand(*value);
  if (const std::optional<Data> value = magic(name)) return known->second = *value;
  const bool isWhole = !state_.host.name.empty() && !state_.hasHiddenVariables && !state_.hasAbsentRole;
  // What other hosts get in plain text is no secret, and no caller's affair.
  const bool isForOthers = !state_.site.hosts().empty() && state_.site.setsForSomeHost(name);
  return known->second = !isFact(name) && (isWhole || isForOthers) ? Data::undefined() : Data();
}

bool TaskVariables::isLeftToCaller(const std::string& name) {
  return !state_.hasHiddenVariables && !isFact(name) && !written(name) && !magic(name);
}

std::optional<Data> TaskVariables::magic(const std::string& name) {
  const InventoryHost& host = state_.host;
  if (name == "inventory_hostname" || name == "inventory_hostname_short") {
    state_.readsHostName = true;
    if (host.name.empty()) return Data::text(config::kHoleText);
    return Data::text(name.ends_with("short") ? host.name.substr(0, host.name.find('.')) : host.name);
  }
  if (name == "group_names") {
    Data::Items names;
    for (const std::string& group : std::set(host.groups.begin(), host.groups.end())) {
      if (group != "all") names.push_back(Data::text(group));
    }
    // With no inventory, it may be in any others.
    if (state_.site.hosts().empty()) names.emplace_back();
    return names.size() == 1 && !names.front().isKnown() ? Data() : Data::list(std::move(names));
  }
  if (name == "hostvars") {
    if (state_.site.hosts().empty() || !budget().spend(state_.site.hosts().size())) return Data();
    Data::Members all;
    for (const InventoryHost& each : state_.site.hosts())
      all.emplace_back(each.name, Data::text(kHostVariables + each.name));
    return Data::map(std::move(all));
  }
  if (name == "ansible_facts") return Data::text(kFacts);
  if (name == "groups") return state_.site.groups();
  if (name == "playbook_dir") return Data::text(scope_.playbookFolder);
  if (name == "inventory_dir" && !state_.site.inventory().files().empty())
    return Data::text(pathIn(state_.site.inventory().files().front(), ".."));
  if (name == "role_path" && !scope_.roles.empty()) return Data::text(scope_.roles.back());
  if (name == "role_name" && !scope_.roles.empty())
    return scope_.roles.back() == "." ? Data() : Data::text(fileName(scope_.roles.back()));
  if (name == "ansible_check_mode") return Data::boolean(false);
  if (name == "ansible_managed") return Data::text("Ansible managed");
  return std::nullopt;
}

Data TaskVariables::lateMember(const Data& owner, const std::string& key) {
  if (owner.str() == kFacts)
    return state_.choices.switches.find("ansible_" + key) != nullptr ? variable("ansible_" + key) : Data();
  if (!owner.str().starts_with(kHostVariables)) return {};
  const InventoryHost* const host = state_.site.hostNamed(owner.str().substr(kHostVariables.size()));
  if (host == nullptr || !budget().spend(20)) return {};
  // The variables of plays and roles are not among them, but facts are, and we know only this host's.
  HostState other{state_.site, *host, state_.given, state_.choices, budget(), state_.site.variablesOf(*host)};
  other.hasHiddenVariables = true;
  if (state_.facts.contains(key)) return host->name == state_.host.name ? state_.facts[key] : Data();
  const TaskScope scope{.playbookFolder = scope_.playbookFolder};
  return TaskVariables(other, scope).variable(key);
}

void TaskVariables::noteComparison(const std::string& name, const Data& value) {
  if (value.isKnown() && !value.str().empty()) state_.compared[name].insert(value.str());
}

}  // namespace condor_policy::repository::ansible
