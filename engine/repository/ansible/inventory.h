// Hosts and groups, and the variables that an inventory file gives them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/repository/common/tree.h"

namespace condor_policy::repository::ansible {

// A host of the inventory or, with no name, any host of a group whose hosts we do not know.
struct InventoryHost {
  std::string name;
  // From the weakest to the strongest, starting with "all".
  std::vector<std::string> groups = {"all"};
  Data variables = Data::map({});
  // With no inventory, the groups that it may be in besides.
  std::vector<std::string> possibleGroups = {};
};

class Inventory {
 public:
  // False, and nothing is added, if the file is no inventory.
  bool add(const Tree& tree, const std::string& path);

  const std::vector<std::string>& files() const { return files_; }
  // In the order written.
  std::vector<InventoryHost> hosts() const;
  InventoryHost anyHostOf(const std::string& group) const;
  Data variablesOf(const std::string& group) const;
  std::vector<std::string> groupNames() const;

 private:
  struct InventoryGroup {
    std::set<std::string> parents;
    Data variables = Data::map({});
  };

  bool readIni(const TracedText& text);
  bool readIniLine(const std::vector<TracedText>& words, const std::string& group, std::string_view section);
  void readGroup(const std::string& name, const Data& group);
  void addHosts(const std::string& pattern, const std::string& group, const Data& variables);
  std::vector<std::string> withAncestors(const std::vector<std::string>& groups) const;

  std::vector<std::string> files_;
  std::map<std::string, InventoryGroup> groups_;
  // With only the groups that name them.
  std::vector<InventoryHost> hosts_;
  std::map<std::string, std::size_t> places_;
  // A host counts each time that it is listed.
  std::size_t listings_ = 0;
};

// The names and wildcards of a play's `hosts`, each with its leading ! or &.
std::vector<std::string> patternParts(const Data& pattern);
bool isSelected(const InventoryHost& host, const std::vector<std::string>& parts);

// Splits at white space that is outside quotes and tags.
std::vector<TracedText> wordsOf(const TracedText& text);
// A Map of the words that are key=value.
Data assignmentsIn(const std::vector<TracedText>& words);

}  // namespace condor_policy::repository::ansible
