// A job and the idle slots that may take it, and the story of one that none of them takes.
#pragma once

#include <utility>
#include <vector>

#include "engine/prove/story.h"

namespace condor_policy::prove {

// The first ad of each of these scenarios.
inline constexpr AdId kWaitingJob = 0;

// A slot in one state, and who offers it.
struct OfferedSlot {
  const SlotKind* kind;
  const Negotiator* negotiator;
  classad::Ad slot = {};
};

// The job, and a slot of that kind at the same or a later time.
std::pair<Scenario, AdId> meeting(const Inquiry& inquiry, const OfferedSlot& offer, const classad::Ad& job);

// Says for each kind of slot why it does not take the witness's job.
Counterexample tellRefusal(const Inquiry& inquiry, const std::vector<OfferedSlot>& offers,
                           const std::vector<Gate>& gates, const Scenario& scenario,
                           const solve::Witness& witness);

}  // namespace condor_policy::prove
