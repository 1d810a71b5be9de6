// Where a playbook stands: its inventory, its folders of variables and its roles.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/repository/ansible/inventory.h"
#include "engine/repository/common/reading.h"

namespace condor_policy::repository::ansible {

// Maps of variables as they are written, from the weakest to the strongest. One that is Unknown could not be
// read: it is encrypted, say.
using VariableLayers = std::vector<Data>;

// Those of each layer in turn.
Data::Members variablesIn(const VariableLayers& layers);
// The files directly in a folder.
std::vector<std::string> filesIn(const Tree& tree, const std::string& folder);
// `stem`, with or without a YAML ending, or all the files in a folder of that name.
void addVariableFiles(const Tree& tree, const std::string& stem, VariableLayers& layers);

class AnsibleSite {
 public:
  // One for each inventory that lies with the playbooks of this folder, or one with an empty inventory.
  static std::vector<AnsibleSite> around(const Tree& tree, const std::string& folder);
  AnsibleSite(const Tree& tree, std::string folder, Inventory inventory);

  const Tree& tree() const { return *tree_; }
  const std::string& folder() const { return folder_; }
  const std::string& pool() const { return pool_; }
  const Inventory& inventory() const { return inventory_; }
  const std::vector<InventoryHost>& hosts() const { return hosts_; }
  const InventoryHost* hostNamed(const std::string& name) const;
  // Those with a file in group_vars.
  const std::set<std::string>& groupsWithVariables() const { return groupsWithVariables_; }
  // Ansible's `groups`.
  const Data& groups() const { return groups_; }

  // hash_behaviour = merge
  bool mergesMaps() const { return mergesMaps_; }

  VariableLayers variablesOf(const InventoryHost& host) const;
  VariableLayers ownVariablesOf(const InventoryHost& host) const;
  // Whether any host or group is given this variable in plain text.
  bool setsForSomeHost(const std::string& name) const;
  // The folder of a role that is named in a file under `from`.
  std::optional<std::string> findRole(const std::string& name, const std::vector<std::string>& from) const;

 private:
  // What group_vars or host_vars hold under this name.
  VariableLayers variableFiles(const std::string& stem) const;

  const Tree* tree_;
  std::string folder_;
  std::string pool_;
  Inventory inventory_;
  std::vector<InventoryHost> hosts_;
  std::map<std::string, std::size_t> places_;
  Data groups_;
  bool mergesMaps_ = false;
  // Those that may hold group_vars and host_vars, the weaker first.
  std::vector<std::string> variableFolders_;
  std::vector<std::string> roleFolders_;
  std::set<std::string> groupsWithVariables_;
  mutable std::optional<std::set<std::string>> variableNames_;
};

}  // namespace condor_policy::repository::ansible
