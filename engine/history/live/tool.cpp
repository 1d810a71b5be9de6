#include "engine/history/live/tool.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>

#include "engine/source/text.h"

namespace condor_policy::live {
namespace {

using ToolClock = std::chrono::steady_clock;

class Pipe {
 public:
  Pipe() { isOpen_ = pipe2(ends_.data(), O_CLOEXEC) == 0; }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    closeWriter();
    if (isOpen_) close(ends_[0]);
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }
  void closeWriter() {
    if (ends_[1] >= 0) close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_ = {-1, -1};
  bool isOpen_ = false;
};

// 0, or the number of the error.
int spawn(std::vector<std::string> words, const Pipe& output, const Pipe& errors, pid_t& child) {
  if (output.writer() < 0 || errors.writer() < 0) return EMFILE;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output.writer(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writer(), STDERR_FILENO);
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Its status once it has ended and all its output is read; nothing if time or room ran out first.
std::optional<int> collect(pid_t child, std::array<pollfd, 2> pipes, std::array<std::string, 2>& texts,
                           ToolClock::time_point deadline) {
  std::array<char, 65536> block = {};
  std::optional<int> status;
  while (ToolClock::now() < deadline && texts[0].size() + texts[1].size() <= kMaxToolBytes) {
    const bool areClosed = pipes[0].fd < 0 && pipes[1].fd < 0;
    const int ready = poll(pipes.data(), pipes.size(), status ? 0 : areClosed ? 1 : 50);
    // A process that it left behind may hold the pipes open.
    if (ready == 0 && status) break;
    for (std::size_t i = 0; i < pipes.size() && ready > 0; ++i) {
      if (pipes.at(i).revents == 0) continue;
      const ssize_t size = read(pipes.at(i).fd, block.data(), block.size());
      if (size > 0) texts.at(i).append(block.data(), static_cast<std::size_t>(size));
      if (size == 0 || (size < 0 && errno != EINTR)) pipes.at(i).fd = -1;
    }
    if (int code = 0; !status && waitpid(child, &code, WNOHANG) == child) status = code;
  }
  return status;
}

// The tools follow it with paragraphs of general advice.
std::string firstParagraph(std::string_view errors) {
  constexpr std::size_t kLongest = 300;
  errors = trim(errors);
  return join(splitAny(errors.substr(0, std::min(errors.find("\n\n"), kLongest)), "\r\n"), " ");
}

}  // namespace

ToolOutput runTool(const std::vector<std::string>& words, std::chrono::seconds limit) {
  using End = ToolOutput::End;
  Pipe output;
  Pipe errors;
  pid_t child = 0;
  if (const int error = spawn(words, output, errors, child); error != 0) {
    if (error == ENOENT) return {End::NotInstalled, {}, "it is not installed, or not on the PATH"};
    return {End::Failed, {}, "it could not be run: " + toLower(std::strerror(error))};
  }
  output.closeWriter();
  errors.closeWriter();
  std::array<std::string, 2> texts;
  const std::optional<int> status = collect(
      child, {{{output.reader(), POLLIN, 0}, {errors.reader(), POLLIN, 0}}}, texts, ToolClock::now() + limit);
  if (!status) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  if (texts[0].size() + texts[1].size() > kMaxToolBytes)
    return {End::Failed, {}, cat("it printed more than the limit of ", kMaxToolBytes, " bytes")};
  if (!status) return {End::TimedOut, {}, cat("it gave no answer within ", limit.count(), " s (--timeout)")};
  if (WIFEXITED(*status) && WEXITSTATUS(*status) == 0) return {End::Done, std::move(texts[0]), {}};
  const std::string said =
      firstParagraph(trim(texts[1]).empty() && texts[0].size() < 1000 ? texts[0] : texts[1]);
  if (!said.empty()) return {End::Failed, {}, cat("it said \"", said, '"')};
  return {End::Failed,
          {},
          WIFEXITED(*status) ? cat("it exited with status ", WEXITSTATUS(*status))
                             : cat("it was ended by signal ", WTERMSIG(*status))};
}

}  // namespace condor_policy::live
