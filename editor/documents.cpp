#include "editor/documents.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "editor/positions.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::editor {
namespace {

bool startsWithMark(const std::string& path) {
  bool found = false;
  if (realFileSystem().kind(path) != PathKind::File) return false;
  realFileSystem().readBlocks(path, [&found](std::string_view block) {
    found = block.starts_with(kByteOrderMark);
    return false;
  });
  return found;
}

// "untitled:Untitled-1" is Untitled-1, alone in its folder.
std::string pathOfUnsaved(const std::string& uri) {
  const std::string name = uri.substr(uri.find_last_of(":/") + 1);
  return cat("/unsaved-", digest(uri), "/", name.empty() || name.starts_with('.') ? "unsaved" : name);
}

}  // namespace

OpenDocument::OpenDocument(std::string uriGiven, std::string languageGiven, std::int64_t versionGiven,
                           std::string textGiven)
    : uri(std::move(uriGiven)),
      language(std::move(languageGiven)),
      version(versionGiven),
      text(std::move(textGiven)),
      path(pathOfUri(uri).value_or(pathOfUnsaved(uri))),
      identity(identityOfPath(path)),
      survey(repository::surveyFile(fileName(path), text)),
      hidesMark(!text.starts_with(kByteOrderMark) && startsWithMark(path)) {}

bool OpenDocument::isTypedAsOurs() const { return containsIgnoreCase(language, "condor"); }

bool OpenDocument::isMeantAsSubmitFile() const {
  return survey.kind == repository::FileKind::Submit ||
         (isTypedAsOurs() && (path.ends_with(".sub") || path.ends_with(".submit")));
}

std::string identityOfPath(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  return normalPath(error ? path : real.string());
}

BufferView::BufferView(std::string folder, OpenDocuments documents)
    : folder_(std::move(folder)), documents_(std::move(documents)) {
  for (const auto& [identity, document] : documents_) {
    fileNames_.insert(fileName(identity));
    if (realFileSystem().kind(identity) == PathKind::Missing) unsaved_.push_back(identity);
  }
}

const OpenDocument* BufferView::documentAt(const std::string& path) const {
  // Discovery asks for every file of the repository, and to resolve a path takes a call for each folder.
  std::error_code error;
  if (!fileNames_.contains(fileName(path)) && !std::filesystem::is_symlink(onDisk(path), error))
    return nullptr;
  const auto found = documents_.find(identityOfPath(onDisk(path)));
  return found == documents_.end() ? nullptr : found->second.get();
}

std::set<std::string> BufferView::pathsRead() const {
  const std::lock_guard lock(mutex_);
  return read_;
}

PathKind BufferView::kind(const std::string& path) const {
  const PathKind stored = realFileSystem().kind(onDisk(path));
  if (stored != PathKind::Missing) return stored;
  if (documentAt(path) != nullptr) return PathKind::File;
  return unsavedIn(path).empty() ? PathKind::Missing : PathKind::Folder;
}

Result<Contents> BufferView::read(const std::string& path) const {
  {
    const std::lock_guard lock(mutex_);
    read_.insert(path);
  }
  if (const OpenDocument* const document = documentAt(path))
    return Contents::of(cat(document->hidesMark ? kByteOrderMark : "", document->text));
  // A pipe could keep us waiting, or be the editor's own.
  if (realFileSystem().kind(onDisk(path)) == PathKind::Other)
    return Diagnostic{cat("cannot read ", path, ": it is not a regular file")};
  Result<Contents> stored = realFileSystem().read(onDisk(path));
  // Reading a mapped file that has since been cut short would end the server. People edit none of this size.
  constexpr std::size_t kLargestCopied = std::size_t{4} << 20U;
  if (!stored || !stored->isMapped || stored->text.size() > kLargestCopied) return stored;
  return Contents::of(std::string(stored->text));
}

Result<std::vector<std::string>> BufferView::list(const std::string& folder) const {
  const Result<std::vector<FolderEntry>> found = entries(folder);
  if (!found) return found.error();
  return mapEach(*found, &FolderEntry::name);
}

Result<std::vector<FileSystem::FolderEntry>> BufferView::entries(const std::string& folder) const {
  Result<std::vector<FolderEntry>> stored = realFileSystem().entries(onDisk(folder));
  const std::vector<FolderEntry> buffers = unsavedIn(folder);
  if (buffers.empty()) return stored;
  std::vector<FolderEntry> all = stored ? *std::move(stored) : std::vector<FolderEntry>();
  for (const FolderEntry& buffer : buffers) {
    const auto place = std::ranges::lower_bound(all, buffer.name, {}, &FolderEntry::name);
    if (place == all.end() || place->name != buffer.name) all.insert(place, buffer);
  }
  return all;
}

std::optional<std::string> BufferView::realPath(const std::string& path) const {
  if (std::optional<std::string> real = realFileSystem().realPath(onDisk(path))) return real;
  return kind(path) == PathKind::Missing ? std::nullopt : std::optional(identityOfPath(onDisk(path)));
}

std::vector<FileSystem::FolderEntry> BufferView::unsavedIn(const std::string& folder) const {
  std::vector<FolderEntry> found;
  const std::string prefix = unsaved_.empty() ? "" : joinPath(identityOfPath(onDisk(folder)), "");
  for (const std::string& path : unsaved_) {
    if (!path.starts_with(prefix)) continue;
    const std::size_t slash = path.find('/', prefix.size());
    found.push_back({path.substr(prefix.size(), slash - prefix.size()),
                     slash == std::string::npos ? PathKind::File : PathKind::Folder, false});
  }
  return found;
}

}  // namespace condor_policy::editor
