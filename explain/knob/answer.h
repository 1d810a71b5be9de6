// A knob's value and where it came from, on one host or across a pool.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/config.h"
#include "engine/pool/pool.h"
#include "engine/source/diagnostic.h"
#include "explain/knob/history.h"

namespace condor_policy::explain {

// One daemon's reading of one host's files.
struct KnobViewer {
  // Empty when the files are not part of a pool.
  std::string host;
  config::Config config;
  // False if the host runs none of the daemons that read the knob.
  bool reads = true;
};

struct UsedMacro {
  config::Setting setting;
  // Unexpanded.
  std::string text;
};

// What some viewers agree on. Its pointers are into the first viewer's config.
struct KnobReading {
  std::vector<KnobViewer> viewers;
  config::Expansion value;
  // With only self-references replaced.
  std::string raw;
  std::vector<KnobAssignment> history;
  // Each macro that the value uses, at any depth, once.
  std::vector<UsedMacro> macros;
  // Why the value is unknown, assumed or not what it seems.
  std::vector<Note> notes;
  // Why HTCondor could not expand it.
  std::vector<Diagnostic> errors;

  // Nothing if the knob is undefined or empty.
  std::optional<std::string> text() const;
};

struct KnobAnswer {
  // As it was asked for.
  std::string name;
  // Those of the hosts that read the knob come first.
  std::vector<KnobReading> readings;
  // For a name that nothing defines and HTCondor does not read.
  std::optional<std::string> suggestion;

  bool failed() const;
};

// The daemons that read the knob on each host; for a host that runs none, how one would.
std::vector<KnobViewer> viewersOfKnob(const pool::Pool& pool, std::string_view name);

// There must be at least one viewer.
KnobAnswer answerKnob(std::string_view name, const std::vector<KnobViewer>& viewers);

}  // namespace condor_policy::explain
