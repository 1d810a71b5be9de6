// The parts of the language that differ between releases.
#pragma once

#include "engine/source/condor_version.h"

namespace condor_policy::config {

inline constexpr CondorVersion kAppendOperators{25, 11};

struct Dialect {
  explicit Dialect(CondorVersion version)
      : oldComments(version < CondorVersion{8, 1, 3}),
        blocks(version >= CondorVersion{8, 5, 6}),
        evalFunction(version >= CondorVersion{8, 5, 6}),
        templateArguments(version >= CondorVersion{8, 5, 6}),
        includeOptions(version >= CondorVersion{8, 5, 7}),
        messages(version >= CondorVersion{8, 5, 7}),
        autoUse(version >= CondorVersion{8, 9, 4}),
        configRoot(version >= CondorVersion{10, 0, 4} &&
                   (version < CondorVersion{10, 1} || version >= CondorVersion{10, 5})),
        basenameSuffix(version >= CondorVersion{24, 12}),
        appends(version >= kAppendOperators),
        choiceKeepsEmptyItems(version >= CondorVersion{25, 13}) {}

  // A backslash continues a comment, and a comment inside a continuation is ordinary text.
  bool oldComments;
  bool blocks;
  bool evalFunction;
  bool templateArguments;
  // `ifexist` and `into`.
  bool includeOptions;
  // `error :` and `warning :`, which before are assignments.
  bool messages;
  bool autoUse;
  bool configRoot;
  bool basenameSuffix;
  // `+=`, `+,=`, `+&&=` and the like. Before, what stands in front of the `=` is ignored.
  bool appends;
  bool choiceKeepsEmptyItems;
};

}  // namespace condor_policy::config
