#include "engine/source/file_system.h"

#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

namespace fs = std::filesystem;

Diagnostic cannotRead(const std::string& path, const std::error_code& error) {
  return {cat("cannot read ", path, ": ", toLower(error.message()))};
}

std::string absoluteInMemory(const std::string& path) { return normalPath(joinPath("/work", path)); }

class RealFileSystem final : public FileSystem {
 public:
  PathKind kind(const std::string& path) const override {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_regular_file(status)) return PathKind::File;
    if (fs::is_directory(status)) return PathKind::Folder;
    return error ? PathKind::Missing : PathKind::Other;
  }

  Result<Contents> read(const std::string& path) const override {
    auto buffer =
        llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!buffer) return cannotRead(path, buffer.getError());
    const std::shared_ptr<const llvm::MemoryBuffer> owner = std::move(*buffer);
    return Contents{{owner->getBufferStart(), owner->getBufferSize()},
                    owner,
                    owner->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap};
  }

  std::optional<Diagnostic> readBlocks(const std::string& path, const BlockTaker& take) const override {
    constexpr std::size_t kBlockBytes = 128 * 1024;  // stays in the processor's cache
    const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file(
        path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
    if (!file) return cannotRead(path, {errno, std::generic_category()});
    std::string block(kBlockBytes, '\0');
    while (true) {
      const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
      if (std::ferror(file.get())) return cannotRead(path, {errno, std::generic_category()});
      if (size == 0 || !take({block.data(), size})) return std::nullopt;
    }
  }

  Result<std::vector<std::string>> list(const std::string& folder) const override {
    const Result<std::vector<FolderEntry>> found = entries(folder);
    if (!found) return found.error();
    return mapEach(*found, &FolderEntry::name);
  }

  Result<std::vector<FolderEntry>> entries(const std::string& folder) const override {
    std::vector<FolderEntry> found;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      const bool isLink = entry->is_symlink(ignored);
      const bool isFile = !isLink && entry->is_regular_file(ignored);
      found.push_back({entry->path().filename(), isFile ? PathKind::File : kind(entry->path()), isLink});
    }
    if (error) return cannotRead(folder, error);
    std::ranges::sort(found, {}, &FolderEntry::name);
    return found;
  }

  std::optional<std::string> realPath(const std::string& path) const override {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error ? std::nullopt : std::optional(real.string());
  }
};

}  // namespace

std::optional<Diagnostic> FileSystem::readBlocks(const std::string& path, const BlockTaker& take) const {
  const Result<Contents> contents = read(path);
  if (!contents) return contents.error();
  if (!contents->text.empty()) take(contents->text);
  return std::nullopt;
}

Result<std::vector<FileSystem::FolderEntry>> FileSystem::entries(const std::string& folder) const {
  const Result<std::vector<std::string>> names = list(folder);
  if (!names) return names.error();
  return mapEach(*names, [&](const std::string& name) {
    return FolderEntry{name, kind(joinPath(folder, name))};
  });
}

const FileSystem& realFileSystem() {
  static const RealFileSystem kReal;
  return kReal;
}

MemoryFileSystem::MemoryFileSystem(const std::vector<std::pair<std::string, std::string>>& files) {
  for (const auto& [path, text] : files) write(path, text);
}

void MemoryFileSystem::write(const std::string& path, std::string text) {
  files_[absoluteInMemory(path)] = Contents::of(std::move(text));
}

PathKind MemoryFileSystem::kind(const std::string& path) const {
  if (files_.contains(absoluteInMemory(path))) return PathKind::File;
  return list(path) ? PathKind::Folder : PathKind::Missing;
}

Result<Contents> MemoryFileSystem::read(const std::string& path) const {
  if (const Contents* const contents = valueAt(files_, absoluteInMemory(path))) return *contents;
  return cannotRead(
      path, make_error_code(list(path) ? std::errc::is_a_directory : std::errc::no_such_file_or_directory));
}

Result<std::vector<std::string>> MemoryFileSystem::list(const std::string& folder) const {
  const std::string prefix = joinPath(absoluteInMemory(folder), "");
  std::set<std::string> names;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix);
       ++file) {
    names.insert(file->first.substr(prefix.size(), file->first.find('/', prefix.size()) - prefix.size()));
  }
  if (names.empty()) return cannotRead(folder, make_error_code(std::errc::no_such_file_or_directory));
  return std::vector<std::string>(names.begin(), names.end());
}

std::optional<std::string> MemoryFileSystem::realPath(const std::string& path) const {
  if (kind(path) == PathKind::Missing) return std::nullopt;
  return absoluteInMemory(path);
}

std::string joinPath(std::string_view folder, std::string_view name) {
  return folder == "." ? std::string(name) : (fs::path(folder) / name).string();
}

std::string normalPath(std::string_view path) {
  std::string normal = fs::path(path).lexically_normal();
  if (normal.size() > 1 && normal.back() == '/') normal.pop_back();
  return normal;
}

std::string parentPath(std::string_view path) {
  const std::string parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

std::string_view fileName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool isWithin(std::string_view path, std::string_view folder) {
  if (folder == ".") return !path.starts_with('/') && path != ".." && !path.starts_with("../");
  return path == folder || path.starts_with(joinPath(folder, ""));
}

}  // namespace condor_policy
