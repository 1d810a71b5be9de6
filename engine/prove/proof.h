// What comes of checking a property. It points into the pool and its Sources.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/negotiator/priorities.h"
#include "engine/pool/host.h"
#include "engine/prove/property.h"

namespace condor_policy::prove {

enum class Verdict : std::uint8_t { Holds, Fails, Unknown };

std::string_view verdictName(Verdict verdict);

// How a property is broken.
enum class Cause : std::uint8_t {
  RankPreemption,
  PriorityPreemption,
  StartdPreempt,
  StartdHold,
  SystemHold,
  SystemRemove,
  SystemVacate,
  Drain,
  Hibernate,
  Starts,
  Refused,
};

// "rank-preemption" and so on, for JSON.
std::string_view causeName(Cause cause);

// A job or a slot of a counterexample.
struct Actor {
  // "running job", "idle slot".
  std::string role;
  classad::Ad ad;
  // What it must be like, apart from ordinary: `Lab = "optics"`, `no Approved`.
  std::vector<std::string> traits = {};
};

// One thing that happens, as a clause, and the knob that decides it, if one does.
struct StoryEvent {
  std::string text;
  const pool::Host* host = nullptr;
  const pool::Knob* knob = nullptr;
  // The deciding term; nowhere if it is built in.
  Span span = {};
  // What that term read: `Lab is "optics"`.
  std::vector<std::string> inputs = {};
};

// A moment at which a job asks for a slot, as `explain` takes it.
struct MatchAttempt {
  const pool::Daemon* negotiator = nullptr;
  classad::Ad job;
  // The first is the one that the story is about.
  std::vector<classad::Ad> slots;
  negotiator::Priorities priorities = {};
  // The matchmaker gave the same result on these ads alone. If not, the result needs usage or quotas that
  // come from the rest of a pool, and it was replayed on the negotiator's tests with those figures put in.
  bool standsAlone = true;
};

// Ads that break a property, on which the evaluator has confirmed every step.
struct Counterexample {
  Cause cause = Cause::Starts;
  // A clause that stands alone.
  std::string summary;
  std::vector<Actor> actors = {};
  std::vector<StoryEvent> events = {};
  // The event whose knob is most to blame.
  std::size_t culprit = 0;

  const pool::Daemon* startd = nullptr;
  std::int64_t now = 0;
  // Seconds from the job's start until it is told to go.
  std::optional<std::int64_t> evictedAfter = {};
  // The ads at `now`.
  std::vector<classad::Ad> slots = {};
  classad::Ad runningJob = {};
  std::optional<MatchAttempt> negotiation = {};
};

// One way to break a property that was proved impossible.
struct RuledOut {
  // A clause: "PREEMPT does not evict it".
  std::string text;
  std::vector<std::string> hosts;
};

struct Proof {
  Property property;
  Verdict verdict = Verdict::Unknown;
  // If and only if it fails.
  std::optional<Counterexample> counterexample = {};
  // If it is unknown: what could not be modelled or read.
  std::vector<Note> doubts = {};
  std::vector<RuledOut> ruledOut = {};
  // Clauses that can follow "assuming that": first the model's, then the types and ranges of attributes.
  std::vector<std::string> assumptions = {};
  std::vector<std::string> attributeAssumptions = {};
  // What might make a `holds` worth less than it seems.
  std::vector<Note> remarks = {};
};

}  // namespace condor_policy::prove
