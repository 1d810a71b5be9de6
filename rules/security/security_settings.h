// Finds the SEC_* and ALLOW_* knob that holds for an access level, as a daemon does.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// The access levels at which a peer can change something.
inline constexpr std::array<std::string_view, 8> kLevelsAboveRead = {
    "ADMINISTRATOR", "CONFIG",           "DAEMON",           "NEGOTIATOR",
    "WRITE",         "ADVERTISE_STARTD", "ADVERTISE_SCHEDD", "ADVERTISE_MASTER"};

enum class SecurityDemand : std::uint8_t { Never, Optional, Preferred, Required, Unknown };

// One item of a list, such as a method or a peer.
struct SecurityItem {
  // With config::kHoleText for each hole.
  std::string text;
  Span span;
  // The assignment that holds its first character; null if that is built in.
  const config::Statement* statement = nullptr;
  config::Hole hole = config::Hole::None;

  bool isWritten() const { return statement != nullptr && statement->provider != config::Provider::Template; }
};

std::vector<SecurityItem> securityItems(const pool::Knob& list);

struct SecuritySetting {
  // The knobs that the daemon tries, up to the first that is set.
  std::vector<const pool::Knob*> tried;

  const pool::Knob& knob() const { return *tried.back(); }
  bool isSet() const { return knob().isSet(); }
  // Optional if it is not set; Unknown if it has a hole or is invalid.
  SecurityDemand demand() const;
};

// SEC_<level>_<feature>, or the knob that it falls back to.
SecuritySetting securitySetting(const pool::Daemon& daemon, std::string_view level, std::string_view feature);
// <verb>_<level>_<subsystem>, or the knob that it falls back to. The verb is ALLOW or DENY.
SecuritySetting accessList(const pool::Daemon& daemon, std::string_view verb, std::string_view level);

// Whether a file or template of the host assigns a knob whose name has `part`, and whose value passes the
// test. No built-in default is unsafe or refuses anything, so this spares most hosts hundreds of look-ups.
bool assignsAny(const pool::Daemon& daemon, std::string_view part, bool (*test)(const pool::Knob&));

// Findings with one cause: the gravest that comes first in the files, and the places of the others as notes.
lint::Finding asOneFinding(const pool::Host& host, std::vector<lint::Finding> findings,
                           const std::string& note);

// An entry of an access list, each side a pattern.
struct AccessEntry {
  std::string_view user;
  std::string_view host;

  static AccessEntry parse(std::string_view text);
  bool matchesAnyone() const { return (user == "*" || user == "*@*") && host == "*"; }
};

}  // namespace condor_policy::rules
