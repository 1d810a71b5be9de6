// What edits do to a host, found by comparing its configuration before and after them.
#pragma once

#include <cstdint>
#include <string>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

struct FixEffect {
  // From the mildest.
  enum class Kind : std::uint8_t {
    Safe,
    ChangesBehaviour,
    Damages,     // It breaks a file or a value; made with more care, the change may be right.
    QuotesText,  // `why` is the knob.
    WidensAccess,
  };
  Kind kind = Kind::Safe;
  // A clause: "it changes PREEMPT on worker".
  std::string why = {};

  void keepGraver(FixEffect other) {
    if (other.kind > kind) *this = std::move(other);
  }
};

// With `mendsRefusals`, the edits are all on lines that HTCondor refuses, so a host that could not start may
// change in any way but to widen access.
FixEffect effectOnHost(const pool::Pool& pool, const pool::Host& before, const pool::Host& after,
                       bool mendsRefusals);

}  // namespace condor_policy::lint
