#include "engine/repository/puppet/scope.h"

#include <climits>

#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

constexpr std::string_view kFileTypes = "file concat concat::fragment concat_file concat_fragment file_line";

constexpr std::string_view kFactsThatSitesSet =
    "domain fqdn hostname ipaddress netmask environment timezone architecture processorcount memorysize";

}  // namespace

PuppetScope::PuppetScope(Catalog& catalog, Output& out, PuppetScope* parent, PuppetScope* caller,
                         const Module* module)
    : Language(out, catalog.effort_), catalog_(catalog), parent_(parent), caller_(caller), module_(module) {
  if (caller != nullptr) defaults_ = caller->defaults_;
  if (module != nullptr) variables_["module_name"] = Data::text(module->name);
  hasOnlyDefaults_ = catalog.declaresOnDemand || catalog.dormancy_ > 0;
}

const Data* PuppetScope::own(std::string_view name) const {
  for (const PuppetScope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (const Data* const found = valueAt(scope->variables_, name)) return found;
  }
  return nullptr;
}

Data PuppetScope::fact(const std::string& name) {
  const std::string key = factName(name);
  if (const Data* const given = catalog_.compiler_.given.find(key)) return *given;
  // A node's name only chooses its data: a definition stands for all its names.
  const auto found = isWordOf(key, "certname hostname") ? catalog_.facts_.end() : catalog_.facts_.find(key);
  return found == catalog_.facts_.end() ? Data() : Data::text(found->second);
}

Data PuppetScope::qualified(const std::string& name) {
  const std::size_t last = name.rfind("::");
  const std::string owner = className(name.substr(0, last));
  const bool isImplied =
      catalog_.declaresOnDemand || catalog_.skipped_.contains(owner) || owner.ends_with("::params");
  if (catalog_.classScope(owner) == nullptr && isImplied) declareClass(owner, Data::undefined(), {}, true);
  const PuppetScope* const scope = catalog_.classScope(owner);
  const Data* const value = scope == nullptr ? nullptr : scope->own(name.substr(last + 2));
  return value == nullptr ? Data() : *value;
}

Data PuppetScope::lookUp(const std::string& name) {
  const bool fromTop = name.starts_with("::");
  const std::string bare = name.substr(fromTop ? 2 : 0);
  const std::size_t last = bare.rfind("::");
  const Data& given = catalog_.compiler_.given;
  if (const Data* const value = given.find(bare)) return *value;
  if (last != std::string::npos) {
    const Data* const value = given.find(bare.substr(last + 2));
    return value != nullptr ? *value : qualified(bare);
  }
  const Data* value = (fromTop ? catalog_.top_ : this)->own(bare);
  // Before Puppet 3 a class saw the variables of whatever included it, ahead of the node's.
  if (catalog_.site_.isLegacy && !fromTop && (value == nullptr || value == catalog_.node_->own(bare))) {
    for (const PuppetScope* scope = caller_; scope != nullptr; scope = scope->caller_) {
      if (const Data* const found = valueAt(scope->variables_, bare)) return *found;
    }
  }
  if (value != nullptr && !value->is(Is::Unknown)) return *value;
  Data settled = fact(bare);
  const bool isUnset = value == nullptr && !settled.isKnown() && catalog_.site_.settings.contains(bare) &&
                       !catalog_.declaresOnDemand && !isWordOf(bare, kFactsThatSitesSet) &&
                       (!fromTop || catalog_.site_.isLegacy);
  return isUnset ? Data::null() : settled;
}

Truth PuppetScope::test(const Data& value) const {
  // Only before Puppet 4 was an empty string false.
  return catalog_.site_.isLegacy && value.is(Is::Text) && value.str().empty() ? false : erb::truthOf(value);
}

bool PuppetScope::wantsDormant(const RubySyntax& body) {
  if (body.prints) return Language::wantsDormant(body);
  if (body.form != RubyForm::Sequence && body.form != RubyForm::Block) return false;
  int& fewest = catalog_.compiler_.dormantSeen.try_emplace(&body, INT_MAX).first->second;
  return catalog_.dormancy_ < std::exchange(fewest, std::min(fewest, catalog_.dormancy_));
}

void PuppetScope::turn(WayTurn turn) {
  Catalog& catalog = catalog_;
  step(catalog.classes_.size() / 8);
  if (turn == WayTurn::Open || turn == WayTurn::OpenDormant) {
    catalog.forks_.push_back({++catalog.forksMade_, catalog.classes_});
    ++(turn == WayTurn::Open ? openForks_ : catalog.dormancy_);
    return;
  }
  Catalog::Fork& fork = catalog.forks_.back();
  if (turn == WayTurn::Enter) {
    catalog.classes_ = fork.before;
    catalog.arms_.emplace_back(fork.id, fork.arms++);
    fork.resourcesBefore = catalog.resources_.size();
  } else if (turn == WayTurn::Leave || turn == WayTurn::LeaveFailed) {
    catalog.arms_.pop_back();
    if (turn == WayTurn::Leave) fork.after.push_back(catalog.classes_);
    for (std::size_t i = fork.resourcesBefore; turn == WayTurn::LeaveFailed && i < catalog.resources_.size();
         ++i)
      catalog.resources_[i].isDormant = true;
  } else {
    const Catalog::Fork ended = std::move(fork);
    catalog.forks_.pop_back();
    if (ended.after.size() == 1) catalog.settled_.insert(ended.id);
    --(turn == WayTurn::Close ? openForks_ : catalog.dormancy_);
    catalog.joinClasses(ended);
  }
}

void PuppetScope::declareClass(const std::string& name, const Data& arguments, const Span& span,
                               bool isNeeded) {
  Library& library = catalog_.compiler_.library;
  Data passed = arguments;
  if (const auto known = catalog_.classes_.find(name); known != catalog_.classes_.end()) {
    if (!known->second.isDoubtful) return;
    // It may have been declared already, with other values.
    for (const auto& argument : known->second.arguments.members()) passed = passed.with(argument.first, {});
  }
  const Declared* const declared = library.find(name, catalog_.site_);
  if (declared == nullptr || declared->code->name != "class") {
    if (containsIgnoreCase(name, "condor"))
      catalog_.noteUnseen(span, cat("the class ", name, " is not in the repository, or cannot be parsed"));
    return;
  }
  if (!isNeeded && passed.members().empty() && !library.leadsToCondor(*declared, catalog_.site_)) {
    catalog_.skipped_.insert(name);
    return;
  }
  if (!step(10) || effort_.depth > 3 * kMaxNesting) return;
  if (catalog_.dormancy_ == 0) catalog_.compiler_.reached.insert(declared->code);
  PuppetScope& scope = catalog_.newScope(catalog_.node_, this, declared->module);
  catalog_.classes_[name] = {&scope, false, passed};
  if (const std::optional<std::string> base = declared->parent()) {
    ++effort_.depth;
    declareClass(*base, Data::undefined(), span, true);
    --effort_.depth;
    PuppetScope* const inherited = catalog_.classScope(*base);
    bool isCircle = inherited == nullptr;
    for (const PuppetScope* above = inherited; above != nullptr; above = above->parent_)
      isCircle = isCircle || above == &scope;
    if (!isCircle) scope.parent_ = inherited;
  }
  scope.variables_["title"] = scope.variables_["name"] = Data::text(name);
  Data::Members values;
  for (const RubySyntax& parameter : declared->parameters().parts) {
    Data value = passed[parameter.name];
    if (isNil(value)) value = definedOr(scope.fromHiera(cat(name, "::", parameter.name), ""), value);
    values.emplace_back(parameter.name, value);
  }
  scope.bind(declared->parameters(), Data::map(std::move(values)));
  scope.evaluateBody(declared->body());
}

void PuppetScope::instantiate(const Declared& type, const Data& title, const Data& attributes) {
  if (!step(10) || effort_.depth > 3 * kMaxNesting) return;
  if (catalog_.dormancy_ == 0) catalog_.compiler_.reached.insert(type.code);
  PuppetScope& scope = catalog_.newScope(catalog_.node_, this, type.module);
  scope.variables_["title"] = title;
  scope.variables_["name"] = attributes.find("name") != nullptr ? attributes["name"] : title;
  scope.bind(type.parameters(), attributes);
  scope.evaluateBody(type.body());
}

void PuppetScope::declareResource(const std::string& type, const Data& title, const Data& attributes,
                                  const Span& span) {
  const Declared* const defined = type == "class" || isWordOf(type, kFileTypes)
                                      ? nullptr
                                      : catalog_.compiler_.library.find(type, catalog_.site_);
  Data all = attributes;
  if (attributes.is(Is::Map)) {
    const Data* const splat = attributes.find("*");
    all = defaults_[type].mergedWith(splat != nullptr ? splat->mergedWith(attributes, false) : attributes,
                                     false);
    // A hash that we cannot see may set anything that is not set here.
    if (splat != nullptr && splat->is(Is::Unknown) && !isWordOf(type, kFileTypes)) all = {};
  }
  for (const Data& one : erb::flattened({title})) {
    if (!step(10)) return;
    if (type == "class" && one.isKnown()) declareClass(className(one.str()), all, span, all.is(Is::Unknown));
    if (defined != nullptr && defined->code->name == "define") instantiate(*defined, one, all);
    if (isWordOf(type, kFileTypes))
      catalog_.resources_.push_back({type, one, all, span, catalog_.arms_, catalog_.dormancy_ > 0});
  }
}

void PuppetScope::declare(const RubySyntax& code) {
  const std::string type = className(code.name);
  if (code.parts.size() == 1) {
    const Data added = evaluate(code.parts[0]);
    if (catalog_.dormancy_ == 0) defaults_ = defaults_.with(type, defaults_[type].mergedWith(added, false));
    return;
  }
  if (type == "override") {
    const Data reference = evaluate(code.parts[0]);
    const Items* const names = erb::fieldsOf(reference, Special::Type);
    if (names == nullptr || catalog_.dormancy_ > 0 || !step(catalog_.resources_.size())) return;
    const Data changes = evaluate(code.parts[1]);
    for (FileResource& resource : catalog_.resources_) {
      if (resource.type != className(argumentAt(*names, 0).str()) ||
          erb::holds(*names, resource.title) != true)
        continue;
      for (const auto& [name, value] : changes.members())
        resource.attributes =
            resource.attributes.with(name, catalog_.arms_.size() > resource.arms.size() ? Data() : value);
    }
    return;
  }
  if (type != "class" && !isWordOf(type, kFileTypes)) {
    Library& library = catalog_.compiler_.library;
    const Declared* const defined = library.find(type, catalog_.site_);
    const bool isForCondor = code.span && library.tree().mentions(code.span.file->name());
    if (defined == nullptr || !(isForCondor || library.leadsToCondor(*defined, catalog_.site_))) return;
  }
  Data common = Data::map({});
  for (std::size_t i = 0; i + 1 < code.parts.size(); i += 2) {
    const Data title = evaluate(code.parts[i]);
    const bool isOthers = type == "file" && title.str().starts_with('/') && !mayBeConfigPath(title.str());
    const bool skipped = std::exchange(catalog_.skipsTemplates_, isOthers);
    const Data attributes = evaluate(code.parts[i + 1]);
    catalog_.skipsTemplates_ = skipped;
    if (erb::fieldsOf(title, Special::Default) != nullptr) {
      common = attributes;
    } else {
      declareResource(type, title, attributes.is(Is::Map) ? common.mergedWith(attributes, false) : attributes,
                      code.parts[i].span);
    }
  }
}

void PuppetScope::declareAll(const Items& arguments, const Span& span) {
  const std::string type = className(argumentAt(arguments, 0).str());
  const Data& resources = argumentAt(arguments, 1);
  if (resources.is(Is::Unknown) && containsIgnoreCase(type, "condor"))
    catalog_.noteUnseen(span, cat("the resources of the type ", type, " come from data that is not known"));
  for (const auto& [title, attributes] : resources.members()) {
    const Data& common = argumentAt(arguments, 2);
    const bool isOpen = attributes.is(Is::Unknown) || common.is(Is::Unknown);
    declareResource(type, Data::text(title), isOpen ? Data() : common.mergedWith(attributes, false), span);
  }
}

void PuppetScope::include(const Items& names, const Span& span) {
  for (const Data& name : erb::flattened(names)) {
    const Items* const reference = erb::fieldsOf(name, Special::Type);
    const Data& text = reference != nullptr ? argumentAt(*reference, 1) : name;
    if (isKnownText(text)) declareClass(className(text.str()), Data::undefined(), span);
  }
}

Truth PuppetScope::isDefined(const Data& what) {
  if (what.str().starts_with('$')) {
    const std::string name = what.str().substr(1);
    return own(name) != nullptr && !lookUp(name).is(Is::Unknown) ? Truth(true) : std::nullopt;
  }
  const Items* const reference = erb::fieldsOf(what, Special::Type);
  if (reference == nullptr || reference->size() != 2 || !what.isKnown()) return std::nullopt;
  const std::string type = className(reference->front().str());
  const Data& title = reference->back();
  if (type == "class") {
    const std::string name = className(title.str());
    const auto found = catalog_.classes_.find(name);
    // A module's caller, or a class that was passed over, may have declared any that is not HTCondor's.
    if (found == catalog_.classes_.end())
      return containsIgnoreCase(name, "condor") && !catalog_.declaresOnDemand ? Truth(false) : std::nullopt;
    return found->second.isDoubtful ? std::nullopt : Truth(true);
  }
  if (!isWordOf(type, kFileTypes) || !containsIgnoreCase(title.str(), "condor") ||
      !step(catalog_.resources_.size()))
    return std::nullopt;
  for (const FileResource& resource : catalog_.resources_) {
    if (resource.type == type && !resource.isDormant && resource.title.isSameAs(title))
      return resource.arms.empty() ? Truth(true) : std::nullopt;
  }
  return false;
}

Data PuppetScope::callTool(const std::string& name, const Items& arguments, const Span& span) {
  const Data& first = argumentAt(arguments, 0);
  if (isWordOf(name, "template epp inline_template inline_epp file"))
    return renderTemplates(name, arguments, span);
  if (isWordOf(name, "lookup hiera hiera_array hiera_hash")) return callLookup(name, arguments);
  if (name == "getvar") return first.isKnown() ? dottedVariable(first.str()) : Data();
  if (name == "defined") return arguments.size() == 1 ? dataOf(isDefined(first)) : Data();
  if (isWordOf(name, "include contain require")) {
    include(arguments, span);
  } else if (name == "hiera_include") {
    include({callLookup("hiera_array", arguments)}, span);
  } else if (isWordOf(name, "create_resources ensure_resources stdlib::ensure_resources")) {
    declareAll(arguments, span);
  } else if (name == "ensure_resource") {
    declareResource(className(first.str()), argumentAt(arguments, 1), argumentAt(arguments, 2), span);
  } else if (name == "fail") {
    // Outside an open condition it means that the module's caller must pass something, and we go on.
    if (openForks_ > 0) flow_ = Flow::Fail;
  } else {
    return callOwnFunction(name, arguments);
  }
  return Data::null();
}

}  // namespace condor_policy::repository::puppet
