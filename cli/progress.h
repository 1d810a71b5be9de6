#pragma once

#include <cstdio>
#include <future>
#include <string>
#include <string_view>
#include <utility>

namespace condor_policy::cli {

// One for the run of a command. From its first second until its report begins, a line on the terminal says
// what is being done and for how long. The line is wiped before any output, and at the end.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine();

  // All output goes through this.
  static void writeBeside(std::FILE* stream, std::string_view text);

 private:
  std::promise<void> done_;
  std::future<void> drawing_;
};

// While it lives and is the newest, the line names this work.
class Progress {
 public:
  explicit Progress(std::string work);
  Progress(const Progress&) = delete;
  ~Progress();

  // How far the work has got: "cycle 3 of 60".
  void setAmount(std::string amount);
  std::string inWords() const;

 private:
  std::string work_;
  std::string amount_;
};

// The result of `run`, with a Progress while it is worked out.
template <typename Run>
auto withProgress(std::string work, const Run& run) {
  const Progress progress(std::move(work));
  return run();
}

}  // namespace condor_policy::cli
