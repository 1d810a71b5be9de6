// The attributes that HTCondor itself puts in ads.
// All names are matched without regard to case, and every string_view is valid for the life of the
// program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/facts/knobs.h"
#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// The kind of ad that carries an attribute.
enum class Carrier : std::uint8_t { Slot, Job, Submitter, Schedd };

// What it evaluates to. Unknown wherever that is not certain.
enum class AttributeType : std::uint8_t { Unknown, Boolean, Integer, Real, String, List, Ad };

// Timestamp is seconds since 1970; Seconds is a duration.
enum class Unit : std::uint8_t { None, Bytes, KiB, MiB, Seconds, Minutes, Timestamp };

struct Attribute {
  // The table's spelling: "KeyboardIdle", or a pattern such as "Slot<n>_<attr>".
  std::string_view name;
  std::vector<std::string> parts;  // What each <placeholder> matched, in order, as it was written.

  // Every kind of ad that is known to carry it. Empty when HTCondor has the name but its place is
  // not known, or is some other daemon's ad.
  std::vector<Carrier> sides;
  // It exists only while the negotiator matches (RemoteUserPrio, SubmitterUserPrio).
  bool addedByNegotiator = false;

  AttributeType type = AttributeType::Unknown;
  Unit unit = Unit::None;
  std::optional<double> minimum;
  std::optional<double> maximum;
  // Every value that it can take, when they are a fixed set: numbers, or strings without quotes.
  std::vector<std::string_view> values;

  [[nodiscard]] bool isPattern() const { return name.find('<') != std::string_view::npos; }
  [[nodiscard]] bool isOn(Carrier side) const;
};

// `resources` are the site's own machine resources (MACHINE_RESOURCE_x). They match <resource>, as
// Cpus, Memory, Disk, Swap and GPUs always do.
std::optional<Attribute> findAttribute(std::string_view name, CondorVersion version,
                                       const std::vector<std::string>& resources = {});

// Every attribute and pattern of `version`, by name. `parts` is empty.
std::vector<Attribute> allAttributes(CondorVersion version);

// The slot, job, submitter or schedd attribute that `name` is most likely a misspelling of
// ("KeybordIdle", "request_memory"). Nothing when none is close, or when `name` is itself standard.
std::optional<Suggestion> nearestAttribute(std::string_view name, CondorVersion version,
                                           const std::vector<std::string>& resources = {});

// "slot", "integer", "KiB" and so on, for reports.
std::string_view nameOf(Carrier side);
std::string_view nameOf(AttributeType type);
std::string_view nameOf(Unit unit);

}  // namespace condor_policy::facts
