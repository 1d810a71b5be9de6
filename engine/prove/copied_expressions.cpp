#include "engine/prove/copied_expressions.h"

#include "engine/classad/walk.h"
#include "engine/prove/slot_kind.h"

namespace condor_policy::prove {

NameSet copiesReadBy(const std::vector<classad::Expr>& policy, const startd::ClaimRules& rules) {
  NameSet read;
  for (const classad::Expr& expr : policy) {
    for (const classad::Expr& name : classad::references(expr)) {
      if (name.scope() != classad::Scope::Target && copiesFromJob(rules, name.name()))
        read.emplace(name.name());
    }
  }
  return read;
}

std::optional<Note> doubtAboutCopies(const NameSet& copies, const std::vector<schedd::GivenValue>& given) {
  for (const schedd::GivenValue& one : given) {
    if (one.readsItsAd && copies.contains(one.attribute))
      return Note{
          one.knob->nameSpan(),
          cat(one.knob->name(), " gives a job its ", one.attribute,
              " as an expression, and the copy that STARTD_JOB_ATTRS makes may come to another value")};
  }
  return std::nullopt;
}

}  // namespace condor_policy::prove
