// Tells an HTCondor config from the other files of a repository, at a glance and by content.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "engine/source/text.h"

namespace condor_policy::pool {

enum class FileKind : std::uint8_t { Config, Submit, Script, Ads, Document, Binary, Other };

// "a submit file"
std::string_view describe(FileKind kind);

struct FileSurvey {
  FileKind kind = FileKind::Other;
  // It sets DAEMON_LIST afresh, or is a dump of a whole configuration.
  bool listsDaemons = false;
  bool usesRole = false;
  // The names that it assigns without extending an earlier value.
  std::set<std::string_view, LessIgnoreCase> replaces;

  bool declaresRole() const { return listsDaemons || usesRole; }
};

// The survey points into `text`.
FileSurvey surveyFile(std::string_view name, std::string_view text);

// Whether the name alone shows that a file is no config, so that it need not be read.
bool isOtherByName(std::string_view name);
// A copy left by an editor, a package manager or a careful administrator.
bool isBackupName(std::string_view name);
// "condor_config", also as a template or with the ".txt" that an editor adds.
bool isRootName(std::string_view name);
// The name without the endings of config files and templates: "cm" for "cm.conf.j2".
std::string_view configStem(std::string_view name);

}  // namespace condor_policy::pool
