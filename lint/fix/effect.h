// What edits do to a host, found by comparing its configuration before and after them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

// From the mildest.
enum class EffectKind : std::uint8_t {
  Safe,
  ChangesBehaviour,
  Damages,  // It breaks a file or a value; made with more care, the change may be right.
  QuotesText,
  WidensAccess,
};

struct FixEffect {
  EffectKind kind = EffectKind::Safe;
  // A clause: "it changes PREEMPT on worker".
  std::string why = {};
  // The knob that shows it, if one does.
  std::string knob = {};

  void keepGraver(FixEffect other) {
    if (other.kind > kind) *this = std::move(other);
  }
};

// What the edits are to be judged on.
enum class FixStandard : std::uint8_t {
  SameBehaviour,
  // They are all on lines that HTCondor refuses, so a host that could not start need only come to no harm.
  MendsRefusals,
  NoHarm,
};

// The daemons whose readings must be compared. Each costs a further reading of the files.
std::vector<const pool::Daemon*> daemonsToCompare(const pool::Host& host, FixStandard standard);

FixEffect effectOnHost(const pool::Pool& pool, const pool::Host& before, const pool::Host& after,
                       FixStandard standard);

}  // namespace condor_policy::lint
