#include "engine/config/grounds.h"

#include <algorithm>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy::config {

Premise newerRelease(CondorVersion version) {
  return {Premise::Kind::NewerRelease, version.text(),
          cat("HTCondor ", version.text(), " is newer than ", CondorVersion::newestKnown().text(),
              ", the newest release that this program knows")};
}

void Grounds::add(Premise premise) {
  // A value may have thousands of holes. The first of each kind are enough to name.
  constexpr std::ptrdiff_t kMostOfAKind = 16;
  const auto isAlike = [&premise](const Premise& other) { return other.kind == premise.kind; };
  const auto isSame = [&premise](const Premise& other) { return other.clause == premise.clause; };
  if (std::count_if(premises_.begin(), premises_.end(), isAlike) < kMostOfAKind &&
      std::none_of(premises_.begin(), premises_.end(), isSame)) {
    premises_.push_back(std::move(premise));
  }
}

void Grounds::add(const Grounds& other) {
  for (const Premise& premise : other.premises_) add(premise);
}

const Premise* Grounds::find(Premise::Kind kind) const {
  const auto found = std::find_if(premises_.begin(), premises_.end(),
                                  [kind](const Premise& one) { return one.kind == kind; });
  return found == premises_.end() ? nullptr : &*found;
}

Grounds Grounds::without(Premise::Kind kind) const {
  Grounds rest = *this;
  std::erase_if(rest.premises_, [kind](const Premise& one) { return one.kind == kind; });
  return rest;
}

}  // namespace condor_policy::config
