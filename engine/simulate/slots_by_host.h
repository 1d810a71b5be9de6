#pragma once

#include <cstddef>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/pool/pool.h"

namespace condor_policy::simulate {

struct SlotsOfHost {
  // Null for the machines of no known host.
  const pool::Host* host = nullptr;
  std::vector<std::size_t> indexes = {};

  std::vector<classad::Ad> pickFrom(const std::vector<classad::Ad>& slots) const;
};

// In the order in which the hosts first appear.
std::vector<SlotsOfHost> slotsByHost(const std::vector<classad::Ad>& slots, const pool::Pool& pool);

}  // namespace condor_policy::simulate
