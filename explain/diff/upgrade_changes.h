// The changes in HTCondor's code that a site must know of when it upgrades: those in its upgrade notes, those
// that condor_upgrade_check looks for, and others from its version history that bear on policy. What a lint
// rule reports in full, such as a knob that is no longer read, is not repeated here.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"

namespace condor_policy::diff {

// Nothing if a host will not feel a change; otherwise the site's knobs that it bears on, which may be none.
using FeltKnobs = std::optional<std::vector<std::string>>;

struct ReleaseChange {
  CondorVersion release;
  // Only a host that runs it feels the change.
  std::optional<pool::DaemonKind> daemon;
  FeltKnobs (*bearsOn)(const pool::Host& older, const pool::Host& newer);
  // The effect, and then the remedy.
  std::string_view text;
};

std::span<const ReleaseChange> releaseChanges();

}  // namespace condor_policy::diff
