#include "engine/repository/loose_hosts.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/pool/roles.h"
#include "engine/source/collections.h"

namespace condor_policy::repository {
namespace {

using pool::DaemonKind;
using pool::daemonsSuggestedBy;
using pool::HostLayout;
using pool::isFragmentFolder;
using Files = std::vector<const FoundFile*>;

// The files of one folder, with those of its config.d and the like.
struct FileSet {
  std::string folder;
  std::string name;
  const FoundFile* root = nullptr;
  Files files;
};

bool hasWord(std::string_view name, std::string_view words) {
  const std::string lower = toLower(name);
  return std::ranges::any_of(splitAny(lower, "-_. 0123456789"),
                             [words](std::string_view word) { return isWordOf(word, words); });
}

// Leaves off the folders that say nothing of the host: "worker" for "worker/etc/condor/config.d".
std::string hostFolder(const std::string& file) {
  constexpr std::string_view kPlain = "etc condor htcondor conf config configs files templates";
  std::string folder = parentPath(file);
  while (isFragmentFolder(folder) || isWordOf(fileName(folder), kPlain)) folder = parentPath(folder);
  return folder;
}

// HTCondor reads packaged defaults, then the config folder, then the local file.
int readingStage(const FoundFile* file) {
  const std::string folder = isFragmentFolder(file->path) ? file->path : parentPath(file->path);
  if (isFragmentFolder(folder)) return fileName(folder).starts_with("default") ? 0 : 1;
  return containsIgnoreCase(fileName(file->path), "condor_config.local") ? 3 : 2;
}

std::vector<FileSet> intoSets(const std::vector<FoundFile>& files, const FileSystem& fileSystem) {
  std::map<std::string, FileSet> sets;
  for (const FoundFile& file : files) {
    FileSet& set = sets[hostFolder(file.path)];
    if (set.root == nullptr && isRootName(fileName(file.path))) {
      set.root = &file;
    } else {
      set.files.push_back(&file);
    }
  }
  std::vector<FileSet> result;
  for (auto& [folder, set] : sets) {
    // A link in some other program's folder makes no host.
    const auto isUnreachable = [](const FoundFile* file) {
      return file->survey.kind == FileKind::Unreachable;
    };
    const bool isOfCondor =
        set.root != nullptr || (!set.files.empty() && hasText(set.files.front()->path, "config.d"));
    if (!isOfCondor && std::ranges::all_of(set.files, isUnreachable)) continue;
    set.folder = folder;
    const bool isUnnamed = folder == "." || fileName(folder) == "..";
    set.name = fileName(isUnnamed ? fileSystem.realPath(folder).value_or("") : folder);
    if (set.name.empty()) set.name = "localhost";
    std::ranges::stable_sort(set.files, {}, readingStage);
    result.push_back(std::move(set));
  }
  return result;
}

// "worker" for "10-worker.conf" and for "condor_config.worker".
std::string nameFromFile(const FoundFile& file) {
  if (file.path == "-") return "stdin";
  const std::string_view stem = configStem(fileName(file.path));
  std::string_view name = stem.starts_with("condor_config") ? textAfter(stem, "condor_config") : stem;
  name.remove_prefix(std::min(name.find_first_not_of("0123456789-_."), name.size()));
  return std::string(name.empty() || name == "local" ? stem : name);
}

std::vector<DaemonKind> rolesInName(const FoundFile* file) {
  return daemonsSuggestedBy(configStem(fileName(file->path)));
}

bool isFragment(const FoundFile* file) { return isFragmentFolder(parentPath(file->path)); }
bool isNumbered(const FoundFile* file) { return isDigit(fileName(file->path).front()); }

// One host's fragments are often named for daemons and each use a role, so among fragments only a file that
// has both a role's name and a DAEMON_LIST of its own stands for a host.
bool standsForHost(const FoundFile* file) {
  if (isFragment(file)) return file->survey.listsDaemons && !rolesInName(file).empty();
  return file->survey.declaresRole() && !hasWord(fileName(file->path), "common shared base global");
}

// How many knobs both set afresh.
std::size_t overlap(const FoundFile* one, const FoundFile* other) {
  const auto& names = one->survey.replaces;
  return std::ranges::count_if(other->survey.replaces,
                               [&names](const std::string& name) { return names.contains(name); });
}

std::size_t largerCount(const FoundFile* one, const FoundFile* other) {
  return std::max(one->survey.replaces.size(), other->survey.replaces.size());
}

// Two files that mostly set the same knobs are alternatives, not parts of a whole.
bool areAlternatives(const FoundFile* one, const FoundFile* other) {
  const std::size_t common = overlap(one, other);
  return common >= 2 && common * 2 > largerCount(one, other);
}

bool holdsAlternatives(const Files& files) {
  const auto isOrdered = [](const FoundFile* file) { return isFragment(file) || isNumbered(file); };
  if (std::ranges::all_of(files, isOrdered)) return false;
  for (auto one = files.begin(); one != files.end(); ++one) {
    if (std::any_of(one + 1, files.end(),
                    [one](const FoundFile* other) { return areAlternatives(*one, other); }))
      return true;
  }
  return false;
}

HostLayout hostOf(std::string name, const FileSet& set, const Files& files, std::string reason) {
  HostLayout host{.name = std::move(name), .reason = std::move(reason)};
  if (set.root != nullptr) {
    // A root file names its packaged defaults by a path that a repository does not keep, so we give the
    // order.
    const bool hasDefaults = !files.empty() && readingStage(files.front()) == 0;
    (hasDefaults ? host.paths.emplace_back() : host.rootFile) = set.root->path;
  }
  for (const FoundFile* file : files) {
    // Beside a root file a folder goes whole, since the root file says which of its files to leave out.
    const std::string path = !host.rootFile.empty() && isFragment(file) && files == set.files
                                 ? parentPath(file->path)
                                 : file->path;
    if (host.paths.empty() || host.paths.back() != path) host.paths.push_back(path);
  }
  return host;
}

// A host for each part, which also reads the files that are in no part.
std::vector<PlacedHost> splitInto(const FileSet& set, const std::vector<Files>& parts,
                                  const std::string& reason) {
  std::set<const FoundFile*> owned;
  for (const Files& part : parts) owned.insert(part.begin(), part.end());
  const bool areNumbered = std::ranges::all_of(set.files, isNumbered);
  std::map<const FoundFile*, std::size_t> order;
  for (const FoundFile* file : set.files) order.emplace(file, order.size());
  const Files shared = allThat(set.files, [&owned](const FoundFile* file) { return !owned.contains(file); });
  std::vector<PlacedHost> groups;
  for (const Files& part : parts) {
    Files files = shared;
    addAll(files, part);
    // Unless numbers give the order, a host's own files come after those that it shares.
    std::ranges::sort(files.begin() + (areNumbered ? 0 : std::ssize(shared)), files.end(), {},
                      [&order](const FoundFile* file) { return order.at(file); });
    groups.push_back({hostOf(nameFromFile(*part.front()), set, files, reason), set.folder});
    groups.back().host.suggestedDaemons = rolesInName(part.front());
  }
  return groups;
}

std::vector<Files> partsByRoleName(const Files& files) {
  std::map<std::vector<DaemonKind>, Files> byRole;
  for (const FoundFile* file : files) {
    if (!isFragment(file) && !rolesInName(file).empty()) byRole[rolesInName(file)].push_back(file);
  }
  std::vector<Files> parts;
  for (const auto& [role, same] : byRole) {
    // worker-cpu and worker-gpu are two kinds of host; worker and worker-limits are one.
    if (!holdsAlternatives(same)) {
      parts.push_back(same);
      continue;
    }
    for (const FoundFile* file : same) parts.push_back({file});
  }
  return parts;
}

// A host for each file that declares a role, with the files that are only named for that role.
std::vector<Files> partsByDeclaration(const Files& files) {
  std::vector<Files> parts;
  for (const FoundFile* file : files) {
    if (standsForHost(file)) parts.push_back({file});
  }
  if (parts.size() < 2) return {};
  for (const FoundFile* file : files) {
    if (standsForHost(file) || rolesInName(file).empty()) continue;
    Files* const same = firstWith(
        parts, [](const Files& part) { return rolesInName(part.front()); }, rolesInName(file));
    (same == nullptr ? parts.emplace_back() : *same).push_back(file);
  }
  return parts;
}

// The one word in which two names differ: "pbs" and "slurm" for "02-pbs.conf" and "02-slurm.conf".
std::optional<std::pair<std::string, std::string>> differingWords(const FoundFile* one,
                                                                  const FoundFile* other) {
  const std::vector<std::string_view> ours = splitAny(fileName(one->path), "-_.");
  const std::vector<std::string_view> theirs = splitAny(fileName(other->path), "-_.");
  if (ours.size() != theirs.size() || ours.size() < 2) return std::nullopt;
  const auto [a, b] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
  if (a == ours.end() || isDigit(a->front()) || isDigit(b->front()) || !std::equal(a + 1, ours.end(), b + 1))
    return std::nullopt;
  return std::pair(std::string(*a), std::string(*b));
}

// Numbered files that differ in one word and set the same knobs are for one system or site each. Of two, most
// knobs must be the same; of more, one is enough. In a config.d they are not, since HTCondor reads all that
// lies there.
std::set<std::string> variantWords(const Files& files) {
  constexpr std::size_t kMostCompared = 200;
  std::set<std::string> variants;
  for (const FoundFile* one : files.size() <= kMostCompared ? files : Files()) {
    if (isFragment(one) || !isNumbered(one)) continue;
    std::set<std::string> family;
    bool isMostlyAlike = false;
    for (const FoundFile* other : files) {
      const auto differing = differingWords(one, other);
      if (!differing || overlap(one, other) == 0) continue;
      family.insert({differing->first, differing->second});
      isMostlyAlike |= overlap(one, other) * 2 > largerCount(one, other);
    }
    if (isMostlyAlike || family.size() > 3) variants.merge(family);
  }
  return variants;
}

std::vector<PlacedHost> groupsByRole(const FileSet& set) {
  if (const std::vector<Files> parts = partsByDeclaration(set.files); !parts.empty())
    return splitInto(set, parts, "its file declares a role of its own");
  if (const std::vector<Files> parts = partsByRoleName(set.files); parts.size() > 1)
    return splitInto(set, parts, "its file is named for a role");
  if (set.root == nullptr && holdsAlternatives(set.files)) {
    std::vector<PlacedHost> groups;
    for (const FoundFile* file : set.files) {
      groups.push_back(
          {hostOf(nameFromFile(*file), set, {file}, "the grouping is unclear, so it is checked alone"),
           set.folder});
      groups.back().host.alone = true;
    }
    return groups;
  }

  const bool isLone = set.root == nullptr && set.files.size() == 1;
  const char* const reason = set.root != nullptr ? "a root file with what lies beside it"
                             : isLone            ? "the only config in its folder"
                                                 : "a folder of fragments";
  PlacedHost group{hostOf(set.name, set, set.files, reason), set.folder};
  group.host.suggestedDaemons = daemonsSuggestedBy(set.name);
  if (isLone && (set.folder == "." || hasWord(set.name, "hosts nodes roles")) &&
      !isFragment(set.files.front())) {
    group.host.name = nameFromFile(*set.files.front());
    group.host.suggestedDaemons.clear();
  }
  if (isLone && group.host.suggestedDaemons.empty())
    group.host.suggestedDaemons = rolesInName(set.files.front());
  const auto declares = [](const FoundFile* file) { return file->survey.declaresRole(); };
  group.isShareable =
      group.host.suggestedDaemons.empty() &&
      (hasWord(set.name, "common shared base global all") || std::ranges::none_of(set.files, declares));
  return {group};
}

std::vector<PlacedHost> groupsOf(const FileSet& set) {
  const std::set<std::string> variants = variantWords(set.files);
  if (variants.empty()) return groupsByRole(set);
  std::vector<PlacedHost> groups;
  for (const std::string& variant : variants) {
    FileSet part = set;
    std::erase_if(part.files, [&](const FoundFile* file) {
      const std::vector<std::string_view> words = splitAny(fileName(file->path), "-_.");
      return !hasItem(words, variant) &&
             std::find_first_of(words.begin(), words.end(), variants.begin(), variants.end()) != words.end();
    });
    std::vector<PlacedHost> some = groupsByRole(part);
    for (PlacedHost& group : some) {
      group.host.name = some.size() == 1 ? variant : cat(group.host.name, "+", variant);
      group.host.reason = cat("the files for ", variant, " among their alternatives");
      group.isShareable = false;
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

// Files with no role go to the hosts in the folders below them, or beside them if their folder says "common".
void handOutSharedFiles(std::vector<PlacedHost>& groups) {
  std::vector<bool> handedOut(groups.size());
  // Deeper folders sort later, and must be read later, so they are put in front first.
  for (std::size_t i = groups.size(); i-- > 0;) {
    const PlacedHost& shared = groups[i];
    if (!shared.isShareable) continue;
    const bool isCommon = hasWord(shared.host.name, "common shared base global all");
    const std::string reach =
        isCommon && fileName(shared.folder) == shared.host.name ? parentPath(shared.folder) : shared.folder;
    for (std::size_t j = 0; j < groups.size(); ++j) {
      HostLayout& host = groups[j].host;
      const bool hasTwoRoots = !host.rootFile.empty() && !shared.host.rootFile.empty();
      if (j == i || handedOut[j] || host.alone || hasTwoRoots || !isWithin(groups[j].folder, reach)) continue;
      if (host.rootFile.empty()) host.rootFile = shared.host.rootFile;
      host.paths.insert(host.paths.begin(), shared.host.paths.begin(), shared.host.paths.end());
      handedOut[i] = true;
    }
  }
  for (std::size_t i = groups.size(); i-- > 0;) {
    if (handedOut[i]) groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

std::vector<PlacedHost> looseHosts(const std::vector<FoundFile>& files, const FileSystem& fileSystem) {
  std::vector<PlacedHost> groups;
  std::vector<FoundFile> together;
  for (const FoundFile& file : files) {
    if (!file.isLeftOver) {
      together.push_back(file);
      continue;
    }
    HostLayout host{.name = nameFromFile(file),
                    .paths = {file.path},
                    .reason = "nothing installs it, so it is checked alone",
                    .suggestedDaemons = rolesInName(&file),
                    .alone = true};
    groups.push_back({std::move(host), hostFolder(file.path)});
  }
  for (const FileSet& set : intoSets(together, fileSystem)) addAll(groups, groupsOf(set));
  handOutSharedFiles(groups);
  return groups;
}

std::optional<HostLayout> asOneHost(const std::vector<FoundFile>& files, const FileSystem& fileSystem) {
  const std::vector<FileSet> sets = intoSets(files, fileSystem);
  if (sets.size() != 1) return std::nullopt;
  return hostOf("", sets.front(), sets.front().files, "");
}

}  // namespace condor_policy::repository
