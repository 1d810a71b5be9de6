#pragma once

#include "engine/classad/functions.h"

// The releases in which the language changed. Those that added functions are in the table of functions.
namespace condor_policy::classad {

// `a ?: b` and `a ? : b`, both as loose as the ternary.
inline constexpr Releases kElvisOperator = {{8, 5, 7}};
// `?:` is one token, which binds as tightly as a subscript.
inline constexpr Releases kTightElvis = {{23, 10, 1}};
// So is `? :`.
inline constexpr Releases kTightSpacedElvis = {{25, 13, 0}};
// versionGE() and its like may be spelt in any case.
inline constexpr Releases kVersionFunctionsIgnoreCase = {{25, 13, 0}};
// An attribute that refers to itself is UNDEFINED there, and no longer fails the whole evaluation.
inline constexpr Releases kCycleIsUndefined = {{25, 13, 0}};
// Operators count towards the limit on depth, so a chain of more than 400 fails.
inline constexpr Releases kOperatorsCountAsDepth = {{25, 13, 0}};
// An ERROR on the left of && or ||, and an ERROR or UNDEFINED condition, leave the rest unevaluated.
inline constexpr Releases kErrorShortCircuits = {{25, 13, 0}};
// `10K` is no longer the real 10240.0.
inline constexpr Releases kNoUnitSuffixes = {{23, 9, 6}};
// An integer literal beyond 64 bits is 0, where it used to saturate.
inline constexpr Releases kHugeLiteralIsZero = {{23, 3, 0}};
// relTime("90") is the real 90.0.
inline constexpr Releases kRelativeTimeLiteralIsReal = {{23, 7, 2}};
// sum, avg, min, max, join and stringListMember put up with UNDEFINED.
inline constexpr Releases kListsSkipUndefined = {{10, 6, 0}, CondorVersion{10, 0, 6}};
// So does regexpMember.
inline constexpr Releases kRegexpMemberSkipsUndefined = {{8, 9, 4}, CondorVersion{8, 8, 6}};

}  // namespace condor_policy::classad
