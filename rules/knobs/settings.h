// Sorts the names that the administrator assigns by what becomes of them. Each has one standing, so that no
// two rules speak of the same name.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

enum class NameStanding : std::uint8_t {
  Known,      // A knob that some release reads, or an add-on's.
  SiteOwn,    // The site refers to it, or declares it.
  NeverRead,  // Documented or plausible, but nothing acts on it.
  Stock,      // One of the example macros that HTCondor used to ship, such as ConsoleBusy.
  Misspelt,
  Unused,
};

struct NamedSetting {
  std::string name;
  // The administrator's assignments to it, in order; never empty.
  std::vector<const config::Statement*> assignments;
  std::optional<facts::KnobFacts> facts = {};
  NameStanding standing = NameStanding::Unused;
  // For Misspelt.
  std::string spelling = {};

  const config::Statement& last() const { return *assignments.back(); }
  // Without the prefix that `facts` found.
  std::string_view bareName() const {
    return std::string_view(name).substr(facts && !facts->prefix.empty() ? facts->prefix.size() + 1 : 0);
  }
};

struct Settings {
  Settings(lint::RuleContext& context, const pool::Host& host);

  std::vector<NamedSetting> all;
};

// Gives the setting another name in each assignment and self-reference. Empty if macros make the name.
std::vector<lint::Edit> renameSetting(const NamedSetting& setting, const std::string& name);

}  // namespace condor_policy::rules
