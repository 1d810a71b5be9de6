#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"
#include "engine/solve/question.h"

namespace condor_policy::solve {

// A free attribute that matters to a witness.
struct ChosenAttribute {
  AdId ad;
  // As HTCondor spells it or, for a custom one, as the expression does.
  std::string name;
  // Nothing if the ad must lack it.
  std::optional<classad::Value> value;
  // It is what most ads have: one core, or no such custom attribute.
  bool ordinary = false;
  // A time in seconds since 1970.
  bool date = false;
};

// Ads for which the evaluator has confirmed every condition.
struct Witness {
  // By AdId: the subjects' names, and their ads with the fixed, derived and chosen attributes, and ordinary
  // values for the other free ones that every such ad has.
  std::vector<std::string> names;
  std::vector<classad::Ad> ads;
  std::vector<ChosenAttribute> choices;
  std::int64_t now = 0;
  // The solver chose the time, and an ordinary one would not do.
  bool clockMatters = false;
  CondorVersion version;
  // That of the question.
  std::optional<std::uint64_t> seed = {};

  // For evaluating in these ads: their time and release.
  classad::Context context() const;
  classad::Value evaluate(const Term& term) const;

  // One ad's choices: `Experiment = "Alert", RequestCpus = 4`, `no Experiment`,
  // `QDate = time() - 7200`; empty if there are none.
  std::string settings(AdId ad) const;
  // `a job with Experiment = "Alert" and RequestCpus = 4`, `a job with no Experiment`, `an ordinary job`.
  std::string describe(AdId ad) const;
  // The same for each ad that has choices, joined by "and", and the time if it matters. With no choices at
  // all, it describes the last ad.
  std::string describe() const;
};

// The assumption that Options::ignoreOverflow allows.
inline constexpr std::string_view kNoOverflow =
    "no number is so large (over 2^31) that arithmetic on it overflows";

struct Answer {
  std::optional<Witness> witness = {};
  // That there is no witness, under the assumptions in docs/solver.md.
  bool isProved = false;
  // If unknown, a clause: `regexp("^a", Owner) could not be modelled`, `the solver reached its limit`.
  std::string reason = {};
  // If unknown, the node that could not be modelled; empty if a limit was the cause.
  classad::Expr unmodelled = {};
  // If impossible, what was taken for granted of the attributes in play: "ClockDay is an integer from 0
  // to 6".
  std::vector<std::string> assumptions = {};

  bool found() const { return witness.has_value(); }
  bool impossible() const { return isProved; }
  bool unknown() const { return !found() && !impossible(); }
};

}  // namespace condor_policy::solve
