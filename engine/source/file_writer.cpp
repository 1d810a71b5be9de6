#include "engine/source/file_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

struct StagedFile {
  std::string target;
  std::string copy;
};

Diagnostic cannotWrite(const std::string& path) {
  return {cat("cannot write ", path, ": ", toLower(std::strerror(errno)))};
}

bool writeAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return ::fsync(descriptor) == 0;
}

// Only root may give a file away, so for others a file of another owner becomes theirs, as in an editor.
bool copyOwnerAndMode(int descriptor, const struct stat& original) {
  constexpr auto kSameOwner = static_cast<uid_t>(-1);
  if (::fchown(descriptor, original.st_uid, original.st_gid) != 0 &&
      ::fchown(descriptor, kSameOwner, original.st_gid) != 0 && errno != EPERM)
    return false;
  return ::fchmod(descriptor, original.st_mode & ALLPERMS) == 0;
}

std::optional<Diagnostic> stage(const FileWrite& write, std::vector<StagedFile>& staged) {
  const std::string target = realFileSystem().realPath(write.path).value_or(write.path);
  struct stat original {};
  const bool exists = ::stat(target.c_str(), &original) == 0;
  if (!exists && ::lstat(target.c_str(), &original) == 0)
    return Diagnostic{cat("cannot write ", write.path, ": it is a broken link")};
  if (exists && !S_ISREG(original.st_mode))
    return Diagnostic{cat("cannot write ", write.path, ": it is not a file")};
  if (exists && ::access(target.c_str(), W_OK) != 0) return cannotWrite(write.path);

  // HTCondor passes over a name that starts with a dot, should it read the folder meanwhile.
  const std::string copy =
      joinPath(parentPath(target), cat(".condor-policy-", ::getpid(), "-", staged.size()));
  const int descriptor =
      ::open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (descriptor < 0) return cannotWrite(write.path);
  staged.push_back({target, copy});
  std::optional<Diagnostic> error;
  if (!writeAll(descriptor, write.text) || (exists && !copyOwnerAndMode(descriptor, original))) {
    error = cannotWrite(write.path);
  }
  ::close(descriptor);
  return error;
}

std::string withOwnMark(std::string_view text) {
  return cat("# Written by condor-policy, which may replace it unless it is edited. ", digest(text), "\n",
             text);
}

bool hasOwnMark(std::string_view text) { return text == withOwnMark(text.substr(text.find('\n') + 1)); }

// Nothing if it is not a file that can be read.
std::optional<std::string> presentText(const std::string& path) {
  if (realFileSystem().kind(path) != PathKind::File) return std::nullopt;
  const Result<Contents> contents = realFileSystem().read(path);
  return contents ? std::optional<std::string>(contents->text) : std::nullopt;
}

}  // namespace

std::optional<Diagnostic> writeFiles(const std::vector<FileWrite>& writes) {
  const HeldSignals held;
  std::vector<StagedFile> staged;
  std::optional<Diagnostic> error;
  for (const FileWrite& write : writes) {
    if (!error) error = stage(write, staged);
  }
  if (error) error->notes.push_back({{}, "no file was changed"});
  for (const StagedFile& file : staged) {
    if (!error && std::rename(file.copy.c_str(), file.target.c_str()) != 0) error = cannotWrite(file.target);
    if (error) std::remove(file.copy.c_str());
  }
  return error;
}

std::optional<Diagnostic> writeOwnFiles(std::vector<FileWrite> writes,
                                        const std::vector<std::string>& outdated) {
  for (FileWrite& write : writes) {
    const std::optional<std::string> present = presentText(write.path);
    const bool losesNothing = present ? hasOwnMark(*present) || *present == write.text
                                      : realFileSystem().kind(write.path) == PathKind::Missing;
    if (!losesNothing) {
      return Diagnostic{
          cat(write.path, " was not written by condor-policy, or has been edited, so it is left as it is"),
          {},
          {{{}, "no file was changed; choose another folder, or move the file away"}}};
    }
    write.text = withOwnMark(write.text);
  }
  for (const FileWrite& write : writes) {
    const std::string folder = parentPath(write.path);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) return Diagnostic{cat("cannot make the folder ", folder, ": ", error.message())};
  }
  if (std::optional<Diagnostic> error = writeFiles(writes)) return error;
  for (const std::string& path : outdated) {
    if (hasOwnMark(presentText(path).value_or("")) && std::remove(path.c_str()) != 0)
      return cannotWrite(path);
  }
  return std::nullopt;
}

}  // namespace condor_policy
