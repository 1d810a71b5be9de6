// The parts of the language that differ between releases.
#pragma once

#include "engine/source/condor_version.h"

namespace condor_policy::config {

struct Dialect {
  explicit Dialect(CondorVersion release) : version(release) {}

  CondorVersion version;
  // A backslash continues a comment, and a comment inside a continuation is ordinary text.
  bool oldComments = version < CondorVersion{8, 1, 3};
  bool blocks = version >= CondorVersion{8, 5, 6};
  bool evalFunction = version >= CondorVersion{8, 5, 6};
  bool templateArguments = version >= CondorVersion{8, 5, 6};
  // `ifexist` and `into`.
  bool includeOptions = version >= CondorVersion{8, 5, 7};
  // `error :` and `warning :`, which before are assignments.
  bool messages = version >= CondorVersion{8, 5, 7};
  bool autoUse = version >= CondorVersion{8, 9, 4};
  bool configRoot = version >= CondorVersion{10, 0, 4} &&
                    (version < CondorVersion{10, 1} || version >= CondorVersion{10, 5});
  bool basenameSuffix = version >= CondorVersion{24, 12};
  // `+=`, `+,=`, `+&&=` and the like. Before, what stands in front of the `=` is ignored.
  bool appends = version >= CondorVersion{25, 11};
  bool choiceKeepsEmptyItems = version >= CondorVersion{25, 13};
};

}  // namespace condor_policy::config
