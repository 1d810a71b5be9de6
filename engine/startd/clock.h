#pragma once

#include <cstdint>

namespace condor_policy::startd {

// The time in ads that are made from files, so that results repeat: noon UTC on Wednesday 14 January 2026.
inline constexpr std::int64_t kDefaultNow = 1'768'392'000;

}  // namespace condor_policy::startd
