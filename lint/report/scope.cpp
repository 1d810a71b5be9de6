#include "lint/report/scope.h"

#include <algorithm>
#include <set>

#include "lint/edits.h"

namespace condor_policy::lint {
namespace {

constexpr std::size_t kMostHostsNamed = 4;

bool hasRootFile(const pool::Host& host) {
  return !host.layout().rootFile.empty() ||
         std::ranges::any_of(host.config().files(), [](const config::ReadFile& read) {
           return read.format == config::ReadFile::Format::Dump ||
                  fileName(read.file->name()) == "condor_config";
         });
}

bool hasUnstatedSize(const pool::Host& host) {
  const pool::Daemon* const startd = host.daemon(pool::DaemonKind::Startd);
  return startd != nullptr && (startd->knob("NUM_CPUS").expansion().restsOnHardware() ||
                               startd->knob("MEMORY").expansion().restsOnHardware());
}

// " on cm and ep" for the hosts that pass the test, "" if all do, and nothing if none does.
std::optional<std::string> onHosts(const pool::Pool& pool, bool (*test)(const pool::Host&)) {
  std::vector<std::string> names;
  for (const pool::Host* host : pool.hosts()) {
    if (test(*host)) names.push_back(host->name());
  }
  if (names.empty()) return std::nullopt;
  return names.size() == pool.hosts().size() ? "" : " on " + listInWords(names, "and", kMostHostsNamed);
}

}  // namespace

std::vector<std::string> filesOf(const pool::Host& host) {
  std::vector<std::string> names;
  std::set<const SourceFile*> seen;
  for (const config::ReadFile& read : host.config().files()) {
    if (seen.insert(read.file).second) names.push_back(read.file->name());
  }
  return names;
}

config::LeftOut leftOutOf(const pool::Pool& pool) {
  config::LeftOut leftOut;
  for (const pool::Host* host : pool.hosts()) {
    for (const pool::Daemon* daemon : host->daemons()) leftOut.add(daemon->config());
  }
  return leftOut;
}

std::vector<std::string> unlistedFiles(const pool::Pool& pool) {
  std::set<std::string_view> read;
  for (const pool::Host* host : pool.hosts()) {
    for (const config::ReadFile& file : host->config().files()) read.insert(file.file->name());
  }
  return allThat(pool.layout().configsNearby,
                 [&read](const std::string& path) { return !read.contains(path); });
}

std::vector<std::string> assumptionsOf(const pool::Pool& pool) {
  std::vector<std::string> assumptions;
  const auto hasUnstatedRelease = [](const pool::Host& host) {
    return !host.layout().version && !host.config().statedVersion();
  };
  if (const auto where = onHosts(pool, hasUnstatedRelease); where && !pool.layout().version) {
    assumptions.push_back(cat("the default release", *where, " (see --condor-version)"));
  }
  if (const auto where = onHosts(pool, [](const pool::Host& host) { return !hasRootFile(host); })) {
    assumptions.push_back(cat("built-in defaults in place of a root condor_config", *where));
  }
  if (const auto where = onHosts(pool, hasUnstatedSize)) {
    assumptions.push_back(cat(config::Machine::kAssumedCores, " cores and ",
                              config::Machine::kAssumedMemoryMiB / 1024, " GiB where no size is stated",
                              *where));
  }
  return assumptions;
}

std::string describeFix(const Fix& fix) {
  const char* const kind = fix.edits.empty()            ? ""
                           : fix.safety == Safety::Safe ? " (safe)"
                                                        : " (changes behaviour)";
  return cat("fix", kind, ": ", fix.description);
}

std::vector<Edit> editsToShow(const Fix& fix) { return touchesSecret(fix) ? std::vector<Edit>() : fix.edits; }

std::vector<std::string> hostNames(const Report& report) { return mapEach(report.hosts, &pool::Host::name); }

}  // namespace condor_policy::lint
