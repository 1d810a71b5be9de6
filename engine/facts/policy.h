// What each knob means for a pool's policy. This is the one table of it: every knob that the startd, starter,
// schedd, shadow, negotiator or defrag daemon reads is modelled, has no bearing on policy, or is neither.
// docs/policy-knobs.md describes it. Names are matched without regard to case.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// The ad that is an expression's MY or its TARGET.
enum class AdRole : std::uint8_t {
  None,
  Slot,      // in any state
  BusySlot,  // running the job that is the TARGET
  Job,
  Schedd,
  Submitter,
  Group,
  Daemon,  // the reader's own ad
};

// What the daemon takes from an expression's value.
enum class ResultUse : std::uint8_t {
  Truth,        // whether it is true, or a number other than 0
  WholeNumber,  // whether it is true, or a number whose whole part is not 0
  BooleanTrue,  // whether it is the boolean true; 1 is not
  Decision,     // true or false; anything else stops the daemon, or refuses the job
  Rank,         // a number; anything else is 0 for the running job, and bars a preemption
  SortKey,      // a float; anything else is the lowest of all
  Seconds32,    // an integer that is cut to 32 bits; anything else is 0
  Amount,       // the whole part of a number; anything else changes nothing
  Value,        // all of it
};

struct PolicyExpression {
  // '*' stands for a name that the site chooses.
  std::string_view name;
  // The subsystems that evaluate it, separated by spaces.
  std::string_view readers;
  AdRole my = AdRole::None;
  AdRole target = AdRole::None;
  ResultUse use = ResultUse::Truth;
  // The expression that stands for an empty knob.
  std::string_view whenEmpty = "undefined";

  // The rest is for what the startd keeps in each slot's ad, where a SLOT_TYPE_<n>_ form replaces it.
  enum class Keeping : std::uint8_t { NotInSlot, Private, Published };
  Keeping keeping = Keeping::NotInSlot;
  // Its name in that ad, if that is not the knob's. A knob of this name outranks the other.
  std::string_view attribute = {};
  // A _VANILLA or _VM form replaces it for a job of that universe, unless the form is neither true nor false.
  bool hasUniverseForms = false;

  // What is true of MY whenever it is evaluated. Empty if nothing.
  std::string_view askedOnlyIf = {};

  bool isReadBy(std::string_view subsystem) const;
  std::string_view attributeName() const { return attribute.empty() ? name : attribute; }
};

std::span<const PolicyExpression> allPolicyExpressions();

// A knob's name, taken apart: SLOT_TYPE_2_PREEMPT_VANILLA.
struct PolicyName {
  const PolicyExpression* expression = nullptr;
  std::optional<int> slotType = {};
  // "_VANILLA", "_VM" or empty.
  std::string_view universe = {};
};

// Nothing unless it is an expression that a daemon evaluates against ads. It has no subsystem prefix.
std::optional<PolicyName> findPolicyExpression(std::string_view knob);

// What a knob that is not modelled may do. A set of them is their bitwise or.
enum PolicyEffect : std::uint8_t {
  kEndsJobs = 1,
  kAdmitsJobs = 2,  // in a way that the model does not have
  kBlocksJobs = 4,
  kSortsSlots = 8,
  kChangesCycle = 16,  // who gets what in one negotiation cycle
  kAnyEffect = 31,
};

// One way in which a knob that is not modelled bears on policy.
struct Bearing {
  std::uint8_t effects = 0;
  // The values with which it has those effects.
  enum class When : std::uint8_t { Set, NotFalse, NotTrue, NotPositive };
  When when = When::Set;
  // What it then does, to follow its name: "may stop the daemon while a job runs".
  std::string_view what = {};
  // If any are given, it matters only to a policy that reads one of these attributes.
  std::string_view through = {};
  // If any are given, a word of its value must match one of these.
  std::string_view words = {};
};

// For a knob as the table of knobs spells it: see Knob::name. None if it is modelled or has no bearing, and
// nothing if it is not listed.
std::optional<std::vector<Bearing>> findBearings(std::string_view knob);
// For any name that a site sets. A knob that the daemon reads and that is not listed may have any effect.
std::vector<Bearing> bearingsOf(std::string_view knob, std::string_view subsystem, CondorVersion version);

// Whether condor_reconfig leaves the old value in force.
bool needsRestart(std::string_view knob);

// An attribute that the startd's code has, but only in its commands and its event log: Size, Reason.
bool isOnlyInMessages(std::string_view attribute);

// Whether a name matches one of the patterns, which are separated by white space.
bool isListedIn(std::string_view patterns, std::string_view name);

}  // namespace condor_policy::facts
