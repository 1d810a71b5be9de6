// For tests: a configuration read from files in memory.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/config/load.h"

namespace condor_policy::config {

class TestHost {
 public:
  using Files = std::vector<std::pair<std::string, std::string>>;

  // Unless the options name files, the first is the root.
  explicit TestHost(const Files& files, LoadOptions options = {})
      : files_(files), config_(*load(withRoot(std::move(options), files), sources_)) {}
  static TestHost of(const std::string& text, LoadOptions options = {}) {
    return TestHost({{"condor_config", text}}, std::move(options));
  }

  const Config* operator->() const { return &config_; }
  std::string value(std::string_view knob) const { return config_.expand(knob).text.display(); }
  // The messages, one a line.
  std::string errors() const {
    std::string text;
    for (const SyntaxError& error : config_.errors()) text += error.message + "\n";
    return text;
  }

 private:
  static LoadOptions withRoot(LoadOptions options, const Files& files) {
    if (options.rootFile.empty() && options.paths.empty()) options.rootFile = files.front().first;
    return options;
  }

  MemoryFileSystem files_;
  Sources sources_{files_};
  Config config_;
};

}  // namespace condor_policy::config
