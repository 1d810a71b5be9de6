// One run of Chef on one kind of node: its attributes, then its recipes, and last the templates.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"
#include "engine/repository/erb/ruby.h"

namespace condor_policy::repository::chef {

struct Cookbook {
  std::string name;
  std::string folder;
};

// What the runs of one repository share.
struct Kitchen {
  const Tree& tree;
  Data given;
  // Those that have to do with HTCondor, a wrapper after what it wraps.
  std::vector<Cookbook> cookbooks = {};
  std::map<std::string, Result<erb::RubySyntax>> parsed = {};
  // The files of the recipes that a role or another recipe asks for.
  std::set<std::string> included = {};

  const Cookbook* cookbookNamed(std::string_view name) const {
    return firstWith(cookbooks, &Cookbook::name, name);
  }
  const Result<erb::RubySyntax>& parse(const std::string& file, bool isTemplate = false);
};

class ChefRun final : erb::Ruby {
 public:
  ChefRun(Kitchen& kitchen, Output& out, erb::Effort& effort) : Ruby(out, effort), kitchen_(kitchen) {}

  void loadAttributes();
  // A role's file, in JSON or Ruby.
  void applyRole(const std::string& file);
  void runRecipe(const Cookbook& cookbook, const std::string& file);
  void install(Deployment& deployment);

 private:
  // A template, cookbook_file or file.
  struct ChefResource {
    std::string type;
    Data properties;
    const Cookbook* cookbook = nullptr;
    config::Taken taken = config::Taken::Yes;
    Span span;
  };

  Data outerVariable(const std::string& name) override;
  Data call(const erb::RubySyntax& code) override;
  Data objectMethod(const erb::Items& object, const std::string& name, const erb::Items& arguments) override;
  bool hashesAreWhole() const override { return false; }
  void turn(WayTurn turn) override;
  bool wantsDormant(const erb::RubySyntax& body) override;

  void setAttribute(const std::string& key, const Data& value);
  // Keeps the members that the value does not have.
  void mergeAttribute(const std::string& key, const Data& value);
  Data attribute(const std::string& name);
  void declare(const erb::RubySyntax& code);
  void runItem(std::string_view item);
  void runFile(const std::string& file);
  void addFile(const ChefResource& resource, Deployment& deployment);

  Kitchen& kitchen_;
  const Cookbook* cookbook_ = nullptr;
  std::set<std::string> filesRun_;
  std::set<const erb::RubySyntax*> armsSeen_;
  std::vector<ChefResource> resources_;
  std::vector<Note> unseen_;
  // The role being read, or the variables of the template being rendered.
  std::optional<Data> role_;
  std::optional<Data> templateVariables_;
  bool inResource_ = false;
  int openConditions_ = 0;
};

}  // namespace condor_policy::repository::chef
