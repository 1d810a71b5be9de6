// Tells an HTCondor config from the other files of a repository, at a glance and by content.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "engine/source/text.h"

namespace condor_policy::repository {

enum class FileKind : std::uint8_t {
  Config,
  Doubtful,  // It has some of HTCondor's knobs, among much else.
  Submit,
  Dag,
  Script,
  Ads,
  Document,
  Foreign,  // The settings of another program.
  Binary,
  Unreachable,
  Other,
};

// "a submit file"
std::string_view describe(FileKind kind);

struct FileSurvey {
  FileKind kind = FileKind::Other;
  // It sets DAEMON_LIST afresh, or is a dump of a whole configuration.
  bool listsDaemons = false;
  bool usesRole = false;
  // The names that it assigns without extending an earlier value.
  NameSet replaces;
  // It is a config wherever it is copied to.
  bool isBeyondDoubt = false;
  // How many lines are no statement.
  std::size_t strayLines = 0;
  // Nearly all of its lines are `NAME = value`.
  bool isInCondorsStyle = false;

  bool declaresRole() const { return listsDaemons || usesRole; }
};

// The tags of a template do not count.
FileSurvey surveyFile(std::string_view name, std::string_view text);

// Whether the name alone shows that a file is no config, so that it need not be read.
bool isOtherByName(std::string_view name);
// By its name a program, a README or YAML, any of which may show settings.
bool isProgramOrText(std::string_view name);
// HTCondor's own LOCAL_CONFIG_DIR_EXCLUDE_REGEXP passes over it.
bool isSkippedByHTCondor(std::string_view name);
// A copy left by an editor, a package manager or a careful administrator.
bool isBackupName(std::string_view name);
// "condor_config", also as a template or with the ".txt" that an editor adds.
bool isRootName(std::string_view name);
// "cm.conf" for "cm.conf.j2".
std::string_view withoutTemplateEnding(std::string_view name);
// The name without the endings of config files and templates: "cm" for "cm.conf.j2".
std::string_view configStem(std::string_view name);

}  // namespace condor_policy::repository
