#include "engine/config/detected.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/config/expander.h"
#include "engine/config/self_references.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kAssumedPlatform = {{
    {"ARCH", "X86_64"},
    {"UNAME_ARCH", "x86_64"},
    {"UTSNAME_MACHINE", "x86_64"},
    {"OPSYS", "LINUX"},
    {"OPSYSLEGACY", "LINUX"},
    {"UNAME_OPSYS", "Linux"},
    {"UTSNAME_SYSNAME", "Linux"},
    {"CondorIsAdmin", "true"},
}};
constexpr std::string_view kUnknownPlatform =
    "TILDE OPSYSVER OPSYSANDVER OPSYSMAJORVER OPSYSNAME OPSYSLONGNAME OPSYSSHORTNAME UTSNAME_NODENAME "
    "UTSNAME_RELEASE UTSNAME_VERSION";
constexpr std::string_view kUnknownIdentity =
    "USERNAME REAL_UID REAL_GID PID PPID IP_ADDRESS IP_ADDRESS_IS_IPV6 IPV4_ADDRESS IPV6_ADDRESS";
constexpr std::string_view kCoreCounts = "DETECTED_CPUS DETECTED_CORES DETECTED_PHYSICAL_CPUS";
constexpr std::string_view kOtherDetected =
    "DETECTED_MEMORY HOSTNAME FULL_HOSTNAME SUBSYSTEM LOCALNAME CONFIG_ROOT CONDOR_VERSION";

void detectDaemon(Record& record) {
  const Viewer& viewer = record.table.viewer();
  defineDetected("SUBSYSTEM", viewer.subsystem, record);
  defineDetected("LOCALNAME", viewer.localName.empty() ? viewer.subsystem : viewer.localName, record);
}

void detectCores(std::string_view name, const Machine& machine, Record& record) {
  defineDetected(name, cat(machine.cores.value_or(Machine::kAssumedCores)), record, !machine.cores);
}

TracedText currentValue(std::string_view name, const Record& record) {
  return expandDefinition(record.table.find(name, nullptr), record.table, nullptr).text;
}

// Empty if it is unknown.
std::string fullHostName(const Machine& machine, const Record& record) {
  const TracedText chosen = currentValue("NETWORK_HOSTNAME", record);
  if (!chosen.empty()) return chosen.hasHole() ? "" : chosen.str();
  const TracedText domain = currentValue("DEFAULT_DOMAIN_NAME", record);
  const bool isShort = !machine.name.empty() && !hasText(machine.name, ".");
  return isShort && !domain.empty() && !domain.hasHole() ? cat(machine.name, '.', domain.str())
                                                         : machine.name;
}

}  // namespace

void defineDetected(std::string_view name, std::string_view value, Record& record, bool assumed) {
  const Segment place{.provider = Provider::Detected};
  Statement& statement = record.detected.emplace_back();
  statement.kind = StatementKind::Assignment;
  statement.provider = Provider::Detected;
  statement.name = name;
  statement.value = value.empty() ? holeAt(place, Hole::HostDetail) : TracedText(value, place);
  statement.assumed = assumed;
  applyAssignment(statement, record.table);
}

void detectPlatform(const Machine& machine, Record& record) {
  for (const auto& [name, value] : kAssumedPlatform) defineDetected(name, value, record, /*assumed=*/true);
  for (const std::string_view name : splitAny(kUnknownPlatform)) defineDetected(name, "", record);
  for (const std::string_view name : splitAny(kCoreCounts)) detectCores(name, machine, record);
  defineDetected("DETECTED_MEMORY", cat(machine.memoryMiB.value_or(Machine::kAssumedMemoryMiB)), record,
                 !machine.memoryMiB);
  defineDetected("CONDOR_VERSION", record.table.viewer().version.text(), record);
  detectDaemon(record);
}

std::string detectHostName(const Machine& machine, Record& record) {
  std::string name = fullHostName(machine, record);
  defineDetected("HOSTNAME", textBefore(name, "."), record);
  defineDetected("FULL_HOSTNAME", name, record);
  return name;
}

void detectIdentity(const Machine& machine, bool keepHostValues, Record& record) {
  detectDaemon(record);
  for (const std::string_view name : splitAny(kUnknownIdentity)) {
    if (!keepHostValues || record.table.history(name).empty()) defineDetected(name, "", record);
  }
  if (keepHostValues) return;
  const std::string host = detectHostName(machine, record);
  detectCores("DETECTED_CPUS", machine, record);
  for (const std::string_view name : {"FILESYSTEM_DOMAIN", "UID_DOMAIN"}) {
    if (currentValue(name, record).empty()) defineDetected(name, host, record);
  }
}

std::vector<std::string_view> detectedNames() {
  std::vector<std::string_view> names;
  for (const std::string_view list : {kUnknownPlatform, kUnknownIdentity, kCoreCounts, kOtherDetected}) {
    addAll(names, splitAny(list));
  }
  for (const auto& [name, value] : kAssumedPlatform) names.push_back(name);
  return names;
}

bool isDetectedName(std::string_view name) {
  static const std::vector<std::string_view> kNames = detectedNames();
  return std::ranges::any_of(kNames, [name](std::string_view each) { return equalsIgnoreCase(each, name); });
}

}  // namespace condor_policy::config
