#pragma once

#include <cstddef>
#include <string>

#include "engine/replay/replay.h"
#include "engine/source/json.h"
#include "engine/source/terminal.h"

namespace condor_policy::replay {

inline constexpr std::size_t kUsualRows = 10;

// `mostRows` is for each list: users, groups, jobs that are left.
std::string renderText(const Hindsight& hindsight, std::size_t mostRows, Palette palette);
std::string renderPage(const Hindsight& hindsight);
Json toJson(const Hindsight& hindsight);

}  // namespace condor_policy::replay
