#include "lint/example.h"

namespace condor_policy::lint {

Example Example::parse(std::string_view text) {
  constexpr std::string_view kHost = "# host: ";
  constexpr std::string_view kVersion = "# version: ";
  Example example;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(kVersion)) {
      example.version = CondorVersion::parse(line.substr(kVersion.size()));
    } else if (line.starts_with(kHost)) {
      example.hosts.emplace_back(line.substr(kHost.size()), "");
    } else {
      if (example.hosts.empty()) example.hosts.emplace_back("host", "");
      example.hosts.back().second += cat(line, "\n");
    }
  }
  return example;
}

}  // namespace condor_policy::lint
