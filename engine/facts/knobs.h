// Which configuration names HTCondor reads, how, and in which releases.
// All names are matched without regard to case, and every string_view is valid for the life of the
// program. docs/knob-facts.md says where the facts come from.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// How the code reads a knob. Unknown wherever that is not certain.
enum class KnobType : std::uint8_t { Unknown, Boolean, Integer, Real, Expression, List, Path, String };

// A knob's standing in the release that was asked about.
enum class KnobStatus : std::uint8_t {
  Current,
  Deprecated,  // Still read, but it has a successor.
  NeverRead,   // Documented, or a natural sibling of a real knob, yet nothing acts on it.
  Removed,     // Only earlier releases read it.
  NotYet,      // Only later releases read it.
  AddOn,       // It belongs to software built on HTCondor; see KnobFacts::addOn.
};

struct KnobFacts {
  // The table's spelling: "CLAIM_WORKLIFE", or a pattern such as "SLOT_TYPE_<n>_PARTITIONABLE".
  std::string_view name;
  std::vector<std::string> parts;  // What each <placeholder> matched, in order, as it was written.
  std::string prefix;              // "SCHEDD" for "SCHEDD.MAX_JOBS_RUNNING"; usually empty.
  KnobStatus status = KnobStatus::Current;
  // The pattern begins with a free name ("<name>_LIMIT"), so a site's own macro may match by chance.
  bool loose = false;

  // A Boolean, Integer or Real that does not evaluate to one, or lies outside minimum..maximum,
  // stops the daemon. If `lenient`, the daemon instead carries on with some other value.
  KnobType type = KnobType::Unknown;
  bool lenient = false;
  std::optional<double> minimum;
  std::optional<double> maximum;
  // What the code uses when the knob has no value at all, not even a Default; empty if not known.
  // $(NAME) does not see it.
  std::string_view fallback;

  // The subsystems whose code reads it ("STARTD", "TOOL"). Empty when any may: it is read in code
  // that they share, or only through other macros.
  std::vector<std::string_view> readers;

  // The unbroken run of releases that reads it: the one around the version asked about, or else
  // the last before it (Removed), or the first after it (NotYet).
  std::optional<CondorVersion> since;      // Unset when it is older than the tables can tell.
  std::optional<CondorVersion> removedIn;  // Unset when the newest known release has it.

  std::string successor;   // The knob to use instead, with `parts` filled in; often empty.
  std::string_view addOn;  // "HTCondor-CE", "glideinWMS".

  [[nodiscard]] bool isPattern() const { return name.find('<') != std::string_view::npos; }
  // Whether the release that was asked about acts on it.
  [[nodiscard]] bool isRead() const {
    return status == KnobStatus::Current || status == KnobStatus::Deprecated;
  }
  [[nodiscard]] bool mayBeReadBy(std::string_view subsystem) const;
};

// Names that a site has declared, and that may therefore stand in a pattern.
struct SiteNames {
  std::vector<std::string> daemons;     // From DAEMON_LIST: they match <subsys>.
  std::vector<std::string> attributes;  // From the *_ATTRS lists: they match <attr>.
};

// The facts about `name`, which may carry "SUBSYS." or "LOCALNAME." prefixes. A knob of any release
// is found, so look at its status. A loose pattern comes last. Otherwise one that `version` reads
// beats one that it does not, then a plain name beats a pattern, and a longer pattern a shorter.
std::optional<KnobFacts> findKnob(std::string_view name, CondorVersion version, const SiteNames& site = {});

// Every knob and pattern that `version` reads, by name. `parts` is empty.
std::vector<KnobFacts> allKnobs(CondorVersion version);

struct Suggestion {
  std::string name;       // The whole corrected name.
  unsigned distance = 0;  // Letters added, dropped, changed or swapped; underscores count too.
};

// The knob that `name` is most likely a misspelling of, among those that `version` reads:
// "NUM_SLOT_TYPE_1" gives "NUM_SLOTS_TYPE_1". A prefix is kept. Nothing when no knob is close, or
// when findKnob knows `name` by more than a loose pattern.
std::optional<Suggestion> nearestKnob(std::string_view name, CondorVersion version,
                                      const SiteNames& site = {});

struct Subsystem {
  std::string_view name;  // Upper case.
  bool isDaemon = false;  // DAEMON_LIST may name it without the site giving its program's path.
};

std::optional<Subsystem> findSubsystem(std::string_view name, CondorVersion version);
std::vector<Subsystem> allSubsystems(CondorVersion version);

// "boolean", "never-read" and so on, for reports.
std::string_view nameOf(KnobType type);
std::string_view nameOf(KnobStatus status);

}  // namespace condor_policy::facts
