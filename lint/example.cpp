#include "lint/example.h"

#include <algorithm>

#include "engine/repository/readers.h"

namespace condor_policy::lint {
namespace {

pool::Promise promiseOf(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  pool::Promise promise{std::string(text.substr(0, colon))};
  // An option's value runs up to the next option.
  bool inValue = false;
  for (const std::string_view word : splitAny(text.substr(colon), ": ")) {
    const bool isOption = word.starts_with("--");
    if (inValue && !isOption) {
      promise.words.back() += cat(' ', word);
    } else {
      promise.words.emplace_back(word);
    }
    inValue = !isOption;
  }
  return promise;
}

}  // namespace

pool::Pool Example::load() const {
  return pool::Pool::fromTexts(hosts, version, promises, repository::rendererFor());
}

Example Example::parse(std::string_view text) {
  constexpr std::string_view kHost = "# host: ";
  constexpr std::string_view kSubmitFile = "# submit: ";
  constexpr std::string_view kVersion = "# version: ";
  constexpr std::string_view kPromise = "# promise: ";
  Example example;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(kVersion)) {
      example.version = CondorVersion::parse(line.substr(kVersion.size()));
    } else if (line.starts_with(kPromise)) {
      example.promises.push_back(promiseOf(line.substr(kPromise.size())));
    } else if (line.starts_with(kSubmitFile)) {
      example.hosts.emplace_back(cat(line.substr(kSubmitFile.size()), ".sub"), "");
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
