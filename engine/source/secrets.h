// Keeps passwords and tokens out of reports. Sources tells the keeper of every text that is read, and
// printable(), excerpts and JSON reports ask it what to hide, so no rule or report has to think of secrets.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/source_file.h"

namespace condor_policy {

class Json;

inline constexpr std::string_view kHiddenSecret = "<secret>";

// While one exists, secrets are hidden. The program has one for the whole run.
class SecretKeeper {
 public:
  SecretKeeper();
  SecretKeeper(const SecretKeeper&) = delete;
  SecretKeeper& operator=(const SecretKeeper&) = delete;
  ~SecretKeeper();

  struct Memory;

 private:
  std::unique_ptr<Memory> memory_;
};

// While one exists, nothing is hidden: for printing a value that the user has asked for by name.
class SecretsShown {
 public:
  SecretsShown();
  SecretsShown(const SecretsShown&) = delete;
  SecretsShown& operator=(const SecretsShown&) = delete;
  ~SecretsShown();
};

// The secrets of this text will be hidden wherever they turn up, as will the macros that they are made of.
void noteSecretsOf(const std::string& name, const Contents& contents);

// For a file that changes while the program runs: this text takes the place of the last one of that name.
void replaceSecretsOf(const std::string& name, std::string_view text);

// With kHiddenSecret for each secret that was noted, or that can be told from the text alone.
std::string hideSecrets(std::string_view text);
// Every string but those that identify something, such as a file or a rule.
Json hideSecretsInJson(const Json& report);
// The value of a setting, whose name may be all that marks it as a secret.
std::string hideSecretValue(std::string_view name, std::string_view value);

// The secrets in a file's text, as views into it, in order.
std::vector<std::string_view> secretsInFile(std::string_view text);

// The line that holds the start of a span, with its secrets hidden, and the part of it that the span covers.
struct ShownLine {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

ShownLine shownLineOf(const Span& span);

}  // namespace condor_policy
