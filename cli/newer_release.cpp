#include "cli/newer_release.h"

#include <set>

#include "cli/command.h"
#include "engine/config/grounds.h"
#include "engine/source/text.h"

namespace condor_policy::cli {

void warnIfNewerThanFacts(CondorVersion version) {
  static std::set<CondorVersion> said;
  if (!version.isNewerThanFacts() || !said.insert(version).second) return;
  Invocation::warn({cat(config::newerRelease(version).clause, ", so it is read as ",
                        CondorVersion::newestKnown().text(), " and what has changed since is not seen"),
                    {},
                    {},
                    Severity::Warning});
}

}  // namespace condor_policy::cli
