// What every part of an explanation works on: one job's verdict on each slot, the config behind them, and
// the answer so far.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/classad/evaluate.h"
#include "explain/match/explain.h"

namespace condor_policy::explanation {

class Scene {
 public:
  // It keeps references to the pool, the policy and the choice.
  Scene(const pool::Pool& pool, const negotiator::Policy& policy, const negotiator::Choice& choice,
        classad::Ad job, const Circumstances& circumstances, const schedd::SubmittedJob* submitted = nullptr);

  const pool::Pool& pool() const { return pool_; }
  const negotiator::Policy& policy() const { return policy_; }
  const negotiator::Choice& choice() const { return choice_; }
  const std::vector<negotiator::SlotVerdict>& verdicts() const { return choice_.verdicts; }
  // As it was given, without what the negotiator adds.
  const classad::Ad& job() const { return job_; }
  // Where its submit file, if it has one, gives an attribute.
  Span submittedAt(std::string_view attribute) const;
  const classad::Context& context() const { return context_; }
  // Null if there is no such slot.
  const negotiator::SlotVerdict* verdictOn(std::string_view slot) const;

  // Without the domain, where that leaves no doubt.
  std::string slotName(std::string_view slot) const;
  // The first few of them, in words.
  std::string slotNames(const std::vector<std::string>& slots) const;
  std::string submitterName(std::string_view submitter) const;
  // "job 1.0 (alice)", or "a job of alice" with no id.
  std::string jobName(std::string_view id, std::string_view user) const;
  std::string jobName(const classad::Ad& job) const;

  const pool::Daemon& negotiator() const { return negotiator_; }
  // Null if the slot belongs to no host that was given.
  const pool::Daemon* startdOf(const classad::Ad& slot) const;

  // These two note that the explanation rests on the knob.
  const pool::Knob& negotiatorKnob(std::string_view name);
  void restOn(const pool::Daemon& daemon, std::string_view knob);

  // The reference is good until the next step is added.
  ReasoningStep& add(ReasoningStep step) { return answer.steps.emplace_back(std::move(step)); }

  Explanation answer;

 private:
  const pool::Pool& pool_;
  const negotiator::Policy& policy_;
  const negotiator::Choice& choice_;
  classad::Ad job_;
  const schedd::SubmittedJob* submitted_;
  classad::Context context_;
  const pool::Daemon& negotiator_;
  const pool::Daemon* startd_;
  // Each with its leading '.' or '@', or empty.
  std::string slotDomain_;
  std::string submitterDomain_;
};

// "slot1@node1" for "slot1@node1.example.org".
std::string_view withoutDomain(std::string_view slot);
// To two decimal places at most.
std::string rounded(double number);
// "False, built in", "set at cm.conf:3": a knob's value, if it is short, and where it comes from.
std::string valueAndOrigin(const pool::Knob& knob);

}  // namespace condor_policy::explanation
