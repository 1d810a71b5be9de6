// The sentence that an answer starts with.
#pragma once

#include <string>

#include "explain/match/scene.h"

namespace condor_policy::explanation {

// A clause: "its Requirements accept no slot".
std::string reasonForWaiting(const Scene& scene, const negotiator::IdleJob& idle);

// For a job that gets the slots of the scene's answer, evicting its victims.
std::string verdictOnStart(const Scene& scene);
std::string verdictOnWaiting(const Scene& scene, const negotiator::IdleJob& idle);
// For a slot that was asked about, and that the job does not take.
std::string verdictOnOtherSlot(const Scene& scene, const negotiator::SlotVerdict& slot);

}  // namespace condor_policy::explanation
