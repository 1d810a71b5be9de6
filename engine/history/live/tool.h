#pragma once

#include <chrono>
#include <string>
#include <vector>

// The only place where the program runs another.
namespace condor_policy::live {

// A tool that prints more is stopped.
inline constexpr std::size_t kMaxToolBytes = std::size_t{2} << 30;

struct ToolOutput {
  enum class End { Done, Failed, NotInstalled, TimedOut };
  End end = End::Done;
  std::string text;
  // Unless it is Done: why not, in one line.
  std::string failure;
};

// Runs the first word, found on the PATH, with the others as its arguments: no shell, and nothing on its
// input.
ToolOutput runTool(const std::vector<std::string>& words, std::chrono::seconds limit);

}  // namespace condor_policy::live
