// What the schedd does with a job as it arrives: its transforms, then its submit requirements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/schedd/transform_run.h"
#include "engine/schedd/user_maps.h"

namespace condor_policy::schedd {

struct SubmitRequirement {
  std::string name;
  const pool::Knob* knob = nullptr;
  // MY is the schedd and TARGET the job. Empty if the schedd cannot parse it, and so leaves it out.
  classad::Expr test = {};
  classad::Expr reason = {};
  bool onlyWarns = false;
};

enum class RequirementResult : std::uint8_t { NotLoaded, Met, Warns, Refuses, Unknown };

struct RequirementOutcome {
  const SubmitRequirement* requirement = nullptr;
  RequirementResult kind = RequirementResult::Met;
  // What condor_submit prints.
  std::string message = {};
  // The term that is not true.
  Diagnostic cause = {};
};

struct SubmitRefusal {
  // The knob at fault, and what is wrong.
  std::string knob;
  Diagnostic cause;
  // What condor_submit prints; empty if the schedd does not live to say.
  std::string message;
};

// An attribute that a series of transforms leaves different.
struct AttributeChange {
  AttributeEdit edit;
  // The last statement that touched it.
  const Transform* transform = nullptr;
  Span span = {};
};

// In order of name.
std::vector<AttributeChange> changesBetween(const classad::Ad& before, const classad::Ad& after,
                                            const std::vector<TransformOutcome>& outcomes);

// It points into the SubmitHost.
struct Arrival {
  classad::Ad submitted;
  // As the submit requirements see it.
  classad::Ad transformed = {};
  // As the queue holds it.
  classad::Ad queued = {};
  std::vector<TransformOutcome> transforms = {};
  std::vector<RequirementOutcome> requirements = {};
  std::optional<SubmitRefusal> refusal = {};
  // The steps that may refuse the job, for all that we can tell.
  std::vector<Diagnostic> doubts = {};
  config::Grounds grounds = {};
  // The next job of the cluster may fare differently.
  bool readsJobNumber = false;

  config::Taken isAccepted() const {
    return refusal ? config::Taken::No : doubts.empty() ? config::Taken::Yes : config::Taken::Unknown;
  }
};

// Immutable, and safe to share between threads.
class SubmitHost {
 public:
  SubmitHost(const pool::Pool& pool, const pool::Daemon& schedd);
  SubmitHost(const SubmitHost&) = delete;
  SubmitHost& operator=(const SubmitHost&) = delete;

  const pool::Daemon& schedd() const { return schedd_; }
  // In the order in which they run, repeats included. A name with no definition is left out.
  const std::vector<Transform>& transforms() const { return transforms_; }
  const std::vector<SubmitRequirement>& requirements() const { return requirements_; }
  // The schedd's own ad. What only the running daemon knows is Unknown.
  const classad::Ad& ad() const { return ad_; }
  classad::Context contextAt(std::int64_t now) const;
  // Its config may keep a job that needs a slot from getting one.
  bool hasGates() const { return hasGates_; }

  // The job of a factory (max_materialize, max_idle) goes through the transforms twice.
  Arrival receive(const classad::Ad& job, std::int64_t now, bool isFromFactory = false) const;

 private:
  void transform(Arrival& arrival, const classad::Context& context) const;
  void store(Arrival& arrival) const;
  void testRequirements(Arrival& arrival, const classad::Context& context) const;

  const pool::Daemon& schedd_;
  UserMaps maps_;
  std::vector<Transform> transforms_;
  std::vector<SubmitRequirement> requirements_;
  classad::Ad ad_;
  bool hasGates_ = false;
};

// The schedd that a new job goes to: that of the named host, or else the first that has a policy of its own.
// With none among the hosts it is one with HTCondor's defaults.
Result<const pool::Daemon*> chooseSchedd(const pool::Pool& pool, const std::optional<std::string>& host = {});

// Adds what an unknown result may rest on: a random draw, a map that was not read, a limit.
void addGrounds(const classad::Reads& reads, const UserMaps& maps, bool hasUnknown, config::Grounds& grounds);

}  // namespace condor_policy::schedd
