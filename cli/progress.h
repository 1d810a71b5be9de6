#pragma once

#include <future>
#include <mutex>
#include <string>
#include <utility>

namespace condor_policy::cli {

// While it lives, and once the program has run for a second, a line on the terminal says what is being done
// and for how long. The line is wiped at the end. Print nothing meanwhile.
class Progress {
 public:
  explicit Progress(std::string work);
  Progress(const Progress&) = delete;
  ~Progress();

  // How far the work has got: "cycle 3 of 60".
  void setAmount(std::string amount);

 private:
  std::string line() const;
  void showUntil(const std::future<void>& done) const;

  std::string work_;
  mutable std::mutex mutex_;
  std::string amount_;
  std::promise<void> done_;
  std::future<void> display_;
};

// The result of `run`, with a Progress while it is worked out.
template <typename Run>
auto withProgress(std::string work, const Run& run) {
  const Progress progress(std::move(work));
  return run();
}

}  // namespace condor_policy::cli
