// The steps that explanations are put together from. Each words a decision that the engine has recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/simulation.h"
#include "explain/match/scene.h"

namespace condor_policy::explanation {

// slot_steps.cpp

// Why the job may have the slot, or the test that stops it. Unless `byName`, it is "the slot".
void addSlotSteps(Scene& scene, const negotiator::SlotVerdict& verdict, bool byName = true);
// The same in a clause: "the job's Requirements refuse it".
std::string describeStop(negotiator::Stop stop);

// slot_answer.cpp

// Fills in the outcome, the verdict and the steps for a slot that the job does not take. `goesTo` is the one
// that it does take, or empty.
void answerForOtherSlot(Scene& scene, const negotiator::SlotVerdict& slot, const std::string& goesTo,
                        const classad::Ad& runningJob);

// merge_step.cpp

// What became of each dynamic slot when the negotiator tried to make room on their parent.
ReasoningStep mergeStep(Scene& scene, const negotiator::SlotVerdict& verdict);

// sorting_steps.cpp

// The matching slot that best shows that nobody had to be evicted: one with no job at all, if there is one.
const negotiator::SlotVerdict* idleAlternative(const negotiator::Choice& choice);
// Why the winner comes before the other slots that match, and whether it ties.
void addSortingSteps(Scene& scene);
// Why a slot that matches comes after the winner.
ReasoningStep outrankedStep(Scene& scene, const negotiator::SlotVerdict& loser);

// share_steps.cpp

// The submitter's share, and its group's.
void addShareSteps(Scene& scene, const simulate::Simulation& cycle);
ReasoningStep limitStep(Scene& scene, const negotiator::FullLimit& limit);
// Whose jobs got the slots that would have matched, if any did.
void addTakers(Scene& scene, const simulate::Simulation& cycle);

// resource_steps.cpp

// The conditions of RequireGPUs that the slot's free GPUs do not meet, if it has enough of them otherwise.
std::optional<ReasoningStep> gpuPropertyStep(const Scene& scene, const classad::Ad& slot,
                                             const classad::Ad& job);
// If the job requests a resource that the slot does not have at all.
void addLacking(Scene& scene, const classad::Ad& slot);
// If it is a concurrency limit that keeps the job from what its submitter's match has left of a slot.
bool addLeftoverLimit(Scene& scene, const simulate::Simulation& cycle);
// If a job of the same submitter was matched first for its priority.
void addQueueOrder(Scene& scene, const simulate::Simulation& cycle, const std::vector<classad::Ad>& jobs);

// claim_steps.cpp

// The job on a slot, as if it were killed at once.
Victim victimIn(const std::string& name, const classad::Ad& slot);
// Those that would go if the job took the slot.
std::vector<Victim> victimsOn(Scene& scene, const negotiator::SlotVerdict& verdict,
                              const classad::Ad& runningJob);
// When the answer's victims, if any, get their signal and when they are killed.
void addTiming(Scene& scene, bool merged);
ReasoningStep parallelStep(const Scene& scene, const negotiator::ParallelPlan& plan);

}  // namespace condor_policy::explanation
