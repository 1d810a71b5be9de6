#include "cli/progress.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

using ProgressClock = std::chrono::steady_clock;

const ProgressClock::time_point kProgramStart = ProgressClock::now();
constexpr std::chrono::seconds kQuietStart(1);
constexpr std::chrono::milliseconds kRedrawInterval(200);

// A job in the background would scribble over whatever is being typed.
bool hasTerminalToItself() {
  const char* const terminal = std::getenv("TERM");
  return tcgetpgrp(STDERR_FILENO) == getpgrp() &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void replaceLine(std::string_view text) { std::fputs(cat("\r", text, "\x1B[K").c_str(), stderr); }

}  // namespace

Progress::Progress(std::string work) : work_(std::move(work)) {
  if (!hasTerminalToItself()) return;
  // If no thread can be had, the work goes on unseen.
  display_ =
      std::async(std::launch::async | std::launch::deferred, &Progress::showUntil, this, done_.get_future());
}

Progress::~Progress() {
  done_.set_value();
  if (display_.valid()) display_.wait();
}

void Progress::setAmount(std::string amount) {
  const std::lock_guard lock(mutex_);
  amount_ = std::move(amount);
}

std::string Progress::line() const {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(ProgressClock::now() - kProgramStart);
  const std::lock_guard lock(mutex_);
  return cat(work_, amount_.empty() ? "" : ": ", amount_, " (", seconds.count(), " s)");
}

void Progress::showUntil(const std::future<void>& done) const {
  if (done.wait_until(kProgramStart + kQuietStart) == std::future_status::ready) return;
  do {
    replaceLine(line());
  } while (done.wait_for(kRedrawInterval) != std::future_status::ready);
  replaceLine("");
}

}  // namespace condor_policy::cli
