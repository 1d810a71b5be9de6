// The final values that HTCondor reads from a host's files: knobs, and macros that go into an ad.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

struct LiveValue {
  // As a daemon that reads it sees it.
  const pool::Knob* knob = nullptr;
  // Unset for a published macro.
  std::optional<facts::KnobFacts> facts;
  // False if the host is known to run no daemon that reads it.
  bool isReadHere = true;

  bool hasType(facts::KnobType type) const { return facts && facts->type == type; }
  bool isNumberOrBoolean() const { return facts && lint::isConstantType(facts->type); }
  // HTCondor parses it as a ClassAd expression.
  bool isParsed() const { return !facts || isNumberOrBoolean() || hasType(facts::KnobType::Expression); }
  // It is parsed, and no hole can account for its not parsing.
  bool failsToParse() const;
  // A value that does not parse makes its reader exit.
  bool stopsItsReader() const;
  // "the startd", or "HTCondor" if there is no single reader.
  std::string reader() const;
};

struct LiveValues {
  LiveValues(lint::RuleContext& context, const pool::Host& host);

  // Those that this assignment, or one on its line, is a part of.
  std::vector<const LiveValue*> fedBy(const config::Statement& statement) const;

  std::vector<LiveValue> all;
};

// The daemon whose presence on a host brings this subsystem with it: the startd for STARTER.
pool::DaemonKind daemonBehind(std::string_view subsystem);

}  // namespace condor_policy::rules
