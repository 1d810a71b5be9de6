// The expressions that the schedd and the shadow evaluate for each job every PERIODIC_EXPR_INTERVAL.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/pool/host.h"

namespace condor_policy::schedd {

struct PeriodicDecision {
  enum class Action : std::uint8_t { Hold, Release, Remove, Vacate };
  Action action = Action::Hold;
  // By SYSTEM_PERIODIC_..., and not by the job's own attribute.
  bool isSystems = false;
  // Of a hold.
  int code = 0;
  int subcode = 0;
};

// The test that the schedd and the shadow make of a periodic expression. They cut its value to a whole
// number, so 0.5 is false.
classad::Expr periodicTest(const classad::Expr& policy);

inline constexpr CondorVersion kFirstWithNamedPolicies{9, 7, 0};
// The named forms of a knob such as SYSTEM_PERIODIC_HOLD and then the knob, set or not, as they are tried.
std::vector<const pool::Knob*> systemPolicyKnobs(const pool::Daemon& reader, std::string_view family);

// An attribute by which a running job ends itself.
struct OwnLimit {
  std::string_view attribute;
  // Over the job: a periodic expression that reads the attribute.
  classad::Expr test;
  PeriodicDecision decision;
  CondorVersion since = {};
  // The test is true of a job that lacks the attribute too, but is not made of it.
  bool needsAttribute = false;
};

const std::vector<OwnLimit>& ownLimits();

class PeriodicPolicy {
 public:
  explicit PeriodicPolicy(const pool::Daemon& schedd);

  // A quick test: if it is false, nothing will ever be decided about the job.
  bool mayAct(const classad::Ad& job) const;
  // The first test that is true for a job of this JobStatus. One that is Unknown is taken to be false.
  std::optional<PeriodicDecision> decide(const classad::Ad& job, const classad::Context& context) const;
  // See startd::nextChange().
  std::optional<std::int64_t> nextChange(const classad::Ad& job, const classad::Context& context,
                                         std::int64_t horizon) const;

 private:
  struct PeriodicCheck {
    classad::Expr test;
    PeriodicDecision decision;
    classad::Expr subcode = {};
  };
  // In the order of evaluation.
  using Checks = std::vector<PeriodicCheck>;

  static Checks checksFor(const pool::Daemon& schedd, PeriodicDecision::Action action, const char* word);
  const Checks& checksOf(const classad::Ad& job) const;

  Checks idle_;
  Checks running_;
  Checks held_;
  bool hasSystemTests_ = false;
};

}  // namespace condor_policy::schedd
