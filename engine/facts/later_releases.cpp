#include "engine/facts/later_releases.h"

#include "engine/facts/table.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

std::optional<CondorVersion> laterReleaseIn(std::string_view table, std::string_view name,
                                            CondorVersion version) {
  std::optional<CondorVersion> first;
  for (const Row& row : rowsNamed(table, name)) {
    for (const ReleaseSpan& span : row.releases()) {
      if (span.contains(version)) return std::nullopt;
      if (span.first > version && (!first || span.first < first)) first = span.first;
    }
  }
  return first;
}

}  // namespace

std::optional<CondorVersion> laterReleaseWithTemplate(std::string_view category, std::string_view name,
                                                      CondorVersion version) {
  return laterReleaseIn(data::templates, cat(category, ':', name), version);
}

std::optional<CondorVersion> laterReleaseWithDefault(std::string_view knob, CondorVersion version) {
  return laterReleaseIn(data::defaults, knob, version);
}

std::optional<CondorVersion> laterReleaseWithAttribute(std::string_view name, CondorVersion version) {
  return laterReleaseIn(data::attributes, name, version);
}

std::optional<CondorVersion> laterReleaseWithSubsystem(std::string_view name, CondorVersion version) {
  return laterReleaseIn(data::subsystems, name, version);
}

}  // namespace condor_policy::facts
