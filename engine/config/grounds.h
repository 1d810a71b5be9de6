// What a value or a claim rests on, beside the text that was read. Every command carries these in one way:
// a value collects them as it is expanded, a claim collects those of the values that it uses, and a claim
// whose grounds are not firm is unknown and names them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/source/condor_version.h"
#include "engine/source/source_file.h"

namespace condor_policy::config {

enum class PremiseKind : std::uint8_t {
  UnreadFile,    // A file, a command's output or a template's line that may set the value.
  Hole,          // A part of the value that cannot be known.
  Failure,       // A cycle or a function that fails, which is an error in its own right.
  Hardware,      // A machine's size that nobody stated.
  RandomChoice,  // A $RANDOM_ function.
  CronOutput,    // What a cron job or a hook prints.
  NewerRelease,  // A default or template of a release that is newer than our facts.
};

// One thing that the files do not settle.
struct Premise {
  PremiseKind kind = PremiseKind::Hole;
  // The file, knob, job or release.
  std::string name;
  // A clause that can stand alone: "50-limit.conf was not read: it is a broken link".
  std::string clause;
  // Where the files ask for it, if they do.
  Span span = {};

  friend bool operator==(const Premise&, const Premise&) = default;
};

Premise newerRelease(CondorVersion version);

class Grounds {
 public:
  // Each premise is kept once, in the order in which they came.
  void add(Premise premise);
  void add(const Grounds& other);

  // The files alone settle it.
  bool areFirm() const { return premises_.empty(); }
  const std::vector<Premise>& premises() const { return premises_; }
  // The first of a kind, or null.
  const Premise* find(PremiseKind kind) const;
  bool has(PremiseKind kind) const { return find(kind) != nullptr; }

 private:
  std::vector<Premise> premises_;
};

}  // namespace condor_policy::config
