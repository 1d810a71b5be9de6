#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/solve/world.h"
#include "engine/source/text.h"

namespace condor_policy::solve {

// What the expressions suggest for attributes of one name, in whichever ad.
struct Hint {
  // The constants that it is compared with.
  std::vector<classad::Value> constants = {};
  // The attributes that it is compared with.
  std::vector<std::string> peers = {};
  // It is used as a number.
  bool numeric = false;
};

struct Hints {
  // The clock's name is CurrentTime.
  std::map<std::string, Hint, LessIgnoreCase> byName;
  // How many nodes the expressions have, with the definitions that they use.
  std::size_t size = 0;
};

Hints findHints(const World& world);

// Strings that a regular expression is likely to match, one for each of its first alternatives.
std::vector<std::string> stringsLike(std::string_view pattern);

}  // namespace condor_policy::solve
