#include "engine/source/file_writer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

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
  if (::fchown(descriptor, original.st_uid, original.st_gid) != 0 && errno != EPERM) return false;
  return ::fchmod(descriptor, original.st_mode & ALLPERMS) == 0;
}

std::optional<Diagnostic> stage(const FileWrite& write, std::vector<StagedFile>& staged) {
  const std::string target = realFileSystem().realPath(write.path).value_or(write.path);
  struct stat original {};
  const bool exists = ::stat(target.c_str(), &original) == 0;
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

}  // namespace condor_policy
