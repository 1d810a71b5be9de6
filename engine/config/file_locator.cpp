#include "engine/config/file_locator.h"

#include <algorithm>
#include <utility>

#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

// PATH_MAX: no longer name leads to a file.
constexpr std::size_t kLongestPath = 4096;

}  // namespace

FileLocator::FileLocator(const FileSystem& fileSystem, std::vector<std::string> roots)
    : fileSystem_(fileSystem), roots_(std::move(roots)) {
  for (const std::string& root : roots_) {
    if (const std::optional<std::string> real = fileSystem_.realPath(root)) realRoots_.push_back(*real);
  }
}

bool FileLocator::permits(const std::string& path) const {
  if (!isRepository()) return true;
  const std::optional<std::string> real = fileSystem_.realPath(path);
  return real &&
         std::ranges::any_of(realRoots_, [&real](const std::string& root) { return isWithin(*real, root); });
}

std::optional<std::string> FileLocator::map(const std::string& name, const std::string& from,
                                            const std::function<bool(const std::string&)>& suits) const {
  if (name.size() > kLongestPath) return std::nullopt;
  // Only the normal path is checked and returned: "link/../x" and "x" may be different files.
  const std::string normal = normalPath(name);
  if (permits(normal) && suits(normal)) return normal;
  const std::vector<std::string> folders = foldersToSearch(from);
  for (std::size_t at = normal.find_first_not_of('/'); at < normal.size();
       at = normal.find_first_not_of('/', normal.find('/', at))) {
    for (const std::string& folder : folders) {
      const std::string candidate = normalPath(joinPath(folder, normal.substr(at)));
      if (suits(candidate) && permits(candidate)) return candidate;
    }
  }
  return std::nullopt;
}

bool FileLocator::hasEntryFor(const std::string& name, const std::string& folder) const {
  const Result<std::vector<std::string>> names = fileSystem_.list(folder);
  return !names || hasItem(*names, fileName(name));
}

std::vector<std::string> FileLocator::foldersToSearch(const std::string& from) const {
  std::vector<std::string> folders;
  std::string ancestor = parentPath(from);
  while (addOnce(folders, ancestor)) ancestor = parentPath(ancestor);
  for (const std::string& root : roots_) {
    if (fileSystem_.kind(root) == PathKind::Folder) addOnce(folders, normalPath(root));
    addOnce(folders, parentPath(normalPath(root)));
  }
  return folders;
}

}  // namespace condor_policy::config
