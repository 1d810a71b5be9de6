#include "engine/config/grounds.h"

#include <algorithm>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::config {

Premise newerRelease(CondorVersion version) {
  return {PremiseKind::NewerRelease, version.text(),
          cat("HTCondor ", version.text(), " is newer than ", CondorVersion::newestKnown().text(),
              ", the newest release that this program knows")};
}

void Grounds::add(Premise premise) {
  // A value may have thousands of holes. The first of each kind are enough to name.
  constexpr std::ptrdiff_t kMostOfAKind = 16;
  if (std::ranges::count(premises_, premise.kind, &Premise::kind) < kMostOfAKind &&
      !hasItem(premises_, premise.clause, &Premise::clause)) {
    premises_.push_back(std::move(premise));
  }
}

void Grounds::add(const Grounds& other) {
  for (const Premise& premise : other.premises_) add(premise);
}

const Premise* Grounds::find(PremiseKind kind) const { return firstWith(premises_, &Premise::kind, kind); }

}  // namespace condor_policy::config
