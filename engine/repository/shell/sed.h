// The part of sed that scripts use on config files: s, d, a, i and c, with one address each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/repository/shell/machine.h"

namespace condor_policy::repository::shell {

struct SedCommand {
  // A pattern, or else a line: 0 for every line, and -1 for the last. Patterns are in Perl's syntax.
  std::string address;
  std::int64_t line = 0;
  char letter = 's';
  std::string pattern;
  TracedText text;
  std::string flags;
};
using SedScript = std::vector<SedCommand>;

// Nothing if it uses more of sed than that, or a pattern has a hole.
std::optional<SedScript> parseSed(const TracedText& script, bool extended);

// The edit is made on `route`. Text that other routes share then has both forms.
std::optional<Chunks> applySed(const SedScript& script, const Chunks& chunks, const BranchPath& route,
                               const MachineFiles& files);

}  // namespace condor_policy::repository::shell
