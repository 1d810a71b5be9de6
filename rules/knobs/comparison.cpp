#include "rules/knobs/comparison.h"

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/source/text.h"

namespace condor_policy::rules {

bool isSameValue(std::string_view one, std::string_view other, CondorVersion version) {
  if (splitAny(one) == splitAny(other)) return true;
  const auto first = classad::parse(one, {.version = version});
  const auto second = classad::parse(other, {.version = version});
  return first && second && classad::sameExpression(*first, *second);
}

}  // namespace condor_policy::rules
