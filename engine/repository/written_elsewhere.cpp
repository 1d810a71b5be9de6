#include "engine/repository/written_elsewhere.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/facts/knobs.h"
#include "engine/repository/discovery.h"

namespace condor_policy::repository {
namespace {

// Further off, a file that has a name in common with a host has it by chance.
constexpr std::size_t kMostFilesNearby = 2000;

template <typename Take>
void forEachWord(std::string_view text, const Take& take) {
  for (auto begin = text.begin(); (begin = std::find_if(begin, text.end(), isWordCharacter)) != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), isWordCharacter);
    take(std::string_view(text.begin(), begin), std::string_view(begin, end),
         std::string_view(end, text.end()));
    begin = end;
  }
}

// `NAME = value` as a config has it, or `NAME=value` in quotes or after _condor_. A script's own variables
// are not. In a cloud-config that is merged with others, `NAME=value` may be config for any of them.
NameSet namesAssignedIn(std::string_view text) {
  const bool isMerged = hasText(text, "\nmerge_type:") || hasText(text, "\nmerge_how:");
  constexpr std::string_view kPrefix = "_condor_";
  NameSet names;
  forEachWord(text, [&names, kPrefix, isMerged](std::string_view before, std::string_view word,
                                                std::string_view after) {
    if (startsWithIgnoreCase(word, kPrefix)) names.emplace(word.substr(kPrefix.size()));
    const std::size_t op = after.find_first_not_of(" \t");
    if (op == std::string_view::npos || after[op] != '=' || after.substr(op).starts_with("==")) return;
    if (before.ends_with('\\') && word.starts_with('n')) word.remove_prefix(1);
    if (word != toLower(word) && (op > 0 || isMerged || before.ends_with('"') || before.ends_with('\'')))
      names.emplace(word);
  });
  return names;
}

struct Wanted {
  // Macros that are used, and attributes that are listed.
  NameSet ownNames;
  NameSet knobs = {"CONDOR_HOST", "COLLECTOR_HOST"};
};

void addNamesUsedIn(std::string_view text, Wanted& wanted) {
  for (const std::string_view line : splitAny(text, "\n")) {
    const std::string_view left = line.substr(0, line.find('='));
    const bool listsAttributes = containsIgnoreCase(left, "_ATTRS") || containsIgnoreCase(left, "_EXPRS");
    if (trimLeft(line).starts_with('#')) continue;
    forEachWord(line, [&](std::string_view before, std::string_view word, std::string_view) {
      if (!before.ends_with("$(") && !(listsAttributes && before.size() > left.size())) return;
      const std::optional<facts::KnobFacts> knob = facts::findKnob(word, {});
      if (!knob || knob->loose || !knob->isRead()) wanted.ownNames.emplace(word);
    });
  }
}

class Neighbours {
 public:
  explicit Neighbours(const Tree& tree) : tree_(tree) {}

  void addTo(pool::HostLayout& host) {
    const std::vector<std::string> sources = sourcesOf(host);
    const std::span<const std::string> nearby = filesNear(sources.back());
    if (std::ranges::none_of(nearby, [this](const std::string& path) { return !assignedBy(path).empty(); }))
      return;
    Wanted wanted;
    for (const std::string& source : sources) {
      if (const SourceFile* const file = tree_.open(source)) addNamesUsedIn(file->text(), wanted);
      for (const std::string& path : tree_.under(source)) {
        if (const SourceFile* const file = tree_.open(path)) addNamesUsedIn(file->text(), wanted);
      }
    }
    dropAssigned(host, wanted);
    const auto coversAddress = [](const config::Elsewhere& part) {
      return part.unread.names.empty() || matchesAnyWildcard("CONDOR_HOST", part.unread.names);
    };
    if (std::ranges::any_of(host.elsewhere, coversAddress)) wanted.knobs.clear();
    for (const std::string& path : nearby) {
      std::vector<std::string> names;
      for (const std::string& name : assignedBy(path)) {
        if (wanted.ownNames.erase(name) + wanted.knobs.erase(name) > 0) names.push_back(name);
      }
      if (names.empty()) continue;
      host.elsewhere.push_back({{.reason = config::UnreadReason::Elsewhere,
                                 .name = path,
                                 .why = "it is no config, but shows settings that a host may get",
                                 .names = std::move(names)}});
    }
  }

 private:
  // What the host's own files set needs no other source.
  void dropAssigned(const pool::HostLayout& host, Wanted& wanted) const {
    const auto drop = [&wanted](std::string_view text) {
      for (const std::string& name : surveyFile("", text).replaces) {
        wanted.ownNames.erase(name);
        wanted.knobs.erase(name);
      }
    };
    for (const config::InstalledFile& file : host.installed)
      drop(file.rendering ? std::string_view(file.rendering->text.text.str()) : file.sources.front()->text());
    for (const std::string& path : host.installed.empty() ? sourcesOf(host) : host.paths) {
      if (const SourceFile* const file = tree_.open(path)) drop(file->text());
    }
  }

  std::span<const std::string> filesNear(const std::string& source) const {
    const auto isInTree = [this](const std::string& folder) {
      return std::ranges::any_of(tree_.roots(),
                                 [&folder](const std::string& root) { return isWithin(folder, root); });
    };
    std::span<const std::string> files;
    for (std::string folder = parentPath(source), last; folder != last && isInTree(folder);
         last = std::exchange(folder, parentPath(folder))) {
      if (tree_.under(folder).size() > kMostFilesNearby) break;
      files = tree_.under(folder);
    }
    return files;
  }

  const NameSet& assignedBy(const std::string& path) {
    const auto [known, isNew] = assigned_.try_emplace(path);
    if (!isNew || pool::isFragmentFolder(parentPath(path))) return known->second;
    const std::string_view name = fileName(path);
    // A script may write more than what we followed in it.
    const bool isProgramOrProse = isProgramOrText(name) || !hasText(name, ".");
    if (!isProgramOrProse || name.starts_with('.')) return known->second;
    if (!containsIgnoreCase(path, "condor") && !tree_.mentions(path)) return known->second;
    const SourceFile* const file = tree_.open(path);
    if (file != nullptr && (isProgramOrText(name) || file->text().starts_with("#!")))
      known->second = namesAssignedIn(file->text());
    return known->second;
  }

  const Tree& tree_;
  std::map<std::string, NameSet> assigned_;
};

}  // namespace

void addWrittenElsewhere(std::vector<PlacedHost>& hosts, const Tree& tree) {
  Neighbours neighbours(tree);
  for (PlacedHost& placed : hosts) neighbours.addTo(placed.host);
}

}  // namespace condor_policy::repository
