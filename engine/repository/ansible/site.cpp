#include "engine/repository/ansible/site.h"

namespace condor_policy::repository::ansible {
namespace {

std::string withoutYamlEnding(std::string_view name) {
  return std::string(isYamlName(name) || name.ends_with(".json") ? name.substr(0, name.rfind('.')) : name);
}

// Playbooks are often kept a folder or two below the one from which they are run.
std::vector<std::string> selfAndParents(const std::string& folder) {
  std::vector<std::string> folders{folder};
  while (folders.size() < 3 && folders.back() != "." && fileName(folders.back()) != "..")
    folders.push_back(pathIn(folders.back(), ".."));
  return folders;
}

std::string configured(const Tree& tree, const std::string& folder, std::string_view key) {
  return assignmentsIn(textAt(tree, pathIn(folder, "ansible.cfg")).split("\n"))[key].str();
}

// The paths that a setting of ansible.cfg lists.
std::vector<std::string> configuredPaths(const Tree& tree, const std::string& folder, std::string_view key) {
  const std::string value = configured(tree, folder, key);
  return mapEach(splitAny(value, ":, "), [&folder](std::string_view path) { return pathIn(folder, path); });
}

bool mayBeInventory(std::string_view path) {
  return !matchesAnyWildcard(
      path, {"*_vars/*", "*.md", "*.j2", "*.py", "*.sh", "*.cfg", "*.rst", "*.tpl", "*.tftpl", "*~", "*/.*"});
}

std::vector<Inventory> inventoriesIn(const Tree& tree, const std::string& folder) {
  std::vector<Inventory> all(1);
  for (const std::string& path : configuredPaths(tree, folder, "inventory")) {
    all.front().add(tree, path);
    for (const std::string& file : filesIn(tree, path)) {
      if (mayBeInventory(fileName(file))) all.front().add(tree, file);
    }
  }
  const std::vector<std::string> named = all.front().files();
  if (named.empty()) all.clear();

  std::vector<std::string> files = allThat(filesIn(tree, folder), [](const std::string& path) {
    return matchesAnyWildcard(fileName(path), {"*inventory*", "*hosts*", "production*", "staging*", "*.inv"});
  });
  for (const std::string_view name : {"inventory", "inventories", "environments", "envs", "hosts"})
    addAll(files, tree.under(pathIn(folder, name)));
  for (const std::string& path : files) {
    Inventory one;
    if (mayBeInventory(path) && !hasItem(named, path) && one.add(tree, path)) all.push_back(std::move(one));
  }
  return all;
}

}  // namespace

Data::Members variablesIn(const VariableLayers& layers) {
  Data::Members all;
  for (const Data& layer : layers) addAll(all, layer.members());
  return all;
}

std::vector<std::string> filesIn(const Tree& tree, const std::string& folder) {
  std::vector<std::string> files;
  const std::span<const std::string> all = tree.under(folder);
  for (std::size_t at = 0; at < all.size();) {
    const std::size_t slash = all[at].find('/', folder == "." ? 0 : folder.size() + 1);
    if (slash == std::string::npos) files.push_back(all[at]);
    at += slash == std::string::npos || slash < 2 ? 1 : tree.under(all[at].substr(0, slash)).size();
  }
  return files;
}

void addVariableFiles(const Tree& tree, const std::string& stem, VariableLayers& layers) {
  for (const std::string& path : tree.under(stem)) {
    const std::string_view name = fileName(path);
    if (!name.starts_with('.') && (withoutYamlEnding(name) != name || !hasText(name, ".")))
      layers.push_back(tree.yaml(path));
  }
  for (const std::string_view ending : {"", ".yml", ".yaml", ".json"}) {
    if (!tree.hasFolder(stem) && tree.hasFile(cat(stem, ending)))
      return layers.push_back(tree.yaml(cat(stem, ending)));
  }
}

std::vector<AnsibleSite> AnsibleSite::around(const Tree& tree, const std::string& folder) {
  std::vector<AnsibleSite> sites;
  for (const std::string& each : selfAndParents(folder)) {
    for (Inventory& inventory : inventoriesIn(tree, each))
      sites.emplace_back(tree, folder, std::move(inventory));
    if (!sites.empty()) break;
  }
  if (sites.empty()) sites.emplace_back(tree, folder, Inventory());
  // Inventories in one folder are still separate pools.
  std::map<std::string, int> counts;
  for (const AnsibleSite& site : sites) ++counts[site.pool_];
  for (AnsibleSite& site : sites) {
    if (counts[site.pool_] > 1) site.pool_ = site.inventory_.files().front();
  }
  return sites;
}

AnsibleSite::AnsibleSite(const Tree& tree, std::string folder, Inventory inventory)
    : tree_(&tree), folder_(std::move(folder)), inventory_(std::move(inventory)), hosts_(inventory_.hosts()) {
  for (const std::string& each : selfAndParents(folder_)) {
    addAll(roleFolders_, configuredPaths(tree, each, "roles_path"));
    roleFolders_.push_back(pathIn(each, "roles"));
    mergesMaps_ = mergesMaps_ || configured(tree, each, "hash_behaviour") == "merge";
    // An inventory that is not in the repository would lie beside its variables.
    for (const std::string& beside : {each, pathIn(each, "inventory")}) {
      if (inventory_.files().empty() && variableFolders_.empty() &&
          tree.hasFolder(pathIn(beside, "group_vars")))
        variableFolders_.push_back(beside);
    }
  }
  if (!inventory_.files().empty()) variableFolders_.push_back(pathIn(inventory_.files().front(), ".."));
  if (variableFolders_.empty() || variableFolders_.back() != folder_) variableFolders_.push_back(folder_);
  pool_ = variableFolders_.front();

  for (const std::string& each : variableFolders_) {
    const std::string groupVars = pathIn(each, "group_vars");
    for (const std::string& path : tree.under(groupVars)) {
      const std::string rest = pathBelow(groupVars, path);
      if (!rest.starts_with('.')) groupsWithVariables_.insert(withoutYamlEnding(textBefore(rest, "/")));
    }
  }
  std::map<std::string, Data::Items> members;
  for (const InventoryHost& host : hosts_) {
    places_.emplace(host.name, places_.size());
    const Data name = Data::text(host.name);
    for (const std::string& group : host.groups) members[group].push_back(name);
  }
  // A group that lists no hosts may be filled from elsewhere.
  Data::Members groups;
  for (const std::string& group : inventory_.groupNames()) groups.emplace_back(group, Data());
  for (auto& [group, names] : members) groups.emplace_back(group, Data::list(std::move(names)));
  if (!hosts_.empty()) groups_ = Data::map(std::move(groups));
}

const InventoryHost* AnsibleSite::hostNamed(const std::string& name) const {
  const auto found = places_.find(name);
  return found != places_.end() ? &hosts_[found->second] : nullptr;
}

VariableLayers AnsibleSite::variablesOf(const InventoryHost& host) const {
  // It may be in these groups or not, so what they set is unknown.
  Data::Members possible;
  for (const std::string& group : host.possibleGroups) {
    for (const auto& [name, value] : variablesIn(variableFiles("group_vars/" + group)))
      possible.emplace_back(name, Data());
  }
  VariableLayers layers;
  for (const std::string& group : host.groups) layers.push_back(inventory_.variablesOf(group));
  for (const bool isAll : {true, false}) {
    if (!isAll) layers.push_back(Data::map(possible));
    for (const std::string& each : variableFolders_) {
      for (const std::string& group : host.groups) {
        if ((group == "all") == isAll) addVariableFiles(*tree_, pathIn(each, "group_vars/" + group), layers);
      }
    }
  }
  addAll(layers, ownVariablesOf(host));
  return layers;
}

VariableLayers AnsibleSite::variableFiles(const std::string& stem) const {
  VariableLayers layers;
  for (const std::string& each : variableFolders_) addVariableFiles(*tree_, pathIn(each, stem), layers);
  return layers;
}

VariableLayers AnsibleSite::ownVariablesOf(const InventoryHost& host) const {
  VariableLayers layers{host.variables};
  if (!host.name.empty()) addAll(layers, variableFiles("host_vars/" + host.name));
  return layers;
}

bool AnsibleSite::setsForSomeHost(const std::string& name) const {
  if (!variableNames_) {
    VariableLayers layers = mapEach(hosts_, &InventoryHost::variables);
    for (const std::string& group : inventory_.groupNames()) layers.push_back(inventory_.variablesOf(group));
    for (const char* const folder : {"group_vars", "host_vars"}) addAll(layers, variableFiles(folder));
    variableNames_.emplace();
    for (const Data& layer : layers) {
      for (const auto& member : layer.members()) variableNames_->insert(member.first);
    }
  }
  return variableNames_->contains(name);
}

std::optional<std::string> AnsibleSite::findRole(const std::string& name,
                                                 const std::vector<std::string>& from) const {
  std::vector<std::string> folders =
      mapEach(from, [](const std::string& each) { return pathIn(each, "roles"); });
  addAll(folders, roleFolders_);
  addAll(folders, from);
  // A role of a collection is namespace.collection.role.
  const std::vector<std::string_view> parts = split(name, '.');
  std::vector<std::string> names{name};
  if (parts.size() == 3) {
    names.push_back(cat("../collections/ansible_collections/", parts[0], '/', parts[1], "/roles/", parts[2]));
    names.push_back(cat("../../", parts[1], "/roles/", parts[2]));
    if (tree_->yaml(pathIn(roleFolders_.back(), "../galaxy.yml"))["name"].str() == parts[1])
      names.emplace_back(parts[2]);
  }
  for (const std::string& each : names) {
    for (const std::string& folder : folders) {
      const std::string path = pathIn(folder, each);
      for (const std::string_view part : {"tasks", "meta", "defaults", "vars"}) {
        if (!name.empty() && tree_->hasFolder(pathIn(path, part))) return path;
      }
    }
  }
  return std::nullopt;
}

}  // namespace condor_policy::repository::ansible
