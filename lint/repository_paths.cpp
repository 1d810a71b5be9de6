#include "lint/repository_paths.h"

#include <filesystem>

namespace condor_policy::lint {

std::optional<std::string> workTreeOf(const std::string& path, const FileSystem& files) {
  std::optional<std::string> found;
  for (std::string folder = path;; folder = parentPath(folder)) {
    const std::string mark = joinPath(folder, ".git");
    if (files.kind(mark) == PathKind::Folder) return folder;
    if (files.kind(mark) == PathKind::File) {
      found = folder;
      const Result<Contents> link = files.read(mark);
      if (!link || !hasText(link->text, "/modules/")) return found;
    }
    if (folder == parentPath(folder)) return found;
  }
}

RepositoryPaths::RepositoryPaths(const pool::Pool& pool, const std::vector<std::string>& checkouts)
    : files_(pool.sources().fileSystem()) {
  const pool::Layout& layout = pool.layout();
  std::vector<std::string> folders = checkouts;
  if (!layout.projectFile.empty()) folders.push_back(parentPath(layout.projectFile));
  folders.emplace_back(".");
  for (const std::string& root : layout.roots)
    folders.push_back(files_.kind(root) == PathKind::Folder ? root : parentPath(root));
  for (const std::string& folder : folders) {
    const std::optional<std::string> real = files_.realPath(folder);
    if (real && *real != "/") fallbacks_.push_back(*real);
  }
  for (const pool::Host* host : pool.hosts()) {
    for (const config::ReadFile& read : host->config().files()) {
      const std::string& name = read.file->name();
      if (of(name) != name) renamed_.emplace(name, of(name));
    }
  }
}

const std::string& RepositoryPaths::of(const std::string& name) const {
  const auto known = paths_.find(name);
  return known != paths_.end() ? known->second : paths_.emplace(name, find(name)).first->second;
}

bool RepositoryPaths::isListed(const std::string& name) const {
  const auto [folder, isNew] = entriesByFolder_.try_emplace(parentPath(name));
  if (isNew) {
    if (const Result<std::vector<std::string>> entries = files_.list(folder->first))
      folder->second.insert(entries->begin(), entries->end());
  }
  return folder->second.contains(fileName(name));
}

std::string RepositoryPaths::find(const std::string& name) const {
  const std::optional<std::string> folder = files_.realPath(parentPath(name));
  if (!folder || !isListed(name)) return name;
  const std::string own = joinPath(*folder, fileName(name));
  std::optional<std::string> root = workTreeOf(*folder, files_);
  for (const std::string& fallback : fallbacks_) {
    if (!root && isWithin(own, fallback)) root = fallback;
  }
  if (!root) return name;
  // A forge shows a link as one line, so lines are those of the file that it leads to.
  const std::string target = files_.realPath(name).value_or(own);
  return std::filesystem::path(isWithin(target, *root) ? target : own).lexically_relative(*root).string();
}

std::string RepositoryPaths::inText(std::string text) const {
  for (std::size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    if (renamed_.empty() || !isDigit(text[colon + 1])) continue;
    for (std::size_t start = 0; start < colon; ++start) {
      const bool startsWord = start == 0 || isSpace(text[start - 1]) || text[start - 1] == '(';
      const auto cited = startsWord ? renamed_.find(text.substr(start, colon - start)) : renamed_.end();
      if (cited == renamed_.end()) continue;
      text.replace(start, colon - start, cited->second);
      colon = start + cited->second.size();
      break;
    }
  }
  return text;
}

}  // namespace condor_policy::lint
