// The search for a counterexample to each property. One that finds none has left the inquiry with either a
// proof or a doubt.
#pragma once

#include <optional>

#include "engine/prove/inquiry.h"

namespace condor_policy::prove {

std::optional<Counterexample> findEviction(Inquiry& inquiry);
std::optional<Counterexample> findNeedlessEviction(Inquiry& inquiry);
std::optional<Counterexample> findStart(Inquiry& inquiry);
std::optional<Counterexample> findRefusedJob(Inquiry& inquiry);

}  // namespace condor_policy::prove
