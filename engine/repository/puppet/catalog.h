// What Puppet would compile for one kind of node: its classes with their variables, and the resources that
// write files.
#pragma once

#include <memory>

#include "engine/repository/common/deployment.h"
#include "engine/repository/puppet/hiera.h"
#include "engine/repository/puppet/language.h"
#include "engine/repository/puppet/library.h"

namespace condor_policy::repository::puppet {

class PuppetScope;

// What the catalogs of one repository share.
struct Compiler {
  Library library;
  Data given;
  std::map<std::string, Hiera> layers = {};
  // The classes and defined types that some node gets.
  std::set<const RubySyntax*> reached = {};
  // For each arm, the fewest arms not taken that it has been seen within.
  std::map<const RubySyntax*, int> dormantSeen = {};

  const Hiera& layerOf(const Module& module);
  const Hiera& layerOf(const Site& site);
};

// The arm that is taken, for each open condition around something.
using Arms = std::vector<std::pair<int, int>>;

// A file, concat, concat::fragment or file_line.
struct FileResource {
  std::string type;
  Data title;
  Data attributes;
  Span span;
  Arms arms;
  bool isDormant = false;
};

// What template() and its kin gave, with the open conditions that a string cannot hold.
struct RenderedTemplate {
  Data text;
  std::string source;
  Output output;
};

class Catalog {
 public:
  Catalog(Compiler& compiler, const Site& site, Facts facts);
  ~Catalog();

  // The site's own statements, and then the node's, if there is one.
  void compileSite(const Declared* node);
  // As `class { name: arguments }`, from the node.
  void declareClass(const std::string& name, const Data& arguments);
  // Null if it is not declared.
  PuppetScope* classScope(const std::string& name);
  PuppetScope& nodeScope() { return *node_; }

  // One for each alternative among the open conditions. installations.cpp
  Deployments deployments(const Deployment& named);
  const RenderedTemplate* renderingOf(const Data& text) const { return valueAt(renderings_, &text.asText()); }
  std::size_t stepsTaken() const { return kMaxRenderSteps - effort_.stepsLeft; }

  // A class that is not declared is taken to be, when one of its variables is read.
  bool declaresOnDemand = false;

 private:
  friend class PuppetScope;
  friend class Installer;

  struct DeclaredClass {
    PuppetScope* scope = nullptr;
    // Only under an open condition.
    bool isDoubtful = false;
    Data arguments = {};
  };
  using Classes = std::map<std::string, DeclaredClass>;
  // An open condition, or a dormant arm, that is being evaluated.
  struct Fork {
    int id = 0;
    Classes before;
    std::vector<Classes> after = {};
    int arms = 0;
    std::size_t resourcesBefore = 0;
  };

  PuppetScope& newScope(PuppetScope* parent, PuppetScope* caller, const Module* module);
  void compileNode(const Declared& node, int depth);
  void joinClasses(const Fork& fork);
  void noteUnseen(const Span& span, std::string message);

  Compiler& compiler_;
  const Site& site_;
  Facts facts_;
  // It only counts steps.
  Output out_;
  erb::Effort effort_;
  std::vector<std::unique_ptr<PuppetScope>> scopes_;
  PuppetScope* top_;
  PuppetScope* node_;
  Classes classes_;
  // Included, but of no interest until one of their variables is read.
  std::set<std::string> skipped_;
  std::vector<FileResource> resources_;
  std::map<const TracedText*, RenderedTemplate> renderings_;
  std::vector<Note> unseen_;
  std::vector<Fork> forks_;
  Arms arms_;
  // Open conditions of which all arms but one fail.
  std::set<int> settled_;
  int forksMade_ = 0;
  int dormancy_ = 0;
  // A template goes to some other program, so only its name matters.
  bool skipsTemplates_ = false;
};

}  // namespace condor_policy::repository::puppet
