#include "editor/roots.h"

#include <cstdlib>
#include <optional>

#include "engine/pool/project/project_file.h"
#include "engine/source/collections.h"

namespace condor_policy::editor {
namespace {

bool holds(const std::string& folder, std::string_view name) {
  return realFileSystem().kind(joinPath(folder, name)) != PathKind::Missing;
}

template <typename Test>
std::optional<std::string> nearestFolderAbove(const std::string& path, Test test) {
  for (std::string folder = parentPath(path);; folder = parentPath(folder)) {
    if (test(folder)) return folder;
    if (folder == "/") return std::nullopt;
  }
}

std::optional<std::string> projectFolderOf(const std::string& path) {
  return nearestFolderAbove(path,
                            [](const std::string& folder) { return holds(folder, project::kFileName); });
}

// An editor that is started in such a folder calls it the workspace, but it is no pool.
bool isCatchAll(const std::string& folder) {
  const char* const home = std::getenv("HOME");
  return folder == "/" || (home != nullptr && folder == normalPath(home));
}

LintRoot alone(const std::string& path) {
  const std::string_view name = fileName(path);
  return {parentPath(path), name == "-" ? "./-" : std::string(name)};
}

}  // namespace

LintRoot rootOfConfig(const std::string& path, const WorkspaceFolders& workspace) {
  if (const auto folder = projectFolderOf(path)) return {*folder};
  const auto isTop = [&workspace](const std::string& folder) {
    const bool isOpen = hasItem(workspace, folder);
    return !isCatchAll(folder) && (holds(folder, ".git") || (isOpen && fileName(folder) != "config.d"));
  };
  if (const auto folder = nearestFolderAbove(path, isTop)) return {*folder};
  const auto isHostFolder = [&path](const std::string& folder) {
    return !isCatchAll(folder) &&
           (holds(folder, "condor_config") || parentPath(path) == joinPath(folder, "config.d"));
  };
  if (const auto folder = nearestFolderAbove(path, isHostFolder)) return {*folder};
  return alone(path);
}

LintRoot rootOfDocument(const OpenDocument& document, const WorkspaceFolders& workspace) {
  if (document.isMeantAsSubmitFile() && !projectFolderOf(document.path)) return alone(document.path);
  return rootOfConfig(document.path, workspace);
}

}  // namespace condor_policy::editor
