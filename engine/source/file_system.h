#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/source/result.h"

namespace condor_policy {

// What a path leads to, links followed. A pipe or a device is Other.
enum class PathKind { Missing, File, Folder, Other };

// The one way to files, so that tests can replace it. Errors name the path and the cause.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual PathKind kind(const std::string& path) const = 0;
  // A large file is mapped, not copied. "-" is standard input.
  virtual Result<Contents> read(const std::string& path) const = 0;
  // Hands a file of any size to `take` piece by piece, until that returns false. A piece lasts for the call.
  using BlockTaker = std::function<bool(std::string_view)>;
  virtual std::optional<Diagnostic> readBlocks(const std::string& path, const BlockTaker& take) const;
  // The names in a folder, in byte order.
  virtual Result<std::vector<std::string>> list(const std::string& folder) const = 0;
  // The same with what each is, without a further call for each.
  struct FolderEntry {
    std::string name;
    PathKind kind = PathKind::Missing;
    bool mayBeLink = true;
  };
  virtual Result<std::vector<FolderEntry>> entries(const std::string& folder) const;
  // The absolute path with every link resolved, if it exists.
  virtual std::optional<std::string> realPath(const std::string& path) const = 0;
};

const FileSystem& realFileSystem();

// Files for tests and for the rules' examples. Folders are implied, and the working folder is "/work".
class MemoryFileSystem final : public FileSystem {
 public:
  explicit MemoryFileSystem(const std::vector<std::pair<std::string, std::string>>& files = {});

  void write(const std::string& path, std::string text);

  PathKind kind(const std::string& path) const override;
  Result<Contents> read(const std::string& path) const override;
  Result<std::vector<std::string>> list(const std::string& folder) const override;
  std::optional<std::string> realPath(const std::string& path) const override;

 private:
  std::map<std::string, Contents> files_;
};

// These work on the text of a path alone.
// An absolute `name` replaces the folder, and a folder of "" or "." adds nothing.
std::string joinPath(std::string_view folder, std::string_view name);
// Without ".", "x/.." or a closing slash.
std::string normalPath(std::string_view path);
// "." for a bare name.
std::string parentPath(std::string_view path);
std::string_view fileName(std::string_view path);
// True if the path is the folder or lies under it. Both must be normal.
bool isWithin(std::string_view path, std::string_view folder);

}  // namespace condor_policy
