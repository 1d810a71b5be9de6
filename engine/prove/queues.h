// What a pool's submit hosts make of the jobs that a proof ranges over.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/prove/proof.h"
#include "engine/prove/scenario.h"

namespace condor_policy::prove {

struct Queue {
  std::unique_ptr<const schedd::SubmitHost> host;
  schedd::QueueModel model;
};

// What a submit host asks of a job and a slot before it runs the one on the other.
struct Gate {
  // With the job as MY and the slot as TARGET.
  classad::Expr test;
  const pool::Daemon* daemon = nullptr;
  const pool::Knob* knob = nullptr;
  // It is about jobs of these universes. Empty for all.
  std::string_view onlyIf = {};
  // A job may get round it: a user can tell condor_submit not to add it, and a claim is used again with no
  // match.
  bool mayBeAvoided = false;
  // To follow the knob's name in a story.
  std::string_view remark = {};
};

solve::Condition passesGate(Scenario& scenario, const Gate& gate, AdId job, AdId slot);

struct SubmitGates {
  // Null for any submit host.
  const pool::Daemon* schedd = nullptr;
  std::vector<Gate> gates = {};
};

class Queues {
 public:
  Queues() = default;
  // `inSlots` are the attributes that the config gives the slots.
  Queues(const pool::Pool& pool, const std::vector<const pool::Daemon*>& schedds, const Property& property,
         NameSet inSlots);

  // Null for one that is not among them.
  const Queue* of(const pool::Daemon& schedd) const;
  // What any of them may give a job.
  std::vector<schedd::GivenValue> given() const;
  // Those of each submit host or, if none has any, of any.
  const std::vector<SubmitGates>& gates() const { return gates_; }
  // Adds what is so of any job that comes through one of them.
  void describe(Surroundings& surroundings) const;
  // Adds what is so of all. False if a job may be any at all.
  bool narrow(Surroundings& surroundings) const;
  // For each statement that the model leaves out and that changes one of the attributes. If there is an
  // example, a statement whose work the daemons may since have undone is passed over.
  std::vector<Note> doubtsAbout(const NameSet& attributes, const Counterexample* example) const;
  // Empty if each job of the example, once some submit host has changed its Requirements, can still accept
  // the slots. The policy reads `read`.
  std::optional<Note> doubtAboutMatches(const Counterexample& example, const NameSet& read) const;
  // Whether some submit host leaves the order in which the job's Rank puts slots.
  bool mayKeepRank(const classad::Ad& job, std::int64_t now) const;
  // Of kJobsOwnTimes, those that a submit host may set, and the first knob that does.
  const std::map<std::string, const pool::Knob*, LessIgnoreCase>& givenTimes() const { return givenTimes_; }

 private:
  std::vector<Queue> queues_;
  std::vector<SubmitGates> gates_ = {SubmitGates()};
  std::map<std::string, const pool::Knob*, LessIgnoreCase> givenTimes_;
  NameSet leftToSite_;
  classad::Ad inEveryJob_;
};

}  // namespace condor_policy::prove
