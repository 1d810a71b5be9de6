#include "engine/config/dump.h"

#include "engine/facts/defaults.h"

namespace condor_policy::config {
namespace {

constexpr int kMostLinesBeforeHeading = 5;

bool isDumpHeading(std::string_view line) {
  return line.starts_with("# Configuration from machine:") ||
         (line.starts_with("# Configuration from ") && hasText(line, " on ") && line.ends_with('>')) ||
         (line.starts_with("# condor_") && hasText(line, " $CondorVersion: "));
}

std::optional<CondorVersion> versionStatedIn(std::string_view dump) {
  const std::string_view heading = textBefore(dump, "\n");
  if (const std::size_t at = heading.find("$CondorVersion:"); at != std::string_view::npos) {
    return CondorVersion::parse(trim(heading.substr(at)));
  }
  constexpr std::string_view kSetting = "CONDOR_VERSION = ";
  for (const std::string_view line : splitTrimmed(dump, "\n")) {
    if (line.starts_with(kSetting)) return CondorVersion::parse(line.substr(kSetting.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Dump> recogniseDump(std::string_view text) {
  std::size_t at = text.size() - withoutByteOrderMark(text).size();
  for (int count = 0; count <= kMostLinesBeforeHeading && at < text.size(); ++count) {
    const std::string_view line = textBefore(text.substr(at), "\n");
    if (isDumpHeading(trim(line))) return Dump{at, versionStatedIn(text.substr(at))};
    // A config that merely quotes such a heading has settings before it.
    if (hasText(line, "=") && !hasText(line, "condor_config_val")) break;
    at += line.size() + 1;
  }
  return std::nullopt;
}

NameSet findExpandedDefaults(const Config& config) {
  std::set<const SourceFile*> dumps;
  for (const ReadFile& read : config.files()) {
    if (read.format == ReadFile::Format::Dump) dumps.insert(read.file);
  }
  NameSet names;
  if (dumps.empty()) return names;
  for (const Statement& statement : config.statements()) {
    if (!statement.assigns() || !dumps.contains(statement.span.file)) continue;
    const std::optional<facts::Default> entry = facts::findDefault(statement.name, config.version());
    if (entry && trim(config.expandText({entry->value, {}}).text.str()) == statement.value.str())
      names.insert(statement.name);
  }
  return names;
}

}  // namespace condor_policy::config
