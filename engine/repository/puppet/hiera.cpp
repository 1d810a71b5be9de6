#include "engine/repository/puppet/hiera.h"

#include <set>

#include "engine/repository/erb/values.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

std::string withVariables(const std::string& level,
                          const std::function<std::string(const std::string&)>& replace) {
  const auto asText = [&replace](const std::string& name) { return Data::text(replace(name)).asText(); };
  return replaceInterpolations(Data::text(level).asText(), asText).str();
}

// The values that the level's variables must have for it to name the file.
Facts factsFor(const std::string& level, std::string_view file) {
  std::vector<std::string> names;
  const std::string marked = withVariables(level, [&names](const std::string& name) {
    names.push_back(factName(name));
    return "\n";
  });
  const std::vector<std::string_view> fixed = split(marked, '\n');
  Facts facts;
  if (fixed.size() != names.size() + 1 || !file.starts_with(fixed[0])) return facts;
  file.remove_prefix(fixed[0].size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t end = i + 1 == names.size() ? file.rfind(fixed[i + 1]) : file.find(fixed[i + 1]);
    if (end == std::string_view::npos) return {};
    facts[names[i]] = file.substr(0, end);
    file.remove_prefix(end + fixed[i + 1].size());
  }
  return facts;
}

}  // namespace

std::string factName(std::string_view written) {
  for (const std::string_view prefix : {"::", "facts.", "trusted.", "extensions.", "networking."}) {
    if (written.starts_with(prefix)) written.remove_prefix(prefix.size());
  }
  if (isWordOf(written, "fqdn clientcert")) return "certname";
  if (written == "osfamily") return "os.family";
  if (written == "operatingsystem") return "os.name";
  if (written == "operatingsystemmajrelease") return "os.release.major";
  return std::string(written == "pp_role" ? "role" : written);
}

TracedText replaceInterpolations(const TracedText& text,
                                 const std::function<TracedText(const std::string&)>& replace) {
  const std::string& chars = text.str();
  TracedText result;
  std::size_t done = 0;
  for (std::size_t open = 0; (open = chars.find("%{", done)) != std::string::npos;) {
    const std::size_t close = chars.find('}', open);
    if (close == std::string::npos) break;
    if (result.size() > erb::kMaxValueBytes) return holeFor(text.span());
    result.append(text, {done, open});
    result.append(replace(std::string(trim(std::string_view(chars).substr(open + 2, close - open - 2)))));
    done = close + 1;
  }
  result.append(text, {done, chars.size()});
  return result;
}

Hiera::Hiera(const Tree& tree, const std::string& folder, const std::string& config) : tree_(tree) {
  const Data& settings = tree.yaml(config);
  // An absolute folder is the server's copy of one in the repository.
  const auto dataFolder = [&](const Data& given) {
    if (given.is(DataKind::Text) && !given.str().starts_with('/'))
      return normalPath(joinPath(parentPath(config), given.str()));
    for (const std::string_view name :
         {fileName(given.str()), std::string_view("hieradata"), std::string_view("hiera")}) {
      if (!name.empty() && tree.hasFolder(joinPath(folder, name))) return joinPath(folder, name);
    }
    return joinPath(folder, "data");
  };
  if (const Data* const old = settings.find(":hierarchy")) {
    for (const std::string_view backend : {"eyaml", "yaml", "json"}) {
      const Data own = settings[cat(':', backend)];
      const Data extension = own[":extension"];
      if (backend == "yaml" || own.is(DataKind::Map))
        addLevels(dataFolder(own[":datadir"]), *old,
                  cat('.', extension.str().empty() ? backend : extension.str()));
    }
  } else if (const Data* const levels = settings.find("hierarchy")) {
    for (const Data& level : levels->items()) {
      Data datadir = level["datadir"];
      if (isNil(datadir))
        datadir = settings.find("datadir") != nullptr ? settings["datadir"] : settings["defaults"]["datadir"];
      const std::string data = dataFolder(isNil(datadir) ? Data::text("data") : datadir);
      const bool isVersion4 = level.find("backend") != nullptr;
      for (const std::string_view key : {"path", "paths", "glob", "globs"})
        addLevels(data, level[key], isVersion4 ? ".yaml" : "");
      if (isVersion4 && level.members().size() == 2) addLevels(data, level["name"], ".yaml");
    }
  } else {
    // The hierarchy is kept elsewhere, so any other file may stand above the common one.
    const std::string data = dataFolder({});
    std::set<std::string> guessed;
    for (const std::string& file : tree.under(data)) {
      const std::string group(fileName(parentPath(file)));
      if (file.ends_with(".yaml"))
        guessed.insert(joinPath(parentPath(file), cat("%{", group == "roles" ? "role" : group, "}.yaml")));
    }
    // In reverse, a folder comes before the one that holds it.
    levels_.assign(guessed.rbegin(), guessed.rend());
    addLevels(data, Data::list({Data::text("common"), Data::text("global"), Data::text("defaults")}),
              ".yaml");
  }
}

void Hiera::addLevels(const std::string& datadir, const Data& paths, std::string_view extension) {
  for (const Data& path : erb::flattened({paths})) {
    if (path.is(DataKind::Text)) levels_.push_back(joinPath(datadir, cat(path.str(), extension)));
  }
}

const std::vector<std::string>& Hiera::filesLike(const std::string& pattern) const {
  const auto [place, isNew] = matches_.try_emplace(pattern);
  if (!isNew) return place->second;
  if (!hasText(pattern, "*")) return place->second = {pattern};
  for (const std::string& file : tree_.under(parentPath(pattern.substr(0, pattern.find('*') + 1)))) {
    // A file that a level names outright belongs to that level.
    const bool isBeside =
        hasText(pattern, "**") || std::ranges::count(file, '/') == std::ranges::count(pattern, '/');
    if (isBeside && matchesWildcard(file, pattern) && !hasItem(levels_, file)) place->second.push_back(file);
  }
  return place->second;
}

std::vector<Hiera::Hit> Hiera::find(const std::string& key, const Resolver& resolve) const {
  std::vector<Hit> findings;
  for (const std::string& level : levels_) {
    bool isOpen = false;
    bool isForOneNode = false;
    const std::string pattern = withVariables(level, [&](const std::string& name) {
      const std::optional<std::string> value = resolve(name);
      isOpen = isOpen || !value;
      isForOneNode = isForOneNode || (!value && isWordOf(factName(name), "certname hostname"));
      return value.value_or("*");
    });
    // A node with a file of its own is a kind of its own.
    if (isForOneNode) continue;
    for (const std::string& file : filesLike(pattern)) {
      if (const Data* const value = tree_.yaml(file).find(key)) findings.push_back({*value, isOpen});
      if (tree_.yaml(file).is(DataKind::Unknown) && tree_.mentions(file, key))
        findings.push_back({{}, isOpen});
    }
  }
  return findings;
}

std::vector<Hiera::Variant> Hiera::variants() const {
  std::vector<Variant> all;
  for (const std::string& level : levels_) {
    if (!hasText(level, "%{")) continue;
    for (const std::string& file : filesLike(withVariables(level, [](const std::string&) { return "*"; }))) {
      Facts facts = factsFor(level, file);
      const bool classifies =
          tree_.yaml(file).find("classes") != nullptr || tree_.yaml(file).find("role") != nullptr;
      if (!facts.empty() && (classifies || tree_.mentions(file))) all.push_back({file, std::move(facts)});
    }
  }
  return all;
}

}  // namespace condor_policy::repository::puppet
