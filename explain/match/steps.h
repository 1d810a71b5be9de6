// The steps that explanations are put together from. Each words a decision that the engine has recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/simulation.h"
#include "explain/match/scene.h"

namespace condor_policy::explanation {

using Steps = std::vector<ReasoningStep>;

// slot_steps.cpp

// Why the job may have the slot, or the test that stops it. `slot` is how to name it: "the slot".
void addSlotSteps(Scene& scene, const negotiator::SlotVerdict& verdict, const std::string& slot,
                  Steps& steps);
// The same in a clause: "the job's Requirements refuse it".
std::string describeStop(negotiator::Stop stop);
// The submitter whose claim the slot is under; empty if there is none.
std::string holderOf(const Scene& scene, const classad::Ad& slot);

// merge_step.cpp

// What became of each dynamic slot when the negotiator tried to make room on their parent.
ReasoningStep mergeStep(Scene& scene, const negotiator::SlotVerdict& verdict);

// sorting_steps.cpp

// The matching slot that best shows that nobody had to be evicted: one with no job at all, if there is one.
const negotiator::SlotVerdict* idleAlternative(const negotiator::Choice& choice);
// Why the winner comes before the other slots that match, and whether it ties.
void addSortingSteps(Scene& scene, Steps& steps);
// Why a slot that matches comes after the winner.
ReasoningStep outrankedStep(Scene& scene, const negotiator::SlotVerdict& loser);

// share_steps.cpp

// The turn in which the job was considered, or else the first; null if its submitter had none.
const negotiator::Turn* turnOf(const negotiator::JobTrace& trace);
// The submitter's share, and its group's.
void addShareSteps(Scene& scene, const simulate::Simulation& cycle, const negotiator::JobTrace& trace,
                   Steps& steps);
ReasoningStep limitStep(Scene& scene, const negotiator::FullLimit& limit);
// Whose jobs got the slots that would have matched; nothing if there are none.
std::optional<ReasoningStep> takenStep(const Scene& scene, const simulate::Simulation& cycle);

// resource_steps.cpp

// The conditions of RequireGPUs that the slot's free GPUs do not meet, if it has enough of them otherwise.
std::optional<ReasoningStep> gpuPropertyStep(const Scene& scene, const classad::Ad& slot,
                                             const classad::Ad& job);
// Those that the job requests and that the slot does not have at all.
std::vector<std::string> resourcesLacking(const Scene& scene, const classad::Ad& slot);
// If it is a concurrency limit that keeps the job from what its submitter's match has left of a slot.
std::optional<ReasoningStep> leftoverLimitStep(const Scene& scene, const simulate::Simulation& cycle);
// If a job of the same submitter was matched first for its priority.
std::optional<ReasoningStep> queueOrderStep(const Scene& scene, const simulate::Simulation& cycle,
                                            const std::vector<classad::Ad>& jobs);

// claim_steps.cpp

// The job on a slot, as if it were killed at once.
Victim victimIn(const std::string& name, const classad::Ad& slot);
// Those that would go if the job took the slot.
std::vector<Victim> victimsOn(Scene& scene, const negotiator::SlotVerdict& verdict,
                              const classad::Ad& runningJob);
// When the victims get their signal and when they are killed.
ReasoningStep timingStep(Scene& scene, const std::vector<Victim>& victims, bool merged);
ReasoningStep parallelStep(const Scene& scene, const negotiator::ParallelPlan& plan);

}  // namespace condor_policy::explanation
