// The variables of a class, a defined resource, a node or an EPP template, and what its code does to the
// catalog.
#pragma once

#include "engine/repository/puppet/catalog.h"

namespace condor_policy::repository::puppet {

class PuppetScope final : public Language {
 public:
  PuppetScope(Catalog& catalog, Output& out, PuppetScope* parent, PuppetScope* caller, const Module* module);

  Data lookUp(const std::string& name) override;
  using Language::callNamed;
  // `arguments` is a Map, or Undefined for `include`.
  void declareClass(const std::string& name, const Data& arguments, const Span& span, bool isNeeded = false);
  void declareResource(const std::string& type, const Data& title, const Data& attributes, const Span& span);

 private:
  Data callTool(const std::string& name, const Items& arguments, const Span& span) override;
  void declare(const RubySyntax& code) override;
  Data fact(const std::string& name) override;
  Truth test(const Data& value) const override;
  void turn(WayTurn turn) override;
  bool wantsDormant(const RubySyntax& body) override;

  const Data* own(std::string_view name) const;
  Data qualified(const std::string& name);
  Truth isDefined(const Data& what);
  void instantiate(const Declared& type, const Data& title, const Data& attributes);
  void declareAll(const Items& arguments, const Span& span);
  void include(const Items& names, const Span& span);

  // scope_templates.cpp
  Data renderTemplates(const std::string& function, const Items& arguments, const Span& span);
  void renderCode(const Result<RubySyntax>& code, const std::string& function, const Data& parameters,
                  Output& out);
  Data callOwnFunction(const std::string& name, const Items& arguments);

  // scope_hiera.cpp
  // Undefined if no level has it. `merge` is first, unique, hash or deep, or empty for what the data asks.
  Data fromHiera(const std::string& key, std::string merge);
  std::vector<Hiera::Hit> findInLayers(const std::string& key, const std::string& owner);
  Data dottedVariable(const std::string& name);
  Data expandHiera(const Data& value);
  Data callLookup(const std::string& function, const Items& arguments);

  Catalog& catalog_;
  PuppetScope* parent_;
  PuppetScope* caller_;
  const Module* module_;
  // A Map of attributes for each type of resource.
  Data defaults_ = Data::map({});
  int openForks_ = 0;
};

}  // namespace condor_policy::repository::puppet
