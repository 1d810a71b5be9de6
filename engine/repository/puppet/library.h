// A repository's modules and site manifests, parsed as they are asked for.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "engine/repository/common/tree.h"
#include "engine/repository/puppet/parser.h"

namespace condor_policy::repository::puppet {

struct Module {
  std::string name;
  std::string folder;
  std::vector<std::string> manifests;
};

// A class, defined type, function or node.
struct Declared {
  std::string name;
  const RubySyntax* code = nullptr;
  std::string file;
  const Module* module = nullptr;

  const RubySyntax& parameters() const { return code->parts[1].parts[0]; }
  const RubySyntax& body() const { return code->parts[1].parts[1]; }
  // The class or node that it inherits from.
  std::optional<std::string> parent() const;
};

// A Puppet environment, or what stands for one around a module that has none.
struct Site {
  std::string folder;
  std::vector<std::string> manifests = {};
  std::map<std::string, Declared> classes = {};
  std::vector<Declared> nodes = {};
  // The variables that its manifests set for some nodes. These are no facts, so other nodes have them undef.
  std::set<std::string> settings = {};
  // It uses `import` or node inheritance, and so may count on dynamic scope.
  bool isLegacy = false;
};

// Calls `visit` for the code and all its parts.
void forEachPart(const RubySyntax& code, const std::function<void(const RubySyntax&)>& visit);
// The text of a bare word, or of a string without interpolation.
std::optional<std::string> constantText(const RubySyntax& code);
// In lower case and without a leading "::".
std::string className(std::string_view written);
// How many bytes two paths start with in common.
std::size_t nearness(std::string_view one, std::string_view other);

class Library {
 public:
  explicit Library(const Tree& tree);

  const Tree& tree() const { return tree_; }
  const std::vector<Module>& modules() const { return modules_; }
  const std::vector<Site>& sites() const { return sites_; }

  // Of several with the name, the nearest to the site.
  const Module* module(std::string_view name, const Site& site) const;
  // Where Puppet would load it from. Null if it is not in the repository.
  const Declared* find(const std::string& name, const Site& site);
  const std::vector<Declared>& declaredIn(const std::string& file, const Module* module);
  // The path for "MODULE/REST" within a module's folder `kind`, such as "templates".
  std::string pathOf(std::string_view name, std::string_view kind, const Site& site) const;

  enum class FileLanguage : std::uint8_t { Manifest, Epp, Erb, Ruby };
  const Result<RubySyntax>& parsed(const std::string& file, FileLanguage dialect = FileLanguage::Manifest);

  // Whether declaring the class may install something of HTCondor's. Others need no evaluating.
  bool leadsToCondor(const Declared& declared, const Site& site);
  bool mentionsCondor(const Module& module) const;

 private:
  void addFolder(const std::string& folder, std::vector<std::string> manifests);
  void addSite(const std::string& folder, std::vector<std::string> manifests);

  const Tree& tree_;
  std::vector<Module> modules_;
  std::vector<Site> sites_;
  std::map<std::pair<std::string, FileLanguage>, Result<RubySyntax>> parsed_;
  std::map<std::string, std::vector<Declared>> declared_;
  std::map<const RubySyntax*, bool> leadsToCondor_;
  std::set<const RubySyntax*> visited_;
  int depth_ = 0;
};

}  // namespace condor_policy::repository::puppet
