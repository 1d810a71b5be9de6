#include "engine/repository/puppet/library.h"

#include "engine/repository/common/output.h"
#include "engine/repository/erb/render.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

void collectDefinitions(const RubySyntax& body, const std::string& outer, const Declared& place,
                        std::vector<Declared>& all) {
  for (const RubySyntax& code : body.parts) {
    if (code.form != RubyForm::Definition || code.parts.size() < 2) continue;
    Declared one = place;
    one.code = &code;
    one.name = outer + className(constantText(code.parts[0].parts[0]).value_or(""));
    all.push_back(one);
    if (code.name == "class") collectDefinitions(one.body(), one.name + "::", place, all);
  }
}

// Tests and examples declare classes with made-up values.
bool isSample(std::string_view path) {
  const auto holdsSamples = [](std::string_view name) { return isWordOf(name, "spec tests examples"); };
  return std::ranges::any_of(split(path, '/'), holdsSamples);
}

// Its classes have nothing to do with each other.
bool holdsRoles(const Module& module) { return isWordOf(module.name, "role roles profile profiles site"); }

}  // namespace

std::optional<std::string> Declared::parent() const {
  if (code->parts.size() < 3) return std::nullopt;
  return className(constantText(code->parts[2]).value_or(""));
}

void forEachPart(const RubySyntax& code, const std::function<void(const RubySyntax&)>& visit) {
  visit(code);
  for (const RubySyntax& part : code.parts) forEachPart(part, visit);
}

std::optional<std::string> constantText(const RubySyntax& code) {
  const RubySyntax& text = code.form == RubyForm::String && code.parts.size() == 1 ? code.parts[0] : code;
  return text.form == RubyForm::Value && text.value.is(DataKind::Text) ? std::optional(text.value.str())
                                                                       : std::nullopt;
}

std::string className(std::string_view written) {
  return toLower(written.substr(written.starts_with("::") ? 2 : 0));
}

std::size_t nearness(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

Library::Library(const Tree& tree) : tree_(tree) {
  std::map<std::string, std::vector<std::string>> byFolder;
  bool wanted = false;
  for (const std::string& file : tree.files()) {
    if (!file.ends_with(".pp")) continue;
    std::size_t root = 0;
    for (const std::string& given : tree.roots()) root = file.starts_with(given + '/') ? given.size() : root;
    if (isSample(std::string_view(file).substr(root))) continue;
    const std::size_t at = cat('/', file).rfind("/manifests/");
    if (at == std::string::npos && !tree.mentions(file)) continue;
    byFolder[at == std::string::npos ? parentPath(file) : normalPath(file.substr(0, at) + '.')].push_back(
        file);
    wanted = wanted || tree.mentions(file);
  }
  if (!wanted) return;
  for (auto& [folder, manifests] : byFolder) addFolder(folder, std::move(manifests));
  if (!sites_.empty()) return;
  // With a node classifier there may be data and no manifest.
  for (const std::string& config : tree.named("hiera.yaml")) {
    const auto holds = [&config](const Module& one) {
      return one.folder == "." || isWithin(config, one.folder);
    };
    if (std::ranges::none_of(modules_, holds)) addSite(parentPath(config), {});
  }
  for (const Module& one : modules_) {
    const std::string above = parentPath(parentPath(one.folder));
    const bool hasData =
        tree.hasFolder(joinPath(above, "hiera")) || tree.hasFolder(joinPath(above, "hieradata"));
    if (sites_.empty() && hasData && above != one.folder) addSite(above, {});
  }
}

void Library::addFolder(const std::string& folder, std::vector<std::string> manifests) {
  const std::string init = joinPath(folder, "manifests/init.pp");
  const std::string parent = parentPath(folder);
  const bool onModulePath =
      folder != "." && (fileName(parent).ends_with("modules") || isWordOf(fileName(parent), "site dist"));
  std::string name(fileName(folder));
  if (!onModulePath || tree_.hasFile(joinPath(folder, "manifests/site.pp"))) {
    const Result<RubySyntax>& first = parsed(tree_.hasFile(init) ? init : manifests.front());
    const auto isClass = [](const RubySyntax& code) {
      return code.form == RubyForm::Definition && code.name != "node";
    };
    const bool onlyClasses = first && !first->parts.empty() && std::ranges::all_of(first->parts, isClass);
    const bool hasEntry = hasItem(manifests, "site.pp", fileName) || hasItem(manifests, "nodes.pp", fileName);
    if (!onModulePath && (hasEntry || (first && !onlyClasses))) return addSite(folder, std::move(manifests));
    // A module's own repository is seldom named as the module is.
    if (onlyClasses) name = className(constantText(first->parts[0].parts[0].parts[0]).value_or(name));
  }
  modules_.push_back({name.substr(0, name.find("::")), folder, std::move(manifests)});
}

void Library::addSite(const std::string& folder, std::vector<std::string> manifests) {
  Site site = {folder, std::move(manifests)};
  for (const std::string& file : site.manifests) {
    for (const Declared& one : declaredIn(file, nullptr)) {
      if (one.code->name == "node") site.nodes.push_back(one);
      if (one.code->name != "node") site.classes.emplace(one.name, one);
      site.isLegacy = site.isLegacy || (one.code->name == "node" && one.parent());
      forEachPart(one.body(), [&site](const RubySyntax& code) {
        const bool isSetting = code.form == RubyForm::Assign &&
                               (constantText(code.parts[1]) || code.parts[1].form == RubyForm::Value);
        if (isSetting) site.settings.insert(code.parts[0].name);
      });
    }
    if (const Result<RubySyntax>& code = parsed(file)) {
      for (const RubySyntax& statement : code->parts)
        site.isLegacy = site.isLegacy || (statement.form == RubyForm::Call && statement.name == "import");
    }
  }
  sites_.push_back(std::move(site));
}

const Result<RubySyntax>& Library::parsed(const std::string& file, FileLanguage dialect) {
  if (const auto* const known = valueAt(parsed_, std::pair(file, dialect))) return *known;
  const auto parse = [&]() -> Result<RubySyntax> {
    const SourceFile* const source = tree_.open(file);
    if (source == nullptr) return Diagnostic{cat(file, " cannot be read")};
    const TracedText text = textOf(*source);
    if (dialect == FileLanguage::Erb) return erb::parseTemplate(text, erb::Trim::Dash);
    if (dialect == FileLanguage::Ruby) return erb::parseRuby({text});
    return dialect == FileLanguage::Epp ? parseEpp(text) : parseManifest(text);
  };
  return parsed_.emplace(std::pair(file, dialect), parse()).first->second;
}

const std::vector<Declared>& Library::declaredIn(const std::string& file, const Module* module) {
  const auto [place, isNew] = declared_.try_emplace(file);
  if (!isNew || !tree_.hasFile(file)) return place->second;
  if (const Result<RubySyntax>& code = parsed(file))
    collectDefinitions(*code, "", {.file = file, .module = module}, place->second);
  return place->second;
}

const Module* Library::module(std::string_view name, const Site& site) const {
  const Module* best = nullptr;
  const std::string near = site.folder + '/';
  for (const Module& one : modules_) {
    if (one.name == name &&
        (best == nullptr || nearness(one.folder + '/', near) > nearness(best->folder + '/', near)))
      best = &one;
  }
  return best;
}

const Declared* Library::find(const std::string& name, const Site& site) {
  if (const Declared* const own = valueAt(site.classes, name)) return own;
  const std::vector<std::string_view> words = splitAny(name, ":");
  const Module* const holder = words.empty() ? nullptr : module(words[0], site);
  if (holder == nullptr) return nullptr;
  const std::string path = join(std::span(words).subspan(1), "/");
  std::vector<std::string> files = {joinPath(holder->folder, cat("manifests/", path, ".pp")),
                                    joinPath(holder->folder, "manifests/init.pp"),
                                    joinPath(holder->folder, cat("functions/", path, ".pp"))};
  // Old modules import their other files.
  if (site.isLegacy || mentionsCondor(*holder)) addAll(files, holder->manifests);
  for (const std::string& file : files) {
    for (const Declared& one : declaredIn(file, holder)) {
      if (one.name == name && one.code->name != "node") return &one;
    }
  }
  return nullptr;
}

std::string Library::pathOf(std::string_view name, std::string_view kind, const Site& site) const {
  const std::string_view rest = textAfter(name, "/");
  const Module* const holder = module(textBefore(name, "/"), site);
  if (holder != nullptr) return normalPath(joinPath(holder->folder, cat(kind, '/', rest)));
  // A module may have no manifests, and an old site has templates and a file server of its own.
  for (const std::string& path : {cat("modules/", textBefore(name, "/"), '/', kind, '/', rest),
                                  cat(kind, '/', name), std::string(name)}) {
    std::string found = normalPath(joinPath(site.folder, path));
    if (tree_.hasFile(found) || tree_.hasFolder(found)) return found;
  }
  return "";
}

bool Library::mentionsCondor(const Module& module) const {
  return std::ranges::any_of(module.manifests,
                             [this](const std::string& file) { return tree_.mentions(file); });
}

bool Library::leadsToCondor(const Declared& declared, const Site& site) {
  if (tree_.mentions(declared.file) || depth_ >= kMaxNesting) return true;
  if (const bool* const known = valueAt(leadsToCondor_, declared.code)) return *known;
  // Coming round to it again adds nothing.
  if (!visited_.insert(declared.code).second) return false;
  bool leads =
      declared.module != nullptr && !holdsRoles(*declared.module) && mentionsCondor(*declared.module);
  const std::function<void(const RubySyntax&)> follow = [&](const RubySyntax& name) {
    const std::optional<std::string> text = constantText(name);
    if (name.form == RubyForm::List) std::ranges::for_each(name.parts, follow);
    // "ntp::${site}" and "${site}::ntp" are about that module.
    std::string fixed;
    for (const RubySyntax& piece : name.parts)
      fixed += name.form == RubyForm::String && !text ? piece.value.str() : "";
    const std::vector<std::string_view> words = splitAny(fixed, ":");
    const Module* const holder = hasText(fixed, "::") && !words.empty() ? module(words[0], site) : nullptr;
    if (holder != nullptr && !holdsRoles(*holder) && !mentionsCondor(*holder)) return;
    const Declared* const next = text && !leads ? find(className(*text), site) : nullptr;
    leads = leads || (next != nullptr ? leadsToCondor(*next, site) : !text && name.form != RubyForm::List);
  };
  ++depth_;
  if (declared.code->parts.size() > 2) follow(declared.code->parts[2]);
  forEachPart(declared.body(), [&](const RubySyntax& code) {
    if (code.form == RubyForm::Call && isWordOf(code.name, "include contain require"))
      std::ranges::for_each(code.parts, follow);
    if (code.form == RubyForm::Call && isWordOf(code.name, "hiera_include create_resources")) leads = true;
    if (code.form != RubyForm::Resource) return;
    if (code.name != "class") follow({.value = Data::text(code.name)});
    for (std::size_t i = 0; code.name == "class" && i < code.parts.size(); i += 2) follow(code.parts[i]);
  });
  --depth_;
  // Within a circle, "no" is sure only once the whole search has ended.
  if (leads) leadsToCondor_[declared.code] = true;
  if (depth_ > 0) return leads;
  for (const RubySyntax* seen : std::exchange(visited_, {})) {
    if (!leads) leadsToCondor_[seen] = false;
  }
  return leads;
}

}  // namespace condor_policy::repository::puppet
