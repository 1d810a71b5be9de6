#include "cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <mutex>
#include <vector>

#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

using ProgressClock = std::chrono::steady_clock;

constexpr std::chrono::seconds kQuietStart(1);
constexpr std::chrono::milliseconds kRedrawInterval(200);

// A job in the background would scribble over whatever is being typed.
bool hasTerminalToItself() {
  const char* const terminal = std::getenv("TERM");
  return tcgetpgrp(STDERR_FILENO) == getpgrp() &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

struct Terminal {
  std::mutex mutex;
  // The oldest first.
  std::vector<const Progress*> work;
  ProgressClock::time_point start = ProgressClock::now();
  // From then on a pager may have the screen.
  bool reportHasBegun = false;
  bool showsLine = false;

  void replaceLine(std::string_view text) {
    std::fputs(cat("\r", text, "\x1B[K").c_str(), stderr);
    showsLine = !text.empty();
  }

  void wipe() {
    if (showsLine) replaceLine("");
  }

  void draw() {
    const ProgressClock::time_point now = ProgressClock::now();
    if (now - start < kQuietStart || reportHasBegun || !hasTerminalToItself()) return;
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - start);
    replaceLine(cat(work.empty() ? "working" : work.back()->inWords(), " (", seconds.count(), " s)"));
  }
};

Terminal& theTerminal() {
  static Terminal terminal;
  return terminal;
}

void drawUntil(const std::future<void>& done) {
  Terminal& terminal = theTerminal();
  while (done.wait_for(kRedrawInterval) != std::future_status::ready) {
    const std::lock_guard lock(terminal.mutex);
    terminal.draw();
  }
  const std::lock_guard lock(terminal.mutex);
  terminal.wipe();
}

}  // namespace

ProgressLine::ProgressLine() {
  if (isatty(STDERR_FILENO) == 0) return;
  // If no thread can be had, the work goes on unseen.
  drawing_ = std::async(std::launch::async | std::launch::deferred, drawUntil, done_.get_future());
}

ProgressLine::~ProgressLine() {
  done_.set_value();
  if (drawing_.valid()) drawing_.wait();
}

void ProgressLine::writeBeside(std::FILE* stream, std::string_view text) {
  Terminal& terminal = theTerminal();
  const std::lock_guard lock(terminal.mutex);
  terminal.wipe();
  if (stream != stdout) std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stream);
  terminal.reportHasBegun = terminal.reportHasBegun || stream == stdout;
}

Progress::Progress(std::string work) : work_(std::move(work)) {
  const std::lock_guard lock(theTerminal().mutex);
  theTerminal().work.push_back(this);
}

Progress::~Progress() {
  const std::lock_guard lock(theTerminal().mutex);
  std::erase(theTerminal().work, this);
}

void Progress::setAmount(std::string amount) {
  const std::lock_guard lock(theTerminal().mutex);
  amount_ = std::move(amount);
}

std::string Progress::inWords() const { return amount_.empty() ? work_ : cat(work_, ": ", amount_); }

}  // namespace condor_policy::cli
