// Each attribute is a variable, "@ LEVEL\nKEY\nKEY\n", so an open condition makes only those unknown that it
// sets.
#include "engine/repository/chef/run.h"

#include <array>

#include "engine/repository/erb/render.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::chef {
namespace {

using erb::argumentAt;
using erb::Is;
using erb::Items;

// The weakest first.
constexpr std::array<std::string_view, 7> kLevels = {
    "default",  "default_attributes",  "force_default", "normal",
    "override", "override_attributes", "force_override"};
// Those that a cookbook can name.
constexpr std::string_view kLevelNames = "default force_default normal set override force_override";
constexpr std::string_view kProperty = "@ property\n";

std::string keyOfLevel(std::string_view level) { return cat("@ ", level == "set" ? "normal" : level, '\n'); }

Data objectFor(std::string_view key) { return erb::special(erb::Special::Object, {Data::text(key)}); }

}  // namespace

const Result<erb::RubySyntax>& Kitchen::parse(const std::string& file, bool isTemplate) {
  if (const auto known = parsed.find(file); known != parsed.end()) return known->second;
  const SourceFile* const source = tree.open(file);
  if (source == nullptr) return parsed.emplace(file, Diagnostic{cat(file, " cannot be read")}).first->second;
  const TracedText text = textOf(*source);
  return parsed
      .emplace(file, isTemplate ? erb::parseTemplate(text, erb::Trim::Erubis) : erb::parseRuby({text}))
      .first->second;
}

void ChefRun::setAttribute(const std::string& key, const Data& value) {
  if (!step() || std::ranges::count(key, '\n') > kMaxNesting) return;
  for (auto old = variables_.lower_bound(key); old != variables_.end() && old->first.starts_with(key);)
    old = variables_.erase(old);
  if (value.members().empty() || erb::isSpecial(value)) {
    variables_[key] = erb::isSpecial(value) ? Data() : value;
    return;
  }
  for (const auto& [name, member] : value.members()) setAttribute(cat(key, name, '\n'), member);
}

void ChefRun::mergeAttribute(const std::string& key, const Data& value) {
  if (!value.is(Is::Map)) setAttribute(key, value);
  for (const auto& [name, member] : value.members()) {
    if (step()) mergeAttribute(cat(key, name, '\n'), member);
  }
}

Data ChefRun::attribute(const std::string& name) {
  Data all = Data::map({});
  for (const std::string_view level : kLevels) {
    const std::string start = keyOfLevel(level);
    const std::string prefix = cat(start, name, '\n');
    for (auto one = variables_.lower_bound(prefix); one != variables_.end() && one->first.starts_with(prefix);
         ++one) {
      if (!step(1 + all[name].members().size() / 16)) return {};
      Data nested = one->second;
      const std::vector<std::string_view> keys =
          splitAny(std::string_view(one->first).substr(start.size()), "\n");
      for (auto key = keys.rbegin(); key != keys.rend(); ++key)
        nested = Data::map({{std::string(*key), nested}});
      all = all.mergedWith(nested, true);
    }
  }
  // What no cookbook sets comes from the machine itself.
  return definedOr(all.mergedWith(kitchen_.given, true)[name]);
}

Data ChefRun::outerVariable(const std::string& name) {
  if (name == "node") return objectFor("");
  if (!templateVariables_) return isWordOf(name, kLevelNames) ? objectFor(keyOfLevel(name)) : Data();
  if (const Data* const given = kitchen_.given.find(name)) return *given;
  return definedOr((*templateVariables_)[name], Data::null());
}

Data ChefRun::objectMethod(const Items& object, const std::string& name, const Items& arguments) {
  if (object.empty() || name.ends_with('?')) return {};
  const std::string& path = object[0].str();
  const bool assigns = name.ends_with('=');
  // `node.a.b` is the old spelling of `node['a']['b']`.
  const std::optional<std::string> key = name.starts_with("[]")
                                             ? erb::keyOf(argumentAt(arguments, 0))
                                             : name.substr(0, name.size() - (assigns ? 1 : 0));
  if (!key) return {};
  if (path.empty())
    return name != "[]" && isWordOf(*key, kLevelNames) ? objectFor(keyOfLevel(*key)) : attribute(*key);
  const std::string longer = cat(path, *key, '\n');
  if (assigns && !arguments.empty()) setAttribute(longer, arguments.back());
  const Data* const held = valueAt(variables_, longer);
  return held == nullptr || held->is(Is::Map) || held->is(Is::Unknown) ? objectFor(longer) : *held;
}

void ChefRun::turn(WayTurn turn) {
  openConditions_ += turn == WayTurn::Open ? 1 : turn == WayTurn::Close ? -1 : 0;
}

bool ChefRun::wantsDormant(const erb::RubySyntax& body) {
  return templateVariables_ ? Ruby::wantsDormant(body) : armsSeen_.insert(&body).second;
}

void ChefRun::declare(const erb::RubySyntax& code) {
  using config::Taken;
  const std::string prefix(kProperty);
  variables_[prefix + "path"] = argumentAt(argumentsOf(code), 0);
  inResource_ = true;
  if (code.block() != nullptr) callBlock(*code.block(), {});
  inResource_ = false;
  Data::Members properties;
  for (auto one = variables_.lower_bound(prefix); one != variables_.end() && one->first.starts_with(prefix);
       one = variables_.erase(one))
    properties.emplace_back(one->first.substr(prefix.size()), one->second);
  const Data all = Data::map(std::move(properties));
  const auto guard = [&all](std::string_view name, bool otherwise) {
    const Data* const value = all.find(name);
    return value == nullptr ? otherwise : erb::truthOf(*value);
  };
  const Truth wanted = guard("only_if", true);
  const Truth unwanted = guard("not_if", false);
  Taken taken = openConditions_ > 0 || !wanted || !unwanted ? Taken::Unknown : Taken::Yes;
  if (isDormant_ || wanted == false || unwanted == true || all["action"].str() == "delete") taken = Taken::No;
  if (cookbook_ != nullptr) resources_.push_back({code.name, all, cookbook_, taken, code.span});
}

Data ChefRun::call(const erb::RubySyntax& code) {
  const std::string& name = code.name;
  if (inResource_ && isWordOf(name, "source path content variables cookbook action only_if not_if")) {
    Data value = code.block() != nullptr ? callBlock(*code.block(), {}) : argumentAt(argumentsOf(code), 0);
    // A guard that is a string is a command.
    if (name.ends_with("_if") && code.block() == nullptr) value = {};
    variables_[cat(kProperty, name)] = value;
  } else if (role_ && isWordOf(name, "run_list default_attributes override_attributes")) {
    const Items arguments = argumentsOf(code);
    role_ = role_.value_or(Data()).with(
        name, name == "run_list" ? Data::list(erb::flattened(arguments)) : argumentAt(arguments, 0));
  } else if (!inResource_ && !templateVariables_ && isWordOf(name, "template cookbook_file file")) {
    declare(code);
  } else if (!inResource_ && !templateVariables_ && name == "include_recipe") {
    for (const Data& recipe : argumentsOf(code)) runItem(recipe.str());
  } else if (name == "lazy" && code.block() != nullptr) {
    return callBlock(*code.block(), {});
  } else {
    return Ruby::call(code);
  }
  return Data::null();
}

void ChefRun::runFile(const std::string& file) {
  if (filesRun_.contains(file)) return;
  if (openConditions_ == 0 && !isDormant_) filesRun_.insert(file);
  const Result<erb::RubySyntax>& code = kitchen_.parse(file);
  if (code) evaluateBody(*code);
  if (!code && !isDormant_ && kitchen_.tree.mentions(file))
    unseen_.push_back({code.error().span, cat(file, " cannot be parsed")});
}

void ChefRun::loadAttributes() {
  for (const Cookbook& cookbook : kitchen_.cookbooks) {
    runFile(joinPath(cookbook.folder, "attributes/default.rb"));
    for (const std::string& file : kitchen_.tree.under(joinPath(cookbook.folder, "attributes"))) {
      if (file.ends_with(".rb")) runFile(file);
    }
  }
}

void ChefRun::runRecipe(const Cookbook& cookbook, const std::string& file) {
  const Cookbook* const outer = std::exchange(cookbook_, &cookbook);
  runFile(file);
  cookbook_ = outer;
}

void ChefRun::runItem(std::string_view item) {
  if (item.starts_with("recipe[")) item = item.substr(7, item.size() - 8);
  const std::size_t colons = item.find("::");
  const Cookbook* const cookbook = colons == 0 ? cookbook_ : kitchen_.cookbookNamed(item.substr(0, colons));
  if (cookbook == nullptr) {
    if (containsIgnoreCase(item, "condor") && !isDormant_)
      unseen_.push_back({{}, cat("the recipe ", item, " is not in the repository")});
    return;
  }
  const std::string file = joinPath(
      cookbook->folder,
      cat("recipes/", colons == std::string_view::npos ? "default" : item.substr(colons + 2), ".rb"));
  if (!isDormant_) kitchen_.included.insert(file);
  runRecipe(*cookbook, file);
}

void ChefRun::applyRole(const std::string& file) {
  // A role outranks those that it includes, and all attributes are set before any recipe runs.
  std::vector<std::string> recipes;
  const std::function<void(const std::string&, int)> expand = [&](const std::string& path, int depth) {
    if (depth > kMaxNesting || !kitchen_.tree.hasFile(path) || filesRun_.contains(path)) return;
    role_ = path.ends_with(".json") ? kitchen_.tree.yaml(path) : Data::map({});
    if (path.ends_with(".rb")) runFile(path);
    filesRun_.insert(path);
    const Data role = std::exchange(role_, std::nullopt).value_or(Data());
    for (const Data& item : erb::flattened({role["run_list"]})) {
      const std::string& text = item.str();
      if (!text.starts_with("role[")) recipes.push_back(text);
      for (const std::string_view ending : {".json", ".rb"}) {
        if (text.starts_with("role["))
          expand(joinPath(parentPath(path), cat(text.substr(5, text.size() - 6), ending)), depth + 1);
      }
    }
    for (const std::string_view level : {"default_attributes", "override_attributes"}) {
      if (role[level].is(Is::Map)) mergeAttribute(keyOfLevel(level), role[level]);
    }
  };
  expand(file, 0);
  loadAttributes();
  for (const std::string& recipe : recipes) runItem(recipe);
}

void ChefRun::addFile(const ChefResource& resource, Deployment& deployment) {
  const Data& properties = resource.properties;
  const std::string path = erb::printed(properties["path"]).str();
  const bool isTemplate = resource.type == "template";
  Installation file = {path, resource.span ? resource.span.file->name() : ""};
  Output text;
  if (resource.type == "file") {
    if (!properties["content"].is(Is::Text) || !mayBeConfigPath(path)) return;
    text.print(properties["content"].asText(), resource.span);
  } else {
    const Cookbook* const other = kitchen_.cookbookNamed(properties["cookbook"].str());
    const std::string folder =
        joinPath((other != nullptr ? other : resource.cookbook)->folder, isTemplate ? "templates" : "files");
    const std::string name = properties.find("source") != nullptr
                                 ? properties["source"].str()
                                 : cat(fileName(path), isTemplate ? ".erb" : "");
    file.source = joinPath(folder, "default/" + name);
    if (!kitchen_.tree.hasFile(file.source)) file.source = joinPath(folder, name);
    if (!kitchen_.tree.hasFile(file.source)) {
      if (resource.taken != config::Taken::No && hasText(path, "condor/config"))
        deployment.unseen.push_back(
            {resource.span, cat("what goes into ", path, " is not in the repository")});
      return;
    }
  }
  if (isTemplate && mayBeConfigPath(path)) {
    const Result<erb::RubySyntax>& code = kitchen_.parse(file.source, true);
    if (!code) text.fail(code.error().message, code.error().span);
    ChefRun renderer(kitchen_, text, effort_);
    for (auto one = variables_.lower_bound("@ ");
         one != variables_.end() && one->first.starts_with("@ ") && step(); ++one)
      renderer.variables_.insert(*one);
    renderer.templateVariables_ = properties["variables"];
    if (code) renderer.evaluateBody(*code);
  }
  if (resource.type != "cookbook_file" && mayBeConfigPath(path))
    file = Installation::of(path, file.source, text, resource.span);
  file.taken = resource.taken;
  file.span = resource.span;
  deployment.files.push_back(std::move(file));
}

void ChefRun::install(Deployment& deployment) {
  deployment.unseen = unseen_;
  if (const auto& failure = out_.failure()) deployment.unseen.push_back({failure->span, failure->message});
  for (const ChefResource& resource : resources_) addFile(resource, deployment);
}

}  // namespace condor_policy::repository::chef
