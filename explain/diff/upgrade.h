// What a change of release does to a site, beside changing the values of knobs that both releases read.
#pragma once

#include <string>
#include <vector>

#include "engine/source/condor_version.h"
#include "engine/source/json.h"

namespace condor_policy::pool {
class Host;
}

namespace condor_policy::diff {

// A change in HTCondor's code that these hosts will feel.
struct UpgradeNote {
  // The first release that has it.
  CondorVersion release;
  std::string text;
  // The site's knobs that it bears on, if any do.
  std::vector<std::string> knobs;
  std::vector<std::string> hosts;
  // The hosts go back to a release before it.
  bool isUndone = false;
};

// A default that turns something on or sets a limit, where the old release had none.
struct NewDefault {
  std::string knob;
  std::string value;
  std::vector<std::string> hosts;
};

struct Upgrade {
  // In order of release.
  std::vector<UpgradeNote> notes;
  std::vector<NewDefault> newDefaults;

  void add(const pool::Host& before, const pool::Host& after);
};

// One line each.
std::vector<std::string> describeNotes(const Upgrade& upgrade);
std::vector<std::string> describeNewDefaults(const Upgrade& upgrade);
Json toJson(const Upgrade& upgrade);

}  // namespace condor_policy::diff
