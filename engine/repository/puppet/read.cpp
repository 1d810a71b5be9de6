// Finds the kinds of node that a repository offers, and compiles a catalog for each.
#include "engine/repository/puppet/read.h"

#include "engine/repository/puppet/scope.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

// For all the catalogs of a repository.
constexpr std::size_t kMaxTotalSteps = 10 * kMaxRenderSteps;

constexpr std::string_view kRoleNames =
    "manager central_manager centralmanager cm master head collector negotiator scheduler schedd submit "
    "submitter remote_submit access_point worker workernode execute executor exec startd compute";

// "worker" for `is_worker` and `enable_condor_worker_node`; empty for a name that is no role's.
std::string roleInName(const std::string& parameter) {
  std::vector<std::string_view> words = splitAny(parameter, "_");
  std::erase_if(words, [](std::string_view word) {
    return isWordOf(word, "is enable enabled run install with as condor htcondor node host role");
  });
  const std::string role = join(words, "_");
  return isWordOf(role, kRoleNames) ? role : "";
}

bool installsForCondor(const Deployment& deployment) {
  return std::ranges::any_of(deployment.files, [](const Installation& file) {
    return file.taken != config::Taken::No && containsIgnoreCase(file.destination, "condor");
  });
}

// What tells one installed text from another.
std::string identityOfText(const Installation& file) {
  return file.source.ends_with(".pp") ? cat(file.source, ':', file.span.begin) : file.source;
}

class NodeFinder {
 public:
  NodeFinder(const Tree& tree, const Data& given)
      : compiler_{Library(tree), given}, library_(compiler_.library) {}

  Deployments findAll() {
    for (const Site& site : library_.sites()) addNodes(site);
    for (const Site& site : library_.sites()) addRoles(site);
    std::vector<const Module*> modules;
    for (const Module& module : library_.modules()) {
      if (library_.mentionsCondor(module)) modules.push_back(&module);
    }
    for (const Module* module : modules) noteNamesUsedIn(*module);
    // A class that others name goes last, so that they may reach it first.
    for (const bool named : {false, true}) {
      for (const Module* module : modules) addUnreached(*module, named);
    }
    for (const Module* module : modules) {
      if (containsIgnoreCase(module->name, "condor")) addUnnamedTemplates(*module, siteAround(*module));
    }
    return withoutRepeats();
  }

 private:
  void compile(const Site& site, const Facts& facts, const Deployment& named,
               const std::function<void(Catalog&)>& declare) {
    if (steps_ > kMaxTotalSteps) return;
    Catalog catalog(compiler_, site, facts);
    declare(catalog);
    steps_ += catalog.stepsTaken() + 1000;
    for (Deployment& one : catalog.deployments(named)) {
      one.pool = site.folder;
      found_.push_back(std::move(one));
    }
  }

  void addNodes(const Site& site) {
    std::set<std::string> bases;
    std::map<std::string, const Declared*> byName;
    for (const Declared& node : site.nodes) {
      if (const std::optional<std::string> parent = node.parent()) bases.insert(*parent);
      for (const RubySyntax& name : node.code->parts[0].parts)
        byName.emplace(toLower(constantText(name).value_or("")), &node);
    }
    for (const Declared& node : site.nodes) {
      if (bases.contains(node.name) && node.name != "default") continue;
      const RubySyntax& first = node.code->parts[0].parts[0];
      const std::string name = node.name.empty() ? cat('/', first.span.text()) : node.name;
      const bool isOneNode =
          node.code->parts[0].parts.size() == 1 && !node.name.empty() && node.name != "default";
      compile(site, isOneNode ? Facts{{"certname", name}} : Facts(),
              {name, cat("the node ", name, " in ", node.file)},
              [&node](Catalog& catalog) { catalog.compileSite(&node); });
    }
    const Declared* const otherwise = byName.contains("default") ? byName["default"] : nullptr;
    if (otherwise == nullptr && !site.manifests.empty())
      compile(site, {}, {"site", cat("every node of ", site.manifests.front())},
              [](Catalog& catalog) { catalog.compileSite(nullptr); });
    for (const Hiera::Variant& variant : compiler_.layerOf(site).variants()) {
      const Declared* node = otherwise;
      for (const char* const key : {"certname", "hostname"}) {
        if (const std::string* name = valueAt(variant.facts, key)) node = nodeNamed(site, byName, *name);
      }
      const std::string_view file = fileName(variant.file);
      compile(site, variant.facts,
              {std::string(file.substr(0, file.rfind('.'))), cat("the nodes that read ", variant.file)},
              [&](Catalog& catalog) {
                catalog.compileSite(node != nullptr ? node : otherwise);
                // Without manifests of its own, the site has a classifier that does as much.
                if (site.manifests.empty())
                  catalog.nodeScope().callNamed("hiera_include", {Data::text("classes")}, {});
              });
    }
  }

  static const Declared* nodeNamed(const Site& site, const std::map<std::string, const Declared*>& byName,
                                   const std::string& name) {
    for (const std::string& key : {name, name.substr(0, name.find('.'))}) {
      if (const auto found = byName.find(key); found != byName.end()) return found->second;
    }
    for (const Declared& node : site.nodes) {
      for (const RubySyntax& pattern : node.code->parts[0].parts) {
        std::string text;
        for (const RubySyntax& piece : pattern.parts) text += piece.value.str();
        if (pattern.form == RubyForm::Regexp &&
            erb::firstMatch(Data::text(text), Data::text(name)).is(Is::List))
          return &node;
      }
    }
    return nullptr;
  }

  std::vector<Declared> declaredIn(const Module& module) {
    std::vector<Declared> all;
    for (const std::string& file : module.manifests) addAll(all, library_.declaredIn(file, &module));
    std::ranges::stable_sort(all, {}, [](const Declared& one) { return std::ranges::count(one.name, ':'); });
    return all;
  }

  bool isUnreached(const Declared& one, const Site& site) {
    return isWordOf(one.code->name, "class define") && !compiler_.reached.contains(one.code) &&
           library_.leadsToCondor(one, site);
  }

  // Roles that a classifier outside the repository gives to nodes.
  void addRoles(const Site& site) {
    std::vector<Declared> roles;
    for (const std::string_view name : {"role", "roles"}) {
      if (const Module* const module = library_.module(name, site)) roles = declaredIn(*module);
    }
    for (const auto& [name, one] : site.classes) roles.push_back(one);
    for (const Declared& role : roles) {
      if (role.code->name != "class" || !isUnreached(role, site)) continue;
      const Facts facts =
          hasText(role.name, "::") ? Facts{{"role", std::string(textAfter(role.name, "::"))}} : Facts();
      compile(site, facts, {role.name, cat("the class ", role.name, " in ", role.file)},
              [&role](Catalog& catalog) {
                catalog.compileSite(nullptr);
                catalog.declareClass(role.name, Data::undefined());
              });
    }
  }

  // The arguments that make each of the roles that a class offers, by the role's name.
  Data::Members rolesOffered(const Declared& main, const Site& site, const std::vector<Declared>& all) {
    Data::Members switches;
    Data::Members roles;
    Catalog byDefault(compiler_, site, {});
    const auto kept = std::pair(compiler_.reached, compiler_.dormantSeen);
    byDefault.declareClass(main.name, Data::undefined());
    std::tie(compiler_.reached, compiler_.dormantSeen) = kept;
    steps_ += byDefault.stepsTaken();
    PuppetScope* const scope = byDefault.classScope(main.name);
    for (const RubySyntax& parameter : main.parameters().parts) {
      const Data value = scope != nullptr ? scope->lookUp(parameter.name) : Data();
      if (compiler_.given.find(parameter.name) != nullptr) continue;
      const bool isSwitch = value.is(Is::Boolean) || parameter.parts[0].span.text() == "Boolean" ||
                            parameter.name.starts_with("is_");
      if (isSwitch && !roleInName(parameter.name).empty())
        switches.emplace_back(parameter.name, Data::boolean(false));
      const std::string_view noun = split(parameter.name, '_').back();
      if (!isWordOf(noun, "role roles nodetype") &&
          !isWordOf(parameter.name, "type node_type host_type machine_type mode"))
        continue;
      for (const std::string& choice : choicesFor(parameter, all)) {
        const Data text = Data::text(choice);
        roles.emplace_back(choice,
                           Data::map({{parameter.name, noun == "roles" ? Data::list({text}) : text}}));
      }
    }
    for (const auto& one : switches)
      roles.emplace_back(roleInName(one.first), Data::map(switches).with(one.first, Data::boolean(true)));
    return roles;
  }

  // The words of the parameter's Enum, and those that the module compares it with.
  static std::set<std::string> choicesFor(const RubySyntax& parameter, const std::vector<Declared>& all) {
    std::set<std::string> choices;
    const auto addWords = [&choices](const RubySyntax& code) {
      if (code.form == RubyForm::Regexp) return;
      forEachPart(code, [&choices](const RubySyntax& part) {
        const std::optional<std::string> word = constantText(part);
        if (word && std::ranges::all_of(*word, [](char c) { return isWordCharacter(c) || c == '-'; }))
          choices.insert(*word);
      });
    };
    const auto isParameter = [&parameter](const RubySyntax& code) {
      return code.form == RubyForm::Variable &&
             (code.name == parameter.name || code.name.ends_with("::" + parameter.name));
    };
    addWords(parameter.parts[0]);
    for (const Declared& one : all) {
      forEachPart(one.body(), [&](const RubySyntax& code) {
        if ((code.form != RubyForm::Case && code.form != RubyForm::Operator) ||
            std::ranges::none_of(code.parts, isParameter))
          return;
        for (const RubySyntax& part : code.parts) {
          if (part.form != RubyForm::Arm || part.parts.size() == 2)
            addWords(part.form == RubyForm::Arm ? part.parts[0] : part);
        }
      });
    }
    return choices;
  }

  const Site& siteAround(const Module& module) {
    const Site* best = nullptr;
    for (const Site& site : library_.sites()) {
      const bool isNearer =
          best == nullptr || nearness(site.folder, module.folder) > nearness(best->folder, module.folder);
      if (isNearer && library_.module(module.name, site) == &module && !isWithin(site.folder, module.folder))
        best = &site;
    }
    return best != nullptr ? *best : ownSites_.try_emplace(module.folder, Site{module.folder}).first->second;
  }

  void noteNamesUsedIn(const Module& module) {
    for (const Declared& one : declaredIn(module)) {
      forEachPart(one.body(), [&](const RubySyntax& code) {
        const std::string name =
            className(code.form == RubyForm::Resource ? code.name : constantText(code).value_or(""));
        if (name != module.name && name != one.name) namesUsed_.insert(name);
      });
    }
  }

  // The classes of a module that no node gets, as its users would declare them.
  void addUnreached(const Module& module, bool named) {
    const Site& site = siteAround(module);
    std::vector<Declared> all = declaredIn(module);
    // `htcondor::worker` goes with `htcondor`, which then needs no machine of its own.
    const auto addsRole = [&module](const Declared& one) {
      return one.code->name == "class" && one.name.starts_with(module.name + "::") &&
             !roleInName(one.name.substr(module.name.size() + 2)).empty();
    };
    if (!named) std::stable_partition(all.begin(), all.end(), addsRole);
    for (const Declared& one : all) {
      if (namesUsed_.contains(one.name) != named || !isUnreached(one, site)) continue;
      const bool isClass = one.code->name == "class";
      Data::Members roles = isClass ? rolesOffered(one, site, all) : Data::Members();
      if (roles.empty()) roles.emplace_back("", Data::undefined());
      const std::size_t before = found_.size();
      for (const auto& role : roles) {
        const Deployment kind = {role.first.empty() ? one.name : role.first,
                                 cat("the ", isClass ? "class " : "defined type ", one.name, " in ", one.file,
                                     role.first.empty() ? "" : " as ", role.first)};
        compile(site, {}, kind, [&](Catalog& catalog) {
          catalog.declaresOnDemand = true;
          if (addsRole(one)) catalog.declareClass(module.name, Data::undefined());
          if (isClass) return catalog.declareClass(one.name, role.second);
          catalog.nodeScope().declareResource(one.name, Data::text(holeFor({})), Data::map({}),
                                              one.code->parts[0].span);
        });
      }
      // A part that only some setting turns on is no machine by itself.
      const bool isPart = !isClass || (named && one.name != module.name && !addsRole(one));
      for (std::size_t i = before; isPart && i < found_.size(); ++i) {
        for (Installation& file : found_[i].files) file.taken = config::Taken::No;
      }
    }
  }

  // A caller may name them in place of the module's own choice.
  void addUnnamedTemplates(const Module& module, const Site& site) {
    std::set<std::string> placed;
    for (const Deployment& deployment : found_) {
      for (const Installation& file : deployment.files) placed.insert(file.source);
    }
    const std::string folder = joinPath(module.folder, "templates");
    Catalog catalog(compiler_, site, {});
    catalog.declaresOnDemand = true;
    Deployment rest = {module.name, cat("the templates in ", folder), site.folder};
    for (const std::string& file : library_.tree().under(folder)) {
      if (placed.contains(file) || (!file.ends_with(".erb") && !file.ends_with(".epp")) ||
          steps_ > kMaxTotalSteps)
        continue;
      catalog.declareClass(module.name, Data::undefined());
      PuppetScope* const main = catalog.classScope(module.name);
      const Data name = Data::text(module.name + file.substr(folder.size()));
      const Data text = (main != nullptr ? *main : catalog.nodeScope())
                            .callNamed(file.ends_with(".epp") ? "epp" : "template", {name}, {});
      const RenderedTemplate* const rendering = catalog.renderingOf(text);
      if (rendering != nullptr) rest.files.push_back(Installation::of("", file, rendering->output, {}));
    }
    steps_ += catalog.stepsTaken();
    for (Installation& file : rest.files) file.taken = config::Taken::No;
    found_.push_back(std::move(rest));
  }

  // A dormant text is kept once, and only if no machine gets it.
  Deployments withoutRepeats() {
    const auto others = std::stable_partition(found_.begin(), found_.end(), installsForCondor);
    std::set<std::string> placed;
    for (auto one = found_.begin(); one != others; ++one) {
      for (const Installation& file : one->files) {
        if (file.taken != config::Taken::No) placed.insert(identityOfText(file));
      }
    }
    const auto isRepeat = [&placed](const Installation& file) {
      return !placed.insert(identityOfText(file)).second;
    };
    // The last machine to have it is the fewest settings away from getting it.
    for (auto one = std::make_reverse_iterator(others); one != found_.rend(); ++one)
      std::erase_if(one->files,
                    [&](const auto& file) { return file.taken == config::Taken::No && isRepeat(file); });
    for (auto one = others; one != found_.end(); ++one) std::erase_if(one->files, isRepeat);
    std::erase_if(found_, [](const Deployment& one) { return one.files.empty(); });
    if (steps_ > kMaxTotalSteps && !found_.empty())
      found_.front().unseen.push_back(
          {{},
           cat("the nodes together pass the limit of ", kMaxTotalSteps, " steps, and some were not read")});
    return std::move(found_);
  }

  Compiler compiler_;
  Library& library_;
  std::map<std::string, Site> ownSites_;
  // Every word that the modules use, among them the classes and defined types that they declare.
  std::set<std::string> namesUsed_;
  Deployments found_;
  std::size_t steps_ = 0;
};

}  // namespace

Deployments read(const Tree& tree, const Data& given) { return NodeFinder(tree, given).findAll(); }

}  // namespace condor_policy::repository::puppet
