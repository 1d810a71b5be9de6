#include "engine/repository/puppet/catalog.h"

#include "engine/repository/puppet/scope.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {

const Hiera& Compiler::layerOf(const Module& module) {
  const std::string config = joinPath(module.folder, "hiera.yaml");
  return layers.try_emplace(module.folder, library.tree(), module.folder, config).first->second;
}

const Hiera& Compiler::layerOf(const Site& site) {
  if (const Hiera* const known = valueAt(layers, site.folder)) return *known;
  // The server's own file may lie above its environments.
  std::string config = joinPath(site.folder, "hiera.yaml");
  for (const std::string_view up : {"hiera/", "hieradata/", "../", "../../"}) {
    const std::string other = normalPath(joinPath(site.folder, cat(up, "hiera.yaml")));
    if (!library.tree().hasFile(config) && !site.manifests.empty() && library.tree().hasFile(other))
      config = other;
  }
  return layers.try_emplace(site.folder, library.tree(), site.folder, config).first->second;
}

Catalog::Catalog(Compiler& compiler, const Site& site, Facts facts)
    : compiler_(compiler),
      site_(site),
      facts_(std::move(facts)),
      top_(&newScope(nullptr, nullptr, nullptr)),
      node_(top_) {
  if (const auto* name = valueAt(facts_, "certname")) facts_.try_emplace("hostname", textBefore(*name, "."));
}

Catalog::~Catalog() = default;

PuppetScope& Catalog::newScope(PuppetScope* parent, PuppetScope* caller, const Module* module) {
  return *scopes_.emplace_back(std::make_unique<PuppetScope>(*this, out_, parent, caller, module));
}

void Catalog::compileSite(const Declared* node) {
  // What site.pp sets is there for the files that it imports.
  for (const bool isEntry : {true, false}) {
    for (const std::string& file : site_.manifests) {
      const Result<RubySyntax>& code = compiler_.library.parsed(file);
      if (code && (fileName(file) == "site.pp") == isEntry) top_->evaluateBody(*code);
      if (!code && compiler_.library.tree().mentions(file))
        noteUnseen(code.error().span, cat(file, " cannot be parsed: ", code.error().message));
    }
  }
  node_ = &newScope(top_, top_, nullptr);
  if (node != nullptr) compileNode(*node, 0);
}

void Catalog::compileNode(const Declared& node, int depth) {
  const Declared* const parent = firstWith(site_.nodes, &Declared::name, node.parent());
  if (parent != nullptr && depth < kMaxNesting) compileNode(*parent, depth + 1);
  node_->evaluateBody(node.body());
}

void Catalog::declareClass(const std::string& name, const Data& arguments) {
  node_->declareClass(name, arguments, {}, true);
}

PuppetScope* Catalog::classScope(const std::string& name) {
  const auto found = classes_.find(name);
  return found == classes_.end() ? nullptr : found->second.scope;
}

void Catalog::noteUnseen(const Span& span, std::string message) {
  if (dormancy_ == 0 && !hasItem(unseen_, message, &Note::message))
    unseen_.push_back({span, std::move(message)});
}

void Catalog::joinClasses(const Fork& fork) {
  classes_ = fork.after.empty() ? fork.before : fork.after.front();
  for (const Classes& arm : fork.after) {
    for (auto& [name, held] : classes_) held.isDoubtful = held.isDoubtful || !arm.contains(name);
    for (const auto& [name, other] : arm) {
      const auto [place, isNew] = classes_.try_emplace(name, other);
      DeclaredClass& held = place->second;
      held.isDoubtful = held.isDoubtful || other.isDoubtful || isNew;
      if (held.scope == other.scope) continue;
      PuppetScope& both = newScope(held.scope, nullptr, nullptr);
      for (const auto& [variable, value] : held.scope->variables())
        both.variables()[variable] = erb::eitherOf(value, other.scope->lookUp(variable));
      held.scope = &both;
      held.arguments = held.arguments.mergedWith(other.arguments, false);
    }
  }
}

}  // namespace condor_policy::repository::puppet
