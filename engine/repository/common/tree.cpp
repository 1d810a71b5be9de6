#include "engine/repository/common/tree.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

// Links can make a small tree look endless.
constexpr std::size_t kMaxFolders = 200'000;
constexpr std::size_t kMaxWrittenBytes = std::size_t{4} << 20;

}  // namespace

class TreeLister {
 public:
  TreeLister(Tree& tree, const std::vector<std::string>& excluded)
      : tree_(tree), files_(tree.sources().fileSystem()), excluded_(excluded) {
    for (const std::string& root : tree.roots_) {
      if (std::optional<std::string> real = files_.realPath(root)) realRoots_.push_back(*std::move(real));
    }
  }

  std::optional<Diagnostic> addRoot(const std::string& root) {
    if (files_.kind(root) != PathKind::Folder) {
      tree_.files_.push_back(root);
      return std::nullopt;
    }
    if (const auto names = files_.list(root); !names) return names.error();
    addFolder(root, files_.realPath(root).value_or(root));
    if (folders_ <= kMaxFolders) return std::nullopt;
    return Diagnostic{cat("the search passed the limit of ", kMaxFolders, " folders, in ", root)};
  }

 private:
  void addFolder(const std::string& folder, const std::string& real) {
    if (hasItem(openFolders_, real))
      return tree_.unreachable_.push_back({folder, "a link to a folder that holds it"});
    if (++folders_ > kMaxFolders) return;
    const Result<std::vector<FileSystem::FolderEntry>> entries = files_.entries(folder);
    if (!entries) return tree_.unreachable_.push_back({folder, "a folder that cannot be read"});
    openFolders_.push_back(real);
    for (const FileSystem::FolderEntry& entry : *entries) addEntry(folder, real, entry);
    openFolders_.pop_back();
  }

  void addEntry(const std::string& folder, const std::string& realFolder,
                const FileSystem::FolderEntry& entry) {
    const bool isHidden = entry.name.starts_with('.');
    if (isHidden && (entry.kind != PathKind::File)) return;
    std::string path = folder == "." ? entry.name : cat(folder, folder == "/" ? "" : "/", entry.name);
    if (matchesAnyWildcard(path, excluded_)) return tree_.excluded_.push_back(std::move(path));
    const std::optional<std::string> real = entry.mayBeLink ? files_.realPath(path) : std::nullopt;
    // A link to /dev/null is the usual way to switch a file off.
    if (real == "/dev/null") return;
    const auto holdsIt = [&real](const std::string& root) { return isWithin(*real, root); };
    if (entry.mayBeLink && (!real || std::ranges::none_of(realRoots_, holdsIt))) {
      if (!isHidden)
        tree_.unreachable_.push_back(
            {path, real ? "a link that leads outside the paths given" : "a broken link"});
    } else if (entry.kind == PathKind::Folder) {
      addFolder(path, real ? *real : joinPath(realFolder, entry.name));
    } else if (entry.kind == PathKind::File) {
      // "-" would be standard input.
      tree_.files_.push_back(path == "-" ? "./-" : std::move(path));
    } else {
      tree_.unreachable_.push_back({path, "not a regular file"});
    }
  }

  Tree& tree_;
  const FileSystem& files_;
  const std::vector<std::string>& excluded_;
  std::vector<std::string> realRoots_;
  std::vector<std::string> openFolders_;
  std::size_t folders_ = 0;
};

Result<Tree> Tree::list(const std::vector<std::string>& roots, Sources& sources,
                        const std::vector<std::string>& excluded) {
  Tree tree(sources);
  for (const std::string& root : roots) tree.roots_.push_back(root == "-" ? root : normalPath(root));
  TreeLister lister(tree, excluded);
  for (const std::string& root : tree.roots_) {
    if (std::optional<Diagnostic> error = lister.addRoot(root)) return *std::move(error);
  }
  sortAndDropRepeats(tree.files_);
  return tree;
}

std::span<const std::string> Tree::under(const std::string& folder) const {
  if (folder == "." || folder.empty()) return files_;
  const std::string prefix = folder.ends_with('/') ? folder : folder + '/';
  const auto first = std::lower_bound(files_.begin(), files_.end(), prefix);
  const auto last = std::partition_point(
      first, files_.end(), [&prefix](const std::string& path) { return path.starts_with(prefix); });
  return {first, last};
}

std::vector<std::string> Tree::named(std::string_view name) const {
  if (byName_.empty()) {
    for (std::size_t i = 0; i < files_.size(); ++i) byName_.emplace(fileName(files_[i]), i);
  }
  std::vector<std::string> paths;
  for (auto [at, end] = byName_.equal_range(std::string(name)); at != end; ++at)
    paths.push_back(files_[at->second]);
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool Tree::hasFile(const std::string& path) const { return std::ranges::binary_search(files_, path); }

const SourceFile* Tree::open(const std::string& path) const {
  if (!hasFile(path)) return nullptr;
  const Result<const SourceFile*> file = sources_->open(path);
  return file && (*file)->text().size() <= kMaxWrittenBytes ? *file : nullptr;
}

bool Tree::mentions(const std::string& path, std::string_view word) const {
  const auto holdsWord = [&] {
    // Standard input can be read only once.
    if (path == "-") return open(path) != nullptr && containsIgnoreCase(open(path)->text(), word);
    const Result<Contents> contents = sources_->fileSystem().read(path);
    return contents && contents->text.size() <= kMaxWrittenBytes &&
           hasText(toLower(contents->text), toLower(word));
  };
  if (!hasFile(path)) return false;
  if (word != "condor") return holdsWord();
  const auto [known, isNew] = mentionsCondor_.try_emplace(path);
  if (isNew) known->second = holdsWord();
  return known->second;
}

const Data& Tree::yaml(const std::string& path) const {
  const auto [known, isNew] = parsed_.try_emplace(path);
  if (!isNew) return known->second;
  if (!hasFile(path)) return known->second = Data::undefined();
  const SourceFile* const file = open(path);
  if (file == nullptr || file->text().starts_with("$ANSIBLE_VAULT")) return known->second;
  if (const Result<std::vector<Data>> documents = parseYaml(textOf(*file)))
    known->second = documents->empty() ? Data::null() : documents->front();
  return known->second;
}

}  // namespace condor_policy::repository
