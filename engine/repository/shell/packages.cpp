#include "engine/repository/shell/packages.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/script.h"

namespace condor_policy::repository::shell {
namespace {

constexpr std::size_t kMaxMacroBytes = 10'000;

// The macros of either tool. Each is expanded where it is defined.
class BuildMacros {
 public:
  // `reference` has the name as its last group.
  BuildMacros(std::string_view reference, std::initializer_list<std::pair<const char*, const char*>> builtIn)
      : reference_(reference) {
    for (const auto& [name, value] : builtIn) values_[name] = madeAt(value);
  }

  bool has(const std::string& name) const { return values_.contains(name); }
  void set(const std::string& name, const TracedText& text) {
    const TracedText value = expanded(text);
    values_[name] = value.size() <= kMaxMacroBytes ? value : holeFor(text.span());
  }

  TracedText expanded(const TracedText& text) const {
    const auto replace = [&](const std::vector<config::Range>& groups) {
      const Span place = text.spanOf(groups.front());
      if (groups.size() == 1) return text.slice({groups[0].begin, groups[0].begin + 1});
      const auto found = values_.find(std::string(groups.back().of(text.str())));
      return found != values_.end() ? printedAt(found->second, place) : holeFor(place);
    };
    return withMatchesReplaced(text, reference_, "", replace).value_or(holeFor(text.span()));
  }

 private:
  std::string_view reference_;
  std::map<std::string, TracedText> values_;
};

Deployment installedBy(const TracedText& script, const Tree& tree, const std::string& path,
                       const Data& given) {
  Deployment deployment{.name = {}, .reason = {}, .pool = path};
  const Data environment = given.with("RPM_BUILD_ROOT", Data::text("")).with("DESTDIR", Data::text(""));
  readScript(script, {.environment = environment, .tree = &tree, .checkout = parentPath(path)}, deployment);
  // These are the build's own products, not changes to a machine.
  deployment.unseen.clear();
  return deployment;
}

struct SpecFile {
  std::string name;
  TracedText install;
  // Each package with its paths. The main one has no name.
  std::vector<std::pair<std::string, std::vector<std::string>>> packages;
};

SpecFile parseSpec(const TracedText& text) {
  BuildMacros macros(R"(%%|%\{\??([^{}]*)\}|%([A-Za-z_]\w\w+))", {{"buildroot", ""},
                                                                  {"_sysconfdir", "/etc"},
                                                                  {"_datadir", "/usr/share"},
                                                                  {"_prefix", "/usr"},
                                                                  {"_bindir", "/usr/bin"},
                                                                  {"_sbindir", "/usr/sbin"},
                                                                  {"_libexecdir", "/usr/libexec"},
                                                                  {"__install", "install"},
                                                                  {"__cp", "cp"},
                                                                  {"__sed", "sed"},
                                                                  {"__cat", "cat"}});
  SpecFile spec;
  std::string section;
  for (const TracedText& line : linesOf(text)) {
    const std::vector<TracedText> words = line.split(" \t\n");
    const std::string first = words.empty() ? "" : words.front().str();
    if (isWordOf(first,
                 "%description %package %prep %build %install %check %clean %files %changelog %pre %post "
                 "%preun %postun %posttrans")) {
      section = first;
      if (first != "%files") continue;
      const std::string own =
          words.size() > 1 && words[1].str() != "-f" ? macros.expanded(words.back()).str() : "";
      spec.packages.push_back({own.empty() || words[1].str() == "-n" ? own : cat(spec.name, '-', own), {}});
    } else if ((first == "%global" || first == "%define") && words.size() > 2) {
      macros.set(words[1].str(), joinTexts({words.begin() + 2, words.end()}, " "));
    } else if (section.empty() && first.ends_with(':') && words.size() == 2) {
      const std::string tag = toLower(first.substr(0, first.size() - 1));
      const bool isSource = tag.starts_with("source");
      macros.set(isSource ? toUpper(tag) : tag,
                 sliceFrom(words[1], isSource ? words[1].str().rfind('/') + 1 : 0));
      if (tag == "name") spec.name = macros.expanded(words[1]).str();
    } else if (section == "%install") {
      const std::string_view keyword = first.starts_with("%if") ? "if grep; then\n"
                                       : first == "%else"       ? "else\n"
                                       : first == "%endif"      ? "fi\n"
                                                                : "";
      spec.install.append(keyword.empty() ? macros.expanded(line) : madeAt(keyword, line.trimmed().span()));
    } else if (section == "%files" && !words.empty() && first != "%dir") {
      spec.packages.back().second.push_back(normalPath(macros.expanded(words.back()).str()));
    }
  }
  return spec;
}

void addSpec(const TracedText& text, const Tree& tree, const std::string& path, const Data& given,
             Deployments& deployments) {
  const SpecFile spec = parseSpec(text);
  Deployment all = installedBy(spec.install, tree, path, given);
  const auto packageOf = [&spec](const Installation& file) {
    for (const auto& [name, patterns] : spec.packages) {
      if (matchesAnyWildcard(file.destination, patterns)) return name;
    }
    return std::string();
  };
  // A subpackage is installed with the main one.
  const auto add = [&](const std::string& name) {
    Deployment one = all;
    one.name = name.empty() ? spec.name : name;
    one.reason = cat("the package ", one.name, " of ", path);
    std::erase_if(one.files, [&](const Installation& file) {
      return !packageOf(file).empty() && packageOf(file) != name;
    });
    const auto isOwn = [&](const Installation& file) {
      return packageOf(file) == name && mayBeConfigPath(file.destination);
    };
    if (std::ranges::any_of(one.files, isOwn)) deployments.push_back(std::move(one));
  };
  const std::size_t before = deployments.size();
  for (const auto& [name, patterns] : spec.packages) {
    if (!name.empty()) add(name);
  }
  if (deployments.size() == before) add("");
}

void addMakefile(const TracedText& text, const Tree& tree, const std::string& path, const Data& given,
                 Deployments& deployments) {
  BuildMacros macros(R"(\$\$|\$[({]([^$(){}]*)[)}]|\$([@<^*]))",
                     {{"DESTDIR", ""}, {"INSTALL", "install"}, {"INSTALL_DATA", "install"}});
  std::vector<std::pair<std::string, std::vector<TracedText>>> rules;
  for (const TracedText& line : linesOf(withReplaced(text, "\\\n", madeAt(" ")))) {
    const std::string& chars = line.str();
    const std::size_t sign = chars.find_first_of(":=#");
    if (chars.starts_with('\t')) {
      if (!rules.empty()) rules.back().second.push_back(sliceFrom(line, chars.find_first_not_of("\t @-")));
    } else if (sign != std::string::npos && (chars[sign] == '=' || chars[sign + 1] == '=') &&
               chars[sign] != '#') {
      const std::string name(trim(std::string_view(chars).substr(0, chars.find_first_of("?+:="))));
      const TracedText value =
          line.slice({chars.find('=') + 1, std::min(chars.find('#'), chars.size())}).trimmed();
      const char before = sign > 0 ? chars[sign - 1] : ' ';
      if (name != "DESTDIR" && (before != '?' || !macros.has(name)))
        macros.set(name, before == '+' && macros.has(name)
                             ? joinTexts({madeAt(cat("$(", name, ")")), value}, " ")
                             : value);
    } else if (sign != std::string::npos && chars[sign] == ':') {
      rules.push_back({std::string(trim(std::string_view(chars).substr(0, sign))), {}});
    }
  }
  for (const auto& [target, recipe] : rules) {
    if (!hasText(target, "install") || target.starts_with("uninstall")) continue;
    TracedText script;
    for (const TracedText& line : recipe) {
      if (script.size() <= kMaxRenderedBytes) script.append(macros.expanded(line));
    }
    Deployment deployment = installedBy(script, tree, path, given);
    deployment.name = target == "install" ? nameOfFolder(tree, parentPath(path), target) : target;
    deployment.reason = cat("the target '", target, "' of ", path);
    if (configuresCondor(deployment)) deployments.push_back(std::move(deployment));
  }
}

}  // namespace

Deployments readPackages(const Tree& tree, const Data& given) {
  Deployments deployments;
  for (const std::string& path : tree.files()) {
    const bool isSpec = path.ends_with(".spec") || path.ends_with(".spec.in");
    if ((isSpec || fileName(path) == "Makefile") && tree.mentions(path))
      (isSpec ? addSpec : addMakefile)(withPlainLineEnds(textAt(tree, path)), tree, path, given, deployments);
  }
  return deployments;
}

}  // namespace condor_policy::repository::shell
